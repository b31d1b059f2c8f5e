"""Titles, labels and lead-ins are not checked like sentences, but may bring in no figure."""

import re
from collections.abc import Sequence

from tools.records.source import Passage

_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")


def has_new_figure(label: str, passages: Sequence[Passage], question: str) -> bool:
    """Whether a label has a number that neither the passages nor the question have."""
    figures = [figure for figure in _FIGURE.findall(label) if len(figure) > 1]  # Not "Step 2".
    texts = (question, *(passage.with_context for passage in passages))
    return not all(any(figure in text for text in texts) for figure in figures)
