"""What a passage's headings say about it: its subject, and its place in the page."""

import re

from tools.evidence.names import subject_of
from tools.records.source import Passage
from utils.words import terms

_EMPTY = re.compile(
    r"(?:introduction|overview|summary|abstract|background|description|synopsis|name|notes?|faq"
    r"|examples?|options|parameters|details|discussion|conclusions?|results?|methods?|references?"
    r"|see also|contents|about|usage|outputs?|tips?|caution|warning|objectives?|purpose|aims?"
    r"|final thoughts|key takeaways|executive summary|materials and methods|appendix.*|footnotes"
    r"|implementation|important|compatibility|arguments|commands|syntax|design|setting"
    r"|(?:table|figure|example) \w?[\d.]+ .*)\W*",
    re.IGNORECASE,
)
# The words of the labels in a structured abstract.
_LABEL = re.compile(
    r"(?i)(?:(?:background|context|importance|rationale|purpose|question|hypothesis|aim|objective"
    r"|goal|study|design|setting|patient|participant|subject|material|method|intervention|main"
    r"|outcome|measure|measurement|result|finding|conclusion|interpretation|significance|clinical"
    r"|relevance|level|evidence|summary|data|population|principal|and|of|the)s?\b\W*)+"
)
# A function, an option or a setting, as a reference manual heads its entries.
_SIGNATURE = re.compile(
    r"^(?:class|exception|(?:class|static|abstract)method|coroutine|awaitable|async) |^[-<@%]"
    r"|\w\(|[=\[]|^\S*\w[._]\w\S*(?: \(.*\))?$|^[a-z]\S* \([\w ]+\)$"
)
_HOLDS_ENTRIES = re.compile(r"(?i)\b(?:parameters|options|arguments|commands|attributes)\W*$")
_NAVIGATION = re.compile(
    r"(?i)(?:(?:\w+ module|keyword|general|module|permuted|site|website|page|alphabetical) )*"
    r"(?:index|site ?map|table of contents|search)(?: [–-] \S{1,7})?"
)
_OPENING_PASSAGES = 5


def is_telling(heading: str) -> bool:
    """Whether a heading names a subject, as "Introduction" does not."""
    return bool(terms(heading)) and not (_EMPTY.fullmatch(heading) or _LABEL.fullmatch(heading))


def is_navigation(title: str) -> bool:
    """Whether a page's title marks it as a list of links."""
    return bool(_NAVIGATION.fullmatch(subject_of(title)))


def entry_of(passage: Passage) -> str | None:
    """The function, option or setting whose entry in a reference a passage belongs to."""
    for place in reversed(range(len(passage.headings))):
        if _is_entry(passage.headings, place):
            name = re.sub(r"^[a-z]+ (?=[\w.]+(?:\(|$))", "", passage.headings[place])
            return (
                re.sub(r"(?<=\w)\((?!\d\)$).*", "()", re.sub(r" \(.*| ?[\[=;].*", "", name))[:60]
                or None
            )
    return None


def heading_of(passage: Passage) -> str:
    """The nearest heading that names a subject and is no entry, else the title."""
    headings = passage.headings
    first_entry = next((i for i in range(len(headings)) if _is_entry(headings, i)), len(headings))
    for heading in reversed(headings[:first_entry]):
        plain = subject_of(heading).strip(" :.")
        if is_telling(plain) and len(plain) <= 70:
            return plain
    return subject_of(passage.title)


def is_link_list(passage: Passage) -> bool:
    """Whether a passage only describes other pages, as under "See also"."""
    return any(subject_of(heading).casefold() == "see also" for heading in passage.headings)


def introduces_page(passage: Passage) -> bool:
    """Whether a passage is part of its page's opening, where writers say what matters most."""
    at_top = passage.position <= 1 or heading_of(passage) == subject_of(passage.title)
    return at_top and passage.position < _OPENING_PASSAGES and not entry_of(passage)


def _is_entry(headings: tuple[str, ...], place: int) -> bool:
    heading = headings[place]
    if _SIGNATURE.search(heading) and not re.match(r"[A-Z]?\.?\d", heading):
        return True
    is_word = bool(re.fullmatch(r"[a-z]+|[A-Z]+(?: [A-Za-z]+)?", heading)) and is_telling(heading)
    above = headings[place - 1] if place else ""
    return is_word and bool(_HOLDS_ENTRIES.search(above) or _SIGNATURE.search(above))
