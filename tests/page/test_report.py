"""Editing, comparing, updating and exporting a report on its own page, and evidence tables."""

import pytest
from playwright.sync_api import expect

from tests.continuity.conftest import edits, wish
from tests.continuity.test_editing import ICE, citing
from tests.evidence_table.conftest import ENROLLED
from tests.research.web import COUNT, CYCLE, HEIGHT
from tests.server.test_tables_api import with_files  # noqa: F401
from tests.server.test_versions_api import script
from tests.update.conftest import rewrite

pytestmark = pytest.mark.live


def open_report(site, person):
    script(site)
    api = site.open(model=True)
    id = api.finished()
    person.page.goto(api.page)
    person.page.get_by_role("heading", level=1).wait_for()
    person.page.goto(f"{api.url}/#/run/{id}")
    return person.page, person.page.get_by_role("article"), api


def choose_sentence(person, text):
    person.use(person.page.locator("[data-claim]", has_text=text).first.get_by_role("button").first)


def test_a_report_is_edited_in_place_compared_and_put_back(site, person):
    page, report, _ = open_report(site, person)
    expect(report).to_contain_text(ICE)
    person.look("report")

    script(site, Edit=edits(wish("none", text="It asks for a joke.")))
    person.press("Edit")
    person.write("What should change?", "Tell a <b>joke</b>")
    person.look("edit")
    person.press("Make the change")
    expect(page.get_by_role("alert").filter(has_text="It asks for a joke.")).to_be_visible()
    person.look("refused")
    page.reload()
    person.press("Edit")
    expect(page.get_by_label("What should change?")).to_have_value("Tell a <b>joke</b>")
    person.press("Cancel")

    script(site, Change=citing(f"{CYCLE} [?]"))
    person.press("Edit “How it works”")
    person.write("What should change?", "Only the cycle")
    person.press("Make the change")
    expect(report.locator(".told")).to_be_focused()
    person.press("Show what changed")
    difference = page.get_by_role("region", name="From version 1 to version 2")
    expect(difference.locator(".gone")).to_contain_text([HEIGHT])

    choose_sentence(person, ICE)
    person.look("sentence")
    person.press("Remove the sentence")
    expect(page.get_by_text("Version 3 of 3")).to_be_visible()
    expect(report).not_to_contain_text(ICE)
    expect(report.locator(".told")).to_contain_text("was not reworded")
    expect(page.get_by_role("button", name="Smooth this section")).to_be_in_viewport()
    person.look("removed")

    choose_sentence(person, COUNT)
    person.use(page.get_by_role("complementary").get_by_role("button", name="Drop source"))
    expect(page.get_by_text("Version 4 of 4")).to_be_visible()
    expect(report).not_to_contain_text(COUNT)
    page.locator(".versions").evaluate("panel => panel.open = true")
    person.choose("Compare with", "Version 1")
    expect(page.get_by_role("region", name="From version 1 to version 4")).to_contain_text(ICE)
    person.look("versions")

    person.press("Undo")
    expect(report).to_contain_text(COUNT)
    expect(page.locator(".told")).to_contain_text("Version 5 is Version 3 again")
    person.open("Version 1")
    expect(page.get_by_text("This is an older version")).to_be_visible()
    person.look("older")
    page.emulate_media(color_scheme="dark")
    person.use(page.locator(".versions > summary"))
    expect(page.get_by_role("region", name="From version 1 to version 2")).to_be_visible()
    person.look("dark")
    person.open("Open the newest")
    expect(page.get_by_text("Version 5 of 5")).to_be_visible()
    page.go_back()
    person.press("Restore this version")
    expect(page.get_by_text("Version 6 of 6")).to_be_visible()
    expect(report).to_contain_text(ICE)


def test_a_removal_that_waits_is_shown_as_such_and_its_section_is_smoothed(site, person):
    page, report, api = open_report(site, person)
    person.press("Go to the references")
    expect(report.get_by_role("list", name="References")).to_be_focused()
    site.gate.clear()
    api.start("Eel passes")

    choose_sentence(person, CYCLE)
    person.press("Remove the sentence")
    expect(page.locator(".working")).to_contain_text(f"Remove “{CYCLE}”")
    expect(page.locator(".working")).to_contain_text("Waiting until “Eel passes” is done")
    expect(report.locator(".going")).to_contain_text(CYCLE)
    person.look("pending")
    page.reload()
    expect(report.locator(".going")).to_contain_text(CYCLE)
    person.press("Export")
    expect(page.get_by_role("dialog")).to_contain_text("will not have the change")
    person.press("Cancel")
    site.gate.set()

    expect(report.locator(".told")).to_contain_text("was not reworded", timeout=30000)
    script(site, Change=citing(f"{COUNT} [?]"))
    person.press("Smooth this section")
    expect(page.get_by_text("Version 3 of 3")).to_be_visible()


def test_a_report_is_updated_exported_and_asked_about(site, person):
    page, report, _ = open_report(site, person)

    site.gate.clear()
    person.press("What has changed since?")
    expect(page.get_by_role("button", name="Stop")).to_be_visible()
    page.reload()
    expect(page.get_by_role("button", name="Stop")).to_be_visible()
    person.look("working")
    person.press("Stop")
    expect(page.get_by_role("alert").filter(has_text="Stopped")).to_be_visible()
    site.gate.set()
    person.press("What has changed since?")
    expect(page.get_by_role("status").filter(has_text="changed in this report")).to_be_visible()
    person.look("unchanged")
    rewrite(site.web, "42 metres", "45 metres")
    person.press("What has changed since?")
    expect(report).to_contain_text("45 metres")
    person.look("updated")

    person.press("Export")
    person.choose("Format", "Markdown (.md)")
    person.choose("Citation style", "Another style or a journal…")
    person.write("Name of the style or journal", "banana")
    person.tick("A clean copy, ready to send")
    person.press("Download")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("no citation style")
    person.look("export")
    person.choose("Citation style", "APA")
    with page.expect_download() as download:
        person.press("Download")
    title = report.get_by_role("heading", level=1).inner_text()
    assert download.value.suggested_filename == f"{title.rstrip('?')}.md"
    text = download.value.path().read_text()
    assert "n.d." in text
    assert "qwen3" not in text

    person.write("Question", "How high is it?")
    person.press("Ask")
    expect(page.get_by_role("log")).to_contain_text("How high is it?")


def test_a_table_of_own_files_is_made_read_added_to_and_exported(with_files, person):
    page = person.page
    page.goto(with_files.page)
    page.get_by_role("heading", level=1).wait_for()
    page.goto(f"{with_files.url}/#/table")
    person.write("Columns", "nurses enrolled\nNurses enrolled")
    person.press("Make the table")
    expect(page.get_by_role("alert").filter(has_text="twice")).to_be_visible()
    person.look("table-form")
    person.write("Columns", "nurses enrolled\nadults randomised\n\nsleep\ndose\nerrors\n")
    page.reload()
    person.press("Choose all")
    expect(page.get_by_role("checkbox", name="naps.md", exact=True)).to_be_checked()
    person.press("Make the table")

    choose_sentence(person, ENROLLED)
    expect(page.get_by_role("complementary").locator("blockquote")).to_contain_text([ENROLLED])
    person.look("table")
    page.keyboard.press("Escape")
    person.press("Add rows or columns")
    person.write("New columns", "study design")
    person.look("table-add")
    person.press("Add")
    expect(page.get_by_role("table")).to_contain_text("study design")
    expect(page.locator(".versions summary")).to_contain_text("Add the column study design")
    person.look("table-added")

    downloads = []
    page.on("download", lambda download: downloads.append(download))
    person.press("Export")
    person.choose("Format", "CSV table (.csv)")
    person.press("Download")
    expect(page.get_by_role("dialog", name="Before you pass it on")).to_contain_text("naps.md")
    person.look("own-files")
    assert downloads == []
    assert ENROLLED in person.download("Download anyway").read_text()
