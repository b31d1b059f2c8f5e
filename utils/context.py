"""Token budgets. Ollama has no way to count tokens, so the estimate errs on the high side."""

import math
import re
from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")

# Role markers that a chat template puts around each message.
MESSAGE_OVERHEAD = 8
_PIECES = re.compile(r"[A-Z]?[a-z]+|[^ ]| {2,}")


def estimate_tokens(text: str) -> int:
    """More tokens than common tokenizers need for this text.

    Digits, capitals and punctuation count one each. Outside ASCII a tokenizer that was trained on
    English falls back to bytes, so a Chinese character may cost up to three.
    """
    return sum(
        math.ceil(len(piece) / 5) if piece.isascii() else len(piece.encode(errors="replace"))
        for piece in _PIECES.findall(text)
    )


def fitting(items: Iterable[T], budget: int, text: Callable[[T], str] = str) -> list[T]:
    """The items, in order, that fit into `budget` tokens. One that is too large is passed over."""
    kept = []
    for item in items:
        cost = estimate_tokens(text(item)) + 4
        if cost <= budget:
            kept.append(item)
            budget -= cost
    return kept


def clip(text: str, budget: int) -> str:
    """The start of a text within `budget` tokens, with a mark if it was cut."""
    if estimate_tokens(text) <= budget:
        return text
    mark = " [cut]"
    room = budget - estimate_tokens(mark)
    for piece in _PIECES.finditer(text):
        room -= estimate_tokens(piece[0])
        if room < 0:
            head = text[: piece.start()].rstrip()
            return head + mark if head else ""
    return text
