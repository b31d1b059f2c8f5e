import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from websockets.exceptions import InvalidStatus

from tests.research.web import TOPIC
from tools.records.log_store import LogStore
from ui.server.guard import LARGEST_BODY
from ui.server.serve import access_for, serve
from utils.errors import UsageError


def test_other_sites_are_refused(api):
    for headers in (
        {"Host": "rebound.example"},
        {"Host": "localhost.rebound.example"},
        {"Host": "rebound.example@localhost"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ):
        assert api.get("/api/settings", headers=headers).status_code == 403, headers
    assert api.get("/api/settings", headers={"Origin": api.url}).status_code == 200
    for path in ("/ws/chat", "/ws/research/x"):
        with pytest.raises(InvalidStatus, match="403"), api.socket(path, origin="http://o.example"):
            pass


def test_a_body_is_small_and_json(api):
    def status(content, kind="application/json"):
        headers = {"Content-Type": kind} if kind else {}
        return api.post("/api/research/start", content=content, headers=headers).status_code

    assert [status('{"topic": "x"}', kind) for kind in ("text/plain", None)] == [415, 415]
    assert status(b" " * (LARGEST_BODY + 1)) == status(iter([b" " * LARGEST_BODY, b" "])) == 413
    assert status("{") == status('{"\\ud800": 1}') == 422


def test_the_pages_load_nothing_from_elsewhere(api):
    for path in ("/", "/docs", "/static/main.js"):
        reply = api.get(path)
        assert (reply.status_code, "://" in reply.text) == (200, False)
        assert reply.headers["content-security-policy"].startswith("default-src 'none'")
    assert "/api/research/{id}/approve" in api.get("/openapi.json").json()["paths"]


def test_only_a_server_on_the_network_answers_to_the_machines_name():
    for address, is_known in (("127.0.0.1", False), ("0.0.0.0", True), ("::", True)):
        access = access_for(address, address, "token")
        assert access.knows(f"{socket.gethostname()}.local:8000") == is_known
        assert access.knows("192.0.2.1:8000")
        assert not access.knows("rebound.example:8000")


def test_a_bad_port_host_or_token_is_a_clear_error(site, monkeypatch):
    taken = httpx.URL(site.ollama.url).port
    for host, port, fault in (
        ("127.0.0.1", taken, "in use"),
        ("127.0.0.1", 70000, "65535"),
        ("no such host", 0, "no known name"),
    ):
        with pytest.raises(UsageError, match=fault):
            serve(site.parts(), host, port, print)
    monkeypatch.setenv("FOOTNOTE_TOKEN", "short")
    with pytest.raises(UsageError, match="16 or more"):
        serve(site.parts(), "127.0.0.1", 0, print)


def test_sigterm_ends_the_command_and_saves_its_run_as_stopped(site, home, tmp_path):
    main = Path(__file__).parents[2] / "main.py"
    command = [sys.executable, main, "serve", "--port", "0", "--no-model"]
    without_models = {**os.environ, "HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    site.gate.clear()
    with subprocess.Popen(command, env=without_models, stderr=subprocess.PIPE) as process:
        try:
            url = next(line for line in process.stderr if b"is at" in line).split()[-1].decode()
            url, token = url.split("#token=")
            login = {"Authorization": f"Bearer {token}"}
            start = f"{url}api/research/start"
            reply = httpx.post(start, json={"topic": TOPIC}, headers=login, trust_env=False)
            assert site.searching.wait(30)
            process.send_signal(signal.SIGTERM)
            assert process.wait(30) == 130
        finally:
            process.kill()
    assert LogStore(home).find(reply.json()["id"]).status == "stopped"
