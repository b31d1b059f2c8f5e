"""The evidence for a question about one fact, which often lies on two linked pages."""

from tools.evidence.names import mentions, names_in, subject_of
from tools.evidence.rank import RELEVANT, Ranked
from tools.records.source import Passage
from tools.research.inquiry import Inquiry
from utils.sentences import split_sentences
from utils.words import coverage, words

MOST_PAGES = 6
_ANCHORS = 3


def chain(inquiry: Inquiry) -> list[Ranked]:
    """One passage each from the best pages, and from the pages that those lead to."""
    topic, library = inquiry.topic, inquiry.library
    pool = [ranked.passage for question in inquiry.questions for ranked in question.ranked[:6]]
    pool += [entry.passages[0] for entry in library.entries.values() if entry.passages]
    originals = [p for p in dict.fromkeys(pool) if library.source(p.url).reprint_of is None]
    pages: dict[str, Ranked] = {}
    for ranked in inquiry.ranker.rank(topic.query, originals, library):
        is_named = mentions(topic.text, subject_of(ranked.passage.title))
        pages.setdefault(ranked.passage.url, Ranked(ranked.passage, ranked.score + 0.25 * is_named))
    anchors = sorted(pages.values(), key=lambda ranked: -ranked.score)[:_ANCHORS]
    if not anchors or anchors[0].score < 0.75 * RELEVANT:
        return []
    scored = [
        Ranked(r.passage, r.score + max(_link(topic.text, a, r.passage) for a in anchors))
        for r in pages.values()
    ]
    # The page that answers best starts the chain, however well the others are linked.
    first = max(scored, key=lambda r: (r.passage == anchors[0].passage, r.score))
    rest = sorted((r for r in scored if r is not first), key=lambda r: -r.score)
    best = [Ranked(first.passage, max(r.score for r in scored)), *rest]
    return [r for r in best[:MOST_PAGES] if r.score >= 0.3 * best[0].score]


def _link(question: str, anchor: Ranked, other: Passage) -> float:
    """What a page gains by being named on a good one, by naming it, or by completing it."""
    start = anchor.passage
    if other.url == start.url:
        return 0.0
    title = subject_of(other.title)
    naming = [s for s in split_sentences(start.text) if _names(s, title, question)]
    # The second page of a chain has the words of the question that the first one lacks.
    both = f"{start.with_context} {other.with_context}"
    adds = coverage(question, both) - coverage(question, start.with_context)
    if not (naming or mentions(other.text, subject_of(start.title))):
        return adds if adds >= 0.25 else 0.0
    near = max((0.15 + 0.25 * coverage(question, sentence) for sentence in naming), default=0.0)
    return anchor.score * (0.25 + near) + 0.6 * adds


def _names(sentence: str, title: str, question: str) -> bool:
    """Whether a sentence names a page, be it by the start of its title alone."""
    whole = words(title)
    names = (words(name) for name in names_in(sentence) if not mentions(question, name))
    return mentions(sentence, title) or any(
        name == whole[: len(name)] and 2 * len(name) >= len(whole) for name in names
    )
