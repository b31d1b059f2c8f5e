"""What a source is, and how much that counts."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tools.evidence.studies import design_of
from tools.records.source import Genre, Passage, Source, SourceKind


class Standing(NamedTuple):
    """What one source of a genre adds to a finding's confidence, and what a reader calls it."""

    points: int
    noun: str
    plural: str | None = None


CURRENT = 2  # Where the answer changes, a source is old after so many years.
STANDINGS: dict[Genre, Standing] = {
    "systematic review": Standing(3, "systematic review"),
    "trial": Standing(2, "trial"),
    "study": Standing(2, "study", "studies"),
    "official statistics": Standing(2, "statistics office"),
    "official": Standing(2, "official source"),
    "documentation": Standing(2, "manual"),
    "reference": Standing(1, "reference work"),
    "news": Standing(1, "news report"),
    "explainer": Standing(1, "explainer"),
    "opinion": Standing(0, "opinion piece"),
    "vendor": Standing(0, "vendor"),
    "advocacy": Standing(0, "advocacy group"),
    "forum": Standing(0, "forum"),
}
_OF_KIND: dict[SourceKind, Genre] = {"encyclopedia": "reference", "discussion": "forum"}
# As the literature services and the papers themselves name a design. The first that fits wins.
_OF_DESIGN: dict[Genre, str] = {
    "opinion": r"^(?:editorial|comment|letter)$",
    "study": r"protocol",
    "systematic review": r"systematic ?review|meta[- ]?analysis",
    "trial": r"trial|^randomly|^randomi[sz]ed",
    "explainer": r"^review$",
}


def is_weak(genre: Genre | None) -> bool:
    """Whether what only such a source says is its view, and no fact."""
    return genre is not None and not STANDINGS[genre].points


def genre_on_record(source: Source, passages: Sequence[Passage]) -> Genre | None:
    """A source's genre, where the service that found it or a paper's own design tells."""
    if source.kind != "paper":
        return _OF_KIND.get(source.kind)
    names = [*source.publication_types, design_of(source, passages) or ""]
    listed = "\n".join(names).lower()
    return next((g for g, words in _OF_DESIGN.items() if re.search(words, listed, re.M)), "study")
