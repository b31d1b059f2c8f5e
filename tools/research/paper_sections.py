"""The parts of a report that rests on papers: their table, and the appendix on methods."""

from collections.abc import Iterator
from dataclasses import replace

from tools.evidence.studies import design_of, results_of, sample_of
from tools.records.log import PaperRow, ResearchLog
from tools.records.source import Source
from tools.research.citing import Citer, labels_of, table_row
from tools.research.inquiry import Inquiry
from tools.research.statement import Content, Statement
from utils.text import escape_inline, shorten

_NOT_FOUND = "Not found"


def paper_results(inquiry: Inquiry, content: Content) -> dict[str, Statement | None]:
    """For each cited paper, a result that the report has not given yet. Empty if papers are few."""
    supports = [support for statement in content.statements for support in statement.supports]
    cited = list(dict.fromkeys(support.passage.url for support in supports))
    papers = [url for url in cited if inquiry.library.source(url).kind == "paper"]
    if len(papers) < 2 and 2 * len(papers) < len(cited):
        return {}
    results: dict[str, Statement | None] = {}
    for url in papers:
        said = [support.quote for support in supports if support.passage.url == url]
        notes = results_of(inquiry.library.entries[url].passages)
        fresh = [n for n in notes if not any(q in n.text or n.text in q for q in said)][:6]
        fits = inquiry.ranker.relevance(inquiry.topic.query, [note.text for note in fresh])
        results[url] = Statement.quoting(fresh[fits.index(max(fits))]) if fresh else None
    return results


def paper_table(inquiry: Inquiry, content: Content, citer: Citer) -> Iterator[str]:
    """One row for each cited paper, which is entered in the log too."""
    papers = [source for source in citer.cited if source.url in content.paper_results]
    if papers:
        yield table_row(["Paper", "Design", "Sample", "Result"])
        yield table_row(["---"] * 4)
    for paper in papers:
        passages = inquiry.library.entries[paper.url].passages
        result = content.paper_results[paper.url]
        row = PaperRow(
            source=paper.n,
            design=design_of(paper, passages),
            sample=sample_of(passages),
            result=result.text if result else None,
        )
        inquiry.journal.log.papers.append(row)
        otherwise = "See above" if results_of(passages) else _NOT_FOUND
        yield table_row(
            [
                f"{escape_inline(_short_name(paper))} [{paper.n}]{labels_of(paper)}",
                *(escape_inline(cell or _NOT_FOUND) for cell in (row.design, row.sample)),
                citer.sentence(replace(result, label="")) if result else otherwise,
            ]
        )


def methods(inquiry: Inquiry, cited: list[Source]) -> Iterator[str]:
    """What was searched, when and where, and what became of the results."""
    log, scope = inquiry.journal.log, inquiry.scope
    limits = [
        *([f"published since {scope.since.year}"] if scope.since else []),
        *([f"only {', '.join(scope.sites)}"] if scope.sites else []),
        *([f"without {', '.join(scope.excluded_sites)}"] if scope.excluded_sites else []),
    ]
    yield (
        f"Searched on {log.timestamp[:10]} with the {escape_inline(inquiry.profile.name)} profile. "
        f"Limits: {escape_inline('; '.join(limits) or 'none')}. {_flow(log, cited)} "
        "Results were chosen by their similarity to the question, so this is no systematic review."
    )
    services = list(dict.fromkeys(search.service for search in log.searches))
    hits = {(search.query, search.service): str(search.hits) for search in log.searches}
    yield ""
    yield table_row(["Query", *(f"Hits: {service}" for service in services)])
    yield table_row(["---"] * (len(services) + 1))
    for query in dict.fromkeys(search.query for search in log.searches):
        yield table_row([escape_inline(query), *(hits.get((query, s), "–") for s in services)])


def _flow(log: ResearchLog, cited: list[Source]) -> str:
    papers = [source for source in log.sources if source.kind == "paper"]
    full = sum(paper.read_as == "full" for paper in papers)
    return (
        f"Papers read: {len(papers)} ({full} in full). "
        f"Excluded as retracted: {sum(paper.retracted for paper in papers)}. "
        f"Cited: {sum(source.kind == 'paper' for source in cited)}. "
        f"Citation links between the papers: {len(log.citation_edges)}. "
        f"Other sources read: {len(log.sources) - len(papers)}."
    )


def _short_name(paper: Source) -> str:
    if not paper.authors:
        return " ".join(filter(None, (shorten(paper.title, 50), str(paper.year or ""))))
    others = " et al." if len(paper.authors) > 1 else ""
    return f"{paper.authors[0]}{others} {paper.year or ''}".strip()
