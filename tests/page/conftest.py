"""The web page in the real Chromium on PATH, over the fakes of tests/research.

A test that takes `person` runs twice: at a desktop's width by keyboard alone, and on a phone.
With FOOTNOTE_SCREENSHOTS set to a folder, each `person.look` leaves a picture there.
"""

import pytest

from tests.server.served import open_site
from tools.reading.browser_program import find_browser

playwright = pytest.importorskip("playwright.sync_api")

from tests.page.person import SCREENS, Person  # noqa: E402

ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


@pytest.fixture
def site(serve, home, ollama, shared_reader, absent_small_models, monkeypatch):
    monkeypatch.delenv("FOOTNOTE_TOKEN", raising=False)
    yield from open_site(serve, home, ollama, shared_reader, absent_small_models)


@pytest.fixture(scope="module")
def browser():
    program = find_browser()
    assert program, "There is no browser."
    playwright.expect.set_options(timeout=30_000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=[ONLY_LOOPBACK])


def watched(browser, **screen):
    """A page that must raise no error, and break no rule of its content security policy."""
    page, faults = browser.new_page(**screen), []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    yield page
    page.close()
    assert faults == []


@pytest.fixture
def page(browser, site):
    yield from watched(browser)


@pytest.fixture(params=SCREENS)
def person(request, browser, site):
    for page in watched(browser, **SCREENS[request.param]):
        yield Person(page, request.param)
