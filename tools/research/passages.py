"""The passages that a report rests on: every round's evidence, measured against the question."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from statistics import fmean

from tools.evidence.headings import entry_of, introduces_page, is_side_note
from tools.evidence.names import abbreviated, subject_of
from tools.evidence.notes import excerpts_in
from tools.evidence.quality import is_dated
from tools.evidence.rank import RELEVANT
from tools.evidence.salience import standing
from tools.evidence.studies import part_of
from tools.records.source import Passage
from tools.research.hops import chain
from tools.research.inquiry import Inquiry
from utils.words import terms

_LONG_TERM = 8  # letters, in a stem
_MAIN_PAGES = 3
_INTRODUCED_PAGES = 16


@dataclass(frozen=True)
class Scored:
    """A passage's worth to the report. `query` is the user's question or the part it serves."""

    passage: Passage
    score: float
    query: str


def best_passages(inquiry: Inquiry, limit: int) -> list[Scored]:
    """The passages that matter most, best first. Each good page keeps one or two."""
    if inquiry.topic.is_lookup:
        return [Scored(r.passage, r.score, inquiry.topic.query) for r in chain(inquiry)]
    library = inquiry.library
    found: dict[Passage, float] = {}
    for question in inquiry.questions:
        for ranked in question.evidence:
            found[ranked.passage] = max(ranked.score, found.get(ranked.passage, 0))
    scored = _against_topic(inquiry, found)
    # What matters most often stands on the best pages, in words that no query had.
    unseen = {p: 0.0 for p in _openings(inquiry, scored, limit // 2) if p not in found}
    scored = _on_the_subject(inquiry, scored + _against_topic(inquiry, unseen))
    scored = _with_conclusions(inquiry, scored)

    pages = _page_scores(inquiry, scored)
    # An old article whose title echoes the question must not set the mark for the manual.
    primary = max((score for url, score in pages.items() if library.is_primary(url)), default=0)
    for url in pages:
        if primary >= RELEVANT and is_dated(library.source(url)) and not library.is_primary(url):
            pages[url] = min(pages[url], primary - 0.25)

    def worth(item: Scored) -> float:
        passage = item.passage
        # A report reads better from the few pages that are about the topic than from many that
        # touch on it, so a page loses what it trails the best by.
        lead = max(pages[other.passage.url] for other in scored if other.query == item.query)
        own = 0.5 * item.score + 0.5 * pages[passage.url] - 0.4 * (lead - pages[passage.url])
        place = standing(passage, inquiry.topic.text) + 0.04 * opens_section(inquiry, passage)
        return own * (1 + 1.3 * (place + _trust(inquiry, passage.url)))

    blended = [replace(item, score=worth(item)) for item in scored]
    best = {s.query: s.score for s in sorted(blended, key=lambda s: s.score)}
    strong = {item.passage for item in scored if item.score >= RELEVANT}
    floor = {query: max(0.75 * RELEVANT, 0.45 * score) for query, score in best.items()}
    kept = [s for s in blended if s.score >= floor[s.query] or s.passage in strong]
    # Each side of a comparison is measured against its own best, so that each gets a say.
    levelled = [
        replace(s, score=s.score + 0.7 * (max(best.values()) - best[s.query])) for s in kept
    ]
    levelled.sort(key=lambda s: -s.score)
    firsts = {(s.passage.url, introduces_page(s.passage)): s for s in reversed(levelled)}.values()
    return [s for place, s in enumerate(levelled) if place < limit or s in firsts]


def plain_query(inquiry: Inquiry, query: str) -> str:
    """A query without the product's name, which a sentence gains nothing by repeating."""
    library = inquiry.library
    query = library.spelled_out(query)
    for name in library.names_among(query):
        if not name.isupper() and any(library.is_devoted_to(url, name) for url in library.entries):
            shorter = re.sub(
                rf"(?i)(?:\b(?:in|of|for) )?\b{re.escape(name)}\b(?:['’]s)? ?", "", query
            )
            query = shorter if terms(shorter) and not inquiry.topic.is_lookup else query
    return query


def _trust(inquiry: Inquiry, url: str) -> float:
    source = inquiry.library.source(url)
    if source.kind == "paper" and inquiry.profile.prefers_papers:
        return 0.06
    if inquiry.library.is_primary(url):
        return 0.03
    return -0.12 * is_dated(source)


def opens_section(inquiry: Inquiry, passage: Passage) -> bool:
    """Whether a passage is the first under a heading of the main text."""
    same = (
        p for p in inquiry.library.entries[passage.url].passages if p.headings == passage.headings
    )
    return next(same) == passage and not (entry_of(passage) or is_side_note(passage))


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


def _on_the_subject(inquiry: Inquiry, scored: list[Scored]) -> list[Scored]:
    """A study of another drug or operation can have every word of a question but its name."""
    entries = inquiry.library.entries
    known = {term for item in scored for term in entries[item.passage.url].terms}
    subjects = {
        query: max((term for term in terms(query) if term in known), key=len, default="")
        for query in {item.query for item in scored}
    }

    def is_off(item: Scored) -> bool:
        entry, subject = entries[item.passage.url], subjects[item.query]
        return entry.is_study and len(subject) >= _LONG_TERM and subject not in entry.terms

    return [replace(item, score=item.score / 2) if is_off(item) else item for item in scored]


def _with_conclusions(inquiry: Inquiry, scored: list[Scored]) -> list[Scored]:
    """A study's conclusion bears on a question as much as its best passage, in whatever words."""
    items = {item.passage: item for item in scored}
    best = {item.passage.url: item for item in sorted(scored, key=lambda item: item.score)}
    for url, item in best.items():
        entry = inquiry.library.entries[url]
        conclusions = (p for p in entry.passages if entry.is_study and part_of(p) == "conclusion")
        items |= {passage: replace(item, passage=passage) for passage in islice(conclusions, 2)}
    return list(items.values())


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


def _page_scores(inquiry: Inquiry, scored: Sequence[Scored]) -> dict[str, float]:
    """A page with several good passages is about the topic; one with a single hit may not be."""
    pages: dict[str, list[float]] = {}
    for item in sorted(scored, key=lambda s: -s.score):
        pages.setdefault(item.passage.url, []).append(item.score)
    # One with few passages cannot have many good ones, so only a long page loses for the lack.
    spare = {url: 0.95 if len(inquiry.library.entries[url].passages) < 8 else 0.72 for url in pages}
    titles = [subject_of(inquiry.library.source(url).title) for url in pages]
    titles = [abbreviated(title, inquiry.topic.text) for title in titles]
    fits = inquiry.ranker.similarity(plain_query(inquiry, inquiry.topic.query), titles)
    return {
        url: fmean([*scores, *[spare[url] * scores[0]] * 4][:5]) + 0.15 * (min(fit, 0.7) - 0.5)
        for (url, scores), fit in zip(pages.items(), fits, strict=True)
    }


def _openings(inquiry: Inquiry, scored: Sequence[Scored], limit: int) -> list[Passage]:
    """The introductions of the good pages, and the start of each section of the best."""
    pages = _page_scores(inquiry, scored)
    openings: list[Passage] = []
    for place, url in enumerate(sorted(pages, key=lambda url: -pages[url])[:_INTRODUCED_PAGES]):
        passages = inquiry.library.entries[url].passages
        introduction = (p for p in passages if introduces_page(p) and excerpts_in(p))
        openings += islice(introduction, 4 if place < _MAIN_PAGES else 1)
        if place < _MAIN_PAGES:
            good = [s.passage.position for s in scored if s.passage.url == url]
            firsts = {p.headings: p for p in reversed(passages)}.values()
            unseen = [p for p in firsts if p.position not in good and opens_section(inquiry, p)]
            unseen.sort(key=lambda p: (min(abs(p.position - g) for g in good), p.position))
            openings += islice(filter(excerpts_in, unseen), limit // (place + 2))
    return openings
