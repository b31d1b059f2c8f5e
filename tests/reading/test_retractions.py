import pytest

from tests.reading.samples import Pdf, sentences
from tools.reading.parse import parse

TITLE = "Reed tea and blood pressure"
CLAIM = "<p>Reed tea lowered blood pressure by 19 percent in the wardens of Velmar marsh.</p>"
PAPER = f'<meta name="citation_title" content="{TITLE}">'
PAPER += '<meta name="citation_journal_title" content="Marsh Medicine">'
NOTICE = "<p>This article has been retracted. Its measurements could not be traced.</p>"


def read(title=TITLE, heading=None, head="", above="", top="", bottom=""):
    body = f"{above}<article><h1>{heading or title}</h1>{top}{CLAIM * 4}{bottom}</article>"
    page = f"<html><head><title>{title}</title>{head}</head><body>{body}</body></html>"
    return parse(page.encode(), "text/html; charset=utf-8", "https://marsh.example/tea").info


@pytest.mark.parametrize(
    "signs",
    [
        {"title": f"RETRACTED: {TITLE}", "head": PAPER},
        {"title": f"Retracted: {TITLE}", "head": PAPER},
        {"heading": f"RETRACTED ARTICLE: {TITLE}"},
        {"top": NOTICE},
        {"above": f'<div role="alert">{NOTICE}</div>'},
        {"top": "<p>The Editors have retracted this article because of its figures.</p>"},
        {"top": "<p>The Editor-in-Chief has retracted this article.</p>"},
        {"top": "<p>We, the authors, have withdrawn this paper.</p>"},
        {"top": "<p>The authors have withdrawn their manuscript.</p>"},
        {"top": "<p>Editor's note: This story has been retracted.</p>"},
        {"top": "<p>Please note that the above article has been retracted.</p>"},
        {"top": "<p>This guidance was withdrawn on 5 May 2021.</p>"},
        {"top": "<p>Retracted</p>"},
        {"top": "<p>This paper has been withdrawn by Ann Lee</p>"},
        {"head": PAPER, "top": f"{CLAIM}<p>12 May 2020 This article has been retracted.</p>"},
        {"head": '<meta name="dc.type" content="Retracted Publication">'},
        {"head": '<meta name="citation_retracted" content="true">'},
    ],
)
def test_a_retracted_page_is_marked_in_its_title_too(signs):
    info = read(**signs)
    assert (info.retracted, info.title) == (True, f"RETRACTED: {TITLE}")


@pytest.mark.parametrize(
    "title",
    [f"WITHDRAWN: {TITLE}", f"[Withdrawn] {TITLE}", f"{TITLE} (Retracted)", f"{TITLE} - RETRACTED"],
)
def test_the_publishers_own_warning_stays(title):
    info = read(title)
    assert (info.retracted, info.title) == (True, title)


@pytest.mark.parametrize(
    "signs",
    [
        {"title": "Journal retracts tea study", "top": "<p>This study was retracted today.</p>"},
        {"title": "Retracted: how a study of reed tea fell apart"},
        {"title": "Retracted papers keep being cited", "head": PAPER},
        {"title": "WITHDRAWN TROOPS RETURN HOME"},
        {"top": "<p>A study of reed tea has been retracted by its journal.</p>"},
        {"top": "<p>The journal has not retracted this article.</p>"},
        {"top": "<p>The editors refused to retract this paper.</p>"},
        {"top": "<p>We see no reason to retract this study.</p>"},
        {"top": "<p>This article was mistakenly retracted and has been reinstated.</p>"},
        {"top": "<p>The Lancet retracted this study in 2010, and none has repeated it.</p>"},
        {"bottom": f"<blockquote>{NOTICE}</blockquote>"},
        {"head": PAPER, "top": "<p>This article has been corrected.</p>"},
        {"head": '<meta name="citation_retracted" content="false">'},
        {"head": '<meta name="keywords" content="retracted, tea">'},
    ],
)
def test_a_page_about_a_retraction_is_not(signs):
    assert not read(**signs).retracted


@pytest.mark.parametrize("url", ["https://marsh.example/tea.pdf", "file:///tea.pdf"])
@pytest.mark.parametrize("sign", ["title", "notice", "stamp", None])
def test_a_retracted_pdf(sign, url):
    pdf = Pdf(title=f"RETRACTED: {TITLE}" if sign == "title" else TITLE)
    pdf.line(TITLE, size=18).text(sentences(0, 12), y=180)
    if sign == "notice":
        pdf.line("This article has been retracted.", y=140)
    if sign == "stamp":
        pdf.canvas.saveState()
        pdf.canvas.rotate(40)
        pdf.canvas.setFont("Helvetica", 60)
        pdf.canvas.drawString(250, 50, "RETRACTED ARTICLE")
        pdf.canvas.restoreState()
    info = parse(pdf.save(), "", url).info
    assert (info.retracted, info.title) == (bool(sign), f"{'RETRACTED: ' * bool(sign)}{TITLE}")
