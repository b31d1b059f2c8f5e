"""The chat's commands for saved runs: /history, /show, /resume, /export and /graph."""

import re
from itertools import islice
from pathlib import Path

from tools.conversation.exporting import chosen, export
from tools.conversation.fallback import FORMAT_NAMES
from tools.export.formats import FORMATS
from tools.records.log import ResearchLog
from tools.runs.history import history
from ui.terminal.graph import show_graph
from ui.terminal.runs import show_history, show_run, to_resume
from ui.terminal.session import Session
from utils.errors import UsageError

_LISTED_IN_CHAT = 20
_EXPORT_USAGE = (
    "Use /export FORMAT [FILE] [--style STYLE] [--clean] [--force], "
    f"with one of {', '.join(FORMATS)}."
)


def history_command(session: Session, words: str) -> None:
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


def show_command(session: Session, name: str) -> None:
    """/show: print a run, and make it the one that follow-ups are about."""
    state = session.chat.state
    log = (None if name else state.report) or session.parts.logs.find(name or "last")
    show_run(session.screen, log)
    state.reopen(log)


def resume_command(session: Session, name: str) -> None:
    """/resume: carry a run on."""
    log = to_resume(session.parts.logs, name)
    session.worker.run(lambda control: session.chat.resume(log, control), "Resuming")


def export_command(session: Session, argument: str) -> None:
    """/export: write the conversation's report, or else its answer or the latest run."""
    # A file's name and a style's may have spaces, so each goes on to the next option.
    rest, *given = re.split(r"(?:^|\s+)--(\w+)=?", argument.strip())
    options = {name: value.strip() for name, value in zip(given[::2], given[1::2], strict=True)}
    rest = " ".join([rest, options.get("clean", ""), options.get("force", "")]).strip()
    if unknown := options.keys() - {"style", "clean", "force"}:
        raise UsageError(f"/export has no option --{min(unknown)}. {_EXPORT_USAGE}")
    if not rest or options.get("style") == "":
        raise UsageError(_EXPORT_USAGE)
    first, _, file = rest.partition(" ")
    # "pdf" is a format, and "report.pdf" a file that names one.
    name, file = (
        (first, file) if re.fullmatch(r"\.?\w+", first) and "." not in first[1:] else (None, rest)
    )
    style = options["style"].strip("\"'") if "style" in options else None
    names = re.split(r"(?:,? and |, ?| +)", rest.lower())
    named = [(each, "") for each in names] if set(names) <= FORMAT_NAMES else [(name or "", file)]
    wanted = [chosen(n, f.strip().strip("\"'"), style, "clean" in options) for n, f in named]
    state, events = session.chat.state, session.parts.events
    log = state.answer.log if state.answer and not state.report else _current(session)
    session.worker.run(
        lambda c: [export(log, w, Path(), events, c, "force" in options) for w in wanted],
        "Exporting",
    )


def graph_command(session: Session, name: str) -> None:
    """/graph: show how a run's questions led to its sources."""
    show_graph(session.screen.out, session.parts.logs.find(name) if name else _current(session))


def _current(session: Session) -> ResearchLog:
    return session.chat.state.report or session.parts.logs.find("last", with_report=True)
