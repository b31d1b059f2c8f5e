"""From a question to its report."""

import threading
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.fakes.server import Reply
from tests.research.web import HEIGHT, TOPIC
from tests.server.test_watching import EELS, ICE, INVENTED, LIFT, held_section, scripted
from ui.server.serve import Server
from utils.control import Control

pytestmark = pytest.mark.live
MARKUP = "<img src=x onerror=alert(1)>"


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def test_from_a_question_through_its_plan_and_its_progress_to_the_report(site, person):
    page, go_on = person.page, threading.Event()
    scripted(site.ollama, Section=held_section(go_on), Wish={"action": "add", "avoid": "eels"})
    site.web.add("/gone", {"Orrin fish lift": ["Orrin fish lift salmon"]}, Reply("Gone", 404))
    page.goto(site.open(model=True).page)
    person.write("Question or topic", "  ")
    person.press("Start research")
    topic = page.get_by_label("Question or topic")
    expect(topic).to_have_js_property("validationMessage", "This has only spaces.")
    person.write("Question or topic", TOPIC)
    person.tick("Review the plan first")
    person.use(page.get_by_text("Options", exact=True))
    person.write("Published since", "soon")
    person.press("Start research")
    expect(page.locator("#toast .error")).to_be_visible()
    person.look("start-error")
    person.write("Published since", "")
    expect(page.locator("#toast .error")).to_be_hidden(timeout=2000)
    person.choose("Length", "Long")
    page.reload()
    expect(page.get_by_role("combobox", name="Length")).to_have_value("long")
    person.look("start")
    person.press("Start research")

    person.write(f"Query for: {LIFT}", f"Orrin shaft {MARKUP}")
    page.keyboard.press("Enter")
    expect(page.get_by_label(f"Query for: Orrin shaft {MARKUP}")).to_be_visible()
    person.use(page.get_by_role("button", name="Remove").first)
    page.reload()
    person.look("plan-removed")
    person.press("Put back")
    person.press("Add a query")
    page.keyboard.insert_text("Orrin salmon counts")
    person.write("Or say what to change", "skip eels")
    page.reload()
    expect(page.get_by_label("Query for: Your own query")).to_have_value("Orrin salmon counts")
    person.look("plan")
    site.gate.clear()
    person.press("Approve and search")

    asked = region(page, "Sub-questions")
    expect(asked.get_by_text("Being searched")).to_have_count(3)
    expect(asked).to_contain_text(MARKUP)
    expect(asked).not_to_contain_text(EELS)
    person.write("Direction", "more on")
    page.reload()
    expect(page.get_by_label("Direction")).to_have_value("more on")
    site.gate.set()

    draft = region(page, "Sections").get_by_role("listitem").first
    for _ in range(2):
        expect(draft).to_have_text(f"How it worksNot yet checked{INVENTED}")
        expect(asked.get_by_role("listitem").last).to_have_text(f"{ICE}Not searched")
        expect(region(page, "Sources").get_by_role("link")).to_have_count(4)
        page.reload()
    person.use(page.get_by_text("1 could not be read"))
    expect(region(page, "Sources").get_by_role("listitem").first).to_contain_text("404")
    expect(page.get_by_role("button", name="Write now")).to_be_hidden()
    person.look("writing")
    go_on.set()
    expect(page.locator("[data-claim]").first).to_be_visible()
    expect(page.locator("main img")).to_have_count(0)
    assert "Orrin salmon counts" in site.web.queries


def test_a_run_shows_as_it_is_through_a_restart_a_failure_and_writing_at_once(site, person):
    page, api = person.page, site.open()
    site.gate.clear()
    id = api.start(depth=5, quality_threshold=1)
    page.goto(api.page)
    page.goto(f"{api.url}/#/run/{id}")
    expect(page.get_by_text("Searching and reading")).to_be_visible()
    api.shut_down()
    expect(page.locator("#standing")).to_contain_text("does not answer")
    expect(page.locator("main").get_by_text("Running")).to_be_hidden()
    expect(page.get_by_role("button", name="Stop")).to_be_hidden()
    person.look("dead")

    search = site.web.search.routes["/search"]
    site.web.search.routes["/search"] = Reply("No JSON here", 403)
    server = Server(site.parts(), "127.0.0.1", urlsplit(api.url).port, print, False)
    server.start()
    try:
        person.press("Resume")
        expect(region(page, "How it ended")).to_contain_text("Nothing could be reached")
        expect(region(page, "How it ended").locator(".notice")).to_contain_text("settings.yml")
        person.look("failed")

        site.web.search.routes["/search"] = search
        person.press("Try again")
        person.press("Write now")
        expect(region(page, "Progress").locator("[tabindex]")).to_be_focused()
        site.gate.set()
        expect(page.locator("[data-claim]", has_text=HEIGHT).first).to_be_visible()
        expect(page.locator(".timeline .round")).to_have_count(1)
    finally:
        server.close()


def test_a_run_asks_for_the_subject_of_the_users_own_work(site, person, tmp_path):
    page, parts = person.page, site.parts()
    (pilot := tmp_path / "Our pilot.md").write_text(f"# Our fish lift pilot\n\n{HEIGHT}\n")
    parts.files.add([pilot], Control())
    site.parts = lambda model: parts
    page.goto(site.open().page)
    person.write("Question or topic", "How does our pilot compare with the published evidence?")
    person.press("Start research")
    expect(region(page, "Question")).to_contain_text("What is “our pilot” about?")
    person.write("Your answer", TOPIC)
    page.reload()
    expect(page.get_by_role("button", name="Keep to my files")).to_be_visible()
    person.look("subject")
    person.press("Answer")
    expect(page.locator("[data-claim]").first).to_be_visible()
    assert any("Orrin" in query for query in site.web.queries)
