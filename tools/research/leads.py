"""What to look up next, from the names and headings met while reading."""

import re
from collections import defaultdict

from tools.evidence.headings import heading_of, is_telling
from tools.evidence.names import code_names_in, mentions, names_in, subject_of
from tools.evidence.rank import Ranked
from tools.research.inquiry import Inquiry, Question
from tools.research.passages import best_passages
from tools.research.topic import keywords
from utils.sentences import split_sentences
from utils.words import coverage, terms

# These describe nearly everybody, and lead to nobody.
_NATIONALITY = re.compile(
    r"(?:(?:North|South) |\w+-)?\w+(?:ian|ican|ean|ese|ish)|French|German|Dutch"
)


def leads(inquiry: Inquiry) -> list[Question]:
    """Follow-up queries, the most promising first. Local text never reaches a service in one."""
    topic = inquiry.topic
    if topic.is_lookup:
        asked = next(question for question in inquiry.questions if question.is_core)
        return _next_hops(
            inquiry, [r for r in asked.ranked if inquiry.may_ask_about(r.passage)][:3]
        )

    weights: defaultdict[str, float] = defaultdict(float)
    parents: dict[str, str] = {}
    for scored in best_passages(inquiry, 16):
        passage = scored.passage
        if not inquiry.may_ask_about(passage):
            continue
        named = dict.fromkeys([*names_in(passage.text), *code_names_in(passage.text)], 0.6)
        if heading_of(passage) != subject_of(passage.title):
            named[heading_of(passage)] = 1.0
        for name, weight in named.items():
            weights[name] += weight * scored.score**2
            parents.setdefault(name, scored.query)
    titles = {subject_of(source.title).casefold() for source in inquiry.library.sources}
    fresh = [
        name
        for name in _heaviest(weights, 30)
        if is_telling(name) and coverage(name, topic.text) < 1 and name.casefold() not in titles
    ]
    # Of the names that come up most, those near the question in meaning go first.
    near = dict(zip(fresh, inquiry.ranker.similarity(topic.query, fresh), strict=True))
    fresh.sort(key=lambda name: -(weights[name] ** 0.5) * (0.3 + near[name]))
    return [
        Question(keywords(f"{_anchor(inquiry, parents[name])} {name}", 12), "lead", parents[name])
        for name in fresh
    ]


def _anchor(inquiry: Inquiry, query: str) -> str:
    return query if inquiry.topic.sides and query in inquiry.topic.parts else inquiry.topic.subject


def _next_hops(inquiry: Inquiry, best: list[Ranked]) -> list[Question]:
    """For a question about one fact: the names that stand where its words were found."""
    topic = inquiry.topic
    weights: defaultdict[str, float] = defaultdict(float)
    for ranked in best:
        passage = ranked.passage
        for sentence in split_sentences(passage.text):
            closeness = 0.3 + coverage(topic.text, sentence)
            for name in names_in(sentence):
                is_known = mentions(topic.text, name) or mentions(name, subject_of(passage.title))
                if not (is_known or _NATIONALITY.fullmatch(name)):
                    weights[name] += ranked.score**2 * closeness * min(len(name.split()), 2)
    queries = _heaviest(weights, 12)
    if best:
        # The other page may name this one, rather than be named by it.
        first = best[0].passage
        said = set(terms(first.with_context))
        rest = [word for word in keywords(topic.text, 20).split() if not set(terms(word)) <= said]
        queries.insert(0, " ".join([subject_of(first.title), *rest]))
    return [Question(query, "lead", topic.query) for query in queries]


def _heaviest(weights: dict[str, float], count: int) -> list[str]:
    return sorted(weights, key=lambda name: -weights[name])[:count]
