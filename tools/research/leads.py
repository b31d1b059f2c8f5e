"""What to look up next, from the names and headings met while reading."""

import re
from collections import defaultdict

from tools.evidence.names import mentions, names_in, subject_of
from tools.evidence.rank import Ranked
from tools.records.source import Passage
from tools.research.inquiry import Inquiry, Question
from tools.research.topic import keywords
from utils.sentences import split_sentences
from utils.words import coverage, terms

_EMPTY_HEADING = re.compile(
    r"(?:introduction|overview|summary|abstract|background|description|synopsis|name|notes?|faq"
    r"|examples?|options|parameters|details|discussion|conclusions?|results?|methods?|references"
    r"|see also|contents|about|usage|outputs?|tips?|caution|warning|objectives?|purpose|aims?"
    r"|final thoughts|key takeaways|executive summary|materials and methods|appendix.*"
    r"|implementation)\W*",
    re.IGNORECASE,
)


def heading_of(passage: Passage) -> str:
    """The nearest heading that names a subject, else the title."""
    for heading in reversed(passage.headings):
        plain = subject_of(heading).strip(" :.")
        is_signature = re.search(r"[(=<\[]|^-", heading) and not re.search(r" \([\w ]+\)$", heading)
        if is_telling(plain) and len(plain) <= 60 and not is_signature:
            return plain
    return subject_of(passage.title)


def is_telling(heading: str) -> bool:
    """Whether a heading names a subject, as "Introduction" does not."""
    return bool(terms(heading)) and not _EMPTY_HEADING.fullmatch(heading)


def leads(inquiry: Inquiry) -> list[Question]:
    """Follow-up queries, the most promising first. Local text never becomes one."""
    best: dict[Passage, tuple[Ranked, Question]] = {}
    for question in inquiry.questions:
        if question.is_core:
            for ranked in question.ranked if inquiry.topic.is_lookup else question.evidence:
                if ranked.passage.origin == "public":
                    best.setdefault(ranked.passage, (ranked, question))
    found = sorted(best.values(), key=lambda pair: -pair[0].score)
    if inquiry.topic.is_lookup:
        return _next_hops(inquiry, [ranked for ranked, _ in found[:3]])

    weights: defaultdict[str, float] = defaultdict(float)
    parents: dict[str, Question] = {}
    for ranked, question in found[:20]:
        passage = ranked.passage
        named = dict.fromkeys(names_in(passage.text), 0.5) | {heading_of(passage): 1.0}
        for name, weight in named.items():
            weights[name] += weight * ranked.score**2
            parents.setdefault(name, question)
    return [
        Question(keywords(f"{parents[name].text} {name}", 12), "lead", parents[name].text)
        for name in _heaviest(weights, 30)
        if is_telling(name) and coverage(name, inquiry.topic.text) < 1
    ]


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
                if not is_known:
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
