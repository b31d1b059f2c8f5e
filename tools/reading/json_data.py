"""JSON and JSON Lines. Each object is a row, under the names and first values of those above."""

import json
import re
from collections.abc import Iterator
from typing import Any

from tools.reading.rows import refuse_beyond_limit, row_blocks
from tools.records.source import Block, Document, SourceInfo
from utils.errors import ReadError
from utils.text import one_line, shorten

_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, strict=False)
_START = re.compile(r"\S")


def json_values(text: str) -> Iterator[Any]:
    """The values that follow one another in a text, with numbers as written. Raises ReadError."""
    end = 0
    while start := _START.search(text, end):
        try:
            value, end = _DECODER.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise ReadError(f"The JSON is broken in line {error.lineno}. Mend it.") from error
        yield value


def parse_json(text: str, info: SourceInfo) -> Document:
    """A row's place is its path, such as "sites, item 3". Raises ReadError."""
    refuse_beyond_limit(len(re.findall(r'\{\s*"', text)), text.count('":'))
    values = list(json_values(text))
    return Document(info, tuple(_blocks(values if len(values) != 1 else values[0], (), ())))


def _blocks(value: Any, path: tuple[str, ...], above: tuple[str, ...]) -> Iterator[Block]:
    is_object = isinstance(value, dict)
    items = (
        value.items() if is_object else enumerate(value if isinstance(value, list) else [value], 1)
    )
    nested = [(k, v) for k, v in items if v not in (None, "", [], {})]
    cells = [
        one_line(f"{k}: " * is_object + str(v)) for k, v in nested if not isinstance(v, dict | list)
    ]
    yield from row_blocks(cells, above, ", ".join(path))
    names = (shorten(", ".join(cells[:2]), 80),) if cells else ()
    for key, inner in (item for item in nested if isinstance(item[1], dict | list)):
        step = shorten(str(key), 60) if is_object else f"item {key}"
        yield from _blocks(inner, (*path, step), (*above, *names, *[step] * is_object))
