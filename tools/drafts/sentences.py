"""The sentences of a Markdown draft, each with the sources it cites."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace

from tools.drafts.blocks import DraftBlock, draft_blocks
from tools.drafts.marks import CITE, MARK, STAND_IN, Marks
from tools.drafts.references import Cited, References
from utils.sentences import sentence_spans

_SENTENCE_WORDS = 5
_MARK_ENDS_SENTENCE = re.compile(
    rf"(?<!\bal)(?<!\be\.g)([.!?][”\"]?{MARK}+) ?(?=[A-Z“])|(”{MARK}+) (?=“)"
)
# What Footnote's own reports say about themselves, which no source could back.
_OWN_FOOTER = re.compile(r"^Sentences: \d+ supported, \d+ inferred", re.MULTILINE)
_OWN_LIMITS = "Limitations and open questions"
_OWN_REMARK = re.compile(
    rf" ?\((?:not confirmed|inference from ?({MARK}*))\)| Confidence: (?:high|medium|low) \(.*\)\.$"
    rf"|(?<={MARK}) \((?:\d{{4}}|undated)\)$"
)


@dataclass(frozen=True)
class Sentence:
    """`before` is what precedes it. `nearby` is the next citation of its paragraph, if it has
    none of its own."""

    text: str
    cited: tuple[Cited, ...]
    before: str = ""
    nearby: tuple[Cited, ...] = ()


def draft_sentences(markdown: str) -> list[Sentence]:
    """Every sentence outside headings, code and the reference list, in order."""
    blocks, marks = draft_blocks(markdown)
    return _Draft(blocks, marks, bool(_OWN_FOOTER.search(markdown))).sentences()


class _Draft:
    def __init__(self, blocks: list[DraftBlock], marks: Marks, is_own: bool) -> None:
        self._marks = marks
        self._references = References(blocks, marks)
        self._is_own = is_own

    def sentences(self) -> list[Sentence]:
        paragraphs: list[list[Sentence]] = [[]]
        about_itself = False
        for place, block in self._references.prose:
            if block.kind in ("heading", "rule"):
                about_itself = self._is_own and (block.kind == "rule" or block.text == _OWN_LIMITS)
                paragraphs.append([])
            elif about_itself:
                continue
            elif block.kind == "row":
                paragraphs += (self._split(text, place) for text in self._cells(block))
            elif not self._marks.is_only_citations(text := self._marked(block.text)):
                paragraphs.append(self._paragraph(text, place, block.labelled))
            elif last := paragraphs[-1]:  # A source on a line of its own backs what is above it.
                is_link_list = block.in_list and not re.match(MARK, text)
                cited = last[-1].cited + (() if is_link_list else self._cited(text, place))
                last[-1] = replace(last[-1], cited=tuple(dict.fromkeys(cited)))
        return [sentence for paragraph in paragraphs for sentence in _with_nearby(paragraph)]

    def _marked(self, text: str) -> str:
        text = self._marks.find(text, self._references)
        text = _OWN_REMARK.sub(lambda match: f"{match[1] or ''}\n", text)
        if self._is_own:
            return re.sub(rf"({MARK}) ", "\\1\n", text).strip()
        return _MARK_ENDS_SENTENCE.sub(lambda match: f"{match[1] or match[2]}\n", text).strip()

    def _paragraph(self, text: str, place: int, labelled: bool) -> list[Sentence]:
        """A bold label is dropped before a whole sentence, and kept before a bare value."""
        label, _, rest = text.partition(": ")
        stands_alone = self._is_own or (self._is_sentence(rest) and not rest[0].islower())
        if labelled and stands_alone and not re.search(CITE, label):
            return self._split(rest, place, self._marks.words(label))
        return self._split(re.sub(r"^\[[ xX]\] |^\[![A-Z]+\] ?", "", text), place)

    def _cells(self, row: DraftBlock) -> Iterator[str]:
        """A cell that is no sentence is read with the names of its row and column."""
        marks = self._marks
        cells = [self._marked(cell) for cell in row.cells]
        sources = [i for i, cell in enumerate(cells) if i and marks.is_only_citations(cell)]
        shared = marks.as_marks("".join(cells[i] for i in (0, *sources)))
        values = [i for i, cell in enumerate(cells) if i and i not in sources and _states(cell)]
        name = marks.words(cells[0])
        if not values or (not self._is_own and self._is_sentence(name) and name.endswith(".")):
            yield cells[0] + shared
        for i in values:
            text = cells[i] if re.search(CITE, cells[i]) else cells[i] + shared
            column = marks.words(self._marked(row.header[i]))
            whole = self._is_own or self._is_sentence(text)
            yield text if whole else f"{name}, {column}: {text}".lstrip(", :")

    def _is_sentence(self, text: str) -> bool:
        words = self._marks.words(text)
        return len(words.split()) >= _SENTENCE_WORDS or words.endswith("。")

    def _split(self, text: str, place: int, before: str = "") -> list[Sentence]:
        words = self._marks.words(text)
        spans = [span for span in sentence_spans(words) if _states(words[slice(*span)])]
        starts = [start for start, _ in spans]
        citing = [""] * len(spans)
        shift = 0
        for match in re.finditer(STAND_IN, text) if spans else ():
            shift += len(self._marks[match[0]].text) - 1
            citing[max(bisect_left(starts, match.end() + shift) - 1, 0)] += match[0]
        sentences = []
        for (start, end), stand_ins in zip(spans, citing, strict=True):
            sentence, cited = _unquoted(words[start:end]), self._cited(stand_ins, place)
            if cited or not sentence.endswith(":") or self._is_sentence(sentence):
                sentences.append(Sentence(sentence, cited, before))
            before = sentence
        return sentences

    def _cited(self, text: str, place: int) -> tuple[Cited, ...]:
        pieces = (self._marks[stand_in] for stand_in in re.findall(CITE, text))
        found = (cited for piece in pieces for cited in self._references.resolve(piece, place))
        return tuple(dict.fromkeys(found))


def _with_nearby(paragraph: list[Sentence]) -> list[Sentence]:
    result: list[Sentence] = []
    following: tuple[Cited, ...] = ()
    for sentence in reversed(paragraph):
        following = sentence.cited or following
        result.append(sentence if sentence.cited else replace(sentence, nearby=following))
    return result[::-1]


def _states(text: str) -> bool:
    return any(map(str.isalnum, text))


def _unquoted(sentence: str) -> str:
    """Without the quotation marks around it, or the one left from a longer quotation."""
    text = " ".join(sentence.split())
    depth = 0
    for place, character in enumerate(text):
        depth += (character == "“") - (character == "”")
        if text[0] == "“" and not depth:
            return text if text[place + 1 :].strip(".") else text[1:place] + text[place + 1 :]
    if depth:
        return text.removeprefix("“") if depth > 0 else text.removesuffix("”")
    return re.sub(r'^"([^"]*)"(\.?)$', r"\1\2", text)
