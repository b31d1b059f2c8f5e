"""Tell a title from a section's name, and from what programs put into a title field."""

import re
from collections.abc import Iterable

from tools.records.source import SourceInfo
from utils.text import shorten

SECTION_NUMBER = re.compile(
    r"(?:(\d{1,2}(?:\.\d{1,2})*|[A-Z](?:\.\d{1,2})+)\.?|([IVX]{1,5})\.|([A-Z])\.?) (?=[^\W\d_])"
)
BIBLIOGRAPHY = re.compile(
    r"references?(?: and notes| cited| list)?|(?:selected )?bibliograph(?:y|ie)|literature cited"
    r"|works cited|literatur(?:verzeichnis)?|références|referencias|referências|bibliograf[ií]a"
    r"|参 ?考 ?文 ?献|引用文献|참고 ?문헌|список литературы",
    re.IGNORECASE,
)
USUAL_SECTION = re.compile(
    r"abstract|introduction|(?:materials? and )?methods|results(?: and discussion)?|discussion"
    r"|conclusions?|acknowledge?ments?|supplementary (?:materials?|information)"
    rf"|appendi(?:x|ces)(?: [A-Z\d]{{1,3}}\b(?:[.:]? [^.]*)?)?|{BIBLIOGRAPHY.pattern}",
    re.IGNORECASE,
)
_LEFT_OVER = re.compile(
    r"^microsoft (?:word|powerpoint|excel) - |\.(?:docx?|pdf|tex|dvi|indd|qx[dp]|rtf|odt|pptx?|"
    r"e?ps|txt|fm)\b|^\W*(?:untitled|unknown|unbenannt|sans titre|no title|no job name|unspecified"
    r"|title|(?:word )?do[ck]ument|(?:powerpoint )?presentation|slide|layout|template|draft)"
    r"(?: document)?[\W\d]*$|^(?:doi|pii)\b|^[a-z]:\\|^\S*[_/\\]\S*$|\d\.\.\d|^[a-z.-]*\d{4}\S*$",
    re.IGNORECASE,
)


def is_real_title(text: str) -> bool:
    """Whether a person seems to have chosen these words as the title."""
    return sum(map(str.isalpha, text)) >= 2 and not _LEFT_OVER.search(text)


def titled(info: SourceInfo, titles: Iterable[str], authors: Iterable[str] = ()) -> SourceInfo:
    """`info` with the first of these titles, if there is one, and with these authors."""
    title = shorten(next(filter(str.strip, titles), info.title), 300)
    return info.model_copy(update={"title": title, "authors": [shorten(a, 100) for a in authors]})


def is_section_name(text: str) -> bool:
    """Whether a line is numbered like a section, or has a name that sections usually have."""
    number = SECTION_NUMBER.match(text)
    return bool(USUAL_SECTION.fullmatch(unnumbered(text)) or (number and not number[3]))


def unnumbered(heading: str) -> str:
    """A heading without its number."""
    number = SECTION_NUMBER.match(heading)
    return (heading[number.end() :] if number else heading).strip(" :.")


def is_prose(text: str) -> bool:
    """Whether a line has a sentence, as a title, a byline or a list of authors has not."""
    lower = sum(word.islower() for word in text.split())
    ends = re.search(r"[.!?][\"”’)\]]*$|[a-z]{3}\. [A-Z]", text)
    return "。" in text or (lower >= 4 and bool(ends))
