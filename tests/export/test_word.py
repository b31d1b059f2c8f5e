"""The Word file, by its XML."""

import io

import docx
import pytest

from tests.export.reports import (
    CHINESE,
    CODE,
    HOSTILE,
    LIMIT,
    RUSSIAN,
    STOP,
    Writer,
    hostile,
    lighthouses,
    manual,
    paragraph,
)
from tools.export.docx import render


def opened(log):
    return docx.Document(io.BytesIO(render(log).content))


def addresses(file):
    return [link.target_ref for link in file.part.rels.values() if link.is_external]


@pytest.fixture(scope="module")
def file():
    return opened(lighthouses())


def test_it_is_built_of_styles_that_exist(file):
    used = file.element.xpath("//w:pStyle/@w:val | //w:rStyle/@w:val | //w:tblStyle/@w:val")
    assert set(used) <= {style.style_id for style in file.styles}
    styles = {each.text: each.style.name for each in file.paragraphs}
    assert styles[file.core_properties.title] == "Title"
    assert (styles["References"], styles["At night"]) == ("Heading 1", "Heading 2")
    assert styles[STOP] == styles[LIMIT] == "List Bullet"
    assert styles["LED lamps were seen from 24 miles."] == "Quote"
    assert any(text.endswith("Confidence: medium (one source).") for text in styles)


def test_tables_repeat_their_header_and_pages_are_numbered(file):
    (table,) = file.tables
    assert [cell.text for cell in table.rows[0].cells] == ["Paper", "Design", "Result"]
    assert len(file.element.xpath("//w:tblHeader")) == 1
    footer = file.sections[0].footer.paragraphs[0]
    assert footer._p.xpath(".//w:instrText/text()") == ["PAGE", "NUMPAGES"]


def test_citations_jump_to_references_and_passages_link_to_their_place(file):
    bookmarks = file.element.xpath("//w:bookmarkStart/@w:name")
    assert bookmarks == ["source_1", "source_2", "source_3"]
    assert set(file.element.xpath("//w:hyperlink/@w:anchor")) == set(bookmarks)
    assert "https://lamps.example/range.pdf#page=9" in addresses(file)


def test_hostile_text_stays_text():
    file = opened(hostile())
    text = "\n".join(each.text for each in file.paragraphs)
    assert all(each in text for each in (*HOSTILE[:4], CHINESE, RUSSIAN))
    assert all(address.startswith("https://") for address in addresses(file))


def test_each_stretch_has_its_own_direction():
    w, lines = Writer(), ("The word منارة كبيرة means tower.", "تومض المنارة LED 20 كل عشر ثوان.")
    file = opened(w.log("Words", [w.part("summary", *map(paragraph, lines))]))
    english, arabic = file.paragraphs[3:5]
    assert [run.text for run in english.runs if run.font.rtl] == ["منارة كبيرة"]
    assert [run.text for run in arabic.runs if not run.font.rtl] == ["LED 20"]
    assert [bool(each._p.xpath("w:pPr/w:bidi")) for each in (english, arabic)] == [False, True]


def test_each_list_of_steps_counts_from_its_start_and_code_is_kept():
    file = opened(manual())
    numbering = file.part.numbering_part.element
    counters = file.element.xpath("//w:p[w:pPr/w:pStyle/@w:val='ListNumber']//w:numId/@w:val")
    starts = [numbering.xpath(f"w:num[@w:numId={n}]//w:startOverride/@w:val") for n in counters]
    assert starts == [["1"], ["1"], ["3"]]
    assert counters[0] == counters[1]
    code = [each.text for each in file.paragraphs if each.style.name == "Code Block"]
    assert code == [CODE.expandtabs(4)]
    assert "lampctl --on" in file.element.xpath("//w:r[.//w:rFonts/@w:ascii='Consolas']/w:t/text()")
