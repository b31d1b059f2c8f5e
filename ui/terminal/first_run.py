"""Get from a model's name to a model, offering to start Ollama and to pull what is missing."""

import os
import shutil
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from tools.models.catalog import chat_models, explain_unreachable, is_ollamas, open_model
from tools.models.chat import ChatModel
from tools.models.ollama import Ollama
from ui.terminal.screen import Screen
from utils.config import Config
from utils.errors import ModelError, ModelMissing, ModelUnreachable
from utils.home import OLLAMA_LOG, make_folder
from utils.http import is_loopback
from utils.system import APART
from utils.text import one_line, shorten

NO_MODEL = "Carrying on in no-model mode: answers and reports quote their sources."
START_SECONDS = 30


def choose_model(name: str, config: Config, screen: Screen, required: bool) -> ChatModel | None:
    """The model, or one that the user prefers. If there is none, and none is required, None."""
    try:
        return _on_ollama(name, config, screen) if is_ollamas(name) else open_model(name, config)
    except ModelError as error:
        if required:
            raise
        screen.warn(str(error))
        screen.note(NO_MODEL)
        return None


def describe_model(model: ChatModel) -> str:
    """A model's name, with its window and what it can do."""
    abilities = {
        "thinking": model.can_think,
        "native tool calls": model.can_call_tools,
        "hosted": model.is_hosted,
    }
    facts = [f"window of {model.window:,} tokens", *(k for k, has in abilities.items() if has)]
    return f"{model.name} ({', '.join(facts)})"


def _on_ollama(name: str, config: Config, screen: Screen) -> ChatModel:
    ollama = Ollama(config.ollama_host)
    try:
        return _open_or_pull(ollama, name, config, screen)
    except ModelUnreachable as error:
        program = shutil.which("ollama")
        if not (program and screen.interactive and is_loopback(ollama.host)):
            raise ModelUnreachable(explain_unreachable(error, ollama.host)) from error
        if not _agrees(screen, "Ollama is installed but not running. Start it? [Y/n] "):
            raise
        _start(program, ollama, config, screen)
        return _open_or_pull(ollama, name, config, screen)


def _agrees(screen: Screen, question: str) -> bool:
    answer = screen.ask(question)
    return answer is not None and answer.strip().lower() in ("", "y", "yes")


def _start(program: str, ollama: Ollama, config: Config, screen: Screen) -> None:
    log = config.path(OLLAMA_LOG)
    try:
        make_folder(log.parent)
        log.touch(0o600)
        with log.open("wb") as output:
            server = subprocess.Popen(  # noqa: S603
                [program, "serve"],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env={**os.environ, "OLLAMA_HOST": ollama.host},
                **APART,  # Or Ctrl-C in the chat would end it too.
            )
    except OSError as error:
        raise ModelUnreachable(f"Ollama could not be started: {error}.") from error
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(ModelUnreachable):
            ollama.version()
            screen.note(f"Ollama is running as process {server.pid}, and stays so after you leave.")
            return
        time.sleep(0.1)
    raise ModelUnreachable(f"Ollama did not come up at {ollama.host}. Its output is in {log}.")


def _open_or_pull(ollama: Ollama, name: str, config: Config, screen: Screen) -> ChatModel:
    try:
        return open_model(name, config)
    except ModelMissing:
        if not screen.interactive:
            raise
        others = {str(i): model for i, model in enumerate(chat_models(ollama, config), 1)}
        choice = _offer(name, others, screen)
        if choice == "n":
            raise
    if choice in others:
        screen.note(f'To keep it, set "model": "{others[choice].name}" in {_file(config)}')
        return others[choice]
    _pull(ollama, name, screen)
    return open_model(name, config)


def _file(config: Config) -> Path:
    return config.file or config.path("config.json")


def _offer(name: str, others: dict[str, ChatModel], screen: Screen) -> str:
    """The answer: y to pull, n to do without, or the key of another model."""
    screen.err.say(f"Ollama does not have {name}.")
    for key, model in others.items():
        screen.err.say(f"{key}  {model.name}", indent=2)
    instead = ", or use an installed model by its number" if others else ""
    answers = {"": "y", "y": "y", "yes": "y", "n": "n", "no": "n", **{k: k for k in others}}
    while (answer := screen.ask(f"Download {name}{instead}? [Y/n] ")) is not None:
        if choice := answers.get(answer.strip().lower()):
            return choice
    return "n"


def _pull(ollama: Ollama, name: str, screen: Screen) -> None:
    from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn, TimeRemainingColumn

    label = TextColumn("{task.description}", markup=False)
    columns = (label, BarColumn(), DownloadColumn(), TimeRemainingColumn())
    bar = Progress(*columns, console=screen.err.console, transient=True, redirect_stdout=False)
    task = bar.add_task(shorten(f"Pulling {name}", 24), total=None)
    status = ""
    try:
        if screen.err.fancy:
            bar.start()
        for step in ollama.pull(name):
            if step.status != status:
                status = step.status
                bar.update(task, description=shorten(status, 24))
                if not screen.err.fancy:
                    screen.note(one_line(status))
            if step.total:
                bar.update(task, total=step.total, completed=step.completed)
    finally:
        if screen.err.fancy:
            bar.stop()
    screen.note(f"Downloaded {name}.")
