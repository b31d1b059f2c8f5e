"""The user's own work among their files, and what it is about."""

import re
from collections import Counter
from collections.abc import Iterable

from tools.records.source import SourceInfo
from utils.words import STOP_WORDS

_PAIR = re.compile(r"(?<![\w@./-])(?=([a-z][a-z-]+) ([a-z][a-z-]+)(?![\w@/-]|\.\w))")


def is_own(info: SourceInfo) -> bool:
    """Whether a source is a file of the user's, and not a published paper that they keep."""
    return info.origin == "local" and info.kind != "paper" and not info.doi


def subject_of_files(texts: Iterable[str]) -> str:
    """The commonest pairs of words, without names or figures. It is local text all the same."""
    # A subject runs through the whole text, so each paragraph has one vote.
    lines = (dict.fromkeys(_PAIR.findall(line)) for text in texts for line in text.splitlines())
    pairs = Counter(pair for line in lines for pair in line if STOP_WORDS.isdisjoint(pair))
    return " ".join(dict.fromkeys(word for pair, _ in pairs.most_common(2) for word in pair))
