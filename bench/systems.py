"""The systems under test. Each takes a question and returns a log as JSON text."""

import contextlib
import io
import json
import os
import re
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Sequence
from pathlib import Path
from unittest import mock

from bench import text
from bench.results import Citation, Claim, Log, Source, Usage
from bench.stack import Stack

MAIN = Path(__file__).parents[1] / "main.py"
INTERRUPTED = 130
UNCHECKED = "unchecked"
MARKER = re.compile(r"\s*\[(\d+(?:\s*,\s*\d+)*)\]")
SENTENCE_WORDS = 5

BASELINE_PAGES = 6
BASELINE_CHARACTERS = 2500
# The window and temperature are those that Footnote uses with the stack's model.
BASELINE_OPTIONS = {"num_ctx": 8192, "temperature": 0.7, "num_predict": 900, "seed": 0}
BASELINE_PROMPT = """{sources}

Using only the numbered sources above, write a thorough report that answers this question:
{question}

End every factual sentence with the number of the source that supports it, like [1] or [2]."""
SEARCH_HITS = 5


def footnote(stack: Stack, question: str, flags: Sequence[str], home: Path | None = None) -> str:
    """Run `research`, by default in a fresh home. A crash gives a failed log with its output."""
    argv = ["--config", str(stack.config), "research", question, "--json", *flags]
    with (
        tempfile.TemporaryDirectory() as fresh,
        mock.patch.dict(os.environ, FOOTNOTE_HOME=str(home or fresh)),
    ):
        os.environ.pop("OLLAMA_HOST", None)  # It would beat the config.
        code, output, errors = _call(argv) if "--no-model" in flags else _spawn(argv)
    if code == INTERRUPTED:
        raise KeyboardInterrupt
    try:
        json.loads(output)
    except ValueError:
        print(f"Footnote printed no log (exit code {code}):\n{errors[-2000:]}", file=sys.stderr)
        return json.dumps({"status": "failed", "exit_code": code, "stderr": errors})
    return output


def one_prompt(stack: Stack, question: str) -> str:
    """The plain way to do research: one search, the start of each page, one prompt."""
    import trafilatura

    started = time.monotonic()
    sources = _top_hits(stack, question, BASELINE_PAGES)
    starts = [trafilatura.extract(stack.fetch(source.url)) or "" for source in sources]
    shown = "\n\n".join(f"[{n}] {s[:BASELINE_CHARACTERS]}" for n, s in enumerate(starts, start=1))
    reply = stack.ask(BASELINE_PROMPT.format(sources=shown, question=question), BASELINE_OPTIONS)
    report = reply["message"]["content"]
    usage = Usage(
        seconds=time.monotonic() - started,
        model_calls=1,
        prompt_tokens=reply.get("prompt_eval_count", 0),
        output_tokens=reply.get("eval_count", 0),
    )
    log = Log(status="complete", report=report, sources=sources, claims=claims_in(report))
    log.usage = usage
    return log.model_dump_json(indent=2)


def one_search(stack: Stack, question: str) -> str:
    """The plain way to find two pages: search once, and cite the best five hits."""
    started = time.monotonic()
    sources = _top_hits(stack, question, SEARCH_HITS)
    claim = Claim(text="", verdict=UNCHECKED, citations=[Citation(source=s.n) for s in sources])
    usage = Usage(seconds=time.monotonic() - started)
    return Log(status="complete", sources=sources, claims=[claim], usage=usage).model_dump_json()


def claims_in(report: str) -> list[Claim]:
    """Read the sentences of a model's report, with the `[n]` that each carries."""
    body = re.sub(r"(?s)```.*?(```|$)", "", text.split_references(report)[0])
    body = re.sub(r"(?m)^\s*(#.*|[-*]\s|\d+[.)]\s)", "", body)
    claims = []
    for sentence in text.sentences(body):
        numbers = {int(n) for group in MARKER.findall(sentence) for n in group.split(",")}
        plain = MARKER.sub("", sentence).strip()
        if len(text.words(plain)) >= SENTENCE_WORDS:
            citations = [Citation(source=n) for n in sorted(numbers)]
            claims.append(Claim(text=plain, verdict=UNCHECKED, citations=citations))
    return claims


def _top_hits(stack: Stack, question: str, limit: int) -> list[Source]:
    return [Source(n=n, url=url) for n, url in enumerate(stack.search(question)[:limit], start=1)]


def _spawn(argv: list[str]) -> tuple[int, str, str]:
    done = subprocess.run(
        [sys.executable, str(MAIN), *argv],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    return done.returncode, done.stdout, done.stderr


def _call(argv: list[str]) -> tuple[int, str, str]:
    """Run Footnote in this process, where its imports and small models load only once."""
    import main

    output, errors = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(output), contextlib.redirect_stderr(errors):
        try:
            code = main.main(argv)
        except (Exception, SystemExit):
            traceback.print_exc()
            code = 1
    return code, output.getvalue(), errors.getvalue()
