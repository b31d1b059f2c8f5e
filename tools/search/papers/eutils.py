"""NCBI's E-utilities: the requests behind PubMed and PubMed Central."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from tools.records.source import Block, Hit
from tools.search.papers.asking import (
    PAGE,
    Direction,
    ScholarlyService,
    batches,
    contact_address,
    revealed,
)
from tools.search.papers.identifiers import PaperId, id_from, ids_of
from tools.search.papers.jats import read_article
from tools.search.papers.markup import Element, text_of, xml_root
from tools.search.papers.pubmed_records import read_records
from tools.search.provider import Answer
from utils.config import Config
from utils.control import Control
from utils.http import Cause, Reply, Request
from utils.service_client import Service, ServiceClient
from utils.text import counted

_LINKS: dict[Direction, str] = {
    "references": "pubmed_pubmed_refs",
    "citations": "pubmed_pubmed_citedin",
}


class Eutils(ScholarlyService):
    """Finds, fetches and links PubMed's records."""

    cures: ClassVar[Mapping[Cause, str]] = {
        "rate_limited": "Get a free key in an NCBI account and set academic.pubmed_api_key.",
        "rejected": "Check the query's syntax, and academic.pubmed_api_key if it is set.",
    }

    def __init__(self, config: Config, client: ServiceClient) -> None:
        self._key = revealed(config.academic.pubmed_api_key)
        self._email = contact_address(config)
        url = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils"
        super().__init__(Service("pubmed", "PubMed", url, 0.11 if self._key else 0.35), client)

    def find(
        self, term: str, params: Mapping[str, str], control: Control
    ) -> tuple[list[PaperId], tuple[str, ...]]:
        """The PMIDs that a term finds, and what PubMed ignored in it."""
        request = self._request("/esearch.fcgi", {"term": term, **params})
        root = self._call(request, lambda reply: xml_root(reply, "eSearchResult"), control)
        pmids = _pmids(root, "IdList/Id")
        ignored = [text_of(part) for part in root.iterfind("ErrorList/*")] if pmids else []
        return pmids, (f"ignored {', '.join(ignored)} in the query",) if ignored else ()

    def fetch(self, pmids: Sequence[PaperId], control: Control) -> Answer:
        """The records with these PMIDs, in this order."""
        places = {paper.value: place for place, paper in enumerate(pmids)}
        hits: list[Hit] = []
        for batch in batches(list(places)):
            request = self._request("/efetch.fcgi", {"id": ",".join(batch)})
            found = self._call(request, read_records, control).hits
            hits += (hit for hit in found if hit.info.pmid in batch)
        hits.sort(key=lambda hit: places[hit.info.pmid or ""])
        missing = len(places) - len(hits)
        lost = f"sent no readable record for {counted(missing, 'paper')}"
        return Answer(tuple(hits), (lost,) if missing > 0 else ())

    def look_up(self, paper: PaperId, control: Control) -> Hit | None:
        """The paper with this PMID, DOI or PMC id, if PubMed has it."""
        hits = self.fetch(self._as_pmids(paper, control), control).hits
        return next((hit for hit in hits if paper in ids_of(hit.info).values()), None)

    def counts(self, papers: Sequence[PaperId], control: Control) -> dict[PaperId, int]:
        """How many papers in PubMed cite each of those with a PMID, which is too few."""
        links = self._links([p for p in papers if p.kind == "pmid"], "citations", control)
        return {paper: len(citing) for paper, citing in links.items()}

    def retractions(self, papers: Sequence[PaperId], control: Control) -> dict[PaperId, bool]:
        """For each of the papers with a PMID, whether it was retracted."""
        hits = self.fetch([paper for paper in papers if paper.kind == "pmid"], control).hits
        return {PaperId("pmid", hit.info.pmid or ""): hit.info.retracted for hit in hits}

    def linked(self, paper: PaperId, direction: Direction, limit: int, control: Control) -> Answer:
        """The first of the papers that the one with this PMID cites, or that cite it."""
        pmids = self._links([paper], direction, control).get(paper, [])
        return self.fetch(pmids[: min(limit, PAGE)], control)

    def article(self, pmcid: PaperId, control: Control) -> tuple[Block, ...]:
        """The text of an article in PubMed Central. Empty if its publisher withholds it."""
        request = self._request(
            "/efetch.fcgi", {"db": "pmc", "id": pmcid.value.removeprefix("PMC")}
        )
        return self._call_for_one(request, read_article, control) or ()

    def _as_pmids(self, paper: PaperId, control: Control) -> list[PaperId]:
        if paper.kind == "pmid":
            return [paper]
        term = (
            '"' + paper.value.replace('"', " ") + '"[doi]' if paper.kind == "doi" else paper.value
        )
        return self.find(term, {"retmax": "5"}, control)[0]

    def _links(
        self, pmids: Sequence[PaperId], direction: Direction, control: Control
    ) -> dict[PaperId, list[PaperId]]:
        name, found = _LINKS[direction], {}
        for batch in batches(pmids):
            # Only an `id` parameter for each paper keeps their links apart.
            path = "/elink.fcgi?" + "&".join(f"id={paper.value}" for paper in batch)
            request = self._request(path, {"dbfrom": "pubmed", "linkname": name})
            for links in self._call(request, _link_sets, control):
                for paper in set(_pmids(links, "IdList/Id")).intersection(batch):
                    found[paper] = _pmids(links, f"LinkSetDb[LinkName='{name}']/Link/Id")
        return found

    def _request(self, path: str, params: Mapping[str, str]) -> Request:
        caller = {"tool": "footnote", "email": self._email, "api_key": self._key}
        given = {"db": "pubmed", "retmode": "xml", **params, **caller}
        return Request(
            path,
            params={name: value for name, value in given.items() if value},
            secrets=(self._key, self._email),
        )


def _link_sets(reply: Reply) -> list[Element]:
    return list(xml_root(reply, "eLinkResult").iterfind("LinkSet"))


def _pmids(parent: Element, path: str) -> list[PaperId]:
    found = (id_from("pmid", text_of(element)) for element in parent.iterfind(path))
    return [paper for paper in found if paper]
