"""Citation counts, from whichever allowed service has them."""

from collections.abc import Sequence
from dataclasses import replace

from tools.records.source import Hit
from tools.search.papers.asking import ScholarlyService
from tools.search.papers.europe_pmc import EuropePmc
from tools.search.papers.eutils import Eutils
from tools.search.papers.identifiers import PaperId
from tools.search.papers.openalex import OpenAlex
from tools.search.papers.semantic_scholar import SemanticScholar
from utils.config import Config
from utils.control import Control
from utils.http import ServiceFault
from utils.service_client import ServiceClient


class CitationCounts:
    """Asks each service about the papers that those before it had no count for."""

    def __init__(self, config: Config, client: ServiceClient) -> None:
        # Europe PMC has no allowance to use up. PubMed's own links count too few.
        self._services = (
            EuropePmc(config, client),
            SemanticScholar(config, client),
            OpenAlex(config, client),
            Eutils(config, client),
        )

    def of(
        self, papers: Sequence[PaperId], control: Control
    ) -> tuple[dict[PaperId, int], list[tuple[ScholarlyService, ServiceFault]]]:
        """The counts that were found, and the services that failed."""
        counts: dict[PaperId, int] = {}
        faults: list[tuple[ScholarlyService, ServiceFault]] = []
        for service in self._services:
            left = [paper for paper in dict.fromkeys(papers) if paper not in counts]
            if left and service.allowed:
                try:
                    counts |= service.counts(left, control)
                except ServiceFault as fault:
                    faults.append((service, fault))
        return counts, faults


def with_count(hit: Hit, count: int | None) -> Hit:
    """The hit with this citation count."""
    return replace(hit, info=hit.info.model_copy(update={"citation_count": count}))
