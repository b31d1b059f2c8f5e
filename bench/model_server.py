"""An Ollama for timing: a meter in front of the real one, or a stand-in of any speed."""

import json
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import chain, zip_longest
from typing import Any

import requests

from bench.stack import MODEL_SECONDS
from utils.sentences import split_sentences

Body = dict[str, Any]
# From a request's path and body to the status and the lines of its reply.
Backend = Callable[[str, Body | None], tuple[int, Iterator[bytes]]]
_CHARACTERS_A_TOKEN = 4.2
_CHUNK = 40  # characters


@dataclass
class Meter:
    """What the model was asked. `loads` has the seconds of loading that each call reported."""

    url: str = ""
    seconds: float = 0.0
    refused: int = 0
    busy: int = 0
    loads: list[float] = field(default_factory=list)


@contextmanager
def metered(backend: Backend) -> Iterator[Meter]:
    """Serve a backend on loopback for the length of the block."""
    meter = Meter()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            raw = self.rfile.read(int(self.headers.get("Content-Length") or 0))
            is_chat, started = self.path == "/api/chat", time.monotonic()
            meter.busy += is_chat
            status, lines = backend(self.path, json.loads(raw) if raw else None)
            with suppress(ConnectionError):
                self.send_response(status)
                self.end_headers()
                for line in lines:
                    self.wfile.write(line + b"\n")
                    if b'"load_duration"' in line:
                        meter.loads.append(json.loads(line)["load_duration"] / 1e9)
            meter.seconds += is_chat * (time.monotonic() - started)
            meter.refused += is_chat and status != 200
            meter.busy -= is_chat

        do_POST = do_GET

        def log_message(self, format: str, *args: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        meter.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        try:
            yield meter
        finally:
            server.shutdown()


def real(host: str) -> Backend:
    """The Ollama at an address."""

    def forward(path: str, body: Body | None) -> tuple[int, Iterator[bytes]]:
        method = "POST" if body else "GET"
        reply = requests.request(method, host + path, json=body, stream=True, timeout=MODEL_SECONDS)
        return reply.status_code, reply.iter_lines(None)

    return forward


def stand_in(reads: float, writes: float, window: int) -> Backend:
    """A model of 8B that takes the time of so many tokens a second, and echoes its passages."""

    def answer(path: str, body: Body | None) -> tuple[int, Iterator[bytes]]:
        facts = {"general.parameter_count": 8 * 10**9, "llama.context_length": window}
        shown = {"capabilities": ["completion", "tools"], "model_info": facts}
        replies = stream(body) if body and path == "/api/chat" else [shown]
        return 200, (json.dumps(reply).encode() for reply in replies)

    def stream(body: Body) -> Iterator[Body]:
        prompt = sum(len(m["content"]) for m in body["messages"]) / _CHARACTERS_A_TOKEN
        text = _reply(body)
        output = len(text) / _CHARACTERS_A_TOKEN
        time.sleep(prompt / reads)
        for start in range(0, len(text), _CHUNK):
            chunk = text[start : start + _CHUNK]
            time.sleep(len(chunk) / _CHARACTERS_A_TOKEN / writes)
            yield {"message": {"content": chunk}}
        counts = {"prompt_eval_count": int(prompt), "eval_count": int(output)}
        yield {"done": True, "eval_duration": int(output / writes * 1e9), **counts}

    return answer


def _reply(body: Body) -> str:
    """A reply of the shape that is asked for."""
    task, shape = body["messages"][-1]["content"], body.get("format", {}).get("title")
    numbers = [int(number) for number in re.findall(r"(?m)^(\d+)\. ", task)]
    if shape is None:
        return _prose(task)
    question = "".join(re.findall(r"(?m)^(?:Request|Question): (.*)", task)[:1])
    angles = ("basics", "limits", "examples", "settings", "risks", "history", "options")
    lookups = [{"question": f"{question} {a}", "query": f"{question} {a}"} for a in angles]
    states = [{"n": n, "state": "thin", "query": f"{question} part {n}"} for n in numbers]
    marks = dict.fromkeys(("coverage", "depth", "credibility", "coherence"), 3)
    cited = re.findall(r"(?m)^(\w.{40,400}? \[\d+\])", task)
    replies: dict[str, Body] = {
        "BriefReply": {"question": question, "kind": "survey", "sub_questions": lookups},
        "ReviewReply": {"sub_questions": states, **marks},
        "OutlineReply": {
            "sections": [{"heading": f"Theme {n}", "excerpts": numbers[n::6]} for n in range(6)]
        },
        "SummaryReply": {
            "answer": " ".join(cited[:3]),
            "findings": [{"label": "Finding", "text": text} for text in cited[3:7]],
        },
    }
    return json.dumps(replies.get(shape, {"sentences": []}))


def _prose(task: str) -> str:
    """The passages' first sentences, then their second, up to the length that is asked for."""
    passages = re.findall(r"(?ms)^(\[\d+\]) [^\n]*\n(.*?)(?=\n\n|\Z)", task)
    rows = [
        [f"{s} {mark}" for s in split_sentences(text) if 40 <= len(s) <= 400 and s.endswith(".")]
        for mark, text in passages
    ]
    wanted, said = int(["100", *re.findall(r"about (\d+) words", task)][-1]), ""
    for sentence in filter(None, chain.from_iterable(zip_longest(*rows))):
        if len(said.split()) < wanted:
            # Changed a little, so that the checker cannot pass it as a quotation.
            said += re.sub(r" (?:the|a|an) ", " ", f"{sentence} ")
    return said
