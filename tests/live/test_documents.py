"""Exports in the programs that people open them with: LibreOffice, Poppler and Chromium."""

import shutil
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.export.reports import CHINESE, HOSTILE, LIMIT, STOP, hostile, lighthouses
from tests.fakes.server import Reply
from tools.export.formats import FORMATS, write

pytestmark = pytest.mark.live

QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]


def squeezed(text):
    return "".join(text.split())


def output(*command):
    return subprocess.run(command, capture_output=True, check=True, timeout=240).stdout.decode()


@pytest.mark.parametrize("name", ["pdf", "docx"])
def test_documents_open_with_all_their_text(name, tmp_path):
    files = [tmp_path / f"{stem}.{name}" for stem in ("plain", "hostile")]
    for log, path in zip((lighthouses(), hostile()), files, strict=True):
        assert write(log, FORMATS[name], path, overwrite=False) == ()
    if name == "docx":
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        output(
            "soffice", profile, "--headless", "--convert-to", "pdf", "--outdir", tmp_path, *files
        )
    plain, odd = (squeezed(output("pdftotext", "-raw", f.with_suffix(".pdf"), "-")) for f in files)
    for text in (STOP, LIMIT, "Confidence: medium", "Example 2021 [2]", "A Fresnel lens", "1 / 2"):
        assert squeezed(text) in plain
    for text in (CHINESE, "Маяк вспыхивает", *HOSTILE[:4]):
        assert squeezed(text) in odd
    assert sum("\u0600" <= character <= "\u06ff" for character in odd) > 100


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        yield browser.new_page()
        browser.close()


def test_a_citation_shows_its_quote_and_leads_to_it(page, serve, tmp_path):
    filler = "<p>Something else.</p>" * 300
    quoted = "A <b>Fresnel</b> lens bends the light of one lamp into a narrow, far-reaching beam."
    site = serve({"/lenses": Reply(f"{filler}<p id=quoted>{quoted}</p>{filler}")})
    write(lighthouses(site.url), FORMATS["html"], tmp_path / "a.html", overwrite=False)
    page.goto((tmp_path / "a.html").as_uri())
    marks, shown = page.locator(".cite > a"), page.locator("[role=tooltip]:visible")
    expect(shown).to_have_count(0)
    marks.first.focus()
    page.keyboard.press("Tab")
    expect(shown).to_contain_text("seen from 24 miles")
    marks.nth(1).blur()
    marks.first.hover()
    expect(shown).to_contain_text("A Fresnel lens")
    assert not site.requests
    with page.context.expect_page() as opened:
        marks.first.click()
    expect(opened.value.locator("#quoted")).to_be_in_viewport()


def test_hostile_html_runs_nothing_loads_nothing_and_fits_a_phone(page, tmp_path):
    path, events = tmp_path / "a.html", []
    write(hostile(), FORMATS["html"], path, overwrite=False)
    page.on("request", lambda request: events.append(request.url))
    page.on("console", lambda message: events.append(message.text))
    page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))
    page.set_viewport_size({"width": 360, "height": 640})
    page.goto(path.as_uri())
    expect(page.locator("h1")).to_contain_text(HOSTILE[0])
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert events == [path.as_uri()]
