"""Numbers and dates as Excel's number formats show them."""

import re
from collections.abc import Iterable
from datetime import datetime
from io import BytesIO

import anydoc
from openpyxl import Workbook
from openpyxl.styles.numbers import BUILTIN_FORMATS, is_datetime
from openpyxl.utils.datetime import from_excel

Number = tuple[float, str]  # A value and its format.
_AT_ONCE = 10_000
_LITERAL = r'"[^"]*"|\[[^]]*\]|[\\_*].'
_DATE = {"d": "{0.day} {0:%d} {0:%a} {0:%A}", "m": "{0.month} {0:%m} {0:%b} {0:%B}"}
_DATE["y"] = "{0:%y} {0:%y} {0:%Y} {0:%Y}"


def as_shown(numbers: Iterable[Number], epoch: datetime) -> dict[Number, str]:
    """The text for each."""
    shown, others = {}, []
    for value, code in dict.fromkeys(numbers):
        # Format 14 follows the reader's country, so anydoc's 2009-03-03 is as good as any.
        if (
            is_datetime(code.lower()) == "date"
            and 1 <= value < 2.9e6
            and code != BUILTIN_FORMATS[14]
        ):
            shown[value, code] = _date(from_excel(value, epoch), code.partition(";")[0])
        elif code == "General":
            shown[value, code] = f"{value:.15g}" if isinstance(value, float) else str(value)
        else:
            others.append((value, code))
    for some in (others[n : n + _AT_ONCE] for n in range(0, len(others), _AT_ONCE)):
        shown.update(zip(some, _formatted(some, epoch), strict=True))
    return shown


def _formatted(numbers: list[Number], epoch: datetime) -> list[str]:
    """anydoc keeps neither row numbers nor strikes, so it gets a sheet of these alone."""
    book = Workbook()
    book.epoch, sheet = epoch, book.active
    for row, (value, code) in enumerate(numbers, 1):
        sheet.cell(row, 1, 0)  # It would drop an empty row.
        # Excel shows a sign such as ° as it stands, and anydoc only if it is escaped.
        escaped = re.sub(rf"({_LITERAL})|[^ -~]", lambda m: m[1] or f"\\{m[0]}", code)
        sheet.cell(row, 2, value).number_format = escaped
    book.save(file := BytesIO())
    table = anydoc.to_markdown_bytes(file.getvalue()).splitlines()[-len(numbers) :]
    return [re.sub(r"\\(\W|_)", r"\1", line[5:-1]) for line in table]


def _date(day: datetime, code: str) -> str:
    def part(match: re.Match[str]) -> str:
        if not match[1]:
            return "" if match[0][0] in "[_*" else match[0].strip('"').removeprefix("\\")
        return _DATE[match[1].lower()].split()[min(len(match[0]), 4) - 1].format(day)

    return re.sub(rf"(?i){_LITERAL}|([dmy])\1*", part, code)
