"""The settings, what the frame tells of the model and the server, and the API's docs."""

import pytest
from playwright.sync_api import expect

from ui.server.serve import Server

pytestmark = pytest.mark.live


def test_settings_are_chosen_tested_and_kept(site, person, home, serve):
    site.ollama.models += ["second:latest"]
    page, gone = person.page, serve({})
    gone.close()
    page.goto(site.open(model=True).page)
    person.open("Settings")
    person.choose("Model that plans", "second")
    person.choose("Model", "Another name…")
    person.write("Model: name", "secnod")
    person.use(page.get_by_text("Search", exact=True))
    person.write("SearXNG's address", "banana")
    person.write("Brave API key", "hush")
    person.open("History")
    person.open("Settings")
    expect(page.get_by_label("Model: name", exact=True)).to_have_value("secnod")
    assert "hush" not in str(page.evaluate("() => ({...sessionStorage})"))

    person.press("Save")
    expect(page.get_by_text("Did you mean second?")).to_be_visible()
    expect(page.get_by_text("No computer named “banana”")).to_be_visible()
    expect(page.get_by_label("Model: name", exact=True)).to_be_focused()
    person.choose("Model", "second")
    person.write("SearXNG's address", gone.url)
    person.write("Brave API key", "hush")
    person.write("Temperature", "9")
    person.press("Save")
    expect(page.get_by_text("This should be a number from 0 to 2, such as 0.7.")).to_be_visible()
    person.write("Temperature", "0.3")
    person.press("Save")
    expect(page.locator("pre")).to_contain_text("docker run")
    person.look("settings")
    person.tick("Keep it anyway: SearXNG's address")
    person.press("Save")
    expect(page.get_by_text("Saved. The next")).to_be_visible()
    expect(page.locator("#health")).to_have_text("second")
    written = (home / "config.json").read_text()
    assert all(text in written for text in ('"planning_model": "second"', gone.url, ": 0.3"))
    assert "hush" not in written
    assert "hush" in (home / ".secrets" / "keys.json").read_text()


def test_the_frame_tells_of_the_model_and_of_a_dead_server(site, person):
    site.ollama.models.clear()
    api, page = site.open(model=True), person.page
    banner = page.locator("#standing")
    page.goto(api.page)
    expect(banner).to_contain_text("qwen3 is not installed")
    person.look("no-model")
    person.press("Download it")
    expect(page.locator("#health")).to_have_text("qwen3")
    expect(banner).to_be_empty()
    site.ollama.server.close()
    site.gate.clear()
    api.start()
    person.open("History")
    expect(banner.get_by_text("Ollama does not answer")).to_be_visible()
    expect(page.get_by_role("main").get_by_text("Running")).to_be_visible()
    person.look("ollama-down")

    api.server.close()
    expect(banner).to_contain_text("Footnote's server does not answer")
    expect(page.get_by_text("Running", exact=True).filter(visible=True)).to_have_count(0)
    person.look("server-dead")
    person.open("Settings")
    expect(page.get_by_role("heading", name="Waiting for the server")).to_be_visible()
    api.server = Server(site.parts(), "127.0.0.1", api.base_url.port, api.said.append)
    api.server.start()
    expect(page.get_by_role("heading", name="Settings")).to_be_visible()
    expect(banner).to_be_empty()


def test_the_api_docs(site, page, home):
    (home / ".secrets").mkdir()
    (home / ".secrets" / "token").write_text("made-by-hand-%41#&+/?")
    page.goto(site.open().page)
    page.get_by_role("link", name="API").click()
    expect(page.get_by_role("heading", name="POST /api/research/start")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="openapi.json").click()
    assert "/api/research/start" in download.value.path().read_text()
