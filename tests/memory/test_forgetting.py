from contextlib import closing
from dataclasses import replace

import pytest

from tests.forgetting.home import files_with_vector
from tests.memory.samples import chroma_at, files_with, learn, recalled, source, vector
from tools.memory.files import FILES_FILE, FileStore
from tools.memory.recollection import Holdings

# Three characters, so that Chroma's index of trigrams would show it too.
SECRET = "щюя"
PAGE, FILE = f"http://{SECRET}.test/{SECRET}", f"file:///{SECRET}"


@pytest.fixture
def memory(remember, home):
    """The secret lies in every store, and a second Footnote has them all open."""
    learn(remember(rag={"collection": "earlier"}), SECRET, run="run", url=PAGE)
    memory = remember()
    learn(memory, "kept")
    for _ in range(2):
        learn(memory, SECRET, run="run", url=PAGE)
    memory.keep(*source(SECRET, url="http://copy.test/copy"))
    memory.keep_report("run", SECRET, ["", "", "Still queued."])
    memory.experience.record("general", {"exa": True}, {f"{SECRET}.test": True, "site.test": True})
    memory.experience.note_failure(PAGE, "Gone.", lasting=True)
    other = remember()
    assert SECRET in recalled(other)[0] and other.urls()
    with closing(FileStore(home / FILES_FILE)) as files:
        for name, url in [(f"{SECRET} diary", FILE), ("notes", "file:///notes")]:
            document, passages = source(name, url=url, origin="local")
            files.put(document, "stamp", passages, name)
        assert len({name.partition(".")[0] for name in files_with(SECRET, home)}) == 4
        yield memory


def test_what_is_forgotten_is_in_no_file_and_the_rest_stays(memory, remember, home):
    held = memory.holdings()
    assert (held.documents, held.local_documents, held.passages, held.reports) == (4, 2, 4, 2)
    assert held.sites == [("copy.test", 1), ("site.test", 1), (f"{SECRET}.test", 1)]
    assert held.bytes > 100_000
    assert memory.forget([PAGE + "/#top", FILE, "\udc80"], ["run"]) == 2
    assert memory.flush() == []
    assert files_with(SECRET, home) == []
    assert memory.urls() == ["file:///notes", "http://site.test/kept"]
    assert [row.name for row in memory.experience.table()] == ["exa", "site.test"]
    with closing(FileStore(home / FILES_FILE)) as files:
        assert files.search("notes", ["file:///notes"], 1)
    learn(memory, "new")
    assert recalled(remember()) == ({"kept", "new"}, {"kept", "new"})


def test_forgetting_all_leaves_working_stores(memory, remember, home):
    memory.forget_all()
    assert memory.flush() == memory.urls() == memory.experience.table() == []
    assert files_with(SECRET, home) == files_with("kept", home) == []
    assert not list(home.glob("chroma_db/*/*.bin"))
    assert replace(memory.holdings(), bytes=0) == Holdings(0, 0, 0, 0, [], 0)
    assert not memory.needs_rebuild()
    learn(memory, "new")
    assert recalled(remember()) == ({"new"}, {"new"})


def test_another_footnote_s_queue_does_not_bring_a_page_back(remember, home):
    other = remember()
    other.keep(*source(SECRET))
    assert remember().forget([f"http://site.test/{SECRET}"], []) == 1
    assert other.flush() == files_with(SECRET, home) == []


@pytest.mark.parametrize("was_empty", [True, False])
def test_an_index_outside_the_home_is_erased_if_it_is_footnote_s(remember, tmp_path, was_empty):
    (folder := tmp_path / "elsewhere").mkdir()
    if not was_empty:
        (folder / "mine.txt").touch()
    learn(memory := remember(rag={"chroma_db_path": str(folder)}), SECRET, "kept")
    learn(other := remember(rag={"chroma_db_path": str(folder), "collection": "other"}), "kept")
    (folder / "mine.txt").touch()
    memory.forget([f"http://site.test/{SECRET}"], [SECRET])
    assert recalled(memory) == recalled(other) == ({"kept"}, {"kept"})
    assert memory.shares_its_index() != was_empty and (folder / "mine.txt").exists()
    assert not (was_empty and files_with(SECRET, folder))


def test_release_1_s_index_opens_and_is_erased(remember, home):
    with chroma_at(home / "chroma_db") as chroma:
        recorded = {"format_version": 1, "embedding_model": "all-MiniLM-L6-v2"}
        old = chroma.create_collection(
            "rag_documents", None, {"hnsw": {"space": "cosine"}}, recorded, None
        )
        for run in (SECRET, "kept"):
            old.add([f"{run}:0"], [vector(run)], [{"kind": "report", "run_id": run, "topic": run}])
    learn(memory := remember(), "new")
    assert recalled(memory) == ({"new"}, {SECRET, "kept", "new"})
    memory.forget([], [SECRET])
    assert recalled(memory) == ({"new"}, {"kept", "new"}) and files_with(SECRET, home) == []


def test_damaged_stores_are_forgotten_too(remember, home):
    (home / "chroma_db").mkdir()
    for name in ("documents", "files", "experience", "chroma_db/chroma"):
        (home / f"{name}.sqlite3").write_text(SECRET * 100)
    remember().forget_all()
    assert files_with(SECRET, home) == []


def test_no_byte_of_a_saved_vector_stays(remember, home):
    memory = remember()
    learn(memory, "gone", "kept")
    memory.keep_report("long", "Long", [str(n) for n in range(1500)])
    assert memory.flush() == []
    texts = ["About gone\nReport on gone.", source("gone")[1][0].with_context]
    gone = list(map(vector, texts))
    assert all(files_with_vector(each, home) for each in gone)
    remember().forget(["http://site.test/gone"], ["gone"])
    assert [files_with_vector(each, home) for each in gone] == [[], []]
    assert recalled(memory)[0] == {"kept"} and memory.holdings().reports == 2
    assert not memory.needs_rebuild()
    [best] = memory.recall(source("kept")[1][0].with_context, 1).passages
    assert best.similarity == pytest.approx(1, abs=1e-4)
