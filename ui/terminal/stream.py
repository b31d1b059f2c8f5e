"""Text that arrives in pieces: what can no longer change is handed over once, for scrollback."""

from rich.text import Text

from ui.terminal.markdown import SafeMarkdown, code, parse
from ui.terminal.screen import Channel, Row
from utils.text import printable


class ThinkingStream:
    """The model's thinking, dimmed and settled line by line."""

    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self._open = "Thinking: "

    def feed(self, piece: str) -> list[Row]:
        """Take a piece, and return the rows that it finished."""
        if self._open == "Thinking: ":
            piece = piece.lstrip()
        text = self._open + printable(piece)
        end = text.rstrip().rfind("\n")
        self._open = text[end + 1 :]
        return self._rows(text[:end]) if end >= 0 else []

    def tail(self) -> list[Row]:
        """The rows that may still change."""
        return self._rows(self._open.rstrip())

    def _rows(self, text: str) -> list[Row]:
        return self.channel.render(Text(text, "dim italic"))


class MarkdownStream:
    """A reply, settled block by block, lists item by item and code line by line.

    The cuts are made in the source rather than between rendered rows. Later text can change how
    earlier rows wrap (a table widens, emphasis closes), and words would be lost or doubled.
    """

    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self._open = ""
        self._gap = False  # Whether a blank row is due before the open block.
        self._code_shown = 0  # Lines of an open code block that were handed over.

    def feed(self, piece: str) -> list[Row]:
        """Take a piece, and return the rows that it finished."""
        self._open += printable(piece)
        return self._settle() if "\n" in piece else []

    def tail(self) -> list[Row]:
        """The rows that may still change."""
        return self._rows(self._open)

    def _settle(self) -> list[Row]:
        lines = self._open.split("\n")
        whole = "".join(f"{line}\n" for line in lines[:-1])
        tokens = [t for t in parse(whole) if t.map and t.level <= 1]
        blocks = [t for t in tokens if t.level == 0]
        if not blocks:
            return []
        last = blocks[-1]
        items = [t for t in tokens[tokens.index(last) :] if t.type == "list_item_open"]
        # Items that are all written "1." are numbered by their place, so they stay together.
        in_list = len(items) > 1 and (not items[0].info or items[0].info != items[1].info)
        cut = ((items[-1] if in_list else last).map or [0])[0]
        rows: list[Row] = []
        if cut:
            rows = self._rows("\n".join(lines[:cut]) + "\n")
            self._open = "\n".join(lines[cut:])
            self._gap = (self._gap or bool(rows or self._code_shown)) and not in_list
            self._code_shown = 0
        if last.type == "fence" and last.content.count("\n") > self._code_shown:
            rows += self._rows("\n".join(lines[cut:-1]) + "\n")
            self._gap, self._code_shown = False, last.content.count("\n")
        return rows

    def _rows(self, source: str) -> list[Row]:
        """The rows of `source`, which starts where the open block does, less those handed over."""
        shown, rows = self._code_shown, []
        if (tokens := parse(source)) and tokens[0].type == "fence":
            fence = tokens[0]
            text = fence.content.removesuffix("\n")
            if fence.content and text.count("\n") >= shown:
                rows = self.channel.render(code(text, fence.info, skip=shown))
            source = "\n".join(source.split("\n")[(fence.map or [0, 0])[1] :])
        if rest := render_markdown(self.channel, source):
            rows += [[], *rest] if rows or shown else rest
        return [[], *rows] if rows and self._gap else rows


def render_markdown(channel: Channel, markdown: str) -> list[Row]:
    """The rows of some Markdown, with no blank row at either end."""
    rows = channel.render(SafeMarkdown(markdown))
    filled = [i for i, row in enumerate(rows) if row]
    return rows[filled[0] : filled[-1] + 1] if filled else []
