"""Finding a run again."""

import pytest
from playwright.sync_api import expect

from tests.research.web import HEIGHT, TOPIC

pytestmark = pytest.mark.live


def press(page, name):
    page.get_by_role("button", name=name, exact=True).press("Enter")


def test_a_stopped_run_is_found_in_the_history_and_resumed(site, page):
    api = site.open()
    site.gate.clear()
    page.goto(api.page)
    expect(page.get_by_label("Question or topic")).to_be_focused()
    page.goto(f"{api.url}/#/run/{api.start()}")
    press(page, "Stop")
    expect(page.get_by_role("button", name="Resume")).to_be_visible()
    site.gate.set()
    page.get_by_role("link", name="History").click()
    page.get_by_role("searchbox").fill("bread")
    expect(page.get_by_text("No report has those words.")).to_be_visible()
    page.get_by_role("searchbox").fill("orrin")
    press(page, f"Resume {TOPIC}")
    expect(page.get_by_role("article")).to_contain_text(HEIGHT)
