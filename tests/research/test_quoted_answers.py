"""Without a model: which quotation leads, how it is dated, and how a digest is laid out."""

import pytest

from tests.fakes.server import Reply
from tests.research.web import html
from tools.evidence.rank import Ranked
from tools.records.source import Passage
from tools.research.extract.dating import without_old_versions

QUESTION = "How many wardens does the Orrin fish lift have?"


def add(web, text, day=None):
    sections = {"Orrin fish lift": [text, f"Page {len(web.pages)} is kept by a glen society."]}
    head = f'<meta property="article:published_time" content="{day}">' if day else ""
    web.add(f"/{len(web.pages)}", sections, html(sections, head))


def opening(log):
    return next(line for line in log.report.splitlines()[1:] if line and line[0] != "#")


@pytest.mark.parametrize(("first", "second"), [(2015, 2021), (2021, 2015)])
def test_the_newer_answer_leads_and_each_has_its_date(run, bare_web, first, second):
    texts = {
        first: "The Orrin fish lift has 7 wardens on its staff.",
        second: "A team of 12 wardens looks after the Orrin fish lift.",
    }
    for year, text in texts.items():
        add(bare_web, text, f"{year}-03-01")
    assert opening(run(QUESTION)) == (
        f"*As of 2021:* “{texts[2021]}” [1] *As of 2015:* “{texts[2015]}” [2]"
    )


def test_a_fact_of_the_past_is_not_dated(run, bare_web):
    add(bare_web, "Mara Quill designed the Orrin fish lift for the board.", "2015-03-01")
    assert opening(run("Who designed the Orrin fish lift?")).startswith("“Mara Quill")


@pytest.mark.parametrize(("day", "label"), [("2009-03-03", "As of 2009"), (None, "Undated")])
def test_currently_never_passes_for_today(run, bare_web, day, label):
    text = "The Orrin fish lift is currently closed to salmon and visitors."
    add(bare_web, text, day)
    assert f"*{label}:* “{text}" in run("Orrin fish lift").report


def test_what_publishers_agree_on_leads(run, bare_web):
    add(bare_web, "The Orrin fish lift has 30 wardens in all.")
    add(bare_web, "Seven wardens are employed at the Orrin fish lift.")
    add(bare_web, "The staff of the Orrin fish lift numbers 7 wardens.")
    assert "30" not in opening(run(QUESTION))


def test_a_page_that_announces_a_change_is_quoted_for_the_new_value(run, bare_web):
    new = "So, beginning in 2016, the default depth of the Orrin fish lift has grown to 9 metres."
    old = "Since 2003 the default depth of the Orrin fish lift has been 4 metres."
    add(bare_web, f"{old} This was a fair choice then. But salmon need more. {new}")
    assert opening(run("What is the default depth of the Orrin fish lift?")) == f"“{new}” [1]"


def test_a_pages_own_history_is_no_vote_for_the_old_value(run, bare_web):
    new = "So, beginning in 2016, the default depth of the Orrin fish lift has grown to 9 metres."
    old = "The default depth of the Orrin fish lift has been 4 metres since 2003."
    add(bare_web, f"{old} This was a fair choice then. But salmon need more. {new}", "2016-03-29")
    add(bare_web, "The default depth of the Orrin fish lift is 4 metres.", "2010-05-02")
    log = run("What is the default depth of the Orrin fish lift?")
    assert opening(log).startswith(f"“{new}”")


@pytest.mark.parametrize(("question", "kept"), [("WAL size", "16"), ("WAL size in 9.6", "9.6")])
def test_one_version_of_a_page_is_quoted(question, kept):
    pages = {f"http://a.test/docs/{v}/wal": f"WAL, {v}" for v in ("9.6", "16", "12")}
    news = {"http://a.test/news/1/story": "A flood", "http://a.test/news/2/story": "A drought"}
    read = [Ranked(Passage(url, title, "The log holds 16 MB."), 1) for url, title in pages.items()]
    read += [Ranked(Passage(url, f"Bulletin {url[19]}", text), 1) for url, text in news.items()]
    left = [each.passage.url for each in without_old_versions(read, question)]
    assert left == [f"http://a.test/docs/{kept}/wal", *news]


def test_a_digest_opens_with_prose_and_lists_rows_under_their_own_heading(run, web):
    rows = [f"Gate {n} of the Orrin fish lift\tOpens for salmon at {n} o'clock" for n in "123"]
    rows[1] = "The flood gate of the Orrin fish lift\tStays shut unless the dam spills"
    rows[2] = "The service hatch of the Orrin fish lift\tLets divers clear weed and gravel"
    cells = "".join("<tr><td>{}</td><td>{}</td></tr>".format(*row.split("\t")) for row in rows)
    page = (
        "<title>Orrin fish lift gates</title><h1>Orrin fish lift gates</h1><h2>Opening times</h2>"
        f"<table><tr><th>Gate</th><th>Use</th></tr>{cells}</table>"
    )
    web.add("/gates", {"Orrin fish lift gates": rows}, Reply(f"<html>{page}</html>"))
    start, analysis = run().report.split("## Detailed analysis")
    assert " – " not in start
    section = analysis.split("### Opening times\n")[1].split("\n#")[0]
    assert all(f"\n- “{row.replace(chr(9), ' – ')}”" in section for row in rows)
