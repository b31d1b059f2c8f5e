"""Rows keep their header, their number and their values as the sheet shows them."""

from datetime import date, datetime, time, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

from tests.properties.seeded import seeded
from tests.tables.sheets import as_csv, as_ods, as_xlsx, lines, ods_row, read
from tools.reading.archives import pack, unpack
from tools.reading.omissions import omissions
from tools.reading.passages import cut
from utils.control import Control
from utils.errors import LastingReadError
from utils.text import one_line

HEADER = ["site", "year", "herons", "fee"]
DATA = [["Grün, north", "2021", "375", "3,5 €"], ["Süd; low", "2022", "412", "4,5 €"]]
CLEAN = [
    "site: Grün, north | year: 2021 | herons: 375 | fee: 3,5 €",
    "site: Süd; low | year: 2022 | herons: 412 | fee: 4,5 €",
]


def rows_in(name, content):
    return [b.text.replace("\t", " | ") for b in read(name, content).blocks if b.kind == "row"]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_any_separator_and_encoding(separator, encoding):
    text = as_csv([["Herons, by site"], [], HEADER, *DATA], delimiter=separator)
    assert lines("a.csv", text.encode(encoding))[1:] == [("row 4", CLEAN[0]), ("row 5", CLEAN[1])]


@pytest.mark.parametrize(
    "rows",
    [
        [["Report", "", "", ""], ["", "", "", ""], HEADER, *DATA],
        [["# Exported: 2020-05-18"], ["# Source: wardens"], HEADER, *DATA],
        [["Exported by", "Jane"], ["Sites", "2"], [], HEADER, *DATA],
        [HEADER, [], DATA[0], [" "], DATA[1], ["", "", "", ""]],
        [[], *(["", *row, ""] for row in (HEADER, *DATA))],
        [HEADER, ["", "", "-", "-"], *DATA],
        [["sep=;"], HEADER, *DATA],
        [["```csv"], HEADER, *DATA, ["```"]],
    ],
)
def test_a_sheet_as_people_save_it_reads_like_a_clean_one(rows):
    assert rows_in("a.csv", as_csv(rows))[-2:] == rows_in("a.xlsx", as_xlsx(rows))[-2:] == CLEAN


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("site,mass,span\n,kg,cm\nA,2,90", "site: A | mass kg: 2 | span cm: 90"),
        ("site,mass\n,kg\nA,2", "site: A | mass kg: 2"),
        ("site,2021,2022\nA,3,4", "site: A | 2021: 3 | 2022: 4"),
        (",N,,S,\nsite,a,b,a,b\nA,1,2,3,4", "site: A | N a: 1 | N b: 2 | S a: 3 | S b: 4"),
        (",colour,size\napple,red,big\npear,green,small", "pear | colour: green | size: small"),
        ("A,2021,375\nB,2022,n/a\nC,2022,412", "C | 2022 | 412"),
        ("site,year,n\nA,2021,n/a\nB,2022,4", "site: B | year: 2022 | n: 4"),
        ("site,n\nA,3\n\nB,n/a\nC,4", "site: C | n: 4"),
        ("site,kind,n\nA,old,3\n\nB,new,\nC,old,4", "site: C | kind: old | n: 4"),
        ("site,n\nNorth\nA,3\nSouth\nB,unknown\nC,4", "site: C | n: 4"),
        ("site,herons\nA,3\n\nferry,fare\nPlover,81", "ferry: Plover | fare: 81"),
        ('site,note\nA,"two\nlines"', "site: A | note: two lines"),
        ("site,herons", "site | herons"),
    ],
)
def test_which_rows_name_the_columns(text, last):
    assert rows_in("a.csv", text)[-1] == last


def test_titles_and_sections_stand_over_their_own_rows():
    text = "Herons\nsite,n\nMales\nA,1\nFemales\nA,2\n\nOtters\nriver,n\nB,3"
    assert [b.headings for b in read("a.csv", text).blocks if b.kind == "row"] == [
        ("Herons", "Males"),
        ("Herons", "Females"),
        ("Otters",),
    ]


def test_each_line_of_a_wide_row_says_which_row_it_is():
    text = as_csv([["site", *(f"count {n}" for n in range(200))], ["Velmar", *range(200)]])
    passages = cut(read("a.csv", text), len, 700, 0)
    assert len(passages) > 3
    assert all(p.text.startswith("site: Velmar") and p.place == "row 2" for p in passages)


SHOWN = [
    (0.125, "0.0%", "12.5%"),
    (1234.5, '#,##0.00 "kg"', "1,234.50 kg"),
    (1234.5, "[$€-407] #,##0.00", "€ 1,234.50"),
    (1234, "£#,##0", "£1,234"),
    (-3.5, "0.0°", "-3.5°"),
    (-5, "#,##0;(#,##0)", "(5)"),
    (0, '0;-0;"none"', "none"),
    (42, "00000", "00042"),
    (1500000, '0.0,,"M"', "1.5M"),
    (2.5, "# ?/?", "2 1/2"),
    (12345, "0.00E+00", "1.23E+04"),
    (3, '0" a|b*_<c>&"', "3 a|b*_<c>&"),
    (0.1 + 0.2, "General", "0.3"),
    (123456789012345, "General", "123456789012345"),
    (date(2022, 3, 4), "d mmm yyyy", "4 Mar 2022"),
    (date(2022, 3, 4), "[$-409]mmmm\\ yyyy;@", "March 2022"),
    (date(2022, 3, 4), "DD.MM.YYYY", "04.03.2022"),
    (date(2022, 3, 4), "mm-dd-yy", "2022-03-04"),
    (datetime(2022, 3, 4, 5, 6), "yyyy-mm-dd hh:mm:ss", "2022-03-04 05:06:00"),
    (time(5, 6), "hh:mm:ss", "05:06:00"),
    (timedelta(hours=30), "[h]:mm:ss", "30:00:00"),
    (True, "General", "TRUE"),
    ("#DIV/0!", "General", "#DIV/0!"),
]


def test_values_are_read_as_their_formats_show_them():
    def edit(sheet):
        for number, (_, code, _) in enumerate(SHOWN, 2):
            sheet.cell(number, 2).number_format = code

    body = as_xlsx([["n", "is"], *([1, value] for value, _, _ in SHOWN)], edit)
    assert rows_in("a.xlsx", body) == [f"n: 1 | is: {shown}" for _, _, shown in SHOWN]


def test_excel_leaves_out_what_is_hidden_or_struck_and_fills_in_what_is_merged():
    def edit(sheet):
        sheet.merge_cells("A2:A3")
        sheet.column_dimensions.group("C", "D", hidden=True)
        sheet.row_dimensions[4].hidden = True
        sheet["B5"].font, sheet["E5"].number_format = Font(strike=True), ";;;"
        sheet["XFD1048576"].font = Font(bold=True)
        other = sheet.parent.create_sheet("Old")
        other.sheet_state, other["A1"] = "hidden", "Secret"

    out, up = InlineFont(strike=True), InlineFont(vertAlign="superscript")
    rich = CellRichText(TextBlock(out, "4"), "6 in 10", TextBlock(up, "6"))
    rows = [["ferry", "fare", "c", "d", "n"], ["Plover", 3, 9, 9], [None, 81], ["Old", 9]]
    body = as_xlsx([*rows, ["Tern", 9, 9, 9, 9], ["Teal", rich]], edit)
    assert [(place, one_line(text)) for place, text in lines("a.xlsx", body)] == [
        ("Counts, row 2", "ferry: Plover | fare: 3"),
        ("Counts, row 3", "ferry: Plover | fare: 81"),
        ("Counts, row 5", "Tern"),
        ("Counts, row 6", "ferry: Teal | fare: 6 in 10⁶"),
    ]


def test_opendocument_does_the_same():
    rich = (
        '<text:span text:style-name="out">4</text:span>6<text:s/>in 10'
        '<text:span text:style-name="up">6</text:span>'
    )
    rows = [
        '<table:table-column table:number-columns-repeated="2"/>',
        '<table:table-column table:visibility="collapse"/>',
        ods_row(["ferry", "fare", "secret"]),
        ods_row([('table:number-rows-spanned="2"', "Plover"), "12.5%", 9]),
        ods_row(["", 81]),
        ods_row(["Old", 9], 'table:visibility="collapse"'),
        ods_row([""], 'table:number-rows-repeated="1000"'),
        ods_row(["Tern", ('table:style-name="out"', "9")]),
        ods_row(["Teal", ("", rich)]),
        ods_row(
            [('table:number-columns-repeated="16384"', "")], 'table:number-rows-repeated="1000000"'
        ),
    ]
    hidden = f'<table:table table:style-name="unseen">{ods_row(["Secret"])}</table:table>'
    assert [(place, one_line(text)) for place, text in lines("a.ods", as_ods(rows, hidden))] == [
        ("Counts, row 2", "ferry: Plover | fare: 12.5%"),
        ("Counts, row 3", "ferry: Plover | fare: 81"),
        ("Counts, row 1005", "Tern"),
        ("Counts, row 1006", "ferry: Teal | fare: 6 in 10⁶"),
    ]


def test_a_formula_without_its_result_is_owned_up_to():
    document = read("a.xlsx", as_xlsx([["site", "n", "twice"], ["A", 2, "=B2*2"]]))
    assert document.text.strip() == "site: A\tn: 2"
    assert "no saved result" in omissions(document)[0]


def with_sheet(old, new):
    parts = unpack(as_xlsx([["site", "n"], ["A", 1]]))
    name = "xl/worksheets/sheet1.xml"
    return pack(parts | {name: parts[name].replace(old, new + old)})


@pytest.mark.parametrize(
    "make",
    [
        lambda: b"a,1\n" * 100_001,
        lambda: b"1," * 500_001 + b"\n",
        lambda: with_sheet(b"</sheetData>", b"<row><c><v>1</v></c></row>" * 100_001),
        lambda: with_sheet(
            b"<pageMargins", b'<mergeCells><mergeCell ref="A2:XFD1048576"/></mergeCells>'
        ),
        lambda: as_ods([ods_row(["1"], 'table:number-rows-repeated="1000000000"')]),
        lambda: as_ods([ods_row(["1"], 'table:number-rows-repeated="100002"')]),
    ],
)
def test_a_sheet_past_the_limit_is_refused_in_a_worker(make, shared_reader, tmp_path):
    (path := tmp_path / "big.csv").write_bytes(make())
    with pytest.raises(LastingReadError, match="over 100,000 rows or 500,000 cells"):
        shared_reader.read_file(path, Control())


CELLS = st.tuples(
    st.integers(-(10**7), 10**7),
    st.sampled_from(["µg", "°C", "m²", "€", "km/h", "‰"]),
    st.sampled_from(["text", "formatted", "formatted", "struck"]),
)


@seeded(30)
@given(
    st.lists(st.tuples(st.booleans(), st.lists(CELLS, min_size=3, max_size=3)), min_size=1),
    st.integers(0, 3),
    st.sampled_from(["csv", "xlsx", "ods"]),
)
def test_every_number_and_unit_reaches_its_passage_unless_hidden_or_struck(rows, gap, kind):
    def shown(cell):
        return f"{cell[0] / 100:,.2f} {cell[1]}"

    def edit(sheet):
        for number, (hidden, cells) in enumerate(rows, len(top) + 1):
            sheet.row_dimensions[number].hidden = hidden
            for column, (value, unit, how) in enumerate(cells, 3):
                cell = sheet.cell(number, column)
                cell.font = Font(strike=how == "struck")
                if how != "text":
                    cell.value, cell.number_format = value / 100, f'#,##0.00 "{unit}"'

    top = [*[[]] * gap, ["site", "plot", "a", "b", "c"]]
    rows = [(False, rows[0][1]), *rows]
    table = [*top, *(["Velmar", "7", *map(shown, cells)] for _, cells in rows)]
    if kind == "ods":
        xml = [*map(ods_row, top)]
        for hidden, cells in rows:
            styled = [('table:style-name="out"' * (c[2] == "struck"), shown(c)) for c in cells]
            xml.append(ods_row(["Velmar", 7, *styled], 'table:visibility="filter"' * hidden))
    body = (
        as_ods(xml) if kind == "ods" else as_csv(table) if kind == "csv" else as_xlsx(table, edit)
    )
    wanted = {}
    for number, (hidden, cells) in enumerate(rows, len(top) + 1):
        named = zip("abc", cells, strict=True)
        kept = [f"{name}: {shown(c)}" for name, c in named if kind == "csv" or c[2] != "struck"]
        if kind == "csv" or not hidden:
            place = "Counts, " * (kind != "csv") + f"row {number}"
            wanted[place] = "\t".join(["site: Velmar", "plot: 7", *kept])
    assert {p.place: p.text for p in cut(read(f"a.{kind}", body), len, 700, 50)} == wanted
