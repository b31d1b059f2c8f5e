"""The Boolean queries of PubMed, Europe PMC, arXiv and OpenAlex."""

import re
from collections.abc import Callable, Iterable, Iterator

from scripts.stack.index import COMMON_WORDS
from scripts.stack.scholar_papers import Paper, Shelf, words_of

# The papers for a field's name, in lower case and empty if there is none, and a value.
Lookup = Callable[[str, str], Iterable[Paper]]

_VALUE = r'"[^"]*"|[^\s()\["]+'
_TOKEN = re.compile(
    r"(?P<mark>[()]|(?:AND|OR|NOT|ANDNOT)(?![^\s()]))"
    rf"|(?P<prefix>[A-Za-z_]+):(?P<after>\[[^\]]*\]|{_VALUE}|\()"
    rf"|(?P<value>{_VALUE})(?:\s*\[(?P<tag>[^\]]*)\])?"
)


def search(shelf: Shelf, query: str, lookup: Lookup, implied: str = "AND") -> list[Paper]:
    """Return the papers that a query selects, best first. Operators apply from left to right."""
    tokens = list(_TOKEN.finditer(query))
    selected = _group(iter(tokens), lookup, implied, set(shelf.papers), "") or set()
    values = " ".join(token["after"] or token["value"] or "" for token in tokens)
    return [p for p in dict.fromkeys([*shelf.with_any(values), *shelf.papers]) if p in selected]


def bounds(value: str) -> tuple[str, str]:
    """Return the ends of `[A TO B]` or `A:B`. A single value is both."""
    ends = re.split(" TO |:", value.strip("[]"))
    return ends[0], ends[-1]


def _group(
    tokens: Iterator[re.Match[str]], lookup: Lookup, implied: str, every: set[Paper], field: str
) -> set[Paper] | None:
    """Read up to the closing bracket. None if there were only words that searches ignore."""
    selected: set[Paper] | None = None
    operator = implied
    for token in tokens:
        mark, value = token["mark"], token["after"] or token["value"]
        name = (token["prefix"] or token["tag"] or field).lower()
        if mark == ")":
            break
        if "(" in (mark, value):
            found = _group(tokens, lookup, implied, every, name)
        elif mark:
            operator = mark
            continue
        elif not words_of(value) or COMMON_WORDS.fullmatch(value.lower()):
            found = None
        else:
            found = set(lookup(name, value.strip('"')))
        if found is not None:
            if operator.endswith("NOT"):
                selected = (every if selected is None else selected) - found
            elif selected is None:
                selected = found
            else:
                selected = selected | found if operator == "OR" else selected & found
        operator = implied
    return selected
