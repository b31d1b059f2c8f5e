"""What a client is told when something goes wrong, and under which HTTP status."""

from collections.abc import Iterable
from typing import Any

from utils.errors import Cancelled, FootnoteError, ModelError, ServiceError, UsageError
from utils.text import one_line, shorten


class NotFound(UsageError):
    """There is no such run."""


class NotNow(UsageError):
    """The request is sound, but does not fit the state that the run is in."""


class Busy(FootnoteError):
    """The queue takes no more."""


_STATUSES: dict[type[Exception], int] = {
    NotFound: 404,
    NotNow: 409,
    Cancelled: 409,
    Busy: 503,
    UsageError: 422,
    ModelError: 502,
    ServiceError: 502,
}


def status_of(error: Exception) -> int:
    """The HTTP status for an error."""
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)


def explain(error: Exception) -> str:
    """An error in words."""
    if isinstance(error, Cancelled):
        return "Stopped."
    if isinstance(error, FootnoteError):
        return str(error)
    return f"Unexpected {shorten(f'{type(error).__name__}: {error}', 400).rstrip('.: ')}."


def explain_invalid(problems: Iterable[Any]) -> str:
    """Pydantic's findings in words. What was sent is not repeated, since it may be a secret."""
    sentences = []
    for problem in problems:
        names = [part for part in problem["loc"] if isinstance(part, str)]
        reason = problem["msg"].removeprefix("Value error, ").removeprefix("Input ")
        sentences.append(f"{shorten(names[-1], 60) if names else 'message'}: {one_line(reason)}.")
    return " ".join(sentences[:5])
