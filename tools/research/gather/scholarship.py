"""What is done for papers alone: follow their citations one step, and check for retractions."""

from collections.abc import Callable
from functools import partial

from tools.evidence.library import Library
from tools.evidence.rank import Ranker
from tools.records.log import CitationEdge
from tools.records.source import Hit, Source
from tools.research.gather.intake import Intake, keys_of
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

    def __init__(self, library: Library, ranker: Ranker) -> None:
        self._library = library
        self._ranker = ranker
        self._checked: set[str] = set()
        self._followed: set[str] = set()

    def flag_retractions(self, intake: Intake, control: Control) -> None:
        """Withdraw from the evidence each newly read paper that has been retracted."""
        new = [source for source in self._papers() if source.url not in self._checked]
        self._checked.update(source.url for source in new)
        if new:
            retracted, failures = intake.parts.literature.retracted(new, control)
            intake.recorder.fail_all(failures)
            for url in retracted:
                self._library.retract(url)

    def follow(self, intake: Intake, topic: str, in_time: InTime, most: int) -> list[CitationEdge]:
        """Read the `most` fitting references and citers of the best papers. Returns the links."""
        links: list[tuple[Source, Hit, bool]] = []
        for paper in self._best(topic):
            self._followed.add(paper.url)
            found = in_time(partial(intake.parts.literature.neighbours, paper, _NEIGHBOURS))
            if found is None:
                intake.recorder.fail("search", paper.url, "Its citations did not come in time.")
                continue
            intake.recorder.fail_all(found.failures)
            links += [(paper, hit, True) for hit in found.references]
            links += [(paper, hit, False) for hit in found.citations]
        for hit in self._fitting(
            topic, [hit for _, hit, _ in links if allows(intake.scope, hit.info)]
        ):
            if most > 0 and not self._source_of(hit):
                most -= intake.take(abstract_document(hit), hit.provider)
                self._followed.add(hit.info.url)  # One step, and no further.
        edges = []
        for paper, hit, is_reference in links:
            if (other := self._source_of(hit)) and other.url != paper.url:
                citing, cited = (paper, other) if is_reference else (other, paper)
                edges.append(CitationEdge(citing=citing.url, cited=cited.url))
        return edges

    def _papers(self) -> list[Source]:
        sources = self._library.sources
        return [s for s in sources if s.origin == "public" and ids_of(s) and not s.retracted]

    def _best(self, topic: str) -> list[Source]:
        papers = [source for source in self._papers() if source.url not in self._followed]
        openings = [
            " ".join(
                [paper.title, *(p.text for p in self._library.entries[paper.url].passages[:2])]
            )
            for paper in papers
        ]
        return [papers[i] for i in self._close(topic, openings)[:_FOLLOWED_A_ROUND]]

    def _fitting(self, topic: str, hits: list[Hit]) -> list[Hit]:
        usable = [h for h in hits if h.info.read_as == "abstract"]
        texts = {f"{hit.info.title}. {hit.snippet}": hit for hit in usable}
        short = sorted(texts, key=lambda text: -coverage(topic, text))[:_SHORT_LIST]
        return [texts[short[i]] for i in self._close(topic, short)]

    def _close(self, topic: str, texts: list[str]) -> list[int]:
        """The places of the texts that are close to the topic, the closest first."""
        fits = self._ranker.similarity(topic, texts)
        return sorted((i for i, fit in enumerate(fits) if fit >= _CLOSE), key=lambda i: -fits[i])

    def _source_of(self, hit: Hit) -> Source | None:
        keys = keys_of(hit.info)
        return next((s for s in self._library.sources if keys & keys_of(s)), None)
