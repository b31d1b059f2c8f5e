"""Fill a log's tree with its claims and sources, for the formats to draw."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tools.export.charts import charts_of
from tools.export.grid import grids_of
from tools.export.plain import clean, clean_line, encoded, readable
from tools.export.restyling import restyled
from tools.export.styles import AS_SAVED, Copy
from tools.export.tree import (
    Block,
    Code,
    Document,
    Inline,
    Items,
    Line,
    Mark,
    Paragraph,
    References,
    Run,
    Section,
    Table,
)
from tools.records import report
from tools.records.claim import Citation
from tools.records.file_names import by_name
from tools.records.frame import Frame, frame_for
from tools.records.log import ResearchLog
from tools.records.wording import ending_of, rating_of, reference_of, sentence_of, within_line
from utils.errors import UsageError
from utils.urls import is_web_url


def document_of(log: ResearchLog, copy: Copy = AS_SAVED) -> Document:
    """The report of a run, with each citation mark tied to its claim, source and quotes.

    Raises UsageError if the run has none.
    """
    if not log.tree:
        raise UsageError(f"The run {log.id} has no report.")
    frame = frame_for(log.tree.language, copy.clean)
    filler = _Filler(log, frame)
    title = clean_line(log.tree.title) or clean_line(log.topic)
    sections: list[Section] = []
    for each in log.tree.sections:
        # A brief without headings would seem to go on with what stands before it.
        is_apart = each.blocks and sections and sections[-1].role in ("notice", "changes")
        heading = clean_line(each.heading) or (title if is_apart else "")
        sections.append(Section(each.role, heading, tuple(map(filler.block, each.blocks))))
    document = Document(
        title=title,
        language=log.tree.language if re.fullmatch("[a-z]{2,3}", log.tree.language) else "en",
        frame=frame,
        sections=tuple(sections),
        footer=tuple(map(filler.line, log.tree.footer)),
        is_clean=copy.clean,
    )
    return _with_charts(restyled(document, log, copy.style) if copy.style else document, log)


def _with_charts(document: Document, log: ResearchLog) -> Document:
    grids = iter(grids_of(log))

    def followed(block: Block) -> list[Block]:
        is_table = isinstance(block, Table)
        return [block, *(charts_of(next(grids), log, document.name_of) if is_table else ())]

    sections = (
        replace(each, blocks=tuple(shown for block in each.blocks for shown in followed(block)))
        for each in document.sections
    )
    return replace(document, sections=tuple(sections))


class _Filler:
    def __init__(self, log: ResearchLog, frame: Frame) -> None:
        self._frame = frame
        self._claims = log.claims
        self._sources = {source.n: source for source in by_name(log.sources)}

    def block(self, block: report.Block) -> Block:
        match block:
            case report.Paragraph():
                return Paragraph(self.line(block.line))
            case report.Items():
                return Items(tuple(map(self.line, block.items)), block.start)
            case report.Table():
                header, *rows = (tuple(map(self.line, row)) for row in (block.header, *block.rows))
                return Table(header, tuple(rows))
            case report.Code():
                return Code(clean(block.text).strip("\n"))
            case report.References():
                listed = [source for n, source in self._sources.items() if n in block.sources]
                entries = ((f"[{s.n}]", s, self.line(reference_of(s))) for s in listed)
                return References(tuple(entries))

    def line(self, line: report.Line) -> Line:
        return tuple(inline for span in line for inline in self._inlines(span) if inline.text)

    def _inlines(self, span: report.Span) -> Iterator[Inline]:
        match span:
            case report.Text():
                yield _run(span)
            case report.Link():
                url = encoded(span.url)
                yield Run(readable(url), url=url) if is_web_url(url) else Run(clean_line(span.url))
            case report.Cite():
                yield Mark(f"[{span.source}]", self._sources[span.source])
            case report.Rating():
                text, basis = clean_line(rating_of(span)), clean_line(span.basis)
                yield Run(text, italic=True, rating=span.confidence, basis=basis)
            case report.Sentence():
                yield from (replace(each, claim=span.claim) for each in self._sentence(span))

    def _sentence(self, sentence: report.Sentence) -> Iterator[Inline]:
        claim = self._claims[sentence.claim]
        opening, marks, closing = ending_of(claim, self._frame)
        yield from map(_run, sentence_of(claim, sentence.code))
        yield Run(" " if opening or marks else "")
        doubted = claim.verdict == "unconfirmed"
        yield Run(opening, italic=True, rating="unconfirmed" if doubted else None)
        for number, text in marks.items():
            own = (_cleaned(each) for each in claim.citations if each.source == number)
            yield Mark(text, self._sources[number], tuple(own))
        yield Run(closing, italic=True)


def _run(span: report.Text) -> Run:
    text, style = clean(within_line(span.text)), span.style
    return Run(text, bold=style == "bold", italic=style == "italic", code=style == "code")


def _cleaned(citation: Citation) -> Citation:
    texts = {"quote": clean(citation.quote), "context": clean(citation.context)}
    return citation.model_copy(update=texts)
