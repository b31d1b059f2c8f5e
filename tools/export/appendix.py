"""The appendix that shows the passage behind each sentence."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from tools.export.document import document_of
from tools.export.plain import clean, clean_line, place_of, same_words
from tools.export.tree import Document, Line, Mark, Run, Section, Table, lines_of, text_of
from tools.records.claim import Citation, Claim
from tools.records.log import ResearchLog
from tools.records.source import Source
from tools.records.wording import where_in_source
from utils.text import shorten


@dataclass(frozen=True)
class Excerpt:
    """A passage, and the line that says where it stands. `quote` may have several lines."""

    quote: str
    origin: Line


@dataclass(frozen=True)
class Entry:
    """A sentence of the report. An excerpt that would only repeat it has an empty `quote`."""

    number: int
    sentence: Line
    excerpts: tuple[Excerpt, ...]


@dataclass(frozen=True)
class Appendix:
    """The entries in the report's order, under the report's headings."""

    heading: str
    sections: tuple[tuple[str, list[Entry]], ...]


def appendix_of(log: ResearchLog, document: Document) -> Appendix:
    """Every claim of the log, with its passages. A clean copy has none."""
    sources = {source.n: source for source in log.sources}
    if document.is_styled:  # No other source has a name or a number.
        sources = {n: sources[n] for n in document.names}
    shown = _as_shown(document_of(log))
    sections: list[tuple[str, list[Entry]]] = []
    order = shown if document.is_table else range(len(log.claims))
    for number, index in enumerate(() if document.is_clean else order, 1):
        claim = log.claims[index]
        # Only an edited log has claims that its report lacks.
        heading, words = shown.get(index, (document.title, (Run(clean_line(claim.text)),)))
        if not sections or sections[-1][0] != heading:
            sections.append((heading, []))
        excerpts = (
            _excerpt(claim, citation, sources[citation.source], document)
            for citation in claim.citations
            if citation.source in sources
        )
        sentence = _sentence(words, claim, document)
        sections[-1][1].append(Entry(number, sentence, tuple(excerpts)))
    return Appendix(document.frame.appendix, tuple(sections))


def whereabouts(source: Source, citation: Citation) -> str:
    """The title and headings above a quote, and its page or place."""
    path = shorten(clean_line(citation.context or source.title or source.url), 240)
    return ", ".join(filter(None, (path.replace(" > ", " › "), where_in_source([citation]))))


def quote_of(citation: Citation) -> str:
    """A quote with its lines kept, and the cells of a table's row parted by bars."""
    lines = (clean_line(line.replace("\t", " | ")) for line in clean(citation.quote).split("\n"))
    return "\n".join(filter(None, lines))


def _as_shown(document: Document) -> dict[int, tuple[str, Line]]:
    """The heading over each claim, and its words in the report, without its marks or note."""
    shown: dict[int, tuple[str, Line]] = {}
    for section in document.sections:
        for heading, label, line in _labelled(section):
            for claim, inlines in groupby(line, lambda inline: inline.claim):
                runs = [replace(i, claim=None) for i in inlines if isinstance(i, Run)]
                words = [run for run in runs if not run.italic]
                if claim is not None:
                    words = words[:-1] if words[-1:] == [Run(" ")] else words
                    shown.setdefault(claim, (heading or document.title, (*label, *words)))
    return shown


def _labelled(section: Section) -> Iterator[tuple[str, Line, Line]]:
    """Each line with its heading and label. An evidence table's cell means nothing without them."""
    for block in section.blocks:
        if isinstance(block, Table) and section.role == "evidence":
            for row in block.rows:
                name = text_of([inline for inline in row[0] if isinstance(inline, Run)]).strip()
                for column, cell in zip(block.header, row, strict=True):
                    yield name, (Run(f"{text_of(column)}: ".replace("?:", "?"), bold=True),), cell
        else:
            yield from ((section.heading, (), line) for line in lines_of(block))


def _sentence(words: Line, claim: Claim, document: Document) -> Line:
    line, frame = list(words), document.frame
    if claim.verdict == "unconfirmed":
        line += [Run(" "), Run(f"({frame.unconfirmed})", italic=True, rating="unconfirmed")]
    elif claim.verdict == "inference":
        names = dict.fromkeys(document.name_of(each.source) for each in claim.citations)
        numbers = "; ".join(names).replace("]; [", "][")
        line.append(Run(f" ({frame.inference} {numbers})", italic=True))
    if claim.original:
        line.append(Run(f" Checked as: {clean_line(claim.original)}", italic=True))
    return tuple(line)


def _excerpt(claim: Claim, citation: Citation, source: Source, document: Document) -> Excerpt:
    place = Run(whereabouts(source, citation), url=place_of(source, citation))
    name = document.name_of(source.n)
    origin: Line = (Mark(name, source), Run(" " if name.endswith("]") else ": "), place)
    if same_words(claim.text, citation.quote):
        return Excerpt("", (Run("Word for word from "), *origin))
    return Excerpt(quote_of(citation), origin)
