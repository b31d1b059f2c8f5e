"""Gather what a turn shows from its events, so that it can be shown again."""

from collections.abc import Iterable
from datetime import datetime

from tools.records import events
from tools.records.shown import Download, Shown
from utils.text import escape_markdown


class Showing:
    """`run` is the one that the turn has begun, if any."""

    def __init__(self, notices: Iterable[str] = ()) -> None:
        self.run: events.RunStarted | None = None
        self.notices = list(notices)
        self._timestamp = datetime.now().astimezone().isoformat(timespec="milliseconds")
        self._streamed = ""
        self._results: dict[str, bool] = {}  # With whether a log has it.
        self._failures: list[str] = []
        self._downloads: list[Download] = []
        self._notices_before_run = 0

    @property
    def reply(self) -> str:
        """All of the reply in Markdown, a report included."""
        return self._joined(self._results)

    def hear(self, event: events.Event) -> None:
        """Take an event of the turn."""
        match event:
            case events.TextDelta(text):
                self._streamed += text
            case events.RunStarted():
                self.run, self._notices_before_run = event, len(self.notices)
            case events.AnswerReady(markdown):
                self._results[markdown] = bool(self.run and not self.run.revision)
            case events.RunEnded("complete"):  # Its report tells what went wrong on the way.
                del self.notices[self._notices_before_run :]
            case events.RunEnded(reason=reason):
                self._results[escape_markdown(reason)] = True
            case events.Exported(id, format, path, style, clean):
                self._results[escape_markdown(f"Saved as {path}")] = False
                self._downloads.append(Download(id, format, style, clean))
            case events.Notice(text, level) if level == "warning" or not self.run:
                self.notices.append(text)
            case events.StepFailed(failure) if not self.run:
                self._failures.append(f"{failure.target}: {failure.reason}")

    def shown(self, error: str, stopped: bool) -> Shown:
        """What is kept of it."""
        text = self._joined(text for text, is_logged in self._results.items() if not is_logged)
        notes = (tuple(dict.fromkeys(self.notices)), tuple(self._failures))
        return Shown(self._timestamp, text, *notes, tuple(self._downloads), error, stopped)

    def _joined(self, results: Iterable[str]) -> str:
        return "\n\n".join(filter(None, [self._streamed, *results]))
