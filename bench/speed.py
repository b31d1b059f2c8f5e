"""Time and memory of whole runs, of a chat's turns, and of starting. Needs a quiet machine."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pexpect
import psutil

from bench import dataset, measures, papers, stack
from bench.model_server import Backend, Meter, metered, real, stand_in
from bench.results import Log, Run
from bench.systems import MAIN
from bench.tables import table
from scripts.stack import scholar
from scripts.stack.scholar_papers import read_pubmedqa
from tools.search.query import Query
from tools.search.searcher import Searcher
from utils.config import Config
from utils.control import Control

# Five times the middle of what the 1.7B model reads and writes on two cores.
_READS, _WRITES = 5 * 39, 5 * 12
_ALL_ROUNDS = ("--quality-threshold", "1")
_PROMPT = "Send a message"
_TURNS = ("Hello!", "Write one short sentence that praises rain.", "Now do the same for snow.")


@dataclass(frozen=True)
class _Case:
    flags: tuple[str, ...]
    model: Backend | None = None
    window: int | None = None


RUNS = {
    "depth-1": _Case(("--depth", "1")),
    "depth-3": _Case(_ALL_ROUNDS),
    "fast-1": _Case(("--depth", "1"), stand_in(_READS, _WRITES, 8192)),
    "fast-3": _Case(_ALL_ROUNDS, stand_in(_READS, _WRITES, 8192)),
    "fast-32k": _Case(_ALL_ROUNDS, stand_in(10 * _READS, 2 * _WRITES, 32768), 32768),
    "no-model": _Case(("--no-model", *_ALL_ROUNDS)),
    "few-sources": _Case(("--no-model", "--depth", "1", "--breadth", "2")),
    "many-sources": _Case(("--no-model", "--mode", "quality", "--breadth", "6")),
}
CASES = (*RUNS, "chat", "start", "scholarly")
_HEADER = ("Case", "Seconds", "Not the model's", "First finding", "Peak MB", "Rounds", "Read")
_HEADER_TOO = ("Cited", "Words", "Key facts", "Prompt tokens", "Output tokens", "Refused prompts")


def speed(options: Namespace) -> None:
    """Run the chosen cases, each in a fresh process and home, and print their figures."""
    with stack.connect(options.config, options.data, options.port) as web:
        settings = json.loads(web.config.read_bytes())
        rows = [_run(name, settings, options) for name in options.only if name in RUNS]
        print(table([*_HEADER, *_HEADER_TOO], rows) if rows else "", flush=True)
        if "chat" in options.only:
            print(_chat(settings))
        if "start" in options.only:
            print(_start(settings))
    if "scholarly" in options.only:
        print(_scholarly(options.data))


@contextmanager
def _home(settings: dict[str, object], case: _Case) -> Iterator[tuple[dict[str, str], Meter]]:
    backend = case.model or real(str(settings["ollama_host"]))
    with tempfile.TemporaryDirectory() as home, metered(backend) as meter:
        Path(home, "config.json").write_text(json.dumps(settings | {"num_ctx": case.window}))
        own = {"FOOTNOTE_HOME": home, "OLLAMA_HOST": meter.url, "TERM": "xterm"}
        # As on a user's machine, Python may keep what it has compiled.
        yield (
            {**os.environ, **own, "PROMPT_TOOLKIT_NO_CPR": "1", "PYTHONDONTWRITEBYTECODE": ""},
            meter,
        )


def _run(name: str, settings: dict[str, object], options: Namespace) -> list[object]:
    case, topic = RUNS[name], dataset.topics()[options.topic]
    command = [sys.executable, str(MAIN), "research", topic.question, "--json", *case.flags]
    with _home(settings, case) as (env, meter), tempfile.TemporaryDirectory() as scratch:
        out, err = Path(scratch, "out"), Path(scratch, "err")
        marks: dict[bytes, float] = {}
        peak, started = 0, time.monotonic()
        with out.open("wb") as stdout, err.open("wb") as stderr:
            process = psutil.Popen(
                command, env=env, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr
            )
            while process.poll() is None:
                peak = max(peak, _memory(process))
                for mark in (m for m in (b"Found:", b"\nDone.") if m in err.read_bytes()):
                    marks.setdefault(mark, time.monotonic() - started)
                time.sleep(0.5)
        if b"\nDone." not in marks:
            raise dataset.BenchError(f"{name} gave no report:\n{err.read_text()[-2000:]}")
        text = out.read_text("utf-8")
    (options.results / "speed").mkdir(parents=True, exist_ok=True)
    (options.results / "speed" / f"{name}.json").write_text(text, "utf-8")
    run, seconds = Run(topic.id, Log.model_validate_json(text), {}), marks[b"\nDone."]
    log, facts = run.log, len(topic.facts) - len(measures.missed_facts(run, topic, None))
    row = [
        *(name, round(seconds), round(seconds - meter.seconds), round(marks[b"Found:"], 1)),
        *(peak // 10**6, len(json.loads(text)["rounds"]), len(log.sources)),
        *(len(measures.cited_sources(run)), sum(len(claim.text.split()) for claim in log.claims)),
        *(f"{facts}/{len(topic.facts)}", log.usage.prompt_tokens, log.usage.output_tokens),
        meter.refused,
    ]
    print(*row, file=sys.stderr)
    return row


def _memory(process: psutil.Process) -> int:
    """The resident size of a process and its parsers. Shared pages count for each."""
    try:
        return sum(int(p.memory_info().rss) for p in (process, *process.children(recursive=True)))
    except psutil.Error:
        return 0


def _chat(settings: dict[str, object]) -> str:
    """Each message is typed at the prompt, and sent once the warming that it starts is over."""
    waits = []
    with _home(settings, _Case(())) as (env, meter):
        chat = pexpect.spawn(sys.executable, [str(MAIN)], env=env, timeout=stack.MODEL_SECONDS)
        chat.expect(_PROMPT)
        for message in _TURNS:
            chat.send(message)
            typed = time.monotonic()
            chat.expect([pexpect.TIMEOUT], timeout=0.5)
            while _is_working(chat.pid) or meter.busy:
                chat.expect([pexpect.TIMEOUT], timeout=0.1)
            warming, sent = time.monotonic() - typed, time.monotonic()
            chat.send("\r")
            chat.expect(["Replying", "Tool:"])
            waits.append(f"{time.monotonic() - sent:.1f} s (warming took {warming:.0f} s)")
            chat.expect(_PROMPT)
        chat.close(force=True)
    # Ollama reports a fraction of a second for finding a model that is loaded.
    loads = ", ".join(f"{seconds:.2f}" for seconds in meter.loads)
    return (
        f"First token of each turn: {'; '.join(waits)}.\nSeconds of loading in each call: {loads}."
    )


def _is_working(pid: int) -> bool:
    return float(psutil.Process(pid).cpu_percent(1)) > 10


def _start(settings: dict[str, object]) -> str:
    def seconds(env: dict[str, str], until: str, *arguments: str) -> float:
        started = time.monotonic()
        program = pexpect.spawn(str(MAIN.with_name("run")), list(arguments), env=env)
        program.expect(until)
        taken = time.monotonic() - started
        program.close(force=True)
        return taken

    with _home(settings, RUNS["fast-1"]) as (env, _):
        prompt = statistics.median(seconds(env, _PROMPT) for _ in range(5))
        usage = statistics.median(seconds(env, "Exit codes", "--help") for _ in range(5))
    return (
        f"Start to prompt: {prompt:.2f} s. --help: {usage:.2f} s. Medians of five, through ./run."
    )


def _scholarly(data: Path) -> str:
    """The stand-ins answer without delay, and their own work is counted too."""
    with (
        scholar.serve(read_pubmedqa(data / papers.FILE)) as services,
        tempfile.TemporaryDirectory() as home,
    ):
        config = Config.model_validate({"home": home, "search": services.settings()})
        searcher, seconds = Searcher(config, print), []
        for _, question in papers.questions(data)[:20]:
            started = time.monotonic()
            if not searcher.search(Query(question), Control(), {"scholar": 1, "pubmed": 1}).hits:
                raise dataset.BenchError(f"No paper was found for: {question}")
            seconds.append(time.monotonic() - started)
    median = statistics.median(seconds)
    return f"A scholarly search: median {median:.2f} s, slowest of 20 {max(seconds):.2f} s."
