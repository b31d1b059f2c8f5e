"""Tell the words of a draft's paragraph from its citation marks.

Each link, mark and piece of code is replaced by one private-use character that stands for it.
Patterns can then treat it as a unit, and never match inside it.
"""

import calendar
import re
from collections.abc import Container, Sequence
from dataclasses import dataclass

from markdown_it.token import Token

from tools.evidence.works import AUTHORS, OTHERS, YEAR
from utils.urls import is_web_url, site_of
from utils.words import STOP_WORDS

_FIRST_LINK, _FIRST_MARK, _FIRST_CODE, _ROOM = 0xF0000, 0xF8000, 0x100000, 0x8000
LINK, MARK = "[\U000f0000-\U000f7fff]", "[\U000f8000-\U000fffff]"
CITE, STAND_IN = "[\U000f0000-\U000fffff]", "[\U000f0000-\U0010ffff]"

_IN_URL = r'[^\s<>"“”()\[\]。，；、（）【】\U000f0000-\U0010ffff]'
_URL = re.compile(
    rf"(?:\b(?:https?|file|ftp)://(?:\[[\da-f:]+\])?|(?<![\w@./])www\.)"
    rf"(?:{_IN_URL}|\({_IN_URL}*\)|\[{_IN_URL}*\](?=[=\[]{{1}}\D|=))+(?<![.,;:!?'’*])",
    re.IGNORECASE | re.ASCII,
)
_NUMBERS = r"[1-9]\d{0,2}(?: ?[-–,;] ?[1-9]\d{0,2})*"
_NUMBERED = re.compile(rf"\[\[?({_NUMBERS}|\^[^\s\[\]]+)\](?:(?<=\d\])\])?|【({_NUMBERS})】")
_LEAD_IN = r"(?i:sources?|see(?: also)?|via|cf\.|refs?\.?|references?|citations?)"
_RUN = rf"{CITE}(?:(?:[ ,;|&]|and)*{CITE})*"
_BRACKETED = re.compile(rf"[(\[（] ?(?:{_LEAD_IN}:? ?)?({_RUN})[ .]*[)\]）]")
_NAMED_SOURCE = re.compile(r"[(\[](?i:sources?): ?([^()\[\]]{1,300})[)\]]")
_SOURCE_LINE = re.compile(rf"(?:^|(?<=[.!?”\"]) )[—–-]? ?{_LEAD_IN}:? ({_RUN})\.?(?= |$)(?! [a-z])")
_AFTER_STOP = re.compile(rf"(?<=[.!?。”\"]) ?({_RUN})(?:\.?$|\.?(?= [A-Z“]))")
_RAISED = re.compile(  # Not the 2 of m² or 10², nor ¹³C. A note in a PDF opens with one.
    r"(?:(?<=[.,;:”)%])|(?<=[^\W\d]{3})|(?<=\b(?:19|20)\d\d)|^(?=[⁰¹²³⁴-⁹]+(?: |[A-Z][a-z.]|“)))"
    rf"(?:<sup>({_NUMBERS})</sup>|([⁰¹²³⁴-⁹]+(?:[,–⁻˒] ?[⁰¹²³⁴-⁹]+)*))"
)
_DIGITS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻˒", "0123456789-,")
_YEARS = rf"{YEAR}(?:, ?(?:{YEAR}|[a-z]\b(?!\.)))*"
_PAGES = r"(?:[,:] ?(?:[a-zA-Z]{1,7}\.? ?)?\d{1,4}(?:(?:[–-]|, )\d{1,4})*)?"
_AUTHOR_YEAR = re.compile(
    rf"(?:(?:{_LEAD_IN}|e\.g\.|i\.e\.|for (?:example|instance)|(?:reviewed|as cited) in|and),? )*"
    rf"(?:[A-Z]\. ?)*({AUTHORS})(?: \[[A-Z]+\])?,? ({_YEARS}){_PAGES}(?:, |$)"
)
_AUTHOR_THEN_YEAR = re.compile(rf"({AUTHORS})(?:['’]s?)? \((?:[A-Z]+[,;] )?({_YEARS}){_PAGES}\)")
_SEVERAL = re.compile(rf"{OTHERS}| & ")
_NO_AUTHOR = re.compile(
    rf"(?:{'|'.join(calendar.month_name[1:])}|Spring|Summer|Autumn|Winter|FY|Q\d)$"
)
BY_AUTHOR = ""  # A draft knows this label if it may be citing by author and year.
_BARE_LABEL = re.compile(r"(?i)\W*(?:(?:source|link|ref|citation)? ?\d{0,3})\W*|https?://\S+")


@dataclass(frozen=True)
class Piece:
    """What a stand-in stands for: words, an address, the label of a reference, or two of them."""

    text: str = ""
    url: str = ""
    label: str = ""


class Marks:
    """The stand-ins of one draft. If brackets are `escapable`, an escaped one is plain text."""

    def __init__(self, escapable: bool) -> None:
        self._escapable = escapable
        self._pieces: dict[str, Piece] = {}
        self._stand_ins: dict[Piece, str] = {}

    def __getitem__(self, stand_in: str) -> Piece:
        return self._pieces[stand_in]

    def flatten(self, tokens: Sequence[Token]) -> str:
        """Inline tokens as text, with stand-ins for links, addresses and code."""
        parts: list[str] = []
        opened: tuple[int, str] | None = None
        for token in tokens:
            tag = token.content.lower() if token.type == "html_inline" else ""
            href = re.match(r"""(?i)<a\s[^>]*?href=["']([^"']*)""", token.content) if tag else None
            if token.type == "link_open" or href:
                opened = len(parts), href[1] if href else str(token.attrs["href"])
            elif opened and (token.type == "link_close" or tag == "</a>"):
                start, url = opened
                parts[start:] = [self._link(self.words("".join(parts[start:])), url)]
                opened = None
            elif token.type == "code_inline" or (self._escapable and token.markup == "\\["):
                parts.append(self._stand_in(Piece(token.content)))
            elif token.type in ("text", "text_special"):
                parts.append(re.sub(STAND_IN, "", token.content))
            elif token.type in ("softbreak", "hardbreak") or tag.startswith("<br"):
                parts.append("\n")
            elif tag in ("<sup>", "</sup>"):
                parts.append(tag)
        text = _RAISED.sub(lambda m: f"[{m[1] or m[2].translate(_DIGITS)}]", "".join(parts))
        text = re.sub(r"</?sup>", "", re.sub(r"<sup>(?=-?\d)", "^", text))
        return _URL.sub(lambda match: self._link("", match[0]), text)

    def find(self, text: str, known: Container[str]) -> str:
        """One line in which every citation that is no part of the wording is a mark."""
        text = " ".join(text.split())
        text = _NUMBERED.sub(lambda match: self._numbered(match, known), text)
        text = re.sub(rf"\[([^\W\d][^\[\]]*)\](?={MARK})", r"\1", text)  # [words][1]
        text = re.sub(r"[(\[]([^()]{6,600})[)\]]", lambda match: self._authors(match, known), text)
        text = _AUTHOR_THEN_YEAR.sub(lambda match: match[0] + self._told(match, known), text)
        text = _BRACKETED.sub(lambda match: self.as_marks(match[1]), text)
        text = _NAMED_SOURCE.sub(self._named, text)
        text = _SOURCE_LINE.sub(lambda match: self.as_marks(match[1]), text)
        text = _AFTER_STOP.sub(self._trailing, text)
        text = re.sub(rf"\b(\w+) ({LINK})(?=[.!?]|$)", self._site_name, text)
        return re.sub(rf" ?({MARK})(?:[ ,;–-]+(?={MARK}))?", r"\1", text).strip()

    def as_marks(self, text: str) -> str:
        """The citations in a text, without any words."""
        pieces = map(self.__getitem__, re.findall(CITE, text))
        return "".join(self._stand_in(Piece("", p.url, p.label)) for p in pieces)

    def words(self, text: str) -> str:
        """The text as a person would read it out."""
        return re.sub(STAND_IN, lambda match: self[match[0]].text, text)

    def as_written(self, text: str) -> str:
        """As `words`, but an address that has no words stands there itself."""
        return re.sub(STAND_IN, lambda match: self[match[0]].text or self[match[0]].url, text)

    def is_only_citations(self, text: str) -> bool:
        """Whether a text names sources and states nothing."""
        stated = any(self[link].text.endswith(".") for link in re.findall(LINK, text))
        return not stated and bool(re.fullmatch(rf"[—–-]? ?{_RUN}\.?", text))

    def _link(self, text: str, url: str) -> str:
        if not url or url.startswith(("#", "mailto:", "tel:")):
            return f"[{text}]" if text.isdecimal() else text
        address = f"https://{url}" if url.lower().startswith("www.") else url
        is_bare = _BARE_LABEL.fullmatch(text) or text == url
        return self._stand_in(Piece("" if is_bare else text, address))

    def _numbered(self, match: re.Match[str], known: Container[str]) -> str:
        inside = match[1] or match[2]
        labels = [inside.casefold()] if inside.startswith("^") else _expanded(inside)
        before = match.string[match.start() - 1 : match.start()]
        after = match.string[match.end() : match.end() + 2]
        is_index = before.isalnum() and re.match(r" [a-z=]", after) and labels[0] not in known
        return match[0] if is_index else "".join(self._stand_in(Piece(label=n)) for n in labels)

    def _authors(self, match: re.Match[str], known: Container[str]) -> str:
        """Marks for "(Smith, 2020; Lee et al., 2019)". What else the brackets hold stays."""
        marks, rest = "", []
        for part in map(str.strip, match[1].split(";")):
            works = list(_AUTHOR_YEAR.finditer(part))
            is_whole = works and "".join(work[0] for work in works) == part
            own = [self._works(w[1], w[2], known, BY_AUTHOR in known) for w in works if is_whole]
            marks += "".join(own)
            rest += [part] * (not any(own))
        return (f"({'; '.join(rest)})" * bool(rest) + marks) if marks else match[0]

    def _told(self, match: re.Match[str], known: Container[str]) -> str:
        """The mark for "Smith (2020)". The first words may be no names: "In Paris, Wu (2021)"."""
        starts = re.finditer(r"(?<!and )(?<!& )(?<![\w'’-])\w", match[1])
        tails = [re.sub("['’]s?$", "", match[1][start.start() :]) for start in starts]
        if names := next((t for t in tails if f"{t} ({match[2].split(',')[0]})" in known), ""):
            return self._works(names, match[2], known, True)
        # Without an entry, only a verb tells an author from "the Paris Agreement (2015)".
        acts = re.match(r" (?:also )?(?:\w+ed|found|[a-z]+s that)\b", match.string[match.end() :])
        is_named = acts and not re.match(
            r"(?i).*\bthe ", match.string[max(match.start() - 4, 0) : match.end()]
        )
        names = re.sub(r"^.*, (?=\S+(?: et| and|$))", "", tails[0])
        return self._works(names, match[2], known, bool(is_named) and BY_AUTHOR in known)

    def _works(self, names: str, years: str, known: Container[str], is_likely: bool) -> str:
        """A mark for each year. Without an entry, a place or a month with its year gets none."""
        is_likely = bool(_SEVERAL.search(names)) or (is_likely and not _NO_AUTHOR.search(names))
        marks, year = "", ""
        for each in re.split(", ?", years):
            year = year[:4] + each if len(each) == 1 else each
            if (label := f"{names} ({year})") in known or (is_likely and year >= "1900"):
                marks += self._stand_in(Piece(label=label))
        return marks

    def _named(self, match: re.Match[str]) -> str:
        if marks := self.as_marks(match[1]):
            return marks
        if re.fullmatch(_NUMBERS, match[1]):
            return "".join(self._stand_in(Piece(label=n)) for n in _expanded(match[1]))
        return self._stand_in(Piece(url=self.words(match[1])))

    def _trailing(self, match: re.Match[str]) -> str:
        return self.as_marks(match[1]) if self.is_only_citations(match[1]) else match[0]

    def _site_name(self, match: re.Match[str]) -> str:
        """In "built in 1889 Wikipedia" the link is a mark; in "hosted on GitHub" it is a word."""
        link = self[match[2]]
        name, site = link.text.casefold().replace(" ", ""), site_of(link.url)
        names_site = is_web_url(link.url) and name in (site, *site.split("."))
        if names_site and match[1].casefold() not in STOP_WORDS and not match[1].endswith("s"):
            return match[1] + self.as_marks(match[2])
        return match[0]

    def _stand_in(self, piece: Piece) -> str:
        if piece not in self._stand_ins:
            if len(self._pieces) == _ROOM:
                raise ValueError(f"it has more than {_ROOM:,} links and pieces of code")
            cites = piece.url or piece.label
            first = (_FIRST_LINK if piece.text else _FIRST_MARK) if cites else _FIRST_CODE
            self._stand_ins[piece] = chr(first + len(self._pieces))
            self._pieces[self._stand_ins[piece]] = piece
        return self._stand_ins[piece]


def _expanded(numbers: str) -> list[str]:
    labels: list[str] = []
    for part in re.split("[,;]", numbers):
        ends = [int(end) for end in re.split("[-–]", part)]
        labels += map(str, range(min(ends), max(ends) + 1))
    return labels
