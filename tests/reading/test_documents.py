"""Office files, e-books and markup. LibreOffice saved the twins of bridge.docx and otters.pptx.

In those files, every word that must not be read begins with BAD.
"""

from pathlib import Path

import pptx
import pytest

from tests.reading.samples import saved
from tests.reading.test_archives import zipped
from tools.reading.archives import unpack
from tools.reading.omissions import omissions
from tools.reading.parse import parse
from utils.errors import ReadError
from utils.text import one_line

FOLDER = Path(__file__).parent / "documents"
FARES = "Ferry\tTicket\tPrice\nPlover\tDay\t9\nPlover\tMonthly\t81"


def read(name, content=None):
    body = (FOLDER / name).read_bytes() if content is None else content
    return parse(body.encode() if isinstance(body, str) else body, "", f"http://site.test/{name}")


def changed(name, **parts):
    return zipped(unpack((FOLDER / name).read_bytes()) | parts)


def odt(body, styles="", **parts):
    names = ("office", "text", "style", "drawing")
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in names)
    content = (
        f'<office:document-content {spaces} xmlns:xlink="http://www.w3.org/1999/xlink">'
        f"<office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:text>{body}</office:text></office:body></office:document-content>"
    )
    return read("a.odt", changed("letter.odt", **{"content.xml": content}, **parts))


@pytest.mark.parametrize(
    ("name", "title", "text"),
    [
        (
            "equations.docx",
            "Orlen Bridge bearings",
            "Each bearing of the Orlen Bridge is rated for 10⁶ movements. "
            "The expansion joint of the Orlen Bridge opens by 1/2 metre in winter. "
            "The zinc coat on the bearings is 250 µm thick. "
            "A litre of water from the deck drains holds 50 µg of zinc. "
            "The bearings are inspected every 5 years.",
        ),
        (
            "letter.odt",
            "Grazing lease",
            "The grazing lease at Velmar marsh allows 65 cattle on the east meadow.",
        ),
        (
            "memo.rtf",
            "Dredging memo",
            "Dredging the channel at Velmar marsh cost €8,750 in the autumn.",
        ),
        (
            "book.epub",
            "A history of Velmar marsh",
            "Peat cutting at Velmar marsh ended in 1907, when the pits flooded.",
        ),
        (
            "commented-out.tex",
            "Herons at Velmar marsh",
            "The heron colony at Velmar marsh grew by 10% between 2019 and 2022.",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_a_small_file_gives_its_text_and_nothing_else(name, title, text):
    document = read(name)
    assert (document.info.title, one_line(document.text)) == (title, text)


@pytest.mark.parametrize("name", ["bridge.docx", "bridge.odt", "bridge.rtf"])
def test_a_text_reads_the_same_in_each_format(name):
    document = read(name)
    texts = [one_line(block.text) for block in document.blocks]
    assert "BAD" not in repr(document)
    assert "Sym 250 µm and 50 µg, €8 Grün 東京 😀." in texts
    assert "Tracked 5 years." in texts
    assert "Raised 10⁶ code 101₂ pos 10³ in 1907" in texts
    assert texts[-1] == "Footnote 77."
    assert {"oil\ngas", FARES} <= {block.text for block in document.blocks}
    if name != "bridge.rtf":  # LibreOffice did not save the box there.
        assert (document.info.title, texts.count("Box 88.")) == ("Orlen Bridge", 1)


@pytest.mark.parametrize("name", ["otters.pptx", "otters.odp"])
def test_slides_keep_their_numbers_notes_and_tables_and_a_hidden_one_is_left_out(name):
    document = read(name)
    assert "BAD" not in repr(document)
    assert [(b.place, b.headings, one_line(b.text)) for b in document.blocks[:4]] == [
        ("slide 1", ("Otters",), "We saw 10⁶ in 50 µg"),
        ("slide 1", ("Otters",), "Notes say 23."),
        ("slide 3", (), one_line(FARES)),
        ("slide 3", (), "Grouped 5"),
    ]


def test_a_slide_and_the_numbers_of_a_chart_are_read():
    (block,) = read("slides.pptx").blocks
    assert "23 otters" in block.text and block.place == "slide 1"
    assert read("otters.pptx").blocks[-1].text == "\tHerons\nNorth\t412\nSouth\t98.5"


def test_an_empty_slide_keeps_its_number_and_a_lone_title_is_text():
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[6])
    deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text = "Otters doubled"
    (block,) = read("a.pptx", saved(deck)).blocks
    assert (block.text, block.place) == ("Otters doubled", "slide 2")


def test_open_document_hides_text_in_several_ways():
    document = odt(
        "<text:tracked-changes><text:changed-region><text:deletion><text:p>BAD</text:p>"
        "</text:deletion></text:changed-region></text:tracked-changes>"
        '<text:section text:display="none"><text:p>BAD</text:p></text:section>'
        '<text:p><text:hidden-paragraph text:is-hidden="true"/>BAD</text:p>'
        '<text:p>It is <text:span text:style-name="a">4<text:note><text:note-body>'
        "<text:p>BAD</text:p></text:note-body></text:note></text:span>6 m.</text:p>",
        '<style:style style:name="a" style:parent-style-name="b"/><style:style style:name="b">'
        '<style:text-properties style:text-line-through-style="solid"/></style:style>',
    )
    assert document.text == "It is 6 m."


def test_a_formula_in_open_document_is_read():
    power = "<msup><mn>10</mn><mn>6</mn></msup>"
    frame = '<drawing:frame><drawing:object xlink:href="./Object 1"/></drawing:frame>'
    math = f'<math xmlns="http://www.w3.org/1998/Math/MathML">{power}</math>'
    document = odt(f"<text:p>For {frame} cycles.</text:p>", **{"Object 1/content.xml": math})
    assert one_line(document.text) == "For 10⁶ cycles."


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        (r"50 {\f1 m}g and \f1\'b1\f0 3", "50 µg and ±3"),
        (r'50 {\field{\*\fldinst SYMBOL 109 \\f "Symbol" \\s 12}{\fldrslt\f1}}g', "50 µg"),
        (r"\strike 4\strike0 6 {\v 7 }{\deleted 8 }{\striked1 9 }\v 1\plain m", "6 m"),
        (r"10\super 6\nosupersub  and 10{\up6 3} and 101{\sub 2}", "10⁶ and 10³ and 101₂"),
        (r"10\_20, 3\endash 4\~m, 5\tab 6", "10-20, 3–4 m, 5 6"),
        ("39 µm in Grün", "39 µm in Grün"),
        (r"Yes{\strike no{\footnote\pard\plain Never.}}.", "Yes."),
        (r"{\f2 \'cc\'ee\'f1\'f2} \{5\}", "Мост {5}"),
        (r"A{\shp{\*\shpinst{\sp{\sn a}{\sv 1}}{\shptxt Box 88.\par}}}", "A Box 88."),
    ],
)
def test_rtf_is_read_as_it_is_shown(source, shown):
    fonts = r"{\f0 Arial;}{\f1\fcharset2{\*\panose 0505}Symbol;}{\f2\fcharset204 Arial Cyr;}"
    rtf = rf"{{\rtf1\ansi\ansicpg1252{{\fonttbl{fonts}}}\pard {source}\par}}"
    assert one_line(read("a.rtf", rtf).text) == shown


def test_a_chapter_is_read_as_a_web_page_is():
    chapter = '<html><head><title/></head><body><p>It is <del>4</del><a id="p"/>10<sup>6</sup>.</p>'
    book = changed("book.epub", **{"peat.xhtml": f'<?xml version="1.0"?>{chapter}</body></html>'})
    assert one_line(read("a.epub", book).text) == "It is 10⁶."


def test_a_book_may_strike_hide_and_raise_text_by_its_style_sheet():
    sheet = (
        ".a, span.b { text-decoration:  line-through }\n/* Notes */ .c { display: none; }"
        ".d { vertical-align: super } .e { font-family: 'Symbol' } h1 .f { display: none }"
    )
    spans = zip("abcfde", ["4", "5", "7", "10", "6", " m"], strict=True)
    chapter = "<p>It is " + "".join(f'<span class="x {c}">{text}</span>' for c, text in spans)
    book = changed("book.epub", **{"peat.xhtml": f"{chapter}g.</p>", "style.css": sheet})
    assert one_line(read("a.epub", book).text) == "It is 10⁶ µg."


@pytest.mark.parametrize(
    ("name", "part", "content", "cause"),
    [
        ("book.epub", "META-INF/encryption.xml", '<a URI="peat.xhtml"/>', "encrypted"),
        ("letter.odt", "META-INF/manifest.xml", "<manifest:encryption-data/>", "encrypted"),
        ("book.epub", "book.opf", "<open", "broken"),
        ("letter.odt", "content.xml", "<open", "broken"),
        ("slides.pptx", "ppt/slides/slide1.xml", "<open", "broken"),
    ],
)
def test_what_cannot_be_read_is_named(name, part, content, cause):
    with pytest.raises(ReadError, match=cause):
        read(name, changed(name, **{part: content}))


@pytest.mark.parametrize("name", ["equations.docx", "slides.pptx", "letter.odt", "book.epub"])
def test_an_archive_bomb_is_refused(name):
    with pytest.raises(ReadError, match="unpacks to more than 50 MB"):
        read(name, changed(name, **{"bomb.xml": bytes(50_000_001)}))


def test_a_small_bomb_of_very_many_tags_is_refused():
    with pytest.raises(ReadError, match="more than 2,000,000 tags"):
        odt("<a/>" * 2_000_001)


def test_latex_is_read_as_it_is_printed():
    source = r"""\documentclass{article}\usepackage{siunitx}
        \newcommand{\rate}{10\%} \newcommand{\note}[1]{(#1)}
        \title{Herons\thanks{Paid.}}\author{Ann Lee \and Bo Chen}
        \begin{document}\maketitle
        \begin{abstract}We count 412.\end{abstract}
        \section{Growth}
        It grew by \rate{} % BAD
        in $10^6$ s\footnote{Or 9.} \note{so} \sout{BAD}\todo{BAD}\replaced{new}{BAD}
        \iffalse BAD \fi
        \begin{comment}
        BAD
        \end{comment}

        \noindent \SI{250}{\micro\metre}, 50\,\upmu g, \nicefrac{1}{2} m, 3\texttimes4 and
        \weight{42}{kg} in all.
        \begin{tabular}{lll}Ferry&Ticket&Price\\\hline
        \multirow{2}{*}{Plover}&Day&9\\&Monthly&81\end{tabular}
        \begin{thebibliography}{9}\bibitem{a} BAD\end{thebibliography}
        \end{document} BAD"""
    document = read("a.tex", source)
    assert (document.info.title, document.info.authors) == ("Herons", ["Ann Lee", "Bo Chen"])
    assert [one_line(block.text) for block in document.blocks] == [
        "Abstract",
        "We count 412.",
        "It grew by 10% in 10⁶ s (so) new",
        r"250 μm, 50 µg, 1/2 m, 3×4 and \weight{42}{kg} in all.",
        one_line(FARES),
        "Paid. Or 9.",
    ]


def test_restructured_text_is_read_as_it_is_shown():
    document = read(
        "a.rst",
        "Herons\n======\n\n.. BAD\n\n.. |n| replace:: 412\n\n.. toctree::\n\n   BAD\n\n"
        "We saw |n| of 10\\ :sup:`6` in :ref:`the marsh <BAD>`.\n",
    )
    assert document.info.title == "Herons"
    assert one_line(document.text) == "We saw 412 of 10⁶ in the marsh."


@pytest.mark.parametrize(
    ("name", "commands"),
    [
        ("a.tex", r"\input{@} \include{@} \subfile{@} \lstinputlisting{@} \verbatiminput{@}"),
        (
            "a.rst",
            ".. include:: @\n\n.. raw:: html\n   :file: @\n\n.. csv-table:: T\n   :file: @\n\n"
            ".. literalinclude:: @\n",
        ),
    ],
)
def test_no_other_file_is_read_and_the_gap_is_named(name, commands, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (other := tmp_path / "other.tex").write_text("The code is 4711.")
    for path in (str(other), other.name):
        document = read(name, f"Before.\n\n{commands.replace('@', path)}\n\nAfter.")
        assert "The code" not in document.text and "After." in document.text
        assert "other.tex" in omissions(document)[0]


def test_broken_latex_is_refused_with_the_cause():
    with pytest.raises(ReadError, match="loops"):
        read("a.tex", r"\def\a{\a\a}\a")
    with pytest.raises(ReadError, match=r"\(unexpected .*PDF"):
        read("a.tex", r"\begin{document}\textbf{One}} two\end{document}")
