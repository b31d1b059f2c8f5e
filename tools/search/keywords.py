"""Queries for services that want every word in each hit, and so find nothing for a question."""

import re

from tools.search.papers.keywords import keyword_sets

_MARKED = re.compile(r"(\w+)(?:\+\+|#)(?!\w)")
_TRIES = 3
_LONGEST_QUERY = 300


def keyword_queries(text: str) -> list[str]:
    """A question's keywords, then ever fewer. C++ and C# keep their marks."""
    marked = {name[1]: name[0] for name in _MARKED.finditer(text)}
    tries = ((marked.get(word, word) for word in words) for words in keyword_sets(text, _TRIES))
    return [" ".join(words)[:_LONGEST_QUERY] for words in tries]
