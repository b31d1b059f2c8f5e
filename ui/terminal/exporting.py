"""The commands that export a run, and /graph."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from tools.conversation.exporting import chosen, export
from tools.export.formats import FORMATS
from tools.records.log import ResearchLog
from ui.terminal.graph import show_graph
from utils.errors import UsageError

if TYPE_CHECKING:
    from ui.terminal.session import Session


def export_command(session: "Session", argument: str) -> None:
    """/export: write the conversation's report, or else the latest, to a file."""
    rest = argument.removesuffix("--force").strip()
    if not rest:
        raise UsageError(f"Use /export FORMAT [FILE], with one of {', '.join(FORMATS)}.")
    first, _, file = rest.partition(" ")
    # "pdf" is a format, and "report.pdf" a file that names one.
    name, file = (
        (first, file) if re.fullmatch(r"\.?\w+", first) and "." not in first[1:] else (None, rest)
    )
    wanted, log, events = (
        chosen(name, file.strip().strip("\"'")),
        _current(session),
        session.parts.events,
    )
    session.worker.run(
        lambda c: export(log, wanted, Path(), events, c, rest != argument), "Exporting"
    )


def graph_command(session: "Session", name: str) -> None:
    """/graph: show how a run's questions led to its sources."""
    show_graph(session.screen.out, session.parts.logs.find(name) if name else _current(session))


def _current(session: "Session") -> ResearchLog:
    return session.chat.state.report or session.parts.logs.find("last", with_report=True)
