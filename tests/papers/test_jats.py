from tests.papers.replies import jats
from tools.search.papers.jats import read_article
from utils.http import Reply


def read(xml):
    return [(b.headings, b.kind, b.text) for b in read_article(Reply(200, {}, xml.encode()))]


def test_sections_give_heading_paths_and_the_bibliography_is_left_out():
    xml = jats(
        front="<abstract><sec><title>Aim</title><p>To watch.</p></sec></abstract>",
        body="""<sec><label>1</label><title>Methods</title><sec><title>Owls</title>
        <p>We saw 10<sup>6</sup> <italic>Tyto</italic>s<!-- no --> [<xref>3</xref>]:<list>
        <list-item><p>old</p></list-item><list-item><p>young</p></list-item></list>in all.</p>
        <code>a = 1\n  b</code></sec></sec><sec><title>References</title><p>Bubo.</p></sec>""",
        back="<back><ack><p>Thanks.</p></ack><ref-list><ref>Strix.</ref></ref-list></back>",
    )
    path = ("Methods", "Owls")
    assert read(xml) == [
        (("Abstract", "Aim"), "paragraph", "To watch."),
        (path, "paragraph", "We saw 10\u20006 Tytos [3]:"),
        (path, "list", "old\nyoung"),
        (path, "paragraph", "in all."),
        (path, "code", "a = 1\n  b"),
    ]


def test_a_manuscripts_table_is_found_at_the_back_and_its_columns_line_up():
    table = """<table-wrap><label>Table 1</label><caption><title>Sleep.</title><p>In hours.</p>
    </caption><table><tr><th rowspan="2">Owl</th><th colspan="2">Hours</th></tr>
    <tr><th>Day</th><th>Night</th></tr><tr><td>Barn</td><td>9</td><td>1</td></tr></table>
    <table-wrap-foot><fn><p>Means.</p></fn></table-wrap-foot></table-wrap>"""
    assert read(jats(back=f"<back><sec><p>No funding.</p>{table}</sec></back>"))[1:] == [
        (("Table 1",), "paragraph", "Sleep. In hours."),
        (("Table 1",), "table", "Owl\tHours\n\tDay\tNight\nBarn\t9\t1"),
        (("Table 1",), "paragraph", "Means."),
    ]


def test_a_formula_is_read_once():
    forms = r"<tex-math>\documentclass{minimal} $x$</tex-math><math><mi>x</mi></math>"
    xml = jats(f"<p>Let <inline-formula><alternatives>{forms}</alternatives></inline-formula>.</p>")
    assert read(xml)[0][2] == "Let x."


def test_an_entity_never_brings_in_a_file(tmp_path):
    private = tmp_path / "private.txt"
    private.write_text("private words")
    doctype = f'<!DOCTYPE article SYSTEM "absent.dtd" [<!ENTITY own SYSTEM "{private.as_uri()}">]>'
    assert read(doctype + jats("<p>&alpha; &own;</p>"))[0][2] == "α &own;"


def test_an_article_without_a_body_is_no_full_text():
    assert read(jats(body="", front="<abstract><p>Only this.</p></abstract>")) == []
    assert read("<pmc-articleset><error>Unknown id</error></pmc-articleset>") == []
