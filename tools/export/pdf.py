"""PDF, typeset by Typst. The report reaches report.typ as JSON, so no text is ever markup."""

import io
import json
import math
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from tools.export.appendix import Entry, appendix_of
from tools.export.document import document_of
from tools.export.fonts import font_warnings, installed_fonts
from tools.export.layout import (
    bands,
    byline,
    column_shares,
    glued,
    is_crowded,
    is_landscape,
    right_to_left,
)
from tools.export.rendered import Rendered
from tools.export.styles import AS_SAVED, Copy
from tools.export.tree import (
    Block,
    Chart,
    Code,
    Heading,
    Inline,
    Items,
    Line,
    Mark,
    Paragraph,
    References,
    Run,
    Table,
    text_of,
)
from tools.records.log import ResearchLog
from utils.errors import FootnoteError
from utils.extras import require
from utils.text import shorten

_LONGEST_ADDRESS = 8000  # Typst refuses a longer link.
_PICTURE = """#set page(width: {}pt, height: auto, margin: 4pt)
#set text(font: ("Arial", "Liberation Sans", "Helvetica", "DejaVu Sans"), size: {}pt)
#bars(json(bytes(sys.inputs.report)).bars)"""


def render(log: ResearchLog, copy: Copy = AS_SAVED) -> Rendered:
    """The report and its appendix of passages, with a warning for each font that is missing."""
    data = json.dumps(_data(log, copy), ensure_ascii=False)
    content = _typeset(Path(__file__).with_name("report.typ").read_bytes(), data)
    return Rendered(content, font_warnings(data, installed_fonts()))


def pictures(chart: Chart, most: int, width: float, size: int) -> Iterator[tuple[io.BytesIO, str]]:
    """A chart as PNGs of at most so many bars on one scale, with their alt texts. In points."""
    step = math.ceil(len(chart.bars) / math.ceil(len(chart.bars) / most))
    for start in range(0, len(chart.bars), step):
        part = replace(chart, bars=chart.bars[start : start + step])
        page = _PICTURE.format(width, size).encode()
        yield io.BytesIO(_typeset(page, json.dumps(asdict(part)), format="png", ppi=200)), part.alt


def _typeset(template: bytes, data: str, **options: Any) -> bytes:
    require("export", "typst")
    import typst

    template = Path(__file__).with_name("chart.typ").read_bytes() + template
    try:
        inputs = {"report": data}
        return bytes(
            typst.compile(template, font_paths=installed_fonts(), sys_inputs=inputs, **options)
        )
    except typst.TypstError as error:
        raise FootnoteError(f"The export could not be typeset: {error.message}.") from error


def _data(log: ResearchLog, copy: Copy) -> dict[str, Any]:
    document = document_of(log, copy)
    appendix = appendix_of(log, document)
    return {
        "title": document.title,
        "heading": _text(document.title),
        "short_title": shorten(document.title, 80),
        "byline": byline(log, document),
        "language": document.language,
        "clean": document.is_clean,
        "styled": document.is_styled,
        "landscape": is_landscape(document),
        "cited": list(document.cited),
        "blocks": [_block(block) for block in document.blocks],
        "footer": [_line(line) for line in document.footer],
        "appendix": appendix.heading,
        "sections": [
            {"heading": _text(heading), "entries": [_entry(entry) for entry in entries]}
            for heading, entries in appendix.sections
        ],
    }


def _block(block: Block) -> dict[str, Any]:
    match block:
        case Heading():
            return {"kind": "heading", "level": block.level, "line": _text(block.text)}
        case Paragraph():
            return {"kind": "paragraph", "line": _line(block.line)}
        case Items():
            return {"kind": "items", "start": block.start, "items": list(map(_line, block.items))}
        case Code():
            return {"kind": "code", "text": block.text.expandtabs(4)}
        case Table():
            return {"kind": "table", "bands": list(map(_table, bands(block)))}
        case Chart():
            return {"kind": "chart", "alt": block.alt, **asdict(block)}
        case References(listed):
            entries = [{"label": key, "n": s.n, "line": _line(line)} for key, s, line in listed]
            return {"kind": "references", "entries": entries}


def _table(table: Table) -> dict[str, Any]:
    return {
        "crowded": is_crowded(table),
        "shares": column_shares(table),
        "header": [_line(cell) for cell in table.header],
        "cells": [_line(cell) for row in table.rows for cell in row],
    }


def _entry(entry: Entry) -> dict[str, Any]:
    excerpts = [
        {"quote": _text(each.quote) if each.quote else None, "origin": _line(each.origin)}
        for each in entry.excerpts
    ]
    return {"number": entry.number, "sentence": _line(entry.sentence), "excerpts": excerpts}


def _text(text: str) -> dict[str, Any]:
    return _line((Run(text),))


def _line(line: Line) -> dict[str, Any]:
    return {"rtl": right_to_left(text_of(line)), "runs": [_inline(each) for each in glued(line)]}


def _inline(inline: Inline) -> dict[str, Any]:
    if isinstance(inline, Mark):
        shape = {"italic": inline.italic, "raised": inline.raised}
        note = _line(inline.note)["runs"]
        return {"text": inline.text, "source": inline.source.n, "note": note, **shape}
    fits = len((inline.url or "").encode()) <= _LONGEST_ADDRESS
    return vars(inline) | {"url": inline.url if fits else None}
