"""Someone who uses the page: with Tab and Enter at a desktop, and with a finger on a phone."""

import os
from pathlib import Path

from playwright.sync_api import expect

SCREENS = {
    "keyboard": {"viewport": {"width": 1280, "height": 800}},
    "phone": {"viewport": {"width": 360, "height": 700}, "has_touch": True},
}
MOST_TABS = 200
STEP_TO = """target => {
    const focused = document.activeElement;
    if (focused === target) return null;
    return focused.compareDocumentPosition(target) & Node.DOCUMENT_POSITION_PRECEDING ? "Shift+Tab" : "Tab";
}"""  # noqa: E501


class Person:
    def __init__(self, page, screen):
        self.page, self.screen = page, screen

    def reach(self, control):
        """Bring the focus to a control with Tab alone."""
        expect(control).to_be_visible()
        expect(control).to_be_enabled()
        for _ in range(MOST_TABS):
            if not (key := control.evaluate(STEP_TO)):
                return
            self.page.keyboard.press(key)
        raise AssertionError(f"Tab does not reach {control}.")

    def use(self, control, key="Enter"):
        """Work a link, a button or a summary. A checkbox takes the key Space."""
        if self.screen == "phone":
            control.tap()
        else:
            self.reach(control)
            self.page.keyboard.press(key)

    def press(self, name):
        self.use(self.page.get_by_role("button", name=name, exact=True))

    def open(self, name):
        self.use(self.page.get_by_role("link", name=name, exact=True).first)

    def tick(self, label):
        self.use(self.page.get_by_label(label, exact=True), "Space")

    def write(self, label, text):
        """Put text in the place of what a field holds."""
        field = self.page.get_by_label(label, exact=True)
        if self.screen == "phone":
            field.tap()
            field.fill(text)  # A tap may place its caret late, which would undo "select all".
            return
        self.reach(field)
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(text) if text else self.page.keyboard.press("Delete")

    def choose(self, label, option):
        """Choose from a list, whose open state is the system's and not the page's."""
        field = self.page.get_by_role("combobox", name=label, exact=True)
        if self.screen == "keyboard":
            self.reach(field)
        field.select_option(label=option)

    def upload(self, name, files):
        """Press a button that opens the system's file dialog, and choose files there."""
        with self.page.expect_file_chooser() as dialog:
            self.press(name)
        dialog.value.set_files(files)

    def download(self, name):
        with self.page.expect_download() as download:
            self.press(name)
        return download.value.path()

    def look(self, name):
        """Once the view is there, nothing may stick out at the side."""
        expect(self.page.locator("main h1").first).to_be_attached()
        if folder := os.environ.get("FOOTNOTE_SCREENSHOTS"):
            self.page.screenshot(path=Path(folder, f"{name}-{self.screen}.png"), full_page=True)
        width = self.page.locator("html").evaluate("html => html.scrollWidth")
        assert width <= self.page.viewport_size["width"]
