"""The commands that work with the parts. Each imports its own code when it runs."""

from argparse import Namespace
from collections.abc import Callable
from dataclasses import dataclass

from tools.research.parts import Parts
from ui.terminal.failures import INTERRUPTED
from ui.terminal.files import add_files
from ui.terminal.first_run import choose_model
from ui.terminal.screen import Screen, as_typed
from ui.terminal.worker import Worker


@dataclass(frozen=True)
class Context:
    """What a command is handed."""

    arguments: Namespace
    parts: Parts
    screen: Screen
    worker: Worker


def _chat(context: Context) -> int:
    from ui.terminal.session import Session

    _open_model(context)
    _add_files(context)
    return Session(context.parts, context.screen, context.worker, context.arguments.debug).run()


def _research(context: Context) -> int:
    from tools.definitions import ResearchArgs, parse_arguments

    given = vars(context.arguments)
    values = {name: given.get(name) for name in ResearchArgs.model_fields}
    args = parse_arguments(ResearchArgs, {**values, "topic": as_typed(" ".join(given["topic"]))})
    _open_model(context)
    _add_files(context)

    from tools.research.run import research

    log = context.worker.run(lambda control: research(context.parts, args, control), "Starting")
    if context.arguments.json:
        context.screen.out.write_json(log.model_dump_json(indent=2))
    return {"complete": 0, "stopped": INTERRUPTED}.get(log.status, 1)


def _check(context: Context) -> int:
    from tools.research.draft import check_draft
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


def _open_model(context: Context) -> None:
    if not context.arguments.no_model:
        config = context.parts.config
        required = context.arguments.model is not None
        context.parts.model = choose_model(config.model, config, context.screen, required)


COMMANDS: dict[str, Callable[[Context], int]] = {
    "chat": _chat,
    "research": _research,
    "check": _check,
    "doctor": _doctor,
}
