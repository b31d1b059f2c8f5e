"""Deleting what has no result to show, and what an open chat has quoted."""

import pytest
from playwright.sync_api import expect

from tests.server.test_conversations import QUESTION, say
from tests.server.test_deleting import SECRET, on_files_alone

pytestmark = pytest.mark.live


def test_an_unchecked_draft_is_deleted_and_a_chat_lets_go_of_a_file(site, person, home, tmp_path):
    api, page = site.open(), person.page
    (draft := tmp_path / "Paper.md").write_text(SECRET)
    page.goto(api.page)
    person.open("Check a draft")
    person.upload("Choose a draft", draft)
    person.press("Paste instead")
    expect(page.get_by_text("Footnote keeps a copy of Paper.md.")).to_be_visible()
    person.look("check-kept")
    person.press("Delete the draft")
    person.use(page.get_by_role("dialog").get_by_role("button", name="Delete"))
    expect(page.get_by_text("Paper.md")).to_have_count(0)
    assert not (home / ".uploads/.draft").exists()

    on_files_alone(api)
    say(api, QUESTION)
    person.open("Chat")
    expect(page.get_by_role("log")).to_contain_text("Zebedee")
    other = page.context.browser.new_page()
    other.goto(api.page)
    other.get_by_role("link", name="Files", exact=True).click()
    other.get_by_role("button", name="Delete notes.md").click()
    expect(other.get_by_label("Also delete what came from it")).to_be_checked()
    other.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.get_by_role("log")).to_contain_text("(forgotten)")
    expect(page.get_by_role("log").get_by_text(QUESTION)).to_have_count(1)
    expect(page.get_by_role("log")).not_to_contain_text("Zebedee")
    other.close()
