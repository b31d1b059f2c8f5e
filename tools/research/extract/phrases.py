"""What some texts are about, in a few of their own words: for further queries and for headings."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from tools.evidence.names import mentions, names_in, subject_of
from tools.records.brief import Brief, SubQuestion
from tools.research.bank import Bank, gist
from tools.research.extract.by_words import searching
from utils.words import STOP_WORDS, coverage, keywords, terms

_WORD = re.compile(r"[^\W\d][\w'’-]*(?:\.\w+)*|[^\w\s]|\d+")
_LONGEST = 4  # words
_CANDIDATES = 24


def key_phrases(texts: Sequence[str], known: str, bank: Bank) -> list[str]:
    """The phrases that recur in the texts and say more than `known`, the most telling first."""
    counts: Counter[tuple[str, ...]] = Counter()
    spellings: dict[tuple[str, ...], Counter[str]] = {}
    for text in texts:
        found = {tuple(terms(phrase)): phrase for phrase in _phrases(text)}
        counts.update(found.keys())
        for key, phrase in found.items():
            spellings.setdefault(key, Counter())[phrase] += 1
    said = set(terms(known))

    def weight(key: tuple[str, ...]) -> float:
        rarity = sum(bank.library.rarity(term) for term in set(key) - said)
        return (counts[key] - 0.9) * math.sqrt(rarity) * (1 if len(key) > 1 else 0.3)

    keys = sorted((key for key in counts if set(key) - said), key=weight, reverse=True)
    phrases = {spellings[key].most_common(1)[0][0]: key for key in keys[:_CANDIDATES]}
    fits = [bank.ranker.similarity(phrase, texts) for phrase in phrases]
    worth = {
        phrase: sum(fit) / len(fit) * (counts[key] ** 0.3) * (1 if len(key) > 1 else 0.7)
        for (phrase, key), fit in zip(phrases.items(), fits, strict=True)
    }
    return sorted(phrases, key=lambda phrase: -worth[phrase])


def leads(brief: Brief, bank: Bank, with_files: bool, count: int) -> list[SubQuestion]:
    """Further sub-questions, from what the best passages are about."""
    question = brief.main.text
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
        fit = [passage.text for passage in best if passage in bank.evidence(brief.main)][:20]
        queries = []
        for phrase in key_phrases(fit, asked, bank):
            if coverage(phrase, " ".join([asked, *queries])) <= 0.5:
                queries.append(keywords(f"{keywords(question, 6)} {phrase}", 10))
    fresh = (query for query in dict.fromkeys(queries) if query.casefold() not in asked.casefold())
    return [searching(query, "lead") for query in fresh][:count]


def _absent(question: str, text: str) -> list[str]:
    return [word for word in keywords(question, 25).split() if coverage(word, text) < 1]


def _phrases(text: str) -> list[str]:
    """The short runs of words between stop words and punctuation, and the ends of longer ones."""
    runs: list[list[str]] = [[]]
    for word in _WORD.findall(text):
        if (
            word[0].isalpha()
            and len(word) > 1
            and re.split("['’]", word.lower())[0] not in STOP_WORDS
        ):
            runs[-1].append(word)
        else:
            runs.append([])
    return [
        " ".join(run[start:end])
        for run in runs
        for start in range(len(run))
        for end in range(start + 1, min(start + _LONGEST, len(run) + 1))
    ]
