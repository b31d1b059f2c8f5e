"""Titles, labels and lead-ins are not checked like sentences, but may bring in no figure."""

import re
from collections.abc import Sequence

from tools.records.source import Passage

_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
_ORDINAL = re.compile(r"(?<![\d.,$€£])\d(?![.,]?\d| ?%)")  # As in "Step 2".


def has_new_figure(label: str, passages: Sequence[Passage], question: str) -> bool:
    """Whether a label has a number that neither the passages nor the question have."""
    figures = _figures(_ORDINAL.sub("", label))
    texts = (question, *(passage.with_context for passage in passages))
    return bool(figures and figures.difference(*map(_figures, texts)))


def _figures(text: str) -> set[str]:
    """Whole figures, since the "57" in "1957" backs nothing."""
    return {figure.replace(",", "") for figure in _FIGURE.findall(text)}
