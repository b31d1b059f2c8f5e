"""The words for each step of the work, shared by both views."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import urlsplit

from rich.text import Text

from tools.records import events
from ui.terminal.screen import Channel, labelled
from utils.text import counted, one_line, shorten

_BAR = 20  # columns
ENDINGS = {
    "complete": ("Done.", "green"),
    "stopped": ("Unfinished.", "yellow"),
    "no_evidence": ("No evidence.", "yellow"),
    "failed": ("Failed.", "red"),
}


@dataclass(frozen=True)
class Line:
    """One line of progress. `whole` marks one that must not be wrapped."""

    text: Text
    indent: int = 2
    whole: bool = False


class Progress:
    """Tells of events on a channel, and knows the present stage and the source count.

    With a `limit`, a round names only that many of the pages it read, and of those it could not.
    """

    def __init__(self, channel: Channel, limit: int | None = None) -> None:
        self.stage = ""
        self.sources = 0
        self._channel = channel
        self._limit = limit
        self._rounds = 0
        self._planned: tuple[str, ...] = ()
        self._pages: Counter[str] = Counter()
        self._found: set[str] = set()

    def show(self, event: events.Event) -> bool:
        """Tell of an event, and return whether there was anything to tell."""
        return self._print(list(self._describe(event)))

    def finish(self) -> bool:
        """Own up to the pages that were not named."""
        return self._print(list(self._unnamed()))

    def _print(self, lines: list[Line]) -> bool:
        for line in lines:
            if line.whole:
                self._channel.say_whole(line.text.plain, "dim", line.indent)
            else:
                self._channel.say(line.text, indent=line.indent, hang=2)
        return bool(lines)

    def _describe(self, event: events.Event) -> Iterator[Line]:
        match event:
            case events.Notice(text, "warning"):
                yield Line(labelled("Warning:", "yellow", text), 0)
            case events.Notice(text):
                yield Line(labelled("Note:", "dim", text), 0)
            case events.ToolStarted(name, arguments):
                self.stage = f"Running {one_line(name)}"
                given = (
                    f"{key}={value!r}" for key, value in arguments.items() if value is not None
                )
                yield Line(_dim(shorten(f"Tool: {name}({', '.join(given)})", 240)), 0)
            case events.RunStarted(_, _, _, revision) if revision:
                self._rounds, self.sources = 0, 0
                yield Line(labelled("Following up:", "bold", shorten(revision.request, 200)), 0)
            case events.RunStarted(_, topic, rounds):
                self._rounds, self.sources = rounds, 0
                yield Line(labelled("Researching:", "bold", shorten(topic, 200)), 0)
            case events.StageStarted(stage, detail):
                self.stage = one_line(detail) or stage.capitalize()
                if self._limit is None:  # Without a status line, this is the only sign of life.
                    yield Line(_dim(self.stage))
            case events.FilesProgress(done, total, name):
                filled = _BAR * done // max(total, 1)
                bar = f"[{'#' * filled}{'-' * (_BAR - filled)}]"
                self.stage = f"{bar} {done:,} of {total:,} files: {one_line(name)}"
                if self._limit is None and filled != _BAR * (done - 1) // max(total, 1):
                    yield Line(_dim(self.stage))
            case events.Recalled(recall):
                for run in recall.runs:
                    yield Line(
                        labelled("Recalled:", "magenta", f"{shorten(run.topic, 120)} ({run.id})"), 0
                    )
                yield from (
                    Line(labelled("Memory:", "magenta", shorten(c, 400)), 0) for c in recall.changes
                )
            case events.PlanProposed(queries, sources):
                yield Line(
                    labelled("Plan:", "bold cyan", f"ask {', '.join(sources) or 'nobody'} for"), 0
                )
                for number, query in enumerate(queries, 1):
                    yield Line(labelled(f"{number}.", "cyan", shorten(query, 200)))
            case events.RoundPlanned(number, plan, queries):
                self._planned = queries
                most = f" of at most {self._rounds}" if self._rounds >= max(number, 2) else ""
                yield Line(labelled(f"Round {number}{most}:", "bold cyan", shorten(plan, 300)), 0)
                yield from (Line(labelled("?", "cyan", shorten(q, 200))) for q in queries)
            case events.QuerySearched(query, hits):
                if self._limit is None or not hits or query not in self._planned:
                    yield Line(_dim(f"Searched: {shorten(query, 200)} ({counted(hits, 'hit')})"))
            case events.SourceRead(url, title, remembered):
                self.sources += 1
                if self._has_room("read"):
                    verb = "From memory" if remembered else "Read"
                    yield Line(_dim(f"{verb}: {shorten(title or url, 80)} ({site(url)})"))
            case events.StepFailed(failure):
                if failure.stage != "read" or self._has_room("unread"):
                    what = shorten(f"{shorten(failure.target, 100)}: {failure.reason}", 400)
                    yield Line(labelled(f"Problem ({failure.stage}):", "yellow", what))
            case events.FindingMade(_, text, source) if text not in self._found:
                self._found.add(text)
                yield from self._unnamed()
                found = labelled("Found:", "green", f'"{shorten(text, 240)}" ')
                yield Line(found + _dim(f"({shorten(source, 60)})"))
            case events.RoundEvaluated(number, score, threshold, new_sources, gaps, saturation):
                yield from self._unnamed()
                rest = f"(target {threshold:.2f}), {counted(new_sources, 'new source')}"
                yield Line(labelled(f"Score {score:.2f}", "bold", rest))
                if saturation and number > 1:
                    yield Line(_dim(f"Saturation: new were {saturation.in_words}"))
                if gaps:
                    yield Line(_dim(shorten(f"Still open: {'; '.join(gaps)}", 240)))
            case events.SectionChecked(heading, kept, removed, text):
                counts = f"{counted(kept, 'sentence')} kept, {removed} removed"
                yield Line(_dim(f"Checked: {shorten(heading, 80)} ({counts})"))
                if text and self._limit is not None:
                    yield Line(Text(shorten(text, 1500)), 4)
            case events.Exported(_, _, path):
                yield Line(Text(f"Exported: {path}"), 0, whole=True)
            case events.RunEnded(status, reason, log_path, can_resume):
                yield from self._unnamed()
                yield Line(labelled(*ENDINGS.get(status, ("Ended.", "")), one_line(reason)), 0)
                if log_path:
                    yield Line(_dim(f"Log: {log_path}"), 0, whole=True)
                if log_path and can_resume:
                    aim = "To have the model write it" if status == "complete" else "To carry on"
                    yield Line(_dim(f"{aim}: resume {log_path.stem}"), 0)

    def _has_room(self, kind: str) -> bool:
        self._pages[kind] += 1
        return self._limit is None or self._pages[kind] <= self._limit

    def _unnamed(self) -> Iterator[Line]:
        pages, self._pages = self._pages, Counter()
        for kind, words in (("read", "Read {}"), ("unread", "Could not read {}")):
            if self._limit is not None and (more := pages[kind] - self._limit) > 0:
                yield Line(_dim(words.format(counted(more, "more page"))))


def site(url: str) -> str:
    """The host of an address, or the whole of what is none."""
    if url.startswith("file:"):
        return "your file"
    try:
        return shorten(urlsplit(url).hostname or url, 60).removeprefix("www.")
    except ValueError:
        return shorten(url, 60)


def _dim(text: str) -> Text:
    return Text(one_line(text), "dim")
