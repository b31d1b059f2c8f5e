"""Ask a run's queries again, and tell what has appeared since from what was only shuffled up."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from tools.evidence.notes import Note, excerpts_in, notes_in
from tools.evidence.rank import RELEVANT, STRONG, Ranker
from tools.reading.folders import path_of
from tools.reading.retractions import flagged
from tools.records.brief import Brief
from tools.records.log import Failure
from tools.records.private import FORGOTTEN
from tools.records.source import Document, Hit, Passage, Source, SourceInfo
from tools.research.bank import is_about
from tools.research.gather.fetch import fetch_hit
from tools.research.gather.intake import Intake, keys_of
from tools.research.gather.supply import Supply
from tools.research.update.reread import each_of
from tools.search.query import Query
from utils.control import Control
from utils.errors import ReadError
from utils.sentences import split_sentences
from utils.urls import canonical_url

# A hit gets points from the fifth place up. With fewer in all, it may only have moved into view.
_TOP, _RISE = 5, 3
_STRANGERS = 1 / 3  # With more hits that it never had, a query has been shuffled.
_SHORT_LIST = 6  # For each sub-question.
_MOST_JUDGED, _MOST_TOLD = 6, 2  # For each source.


@dataclass(frozen=True)
class Past:
    """What a report's runs had read and been `listed`, and when the first of them `began`."""

    sources: Sequence[Source]
    listed: Collection[str]
    began: datetime

    def is_older(self, info: SourceInfo) -> bool | None:
        """Whether a source was there before the report. None if its date does not tell."""
        if info.origin == "local":  # A file that is copied in keeps the time of its last change.
            path = path_of(info.url)  # An entry without a file is as new as its bibliography.
            status = next(each for each in (path, *path.parents) if each.exists()).stat()
            return max(status.st_mtime, status.st_ctime) < self.began.timestamp()
        if info.date:
            return info.date < self.began.date().isoformat()
        return None if info.year in (None, self.began.year) else (info.year or 0) < self.began.year


@dataclass
class Searched:
    """The `new` sources with their providers, all else that was `listed`, and what failed."""

    new: list[tuple[Document, str]] = field(default_factory=list)
    listed: list[str] = field(default_factory=list)
    answered: int = 0
    failures: list[Failure] = field(default_factory=list)


def search_again(
    queries: Sequence[Query], past: Past, intake: Intake, most: int, control: Control
) -> Searched:
    """Read up to `most` of the hits that the report's runs never saw, and keep the newer ones."""
    results = each_of(queries, Supply(intake, timely=True).search, control)
    found = Searched(failures=[failure for each in results for failure in each.failures])
    found.answered = sum(each.answered and each.web != "lost" for each in results)
    seen = {*map(canonical_url, past.listed), *(key for s in past.sources for key in keys_of(s))}
    unseen = [
        {n: h for n, h in enumerate(r.hits) if seen.isdisjoint(keys_of(h.info))} for r in results
    ]
    ranked = sorted((pair for hits in unseen for pair in hits.items()), key=lambda pair: pair[0])
    older = {hit.info.url for _, hit in ranked if past.is_older(hit.info)}
    hits = [*{hit.info.url: hit for _, hit in ranked if hit.info.url not in older}.values()][:most]

    def read(hit: Hit, control: Control) -> Document | None:
        try:
            document = fetch_hit(intake.parts, intake.sites, hit, control, whole=False).document
            intake.refuse_unfit(document)
        except ReadError as error:
            found.failures.append(Failure(stage="read", target=hit.info.url, reason=str(error)))
            return None
        return flagged(document)

    texts = {h.info.url: d for h, d in zip(hits, each_of(hits, read, control), strict=True) if d}
    older |= {url for url, document in texts.items() if past.is_older(document.info)}
    # Only a query whose other hits have stayed put can show that an undated page is new.
    risen: Counter[str] = Counter()
    can_tell = past.listed and FORGOTTEN not in past.listed  # What was forgotten looks new.
    for each, strangers in zip(results, unseen, strict=True):
        urls = {hit.info.url: max(_TOP - place, 0) for place, hit in strangers.items()}
        if can_tell and len(urls) <= max(_STRANGERS * len(each.hits), 1) and older.isdisjoint(urls):
            risen.update(urls)
    for hit in hits:
        if (document := texts.get(hit.info.url)) and seen.isdisjoint(keys_of(document.info)):
            is_older = past.is_older(document.info)
            if is_older is False or (is_older is None and risen[hit.info.url] >= _RISE):
                found.new.append((document, hit.provider))
                seen |= keys_of(document.info)
    retracted, failures = intake.parts.literature.retracted([d.info for d, _ in found.new], control)
    found.new = [pair for pair in found.new if pair[0].info.url not in retracted]
    found.listed = [
        h.info.url for _, h in ranked if h.info.url in older and h.info.origin != "local"
    ]
    found.failures += failures
    return found


def news_in(
    passages: Sequence[Passage],
    before: str,
    brief: Brief,
    ranker: Ranker,
    is_known: Callable[[str], bool],
) -> list[Note]:
    """The statements of one source that answer the question, and were not there `before`."""
    wanted = (passage for passage in passages if not is_about(brief.avoid, passage))
    notes = [note for passage in wanted for note in notes_in(passage) if note.text not in before]
    scores: dict[Note, float] = {}
    for sub in (sub for sub in brief.sub_questions if sub.kind not in ("lead", "angle")):
        similar = ranker.similarity(sub.text, [note.text for note in notes])
        best = [n for _, n in sorted(zip(similar, notes, strict=True), key=lambda pair: -pair[0])]
        best = best[:_SHORT_LIST]
        placed = ranker.relevance(sub.text, [f"{n.passage.context}\n{n.text}" for n in best])
        # A fitting title alone would let any sentence under it pass.
        alone = ranker.relevance(sub.text, [note.text for note in best])
        for note, score, own in zip(best, placed, alone, strict=True):
            if score >= STRONG and own >= RELEVANT:
                scores[note] = max(scores.get(note, 0), score + own)
    told: list[Note] = []
    for note in sorted(scores, key=lambda note: -scores[note])[:_MOST_JUDGED]:
        if len(told) < _MOST_TOLD and not any(map(note.overlaps, told)) and not is_known(note.text):
            told.append(note)
    # A finding's conditions and caveats stand in the sentences around it.
    for place, note in enumerate(told):
        runs = (run for run in excerpts_in(note.passage) if note.text in run.text)
        new = (run for run in runs if not any(s in before for s in split_sentences(run.text)))
        told[place] = next(new, note)
    return sorted(set(told), key=lambda note: note.place)
