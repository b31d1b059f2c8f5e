"""The notes for a subject that the user added to a report, or asked to hear more of."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace

from tools.evidence.notes import Note
from tools.records.source import Passage
from tools.research.evaluate import STRONG
from tools.research.inquiry import Inquiry, Question
from tools.research.passages import best_passages
from tools.research.selection import Pick, candidates, choose
from tools.research.topic import anchored, keywords, read_topic
from utils.text import shorten
from utils.words import coverage

ASIDE_WORDS = 200


def notes_on(
    inquiry: Inquiry, subject: str, budget: int, taken: Sequence[Note], near: Sequence[Passage] = ()
) -> list[Pick]:
    """About `budget` words on a subject within the topic, in reading order. None is `taken`.

    Passages that are `near` count as being on the subject, whatever their words.
    """
    ranker, library = inquiry.ranker, inquiry.library
    query = anchored(subject, inquiry.topic.subject)
    words = keywords(subject, 12) or subject
    # The topic's words in the query would let any passage on the topic pass for an answer.
    alone = ranker.search(subject, library, 12)
    sure = [*near, *(ranked.passage for ranked in alone if ranked.score >= STRONG)]

    def is_on_it(passage: Passage) -> bool:
        return passage in sure or coverage(words, passage.with_context) >= 0.6

    found = [*library.search(words, 16, 8), *library.search(query, 24, 8), *sure]
    fitting = list(filter(is_on_it, dict.fromkeys(found)))
    narrowed = copy(inquiry)
    narrowed.topic = replace(read_topic(query), is_lookup=False, parts=(), sides=())
    narrowed.questions = [Question(query, "topic", ranked=ranker.rank(query, fitting, library))]
    if not narrowed.questions[0].evidence:
        return []
    passages = [scored for scored in best_passages(narrowed, 20) if is_on_it(scored.passage)]
    picks = choose(narrowed, candidates(narrowed, passages), budget, taken)
    pages = list(dict.fromkeys(pick.note.passage.url for pick in picks))
    return sorted(picks, key=lambda pick: (pages.index(pick.note.passage.url), pick.note.place))


def heading_for(subject: str) -> str:
    """The user's words as a heading. A name that opens in lower case, such as pg_dump, stays so."""
    first = subject.split()[0]
    return shorten(
        subject[0].upper() + subject[1:] if first.isalpha() and first.islower() else subject, 120
    )
