"""The commands that work with the parts. Each imports its own code when it runs."""

import json
from argparse import Namespace
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tools.parts import Parts
from tools.records.log import ResearchLog
from ui.terminal.files import add_files
from ui.terminal.first_run import choose_model
from ui.terminal.screen import Screen, as_typed
from ui.terminal.worker import Worker
from utils.control import Control
from utils.errors import INTERRUPTED


@dataclass(frozen=True)
class Context:
    """What a command is handed."""

    arguments: Namespace
    parts: Parts
    screen: Screen
    worker: Worker


def prepare_server(context: Context) -> None:
    """Open the model and the files for a server. From then on, notices are shown at once."""
    _open_model(context)
    _add_files(context)
    context.worker.has_prompt = False
    context.worker.show_held()


def _chat(context: Context) -> int:
    from ui.terminal.repl import Repl
    from ui.terminal.session import Session

    _open_model(context)
    _add_files(context)
    session = Session(context.parts, context.screen, context.worker)
    if context.arguments.carry_on:
        session.carry_on(None)
    return Repl(session, context.arguments.debug).run()


def _research(context: Context) -> int:
    from tools.definitions import ResearchArgs, parse_arguments

    given = vars(context.arguments)
    values = {name: given.get(name) for name in ResearchArgs.model_fields}
    args = parse_arguments(ResearchArgs, {**values, "topic": as_typed(" ".join(given["topic"]))})
    _open_model(context)
    _add_files(context)

    from tools.runs.lifecycle import research

    return _run(context, lambda control: research(context.parts, args, control))


def _resume(context: Context) -> int:
    from tools.runs.lifecycle import resume
    from ui.terminal.runs import to_resume

    log = to_resume(context.parts.logs, context.arguments.id)
    if log.is_unfinished:
        _open_model(context, log)
    return _run(context, lambda control: resume(context.parts, log, control))


def _revise(context: Context) -> int:
    from tools.definitions import ReviseArgs, parse_arguments
    from tools.runs.lifecycle import revise

    request = as_typed(" ".join(context.arguments.request)) or "Rewrite it"
    options = {name: vars(context.arguments)[name] for name in ("length", "send_private")}
    args = parse_arguments(ReviseArgs, {"request": request, **options})
    log = context.parts.logs.find(context.arguments.id, with_report=True)
    _open_model(context, log)
    return _run(context, lambda control: revise(context.parts, log, args, control, whole=True))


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


def _export(context: Context) -> int:
    from tools.conversation.exporting import chosen, export

    given, events = context.arguments, context.parts.events
    wanted = chosen(given.format, given.output)
    log = context.parts.logs.find(given.id, with_report=wanted.format.needs_report)
    context.worker.run(lambda c: export(log, wanted, Path(), events, c, given.force), "Exporting")
    return 0


def _run(context: Context, job: Callable[[Control], ResearchLog]) -> int:
    log = context.worker.run(job, "Starting")
    if context.arguments.json:
        context.screen.out.write_json(log.model_dump_json(indent=2))
    return {"complete": 0, "stopped": INTERRUPTED}.get(log.status, 1)


def _check(context: Context) -> int:
    from tools.drafts.check import check_draft
    from ui.terminal.evidence import BACKED, show_check

    path = context.arguments.file.expanduser()
    checked = context.worker.run(
        lambda control: check_draft(context.parts, path, control), "Checking the draft"
    )
    if context.arguments.json:
        context.screen.out.write_json(checked.model_dump_json(indent=2))
    else:
        show_check(context.screen.out, checked)
    backed = all(claim.verdict in BACKED for claim in checked.claims)
    return 1 if context.arguments.strict and not backed else 0


def _doctor(context: Context) -> int:
    from ui.terminal.doctor import doctor

    return doctor(context.parts, context.screen, context.worker, context.arguments.no_model)


def _add_files(context: Context) -> None:
    context.parts.use_web = not context.arguments.no_web
    if context.arguments.docs:
        add_files(context.parts, context.screen, context.worker, context.arguments.docs)


def _open_model(context: Context, earlier: ResearchLog | None = None) -> None:
    """`--model` takes every job. A run that was made with --no-model goes on without one."""
    parts, config, screen = context.parts, context.parts.config, context.screen
    required = context.arguments.model is not None
    had_none = earlier is not None and earlier.settings.get("no_model")
    parts.wants_model = not context.arguments.no_model and (required or not had_none)
    if not parts.wants_model:
        return
    parts.model = choose_model(config.model, config, screen, required)
    parts.open_specialists()


COMMANDS: dict[str, Callable[[Context], int]] = {
    "chat": _chat,
    "research": _research,
    "resume": _resume,
    "revise": _revise,
    "history": _history,
    "show": _show,
    "export": _export,
    "check": _check,
    "doctor": _doctor,
}
