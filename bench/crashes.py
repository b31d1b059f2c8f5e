"""Kill runs at random moments and resume them, then run four at once on one home."""

import json
import os
import random
import subprocess
import sys
import tempfile
from argparse import Namespace
from collections import Counter
from contextlib import closing
from pathlib import Path

from bench import dataset, stack
from bench.systems import MAIN
from bench.tables import table
from tools.memory.memory import Memory
from tools.models.small import SmallModels
from utils.config import Config

_AT_ONCE = 4


def crashes(options: Namespace) -> None:
    """Print what became of the killed runs, and of those that shared a home."""
    questions = [topic.question for topic in dataset.topics().values()]
    with stack.connect(options.config, options.data, options.port) as web:
        with tempfile.TemporaryDirectory() as home:
            counts = _kill_and_resume(web, Path(home), questions, options)
        with tempfile.TemporaryDirectory() as home:
            counts |= _side_by_side(web, Path(home), questions[:_AT_ONCE])
    print(table(["Measure", "Count"], counts.items()))


def _kill_and_resume(
    web: stack.Stack, home: Path, questions: list[str], options: Namespace
) -> dict[str, int]:
    """Each run is killed, resumed and killed again until it ends, all on one home."""
    chance, counts = random.Random(options.seed), Counter[str]()
    folder = home / "research_logs"
    for question in questions:
        if counts["Kills"] >= options.kills:
            break
        before = set(folder.glob("*.json"))
        while True:
            own = set(folder.glob("*.json")) - before
            command = ["resume", str(*own)] if own else ["research", question]
            process = _start(web, home, *command, "--no-model")
            lifetime = chance.uniform(0.5, options.within)
            try:
                process.wait(lifetime if counts["Kills"] < options.kills else None)
                break
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
            counts["Kills"] += 1
            counts["Unreadable logs after a kill"] += sum(
                _status(p) is None for p in folder.glob("*.json")
            )
            print(f"kill {counts['Kills']} after {lifetime:.1f} s", file=sys.stderr)
        (log,) = set(folder.glob("*.json")) - before
        counts["Runs"] += 1
        counts["Runs that ended complete"] += _status(log) == "complete"
        counts["Runs with a store's failure"] += _has_store_failure(log)
    return dict(counts)


def _side_by_side(web: stack.Stack, home: Path, questions: list[str]) -> dict[str, int]:
    processes = [_start(web, home, "research", q, "--no-model", "--depth", "1") for q in questions]
    finished = sum(process.wait() == 0 for process in processes)
    config = Config(home=home)
    with closing(Memory(config, SmallModels(config.rag.embedding_model), print)) as memory:
        recalled = sum(memory.recall(q, 5).runs[0].topic == q for q in questions)
        held = memory.holdings().reports
    return {
        f"Of {len(questions)} runs at once, finished": finished,
        "Of those, held in memory": held,
        "Of those, recalled first for their own question": recalled,
    }


def _start(web: stack.Stack, home: Path, *arguments: str) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, str(MAIN), "--config", str(web.config), *arguments],
        env={**os.environ, "FOOTNOTE_HOME": str(home)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )


def _status(log: Path) -> str | None:
    try:
        return str(json.loads(log.read_bytes())["status"])
    except ValueError:
        return None


def _has_store_failure(log: Path) -> bool:
    return any(f["stage"] in ("recall", "save") for f in json.loads(log.read_bytes())["failures"])
