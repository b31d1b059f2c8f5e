"""Citation styles and clean copies, in each format."""

import io
import zipfile
from pathlib import Path

import pypdfium2 as pdfium
import pytest
from lxml import etree
from lxml.html import fromstring

from tests.export.reports import (
    HOSTILE,
    STOP,
    Writer,
    free_form,
    hostile,
    items,
    lighthouses,
    manual,
    on,
    paragraph,
    released,
)
from tests.fakes.server import Reply
from tools.export.formats import FORMATS, render
from tools.export.styles import Copy, style_named
from tools.records.log import Failure, Removal, ResearchLog
from tools.records.log_store import read_log
from tools.records.report import Section, Text
from tools.research.report.limitations import failure_lines
from utils.errors import UsageError

W = {"w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main"}
STYLE = '<style xmlns="http://purl.org/net/xbiblio/csl" version="1.0" class="in-text">{}</style>'
LOOP = '<text macro="a"/>'
TITLES = '<citation><layout prefix="«" suffix="»"><text variable="title"/></layout></citation>'


def made(log, format, style=None, clean=False):
    return render(log, FORMATS[format], Copy(style and style_named(style), clean))


def markdown(log, style=None, clean=False):
    return made(log, "md", style, clean).content.decode().replace("\xa0", " ")


def all_text(content):
    """Whatever a file holds, shown or not."""
    if content.startswith(b"%PDF"):
        return " ".join(
            page.get_textpage().get_text_range() for page in pdfium.PdfDocument(content)
        )
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as file:
            return " ".join(file.read(name).decode(errors="replace") for name in file.namelist())
    return content.decode()


def article(**changes):
    w = Writer()
    known = {"kind": "paper", "venue": "Lancet (London, England)", "year": 2021}
    known |= {"volume": "12", "issue": "3", "pages": "110-119", "date": "2021-05-06"}
    known |= {"authors": ["Tyto AB", "Blue Lamp"], "organisations": ["Blue Lamp"]}
    paper = w.source("https://doi.org/10.5/a", "Owls: a trial", doi="10.5/a", **known | changes)
    return w.log("Owls", [w.part("summary", paragraph(w.say("Owls sleep.", on(paper, "Zz", 112))))])


@pytest.mark.parametrize(
    ("style", "cited", "listed"),
    [
        (
            "APA",
            "Owls sleep (Tyto & Blue Lamp, 2021, p. 112).",
            "Tyto, A. B., & Blue Lamp. (2021). Owls: a trial. *Lancet*, *12*(3), 110–119.",
        ),
        (
            "Vancouver",
            "Owls sleep (1).",
            "1. Tyto AB, Blue Lamp. Owls: a trial. Lancet. 2021 May 6;12(3):110–9.",
        ),
        ("ieee", r"Owls sleep \[1, p. 112\].", "[1] A. B. Tyto and Blue Lamp, “Owls: a trial,”"),
        ("nature", "Owls sleep.<sup>1</sup>", "*Lancet* **12**, 110–119 (2021)."),
        ("Chicago", "Owls sleep.[^1]", "*Lancet* 12, no. 3 (2021): 112,"),
        ("chicago author-date", "Owls sleep (Tyto and Blue Lamp 2021, 112).", "12 (3): 110–19."),
        ("JAMA", "Owls sleep.<sup>1(p112)</sup>", "*Lancet*. 2021;12(3):110-119."),
    ],
)
def test_a_style_words_the_citation_and_the_reference(style, cited, listed):
    text = markdown(article(), style)
    assert cited in text
    assert listed in text


def test_an_article_without_a_volume_is_not_called_a_preprint():
    assert "Preprint" not in markdown(article(volume=None, issue=None, pages=None), "harvard")


def test_citations_stand_where_a_writer_would_put_them():
    text = markdown(free_form(), "apa")
    assert (
        "LED lamps cost less. They are made in the U.S. (Lights Board, 2024). Keepers call them "
        "“dull” (a vendor; Tyto & Strix, 2025). Gulls avoid them. "
        "*(not confirmed)*"
    ) in text
    assert text.partition("## References\n\n")[2].split("\n\n") == [
        "Lights Board. (2024). *Costs*. <https://board.example/costs>",
        "Tyto, A., & Strix, B. (2025, March 4). *LED lamps arrive*. Coast News. "
        "<https://www.coastnews.example/led>\n",
    ]
    text = markdown(lighthouses(), "apa")
    assert "will do (see lamps.example, n.d.; van der Example et al., 2021, p. 7)." in text
    assert "Retrieved January 2, 2026, from <https://lamps.example/lenses>" in text
    assert "| van der Example et al. (2021) | Survey |" in text
    assert "From “flash.py”<sup>2</sup>" in markdown(manual(), "nature")


@pytest.mark.parametrize(
    ("style", "cited"),
    [
        ("vancouver", "will do (see 1,2)."),
        ("ieee", r"will do (see [1], \[2, p. 7\])."),
        ("chicago", "[^3]: See lamps.example, “How Lenses Work”; van der Example"),
    ],
)
def test_a_conclusion_cites_its_sources_with_see(style, cited):
    text = markdown(lighthouses(), style, clean=True)
    assert (cited in text, "inference" in text) == (True, False)


@pytest.mark.parametrize(
    ("host", "title", "listed"),
    [
        ("news.bbc.co.uk", "Owls - BBC", "BBC. (n.d.). *Owls*."),
        ("news.bbc.co.uk", "Owls - News", "news.bbc.co.uk. (n.d.). *Owls - News*."),
        ("owl.example", "Nests | The Owl", "owl.example. (n.d.). *Nests*."),
        ("owl.example", "Nests | OWL ’s real. They may see", "owl.example. (n.d.). *Nests*."),
        ("owl.example", "Nests - Owl care", "owl.example. (n.d.). *Nests - Owl care*."),
    ],
)
def test_a_title_names_the_author_only_if_it_spells_the_host(host, title, listed):
    w = Writer()
    said = w.say("Owls sleep.", on(w.source(f"https://{host}/a", title), "Zz"))
    assert listed in markdown(w.log("Owls", [w.part("summary", paragraph(said))]), "apa")


@pytest.mark.parametrize(
    ("words", "title"),
    [
        ("APA 7th edition", "APA Style 7th edition"),
        ("APA6", "APA Style 6th edition"),
        ("Chicago with footnotes and a bibliography", "18th edition (notes and bibliography)"),
        ("Chicago Manual of Style, 17th edition", "17th edition (notes and bibliography)"),
        ("Chicago author-date style", "18th edition (author-date)"),
        ("Vancouver references", "(citation-sequence)"),
        ("the Harvard system", "(author-date/Harvard)"),
        ("in the style of The Lancet", "The Lancet"),
    ],
)
def test_a_style_is_named_in_everyday_words(words, title):
    assert style_named(words).title.endswith(title)


@pytest.mark.parametrize(
    ("words", "error"),
    [
        ("banana", "no citation style “banana”"),
        ("APA 8", "no citation style “APA 8”"),
        ("Journal of Banana Science", "no citation style"),
        ("APA or Vancouver", "could be apa or vancouver"),
    ],
)
def test_words_that_name_no_one_style_are_refused(words, error):
    with pytest.raises(UsageError, match=error):
        style_named(words)


def test_the_language_of_the_report_picks_the_locale():
    log = article()
    log.tree = log.tree.model_copy(update={"language": "de"})
    assert "(Tyto & Blue Lamp, 2021, S. 112)." in markdown(log, "apa")


def test_numbers_have_no_gaps_and_the_appendix_follows_them():
    page = fromstring(made(free_form(), "html", "ieee").content.decode())
    assert page.xpath("//ol[@class='references']/li/@data-label") == ["[1]", "[2]"]
    marks = page.xpath("//p[@class='origin']/a[@class='mark']")
    assert {(mark.text, mark.get("href")) for mark in marks} == {
        ("[1]", "#source-2"),
        ("[2]", "#source-4"),
    }


def test_word_has_real_footnotes_with_short_forms():
    with zipfile.ZipFile(io.BytesIO(made(free_form(), "docx", "chicago").content)) as file:
        body, notes = (etree.XML(file.read(f"word/{n}.xml")) for n in ("document", "footnotes"))
        assert b"https://board.example/costs" in file.read("word/_rels/footnotes.xml.rels")
    ids = body.xpath("//w:footnoteReference/@w:id", namespaces=W)
    texts = [notes.xpath(f"string(w:footnote[@w:id={n}])", namespaces=W) for n in ids]
    assert texts[1:] == [
        " Lights Board, “Costs,” 2024, https://board.example/costs.",
        " Tyto and Strix, “LED Lamps Arrive.”",
        " Lights Board, “Costs.”",
    ]


@pytest.mark.parametrize("format", ["html", "pdf", "pptx"])
def test_the_other_formats_have_the_notes_too(format):
    assert "Tyto and Strix, “LED" in all_text(made(free_form(), format, "chicago").content)


def test_titles_and_names_stay_text_in_a_style():
    page = fromstring(made(hostile(), "html", "chicago").content.decode())
    assert not page.xpath("//script | //img | //a[starts-with(@href, 'javascript')]")
    assert HOSTILE[0] in page.xpath("string(//ol[@class='notes'])")


def test_a_format_without_citations_says_that_it_has_no_style():
    (warning,) = made(article(), "ris", "apa").warnings
    assert warning.startswith("The style apa was not applied: ris has no citation style.")


def test_an_unknown_style_is_named_with_the_nearest():
    with pytest.raises(UsageError, match=r"“vancuver”\. The nearest are vancouver,"):
        style_named("vancuver")


@pytest.mark.parametrize(
    ("xml", "cause"),
    [
        (None, "no style file"),
        ("<style", "its XML is broken"),
        ("<html/>", "no <citation>"),
        (STYLE.format('<citation><layout><text macro="who"/></layout></citation>'), "who"),
        (
            STYLE.format(
                f'<macro name="a">{LOOP}</macro><citation><layout>{LOOP}</layout></citation>'
            ),
            "cannot be used",
        ),
    ],
)
def test_a_broken_style_file_names_the_cause(tmp_path, xml, cause):
    if xml:
        (tmp_path / "house.csl").write_text(xml)
    with pytest.raises(UsageError, match=rf"(?s)(?=.*house\.csl).*{cause}"):
        markdown(article(), str(tmp_path / "house.csl"))


def test_a_style_file_is_used_and_nothing_that_it_names_is_fetched(tmp_path, serve):
    server, file = serve({"/apa": Reply(STYLE.format(TITLES))}), tmp_path / "house.csl"
    link = f'<link rel="independent-parent" href="{server.url}/apa"/>'
    others = f'<link rel="template" href="{server.url}/apa"/><id>{server.url}/apa</id>'
    doctype = f'<!DOCTYPE style SYSTEM "{server.url}/apa">'
    file.write_text(doctype + STYLE.format(f"<info>{others}</info>{TITLES}"))
    assert "Owls sleep «Owls: a trial»." in markdown(article(), str(file))
    for xml in (f"<info>{link}</info>", f'<info xmlns="">{link}</info>{TITLES}'):
        file.write_text(STYLE.format(xml))
        assert "(Tyto & Blue Lamp, 2021, p. 112)" in markdown(article(), str(file))
    file.write_text(STYLE.format(f"<info>{link.replace('/apa', '/apa/house-apa')}</info>"))
    with pytest.raises(UsageError, match="only points to"):
        style_named(str(file))
    assert not server.requests


def test_a_clean_copy_ends_a_line_at_its_remark_on_the_run():
    log = article()
    failed = failure_lines([Failure(stage="read", target="https://a.example/", reason="Slow")])
    notice = (Text(text="Sources may be missing."), Text(text=" See below.", remark=True))
    doubts = Section(role="limitations", heading="Doubts", blocks=(items(notice, *failed),))
    log.tree = log.tree.model_copy(update={"sections": (log.tree.sections[0], doubts)})
    rendered = made(log, "md", clean=True)
    assert rendered.content.endswith(b"## Doubts\n\n- Sources may be missing.\n")
    assert rendered.warnings == ()


def test_a_brief_of_300_words_has_its_text_and_notes_on_one_page():
    w, sections = Writer(), []
    for n in range(6):
        page = w.source(f"https://lamps.example/{n}", "What the keepers of the coast have seen")
        said = (w.say("The lamp was seen. " * 6 + "Yes.", on(page, "Zz", p)) for p in (1, 2))
        sections.append(Section(role="other", heading=f"Part {n}", blocks=(items(*said),)))
    first = pdfium.PdfDocument(made(w.log("Lamps", sections), "pdf", "chicago", True).content)[0]
    assert first.get_textpage().get_text_range().count("Yes.") == 12


@pytest.mark.parametrize("style", ["apa", "vancouver", "chicago"])
def test_a_log_of_the_first_release_exports_in_each_kind_of_style(style):
    log = read_log(min(Path(__file__).parents[1].glob("continuity/format_1/research_logs/*.json")))
    text = markdown(log, style, clean=True)
    assert log.sources[0].url in text.partition("## References")[2]
    assert " [1]" not in text


@pytest.mark.parametrize("format", [name for name in FORMATS if name not in ("png", "svg")])
def test_a_clean_copy_holds_nothing_of_what_it_leaves_out(format):
    log = lighthouses()
    log.removed = [Removal(text="Gulls are spies.", reason="contradicted")]
    rendered = made(log, format, clean=True)
    assert rendered.warnings == ("Left out as not confirmed: “Keepers liked the change.”",)
    text = all_text(rendered.content)
    assert ("The range of LED lamps" if format == "csv" else "How lenses work") in text
    for gone in (
        "Keepers liked",
        "Gulls",
        "Read and not",
        "qwen3",
        "Appendix",
        STOP[:24],
        " read<",
    ):
        assert gone not in text


def test_a_clean_copy_is_numbered_anew_and_keeps_what_a_reader_needs():
    log = ResearchLog.model_validate_json(made(free_form(), "json", clean=True).content)
    assert [(source.n, source.title[:5]) for source in log.sources] == [(1, "LED l"), (2, "Costs")]
    assert "| LED | Ten years [2] |\n\n" in log.report
    assert ("Forty towers" in log.report, "read again" in log.report) == (True, False)
    assert "*(see [1][2] (p. 7))*" in markdown(lighthouses(), clean=True)
    text = markdown(released(), clean=True)
    assert ("Retracted, and not used" in text, "Fallback" in text) == (True, False)
    with pytest.raises(UsageError, match="no clean copy"):
        made(released(), "png", clean=True)


def test_references_have_the_publisher_the_day_and_the_pages():
    log = article(publisher="Owl Press")
    assert "Lancet (London, England) 12(3):110-119, 2021-05-06." in log.report
    ris, bib = (made(log, name).content.decode() for name in ("ris", "bib"))
    assert "AU  - Tyto, A. B.\r\nAU  - Blue Lamp\r\n" in ris
    assert "PB  - Owl Press\r\nPY  - 2021\r\nDA  - 2021/05/06\r\nVL  - 12\r\nIS  - 3\r\n" in ris
    assert "SP  - 110\r\nEP  - 119" in ris
    for field in ("{Tyto, A. B. and {Blue Lamp}}", "{Owl Press}", "{2021-05-06}", "{110--119}"):
        assert field in bib
    assert "T2  - Lights Board\r\nPB  - Lights Board" in made(free_form(), "ris").content.decode()
