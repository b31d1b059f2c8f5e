"""`table` and /table."""

import re

from tools.definitions import ExtendArgs, TableArgs, parse_arguments
from tools.runs.tables import add_to_table, make_table
from tools.runs.versions import latest
from ui.terminal.context import Context, open_files, open_model, run_to_the_end
from ui.terminal.screen import as_typed
from ui.terminal.session import Session
from utils.errors import UsageError

_USAGE = (
    "Use /table [ID] --row NAME… --column QUESTION… [--about SUBJECT], as in /table --row Redis "
    'Memcached --column licence "largest value".'
)


def table_command(context: Context) -> int:
    """`table`: fill a new table, or add to the newest version of a saved one."""
    given, parts = context.arguments, context.parts
    values = {name: list(map(as_typed, vars(given)[name])) for name in ("rows", "columns")}
    about = as_typed(given.about) if given.about else None
    args = parse_arguments(
        TableArgs, {**values, "about": about, "send_private": given.send_private}
    )
    log = latest(parts.logs, parts.logs.find(given.id, with_report=True)) if given.id else None
    open_model(context, log)
    open_files(context)
    if log:
        return run_to_the_end(context, lambda control: add_to_table(parts, log, args, control))
    return run_to_the_end(context, lambda control: make_table(parts, args, control))


def table_in_chat(session: Session, text: str) -> None:
    """/table: with only rows or only columns, it adds to the conversation's table."""
    state, (rest, sends) = session.chat.state, re.subn(r"(?:^| )--send-private\b", "", text)
    name, *given = re.split(r"(?:^|\s)--(\w+)[ =]?", rest)
    values: dict[str, list[str]] = {"row": [], "column": [], "about": []}
    if not text or " " in name.strip() or not values.keys() >= set(given[::2]):
        raise UsageError(_USAGE)
    for option, typed in zip(given[::2], given[1::2], strict=True):
        found = re.findall(r"""["“](.*?)["”]|'(.*?)'(?!\S)|(\S+)""", typed)
        values[option] += ["".join(groups) for groups in found] or [""]
    if name.strip():
        store = session.parts.logs
        state.reopen(log := latest(store, store.find(name, with_report=True)))
        if not log.report:
            raise UsageError(f"{log.id} has no table to add to.")
    rows, columns, about = values.values()
    is_more = name.strip() or (state.report and state.report.table and not (rows and columns))
    asked = {"rows": rows, "columns": columns, "about": " ".join(about) or None}
    args = parse_arguments(
        ExtendArgs if is_more else TableArgs, asked | {"send_private": sends > 0}
    )
    session.worker.run(lambda control: session.chat.table(text, args, control), "Starting")
