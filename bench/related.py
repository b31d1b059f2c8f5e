"""What memory saves on a related topic, and that it adds nothing to an unrelated one."""

import json
import sys
import tempfile
import tomllib
from argparse import Namespace
from collections import Counter
from pathlib import Path
from typing import Any
from unittest import mock

from bench import dataset, measures, stack, systems
from bench.results import Log, Run
from bench.tables import share, table
from tools.reading.download import Downloader


def related(options: Namespace) -> None:
    """Research each topic with an empty memory, after its related question, and after another's."""
    pairs: dict[str, str] = tomllib.loads((dataset.OWN_DATA / "related.toml").read_text("utf-8"))
    topics = dataset.topics()
    names = [name for name in pairs if options.split in ("all", topics[name].split)]
    total: Counter[str] = Counter()
    rows = []
    with stack.connect(options.config, options.data, options.port) as web:
        for name, other in zip(names, [*names[1:], names[0]], strict=True):
            print(f"related: {name}", file=sys.stderr)
            counts = _measure(web, topics[name], pairs[name], topics[other].question)
            total.update(counts)
            rows.append(_row(name, counts))
    header = ["Topic", "Downloads, empty", "After a related run", "Saved", "Key facts, empty"]
    header += ["After a related run", "Sources recalled for an unrelated topic"]
    print(table(header, [*rows, _row("All", total)]))


def _measure(web: stack.Stack, topic: dataset.Topic, before: str, unrelated: str) -> Counter[str]:
    counts = Counter(facts=len(topic.facts))
    for case, earlier in (("empty", []), ("related", [before])):
        with tempfile.TemporaryDirectory() as folder:
            home = Path(folder)
            for question in earlier:
                _research(web, home, question)
            log, counts[f"{case} downloads"] = _research(web, home, topic.question)
            missed = measures.missed_facts(Run(topic.id, Log.model_validate(log), {}), topic, None)
            counts[f"{case} facts"] = len(topic.facts) - len(missed)
            if earlier:
                recalled = _research(web, home, unrelated, "--depth", "1")[0]["recalled"]
                counts["strays"] = len(recalled["sources"]) + len(recalled["runs"])
    return counts


def _research(web: stack.Stack, home: Path, question: str, *flags: str) -> tuple[Any, int]:
    """A run's log, and how many pages it asked the sites for. The cache is cleared first."""
    for file in home.glob("cache.sqlite3*"):
        file.unlink()
    with mock.patch.object(Downloader, "get", autospec=True, side_effect=Downloader.get) as counted:
        log = json.loads(systems.footnote(web, question, ["--no-model", *flags], home))
    return log, counted.call_count


def _row(name: str, c: Counter[str]) -> list[object]:
    empty, after = c["empty downloads"], c["related downloads"]
    facts = (f"{c[f'{case} facts']}/{c['facts']}" for case in ("empty", "related"))
    return [name, empty, after, share(empty - after, empty), *facts, c["strays"]]
