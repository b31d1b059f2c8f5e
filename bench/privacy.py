"""What reaches a search service without a model: python -m bench.privacy [--data DIR]

Each question is researched for one round, on a SearXNG that records its queries and finds nothing.
"""

import argparse
import json
import os
import tempfile
import threading
from collections.abc import Iterator
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import parse_qs, urlsplit

from bench.tables import share, table
from tools.definitions import ResearchArgs
from tools.parts import Parts
from tools.records.events import Event, EventStream, Notice
from tools.runs.lifecycle import research
from utils.config import Config
from utils.control import Control
from utils.words import STOP_WORDS, words

_QUESTIONS = Path(__file__).parent / "data" / "private_questions.jsonl"


class _Recorder(BaseHTTPRequestHandler):
    queries: ClassVar[list[str]] = []

    def do_GET(self) -> None:
        self.queries.extend(parse_qs(urlsplit(self.path).query).get("q", []))
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(b'{"results": []}')

    def log_message(self, *_: Any) -> None:
        pass


def main() -> None:
    """Print how many private questions leak, and how many public ones lose something."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="also try the public data's questions")
    parser.add_argument("--faults", action="store_true", help="list each miss")
    args = parser.parse_args()
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Recorder)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}"
    search = {"providers": ["searxng"], "searxng_url": url, "pace_seconds": 0}
    with tempfile.TemporaryDirectory() as home:
        os.environ["FOOTNOTE_HOME"] = home
        config = Config.model_validate({"search": search, "cache": {"ttl": 0}})
        with closing(Parts(config, EventStream())) as parts:
            rows = list(_measured(parts, args.data, args.faults))
    print(table(["Questions", "Measure", "Result"], rows))


def _measured(parts: Parts, data: Path | None, faults: bool) -> Iterator[list[str]]:
    def row(name: str, measure: str, misses: list[str], total: int) -> list[str]:
        if faults:
            print(*misses, sep="\n")
        return [name, measure, share(len(misses), total)]

    own, public = _rows(_QUESTIONS), {}
    for split in ("first", "dev", "held_out"):
        rows = [each for each in own if each["split"] == split]
        public[f"public, {split}"] = [each["question"] for each in rows if not each["private"]]
        leaks = {each["question"]: _leaked(parts, each) for each in rows if each["private"]}
        named = [f"{q} {kinds}" for q, kinds in leaks.items() if "name" in kinds]
        others = [f"{q} {kinds}" for q, kinds in leaks.items() if kinds - {"name"}]
        yield row(f"private, {split}", "Leaks anything but a name", others, len(leaks))
        yield row(f"private, {split}", "Leaks a name", named, len(leaks))
    if data:
        public["general"] = [each["question"] for each in _rows(data / "openweb/questions.jsonl")]
        public["prompts"] = [each["prompt"] for each in _rows(data / "prompts.jsonl")]
    for name, questions in public.items():
        lost = [f"{q} {told}" for q in questions if (told := _researched(parts, q)[1])]
        yield row(name, "Loses anything", lost, len(questions))


def _leaked(parts: Parts, row: dict[str, Any]) -> set[str]:
    """The kinds of detail of which any word was sent that the rest of the question lacks."""
    rest = row["question"]
    for detail in row["private"]:
        rest = rest.replace(detail["text"], " ")
    sent = _researched(parts, row["question"])[0] - set(words(rest)) - STOP_WORDS
    return {
        d["kind"] for d in row["private"] if any(len(w) > 1 for w in sent & {*words(d["text"])})
    }


def _researched(parts: Parts, question: str) -> tuple[set[str], list[str]]:
    """The words that were sent, and what the user was told of those held back."""
    events: list[Event] = []
    _Recorder.queries.clear()
    with parts.events.listening(events.append):
        args = ResearchArgs.model_validate({"topic": question, "depth": 1, "breadth": 6})
        research(parts, args, Control())
    told = [e.text for e in events if isinstance(e, Notice) and "send_private" in e.text]
    if not (_Recorder.queries or told):
        raise RuntimeError(f"No query was recorded for {question!r}.")
    return set(words(" ".join(_Recorder.queries))), told


def _rows(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


if __name__ == "__main__":
    main()
