import asyncio
import json
import signal
import subprocess
import threading
from contextlib import closing

import pytest

from tests.research.web import TOPIC
from tools.records.events import EventStream
from ui.mcp.jobs import Jobs
from ui.mcp.results import Papers

HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "test", "version": "1"},
}


@pytest.mark.parametrize(("ending", "code"), [("end of input", 0), ("signal", 130)])
def test_a_run_is_saved_when_the_client_goes_and_stdout_holds_only_the_protocol(
    launch, world, ending, code
):
    asked, released = threading.Event(), threading.Event()
    world.ollama.respond = lambda body: (asked.set(), released.wait(60), "")[-1]
    world.ollama.models.clear()
    server = launch()
    call = {"name": "deep_research", "arguments": {"topic": TOPIC}, "_meta": {"progressToken": 7}}
    messages = [
        {"id": 1, "method": "initialize", "params": HELLO},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": call},
    ]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([server.command, *server.args], env=server.env, **pipes) as process:
        try:
            assert any(b"serving MCP" in line for line in process.stderr)
            world.ollama.models.append("qwen3")  # A model that comes late is still used.
            for message in messages:
                process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            process.stdin.flush()
            assert asked.wait(60)
            if ending == "signal":
                process.send_signal(signal.SIGTERM)
            else:
                process.stdin.close()
            assert process.wait(30) == code
        finally:
            process.kill()
            released.set()
        sent = [json.loads(line) for line in process.stdout]
        errors = process.stderr.read().decode()
    assert sent[0]["result"]["serverInfo"]["name"] == "footnote"
    assert sent[1]["params"] == {"progressToken": 7, "progress": 1, "message": "Starting"}
    assert "footnote resume" in errors and "Traceback" not in errors
    [log] = server.cwd.glob("research_logs/*.json")
    assert json.loads(log.read_text())["status"] == "stopped"


def test_a_silent_job_still_shows_signs_of_life():
    told, enough = [], threading.Event()

    async def report(line):
        told.append(line)
        if len(told) == 3:
            enough.set()

    def job(control):
        assert enough.wait(30)
        return Papers(papers=[])

    with closing(Jobs(EventStream(), quiet_seconds=0.01)) as jobs:
        assert asyncio.run(jobs.run(job, report)).papers == []
    assert told[:3] == ["Starting"] * 3
