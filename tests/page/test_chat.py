"""The chat."""

import pytest
from playwright.sync_api import expect

from tests.research.web import HEIGHT, TOPIC

pytestmark = pytest.mark.live


def press(page, name):
    page.get_by_role("button", name=name, exact=True).press("Enter")


def test_a_report_is_questioned_edited_updated_and_saved_in_the_chat(site, page):
    api = site.open()
    page.goto(api.page)

    def say(text, shown, opens_the_report=False):
        page.get_by_role("link", name="Chat").click()
        page.get_by_label("Message").fill(text)
        page.keyboard.press("Enter")
        if opens_the_report:
            expect(page.get_by_role("article")).to_contain_text(HEIGHT)
            page.get_by_role("link", name="Chat").click()
        expect(page.locator(".reply[aria-busy=false]").last).to_contain_text(shown)

    say(f"Research {TOPIC}", "Open the research", opens_the_report=True)
    say("How high does the Orrin fish lift raise salmon?", HEIGHT)
    say("Save that", "Saved as")
    with page.expect_download() as download:
        press(page, "Download")
    assert HEIGHT in download.value.path().read_text()
    say("Drop source 2", "Removed", opens_the_report=True)
    say("Undo that", "word for word")
    say("What has changed since this report?", "Nothing has changed")
