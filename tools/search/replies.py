"""Take values out of a service's JSON without trusting any field's type."""

import html
import re
from typing import Any

from tools.search.papers.record import text_at
from utils.http import ServiceFault

# Only the tags that services add, because `vector<int>` may arrive unescaped.
_TAG = re.compile(r"</?(?:a|b|i|em|strong|span|code)(?:\s[^<>]*)?>")
_BREAK = re.compile(r"</?(?:p|pre|br)\s*/?>")


def year_at(record: dict[str, Any], key: str) -> int | None:
    """The year of a field that holds an ISO date."""
    year = re.match(r"\d{4}(?!\d)", text_at(record, key))
    return int(year[0]) if year else None


def day_at(record: dict[str, Any], key: str) -> str | None:
    """The day of a field that holds an ISO date."""
    day = re.match(r"\d{4}-\d\d-\d\d", text_at(record, key))
    return day[0] if day else None


def as_list(value: object) -> list[Any]:
    """The value if it is a list, else an empty one."""
    return value if isinstance(value, list) else []


def as_object(value: object) -> dict[str, Any]:
    """The value if it is an object, else an empty one."""
    return value if isinstance(value, dict) else {}


def objects(value: object) -> list[dict[str, Any]]:
    """The objects in a list."""
    return [item for item in as_list(value) if isinstance(item, dict)]


def results(value: object) -> list[dict[str, Any]]:
    """The objects in a list that every real answer has. Raises ServiceFault without it."""
    if not isinstance(value, list):
        raise ServiceFault("bad_reply", "answered with JSON that holds no list of results")
    return objects(value)


def without_html(markup: str) -> str:
    """The text of a snippet or comment, with an empty line where a paragraph ends."""
    return html.unescape(_TAG.sub("", _BREAK.sub("\n\n", markup)))
