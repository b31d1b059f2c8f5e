import docx
import pytest
from playwright.sync_api import expect

from tests.research.web import COUNT, CYCLE, HEIGHT

pytestmark = pytest.mark.live
DROP = """zone => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File(["Eels cannot use the lift."], "dropped.txt"));
    zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def file(name, text):
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode()}


def test_files_and_libraries(person, site, tmp_path):
    page, folder = person.page, tmp_path / "Trial papers"
    folder.mkdir()
    for name, text in {"a.md": CYCLE, "b.md": COUNT, "c.pdf": "%PDF-1.4\n%", ".x.md": "x"}.items():
        (folder / name).write_text(text)
    page.goto(site.open().page)
    person.open("Files")
    expect(page.get_by_text("Sources: the web.")).to_be_visible()
    person.look("files-empty")
    chosen = [
        ("<b>notes.md", HEIGHT),
        ("empty.txt", ""),
        ("x.exe", "x"),
        ("cut.pdf", "%PDF-1.4\n%"),
    ]
    person.upload("Add files", [file(*each) for each in chosen])
    expect(page.get_by_text("empty.txt was not added. The file is empty.")).to_be_visible()
    expect(page.get_by_role("listitem").filter(has_text="cut.pdf")).to_contain_text("Not read")
    expect(page.get_by_label("cut.pdf", exact=True)).not_to_be_checked()
    person.look("files-refused")
    person.upload("Add a folder", folder)
    expect(page.get_by_text("Sources: the web and 3 of your files.")).to_be_visible()
    person.upload("Add files", [file("Fish.bib", "@misc{a, title={Lifts}, abstract={Fish rise.}}")])
    expect(page.get_by_text("In a library")).to_be_visible()
    person.tick("Fish")
    expect(page.get_by_text("Sources: the web and 3 of your files.")).to_be_visible()
    page.locator(".drop").evaluate(DROP)
    expect(page.get_by_label("dropped.txt", exact=True)).to_be_checked()
    person.tick("dropped.txt")
    expect(page.get_by_text("Not in use")).to_have_count(2)
    if person.screen == "keyboard":
        expect(page.get_by_label("dropped.txt", exact=True)).to_be_focused()
    person.write("Or read a folder or bibliography where it lies", f'"{folder}"')
    person.write("Into the library", "Trials")
    person.press("Add")
    expect(page.get_by_label("Trials", exact=True)).to_be_checked()
    person.tick("Only my files, not the web")
    expect(page.get_by_text("Sources: 3 of your files and the library “Trials”.")).to_be_visible()
    person.use(page.get_by_text("1 problem").first)
    person.look("files")
    person.press("Remove Trials")
    person.press("Remove")
    expect(page.get_by_text("Sources: 3 of your files.")).to_be_visible()
    expect(page.get_by_label("Into the library")).to_have_value("")
    person.press("Delete Trial papers")
    expect(page.get_by_role("dialog")).to_contain_text("Footnote’s copy of Trial papers")
    person.look("files-delete")
    person.use(page.get_by_role("dialog").get_by_role("button", name="Delete"))
    expect(page.get_by_text("Sources: 1 of your files.")).to_be_visible()
    expect(page.get_by_text("Trial papers", exact=True)).to_have_count(0)
    expect(page.locator(".files [role=alert]")).to_be_empty()


def test_a_draft_is_pasted_stopped_checked_and_downloaded(person, site, tmp_path):
    page, url = person.page, next(iter(site.web.pages))
    wrong = HEIGHT.replace("42", "57")
    draft = (
        f"# Fish passes\n\n{HEIGHT[:-1]} [1]. {wrong[:-1]} [1].\n\n## Use\n\n- {CYCLE}\n"
        f"- Rye is mined in Peru by 40 firms.\n\n## References\n\n1. Orrin fish lift. {url}\n"
    )
    page.goto(site.open().page)
    person.open("Check a draft")
    person.write("Or paste it, with its references", draft)
    person.tick("Find sources for uncited claims (sends their key words to search services)")
    page.reload()
    expect(page.get_by_label("Or paste it, with its references")).to_have_value(draft)
    person.use(page.locator(".own summary"))
    person.look("check-form")
    site.gate.clear()
    person.press("Check the draft")
    expect(page.get_by_text("Looking for a source: line")).to_be_visible()
    person.look("check-working")
    person.press("Stop")
    expect(page.get_by_text("Stopped.")).to_be_visible()
    site.gate.set()
    person.press("Check the draft")
    expect(page.get_by_text("To look at: 3 of 4 sentences")).to_be_visible()
    page.reload()
    expect(page.get_by_role("heading", name="Fish passes")).to_be_visible()
    person.press(CYCLE)
    expect(page.get_by_role("complementary")).to_contain_text("Not cited, and backs it")
    person.look("check-result")
    person.press("Close") if person.screen == "phone" else page.keyboard.press("Escape")

    word = docx.Document()
    word.add_paragraph(COUNT)
    word.save(path := tmp_path / "Paper.docx")
    person.open("Check again, or another draft")
    expect(page.get_by_label("Or paste it, with its references")).to_have_value(draft)
    person.upload("Choose a draft", path)
    expect(page.get_by_text("Paper.docx", exact=True)).to_be_visible()
    person.press("Check the draft")
    with person.download("Download with comments").open("rb") as copy:
        assert len(docx.Document(copy).comments) == 1
    assert COUNT in person.download("Download the findings").read_text()
    person.look("check-word")
    person.press("Delete")
    person.use(page.get_by_role("dialog").get_by_role("button", name="Delete"))
    expect(page.get_by_label("Or paste it, with its references")).to_have_value("")


def test_a_folder_is_dragged_in_and_the_web_is_left_during_a_run(person, site, tmp_path):
    page, folder = person.page, tmp_path / "Trial"
    (folder / "inner").mkdir(parents=True)
    (folder / ".hidden.md").write_text(CYCLE)
    (folder / "a.md").write_text(HEIGHT)
    for n in range(101):  # A browser hands over 100 entries at a time.
        (folder / "inner" / f"{n}.txt").write_text(f"Count {n}. {COUNT}")
    page.goto((api := site.open()).page)
    person.open("Files")
    box, browser = page.locator("h1").bounding_box(), page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(folder)], "dragOperationsMask": 1}
    for type in ("dragEnter", "dragOver", "drop"):
        event = {"type": type, "x": box["x"] + 10, "y": box["y"] + 10, "data": data}
        browser.send("Input.dispatchDragEvent", event)
    expect(page.get_by_text("Sources: the web and 102 of your files.")).to_be_visible(timeout=40000)
    expect(page.get_by_text("Passed over: 1 hidden file.")).to_be_visible()
    assert {"a.md", "inner/100.txt"} < set(api.settled()["files"][0]["read"])

    site.gate.clear()
    id = api.start()
    assert site.searching.wait(30)
    person.tick("Only my files, not the web")
    expect(notice := page.get_by_text("What is at work now began with the web")).to_be_visible()
    person.tick("Trial")
    expect(page.get_by_text("Not in use")).to_be_visible()
    person.look("files-during-a-run")
    api.tell(id, "stop")
    expect(notice).to_have_count(0)

    api.upload("cut.pdf", "%PDF-1.4\n%")
    api.add("cut.pdf", folder / "a.md")
    person.open("Chat")
    person.use(page.locator(".own summary"))
    person.press("Tick all")
    expect(page.get_by_text("Sources: 103 of your files")).to_be_visible()
    person.look("chat-sources")
    wide = "all => all.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.className)"
    assert page.locator(".own, .own div").evaluate_all(wide) == []
    person.press("Tick none")
    expect(page.get_by_label("a.md", exact=True)).not_to_be_checked()
    person.open("Files")
    person.press("Remove a.md")
    expect(page.get_by_label("a.md", exact=True)).to_have_count(0)
