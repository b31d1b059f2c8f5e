"""Notes: the stretches of a passage that can be quoted on their own."""

import re
from dataclasses import dataclass

from tools.evidence.headings import entry_of, introduces_page, is_link_list
from tools.evidence.quality import is_sales_talk
from tools.records.source import Passage
from utils.sentences import sentence_spans
from utils.text import one_line
from utils.words import STOP_WORDS, words

_LONGEST = 85
_USUAL = 65
_ENTRY = 48  # A reference entry soon turns to small print.
_SHORTEST = 6
# Openings that lean on the sentence before.
_LEANS_BACK = re.compile(
    r"\W*(?:(?:However|But|And|So|Thus|Hence|Therefore|Also|Instead|Otherwise|Then|Consequently"
    r"|Similarly|Likewise|Conversely|Furthermore|Moreover|Additionally|Nevertheless|Finally|Yet"
    r"|As a result|In addition|In (?:other words|contrast|particular|fact)|On the other hand"
    r"|For (?:example|instance)|That is|Second(?:ly)?|Third(?:ly)?|Again|Alternatively|Or|Here"
    r"|Accordingly|As an example|Specifically|Rather|Still|Besides|Next|Now|Meanwhile)\b"
    r"|(?:This|These|That|Those|Such|They|Their|Its|He|She|His|Her|Another)\b"
    r"|(?:Both|Neither)\b(?! (?:\S+ ){1,3}(?:and|nor) )"
    r"|It\b(?! (?:is|was|can be|may be|might be) (?:\w+ ){1,3}(?:to|that|for|when|if)\b)"
    r"|The (?:latter|former|same|other|above|only|first|second|third|last|result|reason|idea)\b"
    r"|(?:[^\s,;]+,? ){1,5}(?:this|these|that case|such cases|so doing)\b|(?:To do|Doing) so\b"
    r"|The (?:\w+ ){1,2}(?:it|they)\b|One is\b|(?:One|Two|Three|Four|First),"
    r"|[这那它其该此他她]|因此|但是|然而)"
)
# Sentences about the page itself, or that need what stands around them.
_ABOUT_THE_PAGE = re.compile(
    r"^\W*(?:see|refer to|consider|suppose|let['’]?s|let us|please|click|read more|TODO)\b"
    r"|\bthis (?:section|chapter|article|page|document|post|guide|tutorial|example|table)\b"
    r"|\bthis (?:\w+ ){0,2}manual\b|\b(?:is|are) (?:two|three|four)-?fold\.$"
    r"|\b(?:the following|as follows|shown|listed|described|discussed|mentioned|explained|noted)"
    r"\b.{0,30}\b(?:above|below|earlier|later|here|next|previous)\b"
    r"|\b(?:previous|next|above|preceding|following) (?:section|chapter|example|table|paragraph)"
    r"|\b(?:in|see|to) (?:section|chapter|table|figure|appendix|part) [\dA-Z]"
    r"|\bfor (?:more|further|additional|full) (?:information|details?)\b|\bsee (?:below|above)\b"
    r"|^(?:For|To) .{3,60}, see |\b(?:information is|details are) available\b"
    r"|^(?:Finally, )?(?:section|chapter) \d|\bto (?:find out|learn) more\b"
    r"|\b(?:previous|next) sentence\b|\bthis material\b|\b(?:keep reading|read on)\W*$"
    r"|\bthe following\b[^:]*$|\bthe (?:example|code|table|figure|list) (?:above|below)\b"
    r"|\b(?:described|show(?:ed|n)) (?:there|above|thus far)"
    r"|^(?:new|changed|deprecated) (?:in|since) version|©|all rights reserved|https?://",
    re.IGNORECASE,
)
_THIS_STUDY = re.compile(
    r"Th(?:is|ese) (?:\S+ ){0,3}(?:study|trial|review|results|findings|data)\b"
)
_THIS_PRODUCT = re.compile(
    r"This (?:module|command|package|library|program|tool|extension|plugin|service|utility)\b"
)
_VERSION_NOTE = re.compile(r"(?:New|Changed|Deprecated) (?:in|since) version")
_FINISHED = re.compile(r"[.!。！][\"'”’)\]」]*(?:\[\d+\])*$")


@dataclass(frozen=True)
class Note:
    """A few sentences of a passage, word for word. `start` is their place in it."""

    passage: Passage
    text: str
    start: int

    def overlaps(self, other: "Note") -> bool:
        """Whether the two share a sentence."""
        return self.passage.url == other.passage.url and (
            self.text in other.text
            or other.text in self.text
            or (
                self.passage == other.passage
                and self.start < other.start + len(other.text)
                and other.start < self.start + len(self.text)
            )
        )

    @property
    def is_row(self) -> bool:
        """Whether it is cells of a table rather than prose."""
        return self.passage.kind in ("table", "row") and "\t" in self.text

    @property
    def place(self) -> tuple[int, int]:
        """Where it stands in its source, for sorting."""
        return self.passage.position, self.start


def leans_back(sentence: str) -> bool:
    """Whether a sentence needs the one before it to make sense."""
    return bool(_LEANS_BACK.match(sentence))


def means_its_page(sentence: str) -> bool:
    """Whether a sentence calls its page's subject "This command" or the like."""
    return bool(_THIS_PRODUCT.match(sentence))


def notes_in(passage: Passage) -> list[Note]:
    """Each sentence that stands alone, and each that does together with those it leans on.

    Notes may overlap: a sentence is offered alone, and again with its continuation. One that
    leans only by a word such as "However," is offered alone too.
    """
    text = passage.text
    if passage.kind == "row":
        return _lines_in(passage)
    spans = _with_lists(text, sentence_spans(text))
    notes = []
    for last, (_, end) in enumerate(spans):
        first = last
        while first > max(last - 2, 0) and leans_back(text[slice(*spans[first])]):
            first -= 1
        start = spans[first][0]
        sentences = [text[slice(*span)] for span in spans[first : last + 1]]
        if _is_free(sentences[0], passage) and _is_quotable(sentences, passage):
            notes.append(Note(passage, text[start:end], start))
        own = sentences[-1]
        link, _, rest = own.partition(", ")
        is_linked = _LEANS_BACK.fullmatch(link) and not leans_back(rest[:1].upper() + rest[1:])
        if is_linked and _is_quotable([own], passage):
            notes.append(Note(passage, own, end - len(own)))
    return notes + _terse_tables(passage)


def excerpts_in(passage: Passage) -> list[Note]:
    """A passage in runs of sentences that can each be read alone: short paragraphs stay whole."""
    text = passage.text
    if passage.kind == "row":
        return _lines_in(passage)
    runs: list[list[tuple[int, int]]] = []
    may_go_on = False
    for start, end in _with_lists(text, sentence_spans(text)):
        sentence = text[start:end]
        opens = not start or text[start - 1] == "\n"
        if may_go_on and not opens and _may_follow(sentence):
            first = runs[-1][0][0]
            paragraph_end = (text + "\n").index("\n", end)
            longest = _LONGEST if leans_back(sentence) or end == paragraph_end else _USUAL
            if len(words(text[first:end])) <= (_ENTRY if entry_of(passage) else longest):
                runs[-1].append((start, end))
                continue
        paragraph = text[text.rfind("\n", 0, start) + 1 :]
        is_free = _is_free(sentence, passage) and not _VERSION_NOTE.match(paragraph)
        may_go_on = is_free and _is_quotable([sentence], passage)
        if may_go_on:
            runs.append([(start, end)])
    notes = [Note(passage, text[run[0][0] : run[-1][1]], run[0][0]) for run in runs]
    return notes + _terse_tables(passage)


def sentences_in(passage: Passage) -> list[Note]:
    """Every whole sentence of a passage that is short enough to quote, even one that leans."""
    spans = sentence_spans(passage.text)
    notes = (Note(passage, passage.text[start:end], start) for start, end in spans)
    return [n for n in notes if 3 <= len(words(n.text)) <= _LONGEST and _FINISHED.search(n.text)]


def as_prose(text: str) -> str:
    """A quotation on one line, with list items and table cells still told apart."""
    lines = [" – ".join(filter(None, map(one_line, row.split("\t")))) for row in text.split("\n")]
    joined = ""
    for line in filter(None, lines):
        joined += line if not joined else (" " if joined[-1] in ".:;,!?。" else "; ") + line
    return joined


def _lines_in(passage: Passage) -> list[Note]:
    """A sheet's row names its columns, so it stands alone, and only when it is whole."""
    return [Note(passage, line[0], line.start()) for line in re.finditer(".+", passage.text)]


def _with_lists(text: str, spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Join a sentence that ends in a colon with the short items that follow it."""
    joined: list[tuple[int, int]] = []
    listing = False
    for start, end in spans:
        is_item = text[start - 1 : start] == "\n" and text[end : end + 1] in ("\n", "")
        line = text[start:end]
        if listing and is_item and len(words(line)) <= 22 and not leans_back(line):
            joined[-1] = (joined[-1][0], end)
        else:
            joined.append((start, end))
            listing = text[end - 1] in ":："
    return joined


def _is_free(sentence: str, passage: Passage) -> bool:
    """A title may well begin with "She", and "This study" means the one that is cited.

    So does "This command" at the top of its page, and a label then says which.
    """
    if not leans_back(sentence) or (means_its_page(sentence) and introduces_page(passage)):
        return True
    names_itself = sentence.startswith(f"{passage.title} ") or _THIS_STUDY.match(sentence)
    return bool(names_itself and passage.text.startswith(sentence))


def _terse_tables(passage: Passage) -> list[Note]:
    """Tables whose rows say too little alone: whole, with the header, unless that is too long."""
    notes = []
    tables = re.finditer(r"(?m)^.*\t.*(?:\n.*\t.*)+", passage.text)
    for table in tables if passage.kind != "code" else ():
        rows = list(re.finditer(".+", table[0]))[not passage.lead :]
        terse = [row for row in rows if 1 < len(words(row[0])) < _SHORTEST]
        if terse and len(words(table[0])) <= _LONGEST and not passage.lead:
            notes.append(Note(passage, table[0], table.start()))
        else:
            notes += [Note(passage, row[0], table.start() + row.start()) for row in terse]
    return notes


def _may_follow(sentence: str) -> bool:
    is_whole = bool(_FINISHED.search(sentence)) and sentence.count("(") == sentence.count(")")
    return is_whole and not (_ABOUT_THE_PAGE.search(sentence) or is_sales_talk(sentence))


def _is_quotable(sentences: list[str], passage: Passage) -> bool:
    whole = " ".join(sentences)
    size = len(words(whole))
    first_row = next((line for line in passage.text.split("\n") if "\t" in line), "")
    is_header = whole == passage.lead or (whole == first_row and whole[-1].isalpha())
    is_row = passage.kind == "table" and "\t" in whole and not is_header
    finished = all(_FINISHED.search(s) or s.count("\n") >= 2 for s in sentences)
    symbols = len(re.findall(r"[{}<>=|\\$@^~;]", whole))
    return (
        _SHORTEST <= size <= _LONGEST * (1 if whole.isascii() else 1.5)
        and (finished or is_row)
        and not is_link_list(passage)
        and not (whole.startswith("(") or (words(whole)[0] in STOP_WORDS and whole[0].islower()))
        and whole.count("(") <= whole.count(")")
        and whole.count('"') % 2 == 0
        and symbols <= size / 5
        and not any(_ABOUT_THE_PAGE.search(s) or is_sales_talk(s) for s in sentences)
    )
