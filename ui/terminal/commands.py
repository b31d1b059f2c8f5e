"""The commands that work with the parts. Each imports its own code when it runs."""

import json
from collections.abc import Callable
from importlib import import_module

from ui.terminal.context import Context, open_files, open_model, run_to_the_end
from ui.terminal.screen import as_typed

_QUOTED_ONLY = (
    "There was no model, so this report only quotes its sources. "
    "The command `doctor` says what is missing, and `revise last` then has the model write it."
)


def prepare_server(context: Context) -> None:
    """Open the model and the files for a server. From then on, notices are shown at once."""
    open_model(context)
    open_files(context)
    context.worker.has_prompt = False
    context.worker.show_held()


def _chat(context: Context) -> int:
    from ui.terminal.repl import Repl
    from ui.terminal.session import Session

    open_model(context)
    open_files(context)
    session = Session(context.parts, context.screen, context.worker)
    if context.arguments.carry_on:
        session.carry_on(None)
    return Repl(session, context.arguments.debug).run()


def _research(context: Context) -> int:
    from tools.definitions import ResearchArgs, parse_arguments

    given = vars(context.arguments)
    values = {name: given.get(name) for name in ResearchArgs.model_fields}
    args = parse_arguments(ResearchArgs, {**values, "topic": as_typed(" ".join(given["topic"]))})
    open_model(context)
    open_files(context)

    from tools.runs.lifecycle import research

    parts = context.parts
    code = run_to_the_end(context, lambda control: research(parts, args, control))
    if code == 0 and parts.wants_model and not (parts.model or parts.config.writing_model):
        context.screen.note(_QUOTED_ONLY)  # The warning at the start has scrolled away by now.
    return code


def _resume(context: Context) -> int:
    from tools.runs.lifecycle import resume
    from ui.terminal.runs import to_resume

    log = to_resume(context.parts.logs, context.arguments.id)
    if log.is_unfinished:
        open_model(context, log)
    return run_to_the_end(context, lambda control: resume(context.parts, log, control))


def _history(context: Context) -> int:
    from tools.runs.history import history
    from ui.terminal.runs import show_history

    words = as_typed(" ".join(context.arguments.words))
    entries = list(history(context.parts.logs, words, context.screen.warn))
    if context.arguments.json:
        listed = [entry.model_dump() for entry in entries]
        context.screen.out.write_json(json.dumps(listed, ensure_ascii=False, indent=2))
    else:
        show_history(context.screen, entries, words)
    return 0


def _show(context: Context) -> int:
    from ui.terminal.runs import show_run

    log = context.parts.logs.find(context.arguments.id)
    if context.arguments.json:
        context.screen.out.write_json(log.model_dump_json(indent=2))
    else:
        show_run(context.screen, log)
    return 0


def _doctor(context: Context) -> int:
    from ui.terminal.doctor import doctor

    return doctor(context.parts, context.screen, context.worker, context.arguments.no_model)


def _in(module: str, name: str) -> Callable[[Context], int]:
    return lambda context: int(getattr(import_module(f"ui.terminal.{module}"), name)(context))


COMMANDS: dict[str, Callable[[Context], int]] = {
    "chat": _chat,
    "research": _research,
    "table": _in("tables", "table_command"),
    "library": _in("libraries", "library_command"),
    "resume": _resume,
    "revise": _in("revising", "revise_command"),
    "undo": _in("revising", "undo_command"),
    "diff": _in("revising", "diff_command"),
    "update": _in("updating", "update_command"),
    "history": _history,
    "show": _show,
    "export": _in("exporting", "export_command"),
    "check": _in("checking", "check_command"),
    "doctor": _doctor,
}
