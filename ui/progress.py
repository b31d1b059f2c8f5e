"""The words for each step of the work, for the terminal's views and for MCP clients."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import urlsplit

from tools.records import events
from tools.records.file_names import file_name, is_file_url
from utils.text import counted, one_line, shorten

_BAR = 20  # columns
_FILES_A_LINE = 25  # At least, in a pipe.
ENDINGS = {
    "complete": ("Done.", "green"),
    "stopped": ("Unfinished.", "yellow"),
    "no_evidence": ("No evidence.", "yellow"),
    "failed": ("Failed.", "red"),
}


@dataclass(frozen=True)
class Line:
    """One line of progress. `style` is the label's, if it has one. A `whole` one must not wrap."""

    label: str
    style: str
    text: str
    indent: int = 2
    aside: str = ""
    whole: bool = False


class Progress:
    """Puts events into words, and knows the present stage and the source count.

    With a `limit`, a round names only that many of the pages it read, and of those it could not.
    """

    def __init__(self, limit: int | None = None) -> None:
        self.stage = ""
        self.sources = 0
        self._limit = limit
        self._rounds = 0
        self._is_edit = False
        self._planned: tuple[str, ...] = ()
        self._pages: Counter[str] = Counter()
        self._found: set[str] = set()
        self._faults: Counter[str] = Counter()  # Of the user's files, in an unbroken row.

    def describe(self, event: events.Event) -> Iterator[Line]:
        """The lines for an event. Many have none."""
        if not isinstance(event, events.StepFailed):
            faults, self._faults = self._faults, Counter()
            if more := faults.total() - len(faults):
                yield _dim(f"The same for {counted(more, 'more file')}. The log names each.")
        match event:
            case events.Notice(text, "warning"):
                yield Line("Warning:", "yellow", text, 0)
            case events.Notice(text):
                yield Line("Note:", "dim", text, 0)
            case events.ToolStarted(name, arguments):
                self.stage = f"Running {one_line(name)}"
                given = (
                    f"{key}={value!r}" for key, value in arguments.items() if value is not None
                )
                yield _dim(shorten(f"Tool: {name}({', '.join(given)})", 240), 0)
            case events.RunStarted(_, _, _, revision) if revision:
                self._rounds, self.sources, self._is_edit = 0, 0, revision.kind != "update"
                yield Line("Following up:", "bold", shorten(revision.request, 200), 0)
            case events.RunStarted(_, topic, rounds):
                self._rounds, self.sources, self._is_edit = rounds, 0, False
                yield Line("Researching:", "bold", shorten(topic, 200), 0)
            case events.StageStarted(stage, detail):
                self.stage = one_line(detail) or stage.capitalize()
                if self._limit is None:  # Without a status line, this is the only sign of life.
                    yield _dim(self.stage)
            case events.FilesProgress(done, total, name):
                filled = _BAR * done // max(total, 1)
                bar = f"[{'#' * filled}{'-' * (_BAR - filled)}]"
                self.stage = f"{bar} {done:,} of {total:,} files: {one_line(name)}"
                step = max(-(-total // 4), _FILES_A_LINE)
                if self._limit is None and (done == total or (total > step and not done % step)):
                    yield _dim(self.stage)
            case events.Recognising(name, page, pages):
                self.stage = f"Recognising text, page {page} of {pages}: {one_line(name)}"
                if self._limit is None:
                    yield _dim(self.stage)
            case events.Recalled(recall):
                for run in recall.runs:
                    yield Line("Recalled:", "magenta", f"{shorten(run.topic, 120)} ({run.id})", 0)
                yield from (Line("Memory:", "magenta", shorten(c, 400), 0) for c in recall.changes)
            case events.PlanProposed(queries, sources):
                yield Line("Plan:", "bold cyan", f"ask {', '.join(sources) or 'nobody'} for", 0)
                for number, query in enumerate(queries, 1):
                    yield Line(f"{number}.", "cyan", shorten(query, 200))
            case events.RoundPlanned(number, plan, queries):
                self._planned = queries
                most = f" of at most {self._rounds}" if self._rounds >= max(number, 2) else ""
                yield Line(f"Round {number}{most}:", "bold cyan", shorten(plan, 300), 0)
                yield from (Line("?", "cyan", shorten(q, 200)) for q in queries)
            case events.QuerySearched(query, hits):
                if self._limit is None or not hits or query not in self._planned:
                    yield _dim(f"Searched: {shorten(query, 200)} ({counted(hits, 'hit')})")
            case events.SourceRead(url, title, remembered):
                self.sources += 1
                if self._has_room("read"):
                    verb = "From memory" if remembered else "Read"
                    yield _dim(f"{verb}: {shorten(title or url, 80)} ({site(url)})")
            case events.StepFailed(failure) if is_file_url(failure.target):
                self._faults[failure.reason] += 1
                if self._faults[failure.reason] == 1:
                    what = shorten(f"{file_name(failure.target)}: {failure.reason}", 400)
                    yield Line(f"Problem ({failure.stage}):", "yellow", what)
            case events.StepFailed(failure):
                if failure.stage != "read" or self._has_room("unread"):
                    what = shorten(f"{shorten(failure.target, 100)}: {failure.reason}", 400)
                    yield Line(f"Problem ({failure.stage}):", "yellow", what)
            case events.FindingMade(_, text, source) if text not in self._found:
                self._found.add(text)
                yield from self.unnamed()
                found = f'"{shorten(text, 240)}" '
                yield Line("Found:", "green", found, aside=f"({shorten(source, 60)})")
            case events.RoundEvaluated(number, score, threshold, new_sources, gaps, saturation):
                yield from self.unnamed()
                rest = f"(target {threshold:.2f}), {counted(new_sources, 'new source')}"
                yield Line(f"Score {score:.2f}", "bold", rest)
                if saturation and number > 1:
                    yield _dim(f"Saturation: new were {saturation.in_words}")
                if gaps:
                    yield _dim(shorten(f"Still open: {'; '.join(gaps)}", 240))
            case events.SectionChecked(heading, kept, removed, text):
                counts = f"{counted(kept, 'sentence')} kept, {removed} removed"
                yield _dim(f"Checked: {shorten(heading, 80)} ({counts})")
                if text and self._limit is not None and not self._is_edit:
                    yield Line("", "", shorten(text, 1500), 4)
            case events.CellFilled(row, column, text, done, total):
                cell = f"{shorten(row, 40)} · {shorten(column, 40)}: {shorten(text, 160)}"
                yield Line(f"Cell {done} of {total}:", "green", cell)
            case events.Exported(_, _, path):
                yield Line("", "dim", f"Exported: {path}", 0, whole=True)
            case events.RunEnded(status, reason, log_path, can_resume):
                yield from self.unnamed()
                label, style = ENDINGS.get(status, ("Ended.", ""))
                if self._is_edit and status == "complete":
                    reason = "This is a new version, and undo takes it back."
                elif self._is_edit and status == "no_evidence":
                    label = "Unchanged."
                elif self._is_edit and status == "stopped":
                    reason += " The report stays as it was."
                yield Line(label, style, one_line(reason), 0)
                if log_path:
                    yield _dim(f"Log: {log_path}", 0, whole=True)
                if log_path and can_resume:
                    aim = "To have the model write it" if status == "complete" else "To carry on"
                    yield _dim(f"{aim}: resume {log_path.stem}", 0)

    def unnamed(self) -> Iterator[Line]:
        """Own up to the pages that were not named."""
        pages, self._pages = self._pages, Counter()
        for kind, words in (("read", "Read {}"), ("unread", "Could not read {}")):
            if self._limit is not None and (more := pages[kind] - self._limit) > 0:
                yield _dim(words.format(counted(more, "more page")))

    def _has_room(self, kind: str) -> bool:
        self._pages[kind] += 1
        return self._limit is None or self._pages[kind] <= self._limit


def site(url: str) -> str:
    """The host of an address, or the whole of what is none."""
    if url.startswith("file:"):
        return "your file"
    try:
        return shorten(urlsplit(url).hostname or url, 60).removeprefix("www.")
    except ValueError:
        return shorten(url, 60)


def _dim(text: str, indent: int = 2, whole: bool = False) -> Line:
    return Line("", "dim", one_line(text), indent, whole=whole)
