"""Choose what to quote: the sentences that bear most on a question, from the pages on its topic."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from statistics import fmean

from tools.evidence.checker.anchors import figures_in
from tools.evidence.headings import entry_of, introduces_page
from tools.evidence.names import mentions, subject_of
from tools.evidence.notes import Note, excerpts_in, notes_in
from tools.evidence.rank import Ranked
from tools.evidence.studies import role_of
from tools.evidence.time_words import years_in
from tools.records.brief import Brief
from tools.records.source import Passage
from tools.research.bank import Bank, is_about
from tools.research.extract.dating import without_old_versions
from utils.words import coverage, terms, words

_SAME_FACT = 0.88
_PAGES_FOR_A_FACT = 6
_ANCHORS = 3
_SECTIONS = 12
_LONG_TERM = 8  # letters, in a stem
_ON_TOPIC = 0.6  # The share of the best page's fit that another needs.


@dataclass(frozen=True)
class Pick:
    """A note with its score. `directness` is how well it answers the question on its own."""

    note: Note
    score: float
    directness: float

    @property
    def worth(self) -> float:
        """How fit it is to open with."""
        return self.score + self.directness

    @property
    def size(self) -> int:
        """Its length in words."""
        return len(words(self.note.text))


def on_topic(brief: Brief, bank: Bank) -> list[Ranked]:
    """The passages to quote from, best first. Leads only bring pages: the question judges them."""
    asked = [s for s in brief.sub_questions if brief.by_model or s.kind not in ("lead", "angle")]
    asked = [sub for sub in asked if sub.side != "own"]
    best: dict[Passage, float] = {}
    for ranked in (ranked for sub in asked for ranked in bank.ranked(sub)):
        best[ranked.passage] = max(ranked.score, best.get(ranked.passage, 0))
    if brief.kind == "fact":
        return without_old_versions(_chain(brief.main.text, bank, list(best)), brief.question)
    question = bank.text_of(brief.main)
    pages = _page_scores(question, bank, best)
    # What matters most often opens a good page or its sections, in words that no query had.
    more: list[Passage] = []
    for place, url in enumerate(sorted(pages, key=lambda url: -pages[url])):
        passages = [p for p in bank.library.entries[url].passages if not entry_of(p)]
        sections = reversed({p.headings: p for p in reversed(passages)}.values())
        more += [*passages[:4], *list(sections)[: _SECTIONS * (place < _ANCHORS)]]
    more = [passage for passage in dict.fromkeys(more) if passage not in best]
    best |= {r.passage: r.score for r in bank.ranker.rank(question, more, bank.library)}
    # A digest reads better from pages that are about the topic than from those that touch on it.
    scored = (
        Ranked(passage, 0.35 * score + 0.65 * (pages[passage.url] / max(pages.values())) ** 2)
        for passage, score in best.items()
        if passage.url in pages and not is_about(brief.avoid, passage)
    )
    return without_old_versions(sorted(scored, key=lambda ranked: -ranked.score), brief.question)


def own_findings(brief: Brief, bank: Bank) -> list[Pick]:
    """The sentences of the user's own work, best first. Its sub-questions take turns."""
    subs = (sub for sub in brief.sub_questions if sub.side == "own")
    first, *rest = [candidates(s.text, bank.ranked(s)[:6], bank, notes_in) for s in subs] or [[]]
    # The first asks for its results, and so has two turns. Those with figures say most.
    first.sort(
        key=lambda pick: figures_in(pick.note.text) <= set(map(str, years_in(pick.note.text)))
    )
    rows = zip_longest(first[::2], first[1::2], *rest)
    notes = dict.fromkeys(pick.note for row in rows for pick in row if pick)
    return [Pick(note, 1 - 0.02 * place, 0) for place, note in enumerate(notes)]


def candidates(
    question: str,
    passages: Iterable[Ranked],
    bank: Bank,
    split: Callable[[Passage], list[Note]] = excerpts_in,
) -> list[Pick]:
    """The notes of these passages, best first."""
    pairs = [(r, n) for r in passages if r.passage.kind != "code" for n in split(r.passage)[:8]]
    roles = {n: role_of(n) for _, n in pairs if bank.library.entries[n.passage.url].is_study}
    # A study's aim repeats the question in its very words, and answers nothing.
    pairs = [(ranked, note) for ranked, note in pairs if roles.get(note) != "aim"]
    pairs = [(r, note) for r, note in pairs if not note.text.endswith(("...", "…"))] or pairs
    texts = [f"{entry_of(note.passage) or ''} {note.text}".lstrip() for _, note in pairs]
    direct = bank.ranker.relevance(bank.library.spelled_out(question), texts)
    picks = []
    for (ranked, note), fit in zip(pairs, direct, strict=True):
        # Writers put what matters into openings and conclusions, and small print into entries.
        place = 0.1 * (introduces_page(note.passage) - bool(entry_of(note.passage)))
        place += 0.15 * (roles.get(note) == "conclusion")
        picks.append(Pick(note, 0.7 * ranked.score + 0.3 * fit + place, fit))
    return sorted(picks, key=lambda pick: -pick.score)


def choose(
    picks: Sequence[Pick], budget: int, bank: Bank, taken: Sequence[Note] = ()
) -> list[Pick]:
    """About `budget` words, trading worth against sameness. Every source gets a say first."""
    left = [pick for pick in picks if not any(map(pick.note.overlaps, taken))]
    likeness = bank.ranker.likeness([p.note.text for p in left] + [note.text for note in taken])
    nearest = [max(row[len(left) :], default=0.0) for row in likeness[: len(left)]]
    heard = Counter(note.passage.url for note in taken)

    def worth(i: int) -> float:
        earlier = heard[left[i].note.passage.url]
        return left[i].score + 0.2 * (not earlier) - 0.02 * earlier - 0.5 * max(nearest[i] - 0.7, 0)

    chosen: list[Pick] = []
    places = [i for i in range(len(left)) if nearest[i] < _SAME_FACT]
    while places and budget > 0:
        best = max(places, key=worth)
        chosen.append(pick := left[best])
        budget -= pick.size
        heard[pick.note.passage.url] += 1
        nearest = [max(near, row[best]) for near, row in zip(nearest, likeness, strict=False)]
        places = [
            i for i in places if nearest[i] < _SAME_FACT and not left[i].note.overlaps(pick.note)
        ]
    return chosen


def _page_scores(question: str, bank: Bank, scores: dict[Passage, float]) -> dict[str, float]:
    """The pages on the topic. Those answer the question, or say what the pages that do say."""
    best: dict[str, Passage] = {}
    for passage in sorted(scores, key=lambda passage: -scores[passage]):
        best.setdefault(passage.url, passage)
    # A study of another drug or operation can have every word of a question but its name.
    name, entries = max(terms(question), key=len, default=""), bank.library.entries
    if len(name) >= _LONG_TERM and any(name in entries[url].terms for url in best):
        best = {
            u: p for u, p in best.items() if name in entries[u].terms or not entries[u].is_study
        }
    if not best:
        return {}
    texts = [passage.with_context for passage in best.values()]
    near = bank.ranker.similarity(question, texts)
    direct = [(scores[p] + fit) / 2 for p, fit in zip(best.values(), near, strict=True)]
    anchors = sorted(range(len(texts)), key=lambda i: -direct[i])[:5]
    likeness = bank.ranker.likeness(texts)
    fits = [
        (direct[i] + fmean([likeness[i][j] for j in anchors if j != i] or [direct[i]])) / 2
        for i in range(len(texts))
    ]
    # A page on another product can match every word of the question but its name.
    names = bank.library.names_among(question)
    for i, url in enumerate(best):
        fits[i] *= 1 if not names or any(bank.library.is_about(url, n) for n in names) else 0.6
    return {url: fit for url, fit in zip(best, fits, strict=True) if fit >= _ON_TOPIC * max(fits)}


def _chain(question: str, bank: Bank, found: Sequence[Passage]) -> list[Ranked]:
    """One fact may lie on two pages, of which one names the other."""
    pool = list(dict.fromkeys([*found, *bank.library.openings(1)]))
    ranked = bank.ranker.rank(question, pool, bank.library)
    pages: dict[str, Ranked] = {}
    for each in ranked:
        is_named = mentions(question, subject_of(each.passage.title))
        pages.setdefault(each.passage.url, Ranked(each.passage, each.score + 0.25 * is_named))
    anchors = sorted(pages.values(), key=lambda each: -each.score)[:_ANCHORS]

    def link(anchor: Ranked, other: Passage) -> float:
        start = anchor.passage
        both = f"{start.with_context} {other.with_context}"
        adds = coverage(question, both) - coverage(question, start.with_context)
        names = mentions(start.text, subject_of(other.title))
        is_linked = start.url != other.url and (
            names or mentions(other.text, subject_of(start.title))
        )
        return is_linked * anchor.score * (0.25 + 0.25 * names) + 0.6 * adds

    worth = {url: r.score + max(link(a, r.passage) for a in anchors) for url, r in pages.items()}
    order = sorted(worth, key=lambda url: (url != anchors[0].passage.url, -worth[url]))
    kept = [url for url in order[:_PAGES_FOR_A_FACT] if worth[url] >= 0.3 * max(worth.values())]
    return [r for url in kept for r in [r for r in ranked if r.passage.url == url][:3]]
