"""From a question to its report."""

import re

import pytest
from playwright.sync_api import expect

from tests.research.web import HEIGHT, TOPIC

pytestmark = pytest.mark.live
MARKUP = "<img src=x onerror=alert(1)>"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).press("Enter")


def test_from_a_question_through_progress_to_the_report_its_evidence_and_an_export(site, page):
    page.goto(site.open().page)
    page.get_by_label("Review the plan first").check()
    page.get_by_label("Question or topic").fill(TOPIC)
    page.keyboard.press("Enter")

    site.gate.clear()
    press(page, "Add a query")
    page.keyboard.type(f"Orrin eels {MARKUP}")
    press(page, "Approve and search")
    expect(page.get_by_label("Progress").get_by_role("status")).to_have_text(
        "Searching and reading"
    )
    page.reload()
    expect(page.get_by_label("Steps so far")).to_contain_text(MARKUP)
    site.gate.set()

    sentence = page.locator("[data-claim]", has_text=HEIGHT).first
    sentence.get_by_role("button").first.press("Enter")
    evidence = page.get_by_role("complementary", name="Evidence")
    expect(evidence).to_be_focused()
    expect(evidence).to_contain_text("Supported")
    expect(evidence.locator("blockquote").first).to_contain_text(HEIGHT)
    expect(evidence.get_by_role("link").first).to_have_attribute("href", re.compile("#:~:text="))
    page.keyboard.press("Escape")
    expect(sentence.get_by_role("button").first).to_be_focused()
    expect(page.locator("main img")).to_have_count(0)

    page.get_by_text("Export", exact=True).press("Enter")
    with page.expect_download() as download:
        page.get_by_role("button", name="Markdown").press("Enter")
    assert HEIGHT in download.value.path().read_text()

    page.set_viewport_size({"width": 360, "height": 700})
    assert page.locator("html").evaluate("html => html.scrollWidth") == 360
    press(page, "Make it shorter")
    expect(page.get_by_role("link", name="Earlier version")).to_be_visible()
