"""The appendix that shows the passage behind each sentence."""

from dataclasses import dataclass

from tools.export.claims import same_words
from tools.export.plain import clean, clean_line, place_of
from tools.export.tree import Document, Heading, Line, Mark, Run, lines_of
from tools.records.claim import Citation, Claim
from tools.records.frame import Frame
from tools.records.log import ResearchLog
from tools.records.source import Source
from utils.text import shorten

_HEADINGS = {
    "en": "Appendix: the passage behind each sentence",
    "de": "Anhang: die Belegstelle zu jedem Satz",
    "es": "Apéndice: el pasaje que respalda cada frase",
    "fr": "Annexe : le passage derrière chaque phrase",
    "pt": "Apêndice: o trecho que sustenta cada frase",
    "ja": "付録：各文の根拠",
    "zh": "附录：每句话的出处",
}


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
    """Every claim of the log, with its passages."""
    sources = {source.n: source for source in log.sources}
    shown = _as_shown(document)
    sections: list[tuple[str, list[Entry]]] = []
    for index, claim in enumerate(log.claims):
        # Only an edited log has claims that its report lacks.
        heading, text = shown.get(index, (document.title, clean_line(claim.text)))
        if not sections or sections[-1][0] != heading:
            sections.append((heading, []))
        excerpts = (
            _excerpt(claim, citation, sources[citation.source])
            for citation in claim.citations
            if citation.source in sources
        )
        sentence = _sentence(text, claim, document.frame)
        sections[-1][1].append(Entry(index + 1, sentence, tuple(excerpts)))
    return Appendix(_HEADINGS.get(document.language, _HEADINGS["en"]), tuple(sections))


def whereabouts(source: Source, citation: Citation) -> str:
    """The title and headings above a quote, and its page."""
    path = shorten(clean_line(citation.context or source.title or source.url), 240)
    return path.replace(" > ", " › ") + (f", p. {citation.page}" if citation.page else "")


def quote_of(citation: Citation) -> str:
    """A quote with its lines kept, and the cells of a table's row parted by bars."""
    lines = (clean_line(line.replace("\t", " | ")) for line in clean(citation.quote).split("\n"))
    return "\n".join(filter(None, lines))


def _as_shown(document: Document) -> dict[int, tuple[str, str]]:
    """The heading over each claim, and its wording in the report."""
    shown: dict[int, tuple[str, str]] = {}
    heading = ""
    for block in document.blocks:
        heading = block.text if isinstance(block, Heading) else heading
        for inline in (inline for line in lines_of(block) for inline in line):
            if inline.claim is not None:
                shown.setdefault(inline.claim, (heading, inline.text.strip()))
    return shown


def _sentence(text: str, claim: Claim, frame: Frame) -> Line:
    line = [Run(text)]
    if claim.verdict == "unconfirmed":
        line += [Run(" "), Run(f"({frame.unconfirmed})", italic=True, rating="unconfirmed")]
    elif claim.verdict == "inference":
        numbers = "".join(dict.fromkeys(f"[{each.source}]" for each in claim.citations))
        line.append(Run(f" ({frame.inference} {numbers})", italic=True))
    if claim.original:
        line.append(Run(f" Checked as: {clean_line(claim.original)}", italic=True))
    return tuple(line)


def _excerpt(claim: Claim, citation: Citation, source: Source) -> Excerpt:
    place = Run(whereabouts(source, citation), url=place_of(source, citation))
    origin: Line = (Mark(f"[{source.n}]", source), Run(" "), place)
    if same_words(claim.text, citation.quote):
        return Excerpt("", (Run("Word for word from "), *origin))
    return Excerpt(quote_of(citation), origin)
