"""The server always needs its token, which only the home's owner can read."""

import re

import httpx
import pytest
from websockets.exceptions import InvalidStatus

from tests.terminal.conftest import configure, env, search, terminal  # noqa: F401
from utils.errors import UsageError

TOKEN = "a-token-of-some-length"


@pytest.fixture
def file(home):
    return home / ".secrets" / "token"


def test_every_route_and_socket_needs_it_on_loopback(api):
    paths = {**api.get("/openapi.json").json()["paths"], "/openapi.json": ["get"]}
    routes = [(method, path.replace("{id}", "x")) for path in paths for method in paths[path]]
    assert len(routes) > 15
    with httpx.Client(base_url=api.url, trust_env=False) as stranger:
        for sent in (b"", b"Bearer", "Bearer é".encode(), f"Bearer {api.token[:-1]}"):
            for method, path in routes:
                reply = stranger.request(method, path, headers={"Authorization": sent})
                assert (reply.status_code, ".secrets/token" in reply.text) == (401, True), path
        assert api.token not in stranger.get("/").text
    for path in ("/ws/chat", "/ws/chat?token=", "/ws/research/x?token=wrong", "/static/main.js"):
        with pytest.raises(InvalidStatus, match="403"), api.socket(path, additional_headers={}):
            pass
    with api.socket(f"/ws/chat?token={api.token}", additional_headers={}) as socket:
        assert socket.ping().wait(30)


def test_it_is_printed_kept_for_the_owner_and_the_same_after_a_restart(site, file):
    first, second = site.open(), site.open()
    token = file.read_text().strip()
    assert len(token) >= 32
    assert [first.page, second.page] == [f"{api.url}/#token={token}" for api in (first, second)]
    assert [path.stat().st_mode & 0o777 for path in (file.parent, file)] == [0o700, 0o600]


@pytest.mark.parametrize("content", ["", " \n", f"{TOKEN}\n", f"\ufeff{TOKEN}\r\n"])
def test_a_file_made_by_hand_is_used_or_filled_and_closed_to_others(site, file, content):
    file.parent.mkdir(0o755)
    file.write_text(content)
    file.chmod(0o664)
    api = site.open()
    assert api.token == file.read_text("utf-8-sig").strip() == site.open().token
    assert (api.token == TOKEN) == (TOKEN in content)
    assert api.get("/api/health").status_code == 200
    assert [path.stat().st_mode & 0o777 for path in (file.parent, file)] == [0o700, 0o600]


def test_a_weak_one_in_the_file_is_a_clear_error(site, file):
    file.parent.mkdir()
    file.write_text("short")
    with pytest.raises(UsageError, match=f"{re.escape(str(file))} needs 16 or more"):
        site.open()


def test_the_variable_beats_the_file_and_is_neither_saved_nor_printed(site, file, monkeypatch):
    kept = site.open()
    monkeypatch.setenv("FOOTNOTE_TOKEN", TOKEN)
    api = site.open()
    assert api.get("/api/health", headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 200
    assert api.get("/api/health", headers=kept.login).status_code == 401
    assert TOKEN not in " ".join(api.server.greeting) + file.read_text()


def test_a_home_that_cannot_keep_it_is_served_with_one_all_the_same(site, file):
    file.parent.write_text("No folder")
    api = site.open()
    assert "only until this server ends" in api.said.pop()
    assert api.get("/api/health").status_code == 200
    assert httpx.get(f"{api.url}/api/health", trust_env=False).status_code == 401


def test_a_narrow_terminal_gets_the_address_in_one_piece(terminal, file):
    shown = terminal("serve", "--port", "0", "--no-model", columns=40)
    shown.wait_for("Ctrl-C")
    assert re.search(rf"http://127.0.0.1:\d+/#token={file.read_text().strip()}", shown.raw)
