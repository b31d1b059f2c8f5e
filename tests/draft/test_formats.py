"""Every format gives the same sentences, each with its place."""

import json
from xml.sax.saxutils import escape
from zipfile import ZipFile

import docx
import pytest
import typst
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn

from tests.export.reports import lighthouses
from tools.drafts.check import check_draft
from tools.drafts.manuscript import load
from tools.drafts.sentences import draft_sentences
from tools.export.formats import format_named, render
from utils.control import Control
from utils.errors import UsageError

A, DOI = "https://a.example/page", "https://doi.org/10.5555/iron"
BY = 'w:author="Bo" w:id="9"'


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def field(code, shown):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end")
    )
    halves = (
        f"<w:r><w:instrText>{escape(half)}</w:instrText></w:r>" for half in (code[:40], code[40:])
    )
    return begin + "".join(halves) + separate + run(shown) + end


@pytest.fixture
def word(tmp_path):
    file = docx.Document()
    item = {
        "title": "Iron",
        "DOI": "10.5555/iron",
        "author": [{"family": "Lee"}],
        "issued": {"date-parts": [[2020]]},
    }
    zotero = f"ADDIN ZOTERO_ITEM CSL_CITATION {json.dumps({'citationItems': [{'itemData': item}]})}"
    endnote = (
        "ADDIN EN.CITE <EndNote><Cite><record><titles><title>Iron</title></titles>"
        "<dates><year>2020</year>"
        "</dates><electronic-resource-num>10.5555/iron</electronic-resource-num></record></Cite></EndNote>"
    )
    link = file.part.relate_to(A, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
    texts = enumerate((f"See {A}.", "Ibid., 4."), 2)
    notes = "".join(f'<w:footnote w:id="{n}"><w:p>{run(t)}</w:p></w:footnote>' for n, t in texts)
    notes = f"<w:footnotes {nsdecls('w')}>{notes}</w:footnotes>"
    part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, notes.encode())
    file.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    raised = '<w:vertAlign w:val="superscript"/>'
    file.add_heading("Towers")
    for xml in (
        run("The to")
        + run("wer is ", "<w:b/>")
        + f"<w:del {BY}><w:r><w:delText>not </w:delText></w:r></w:del>"
        + f"<w:ins {BY}>{run('very ')}</w:ins>"
        + run("hidden ", "<w:vanish/>")
        + run("tall ")
        + field(zotero, "(Lee, 2020)")
        + run(". Bells ring there at noon. It rusts")
        + field(endnote, " [7]")
        + run("."),
        "<w:r><w:lastRenderedPageBreak/></w:r>"
        + run("It covers 9 m")
        + run("2", raised)
        + run(" of ground.")
        + run("1", raised)
        + run(" It ")
        + f'<w:hyperlink r:id="{link}">{run("leans")}</w:hyperlink>'
        + run(". It sways.")
        + '<w:r><w:footnoteReference w:id="2"/></w:r>'
        + run(" It hums.")
        + '<w:r><w:footnoteReference w:id="3"/></w:r>',
    ):
        file.element.body.insert(-1, parse_xml(f"<w:p {nsdecls('w', 'r')}>{xml}</w:p>"))
    file.add_comment(file.paragraphs[1].runs[0], "Mine.", author="Bo")
    for row, texts in zip(
        file.add_table(2, 2).rows, (("Name", "Height"), ("Spire", "30 m [1]")), strict=True
    ):
        row.cells[0].text, row.cells[1].text = texts
    file.add_heading("References")
    file.add_paragraph(f"Roy P. Ground. Soil. 2019. {A}", "List Number")
    file.save(path := tmp_path / "draft.docx")
    return path


@pytest.fixture
def read(shared_reader):
    def sentences(path):
        draft = load(path, shared_reader, Control())
        draft = getattr(draft, "manuscript", draft)
        found = draft_sentences(draft.markdown)
        places = draft.locate([s.text.removeprefix(s.frame) for s in found])
        return [
            (s.text, [c.problem or c.url for c in s.cited], str(place))
            for s, (place, *_) in zip(found, places, strict=True)
        ]

    return sentences


def test_word_as_it_is_saved(read, word):
    first, second = "“Towers”, paragraph 1, page 1", "“Towers”, paragraph 2, page 2"
    assert read(word) == [
        ("The tower is very tall.", [DOI], first),
        ("Bells ring there at noon.", [], first),
        ("It rusts.", [DOI], first),
        ("It covers 9 m^2 of ground.", [A], second),
        *((f"It {verb}.", [A], second) for verb in ("leans", "sways", "hums")),
        ("Spire, Height: 30 m", [A], "“Towers”, paragraph 3, page 2"),
    ]


def test_the_copy_has_a_comment_on_each_sentence_and_loses_nothing(
    build, word, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    parts, before = build(use_web=False), word.read_bytes()
    names = [check_draft(parts, word, Control()).commented_copy for _ in range(2)]
    assert names == ["draft-checked.docx", "draft-checked-2.docx"]
    copy, anchored, opened = docx.Document(names[0]), {}, set()
    for each in copy.element.iter():
        if each.tag in (qn("w:commentRangeStart"), qn("w:commentRangeEnd")):
            opened ^= {int(each.get(qn("w:id")))}
        for number in opened if each.tag == qn("w:t") else ():
            anchored[number] = anchored.get(number, "") + (each.text or "")
    assert list(anchored.values()) == [
        *("The to", "The tower is very hidden tall (Lee, 2020).", "Bells ring there at noon."),
        *(
            "It rusts [7].",
            "It covers 9 m2 of ground.1",
            "It leans.",
            "It sways.",
            "It hums.",
            "30 m [1]",
        ),
    ]
    assert [(c.author, c.text[:8]) for c in copy.comments][:3] == [
        ("Bo", "Mine."),
        ("Footnote", "Unreacha"),
        ("Footnote", "Uncited."),
    ]
    for path in (
        "//w:t/text()",
        "//w:ins//w:t/text()",
        "//w:delText/text()",
        "//w:instrText/text()",
        "//w:r[w:rPr/w:b]/w:t/text()",
    ):
        assert "".join(copy.element.xpath(path)) == "".join(docx.Document(word).element.xpath(path))
    assert "word/footnotes.xml" in ZipFile(names[0]).namelist()
    (link := tmp_path / "link.docx").symlink_to(word)
    with pytest.raises(UsageError, match="the draft itself"):
        check_draft(parts, word, Control(), output=link)
    assert word.read_bytes() == before


def test_the_copy_has_no_text_of_a_file_that_the_draft_does_not_cite(build, tmp_path):
    (notes := tmp_path / "notes.md").write_text("# Kestrel\n\nThe tower is 48 metres tall.")
    file = docx.Document()
    file.add_paragraph("The tower is 84 metres tall.")
    file.save(path := tmp_path / "memo.docx")
    checked = check_draft(build(docs=[notes]), path, Control(), output=tmp_path)
    assert checked.claims[0].citations[0].quote == "The tower is 48 metres tall."
    assert [comment.text for comment in docx.Document(checked.commented_copy).comments] == [
        "Contradicted. It cites no source. notes.md says otherwise.\nSource: notes.md"
    ]


def test_latex_with_its_files(read, tmp_path):
    (tmp_path / "refs.bib").write_text(
        '@article{lee_20, author={L{\\"e}e, Kim and Roy, P.}, title={Iron}, year=2020,'
        " doi={10.5555/iron}}"
    )
    (tmp_path / "part.tex").write_text("\nIt rusts \\parencite[see][4]{lee_20,gone}.\\input{main}")
    (main := tmp_path / "main.tex").write_text(
        "\\documentclass{article}\\addbibresource{refs.bib}\n\\begin{document}\\section{Towers}\n"
        "% It is old \\cite{lee_20}.\n\\citet{lee_20} found that 5\\% of\n% \\input{gone}\n"
        f"towers \\emph{{lean}}. It sways.\\footnote{{See \\url{{{A}}}.}}\n\\input{{part}}\n"
        "It hums~\\cite{roy}.\n\\begin{thebibliography}{9}\n"
        f"\\bibitem[Roy(2019)]{{roy}} P. Roy. \\newblock Ground. \\url{{{A}}}\n"
        "\\end{thebibliography}\\end{document}"
    )
    assert read(main) == [
        ("Lëe et al. (2020) found that 5% of towers lean.", [DOI], "line 4"),
        ("It sways.", [A], "line 6"),
        (
            "It rusts.",
            [DOI, "The key “gone” has no entry in the bibliography."],
            "part.tex, line 2",
        ),
        ("It hums.", [A], "line 8"),
    ]


def test_a_pdf_with_its_reference_list(read, tmp_path):
    (path := tmp_path / "draft.pdf").write_bytes(
        typst.compile(
            f"""= Towers\nThe tower is tall (Lee, 2020).\n#pagebreak()\nIt rusts at sea (Roy, 2019).
= References\n#set par(hanging-indent: 2em, spacing: 0.65em)
Lee, K. (2020). Iron in the towers of the northern coast, and what became of it. Metals, 3(1), 1–9.
{DOI}\n\nRoy, P. (2019). Ground. {A}""".encode()
        )
    )
    assert read(path) == [
        ("The tower is tall.", [DOI], "page 1"),
        ("It rusts at sea.", [A], "page 2"),
    ]


def test_lines_of_markdown(read, tmp_path):
    (path := tmp_path / "draft.md").write_bytes(
        b"---\r\ntitle: T\r\n---\r\n# It leans\r\n\r\n"
        b"It is tall. The old\r\n*tower* leans.\r\nIt is tall."
    )
    assert [place for *_, place in read(path)] == ["line 6", "line 6", "line 8"]


@pytest.mark.parametrize("ending", ["md", "docx", "pdf"])
def test_a_report_of_our_own_in_any_export(read, tmp_path, ending):
    (path := tmp_path / f"report.{ending}").write_bytes(
        render(lighthouses(), format_named(ending)).content
    )
    lens, lamps = "https://lamps.example/lenses", "https://lamps.example/range.pdf"
    file = ["The entry for [3] has no address."]
    assert [found[:2] for found in read(path)] == [
        ("A lens gathers the light into a beam.", [lens]),
        ("LED lamps reach 24 miles.", [lamps]),
        ("So small lamps will do.", [lens, lamps]),
        ("Keepers liked the change.", []),
        ("LED lamps reach 24 miles.", [lamps]),
        ("The lamp was lit at dusk.", file),
        ("It burned until dawn.", file),
    ]
