"""A report as a deck of slides."""

import io
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import dropwhile, groupby

from tools.export.appendix import quote_of, whereabouts
from tools.export.document import document_of
from tools.export.graph import ending
from tools.export.layout import byline, glued
from tools.export.plain import clean_line, readable, same_words
from tools.export.pptx_deck import Deck
from tools.export.pptx_text import Text
from tools.export.rendered import Rendered
from tools.export.styles import AS_SAVED, Copy
from tools.export.tree import (
    Block,
    Chart,
    Code,
    Document,
    Items,
    Line,
    Mark,
    Paragraph,
    References,
    Run,
    Section,
    Table,
    marks_in,
)
from tools.records.log import ResearchLog
from utils.text import shorten


def render(log: ResearchLog, copy: Copy = AS_SAVED) -> Rendered:
    """The summary, each key finding with its evidence, and the other sections but the methods."""
    document = document_of(log, copy)
    deck = Deck(document)
    why = Text((Run(f"Why the research ended: {ending(log)}"),), 16, muted=True)
    has_reason = bool(document.footer) and not document.is_table
    deck.cover([Text((Run(byline(log, document)),), 20), *[why] * has_reason])
    for section in document.sections:
        if section.role == "findings":
            _add_findings(deck, log, document, section)
        elif section.role not in ("references", "methods"):
            size = 22 if section.role == "summary" else 18
            _add_blocks(deck, section.heading or document.title, section.blocks, size)
    notes = (_entry(f"{mark.text}.", mark.note, 12) for mark in document.notes)
    deck.text(document.frame.notes, list(notes))
    about = [Text(line, 12, before=18, muted=True) for line in document.footer]
    deck.text(document.frame.references, [*_texts(document.part("references"), 14), *about])

    properties = deck.presentation.core_properties
    properties.title, properties.language = shorten(document.title, 250), document.language
    properties.author = properties.last_modified_by = "Footnote"
    properties.comments = ""
    properties.created = properties.modified = datetime.now(UTC)
    file = io.BytesIO()
    deck.presentation.save(file)
    return Rendered(file.getvalue())


def _add_blocks(deck: Deck, title: str, blocks: Sequence[Block], size: int) -> None:
    """In the report's order. A table or a chart has slides of its own."""
    groups = groupby(blocks, lambda block: block if isinstance(block, Table | Chart) else None)
    parts = [list(group) for _, group in groups]
    shown = [part for part in parts if not (parts[1:] and _is_patter(part))]
    for place, part in enumerate(shown):
        if isinstance(part[0], Table):
            deck.table(title, part[0], continued=place > 0)
        elif isinstance(part[0], Chart):
            deck.chart(part[0])
        else:
            deck.text(title, list(_texts(part, size)), continued=place > 0)


def _is_patter(blocks: Sequence[Block]) -> bool:
    """Words beside a table that state no fact, such as "Here it is:", are not worth a slide."""
    match blocks:
        case [Paragraph([Run(claim=None, italic=False)])]:
            return True
    return False


def _texts(blocks: Sequence[Block], size: int) -> Iterator[Text]:
    for block in blocks:
        match block:
            case Paragraph(line):
                yield Text(glued(line), size, before=14)
            case Items(items, None):
                yield from (Text(glued(item), size, bullet=True, indent=22) for item in items)
            case Items(items, int(start)):
                for number, item in enumerate(items, start):
                    step = (Run(f"{number}. ", bold=True), *glued(item))
                    yield Text(step, size, indent=20, hangs=True)
            case Code(text):
                for place, row in enumerate(text.expandtabs(4).split("\n")):
                    code = (Run(row or " ", code=True),)
                    yield Text(code, 14, before=0 if place else 14, indent=22)
            case References():
                yield from (_entry(label, line, size) for label, _, line in block.entries)


def _entry(label: str, line: Line, size: int) -> Text:
    labelled = (Run(f"{label} ", bold=True), *line) if label else line
    return Text(labelled, size, before=9, indent=23, hangs=True)


def _add_findings(deck: Deck, log: ResearchLog, document: Document, section: Section) -> None:
    """A slide for each rated item: a label, its sentences and the confidence."""
    for block in section.blocks:
        if not isinstance(block, Items):
            _add_blocks(deck, section.heading, [block], 18)
            continue
        for line in block.items:
            last = line[-1] if line else None
            if not isinstance(last, Run) or not last.rating or last.rating == "unconfirmed":
                _add_blocks(deck, section.heading, [Items((line,))], 18)
                continue
            label = line[0].text if isinstance(line[0], Run) and line[0].bold else ""
            said = tuple(dropwhile(lambda each: each.text.isspace(), line[bool(label) : -1]))
            statement = [
                Text((Run(f"Basis: {last.basis}"),), 14, muted=True),
                Text(glued(said), 24, before=16),
            ]
            evidence = list(_evidence(log, document, marks_in(line)))
            title = label.rstrip(":： ") or section.heading
            deck.finding(title, last.rating, statement, evidence)


def _evidence(log: ResearchLog, document: Document, marks: Sequence[Mark]) -> Iterator[Text]:
    """Each source with its passages. One that the finding quotes whole is not said again."""
    said = [log.claims[mark.claim].text for mark in marks if mark.claim is not None]
    if not marks:
        yield Text((Run("No passage was found that says so."),), 16, muted=True)
    for number, source in {mark.source.n: mark.source for mark in marks}.items():
        passages = {c.quote: c for mark in marks for c in mark.citations if c.source == number}
        passages = {} if document.is_clean else passages
        if passages:
            yield Text((Run("Passage", bold=True),), 16, before=20, heading=True)
        for citation in passages.values():
            quote = f"“{clean_line(quote_of(citation))}”"
            if any(same_words(text, citation.quote) for text in said):
                quote = "The finding quotes it word for word."
            yield Text((Run(quote),), 16, before=6)
            title = clean_line(source.title)  # The entry below has it.
            if place := whereabouts(source, citation).removeprefix(title).lstrip(" ,›"):
                yield Text((Run(f"From: {place}"),), 14, before=4, muted=True)
        name = document.name_of(number)
        label = f"Source {name}" if name.startswith("[") else name
        yield Text((Run(label, bold=True),), 16, before=14, heading=True)
        # Beside passages, a style's whole entry would push the next source off the slide.
        entry = None if document.is_styled and passages else document.cited.get(number)
        yield Text(entry or (Run(clean_line(source.title) or readable(source.url)),), 14, before=6)
