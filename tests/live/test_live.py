"""Chat -> tool call -> report, on the real stack: python -m scripts.stack run -- pytest -m live"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import requests

from scripts.stack.layout import CONFIG_VARIABLE
from scripts.stack.page import read_page

pytestmark = pytest.mark.live

MAIN = Path(__file__).parents[2] / "main.py"
REQUEST = 'Use deep_research to investigate "PostgreSQL index types" with depth=1\n'


def squeeze(text):
    return "".join(text.split())


@pytest.fixture(scope="module")
def chat(tmp_path_factory):
    config = os.environ.get(CONFIG_VARIABLE)
    if not config:
        pytest.fail(f"{CONFIG_VARIABLE} is not set: run this under `python -m scripts.stack run`.")
    home = tmp_path_factory.mktemp("home")
    # These would beat the config and lead away from the stack.
    variables = {name: value for name, value in os.environ.items() if name != "OLLAMA_HOST"}
    done = subprocess.run(
        [sys.executable, MAIN, "--config", config],
        input=REQUEST,
        env={**variables, "FOOTNOTE_HOME": str(home)},
        capture_output=True,
        encoding="utf-8",
        timeout=1500,
    )
    assert done.returncode == 0, done.stderr
    logs = list(home.glob("research_logs/research_*.json"))
    assert len(logs) == 1, done.stdout + done.stderr
    return done.stdout, json.loads(logs[0].read_text(encoding="utf-8"))


def test_the_run_is_complete_and_quotes_since_the_model_is_under_3b(chat):
    _, log = chat
    assert log["status"] == "complete"
    assert [finding["query"] for finding in log["findings"]] == log["rounds"][0]["queries"]
    assert len(log["sources"]) >= 5
    assert (log["usage"]["model_calls"], log["settings"]["model"]) == (0, None)
    assert all(claim["quoted"] for claim in log["claims"])
    assert any(failure["stage"] == "write" for failure in log["failures"])


def test_the_report_reaches_stdout_as_written(chat):
    stdout, log = chat
    assert re.search(r"\[\d+\]", log["report"])
    assert squeeze(log["report"]) in squeeze(stdout)


def test_every_reference_was_read(chat):
    _, log = chat
    _, references = re.split(r"(?m)^#+ References\s*$", log["report"])
    listed = set(re.findall(r"https?://[^\s<>)\]]+", references))
    read = {source["n"]: source["url"] for source in log["sources"]}
    cited = {read[c["source"]] for claim in log["claims"] for c in claim["citations"]}
    assert listed
    assert listed <= set(read.values())
    assert listed & cited


def test_every_quote_stands_in_its_page(chat):
    _, log = chat
    urls = {source["n"]: source["url"] for source in log["sources"]}
    citations = [citation for claim in log["claims"] for citation in claim["citations"]]
    assert citations
    pages = {
        n: squeeze(read_page(requests.get(urls[n], timeout=30).content).text)
        for n in {citation["source"] for citation in citations}
    }
    assert all(citation["quote"].strip() for citation in citations)
    assert [c for c in citations if squeeze(c["quote"]) not in pages[c["source"]]] == []
