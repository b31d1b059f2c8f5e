"""Choose the notes that a report is written from: the most relevant, with no fact twice."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from tools.evidence.names import mentions, subject_of
from tools.evidence.notes import Note, is_aside, notes_in
from tools.evidence.rank import RELEVANT, Ranked
from tools.records.source import Passage
from tools.research.inquiry import Inquiry
from tools.research.leads import heading_of
from utils.words import coverage, terms, words

_SAME_FACT = 0.86
_LOOKUP_SOURCES = 6


@dataclass(frozen=True)
class Scored:
    """A passage's worth to the report. `query` is the user's question or the part it serves."""

    passage: Passage
    score: float
    query: str


@dataclass(frozen=True)
class Pick:
    """A note with its worth as an answer to `query`."""

    note: Note
    score: float
    query: str


def best_passages(inquiry: Inquiry, limit: int) -> list[Scored]:
    """Every round's evidence, measured against what the user asked."""
    if inquiry.topic.is_lookup:
        return _chain(inquiry)
    found: dict[Passage, float] = {}
    for question in inquiry.questions:
        for ranked in question.evidence:
            found[ranked.passage] = max(ranked.score, found.get(ranked.passage, 0))
    scored = _against_topic(inquiry, found)
    # What matters most often stands on the best pages, in words that no query had.
    unseen = {p: 0.0 for p in _openings(inquiry, scored, limit // 2) if p not in found}
    scored += _against_topic(inquiry, unseen)

    pages = _page_scores(scored)
    blended = [replace(s, score=0.6 * s.score + 0.4 * pages[s.passage.url]) for s in scored]
    best = {s.query: s.score for s in sorted(blended, key=lambda s: s.score)}
    kept = [s for s in blended if s.score >= max(0.9 * RELEVANT, 0.55 * best[s.query])]
    # Each side of a comparison is measured against its own best, so that each gets a say.
    levelled = [
        replace(s, score=s.score + 0.7 * (max(best.values()) - best[s.query])) for s in kept
    ]
    return sorted(levelled, key=lambda s: -s.score)[:limit]


def candidates(inquiry: Inquiry, passages: Sequence[Scored]) -> list[Pick]:
    """The notes of these passages, best first."""
    picks: list[Pick] = []
    for query in dict.fromkeys(scored.query for scored in passages):
        pairs = [(s, n) for s in passages if s.query == query for n in notes_in(s.passage)[:7]]
        similar = inquiry.ranker.similarity(
            _plain_query(inquiry, query), [n.text for _, n in pairs]
        )
        for (scored, note), cosine in zip(pairs, similar, strict=True):
            score = scored.score + 0.2 * cosine + _form(note, query)
            picks.append(Pick(note, score, query))
    return sorted(picks, key=lambda pick: -pick.score)


def choose(
    inquiry: Inquiry, picks: Sequence[Pick], count: int, taken: Sequence[Note] = ()
) -> list[Pick]:
    """Up to `count` notes, trading worth against sameness. None repeats one that is `taken`."""
    left = [pick for pick in picks if not any(pick.note.overlaps(note) for note in taken)]
    likeness = inquiry.ranker.likeness([p.note.text for p in left] + [note.text for note in taken])
    nearest = [max(row[len(left) :], default=0.0) for row in likeness[: len(left)]]
    used: Counter[object] = Counter()

    def worth(i: int) -> float:
        pick = left[i]
        crowding = 0.025 * used[pick.note.passage] + 0.006 * used[pick.note.passage.url]
        novelty = 0.03 * (not used[pick.note.passage.url]) + 0.04 * (
            not used[pick.note.passage.context]
        )
        sameness = 0.5 * max(nearest[i] - 0.65, 0)
        return pick.score + novelty - crowding - sameness - 0.004 * used[pick.query]

    chosen: list[Pick] = []
    open_places = [i for i in range(len(left)) if nearest[i] < _SAME_FACT]
    while open_places and len(chosen) < count:
        best = max(open_places, key=worth)
        note = left[best].note
        chosen.append(left[best])
        used.update([note.passage, note.passage.context, note.passage.url, left[best].query])
        for i in open_places:
            # Two sides of a comparison may well say the same of themselves.
            if left[i].query == left[best].query or not inquiry.topic.sides:
                nearest[i] = max(nearest[i], likeness[i][best])
        open_places = [
            i for i in open_places if nearest[i] < _SAME_FACT and not left[i].note.overlaps(note)
        ]
    return chosen


def answering(inquiry: Inquiry, picks: Sequence[Pick], count: int) -> list[Pick]:
    """The notes that answer most directly, with one for each side or part that has any."""
    rescored: list[Pick] = []
    for query in dict.fromkeys(pick.query for pick in picks):
        own = [pick for pick in picks if pick.query == query][:16]
        direct = inquiry.ranker.relevance(_plain_query(inquiry, query), [p.note.text for p in own])
        rescored += [replace(p, score=p.score + 0.5 * d) for p, d in zip(own, direct, strict=True)]
    rescored.sort(key=lambda pick: -pick.score)
    if inquiry.topic.is_lookup:
        firsts = {pick.note.passage.url: pick for pick in reversed(rescored)}
        leading = sorted(firsts.values(), key=lambda pick: -pick.score)[:2]
    else:
        firsts = {pick.query: pick for pick in reversed(rescored)}
        leading = [firsts[q] for q in (inquiry.topic.query, *inquiry.topic.parts) if q in firsts]
    rest = choose(inquiry, rescored, count - len(leading), [pick.note for pick in leading])
    return [*leading, *rest]


def _form(note: Note, query: str) -> float:
    """Writers put the point first, and a sentence of middling length carries one."""
    size = len(words(note.text))
    length = 0.003 * max(size - 40, 0) + 0.012 * max(11 - size, 0)
    names_subject = coverage(f"{query} {heading_of(note.passage)}", note.text) > 0
    leads = 0.05 * note.opens_paragraph + 0.03 * (note.start == 0)
    return leads - length - 0.06 * (not names_subject) - 0.07 * is_aside(note)


def _plain_query(inquiry: Inquiry, query: str) -> str:
    """A query without the product's name, which a sentence gains nothing by repeating."""
    library = inquiry.library
    for name in library.names_among(query):
        if not name.isupper() and any(library.is_devoted_to(url, name) for url in library.entries):
            shorter = re.sub(
                rf"(?i)(?:\b(?:in|of|for) )?\b{re.escape(name)}\b(?:['’]s)? ?", "", query
            )
            query = shorter if terms(shorter) and not inquiry.topic.is_lookup else query
    return query


def _against_topic(inquiry: Inquiry, found: dict[Passage, float]) -> list[Scored]:
    library = inquiry.library
    homes = {p: _home(inquiry, p) for p in found if library.source(p.url).reprint_of is None}
    scored: list[Scored] = []
    for query in dict.fromkeys(homes.values()):
        own = [passage for passage, home in homes.items() if home == query]
        names = library.names_among(query)
        for ranked in inquiry.ranker.rank(query, own, library):
            passage = ranked.passage
            score = max(ranked.score, 0.65 * ranked.score + 0.35 * found[passage])
            if names:
                # A page on another product can match every word of the question but the name.
                lacking = sum(not library.is_about(passage.url, name) for name in names)
                score *= 1 - 0.5 * min(lacking / max(len(names) - 1, 1), 1)
            scored.append(Scored(passage, score, query))
    return scored


def _home(inquiry: Inquiry, passage: Passage) -> str:
    """The side or part of the question that a passage speaks to."""
    topic = inquiry.topic
    if not topic.parts:
        return topic.query
    if not topic.sides:
        return max(topic.parts, key=lambda q: inquiry.ranker.similarity(q, [passage.with_context]))
    shared = set.intersection(*(set(terms(side)) for side in topic.sides))
    marks = [set(terms(side)) - shared for side in topic.sides]
    entry = inquiry.library.entries[passage.url]
    site = [e for e in inquiry.library.entries.values() if e.site == entry.site]
    # The nearest text that tells the sides apart decides: headings, passage, page, then site.
    for said in (
        Counter(terms(passage.context)),
        Counter(terms(passage.text)),
        entry.terms,
        sum((e.terms for e in site), Counter()),
    ):
        counts = [min((said[term] for term in mark), default=0) for mark in marks]
        first, second = sorted(counts, reverse=True)[:2]
        if first > 2 * second:
            return topic.parts[counts.index(first)]
        if first and set(terms(passage.text)).issuperset(set().union(*marks)):
            break
    return topic.query


def _page_scores(scored: Sequence[Scored]) -> dict[str, float]:
    """A page with several good passages is about the topic; one with a single hit may not be."""
    pages: dict[str, list[float]] = {}
    for item in sorted(scored, key=lambda s: -s.score):
        pages.setdefault(item.passage.url, []).append(item.score)
    return {url: fmean([*s, 0.75 * s[0], 0.75 * s[0]][:3]) for url, s in pages.items()}


def _openings(inquiry: Inquiry, scored: Sequence[Scored], limit: int) -> list[Passage]:
    """The first passage of each section of the best pages, nearest to their good passages."""
    pages = _page_scores(scored)
    openings: list[Passage] = []
    for url in sorted(pages, key=lambda url: -pages[url])[:3]:
        good = [s.passage.position for s in scored if s.passage.url == url]
        passages = inquiry.library.entries[url].passages
        firsts = {p.headings: p for p in reversed(passages) if notes_in(p)}
        unseen = [p for p in firsts.values() if p.position not in good]
        unseen.sort(key=lambda p: (min(abs(p.position - g) for g in good), p.position))
        openings += unseen[: limit // 3]
    return openings


def _chain(inquiry: Inquiry) -> list[Scored]:
    """For a question about one fact: its best pages, and the pages that they name."""
    topic, library = inquiry.topic, inquiry.library
    pool = [ranked.passage for question in inquiry.questions for ranked in question.ranked[:6]]
    pool += [entry.passages[0] for entry in library.entries.values() if entry.passages]
    originals = [p for p in dict.fromkeys(pool) if library.source(p.url).reprint_of is None]
    pages: dict[str, Ranked] = {}
    for ranked in inquiry.ranker.rank(topic.query, originals, library):
        pages.setdefault(ranked.passage.url, ranked)

    def own(ranked: Ranked) -> float:
        return ranked.score + 0.25 * mentions(topic.text, subject_of(ranked.passage.title))

    anchors = sorted(pages.values(), key=lambda ranked: -own(ranked))[:3]

    def linked(ranked: Ranked, anchor: Ranked) -> float:
        here, there = ranked.passage, anchor.passage
        named = mentions(there.text, subject_of(here.title))
        naming = mentions(here.text, subject_of(there.title))
        if here.url == there.url or not (named or naming):
            return 0.0
        # The second page of a chain has the words of the question that the first one lacks.
        adds = coverage(topic.text, here.with_context + " " + there.with_context) - coverage(
            topic.text, there.with_context
        )
        return own(anchor) * (0.4 if named else 0.25) + 0.6 * adds

    scored = [
        Scored(r.passage, own(r) + max(linked(r, anchor) for anchor in anchors), topic.query)
        for r in pages.values()
    ]
    scored.sort(key=lambda s: -s.score)
    if not scored or own(anchors[0]) < 0.75 * RELEVANT:
        return []
    return [s for s in scored[:_LOOKUP_SOURCES] if s.score >= 0.5 * scored[0].score]
