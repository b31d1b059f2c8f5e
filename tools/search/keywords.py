"""Queries for services that want every word in each hit, and have no dependable OR."""

import re

from utils.words import STOP_WORDS

# The marks of node.js, Wi-Fi and C++ stay. Any other could be taken for an operator.
_WORD = re.compile(r"\w+(?:[.-]\w+)*(?:\+\+|#)?")
_SITE = re.compile(r"(?<!\S)-?site:\S+")
_OPERATORS = ("AND", "OR", "NOT")
_SIZES = (8, 4, 2)
_LONGEST_QUERY = 300


def keyword_queries(text: str) -> list[str]:
    """A question's keywords in their order, then ever fewer. Names and long words stay longest."""
    words = list(dict.fromkeys(_WORD.findall(_SITE.sub(" ", text))))
    words = [word for word in words if _has_meaning(word)] or [word.lower() for word in words]
    ranked = sorted(words, key=lambda word: (not word.islower(), len(word)), reverse=True)
    tries = (" ".join(word for word in words if word in ranked[:size]) for size in _SIZES)
    return list(dict.fromkeys(query[:_LONGEST_QUERY] for query in tries if query))


def _has_meaning(word: str) -> bool:
    is_acronym = len(word) > 1 and word.isupper() and word not in _OPERATORS
    return is_acronym or word.lower() not in STOP_WORDS
