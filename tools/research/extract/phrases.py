"""What some texts are about, in a few of their own words: for further queries and for headings."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from statistics import fmean, mode

from tools.evidence.headings import heading_of
from tools.evidence.names import mentions, names_in, subject_of
from tools.records.brief import Brief, SubQuestion
from tools.records.source import Passage
from tools.research.bank import Bank, gist
from tools.research.extract.by_words import searching
from tools.search.private.details import public_part
from utils.words import STOP_WORDS, coverage, keywords, terms

_WORD = re.compile(r"[^\W\d][\w-]*(?:[.'’]\w+)*|[^\w\s]|\d+")
# What stands between one of these and the next stop word or mark is usually a noun phrase.
_OPENS_A_NOUN = frozenset({"the", "a", "an", "of", "in", "on", "for", "with", "from", "about"})
_LONGEST = 3  # words
_CANDIDATES = 16


def noun_phrases(passages: Iterable[Passage]) -> dict[tuple[str, ...], str]:
    """The noun phrases that several passages use, by their stems. Chance runs seldom recur."""
    found: dict[tuple[str, ...], list[str]] = {}
    first: dict[tuple[str, ...], str] = {}
    for passage in passages:
        runs = (run for before, run in _runs(passage.text) if before in _OPENS_A_NOUN)
        own = {tuple(terms(" ".join(run))): " ".join(run) for run in runs if len(run) <= _LONGEST}
        for key, phrase in own.items():
            # A second source counts for more, since neighbouring passages overlap.
            is_elsewhere = first.setdefault(key, passage.url) != passage.url
            found.setdefault(key, []).extend([phrase] * (1 + is_elsewhere))
    return {key: mode(phrases) for key, phrases in found.items() if len(phrases) > 2}


def key_phrases(
    texts: Sequence[str], nouns: Mapping[tuple[str, ...], str], known: str, bank: Bank
) -> list[str]:
    """Those of the `nouns` in some texts that say more than `known`, the most telling first."""
    stems = [f" {' '.join(terms(text))} " for text in texts]
    counts = {key: sum(f" {' '.join(key)} " in text for text in stems) for key in nouns}
    said = set(terms(known))

    def weight(key: tuple[str, ...]) -> float:
        rarity = sum(bank.library.rarity(term) for term in set(key) - said)
        return (counts[key] - 0.8) * math.sqrt(rarity) * (1 if len(key) > 1 else 0.3)

    def worth(key: tuple[str, ...]) -> float:
        fit = fmean(bank.ranker.similarity(nouns[key], texts))
        return fit * math.log(1 + counts[key]) * (1 if len(key) > 1 else 0.7)

    likely = sorted(
        (key for key in nouns if counts[key] and set(key) - said), key=weight, reverse=True
    )
    return [nouns[key] for key in sorted(likely[:_CANDIDATES], key=worth, reverse=True)]


def leads(brief: Brief, bank: Bank, with_files: bool, count: int) -> list[SubQuestion]:
    """Further sub-questions, from what the best passages are about."""
    question = public_part(brief.main.text)
    ranked = (each.passage for each in bank.ranked(brief.main))
    best = [passage for passage in ranked if with_files or passage.origin == "public"]
    asked = " ".join(sub.text for sub in brief.sub_questions)
    if brief.kind == "fact":  # The answer often lies on a page that the first one names.
        near = (f"{gist(question, passage, 300)} {passage.text}" for passage in best[:2])
        names = [name for text in near for name in names_in(text) if not mentions(asked, name)]
        names.sort(key=lambda name: " " not in name)
        # Or that page names the first, and has the words of the question that it lacks.
        lacking = [
            keywords(" ".join([subject_of(p.title), *_absent(question, p.with_context)]), 14)
            for p in best[:1]
        ]
        queries = [*lacking, *names]
    else:
        fit = [passage for passage in best if passage in bank.evidence(brief.main)]
        queries = []
        phrases = key_phrases([p.text for p in fit[:20]], noun_phrases(fit), asked, bank)
        for phrase in (*phrases, *(heading_of(passage) for passage in fit)):
            new = set(terms(phrase)) - set(terms(question))
            if new and new.isdisjoint(terms(" ".join([asked, *queries]))):
                queries.append(keywords(f"{keywords(question, 6)} {phrase}", 10))
    fresh = (query for query in dict.fromkeys(queries) if query.casefold() not in asked.casefold())
    return [searching(query, "lead") for query in fresh][:count]


def _absent(question: str, text: str) -> list[str]:
    return [word for word in keywords(question, 25).split() if coverage(word, text) < 1]


def _runs(text: str) -> Iterator[tuple[str, list[str]]]:
    """The runs of words between stop words and marks, each after the word that stands before it."""

    def carries_meaning(word: str) -> bool:
        return word[0].isalpha() and re.split("['’]", word.lower())[0] not in STOP_WORDS

    before = ""
    for is_run, words in groupby(_WORD.findall(text), carries_meaning):
        run = list(words)
        if is_run:
            yield before, run
        before = run[-1].lower()
