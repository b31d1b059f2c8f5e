"""Finding a report again, resuming it, and deleting it."""

import pytest
from playwright.sync_api import expect

from tests.research.web import HEIGHT, TOPIC
from tests.server.test_history_api import saved
from tools.records.log_store import LogStore

pytestmark = pytest.mark.live
SEARCH = "Search topics and reports"


def test_reports_are_found_resumed_and_deleted(site, person, home):
    first = saved(home, 1, "Café culture")
    other = saved(home, 2, "What trials indicate")
    saved(home, 3, "Café culture", first)
    api, page = site.open(), person.page
    site.gate.clear()
    api.tell(stopped := api.start(), "stop")
    api.follow(stopped)
    site.gate.set()
    page.goto(api.page)
    person.open("History")
    expect(page.get_by_text("3 reports")).to_be_visible()
    person.use(page.get_by_text("2 versions"))
    person.look("history")
    if person.screen == "keyboard":  # A phone has no room for the sidebar.
        expect(page.locator("#recent a")).to_have_text(
            [TOPIC, "Café culture", "What trials indicate"]
        )
    person.write(SEARCH, "cat")
    expect(page.get_by_text("Only whole words are found")).to_be_visible()
    person.write(SEARCH, "number1")
    expect(page.get_by_text("The words are only in version 1.")).to_be_visible()
    person.look("history-old")
    person.write(SEARCH, "cafe")
    person.open("Settings")
    person.open("History")
    expect(page.get_by_label(SEARCH)).to_have_value("cafe")
    expect(page.get_by_text("1 report", exact=True)).to_be_visible()

    person.press("Delete Café culture")
    expect(page.get_by_role("dialog")).to_contain_text("“Café culture” in its 2 versions")
    person.look("history-delete")
    person.press("Cancel")
    person.use(page.get_by_text("2 versions", exact=True))
    person.press("Delete version 2 of Café culture")
    person.press("Delete")
    expect(page.get_by_text("1 report", exact=True)).to_be_focused()
    assert LogStore(home).ids() == [stopped, other, first]

    person.write(SEARCH, "orrin")
    expect(page.get_by_role("main")).not_to_contain_text("Café")
    person.press(f"Resume {TOPIC}")
    expect(page.get_by_role("article")).to_contain_text(HEIGHT)
