"""Choose the notes that a report is written from: those that matter most, with no fact twice."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from tools.evidence.headings import entry_of, heading_of, introduces_page
from tools.evidence.names import subject_of
from tools.evidence.notes import Note, excerpts_in
from tools.evidence.rank import RELEVANT
from tools.evidence.salience import form, in_its_study, standing
from tools.evidence.studies import role_of
from tools.records.source import Passage
from tools.research.inquiry import Inquiry
from tools.research.passages import Scored, opens_section, plain_query
from utils.words import coverage, terms, words

_POINTS_BACK = re.compile(r"^[^.]*\b(?:this|these) \w")
_SAME_FACT = 0.86
_NOTES_A_PASSAGE = 6
_MOST_PICKS = 200


@dataclass(frozen=True)
class Pick:
    """A note with its worth for `query`. `directness` is how well it answers that on its own."""

    note: Note
    score: float
    query: str
    directness: float

    @property
    def size(self) -> int:
        """Its length in words."""
        return len(words(self.note.text))

    @property
    def as_answer(self) -> float:
        """Its worth at the head of a report, where it has to stand alone."""
        passage = self.note.passage
        is_detail = bool(entry_of(passage) or _POINTS_BACK.search(self.note.text[:140]))
        return (
            self.score + 0.2 * self.directness + 0.06 * introduces_page(passage) - 0.12 * is_detail
        )


def candidates(
    inquiry: Inquiry,
    passages: Sequence[Scored],
    split: Callable[[Passage], list[Note]] = excerpts_in,
) -> list[Pick]:
    """The notes of these passages, best first."""
    topic = inquiry.topic
    picks: list[Pick] = []
    for query in dict.fromkeys(scored.query for scored in passages):
        own = [scored for scored in passages if scored.query == query]
        pairs = [(s, note) for s in own for note in split(s.passage)[:_NOTES_A_PASSAGE]]
        pairs = [(s, note) for s, note in pairs if not _is_an_aim(inquiry, note)] or pairs
        texts = [f"{entry_of(note.passage) or ''} {note.text}".lstrip() for _, note in pairs]
        direct = inquiry.ranker.relevance(plain_query(inquiry, query), texts)
        for (scored, note), directness in zip(pairs, direct, strict=True):
            compares = bool(topic.sides) and all(coverage(s, note.text) == 1 for s in topic.sides)
            # What opens a section states its point, even where it names only its own subject.
            leads = note.start == 0 and opens_section(inquiry, note.passage)
            wording = form(note, topic.text if topic.sides else query) + 0.05 * (compares + leads)
            if inquiry.library.entries[note.passage.url].is_study:
                wording += in_its_study(note) * min(scored.score, 1)
            picks.append(Pick(note, scored.score + 0.15 * directness + wording, query, directness))
    picks.sort(key=lambda pick: -pick.score)
    return picks if topic.is_lookup else _drawn_to_the_best(inquiry, picks[:_MOST_PICKS])


def _is_an_aim(inquiry: Inquiry, note: Note) -> bool:
    """A study's aim repeats the question in its very words, and answers nothing."""
    return inquiry.library.entries[note.passage.url].is_study and role_of(note) == "aim"


def _drawn_to_the_best(inquiry: Inquiry, picks: Sequence[Pick]) -> list[Pick]:
    """The best answers use the subject's own words, so they are a better query than the query."""
    alike = inquiry.ranker.likeness([pick.note.text for pick in picks])
    order = sorted(range(len(picks)), key=lambda i: -picks[i].as_answer)
    named = _names_of_the_answer(inquiry, [picks[i] for i in order[:4]])
    drawn = []
    for i, pick in enumerate(picks):
        best = [j for j in order if picks[j].query == pick.query][:4]
        pull = fmean([min(alike[i][j], 0.7) for j in best if j != i] or [0.5])
        is_on_it = not named.isdisjoint(terms(f"{heading_of(pick.note.passage)} {pick.note.text}"))
        drawn.append(replace(pick, score=pick.score + 0.5 * (pull - 0.5) + 0.12 * is_on_it))
    return sorted(drawn, key=lambda pick: -pick.score)


def _names_of_the_answer(inquiry: Inquiry, best: Sequence[Pick]) -> set[str]:
    """A question may describe a thing without naming it. The best pages' titles then do."""
    titles = Counter(t for pick in best for t in set(terms(subject_of(pick.note.passage.title))))
    said = Counter(term for pick in best for term in set(terms(pick.note.text)))
    asked = set(terms(inquiry.topic.text))
    return {term for term in titles if titles[term] > 2 and said[term] > 1 and term not in asked}


def choose(
    inquiry: Inquiry, picks: Sequence[Pick], budget: int, taken: Sequence[Note] = ()
) -> list[Pick]:
    """About `budget` words of notes, trading worth against sameness. None repeats one `taken`."""
    left = [pick for pick in picks if not any(pick.note.overlaps(note) for note in taken)]
    likeness = inquiry.ranker.likeness([p.note.text for p in left] + [note.text for note in taken])
    nearest = [max(row[len(left) :], default=0.0) for row in likeness[: len(left)]]
    used: Counter[object] = Counter(note.passage.context for note in taken)

    def worth(i: int) -> float:
        pick, passage = left[i], left[i].note.passage
        crowding = 0.025 * used[passage.context] + 0.002 * used[passage.url]
        crowding += (0.025 if inquiry.topic.sides else 0.004) * used[pick.query]
        sameness = 0.5 * max(nearest[i] - 0.7, 0)
        return pick.score + 0.06 * (not used[passage.context]) - crowding - sameness

    chosen: list[Pick] = []
    open_places = [i for i in range(len(left)) if nearest[i] < _SAME_FACT]
    while open_places and budget > 0:
        best = max(open_places, key=worth)
        pick = left[best]
        # A short report is better than one padded with what hardly bears on the question.
        if pick.score < 0.5 * picks[0].score:
            break
        chosen.append(pick)
        budget -= pick.size
        used.update([pick.note.passage.context, pick.note.passage.url, pick.query])
        for i in open_places:
            # Two sides of a comparison may well say the same of themselves.
            if left[i].query == pick.query or not inquiry.topic.sides:
                nearest[i] = max(nearest[i], likeness[i][best])
        open_places = [
            i
            for i in open_places
            if nearest[i] < _SAME_FACT and not left[i].note.overlaps(pick.note)
        ]
    return chosen


def answering(inquiry: Inquiry, picks: Sequence[Pick], budget: int) -> list[Pick]:
    """The notes that answer most directly, with one for each side or part that has any."""
    topic = inquiry.topic
    ranked = sorted(picks, key=lambda pick: -pick.as_answer)
    if topic.is_lookup:
        leading = list({p.note.passage.url: p for p in reversed(ranked)}.values())
        leading = sorted(leading, key=ranked.index)[:2]
    else:
        firsts = {pick.query: pick for pick in reversed(ranked)}
        # A note on all sides of a comparison answers it, and one on a single side does not.
        order = (topic.query, *topic.parts) if topic.sides else (*topic.parts, topic.query)
        leading = [firsts[query] for query in dict.fromkeys(order) if query in firsts]
    spare = budget - sum(pick.size for pick in leading)
    # Whatever follows the answer has to be nearly as good, or it only blurs it.
    close = [pick for pick in ranked[:8] if pick.score >= 0.88 * ranked[0].score]
    chosen = [*leading, *choose(inquiry, close, spare - 20, [pick.note for pick in leading])]
    if not (topic.parts or topic.is_lookup) and len({p.note.passage.url for p in chosen}) == 1:
        chosen.sort(key=lambda pick: pick.note.place)
    return chosen


def stands_alone(inquiry: Inquiry, pick: Pick) -> bool:
    """Whether a note is worth reading outside any section."""
    passage = pick.note.passage
    if inquiry.topic.is_lookup:  # A later link of a chain does not have the question's words.
        return True
    needed = RELEVANT - 2 * standing(passage, inquiry.topic.text)
    return 10 <= pick.size <= 70 and passage.kind != "table" and pick.directness >= needed


def from_other_pages(
    inquiry: Inquiry, picks: Sequence[Pick], taken: Sequence[Note], count: int
) -> list[Pick]:
    """The best short note of each good page that has not had a say."""
    heard = {note.passage.url for note in taken}
    fit = [p for p in picks if p.note.passage.url not in heard and stands_alone(inquiry, p)]
    # Here a note has no neighbours to lean on, so how well it answers alone counts for more.
    rescored = [replace(pick, score=pick.as_answer + 0.3 * pick.directness) for pick in fit]
    rescored.sort(key=lambda pick: -pick.score)
    firsts = {pick.note.passage.url: pick for pick in reversed(rescored)}.values()
    best = sorted(firsts, key=rescored.index)
    return (best if inquiry.topic.is_lookup else choose(inquiry, best, 70 * count, taken))[:count]
