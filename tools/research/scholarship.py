"""What is done for papers alone: follow their citations one step, and check for retractions."""

from collections.abc import Callable
from functools import partial

from tools.records.log import CitationEdge
from tools.records.source import Hit, Source
from tools.research.inquiry import Inquiry
from tools.research.intake import keys_of, take_in
from tools.search.papers.identifiers import ids_of
from tools.search.papers.literature import Neighbours, abstract_document
from tools.search.scope import allows
from utils.control import Control
from utils.words import coverage

InTime = Callable[[Callable[[Control], Neighbours]], Neighbours | None]

_FOLLOWED_A_ROUND = 2
_NEIGHBOURS = 30
_SHORT_LIST = 15
_CLOSE = 0.55  # The similarity to the topic from which a paper is followed, or taken.


class Scholar:
    """Asks the scholarly services about public papers only. A local file's DOI stays private."""

    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry = inquiry
        self._checked: set[str] = set()
        self._followed: set[str] = set()

    def flag_retractions(self) -> None:
        """Withdraw from the evidence each newly read paper that has been retracted."""
        inquiry = self._inquiry
        new = [source for source in self._papers() if source.url not in self._checked]
        self._checked.update(source.url for source in new)
        if new:
            retracted, failures = inquiry.parts.literature.retracted(new, inquiry.control)
            inquiry.journal.fail_all(failures)
            for url in retracted:
                inquiry.library.retract(url)

    def follow(self, in_time: InTime, most: int) -> set[str]:
        """Read the `most` fitting references and citers of the best papers. Returns their keys."""
        inquiry = self._inquiry
        links: list[tuple[Source, Hit, bool]] = []
        for paper in self._best():
            self._followed.add(paper.url)
            found = in_time(partial(inquiry.parts.literature.neighbours, paper, _NEIGHBOURS))
            if found is None:
                inquiry.journal.fail("search", paper.url, "Its citations did not come in time.")
                continue
            inquiry.journal.fail_all(found.failures)
            links += [(paper, hit, True) for hit in found.references]
            links += [(paper, hit, False) for hit in found.citations]
        taken: set[str] = set()
        for hit in self._fitting([hit for _, hit, _ in links]):
            if most > 0 and not self._source_of(hit):
                most -= take_in(inquiry, abstract_document(hit), hit.provider)
                self._followed.add(hit.info.url)  # One step, and no further.
                taken |= keys_of(hit.info)
        for paper, hit, is_reference in links:
            if (other := self._source_of(hit)) and other.url != paper.url:
                citing, cited = (paper, other) if is_reference else (other, paper)
                edge = CitationEdge(citing=citing.url, cited=cited.url)
                if edge not in inquiry.journal.log.citation_edges:
                    inquiry.journal.log.citation_edges.append(edge)
        return taken

    def _papers(self) -> list[Source]:
        sources = self._inquiry.library.sources
        return [s for s in sources if s.origin == "public" and ids_of(s) and not s.retracted]

    def _best(self) -> list[Source]:
        inquiry = self._inquiry
        papers = [source for source in self._papers() if source.url not in self._followed]
        openings = [
            " ".join(
                [paper.title, *(p.text for p in inquiry.library.entries[paper.url].passages[:2])]
            )
            for paper in papers
        ]
        return [papers[i] for i in self._close(openings)[:_FOLLOWED_A_ROUND]]

    def _fitting(self, hits: list[Hit]) -> list[Hit]:
        inquiry = self._inquiry
        usable = [h for h in hits if h.info.read_as == "abstract" and allows(inquiry.scope, h.info)]
        texts = {f"{hit.info.title}. {hit.snippet}": hit for hit in usable}
        short = sorted(texts, key=lambda text: -coverage(inquiry.topic.query, text))[:_SHORT_LIST]
        return [texts[short[i]] for i in self._close(short)]

    def _close(self, texts: list[str]) -> list[int]:
        """The places of the texts that are close to the topic, the closest first."""
        fits = self._inquiry.ranker.similarity(self._inquiry.topic.query, texts)
        return sorted((i for i, fit in enumerate(fits) if fit >= _CLOSE), key=lambda i: -fits[i])

    def _source_of(self, hit: Hit) -> Source | None:
        keys = keys_of(hit.info)
        return next((s for s in self._inquiry.library.sources if keys & keys_of(s)), None)
