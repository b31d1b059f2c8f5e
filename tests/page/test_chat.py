"""The chat and its conversations."""

import re
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.fakes.server import Reply
from tests.research.test_comparing import BARE, PILOT
from tests.research.web import HEIGHT, TOPIC
from tests.server.test_conversations import QUESTION, closed_address
from ui.server.serve import Server

pytestmark = pytest.mark.live


def say(person, text):
    person.write("Message", text)
    person.press("Send")


def last_reply(page):
    return page.locator(".reply[aria-busy=false]").last


def crash(api):
    """The sockets break before any job is told to stop."""
    api.server._uvicorn.should_exit = True
    api.server._ended.wait(10)
    api.shut_down()


@contextmanager
def restarted(site, api):
    port = urlsplit(api.url).port
    with closing(Server(site.parts(), "127.0.0.1", port, api.said.append)) as server:
        server.start()
        yield


def test_a_conversation_is_held_left_reopened_and_deleted(site, person):
    api, page = site.open(), person.page
    page.goto(api.page)
    person.open("Chat")
    other = page.context.browser.new_page()
    other.goto(api.page)
    other.get_by_role("link", name="Chat").click()

    say(person, "/why 1")
    expect(page.get_by_role("main")).to_contain_text("Slash commands are for the terminal")
    say(person, " ")
    expect(page.get_by_label("Message")).to_have_js_property("validity.valid", False)
    say(person, QUESTION)
    expect(last_reply(page)).to_contain_text(HEIGHT)
    say(person, "Save that")
    expect(last_reply(other)).to_contain_text("Saved as")
    say(person, f"/research {TOPIC}")
    expect(page.get_by_role("article")).to_contain_text(HEIGHT)
    person.open("Chat")
    person.press("New conversation")
    expect(other.get_by_role("log")).to_be_empty()
    expect(page.get_by_role("link", name=QUESTION)).to_be_visible()
    person.look("chat-new")

    person.open(QUESTION)
    for tab in (page, other):
        expect(last_reply(tab)).to_contain_text(re.compile(f"Open the report on{TOPIC}.*Done"))
    mark = page.get_by_role("button", name="[1] Evidence").first
    person.use(mark)
    expect(page.get_by_role("complementary", name="Evidence")).to_contain_text(HEIGHT)
    person.look("chat-reopened")
    person.press("Close")
    expect(mark).to_be_focused()
    assert HEIGHT in person.download("Download .md").read_text()

    person.open("Conversations")
    person.look("conversations")
    person.press(f"Delete {QUESTION}")
    expect(page.get_by_role("dialog")).to_contain_text("1 export in Footnote’s folder")
    person.look("conversation-delete")
    person.press("Delete")
    expect(page.get_by_role("main")).to_contain_text("No conversation has been saved yet.")
    expect(other.get_by_role("log")).to_be_empty()
    other.close()


def test_a_restart_loses_neither_the_conversation_nor_what_was_typed(site, person):
    api, page = site.open(), person.page
    message = page.get_by_label("Message")
    page.goto(api.page)
    person.open("Chat")
    say(person, QUESTION)
    expect(last_reply(page)).to_contain_text(HEIGHT)
    say(person, "x" * 20_001)
    page.reload()
    expect(message).to_have_value("x" * 20_001)

    site.gate.clear()
    site.searching.clear()
    say(person, "When does ice form on a reservoir?")
    expect(message).to_be_empty()
    site.searching.wait(30)
    crash(api)
    site.gate.set()
    expect(last_reply(page)).to_contain_text("stopped answering before this reply was finished")
    say(person, "And eels?")
    expect(page.get_by_role("main")).to_contain_text("Not sent.")
    person.look("chat-dead")
    person.write("Message", "And trout?")
    expect(page.get_by_role("main")).not_to_contain_text("Not sent.")
    with restarted(site, api):
        expect(message).to_have_value("When does ice form on a reservoir?\n\nAnd trout?")
        expect(page.get_by_role("button", name="[1] Evidence").first).to_be_visible()
        person.look("chat-back")


def test_a_failed_run_says_so_and_how_to_mend_it(site, person, home):
    site.configure(search={"searxng_url": closed_address(), "use_searxng": True})
    api, page = site.open(), person.page
    api.post("/api/chat/message", json={"content": f"Research {TOPIC}"})
    page.goto(site.open(carry_on=True).page)
    person.open("Chat")
    expect(page.locator(".run-card")).to_contain_text(re.compile("Failed.*Nothing.*Try again"))
    expect(page.locator("pre code")).to_contain_text(re.compile(r"searxng\necho "))
    person.look("chat-failed")
    person.press("Try again")
    expect(page).to_have_url(re.compile("#/run/"))


@pytest.mark.parametrize(
    ("fault", "card"),
    [(False, "No evidence.+"), (True, "Failed.*unexpected error.*Out of order.*Try again")],
)
def test_a_run_without_evidence_or_with_a_fault_has_its_card(site, page, monkeypatch, fault, card):
    def broken(*_, **__):
        raise RuntimeError("Out of order")

    if fault:  # No service can cause this, since it stands for a fault of our own.
        monkeypatch.setattr("tools.runs.lifecycle.run", broken)
    site.web.search.routes["/search"] = Reply('{"results": []}')
    api = site.open()
    api.post("/api/chat/turns", json={"content": f"Research {TOPIC}"})
    for is_restarted in (False, True):
        page.goto((site.open(carry_on=True) if is_restarted else api).page)
        page.get_by_role("link", name="Chat", exact=True).click()
        expect(page.locator(".run-card")).to_have_text(re.compile(f"research on{TOPIC}{card}"))
        expect(page.get_by_role("button", name="Try again")).to_have_count(int(fault))
        expect(page.get_by_role("button", name="Stop")).to_be_hidden()
    assert ("Out of order" in str(api.said)) == fault  # The server's terminal is told too.
    api.said.clear()


def test_a_question_on_a_report_names_its_conversation_and_can_be_stopped_from_the_list(
    site, person
):
    api, page = site.open(), person.page
    id = api.finished()
    page.goto(api.page)
    page.goto(f"{api.url}/#/run/{id}")
    person.write("Question", QUESTION)
    person.press("Ask")
    expect(last_reply(page)).to_contain_text(HEIGHT)
    expect(page.locator(".run-card")).to_contain_text(f"Open the report on{TOPIC}")
    person.look("chat-about")
    person.press("New conversation")
    site.gate.clear()
    say(person, "When does ice form on a reservoir?")
    expect(page.get_by_label("Message")).to_be_empty()
    person.open("Conversations")
    expect(page.get_by_role("main")).to_contain_text("1 message")
    person.look("chat-busy")
    person.press("Stop the reply")
    expect(page.get_by_role("button", name="Stop the reply")).to_be_hidden()
    person.open(QUESTION)
    expect(page.locator(".said:visible")).to_have_text([QUESTION])
    expect(page.locator(".run-card")).to_contain_text(f"Open the report on{TOPIC}")
    person.look("chat-about-reopened")


def test_a_deleted_report_and_an_unsaved_conversation_are_told_of(site, page, home):
    api = site.open()
    api.post("/api/chat/message", json={"content": f"Research {TOPIC}"})
    api.shut_down()
    next((home / "research_logs").glob("*.json")).unlink()
    site.configure(save_prompt_history=False)
    api = site.open()
    page.goto(api.page)
    page.get_by_role("link", name="Chat").click()
    page.get_by_label("Message").fill("Hello")
    page.keyboard.press("Enter")
    expect(last_reply(page)).to_contain_text("No model is in use")
    crash(api)
    with restarted(site, api):
        expect(page.get_by_role("main")).to_contain_text("the conversation had not been saved")
        page.get_by_role("link", name=f"Research {TOPIC}").click()
        expect(page.locator(".run-card")).to_contain_text("This report has been deleted.")


def test_a_follow_up_waits_for_a_server_that_is_away(site, page):
    api = site.open()
    id = api.finished()
    page.goto(api.page)
    page.get_by_role("link", name=TOPIC).click()
    page.get_by_label("Question", exact=True).fill(QUESTION)
    crash(api)
    page.keyboard.press("Enter")
    expect(page.get_by_role("main")).to_contain_text("Waiting for the server")
    with restarted(site, api):
        expect(last_reply(page)).to_contain_text(HEIGHT)
    assert f"({id})" in next(site.home.glob("conversations/*")).read_text()


def test_the_subject_of_a_comparison_is_asked_for_once(site, page, tmp_path):
    (pilot := tmp_path / "evaluation.md").write_text(PILOT)
    api = site.open()
    api.add(pilot)
    page.goto(api.page)
    page.get_by_role("link", name="Chat").click()
    for text in (BARE, f"Research {BARE}"):
        expect(page.get_by_label("Message")).to_be_empty()
        page.get_by_label("Message").fill(text)
        page.keyboard.press("Enter")
    page.get_by_label("Your answer").fill(TOPIC)
    page.keyboard.press("Enter")
    expect(page.get_by_role("article")).to_contain_text("Published evidence")
    assert site.web.queries == [TOPIC]


def test_a_report_is_questioned_edited_and_updated_in_the_chat(site, page):
    api = site.open()
    page.goto(api.page)

    def say(text, shown, opens_the_report=False):
        page.get_by_role("link", name="Chat", exact=True).click()
        page.get_by_label("Message").fill(text)
        page.keyboard.press("Enter")
        if opens_the_report:
            expect(page.get_by_role("article")).to_contain_text(HEIGHT)
            page.get_by_role("link", name="Chat", exact=True).click()
        expect(last_reply(page)).to_contain_text(shown)

    say(f"Research {TOPIC}", "Open the report", opens_the_report=True)
    say("How high does the Orrin fish lift raise salmon?", HEIGHT)
    say("Drop source 2", "Removed", opens_the_report=True)
    say("Undo that", "word for word")
    say("What has changed since this report?", "Nothing has changed")
