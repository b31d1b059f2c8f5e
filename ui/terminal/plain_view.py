"""The view for pipes and dumb terminals: raw Markdown on stdout, lines of progress on stderr."""

from collections.abc import Iterable

from tools.records.events import AnswerReady, Event, Notice, TextDelta, ThinkingDelta
from ui.progress import Line, Progress
from ui.terminal.screen import Channel, Screen, labelled
from utils.text import printable


class RawStream:
    """Writes pieces as they come, and sees to it that they end in a newline."""

    def __init__(self, channel: Channel, label: str = "") -> None:
        self._channel = channel
        self._label = label
        self._last = ""

    def feed(self, piece: str) -> None:
        """Write the next piece."""
        text = printable(piece) if self._last else printable(piece).lstrip("\n")
        if text:
            self._channel.write(text if self._last else self._label + text)
            self._last = text[-1]

    def end(self) -> None:
        """Finish the line, if one is open."""
        if self._last not in ("", "\n"):
            self._channel.write("\n")
        self._last = ""


class PlainView:
    """Never moves the cursor and never styles."""

    def __init__(self, screen: Screen) -> None:
        self._err = screen.err
        self._progress = Progress()
        self._reply = RawStream(screen.out)
        self._thinking = RawStream(screen.err, "Thinking: ")

    def show(self, event: Event) -> None:
        """Show one event."""
        if isinstance(event, ThinkingDelta):
            self._thinking.feed(event.text)
            return
        self._thinking.end()
        if isinstance(event, TextDelta):
            self._reply.feed(event.text)
            return
        if interrupts_reply(event):
            self._reply.end()
        if isinstance(event, AnswerReady):
            self._reply.feed(event.markdown)
            self._reply.end()
        else:
            show_progress(self._err, self._progress.describe(event))

    def stopping(self) -> None:
        """The work was cancelled. The line that says so follows when it has stopped."""

    def make_way(self) -> None:
        """Let a question start on a line of its own."""
        self.close()

    def come_back(self) -> None:
        """Nothing was taken away."""

    def close(self) -> None:
        """End the open lines."""
        self._thinking.end()
        self._reply.end()


def show_progress(channel: Channel, lines: Iterable[Line]) -> bool:
    """Print lines of progress, and return whether there were any."""
    lines = list(lines)
    for line in lines:
        if line.whole:
            channel.say_whole(line.text, line.style, line.indent)
        elif line.label:
            text = labelled(line.label, line.style, line.text).append(line.aside, "dim")
            channel.say(text, indent=line.indent, hang=2)
        else:
            channel.say(line.text, line.style, line.indent, hang=2)
    return bool(lines)


def interrupts_reply(event: Event) -> bool:
    """Whether the reply so far is over. A notice can come from the background, in mid-sentence."""
    return not isinstance(event, Notice)
