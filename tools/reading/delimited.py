"""CSV and TSV, with whichever separator."""

import csv
import re
from collections import Counter
from io import StringIO

from tools.reading.rows import Row, refuse_beyond_limit, sheet_blocks
from tools.records.source import Document, SourceInfo


def parse_csv(text: str, info: SourceInfo) -> Document:
    """Rows are numbered as a spreadsheet program would. Raises ReadError."""
    text = re.sub(r"\Asep=.\n", "", text)
    # The limit is the whole process's, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), len(text) + 1))

    def fit(separator: str) -> int:  # csv.Sniffer is misled by a title above the header.
        widths = Counter(map(len, csv.reader(StringIO(text[:20_000]), delimiter=separator)))
        return max(((width - 1) * count for width, count in widths.items()), default=0)

    sheet: dict[int, Row] = {}
    rows, cells = (
        csv.reader(StringIO(text), delimiter=max("\t;,|", key=fit), skipinitialspace=True),
        0,
    )
    for number, row in enumerate(rows, 1):
        if filled := {column: cell for column, cell in enumerate(row) if cell}:
            sheet[number], cells = filled, cells + len(filled)
            refuse_beyond_limit(len(sheet), cells)
    return Document(info, tuple(sheet_blocks("", sheet)))
