"""`update`: bring a report up to date, at a terminal or from cron."""

from contextlib import closing

from tools.definitions import UpdateArgs
from tools.parts import Parts
from tools.records.events import EventStream
from tools.records.log import ResearchLog
from tools.runs.updating import account_of, update
from ui.terminal.context import Context, open_model, wants_model
from utils.control import Control

_ARGS = UpdateArgs(send_private=False, read=())


def update_command(context: Context) -> int:
    """Exit with 0 whether or not anything has changed. It is an error to have checked nothing."""
    given, parts = context.arguments, context.parts
    log = parts.logs.find(given.id, with_report=True)
    if given.quiet:
        log = _quietly(context, log)
    else:
        open_model(context, log)
        log = context.worker.run(lambda c: update(parts, log, _ARGS, c), "Updating")
    if given.json and (log.changes or not given.quiet):
        context.screen.out.write_json(log.model_dump_json(indent=2))
    elif given.quiet and log.changes:
        context.screen.out.write(account_of(log))
    return 0


def _quietly(context: Context, log: ResearchLog) -> ResearchLog:
    """On parts of its own, which ask nothing, and whose events nobody hears."""
    with closing(Parts(context.parts.config, EventStream())) as parts, Control().child() as control:
        parts.wants_model = wants_model(context.arguments, log)
        parts.open_missing_models()
        return update(parts, log, _ARGS, control)
