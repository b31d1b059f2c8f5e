"""`table` and /table."""

from tools.definitions import TableArgs, parse_arguments
from tools.runs.tables import add_to_table, make_table
from tools.runs.versions import latest
from ui.terminal.context import Context, open_files, open_model, run_to_the_end
from ui.terminal.screen import as_typed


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
