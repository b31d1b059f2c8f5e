"""What a client is told when something goes wrong, and under which HTTP status."""

from collections.abc import Iterable
from typing import Any

from utils.errors import Cancelled, FootnoteError, ModelError, ServiceError, UsageError
from utils.text import one_line, shorten


class NotFound(UsageError):
    """There is no such thing."""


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
_NO_FIELDS = ("body", "query", "path", "str", "int", "float", "bool")
_SUBJECTS = {"": "The body of the request", "content": "The message", "message": "The message"}
_FAULTS = {
    "missing": "is missing",
    "extra_forbidden": "is no field of this request",
    "json_invalid": "is not valid JSON",
    "string_too_short": "is empty",
    "too_short": "has too few entries: the least is {min_length}",
    "too_long": "has {actual_length} entries, and the limit is {max_length}",
    "greater_than": "should be more than {gt}",
    "greater_than_equal": "should be at least {ge}",
    "less_than": "should be less than {lt}",
    "less_than_equal": "should be at most {le}",
    "literal_error": "should be {expected}",
}
_KINDS = {
    "string": "text",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "list": "a list",
    "tuple": "a list",
    "dict": "a JSON object",
    "model": "a JSON object",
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
    """Pydantic's findings in sentences. What was sent is not repeated, since it may be a secret."""
    return " ".join(list(dict.fromkeys(map(_sentence, problems)))[:5])


def _sentence(problem: Any) -> str:
    kind, facts = problem["type"], problem.get("ctx", {})
    # Each member of a union adds its type to the place, as in "list[str]" or "constrained-str".
    names = [part for part in problem["loc"] if isinstance(part, str) and part not in _NO_FIELDS]
    name = next((n for n in reversed(names) if n.isidentifier() or kind == "extra_forbidden"), "")
    subject = _SUBJECTS.get(name) or f"“{shorten(name, 60)}”"
    if kind == "value_error":  # Ours, and worded to follow a field's name.
        fault = one_line(problem["msg"].removeprefix("Value error, "))
    elif kind == "string_too_long":
        length, most = len(problem["input"]), facts["max_length"]
        fault = f"has {length:,} characters, and the limit is {most:,}"
    elif kind in _FAULTS:
        fault = _FAULTS[kind].format_map(facts)
    else:
        wanted = _KINDS.get(kind.partition("_")[0])
        fault = f"should be {wanted}" if wanted else "has a value that cannot be used"
    return f"{subject} {fault.rstrip('.')}."
