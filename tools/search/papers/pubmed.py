"""Search PubMed."""

import re
from collections.abc import Iterable

from tools.search.papers.asking import PAGE, first_with_hits, page_size
from tools.search.papers.counts import CitationCounts, with_count
from tools.search.papers.eutils import Eutils
from tools.search.papers.identifiers import PaperId
from tools.search.papers.keywords import has_syntax, keyword_searches, spelled_out
from tools.search.provider import Answer
from tools.search.query import Query
from utils.config import Config
from utils.control import Control
from utils.service_client import ServiceClient
from utils.text import one_line

_TRUNCATION = re.compile(r"(?<![\w*])\w{4,}\*(?![\w*])")


class PubMed(Eutils):
    """Searches medicine and the life sciences."""

    def __init__(self, config: Config, client: ServiceClient) -> None:
        super().__init__(config, client)
        self._citations = CitationCounts(config, client)

    def search(self, query: Query, control: Control) -> Answer:
        """Search with PubMed's syntax as it is written, or for a question's keywords."""
        size, by_citations = page_size(query), query.sort == "citations"
        params = {
            "retmax": str(PAGE if by_citations else size),
            "sort": "pub_date" if query.sort == "date" else "relevance",
        }
        since, until = query.scope.since, query.scope.until
        if since or until:  # PubMed heeds the two only as a pair.
            params["datetype"] = "pdat"
            params["mindate"] = str(since or "1500-01-01").replace("-", "/")
            params["maxdate"] = str(until or "2999-12-31").replace("-", "/")

        def ask(term: str) -> Answer:
            pmids, ignored = self.find(term, params, control)
            if by_citations:
                answer = self._most_cited(pmids, size, control)
            else:
                answer = self.fetch(pmids[:size], control)
            return Answer(answer.hits, (*ignored, *answer.shortfalls))

        return first_with_hits(_wordings(one_line(query.text)), ask)

    def _most_cited(self, pool: list[PaperId], size: int, control: Control) -> Answer:
        """PubMed has no such order, so the most relevant papers are sorted here."""
        counts, faults = self._citations.of(pool, control)
        answer = self.fetch(sorted(pool, key=lambda p: -counts.get(p, -1))[:size], control)
        hits = (with_count(h, counts.get(PaperId("pmid", h.info.pmid or ""))) for h in answer.hits)
        shortfalls = [
            f"got no citation counts from {source.service.label}, which {fault}"
            for source, fault in faults
        ]
        if pool and not counts:
            shortfalls.append("has no citation counts, so its papers are in order of relevance")
        return Answer(tuple(hits), (*shortfalls, *answer.shortfalls))


def _wordings(text: str) -> Iterable[str]:
    if has_syntax(text) or _TRUNCATION.search(text):
        return [text]
    return map(spelled_out, keyword_searches(text))
