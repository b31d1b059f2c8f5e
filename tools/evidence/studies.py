"""The parts of a study, and what it says of its own design, sample and result."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from tools.evidence.notes import Note, notes_in
from tools.records.source import Passage, Source
from utils.sentences import split_sentences

Role = Literal["background", "aim", "method", "result", "conclusion"]

_TRAIT = (
    r"(?:prospective|retrospective|(?:no[nt][- ]?|(?:cluster|quasi|pseudo)[- ]?)?randomi[sz]ed"
    r"|(?:placebo[- ]|un|non[- ]?)?controlled"
    r"|(?:double|single)-blind(?:ed)?|open-label|multi-?cent(?:er|re)|single-cent(?:er|re)"
    r"|observational|longitudinal|population-based|cross-?over|cross-sectional|case-control|cohort"
    r"|pilot|qualitative|phase [1-4I]+|simulation)"
)
_DESIGN = re.compile(
    rf"\b(?:(?:{_TRAIT},? (?:and )?)+(?:\w+ ){{0,2}}?"
    r"(?:study|trial|analysis|review|survey|design)"
    r"|systematic review(?: and meta-analysis)?|meta-analysis|case (?:report|series))\b",
    re.IGNORECASE,
)
_HINTS_AT_DESIGN = re.compile(
    r"\b(?:(?:no[nt][- ]?)?randomly (?:assigned|allocated)"
    r"|(?:retro|pro)spectively (?:review|analy|stud|enrol|evaluat)\w+)",
    re.IGNORECASE,
)
_NUMBER_WORD = (
    r"(?:(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|twenty|thirty"
    r"|forty|fifty|sixty|seventy|eighty|ninety|hundred|thousand)[ -](?:and )?)+"
)
_SAMPLE = re.compile(
    rf"(?<![\w.,%/-])(?:\d+ of |\d+ \w+ and )?(?:\d+(?:[, ]\d{{3}})* |{_NUMBER_WORD})"
    r"(?:(?!(?:of|[io]n|and|or|to|the|for|with|all|years?|months?|weeks?|days?|groups?|percent)\b)"
    r"[a-z-]+ ){0,3}?"
    r"(?:patients|participants|subjects|women|men|adults|children|infants|adolescents|individuals"
    r"|people|volunteers|students|respondents|cases|trials|studies|physicians|nurses|rats|mice)\b",
    re.IGNORECASE,
)
_COUNTS_ALL = re.compile(
    r"(?i)\b(?:total|inclu|enrol|recruit|random|underw|studie|review|analy|identif|follow|particip"
    r"|survey|examin|evaluat|consecutive|sample|cohort|compris)"
)
_COUNTS_A_PART = re.compile(
    r"(?i)\b(?:(?:in (?:the|each)|per) (?:[\w-]+ ){0,3}(?:group|arm)\b|sub-?(?:group|set|sample)"
    r"|(?:of|among) (?:these|them|whom)\b|and \d+ (?:\w+ )?(?:to|in|received|were)\b)"
)
_BACKGROUND = re.compile(r"(?i)background|introduction|context|rationale|related work|importance")
_AIMS = re.compile(r"(?i)objective|purpose|\baims?\b|hypothes|question|goal")
_STATES_AN_AIM = re.compile(
    r"(?i)\b(?:(?:aim|purpose|objective|goal)s? (?:of|was|were|is)\b|aim(?:ed|s)? to|sought to)"
    r"|\b(?:we|this (?:\w+ )?(?:study|paper)) (?:\w+ )?(?:ask|hypothesi|investigat|examin|assess"
    r"|evaluat|compar|stud|test|explor|review)|^To \w+ (?:the|whether|if)\b"
)
_CONCLUDES = re.compile(
    r"(?i)\b(?:(?:we|results|findings|data) (?:\w+ )?"
    r"(?:conclu|suggest|indicat|show|demonstrat|found)|in (?:conclusion|summary))"
)
_METHODS = re.compile(
    r"(?i)method|design|participa|patients|subjects|setting|population|sample|measure|interven"
)
_RESULTS = re.compile(r"(?i)results?\b|findings")
_CONCLUSION = re.compile(r"(?i)conclusion|interpretation")
_OWN_WORK = re.compile(r"\b(?:[Ww]e|[Oo]ur|[Tt]his (?:\S+ ){0,4}(?:study|trial|review|paper))\b")
_A_FINDING = re.compile(
    r"(?i)\b(?:significant\w*|associated|higher|lower|increased?|reduc\w+|improv\w+|found|show\w*"
    r"|outperform\w*|compared (?:with|to)|versus|vs)\b"
)
_OPENING = 12  # passages
_LONGEST_RESULT = 50  # words


def is_study(source: Source, passages: Sequence[Passage]) -> bool:
    """Whether a source is a paper, or a page or file that is laid out like one."""
    headings = {heading for passage in passages for heading in passage.headings}
    parts = (r"(?i)[\d. ]*(?:\w+ and )?methods", r"(?i)[\d. ]*results(?: and \w+)?")
    return source.kind == "paper" or all(any(re.fullmatch(p, h) for h in headings) for p in parts)


def part_of(passage: Passage) -> Role | None:
    """The part of a study that a passage's headings put it in."""
    parts: tuple[tuple[Role, re.Pattern[str]], ...] = (
        ("conclusion", _CONCLUSION),
        ("result", _RESULTS),
        ("aim", _AIMS),
        ("background", _BACKGROUND),
        ("method", _METHODS),
    )
    labels = (heading for heading in passage.headings if len(heading.split()) <= 5)
    return next((role for label in labels for role, marks in parts if marks.search(label)), None)


def role_of(note: Note) -> Role | None:
    """What a note of a study does, by its headings or else by its wording."""
    part = part_of(note.passage)
    if part in ("conclusion", "result", "method"):
        return part
    if _CONCLUDES.search(note.text):
        return "conclusion"
    if _STATES_AN_AIM.search(note.text):
        return "aim"
    return "background" if part == "aim" and not note.text.startswith("To ") else part


def design_of(source: Source, passages: Sequence[Passage]) -> str | None:
    """The words in which a paper names its design, else its database's type for it."""
    texts = [source.title, *_on_its_own_work(passages)]
    found = (p.search(text) for p in (_DESIGN, _HINTS_AT_DESIGN) for text in texts)
    listed = (kind for kind in source.publication_types if _DESIGN.fullmatch(kind))
    return next((match[0] for match in found if match), next(listed, None))


def sample_of(passages: Sequence[Passage]) -> str | None:
    """The first count of people or cases that a paper gives for all of its own work."""
    for sentence in _on_its_own_work(passages):
        if _COUNTS_ALL.search(sentence) and (count := _SAMPLE.search(sentence)):
            # What follows a comma or a bracket may break the count down.
            clause = sentence[: count.end()] + re.split("[,;:(]", sentence[count.end() :])[0]
            if not _COUNTS_A_PART.search(clause):
                return count[0]
    return None


def results_of(passages: Sequence[Passage]) -> list[Note]:
    """The short notes that report what a paper found."""
    notes = [n for p in passages for n in notes_in(p) if len(n.text.split()) <= _LONGEST_RESULT]
    # An abstract without labels, as a bibliography has it, gives them in its second half.
    is_plain = len(passages) <= _OPENING and not any(map(part_of, passages))
    late = notes[len(notes) // 2 :] if is_plain else []
    return [
        note
        for note in notes
        if role_of(note) == "conclusion"
        or ((role_of(note) == "result" or note in late) and _A_FINDING.search(note.text))
        if not re.search(r"\b(?:mean|median|average) age\b", note.text)
    ]


def _on_its_own_work(passages: Sequence[Passage]) -> Iterator[str]:
    """A paper's background speaks of the trials and patients of others."""
    for passage in passages[:_OPENING]:
        is_own = part_of(passage) in ("method", "result")
        yield from (s for s in split_sentences(passage.text) if is_own or _OWN_WORK.search(s))
