"""Show a checked text to the model that edits it, and check no more of the reply than is new."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from tools.evidence.checker.clauses import points_back
from tools.records import report as tree
from tools.records.claim import Citation, Claim, Verdict
from tools.records.log import Removal
from tools.records.markdown import Markdown
from tools.records.source import Passage, origin_of
from tools.records.wording import sentence_of
from tools.research.draft import NotEdited, Part, origin_among
from tools.research.write.checked import Assembly
from tools.research.write.overstated import overstated
from tools.research.write.prose import Prose, Written, is_lead_in
from tools.research.write.qualify import is_note, qualified
from tools.research.write.verify import Verdicts
from tools.research.write.writer import Writer, key_to
from utils.context import estimate_tokens, fitting

CAVEATS: tuple[tree.Role, ...] = ("limitations", "caveats")
_LONGEST_GREETING = 12  # words
_OWN_LINE = re.compile(r"(?<=\S)[ \\]*\n(?=\*\*[^*\n]+[:?]\*\*)")  # Such as a memo's "**To:**".


class Before:
    """Some sections as they stood, with the passages behind them, after any `more` that are new."""

    def __init__(
        self, parts: Sequence[Part], more: Sequence[Passage], writer: Writer, asks: str
    ) -> None:
        self.parts, self._more, self._writer = parts, more, writer
        self._said = [claim for part in parts for claim in part.said]
        self._behind = writer.bank.holding(c for claim in self._said for c in claim.citations)
        code = [b.text for part in parts for b in part.section.blocks if isinstance(b, tree.Code)]
        read = [p for entry in writer.bank.library.entries.values() for p in entry.passages]
        homes = (next((p for p in read if _key(text) in _key(p.text)), None) for text in code)
        self.passages = list(dict.fromkeys([*more, *self._behind.values(), *filter(None, homes)]))
        self._lines: dict[str, Part] = {}
        self._sentences: dict[str, Claim | tree.Text] = {}
        self._new = self._lost = 0
        for part in reversed(parts):
            self._learn(part)
        labels = (text for p in parts for text in (p.section.heading, *_texts(p.section.blocks)))
        # A label may name the reader whom the user named. A sentence gets no such leave.
        records = (
            f"{key_to(self.passages, writer.bank)} {writer.today:%B %b %Y %m %d} {writer.today.day}"
        )
        self._known = " ".join([writer.verifier.question, asks, records, *labels])
        self.origin = origin_among(origin_of(self.passages), *(part.origin for part in parts))

    def shown(self, part: Part, tag: str = "") -> str:
        """A section as its writer would have put it: citing passages, without Footnote's notes."""

        def recited(claim: Claim) -> Claim:
            found = (self._behind.get((c.source, c.quote)) for c in claim.citations)
            marks = [Citation(source=self.passages.index(p) + 1, quote="") for p in found if p]
            verdict: Verdict = "inference" if claim.verdict == "inference" else "supported"
            return Claim(text=claim.original or claim.text, verdict=verdict, citations=marks)

        def bare(line: tree.Line) -> tree.Line:
            return tuple(span for span in line if not is_note(span, part.section.role))

        blocks = (tree.with_lines(block, bare) for block in part.section.blocks)
        text = Markdown(list(map(recited, part.claims))).blocks(blocks)
        text = re.sub(r"\*\(inference from ((?:\[\d+\])*)\)\*", r"[own]\1", text)
        return f"## {part.section.heading}{tag}\n\n" * bool(part.section.heading or tag) + text

    def evidence(self, room: int, cited_first: bool) -> list[str]:
        """The passages that fit into so many tokens. If need be, only the words that are cited."""
        passages, bank = self.passages, self._writer.bank
        if sum(estimate_tokens(bank.shown(0, passage)) for passage in passages) > room:
            whole = [p for p in passages if p in self._more or bank.is_own(p.url)]
            old = [(quote, p) for (_, quote), p in self._behind.items() if p not in whole]
            cited = (" ".join(quote for quote, p in old if p == each) for each in passages)
            passages = [replace(p, text=t or p.text) for p, t in zip(passages, cited, strict=True)]
        shown = [bank.shown(n, passage) for n, passage in enumerate(passages, 1)]
        new = len(self._more) * cited_first  # What comes last is the first to go.
        kept = fitting([*shown[new:], *shown[:new]], room)
        return [text for text in shown if text in kept]

    def label(self, text: str) -> str:
        """A title or a heading, unless it brings in a figure or a name."""
        return "".join(_texts([tree.Paragraph(line=Prose(self.passages, self._known).label(text))]))

    def checked(self, markdown: str, role: tree.Role, heading: str, timely: bool) -> Part:
        """The model's text for a section. Lines and sentences that it left alone are as before."""
        writer, prose, name = self._writer, Prose(self.passages, self._known), heading or "the text"
        markdown = _OWN_LINE.sub("\n\n", markdown)
        # Prose takes an opening heading for the section's own.
        written = prose.blocks(markdown if markdown[:3] == "## " else f"#\n\n{markdown}", heading)
        sentences = prose.sentences

        def words(span: tree.Span) -> str:
            return sentences[span.claim].text if isinstance(span, tree.Sentence) else _text(span)

        def cites(span: tree.Span) -> bool:
            return isinstance(span, tree.Sentence) and bool(sentences[span.claim].cited)

        def labelled(line: tree.Line, may_greet: bool) -> tree.Line:
            spans: list[tree.Span] = []
            for span in line:
                new = sentences[span.claim] if isinstance(span, tree.Sentence) else None
                is_label = new and line not in same and self._is_label(new, role, may_greet)
                style = "bold" if line[1:] and not spans and words(span)[-1:] == "?" else "plain"
                spans += prose.label(words(span), style) if is_label else [span]
            return tuple(spans)

        same: dict[tree.Line, Part] = {}
        for frame, line in _framed(written, words):
            if line and (old := self._lines.get(_key(frame, *map(words, line)))):
                same[line] = old
        body = [n for n, block in enumerate(written) if any(map(cites, tree.spans_in([block])))]
        for place, block in enumerate(written):
            at_edge = isinstance(block, tree.Paragraph) and not (
                body and body[0] <= place <= body[-1]
            )
            written[place] = tree.with_lines(block, partial(labelled, may_greet=at_edge))
        spans = (span for line in tree.lines_in(written) if line not in same for span in line)
        claims = [self._sentences.get(_key_of(s.frame, s.before, s.text)) for s in sentences]
        new = [s.claim for s in spans if isinstance(s, tree.Sentence) and not claims[s.claim]]
        with writer.recorder.stage("check", f"Checking “{name}”" * bool(new)):
            verdicts = self._verdicts(name, [sentences[n] for n in new])
        for n, claim in zip(new, verdicts.claims, strict=True):
            claims[n] = claim
            self._lost += not claim or (isinstance(claim, Claim) and not claim.citations)
        self._new += len(new)
        assembly = _Grafting(claims, self.passages, writer, same)
        part = Part.of(role, heading, assembly.blocks(written), assembly.claims, self.origin)
        is_answer = timely and role in ("summary", "other")
        part = qualified(part, writer.bank, writer.today.year, is_answer, assembly.grafted)
        removed = [*prose.removed, *verdicts.removed, *assembly.removed]
        return writer.told(name, part, removed, True) if part.said or removed else part

    def refuse_if_poor(self, parts: Sequence[Part], must_cite: bool) -> None:
        """Raise NotEdited if what was checked is not fit to take the old text's place."""
        if 2 * self._lost > self._new:
            raise NotEdited(f"The check refused {self._lost} of {self._new} new sentences.")
        if not any(part.is_backed if must_cite else part.section.blocks for part in parts):
            raise NotEdited("The model's reply had nothing that a source backs.")

    def _verdicts(self, name: str, sentences: Sequence[Written]) -> Verdicts:
        check = partial(self._writer.verifier.verdicts, name, premises=self._said)
        verdicts = check(sentences, self.passages, self.origin)
        for n, text in overstated(name, verdicts.claims, self.origin, self._writer):
            prose, old = Prose(self.passages, self._known), sentences[n]
            prose.line(text)
            if (text := " ".join(each.text for each in prose.sentences)) not in ("", old.text):
                again = check([replace(old, text=text)], self.passages, self.origin)
                verdicts.claims[n] = again.claims[0]
                reason = "it said more than its source, so the writer reworded it"
                verdicts.removed.extend([Removal(text=old.text, reason=reason), *again.removed])
        return verdicts

    def _learn(self, part: Part) -> None:
        def words(span: tree.Span) -> str:
            if not isinstance(span, tree.Sentence):
                return "" if is_note(span, part.section.role) else _text(span)
            claim = part.claims[span.claim]
            plain = Claim(text=claim.original or claim.text, verdict=claim.verdict)
            return "".join(text.text for text in sentence_of(plain, span.code))

        before = ""
        for frame, line in _framed(part.section.blocks, words):
            kept = Part.of("other", "", [tree.Paragraph(line=line)], part.claims)
            self._lines[_key(frame, *map(words, line))] = kept
            for span in (span for span in line if _key(words(span))):
                key = _key_of(frame, "" if frame else before, words(span))
                if isinstance(span, tree.Sentence):
                    self._sentences[key], before = part.claims[span.claim], words(span)
                elif isinstance(span, tree.Text) and span.style == "plain":
                    self._sentences.setdefault(key, span)

    def _is_label(self, sentence: Written, role: tree.Role, may_greet: bool) -> bool:
        """Whether it is a question, a greeting or one of the report's caveats, and so no claim."""
        text = sentence.text
        old = self._sentences.get(_key_of("", sentence.before, text))
        if sentence.cited or sentence.frame or old:
            return isinstance(old, tree.Text) and not sentence.frame
        is_greeting = (
            may_greet and text[-1] not in ".。!" and len(text.split()) <= _LONGEST_GREETING
        )
        return text[-1] in "?？" or role in CAVEATS or (is_greeting and role == "other")


class _Grafting(Assembly):
    """Puts the old line, notes and all, in the place of one that the model wrote the `same`."""

    def __init__(
        self,
        verdicts: Sequence[Claim | tree.Text | None],
        passages: Sequence[Passage],
        writer: Writer,
        same: Mapping[tree.Line, Part],
    ) -> None:
        super().__init__(verdicts, passages, writer.bank)
        self.grafted: set[tree.Line] = set()
        self._same = same

    def line(self, written: tree.Line, is_cell: bool = False) -> tree.Line:
        if (old := self._same.get(written)) is None:
            return super().line(written, is_cell)
        spans = list(tree.spans_in(old.section.blocks))
        for place, span in enumerate(spans):
            if isinstance(span, tree.Sentence):
                spans[place] = tree.Sentence(claim=len(self.claims), code=span.code)
                self.claims.append(old.claims[span.claim])
        self.grafted.add(tuple(spans))
        return tuple(spans)

    def _item(self, written: tree.Line) -> tree.Line:
        """A copied caveat is no label that has lost its sentences."""
        return self.line(written) if written in self._same else super()._item(written)

    def _is_repeat(self, claim: Claim) -> bool:
        """One that is only much like another may have stood so before the edit."""
        return claim in self.claims

    def _leading_in(self, block: tree.Paragraph, has_next: bool, has_any: bool) -> list[tree.Block]:
        """A letter may close with words that lead nowhere."""
        last = block.line[-1]
        is_close = (
            isinstance(last, tree.Text) and last.style != "bold" and not is_lead_in(last.text)
        )
        return [block] if is_close else super()._leading_in(block, has_next, has_any)


def _framed(
    blocks: Iterable[tree.Block], words: Callable[[tree.Span], str]
) -> Iterator[tuple[str, tree.Line]]:
    """Each line with what it is read after. A cell in another row or column says something else."""
    for block in blocks:
        if not isinstance(block, tree.Table):
            yield from (("", line) for line in tree.lines_in([block]))
            continue
        for name, *cells in block.rows:
            yield "", name
            for column, cell in zip(block.header[1:], cells, strict=True):
                yield f"{''.join(map(words, name))}, {''.join(map(words, column)).lower()}: ", cell


def _key_of(frame: str, before: str, text: str) -> str:
    """After another sentence, one that leans on the one before says something else."""
    return _key(frame, before * points_back(text), text)


def _key(*texts: str) -> str:
    return re.sub(r"[\s“”\"‘’']", "", "".join(texts))


def _text(span: tree.Span) -> str:
    return span.text if isinstance(span, tree.Text) else ""


def _texts(blocks: Iterable[tree.Block]) -> Iterator[str]:
    return map(_text, tree.spans_in(blocks))
