"""The cited sources as RIS, for Zotero, EndNote and Mendeley."""

from tools.export.bibliography import Kind, Name, Work, notes_on_run, works_of
from tools.export.document import document_of
from tools.export.plain import address_of, clean_line, encoded
from tools.export.rendered import Rendered
from tools.records.log import ResearchLog
from utils.urls import is_web_url

_TYPES: dict[Kind, str] = {
    "article": "JOUR",
    "conference": "CPAPER",
    "chapter": "CHAP",
    "book": "BOOK",
    "thesis": "THES",
    "report": "RPRT",
    "preprint": "UNPB",
    "entry": "ENCYC",
    "page": "ELEC",
    "file": "GEN",
}


def render(log: ResearchLog) -> Rendered:
    """A record for each cited source. RIS has no comments, so the first has the run's notes."""
    document = document_of(log)
    records = (
        _record(work, log.timestamp[:10], [] if position else notes_on_run(log, document))
        for position, work in enumerate(works_of(log, document))
    )
    return Rendered("\r\n".join(records).encode())


def _record(work: Work, date: str, more_notes: list[str]) -> str:
    source = work.source
    ids = {"PMID": source.pmid, "PMCID": source.pmcid, "arXiv": source.arxiv_id}
    notes = [*(f"{name}: {value}" for name, value in ids.items() if value), *work.notes]
    pdf = source.pdf_url or ""
    fields = [
        ("TY", _TYPES[work.kind]),
        ("ID", work.key),
        *(("AU", _name(name)) for name in work.authors),
        ("TI", work.title),
        ("PB" if work.kind in ("book", "thesis", "report") else "T2", work.venue),
        ("PY", str(source.year or "")),
        ("M3", "Preprint" if source.preprint else ""),
        ("DO", source.doi or ""),
        # A semicolon parts addresses.
        ("UR", (address_of(source) or "").replace(";", "%3B")),
        ("L1", encoded(pdf).replace(";", "%3B") if is_web_url(pdf) else ""),
        ("Y2", date.replace("-", "/")),
        *(("N1", note) for note in (*notes, *more_notes)),
    ]
    lines = (f"{tag}  - {text}\r\n" for tag, value in fields if (text := clean_line(value)))
    return "".join(lines) + "ER  - \r\n"


def _name(name: Name) -> str:
    return ", ".join(filter(None, (name.family, name.given, name.suffix)))
