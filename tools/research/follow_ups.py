"""What a request about a report asks for, from its words alone."""

import re

from tools.definitions import Length
from tools.records.log import ResearchLog, Revision
from tools.records.report_text import ReportText
from utils.errors import UsageError
from utils.text import counted, one_line, shorten
from utils.words import coverage, terms

_POLITE = r"(?:(?:please|now|and|ok(?:ay)?|thanks|(?:can|could|would) you)[,.!]? )*"
_IT = r"(?:it|this|that|the (?:report|whole thing))"
_DEGREE = r"(?:(?:a (?:bit|little|lot)|much|even) )?"
_SHORTER = re.compile(
    rf"{_POLITE}(?:(?:make {_IT} )?{_DEGREE}(?:shorter|briefer|more concise|brief)"
    rf"|(?:shorten|condense|trim|summari[sz]e) {_IT}|(?:{_IT}(?: is|['’]s) )?too long|短一点|缩短)",
    re.I,
)
_LONGER = re.compile(
    rf"{_POLITE}(?:(?:make {_IT} )?{_DEGREE}(?:longer|more detailed)|(?:lengthen|expand) {_IT}"
    rf"|(?:{_IT}(?: is|['’]s) )?too short|长一点)",
    re.I,
)
_REWRITE = re.compile(
    rf"{_POLITE}(?:rewrite(?: {_IT})?|write {_IT} again)(?: (?:with|using) (?P<model>[\w.:/-]+))?",
    re.I,
)
_EXPAND = re.compile(
    rf"{_POLITE}(?:expand|elaborate|lengthen|extend)(?: (?:on|upon))? (?P<subject>.+)", re.I
)
_ADD = re.compile(
    rf"{_POLITE}(?:(?:what|how) about|(?:(?:tell me|say|write) )?more (?:about|on)"
    r"|go deeper (?:on|into)|also cover|add (?:a (?:section|part|paragraph)|something|more)"
    r" (?:on|about)) (?P<subject>.+)|那(?:么)?(?P<chinese>.+)呢",
    re.I,
)
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()  # noqa: SIM905
_NUMBERS = "one two three four five six seven eight nine ten".split()  # noqa: SIM905
_PLACE = re.compile(r"(?:the )?(?:(\w+) (?:section|part)|(?:section|part) (\w+))", re.I)
_NAMED = re.compile(r"(?:the )?(?:(?:section|part) (?:on|about) (.+)|(.+) (?:section|part))", re.I)


def is_follow_up(message: str) -> bool:
    """Whether a message that comes after a report plainly asks to change or extend it."""
    text = _bare(message)
    if _is_rewrite(text):
        return True
    asked = _ADD.fullmatch(text) or _EXPAND.fullmatch(text)
    subject = _subject(asked) if asked else ""
    return bool(terms(subject)) and "://" not in subject and len(subject) <= 200


def understand(log: ResearchLog, request: str, length: Length | None) -> Revision:
    """The change that a request means. Words that ask for nothing else name a subject to add.

    Raises UsageError for a section that the report does not have.
    """
    text = _bare(request)
    asked = _ADD.fullmatch(text) or _EXPAND.fullmatch(text)
    if _is_rewrite(text) or (length and not asked):
        return Revision(of=log.id, request=request, kind="rewrite")
    subject = shorten(_subject(asked) if asked else text, 200)
    headings = list(ReportText.of(log).sections)
    if (place := _place(subject, len(headings))) is not None:
        return Revision(of=log.id, request=request, kind="expand", subject=headings[place])
    if named := _NAMED.fullmatch(subject):
        subject = named[1] or named[2]
    subject = re.sub(r"^(?:the|an?|its|their) ", "", subject).strip("\"“”' ")
    if not terms(subject):
        raise UsageError("Say what to change, as in “what about X?” or “make it shorter”.")
    needed = 0 if named or _EXPAND.fullmatch(text) else 0.5
    for heading in headings:
        if coverage(subject, heading) == 1 and coverage(heading, subject) >= needed:
            return Revision(of=log.id, request=request, kind="expand", subject=heading)
    return Revision(of=log.id, request=request, kind="add", subject=subject)


def change_of_length(request: str) -> int:
    """-1 for a request to shorten, 1 for one to lengthen, else 0."""
    text = _bare(request)
    return -1 if _SHORTER.fullmatch(text) else 1 if _LONGER.fullmatch(text) else 0


def model_named(request: str) -> str | None:
    """The model in "rewrite it with NAME"."""
    match = _REWRITE.fullmatch(_bare(request))
    return match["model"] if match else None


def _is_rewrite(text: str) -> bool:
    return any(pattern.fullmatch(text) for pattern in (_SHORTER, _LONGER, _REWRITE))


def _bare(message: str) -> str:
    return re.sub(r"(?i)(?:,? please)?[\s.?!？。]*$", "", one_line(message))


def _subject(match: re.Match[str]) -> str:
    return match["subject"] or match["chinese"]


def _place(subject: str, sections: int) -> int | None:
    match = _PLACE.fullmatch(subject)
    word = (match[1] or match[2]).lower() if match else ""
    digits = re.fullmatch(r"(\d{1,3})(?:st|nd|rd|th)?", word)
    places = {name: n for names in (_ORDINALS, _NUMBERS) for n, name in enumerate(names, 1)}
    number = int(digits[1]) if digits else {**places, "last": sections, "final": sections}.get(word)
    if number is not None and not 1 <= number <= sections:
        raise UsageError(
            f"The report's analysis has {counted(sections, 'section')}, so there is no such one. "
            "Name a subject instead, as in “what about X?”."
        )
    return None if number is None else number - 1
