"""Keys and passwords stay out of tracked files and messages, and the home is its owner's alone."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.fakes.server import Reply
from tests.server.conftest import api, site  # noqa: F401
from tests.terminal.conftest import configure, env, nobody, process, search  # noqa: F401
from utils.config_file import load_config, setting_names
from utils.config_update import shown, update
from utils.errors import StoreError

ROOT = Path(__file__).resolve().parents[2]
KEYS = [key for key in setting_names() if key.endswith("api_key")]
ADDRESSES = {
    "ollama_host": "me:hush@127.0.0.1:1",
    "openai.base_url": "http://127.0.0.1:1/v1?key=hush",
    "search.searxng_url": "http://hush@127.0.0.1:1",
    "search.endpoints": {"arxiv": "me:hush@127.0.0.1:1"},
    "rag.chroma_url": "http://me:hush@127.0.0.1:1",
    "cache.redis_url": "redis://:hush@127.0.0.1:1/0",
}


@pytest.fixture
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def save(changes, file=None):
    return update(load_config(file)[0], changes)


def brave_key(file=None):
    key = load_config(file)[0].search.brave_api_key
    return key and key.get_secret_value()


def holding(folder, secret):
    files = (path for path in folder.rglob("*") if path.is_file())
    return [str(path.relative_to(folder)) for path in files if secret in path.read_bytes()]


def open_to_others(folder):
    """The files that another user could read, and the folders that they could list."""
    for path in folder.iterdir():
        if path.stat().st_mode & 0o044:
            yield path.name
        if path.is_dir() and path.stat().st_mode & 0o011:
            yield from open_to_others(path)


@pytest.mark.skipif(not shutil.which("git"), reason="It asks git")
def test_git_sees_no_secret_of_a_home_anywhere_in_a_repository(api, home):
    secrets = dict.fromkeys(KEYS, "hush") | ADDRESSES
    reply = api.put("/api/settings", json=secrets | {"temperature": 0.2})
    assert (reply.status_code, "hush" in reply.text) == (200, False)
    assert holding(home, b"hush") == [".secrets/keys.json"]
    assert (home / ".secrets/keys.json").read_text().count("hush") == len(secrets)
    assert load_config() == (api.server._workshop.parts.config, [])

    def git(*arguments):
        return subprocess.check_output(["git", *arguments], cwd=home.parent, text=True)

    git("init")
    git("add", "--all")
    staged = git("diff", "--cached")
    assert ['"temperature": 0.2' in staged, "hush" in staged] == [True, False]
    assert api.token not in staged


@pytest.mark.parametrize(("key", "value"), [(KEYS[0], "hush"), *ADDRESSES.items()])
def test_a_secret_leaves_the_shipped_file_as_it_is(home, key, value):
    shutil.copy(ROOT / "config.json", home)
    saved = save({key: value})
    assert (home / "config.json").read_bytes() == (ROOT / "config.json").read_bytes()
    assert load_config() == (saved, [])
    save({key: None})
    assert holding(home, b"hush") == []


@pytest.mark.parametrize(
    "by_hand",
    [
        '{"academic": {"semantic_scholar_api_key": "old"}}',
        '{"academic.semantic_scholar_api_key": "old"}',
        '{"semantic_scholar_api_key": "old"}',
    ],
)
@pytest.mark.parametrize("new", ["new", None])
def test_a_key_in_the_config_file_is_read_until_it_is_replaced_or_cleared(home, by_hand, new):
    (home / "config.json").write_text(by_hand)
    save({"temperature": 0.2})
    assert load_config()[0].academic.semantic_scholar_api_key.get_secret_value() == "old"
    save({"academic.semantic_scholar_api_key": new})
    config, warnings = load_config()
    key = config.academic.semantic_scholar_api_key
    assert (key and key.get_secret_value(), warnings) == (new, [])
    assert holding(home, b'"old"') == []
    assert "new" not in (home / "config.json").read_text()


def test_the_environment_beats_the_config_file_which_beats_a_saved_key(home, monkeypatch):
    save({"search.brave_api_key": "saved"})
    assert (brave_key(), (home / "config.json").exists()) == ("saved", False)
    (home / "config.json").write_text('{"search": {"brave_api_key": "by-hand"}}')
    assert brave_key() == "by-hand"
    assert "keys.json: 'search.brave_api_key' is ignored, because" in load_config()[1][0]
    monkeypatch.setenv("BRAVE_API_KEY", "variable")
    assert brave_key() == "variable"


def test_an_address_that_loses_its_password_goes_back_to_the_config_file(home):
    save({"search.searxng_url": "http://me:hush@127.0.0.1:1"})
    save({"search.searxng_url": "http://localhost:8080"})
    assert shown(load_config()[0])["search"]["searxng_url"] == "http://localhost:8080"
    assert holding(home, b"hush") == []


def test_each_config_file_has_its_own_secrets(home, tmp_path):
    other = tmp_path / "other.json"
    other.write_text("{}")
    save({"search.brave_api_key": "usual"})
    assert brave_key(other) is None
    save({"search.brave_api_key": "other"}, other)
    assert [brave_key(), brave_key(home / ".." / "other.json")] == ["usual", "other"]
    assert other.read_text() == "{}"


def test_a_key_is_not_saved_without_its_address(home, tmp_path):
    save({"search.brave_api_key": "old"})
    (tmp_path / "file").touch()
    (home / "config.json").symlink_to(tmp_path / "file" / "unwritable.json")
    with pytest.raises(StoreError, match="Cannot write"):
        save({"search.brave_api_key": "new", "search.endpoints": {"brave": "127.0.0.1:1"}})
    assert brave_key() == "old"


@pytest.mark.parametrize(
    "wrong",
    [
        {"search": {"brave_api_key": "hush hush"}},
        {"searxng_url": "ftp://localhost?key=hush"},
        {"searxng_url": ["http://me:hush@localhost"]},
        {"search": {"endpoints": {"arxiv": "http://me:hush@localhost:port"}}},
    ],
)
def test_a_wrong_secret_is_not_repeated_even_with_debug(process, home, wrong):
    (home / "config.json").write_text(json.dumps(wrong))
    done = process("--debug", "export", "last")
    assert (done.returncode, b"config.json: search." in done.stderr) == (2, True)
    assert b"hush" not in done.stderr


@pytest.mark.parametrize("model", ["qwen3", "openai:big"])
def test_no_secret_reaches_a_message_or_a_log(process, configure, home, serve, nobody, model):
    echo = serve({"*": lambda r: Reply({"error": r.headers["X-Subscription-Token"]}, 400)})
    refusing, absent = (url.replace("://", "://me:hush@") for url in (echo.url, nobody))
    configure(
        model=model,
        ollama_host=f"{absent}?key=hush",
        openai={"base_url": f"{absent}/v1?key=hush", "api_key": "hush"},
        search={
            "providers": ["searxng", "brave"],
            "searxng_url": absent,
            "endpoints": {"brave": refusing},
            "brave_api_key": "hush",
            "pace_seconds": 0,
        },
        rag={"chroma_url": absent},
        cache={"redis_url": absent.replace("http", "redis")},
    )
    for command in (["doctor"], ["research", "Orrin eels", "--depth", "1"]):
        done = process("--debug", *command)
        assert nobody.encode() in done.stdout + done.stderr
        assert b"hush" not in done.stdout + done.stderr
    assert echo.requests
    assert holding(home, b"hush") == ["config.json"]


def test_other_users_can_read_nothing_that_the_server_writes(usual_umask, site, home):
    site.configure(search={"web_search_rag_enabled": True})
    api = site.open()
    id = api.finished()
    api.post("/api/chat/message", json={"content": "Export it as html", "about": id})
    api.put("/api/settings", json={"search.brave_api_key": "hush"})
    assert list((home / "exports").iterdir())
    assert list(open_to_others(home)) == ["config.json"]  # The test's own.


def test_a_new_home_is_closed_to_others(usual_umask, process, home):
    process("--config", home / "config.json", "doctor", FOOTNOTE_HOME=str(home / "a" / "b"))
    assert (home / "a" / "b" / "research_logs").is_dir()
    assert list(open_to_others(home)) == ["config.json"]


def test_what_release_1_left_open_is_closed_at_the_next_start(usual_umask, process, home):
    for name in ("exports/report.pdf", "conversations/my-biopsy.json", "ollama.log"):
        (home / name).parent.mkdir(exist_ok=True)
        (home / name).touch()
    (home / "research_logs").mkdir()
    process("export", "last")
    assert list(open_to_others(home)) == ["config.json"]
