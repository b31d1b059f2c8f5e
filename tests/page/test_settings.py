"""The settings and the API's docs."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.live
MARKUP = "<img src=x onerror=alert(1)>"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).press("Enter")


def test_chat_settings_and_the_api_docs(site, page, home):
    (home / ".secrets").mkdir()
    (home / ".secrets" / "token").write_text("made-by-hand-%41#&+/?")
    site.ollama.script = [f"**Hello** {MARKUP}"]
    page.goto(site.open(model=True).page)
    page.get_by_role("link", name="Chat").click()
    page.get_by_label("Message").fill("Hello")
    page.keyboard.press("Enter")
    expect(page.get_by_role("log").locator("strong")).to_have_text("Hello")
    page.reload()
    expect(page.get_by_role("log")).to_contain_text(MARKUP)

    page.get_by_role("link", name="Settings").click()
    page.get_by_label("Temperature").fill("9")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("temperature")
    page.get_by_label("Temperature").fill("0.3")
    page.get_by_text("Search", exact=True).click()
    page.get_by_label("Brave API key").fill("hush")
    press(page, "Save")
    expect(page.get_by_text("Saved.")).to_be_visible()
    assert '"temperature": 0.3' in (home / "config.json").read_text()
    assert "hush" not in (home / "config.json").read_text()
    assert "hush" in (home / ".secrets" / "keys.json").read_text()

    page.get_by_role("link", name="API").click()
    expect(page.get_by_role("heading", name="POST /api/research/start")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="openapi.json").click()
    assert "/api/research/start" in download.value.path().read_text()
