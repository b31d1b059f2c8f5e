import sqlite3
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tools.memory.documents import DocumentStore
from tools.memory.index import Entry, VectorIndex
from tools.memory.memory import DOCUMENTS_FILE, Memory
from tools.records.source import Block, Document, Passage, SourceInfo
from utils.config import Config
from utils.errors import StoreError

MODEL = Config().rag.embedding_model


def vector(text):
    return np.random.default_rng(zlib.crc32(text.encode())).normal(size=8).astype(np.float32)


class Embedder:
    """Stands in for the downloaded network: each text has a vector of its own."""

    def __init__(self, available=True):
        self.available = available
        self.seen = {}

    def embed(self, texts):
        if not self.available:
            return None
        return np.stack([self.seen.setdefault(text, vector(text)) for text in texts])

    def cached_vector(self, text):
        return self.seen.get(text)


def source(name="reef"):
    info = SourceInfo(url=f"http://site.test/{name}", title="Phare 灯台", year=2020, authors=["Al"])
    blocks = tuple(Block(f"Fact {n} of {name}.", headings=("H",), page=n) for n in range(6))
    passages = [Passage(info.url, info.title, b.text, position=n) for n, b in enumerate(blocks)]
    return Document(info, blocks, truncated=True), passages


def index_in(home, model=MODEL):
    return VectorIndex(home / "chroma_db", "rag_documents", model)


@pytest.fixture
def warnings():
    return []


@pytest.fixture
def remember(warnings):
    opened = []

    def start(models=None, **settings):
        opened.append(Memory(Config(**settings), models or Embedder(), warnings.append))
        return opened[-1]

    yield start
    for memory in opened:
        memory.close()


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
        urls = [reading.url for reading in store.readings(document.content_hash)]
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
    found = index_in(home).nearest(3 * vector(passages[4].with_context), "source", 10)
    assert sorted(entry.fields["position"] for entry, _ in found) == [0, 1, 4]
    best, similarity = found[0]
    assert (best.text, best.fields["year"]) == (passages[4].text, 2020)
    assert similarity == pytest.approx(1, abs=1e-4)
    with closing(DocumentStore(home / DOCUMENTS_FILE)) as store:
        assert store.get(best.fields["content_hash"]) == document
    [(report, _)] = index_in(home).nearest(vector("x"), "report", 10)
    assert (report.text, report.fields["run_id"]) == ("A section.", "run")
    memory.keep(document, passages)
    assert memory.flush() == warnings == []
    assert memory.describe() == "1 document, 4 indexed passages"


def test_nothing_is_kept_when_memory_is_off(remember, home):
    memory = remember(search={"web_search_rag_enabled": False})
    memory.keep(*source())
    memory.keep_report("run", "Reefs", ["A section."])
    assert memory.flush() == []
    assert list(home.iterdir()) == []


def test_documents_are_kept_without_an_embedder(remember):
    memory = remember(Embedder(available=False))
    memory.keep(*source())
    assert "embedding model" in memory.flush()[0]
    assert memory.describe() == "1 document, 0 indexed passages"


def test_vectors_of_two_models_never_mix(home):
    entry = Entry("a", "source", "text", {})
    index_in(home).add([entry], [vector("a")])
    with pytest.raises(StoreError, match=r"all-MiniLM-L6-v2.*other-model"):
        index_in(home, "other-model").add([replace(entry, id="b")], [vector("b")])
    assert index_in(home, "all-MiniLM-L6-v2").count() == 1


@pytest.mark.parametrize(
    ("metadata", "cause"), [({"format_version": 99}, "format 99"), (None, "another program")]
)
def test_a_collection_of_another_kind_is_refused(home, metadata, cause):
    import chromadb

    settings = chromadb.Settings(anonymized_telemetry=False)
    with chromadb.PersistentClient(home / "chroma_db", settings) as client:
        client.create_collection("rag_documents", metadata=metadata, embedding_function=None)
    with pytest.raises(StoreError, match=cause):
        index_in(home).count()


def test_a_damaged_document_store_is_one_warning(remember, home, warnings):
    (home / DOCUMENTS_FILE).write_bytes(b"not a database" * 100)
    memory = remember()
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda name: memory.keep(*source(name)), "abcd"))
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


def test_a_damaged_index_is_one_problem_and_the_cure_works(remember, home):
    (home / "chroma_db").mkdir()
    (home / "chroma_db" / "chroma.sqlite3").write_bytes(b"not a database" * 100)
    memory = remember()
    memory.keep(*source("a"))
    [problem] = memory.flush()
    assert "move that folder away" in problem
    memory.keep(*source("b"))
    assert memory.flush() == []
    (home / "chroma_db").rename(home / "damaged")
    memory.keep(*source("c"))
    assert memory.flush() == []
    assert memory.describe() == "3 documents, 2 indexed passages"


def test_processes_share_a_home(remember, home):
    script = """
import sys
from tests.memory.test_memory import Config, Embedder, Memory, source
memory = Memory(Config(), Embedder(), sys.exit)
for n in range(4):
    memory.keep(*source(sys.argv[1] + str(n)))
    assert memory.flush() == []
"""
    root = Path(__file__).parents[2]
    writers = [subprocess.Popen([sys.executable, "-c", script, name], cwd=root) for name in "ab"]
    assert [writer.wait() for writer in writers] == [0, 0]
    assert remember().describe() == "8 documents, 16 indexed passages"
    assert len(index_in(home).nearest(vector("x"), "source", 50)) == 16
