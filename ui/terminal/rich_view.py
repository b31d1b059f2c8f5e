"""The view for terminals: finished text goes into scrollback, above a short live tail."""

import threading
import time

from rich.console import Console, ConsoleOptions, RenderResult
from rich.live import Live
from rich.segment import Segment
from rich.spinner import Spinner
from rich.text import Text

from tools.records.events import AnswerReady, Event, TextDelta, ThinkingDelta
from ui.progress import Progress
from ui.terminal.plain_view import RawStream, interrupts_reply, show_progress
from ui.terminal.screen import Screen
from ui.terminal.stream import MarkdownStream, ThinkingStream, render_markdown
from utils.text import counted, shorten

PAGES_NAMED = 5
TAIL_ROWS = 16
REDRAW_SECONDS = 0.08


class RichView:
    """For when stdout, stderr or both are terminals. What goes to a pipe stays raw."""

    def __init__(self, screen: Screen, waiting: str) -> None:
        self._screen = screen
        self._channel = screen.out if screen.out.fancy else screen.err
        self._progress = Progress(PAGES_NAMED if screen.err.fancy else None)
        self._progress.stage = waiting
        self._raw_reply = RawStream(screen.out)
        self._raw_thinking = RawStream(screen.err, "Thinking: ")
        self._stream: MarkdownStream | ThinkingStream | None = None
        # Redrawing is ours rather than rich's. Its own thread can redraw in the middle of a print,
        # which then erases the wrong number of rows.
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._shown = ""  # The kind of text that was shown last. A blank row parts the kinds.
        self._stopping = False
        self._began = time.monotonic()
        self._spinner = Spinner("line" if self._channel.console.options.ascii_only else "dots")
        self._live: Live | None = None
        self._start_live()
        threading.Thread(target=self._keep_redrawing, name="redraw", daemon=True).start()

    def show(self, event: Event) -> None:
        """Show one event."""
        with self._lock:
            self._show(event)

    def stopping(self) -> None:
        """Say at once that the work is being cancelled."""
        self._stopping = True

    def make_way(self) -> None:
        """Take the live part away, for a question."""
        with self._lock:
            self._end_streams()
            self._stop_live()

    def come_back(self) -> None:
        """Show the live part again."""
        with self._lock:
            self._start_live()

    def close(self) -> None:
        """Keep what was shown, and take the live part away."""
        self._closed.set()
        with self._lock:
            try:
                self._end_streams()
                show_progress(self._screen.err, self._progress.unnamed())
            finally:
                self._stop_live()

    def _keep_redrawing(self) -> None:
        while not self._closed.wait(REDRAW_SECONDS):
            with self._lock:
                if self._live:
                    self._live.refresh()

    def _show(self, event: Event) -> None:
        match event:
            case ThinkingDelta(text) if self._screen.err is self._channel:
                self._feed(ThinkingStream, text)
            case ThinkingDelta(text):
                self._raw_thinking.feed(text)
            case TextDelta(text) if self._screen.out.fancy:
                self._feed(MarkdownStream, text)
            case TextDelta(text):
                self._pipe(text)
            case AnswerReady(markdown):
                self._end_streams()
                show_progress(self._screen.err, self._progress.unnamed())
                self._answer(markdown)
            case _:
                if interrupts_reply(event):
                    self._end_streams()
                    self._start_live()
                if self._shown in ("answer", "MarkdownStream") and not self._stream:
                    self._turn_to("progress")
                told = show_progress(self._screen.err, self._progress.describe(event))
                if told and not self._stream:
                    self._shown = "progress"

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        stream = self._stream
        rows = stream.tail() if stream else []
        for row in rows[-max(min(TAIL_ROWS, console.height - 3), 1) :]:
            yield from (*row, Segment.line())
        self._spinner.update(text=self._status(options.max_width - 3, stream))
        yield self._spinner

    def _status(self, width: int, stream: object) -> Text:
        minutes, seconds = divmod(int(time.monotonic() - self._began), 60)
        sources = (
            f" · {counted(self._progress.sources, 'source')}" if self._progress.sources else ""
        )
        figures = f"{sources} · {minutes}:{seconds:02}"
        stage = self._progress.stage
        if self._stopping:
            stage = "Stopping"
        elif stream:
            stage = "Thinking" if isinstance(stream, ThinkingStream) else "Replying"
        line = shorten(stage, max(width - len(figures), 8)) + figures
        return Text(line, "dim", no_wrap=True)

    def _feed(self, kind: type[MarkdownStream] | type[ThinkingStream], text: str) -> None:
        if not isinstance(self._stream, kind):
            if not text.strip():
                return
            self._end_streams()
            self._turn_to(kind.__name__)
        self._stream = self._stream or kind(self._channel)
        self._channel.print(self._stream.feed(text))

    def _end_streams(self) -> None:
        self._raw_thinking.end()
        self._raw_reply.end()
        self._end_tail()

    def _end_tail(self) -> None:
        stream, self._stream = self._stream, None
        if stream:
            self._channel.print(stream.tail())

    def _answer(self, markdown: str) -> None:
        if self._screen.out.fancy:
            self._turn_to("answer")
            self._channel.print(render_markdown(self._channel, markdown))
        else:
            self._pipe(markdown)
            self._raw_reply.end()

    def _pipe(self, text: str) -> None:
        # The pipe may well end on this terminal, where a redraw would wipe its output.
        self._end_tail()
        self._stop_live()
        self._raw_reply.feed(text)

    def _turn_to(self, kind: str) -> None:
        if self._shown:
            self._channel.print([[]])
        self._shown = kind

    def _start_live(self) -> None:
        if not self._live:
            self._live = Live(
                self,
                console=self._channel.console,
                transient=True,
                auto_refresh=False,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._live.start(refresh=True)

    def _stop_live(self) -> None:
        live, self._live = self._live, None
        if live:
            live.stop()
