import socket
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from tests.fakes.server import Reply
from tests.memory.samples import Embedder, chroma_at, learn, recalled, source, vector
from tools.memory.documents import DOCUMENTS_FILE, DocumentStore
from tools.memory.index import VectorIndex
from tools.memory.recollection import Recollection
from tools.records.source import SourceInfo
from utils.config import Config
from utils.errors import StoreError


def test_a_document_is_kept_once_with_all_its_addresses(home):
    document, _ = source()
    reprint = replace(document, info=SourceInfo(url="http://copy.test/", title="Copy"))
    with closing(DocumentStore(home / "d.sqlite3")) as store:
        for each in (document, reprint, document):
            store.put(each)
        store.close()
        assert store.get(document.content_hash) == document
        assert store.get("unknown") is None
        assert store.count() == 1
        urls = [reading.url for reading in store.held()]
    assert urls == [document.info.url, reprint.info.url]


def test_a_newer_document_store_is_refused_and_left_alone(home):
    path = home / "d.sqlite3"
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 99")
    before = path.read_bytes()
    with pytest.raises(StoreError, match=r"format 99.*Update Footnote"):
        DocumentStore(path).put(source()[0])
    assert path.read_bytes() == before


def test_flush_indexes_the_opening_and_what_is_embedded_already(remember, home, warnings):
    models = Embedder()
    memory = remember(models)
    document, passages = source()
    memory.keep(document, passages)
    assert not models.seen
    assert not (home / "chroma_db").exists()
    models.embed([passages[4].with_context])
    memory.keep_report("run", "Reefs", ["A section.", " "])
    assert memory.flush() == []
    index = VectorIndex(Config())
    found = index.nearest(3 * vector(passages[4].with_context), "source", 10)
    assert sorted(entry.fields["position"] for entry, _ in found) == [0, 1, 4]
    best, similarity = found[0]
    assert (best.text, best.fields["year"]) == (passages[4].text, 2020)
    assert similarity == pytest.approx(1, abs=1e-4)
    with closing(DocumentStore(home / DOCUMENTS_FILE)) as store:
        assert store.get(best.fields["content_hash"]) == document
    [(report, _)] = index.nearest(vector("x"), "report", 10)
    assert (report.text, report.fields["run_id"]) == ("A section.", "run")
    memory.keep(document, passages)
    assert memory.flush() == warnings == []
    assert memory.describe() == "1 document, 4 indexed passages"


def test_nothing_is_kept_when_memory_is_off(remember, home):
    memory = remember(search={"web_search_rag_enabled": False})
    memory.keep(*source())
    memory.keep_report("run", "Reefs", ["A section."])
    memory.experience.record("general", {"exa": True}, {})
    memory.experience.note_failure("http://site.test/", "Gone.", lasting=True)
    assert memory.flush() == []
    assert list(home.iterdir()) == []


def test_documents_are_kept_without_an_embedder(remember):
    memory = remember(models := Embedder(available=False))
    memory.keep(*source())
    assert "embedding model" in memory.flush()[0]
    assert not memory.needs_rebuild()
    assert memory.describe() == "1 document, 0 indexed passages"
    models.available = True
    assert memory.flush() == []
    assert memory.describe() == "1 document, 2 indexed passages"


def test_a_damaged_document_store_is_one_warning(remember, home, warnings):
    (home / DOCUMENTS_FILE).write_bytes(b"not a database" * 100)
    memory = remember()
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda name: memory.keep(*source(name)), "abcd"))
    assert memory.document_at("http://site.test/a") is None
    assert memory.flush() == []
    assert len(warnings) == 1
    assert "damaged" in warnings[0]
    with pytest.raises(StoreError, match="Move it away"):
        memory.describe()


def test_a_home_that_cannot_be_written_is_one_warning(remember, home, warnings):
    (home / "file").touch()
    memory = remember(home=home / "file" / "below")
    memory.keep(*source("a"))
    memory.keep(*source("b"))
    assert len(warnings) == 1
    assert "FOOTNOTE_HOME" in warnings[0]


def test_a_full_disk_is_one_warning_that_says_so(remember, warnings):
    memory = remember()
    memory.keep(*source("a"))
    with memory._documents._database.transaction() as database:
        database.execute("PRAGMA max_page_count = 1")
    for name in "bc":
        memory.keep(*source(name * 5000))
    [warning] = warnings
    assert "disk is full" in warning
    assert memory.document_at("http://site.test/a")


def test_an_address_leads_to_its_latest_public_reading(remember):
    memory, started = remember(), datetime.now(UTC)
    old, new = (source(name, url="http://www.Site.test/a/?utm_source=x")[0] for name in "ab")
    reprint = replace(old, info=SourceInfo(url="http://copy.test/", title="Copy"))
    own = source("diary", url="file:///diary", origin="local")[0]
    for document in (old, new, reprint, own):
        memory.keep(document, [])
    found = memory.document_at("https://site.test/a#top")
    assert found.document == new and started <= found.read_at <= datetime.now(UTC)
    memory.queue(new, [])
    assert memory.document_at(new.info.url) == found
    assert memory.document_at("http://copy.test").document == reprint
    assert memory.document_at("http://site.test/") is memory.document_at(own.info.url) is None
    for document in (new, reprint, own):
        assert memory.document_with(document.content_hash, document.info.url).document == document
    assert memory.document_with(old.content_hash, old.info.url) is None
    assert memory.document_with(new.content_hash, reprint.info.url) is None


def test_recall_has_public_passages_and_each_run_once(remember):
    memory = remember()
    learn(memory, "reef", "rock")
    for n in range(40):  # So many that they crowd the public ones out of a plain search.
        memory.keep(*source(f"own{n}", url=f"file:///{n}", origin="local", read_as="abstract"))
    memory.flush()
    document, passages = source("rock")
    best = memory.recall(passages[1].with_context, 1).passages[0]
    assert (best.url, best.content_hash) == (document.info.url, document.content_hash)
    assert best.text == "Phare 灯台 > H\nFact 1 of rock."
    found = memory.recall("About rock\nMore on rock.", 4)
    assert [p.url[:5] for p in found.passages] == ["http:"] * 4
    assert [(run.id, run.topic) for run in found.runs] == [
        (n, f"About {n}") for n in ("rock", "reef")
    ]
    assert (best.similarity, found.runs[0].similarity) == pytest.approx((1, 1), abs=1e-4)
    assert memory.recall("x", 0) == Recollection()
    off = remember(search={"web_search_rag_enabled": False})
    assert (off.recall("x", 5), off.document_at(best.url)) == (Recollection(), None)


def test_chroma_is_opened_anew_only_after_another_has_written(remember):
    one, other = remember(), remember()
    learn(one, "a")
    folder = one._index._access.folder
    opened = folder._client
    assert recalled(other) == recalled(one) == ({"a"}, {"a"})
    learn(one, "b")
    assert recalled(one) == ({"a", "b"}, {"a", "b"}) and folder._client is opened
    learn(other, "c")
    assert recalled(one) == (set("abc"), set("abc")) and folder._client is not opened


def test_what_another_program_writes_is_seen(remember, home):
    learn(memory := remember(), "a")
    with chroma_at(home / "chroma_db") as chroma:
        fields = {"kind": "report", "run_id": "b", "topic": "B"}
        chroma.get_collection("rag_documents").add(["b:0"], [vector("b")], [fields], ["B."])
    assert recalled(memory) == ({"a"}, {"a", "b"})


def test_a_silent_server_is_given_up(remember, warnings, monkeypatch):
    monkeypatch.setattr("tools.memory.chroma_server._GREETING_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        memory = remember(rag={"chroma_url": f"http://127.0.0.1:{silent.getsockname()[1]}"})
        assert memory.recall("x", 5) == Recollection()
    assert "did not answer in time" in warnings[0]


def test_a_dead_server_is_one_warning_without_its_password(remember, serve, warnings):
    server = serve()
    server.close()
    memory = remember(rag={"chroma_url": server.url.replace("//", "//me:hunter2@")})
    memory.keep(*source())
    assert not memory.needs_rebuild()
    assert (memory.recall("x", 5), memory.flush()) == (Recollection(), [])
    [warning] = warnings
    assert f"{server.url} could not be reached" in warning and "hunter2" not in warning
    with pytest.raises(StoreError, match="could not be reached"):
        memory.forget(memory.urls(), [])
    assert memory.document_at("http://site.test/reef")


def test_a_server_is_asked_past_any_proxy(remember, serve, warnings, monkeypatch):
    proxy, server = serve(), serve({"*": Reply("<h1>Not Chroma</h1>")})
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    for name in ("HTTP_PROXY", "http_proxy"):
        monkeypatch.setenv(name, proxy.url)
    memory = remember(rag={"chroma_url": server.url.replace("//", "//me:pw@")})
    assert memory.recall("x", 5) == Recollection()
    assert "no usable answer" in warnings[0] and not proxy.requests
    assert server.requests[0].headers["Authorization"] == "Basic bWU6cHc="
