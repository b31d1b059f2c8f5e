"""A report as a deck of slides."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from tools.export.appendix import quote_of, whereabouts
from tools.export.claims import same_words
from tools.export.document import document_of
from tools.export.graph import ending
from tools.export.layout import byline, glued
from tools.export.plain import clean_line, readable
from tools.export.pptx_deck import Deck
from tools.export.pptx_text import Text
from tools.export.rendered import Rendered
from tools.export.tree import (
    Block,
    Bullets,
    Document,
    Heading,
    Inline,
    Line,
    Mark,
    Paragraph,
    References,
    Run,
    Table,
)
from tools.records.claim import KeyFinding
from tools.records.log import ResearchLog
from utils.text import shorten


def render(log: ResearchLog) -> Rendered:
    """The summary, each key finding with its evidence, the tables, limitations and references."""
    document = document_of(log)
    frame = document.frame
    deck = Deck(document.title, document.language)
    deck.cover(
        [
            Text((Run(byline(log, document)),), 20),
            Text((Run(f"Why the research ended: {ending(log)}"),), 16, muted=True),
        ]
    )
    _add_part(deck, frame.summary, document.part(frame.summary), 22)
    lists = (block for block in document.part(frame.findings) if isinstance(block, Bullets))
    lines = [line for block in lists for line in block.items]
    if len(lines) == len(log.key_findings):
        for finding, line in zip(log.key_findings, lines, strict=True):
            _add_finding(deck, document, finding, line)
    else:  # The log was edited, and the report is the one to believe.
        _add_part(deck, frame.findings, document.part(frame.findings), 18)
    _add_part(deck, frame.comparison, document.part(frame.comparison), 18)
    if not lines:  # The analysis is then all that the report has to say.
        _add_part(deck, frame.analysis, document.part(frame.analysis), 18)
    for heading in (frame.disagreements, frame.papers, frame.limitations):
        _add_part(deck, heading, document.part(heading), 18)
    about = [Text(line, 12, before=18, muted=True) for line in document.footer]
    deck.text(frame.references, [*_texts(document.part(frame.references), 14), *about])

    properties = deck.presentation.core_properties
    properties.title, properties.language = shorten(document.title, 250), document.language
    properties.author = properties.last_modified_by = "Footnote"
    properties.comments = ""
    properties.created = properties.modified = datetime.now(UTC)
    file = io.BytesIO()
    deck.presentation.save(file)
    return Rendered(file.getvalue())


def _add_part(deck: Deck, title: str, blocks: Sequence[Block], size: int) -> None:
    deck.text(title, list(_texts(blocks, size)))
    for block in blocks:
        if isinstance(block, Table):
            deck.table(title, block)


def _texts(blocks: Sequence[Block], size: int) -> Iterator[Text]:
    for block in blocks:
        match block:
            case Heading(text=text):
                yield Text((Run(text, bold=True),), size + 2, before=20, heading=True)
            case Paragraph(line):
                yield Text(glued(line), size, before=14)
            case Bullets(items):
                yield from (Text(item, size, bullet=True, indent=22) for item in items)
            case References(entries):
                for source, line in entries:
                    entry = (Run(f"[{source.n}] ", bold=True), *line)
                    yield Text(entry, size, before=9, indent=23, hangs=True)


def _add_finding(deck: Deck, document: Document, finding: KeyFinding, line: Line) -> None:
    """`line` is the finding as the report has it: a label, the sentence and the confidence."""
    label = line[0].text if isinstance(line[0], Run) and line[0].bold else ""
    sentence = [each for each in line[bool(label) :] if not _is_confidence(each)]
    sentence[0] = replace(sentence[0], text=sentence[0].text.lstrip())
    statement = [
        Text((Run(f"Basis: {clean_line(finding.basis)}"),), 14, muted=True),
        Text(glued(tuple(sentence)), 24, before=16),
    ]
    evidence = list(_evidence(document, finding, [m for m in line if isinstance(m, Mark)]))
    title = label.removesuffix(":") or document.frame.findings
    deck.finding(title, finding.confidence, statement, evidence)


def _is_confidence(inline: Inline) -> bool:
    return isinstance(inline, Run) and inline.rating in ("high", "medium", "low")


def _evidence(document: Document, finding: KeyFinding, marks: Sequence[Mark]) -> Iterator[Text]:
    """Each source with its passages. One that the finding quotes whole is not said again."""
    lists = (block for block in document.blocks if isinstance(block, References))
    entries = {source.n: line for block in lists for source, line in block.entries}
    if not marks:
        yield Text((Run("No passage was found that says so."),), 16, muted=True)
    for mark in marks:
        source = mark.source
        yield Text((Run("Passage", bold=True),), 16, before=20, heading=True)
        for citation in mark.citations:
            quote = f"“{clean_line(quote_of(citation))}”"
            if same_words(finding.text, citation.quote):
                quote = "The finding quotes it word for word."
            yield Text((Run(quote),), 16, before=6)
            title = clean_line(source.title)  # The entry below has it.
            if place := whereabouts(source, citation).removeprefix(title).lstrip(" ,›"):
                yield Text((Run(f"From: {place}"),), 14, before=4, muted=True)
        yield Text((Run(f"Source [{source.n}]", bold=True),), 16, before=14, heading=True)
        yield Text(entries.get(source.n, (Run(readable(source.url)),)), 14, before=6)
