"""The self-check: try each part for real, and say how to mend what is broken."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Literal

from rich.text import Text

from tools.models.catalog import explain_unreachable, is_ollamas, ollama_server, open_model
from tools.models.checkup import examine
from tools.models.small import describe_download
from tools.models.small_loading import can_download
from tools.parts import Parts
from tools.reading import ocr
from tools.reading.browser import what_is_missing
from tools.reading.browser_program import find_browser
from tools.reading.pool import ParserPool
from ui.terminal.first_run import describe_model
from ui.terminal.model_findings import findings
from ui.terminal.screen import Screen
from ui.terminal.worker import Worker
from utils.config import Config
from utils.config_file import secret_settings
from utils.control import Control
from utils.errors import FootnoteError, ModelError, ModelMissing, ModelUnreachable
from utils.home import make_folder
from utils.text import one_line

LITTLE_SPACE = 500_000_000
_STYLES = {"ok": "green", "warn": "yellow", "FAIL": "bold red"}


@dataclass(frozen=True)
class Result:
    """How a part is. With "warn", Footnote works, though less well."""

    state: Literal["ok", "warn", "FAIL"]
    part: str
    detail: str


Check = Callable[[Parts, Control], Iterator[Result]]


def doctor(parts: Parts, screen: Screen, worker: Worker, no_model: bool) -> int:
    """Show the state of every part. The exit code is 1 if one that is needed is broken."""
    checks: dict[str, Check] = {
        "Config": _config,
        "Home": _home,
        **({} if no_model else {"Model": _model}),
        "Search": _search,
        "Parser": _parser,
        "Browser": _browser,
        "OCR": _ocr,
        "Small models": _small_models,
        "Stores": _stores,
    }
    broken = []
    for name, check in checks.items():
        for result in worker.run(partial(_results, name, check, parts), f"Checking: {name}"):
            state = (result.state.ljust(6), _STYLES[result.state])
            line = Text.assemble(state, (f"{result.part}: ", "bold"), one_line(result.detail))
            screen.out.say(line, hang=6)
            if result.state == "FAIL":
                broken.append(result.part)
    screen.out.say()
    screen.out.say(f"To mend: {', '.join(broken)}." if broken else "Footnote is ready.", "bold")
    return 1 if broken else 0


def _results(name: str, check: Check, parts: Parts, control: Control) -> list[Result]:
    results = []
    try:
        for result in check(parts, control):
            results.append(result)
    except FootnoteError as error:
        results.append(Result("FAIL", name, str(error)))
    control.check()
    return results


def _config(parts: Parts, _: Control) -> Iterator[Result]:
    config = parts.config
    absent = f"The defaults are in use, as there is no {config.path('config.json')}"
    yield Result("ok", "Config", f"Read {config.file}" if config.file else absent)
    if os.path.exists(secrets := secret_settings(config.home, config.file)):  # noqa: PTH110
        yield Result("ok", "Secrets", f"Read {secrets}")
    yield Result("ok", "Profiles", ", ".join(parts.profiles))


def _home(parts: Parts, _: Control) -> Iterator[Result]:
    home = parts.config.home
    logs = home / "research_logs"
    for folder in (home, logs):
        try:
            make_folder(folder)
            with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
                file.write(b"test")
        except OSError as error:
            cure = "Mend that, or set FOOTNOTE_HOME to another folder."
            yield Result("FAIL", "Home", f"Cannot write in {folder}: {error.strerror}. {cure}")
            return
    free = shutil.disk_usage(home).free
    if free < LITTLE_SPACE:
        yield Result("warn", "Home", f"{home} has only {free / 1e6:.0f} MB free. Make some room.")
    else:
        yield Result("ok", "Home", str(home))


def _model(parts: Parts, control: Control) -> Iterator[Result]:
    config = parts.config
    keys = ("model", "planning_model", "writing_model")
    names = {key: name for key in keys if (name := getattr(config, key))}
    if any(map(is_ollamas, names.values())):
        yield (server := _ollama(config))
        if server.state == "FAIL":
            names = {key: name for key, name in names.items() if not is_ollamas(name)}
    for name in dict.fromkeys(names.values()):
        key = next(key for key in names if names[key] == name)
        yield from _one_model(key, name, config, control)


def _ollama(config: Config) -> Result:
    try:
        ollama = ollama_server(config)
        return Result("ok", "Ollama", f"Version {ollama.version()} at {ollama.host}")
    except ModelUnreachable as error:
        return Result("FAIL", "Ollama", explain_unreachable(error, config.ollama_host))
    except ModelError as error:
        return Result("FAIL", "Ollama", str(error))


def _one_model(key: str, name: str, config: Config, control: Control) -> Iterator[Result]:
    part = key.replace("_", " ").capitalize()
    try:
        model = open_model(name, config)
        checkup = examine(model, control)
    except ModelError as error:
        has_others = isinstance(error, ModelMissing) and is_ollamas(name)
        others = ", ".join(ollama_server(config).installed()) if has_others else ""
        instead = f' Or set "{key}" to one that is installed: {others}.' if others else ""
        yield Result("FAIL", part, f"{error}{instead}")
        return
    yield Result("ok", part, describe_model(model))
    for matter, (is_well, detail) in findings(model, checkup).items():
        yield Result("ok" if is_well else "warn", f"{part}, {matter}", detail)


def _search(parts: Parts, control: Control) -> Iterator[Result]:
    with ThreadPoolExecutor(2) as pool:
        web, others = pool.map(partial(parts.searcher.probe, control), (True, False))
    # One web provider has to work. Where the settings allow none, one of the others has to.
    needed = web or others
    one_works = any(works for _, works, _ in needed)
    for probe in (*web, *others):
        provider, works, detail = probe
        is_fatal = probe in needed and not one_works
        yield Result("ok" if works else "FAIL" if is_fatal else "warn", provider, detail)


def _parser(_: Parts, control: Control) -> Iterator[Result]:
    with closing(ParserPool(60)) as pool:
        pool.parse(b"A sentence to try the parser on.", "text/plain", "file:///try.txt", control)
    yield Result("ok", "Parser", "It reads pages and files.")


def _browser(_: Parts, __: Control) -> Iterator[Result]:
    if cure := what_is_missing():
        yield Result("warn", "Browser", f"Pages that need JavaScript cannot be read. {cure}")
    else:
        yield Result("ok", "Browser", f"Playwright, with {find_browser()}")


def _ocr(_: Parts, __: Control) -> Iterator[Result]:
    if cure := ocr.what_is_missing():
        yield Result("warn", "OCR", f"Scans and pictures of text cannot be read. {cure}")
    else:
        yield Result("ok", "OCR", "RapidOCR is there.")


def _small_models(parts: Parts, control: Control) -> Iterator[Result]:
    small = parts.small
    if missing := small.to_download():
        if coming := list(filter(can_download, missing)):
            detail = f"The first run downloads {describe_download(coming)}."
        else:
            cure = "Unset HF_HUB_OFFLINE, or mend the folder's path."
            detail = f"Not on this machine, and not to be downloaded: {', '.join(missing)}. {cure}"
        yield Result("warn", "Small models", detail)
        return
    text = "A sentence to try the model on."
    small.embed([text])
    control.check()
    small.relevance(text, [text])
    control.check()
    small.entailment(text, text, "quick")
    control.check()
    small.entailment(text, text, "careful")
    problems = small.problems()
    for role, problem in problems.items():
        cure = "Reinstall the requirements, or delete the model from the Hugging Face cache."
        yield Result("warn", role.capitalize(), f"{problem}. {cure}")
    if not problems:
        yield Result("ok", "Small models", "The embedder, reranker and entailment models all run.")


def _stores(parts: Parts, _: Control) -> Iterator[Result]:
    yield Result("ok", "Stores", parts.memory.describe())
