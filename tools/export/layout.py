"""Choices of layout that HTML, PDF and Word share."""

import math
import re
import unicodedata
from contextlib import suppress
from dataclasses import replace
from datetime import date

from tools.export.plain import clean_line
from tools.export.tree import Document, Inline, Line, Mark, Run, Table, text_of
from tools.records.log import ResearchLog
from utils.text import counted

_LINE = 100  # The characters across an upright page.


def byline(log: ResearchLog, document: Document) -> str:
    """The line under the title."""
    if document.is_clean or not log.tree or not log.tree.footer:
        with suppress(ValueError):
            day = date.fromisoformat(log.timestamp[:10])
            return f"{day.day} {day:%B %Y}" if document.language == "en" else str(day)
        return ""
    cited = document.names or document.cited
    sources = f"{counted(len(cited), 'source')} cited of {len(log.sources):,} read"
    early = ["Stopped before the end"] if log.status == "stopped" else []
    kind = "Evidence table" if document.is_table else "Research report"
    return " · ".join([kind, clean_line(log.timestamp[:10]), sources, *early])


def right_to_left(text: str) -> bool:
    """Whether most letters are of a script such as Arabic or Hebrew."""
    classes = [unicodedata.bidirectional(character) for character in text]
    return classes.count("R") + classes.count("AL") > classes.count("L")


def glued(line: Line) -> Line:
    """With no-break spaces in the marks, and before the short ones. More would burst a cell."""
    result = []
    for inline, following in zip(line, (*line[1:], None), strict=False):
        if _is_numbered(inline):
            inline = replace(inline, text=inline.text.replace(" ", "\xa0", 2))
        elif following and _is_numbered(following) and " " not in following.text:
            inline = replace(inline, text=re.sub(" $", "\xa0", inline.text))
        result.append(inline)
    return tuple(result)


def _is_numbered(inline: Inline | None) -> bool:
    return isinstance(inline, Mark) and inline.text.startswith("[")


def is_crowded(table: Table) -> bool:
    """Whether a table has so many columns that it needs smaller type on paper."""
    return len(table.header) > 5


def is_landscape(document: Document) -> bool:
    """Whether the pages lie on their side. Only an evidence table is worth that."""
    return any(
        is_crowded(table) or any(len(text_of(sum(row, ()))) > 3 * _LINE for row in table.rows)
        for table in document.part("evidence")
        if isinstance(table, Table)
    )


def bands(table: Table, most: int = 8) -> list[Table]:
    """A table in even parts of at most so many columns, each after the rows' names."""
    others = len(table.header) - 1
    step = math.ceil(others / math.ceil(others / most)) if others else 1
    parts = []
    for start in range(1, max(others, 1) + 1, step):
        header, *rows = (
            # A footnote can stand in one place only.
            (tuple(i for i in row[0] if start == 1 or isinstance(i, Run)), *row[start:][:step])
            for row in (table.header, *table.rows)
        )
        parts.append(Table(header, tuple(rows)))
    return parts


def column_shares(table: Table) -> list[float]:
    """Each column's share of the width: more for more text, and room for its longest word."""
    least, more = [], []
    for column in zip(table.header, *table.rows, strict=True):
        texts = [text_of(cell) for cell in column]
        longest = max((len(word) for text in texts for word in text.split()), default=0)
        least.append(min(longest, 16) + 4)
        more.append(max(4 * math.sqrt(sum(map(len, texts)) / len(texts)) - least[-1], 1))
    spare = max(_LINE - sum(least), 0) / sum(more)
    weights = [own + spare * wish for own, wish in zip(least, more, strict=True)]
    return [weight / sum(weights) for weight in weights]
