"""Saved runs in the terminal: the list, one run, and the chat's commands for them."""

from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING

from rich.text import Text

from tools.records.log import ResearchLog
from tools.records.log_store import LogStore
from tools.runs.history import Entry, history, is_resumable
from ui.terminal.screen import Screen
from ui.terminal.stream import render_markdown
from utils.errors import UsageError
from utils.text import counted, printable, shorten

if TYPE_CHECKING:
    from ui.terminal.session import Session

_LISTED_IN_CHAT = 20


def show_history(screen: Screen, entries: Sequence[Entry], words: str) -> None:
    """One run to a line: its id, its state and its topic."""
    if not entries:
        screen.note(
            f"No saved run has “{shorten(words, 80)}”." if words else "No run is saved yet."
        )
    for entry in entries:
        state = "interrupted" if entry.status == "running" and entry.resumable else entry.status
        about = shorten(entry.topic, 100) + (
            f" → {shorten(entry.request, 60)}" if entry.request else ""
        )
        style = "green" if state == "complete" else "yellow"
        line = Text.assemble(
            (printable(entry.id), "cyan"), "  ", (f"{state:11}", style), "  ", about
        )
        screen.out.say(line, hang=2)


def show_run(screen: Screen, log: ResearchLog) -> None:
    """A run's report. For a run without one, what it had found and how it ended."""
    out = screen.out
    if log.report and out.fancy:
        out.print(render_markdown(out, log.report))
    elif log.report:
        out.write(printable(log.report))
    else:
        out.say(shorten(log.topic, 200), "bold")
        for finding in log.findings:
            out.say(shorten(finding.query, 200), "cyan", indent=2, hang=2)
            out.say(shorten(finding.content, 400), indent=4)
        read = counted(len(log.sources), "source")
        screen.note(
            f"No report: the run is {log.status}, with {read} read. {log.stop_reason}".strip()
        )
    if log.is_unfinished:
        screen.note(f"To carry it on: resume {log.id}")


def to_resume(store: LogStore, name: str) -> ResearchLog:
    """The run that is named, or else the latest that can be resumed."""
    if name:
        return store.find(name)
    logs = (log for log in store.all(lambda _: None) if is_resumable(store, log))
    if log := next(logs, None):
        return log
    raise UsageError("No run is waiting to be resumed.")


def history_command(session: "Session", words: str) -> None:
    """/history: list or search the runs. An id opens that run."""
    store = session.parts.logs
    if words == "last" or words in store.ids():
        show_command(session, words)
        return
    entries = list(islice(history(store, words, session.screen.warn), _LISTED_IN_CHAT + 1))
    show_history(session.screen, entries[:_LISTED_IN_CHAT], words)
    if entries:
        more = " Older runs are left out: search with /history WORDS." * (
            len(entries) > _LISTED_IN_CHAT
        )
        session.screen.note(f"/show ID opens a run. The end of its id is enough.{more}")


def show_command(session: "Session", name: str) -> None:
    """/show: print a run, and make it the one that follow-ups are about."""
    state = session.chat.state
    log = (None if name else state.report) or session.parts.logs.find(name or "last")
    show_run(session.screen, log)
    state.reopen(log)


def resume_command(session: "Session", name: str) -> None:
    """/resume: carry a run on."""
    log = to_resume(session.parts.logs, name)
    session.worker.run(lambda control: session.chat.resume(log, control), "Resuming")
