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
_LITERAL = r'"[^"]*"|\[[^]]*\]|[\\_*].'
_DATE = {"d": "{0.day} {0:%d} {0:%a} {0:%A}", "m": "{0.month} {0:%m} {0:%b} {0:%B}"}
_DATE["y"] = "{0:%y} {0:%y} {0:%Y} {0:%Y}"


def as_shown(numbers: Iterable[Number], epoch: datetime) -> dict[Number, str]:
    """The text for each. anydoc gives no row numbers, so it is only lent a sheet of these."""
    shown, lent, book = {}, [], Workbook()
    book.epoch = epoch
    for number in dict.fromkeys(numbers):
        value, code = number
        shown[number] = f"{value:.15g}" if isinstance(value, float) else str(value)
        # Format 14 follows the reader's country, so anydoc's 2009-03-03 is as good as any.
        if (
            is_datetime(code.lower()) == "date"
            and 1 <= value < 2.9e6
            and code != BUILTIN_FORMATS[14]
        ):
            shown[number] = _date(from_excel(value, epoch), code.partition(";")[0])
        elif code != "General":
            lent.append(number)
            book.active.cell(len(lent), 1, 0)
            # Excel shows a sign such as ° as it stands, and anydoc only if it is escaped.
            code = re.sub(rf"({_LITERAL})|[^ -~]", lambda m: m[1] or f"\\{m[0]}", code)
            book.active.cell(len(lent), 2, value).number_format = code
    if lent:
        book.save(file := BytesIO())
        table = anydoc.to_markdown_bytes(file.getvalue()).splitlines()[-len(lent) :]
        texts = (re.sub(r"\\(\W|_)", r"\1", row[5:-1]) for row in table)
        shown.update(zip(lent, texts, strict=True))
    return shown


def _date(day: datetime, code: str) -> str:
    def part(match: re.Match[str]) -> str:
        if not match[1]:
            return "" if match[0][0] in "[_*" else match[0].strip('"').removeprefix("\\")
        return _DATE[match[1].lower()].split()[min(len(match[0]), 4) - 1].format(day)

    return re.sub(rf"(?i){_LITERAL}|([dmy])\1*", part, code)
