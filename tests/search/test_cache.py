import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from tests.fakes import providers, searxng
from tests.search.world import KEYS, LABELS
from tools.search.query import Query
from utils.cache import open_cache
from utils.config import Config
from utils.control import Control
from utils.errors import StoreError
from utils.sqlite_cache import CACHE_FORMAT, SqliteCache

WRITER = """
import sys
from pathlib import Path
from utils.sqlite_cache import SqliteCache
cache = SqliteCache(Path(sys.argv[1]), 600, print)
for number in range(5):
    cache.put(f"{sys.argv[2]}{number}", b"kept")
"""


@pytest.fixture
def file(home):
    return home / "cache.sqlite3"


def sql(file, statement):
    with closing(sqlite3.connect(file)) as database, database:
        return database.execute(statement).fetchall()


def test_a_later_session_gets_the_same_results_without_asking(everyone, file):
    first = everyone(ttl=600).search(*LABELS)
    later = everyone(ttl=600, pace_seconds=3600)
    later.server.requests.clear()
    later.services.requests.clear()
    control = Control()
    watchdog = threading.Timer(20, control.cancel)
    watchdog.start()
    for _ in range(2):
        assert later.searcher.search(Query("owls"), control, dict.fromkeys(LABELS, 1)) == first
    watchdog.cancel()
    assert not later.asked()
    assert b"hunter2" not in file.read_bytes()


def test_another_query_key_or_address_is_asked_anew(everyone):
    world = everyone(ttl=600)
    world.search("exa")
    world.search("exa", text="voles")
    everyone(ttl=600, exa_api_key="another").search("exa")
    assert len(world.requests("exa")) == 3
    moved = everyone(ttl=600, endpoints={"exa": f"{world.server.url}/moved"})
    assert not moved.search("exa").answered


@pytest.mark.parametrize("fault", [500, "html"])
def test_a_failure_is_not_kept(everyone, fault):
    world = everyone(ttl=600)
    world.fail("tavily", fault)
    assert not world.search("tavily").answered
    assert everyone(ttl=600).search("tavily").hits


def test_searxng_s_empty_page_for_failed_engines_is_not_kept(everyone):
    world = everyone(ttl=600)
    world.reply("searxng", searxng.reply(failed=["bing"]))
    assert not world.search("searxng").answered
    assert everyone(ttl=600).search("searxng").hits


def test_a_reply_that_repeats_a_key_is_not_kept(everyone, file):
    world = everyone(ttl=600)
    world.reply("exa", providers.exa([("https://a.example/", KEYS["exa_api_key"], "", None)]))
    assert world.search("exa").hits
    assert b"hunter2" not in file.read_bytes()


def test_a_kept_reply_that_cannot_be_read_is_asked_for_again(everyone, file):
    world = everyone(ttl=600)
    world.search()
    sql(file, "UPDATE entries SET value = x'00'")
    assert world.search().hits and len(world.requests("searxng")) == 2


def test_the_probe_asks_the_service_itself(everyone):
    world = everyone(ttl=600, providers=["searxng"])
    world.search(text="encyclopedia")
    assert world.searcher.probe(Control())[0][1]
    world.fail("searxng", 403)
    assert not world.searcher.probe(Control())[0][1]


def test_a_ttl_of_zero_writes_nothing(everyone, file):
    assert everyone(ttl=0).search().hits
    assert not file.exists()


def test_entries_expire_and_are_pruned(file, monkeypatch):
    store, now = SqliteCache(file, 60, pytest.fail), time.time()
    for later, value in [(0, None), (59, b"old"), (61, None), (-5, None)]:
        monkeypatch.setattr(time, "time", lambda later=later: now + later)
        assert store.get("a") == value
        if not later:
            store.put("a", b"old")
    monkeypatch.setattr(time, "time", lambda: now + 61)
    store.put("b", b"new")
    assert sql(file, "SELECT key FROM entries") == [("b",)]
    assert sql(file, "PRAGMA user_version") == [(CACHE_FORMAT,)]


def test_the_file_may_be_deleted_at_any_time(file):
    store = SqliteCache(file, 60, pytest.fail)
    store.put("a", b"1")
    file.unlink()
    store.put("b", b"2")
    assert (store.get("a"), store.get("b")) == (None, b"2")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (Path.mkdir, "unable to open"),
        (lambda file: sql(file, "PRAGMA user_version = 99"), "format 99"),
    ],
)
def test_an_unusable_file_is_one_warning(everyone, file, spoil, cause):
    spoil(file)
    world = everyone(ttl=600)
    assert all(world.search("web", "exa", "pubmed").hits for _ in range(2))
    [warning] = world.warnings
    assert cause in warning and str(file) in warning


def test_a_file_that_can_only_be_read_is_one_warning(everyone, file, monkeypatch):
    everyone(ttl=600).search()
    connect = sqlite3.connect  # File permissions would not stop a test that runs as root.
    monkeypatch.setattr(
        sqlite3, "connect", lambda path, *_, **__: connect(f"{path.as_uri()}?mode=ro", uri=True)
    )
    world = everyone(ttl=600)
    assert world.search(text="voles").hits and world.search(text="mice").hits
    [warning] = world.warnings
    assert "readonly" in warning


@pytest.mark.parametrize("kept", [0, 4096])
def test_a_damaged_file_heals(file, kept):
    store = SqliteCache(file, 60, pytest.fail)
    store.put("a", b"1")
    file.write_bytes(file.read_bytes()[:kept] + b"no database" * 2000)
    assert store.get("a") is None
    store.put("b", b"2")
    assert store.get("b") == b"2"


def test_the_file_is_private_even_if_it_was_not(file):
    store = SqliteCache(file, 60, pytest.fail)
    store.put("a", b"1")
    assert file.stat().st_mode & 0o777 == 0o600
    file.chmod(0o644)
    assert store.get("a") == b"1"
    assert file.stat().st_mode & 0o777 == 0o600


def test_clearing_leaves_no_trace_even_with_the_cache_off(file):
    SqliteCache(file, 60, pytest.fail).put("a", b"lighthouse" * 1000)
    open_cache(Config(cache={"ttl": 0}), pytest.fail).clear()
    assert b"lighthouse" not in file.read_bytes()


@pytest.mark.parametrize(
    ("url", "installed", "cause"),
    [
        ("redis://:hunter2@{}", True, "could not be reached"),
        ("redis://localhost:hunter2/x@{}", True, "needs an address"),
        ("hunter2@{}", True, "needs an address"),
        ("redis://:hunter2@{}", False, "not installed"),
    ],
)
def test_without_redis_the_file_takes_over_after_one_warning(
    closed_url, file, monkeypatch, url, installed, cause
):
    if not installed:
        monkeypatch.setitem(sys.modules, "redis", None)
    config, warnings = Config(cache={"redis_url": url.format(closed_url[7:])}), []
    with ThreadPoolExecutor(4) as pool:
        stores = [open_cache(config, warnings.append) for _ in range(4)]
        list(pool.map(lambda store: store.put("a", b"kept"), stores))
    assert stores[0].get("a") == SqliteCache(file, 60, pytest.fail).get("a") == b"kept"
    [warning] = warnings
    assert cause in warning and "hunter2" not in warning
    with pytest.raises(StoreError, match=cause):
        stores[0].clear()
    assert stores[0].get("a") is None


def test_threads_and_processes_share_one_file(file):
    root = Path(__file__).parents[2]
    writers = [
        subprocess.Popen([sys.executable, "-c", WRITER, file, name], cwd=root) for name in "ab"
    ]
    store = SqliteCache(file, 600, pytest.fail)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: store.put(f"c{number}", b"kept"), range(5)))
    assert [writer.wait() for writer in writers] == [0, 0]
    assert {store.get(f"{name}{number}") for name in "abc" for number in range(5)} == {b"kept"}
