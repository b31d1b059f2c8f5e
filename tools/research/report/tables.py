"""The tables that code draws up: of papers, and of what was searched."""

from collections.abc import Iterable, Sequence

from tools.evidence.studies import design_of, results_of, sample_of
from tools.records import report as tree
from tools.records.claim import Claim
from tools.records.log import PaperRow, Search
from tools.records.source import Source
from tools.records.wording import labels_of
from tools.research.bank import Bank
from tools.research.draft import Part
from utils.text import shorten

_NOT_FOUND = "Not found"


def papers(question: str, parts: Sequence[Part], bank: Bank) -> tuple[Part, list[PaperRow]]:
    """For each cited paper, a result that the report has not given. Empty if papers are few."""
    citations = [c for part in parts for claim in part.said for c in claim.citations]
    cited = [bank.library.sources[n - 1] for n in dict.fromkeys(c.source for c in citations)]
    listed = [source for source in cited if source.kind == "paper"]
    claims: list[Claim] = []
    rows, entries = [], []
    for paper in listed if len(listed) > 1 or 2 * len(listed) >= len(cited) else ():
        passages = bank.library.entries[paper.url].passages
        said = [citation.quote for citation in citations if citation.source == paper.n]
        results = results_of(passages)
        fresh = [n for n in results if not any(q in n.text or n.text in q for q in said)][:6]
        entry = PaperRow(
            source=paper.n, design=design_of(paper, passages), sample=sample_of(passages)
        )
        (result,) = _cells(["See above" if results else _NOT_FOUND])
        if fits := bank.ranker.relevance(question, [note.text for note in fresh]):
            result = (tree.Sentence(claim=len(claims)),)
            claims.append(bank.quoted(fresh[fits.index(max(fits))]))
            entry.result = claims[-1].text
        name = (
            tree.Text(text=f"{_short_name(paper)} "),
            tree.Cite(source=paper.n),
            tree.Text(text=labels_of(paper)),
        )
        rows.append((name, *_cells(c or _NOT_FOUND for c in (entry.design, entry.sample)), result))
        entries.append(entry)
    table = tree.Table(header=_cells(["Paper", "Design", "Sample", "Result"]), rows=tuple(rows))
    return Part.of("papers", "", [table] if rows else [], claims), entries


def searched(searches: Sequence[Search]) -> tree.Table:
    """The hits of each query at each service."""
    services = list(dict.fromkeys(search.service for search in searches))
    hits = {(s.sent or s.query, s.service): str(s.hits) for s in searches}
    rows = (
        _cells([query, *(hits.get((query, service), "–") for service in services)])
        for query in dict.fromkeys(query for query, _ in hits)
    )
    header = _cells(["Query", *(f"Hits: {service}" for service in services)])
    return tree.Table(header=header, rows=tuple(rows))


def _cells(texts: Iterable[str]) -> tuple[tree.Line, ...]:
    return tuple((tree.Text(text=text),) for text in texts)


def _short_name(paper: Source) -> str:
    if not paper.authors:
        return " ".join(filter(None, (shorten(paper.title, 50), str(paper.year or ""))))
    others = " et al." if len(paper.authors) > 1 else ""
    return f"{paper.authors[0]}{others} {paper.year or ''}".strip()
