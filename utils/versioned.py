"""Read a JSON file that carries a format version."""

import json
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from utils.errors import StoreError
from utils.text import shorten

Shape = TypeVar("Shape", bound=BaseModel)


def parse_versioned(raw: bytes, shape: type[Shape], newest: int, path: Path) -> Shape:
    """The content of the file at `path`. Raises StoreError if it is damaged or too new."""
    try:
        values = json.loads(raw)
        version = values["format_version"]
        if isinstance(version, int) and version > newest:
            raise StoreError(
                f"{path} has format {version}, from a newer Footnote. Upgrade to use it."
            )
        return shape.model_validate(values)
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise StoreError(
            f"{path} is damaged, or is not a file of this kind: {_cause(error)}."
        ) from error


def _cause(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"it is not valid JSON at line {error.lineno}, column {error.colno}"
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return shorten(f"{'.'.join(map(str, first['loc']))}: {first['msg']}", 160)
    return (
        "it has no format_version"
        if isinstance(error, LookupError | TypeError)
        else "it is unreadable"
    )
