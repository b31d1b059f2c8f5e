"""The sentences of a Markdown draft, each with the sources it cites."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from tools.drafts.blocks import DraftBlock, draft_blocks
from tools.drafts.marks import CITE, MARK, STAND_IN, Marks
from tools.drafts.references import Cited, References
from tools.drafts.statements import OWN_SECTION, clause_ends, goes_on, is_claim, is_own, is_own_work
from tools.records.frame import frame_for
from utils.sentences import sentence_spans
from utils.words import terms

_SENTENCE_WORDS = 5
_MARK_ENDS_SENTENCE = re.compile(
    rf"(?<!\bal)(?<!\be\.g)([.!?][”\"]?{MARK}+) ?(?=[A-Z“])|(”{MARK}+) (?=“)"
)
# What Footnote's own reports say about themselves, which no source could back.
_OWN_FOOTER = re.compile(
    r"(?m)^\W*(?:Sentences: \d+ supported[,.]|(?:Model|No-model mode): .*research\\?_\d{8})"
)
_FRAMES = [frame_for(language) for language in ("en", "de", "es", "fr", "pt", "ja", "zh")]
_ABOUT_ITSELF = {
    heading
    for f in _FRAMES
    for heading in (f.limitations, f.methods, f.notice, f.changes, f.related, f.papers)
}
_WEIGHING = {frame.disagreements for frame in _FRAMES}
_OWN_PLACE = re.compile(
    rf"(?<={MARK}) \((?:\d{{4}}|undated|(?:pp?\.|slide|according to) [^()]*"
    r"|[^()]*(?:\brows? \d+|search snippet|recognised text))\)"
)
_OWN_REMARK = re.compile(
    rf" ?\((?:{'|'.join(f.unconfirmed for f in _FRAMES)}"
    rf"|(?:{'|'.join(f.inference for f in _FRAMES)}) ?({MARK}*))\)"
    r"| Confidence: (?:high|medium|low) \(.*\)\.$"
)
_NO_STATEMENT = re.compile(r"(?i).*\(not in the sources\)|.* cited of [\d,]+ read\b.*")
_INFERRED = "\u2063"  # Stands where a report has called a sentence an inference.


@dataclass(frozen=True)
class Sentence:
    """`before` is what precedes it. If it cites nothing, `earlier` and `later` are what its
    paragraph cites last before it and next after it.

    `clauses` has its parts, if each has citations of its own. `frame` opens the text of a table's
    cell. `kind` is "own" for what the authors did, found or conclude, or say of their text.
    """

    text: str
    cited: tuple[Cited, ...]
    before: str = ""
    earlier: tuple[Cited, ...] = ()
    later: tuple[Cited, ...] = ()
    clauses: tuple[tuple[str, tuple[Cited, ...]], ...] = ()
    frame: str = ""
    kind: Literal["claim", "own", "inference"] = "claim"


def draft_sentences(markdown: str) -> list[Sentence]:
    """Every sentence outside headings, code and the reference list, in order."""
    # Only the appendix of passages comes after a report's footer.
    report, *footer = _OWN_FOOTER.split(markdown, maxsplit=1)
    notes = re.findall(r"(?m)^\[\^\d+\]: .*", "".join(footer))
    blocks, marks = draft_blocks("\n\n".join([report, *notes]))
    return _Draft(blocks, marks, bool(footer)).sentences()


class _Draft:
    def __init__(self, blocks: list[DraftBlock], marks: Marks, is_own: bool) -> None:
        self._marks = marks
        self._references = References(blocks, marks)
        self._is_own = is_own

    def sentences(self) -> list[Sentence]:
        paragraphs: list[list[Sentence]] = [[]]
        about_itself, own_level = False, 0
        results: list[set[str]] = []
        for place, block in self._references.prose:
            count = len(paragraphs)
            if block.kind in ("heading", "rule"):
                about_itself = self._is_own and block.text in _ABOUT_ITSELF
                own_level = own_level if own_level < block.level else 0
                is_theirs = OWN_SECTION.match(block.text) or block.text in _WEIGHING
                own_level = own_level or block.level * bool(is_theirs)
                paragraphs.append([])
            elif about_itself:
                continue
            elif block.kind == "row":
                paragraphs += self._cells(block, place)
            elif not self._marks.is_only_citations(text := self._marked(block.text)):
                paragraphs.append(self._paragraph(text, place, block.labelled))
            elif last := paragraphs[-1]:  # A source on a line of its own backs what is above it.
                is_link_list = block.in_list and not re.match(MARK, text)
                cited = last[-1].cited + (() if is_link_list else self._cited(text, place))
                last[-1] = replace(last[-1], cited=tuple(dict.fromkeys(cited)))
            if own_level:
                results += (set(terms(s.text)) for each in paragraphs[count:] for s in each)
                paragraphs[count:] = ([_as_own(s) for s in each] for each in paragraphs[count:])
        found = [sentence for paragraph in paragraphs for sentence in _in_context(paragraph)]
        # An abstract or a discussion repeats the authors' results, often without a "we".
        return [_as_own(s) if _repeats(s.text, results) else s for s in found]

    def _marked(self, text: str) -> str:
        text = self._marks.find(text, self._references)
        text = _OWN_PLACE.sub("", _OWN_PLACE.sub("", text))
        text = _OWN_REMARK.sub(lambda m: f" {_INFERRED}{m[1]}\n" if m[1] else "\n", text)
        if self._is_own:
            return re.sub(rf"({MARK}) (?:[^.:“]{{1,60}}: (?=“)|(?![a-z]))", "\\1\n", text).strip()
        return _MARK_ENDS_SENTENCE.sub(lambda match: f"{match[1] or match[2]}\n", text).strip()

    def _paragraph(self, text: str, place: int, labelled: bool) -> list[Sentence]:
        """A bold label is dropped before a whole sentence, and kept before a bare value."""
        label, _, rest = text.partition(": ")
        stands_alone = self._is_own or (self._is_sentence(rest) and not rest[0].islower())
        labelled |= self._is_own and bool(
            re.fullmatch(r"[^.“]{1,60}", label) and rest.lstrip("“")[:1].isupper()
        )
        if labelled and stands_alone and not re.search(CITE, label):
            return self._split(rest, place, self._marks.words(label))
        return self._split(re.sub(r"^\[[ xX]\] |^\[![A-Z]+\] ?", "", text), place)

    def _cells(self, row: DraftBlock, place: int) -> Iterator[list[Sentence]]:
        """A cell that is no sentence is read with the names of its row and column."""
        marks = self._marks
        cells = [self._marked(cell) for cell in row.cells]
        sources = [i for i, cell in enumerate(cells) if i and marks.is_only_citations(cell)]
        shared = marks.as_marks("".join(cells[i] for i in (0, *sources)))
        values = [i for i, cell in enumerate(cells) if i and i not in sources and _states(cell)]
        name = marks.words(cells[0])
        if not values or (not self._is_own and self._is_sentence(name) and name.endswith(".")):
            yield self._split(cells[0] + shared, place)
        for i in values:
            text = cells[i] if re.search(CITE, cells[i]) else cells[i] + shared
            column = marks.words(self._marked(row.header[i]))
            if self._is_own and not re.search(CITE, cells[i]):
                continue  # Such as "Not found".
            whole = self._is_sentence(text) or (self._is_own and text.startswith("“"))
            frame = "" if whole else f"{name}, {column}: ".lstrip(", :")
            found = self._split(text, place)
            yield [replace(each, text=frame + each.text, frame=frame) for each in found]

    def _is_sentence(self, text: str) -> bool:
        words = self._marks.words(text)
        return len(words.split()) >= _SENTENCE_WORDS or words.endswith("。")

    def _split(self, text: str, place: int, before: str = "") -> list[Sentence]:
        words = self._marks.words(text)
        spans = [span for span in sentence_spans(words) if _states(words[slice(*span)])]
        starts = [start for start, _ in spans]
        citing: list[list[tuple[int, str]]] = [[] for _ in spans]
        shift = 0
        for match in re.finditer(STAND_IN, text) if spans else ():
            shift += len(self._marks[match[0]].text) - 1
            at = match.end() + shift
            citing[max(bisect_left(starts, at) - 1, 0)].append((at, match[0]))
        # The citation at the end of a quotation is that of every sentence in it.
        for n in reversed(range(len(spans) - 1)):
            said = words[: spans[n][1]]
            is_open = said.count("“") > said.count("”") or said.count('"') % 2
            if is_open and not citing[n] and re.search('[”"]', words[len(said) :]):
                citing[n] = [(len(said), mark) for _, mark in citing[n + 1]]
        sentences = []
        for (start, end), marks in zip(spans, citing, strict=True):
            sentence = _unquoted(words[start:end].replace(_INFERRED, ""))
            cited = self._cited("".join(mark for _, mark in marks), place)
            is_label = sentence.endswith(":") and not self._is_sentence(sentence)
            if cited or not (is_label or (self._is_own and _NO_STATEMENT.fullmatch(sentence))):
                clauses = self._clauses(words[start:end], [(n - start, m) for n, m in marks], place)
                found = Sentence(sentence, cited, before, clauses=clauses)
                is_inferred = _INFERRED in words[start : end + 2]
                sentences.append(replace(found, kind="inference") if is_inferred else found)
            before = sentence
        return sentences

    def _clauses(
        self, text: str, marks: list[tuple[int, str]], place: int
    ) -> tuple[tuple[str, tuple[Cited, ...]], ...]:
        joints = [(0, 0), *clause_ends(text, [at for at, _ in marks]), (len(text) + 1, 0)]
        return tuple(
            (text[start:end], self._cited("".join(m for n, m in marks if start < n <= end), place))
            for (_, start), (end, _) in pairwise(joints)
            if joints[2:]
        )

    def _cited(self, text: str, place: int) -> tuple[Cited, ...]:
        pieces = (self._marks[stand_in] for stand_in in re.findall(CITE, text))
        found = (cited for piece in pieces for cited in self._references.resolve(piece, place))
        return tuple(dict.fromkeys(found))


def _in_context(paragraph: list[Sentence]) -> Iterator[Sentence]:
    """Sentences without a citation, as what stands around them shows them to be."""
    last: tuple[Cited, ...] = ()
    is_theirs = False
    for n, sentence in enumerate(paragraph):
        text = sentence.text
        is_theirs = not sentence.cited and (is_theirs or is_own_work(text))
        if not sentence.cited and last and not is_theirs and goes_on(text):
            sentence = replace(sentence, cited=last)
        elif not sentence.cited:
            following = next((each.cited for each in paragraph[n:] if each.cited), ())
            sentence = replace(sentence, earlier=last, later=following)
            if is_theirs or is_own(text) or not (sentence.frame or is_claim(text)):
                sentence = _as_own(sentence)
        last = sentence.cited or last
        yield sentence


def _as_own(sentence: Sentence) -> Sentence:
    return sentence if sentence.cited else replace(sentence, kind="own")


def _repeats(text: str, results: list[set[str]]) -> bool:
    said = set(terms(text))
    return any(
        len(shared) >= (0.3 if any(term[0].isdigit() for term in shared) else 0.6) * len(said)
        for shared in map(said.intersection, results)
    )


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
