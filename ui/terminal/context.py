"""What a command is handed, and the steps that several commands take."""

from argparse import Namespace
from collections.abc import Callable
from dataclasses import dataclass

from tools.parts import Parts
from tools.records.log import ResearchLog
from ui.terminal.files import add_files, use_library
from ui.terminal.first_run import choose_model
from ui.terminal.screen import Screen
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


def wants_model(arguments: Namespace, earlier: ResearchLog | None) -> bool:
    """A run that was made with --no-model goes on without one, unless --model names one."""
    had_none = earlier is not None and earlier.settings.get("no_model")
    return not arguments.no_model and (arguments.model is not None or not had_none)


def open_model(context: Context, earlier: ResearchLog | None = None) -> None:
    """Open the models that are wanted. `--model` takes every job."""
    parts, config, screen = context.parts, context.parts.config, context.screen
    parts.wants_model = wants_model(context.arguments, earlier)
    if not parts.wants_model:
        return
    parts.model = choose_model(config.model, config, screen, context.arguments.model is not None)
    parts.open_specialists()


def open_files(context: Context) -> None:
    """Take up --docs, --library and --no-web."""
    context.parts.use_web = not context.arguments.no_web
    for name in context.arguments.libraries:
        use_library(context.parts, context.screen, context.worker, name)
    if context.arguments.docs:
        add_files(context.parts, context.screen, context.worker, context.arguments.docs)


def run_to_the_end(context: Context, job: Callable[[Control], ResearchLog]) -> int:
    """Do a run, print its log if --json asks for that, and return the exit code."""
    log = context.worker.run(job, "Starting")
    if context.arguments.json:
        context.screen.out.write_json(log.model_dump_json(indent=2))
    return {"complete": 0, "stopped": INTERRUPTED}.get(log.status, 1)
