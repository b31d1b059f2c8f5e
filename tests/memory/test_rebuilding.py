import shutil

import pytest

from tests.memory.samples import Embedder, chroma_at, learn, rebuild, recalled, source
from utils.control import Control
from utils.errors import Cancelled, StoreError

OTHER = {"embedding_model": "other-model"}


def test_another_model_s_vectors_are_replaced_and_never_mixed(remember, warnings):
    first = remember(models := Embedder())
    models.embed([source("a")[1][4].with_context])
    learn(first, "a")
    assert not remember(rag={"embedding_model": "all-MiniLM-L6-v2"}).needs_rebuild()
    second = remember(rag=OTHER)
    second.keep(*source("b"))
    assert "all-MiniLM-L6-v2, which cannot be mixed" in second.flush()[0]
    assert second.needs_rebuild() and recalled(second) == (set(), set())
    steps = []
    assert rebuild(second, "a", progress=lambda *step: steps.append(step)) == 3 + 2 + 1
    assert steps == [(0, 3), (1, 3), (2, 3), (3, 3)]
    assert not second.needs_rebuild() and recalled(second) == ({"a", "b"}, {"a"})
    assert not warnings
    assert first.needs_rebuild() and recalled(first) == (set(), set())


def test_nothing_is_dropped_without_a_model_to_replace_it(remember):
    learn(remember(), "a")
    with pytest.raises(StoreError, match="embedding model"):
        rebuild(remember(Embedder(available=False), rag=OTHER))
    assert recalled(remember()) == ({"a"}, {"a"})


@pytest.mark.parametrize("harm", ["gone", "chroma.sqlite3", "*/header.bin"])
def test_a_lost_or_damaged_index_is_rebuilt(remember, home, harm):
    memory = remember()
    learn(memory, "a")
    if harm.endswith(".bin"):  # Chroma relies on these files from the thousandth entry on.
        memory.keep_report("a", "About a", [str(n) for n in range(1001)])
        memory.flush()
    memory.close()
    if harm == "gone":
        shutil.rmtree(home / "chroma_db")
    else:
        [file] = (home / "chroma_db").glob(harm)
        file.write_bytes(b"not a database")
    assert memory.needs_rebuild()
    memory.keep(*source("b"))
    assert len(memory.flush()) == (harm != "gone")
    assert memory.needs_rebuild()
    assert rebuild(memory, "a") == 5
    assert not memory.needs_rebuild() and recalled(memory) == ({"a", "b"}, {"a"})


def test_a_damaged_index_outside_the_home_is_left_alone(remember, tmp_path):
    file = tmp_path / "chroma.sqlite3"
    file.write_bytes(b"not a database")
    with pytest.raises(StoreError, match="move that folder away"):
        rebuild(remember(rag={"chroma_db_path": str(tmp_path)}))
    assert file.read_bytes() == b"not a database"


def test_a_rebuild_that_was_cut_off_carries_on(remember):
    memory, control = remember(), Control()
    for n in range(70):
        memory.keep(source(str(n))[0], [])
    with pytest.raises(Cancelled):
        rebuild(memory, control=control, progress=lambda done, _: done == 66 and control.cancel())
    later = remember(models := Embedder())
    assert later.needs_rebuild()
    assert rebuild(later) == 140 and len(models.seen) < 20
    assert not later.needs_rebuild()


def test_what_others_add_or_forget_during_a_rebuild_stays_so(remember):
    memory, other = remember(), remember()
    learn(memory, "a", "b")

    def meanwhile(done, total):
        if done == total:
            learn(other, "c")
            other.forget(["http://site.test/a"], ["a"])

    rebuild(memory, progress=meanwhile)
    assert recalled(memory) == ({"b", "c"}, {"b", "c"})
    with pytest.raises(StoreError, match="replaced the index"):
        rebuild(memory, "b", progress=lambda done, _: done == 1 and other.forget_all())
    assert recalled(memory) == (set(), set())


@pytest.mark.parametrize(
    ("metadata", "cause"), [({"format_version": 99}, "format 99"), (None, "another program")]
)
def test_a_collection_of_another_kind_is_never_touched(remember, home, warnings, metadata, cause):
    with chroma_at(home / "chroma_db") as chroma:
        chroma.create_collection("rag_documents", metadata=metadata).add(["x"], [[1.0, 0.0]])
    memory = remember()
    memory.keep(*source())
    assert not memory.needs_rebuild() and memory.flush() == []
    assert cause in warnings[0]
    with pytest.raises(StoreError, match=cause):
        rebuild(memory)
    if metadata:
        with pytest.raises(StoreError, match=cause):
            memory.forget_all()
    else:
        memory.forget_all()
    with chroma_at(home / "chroma_db") as chroma:
        assert chroma.get_collection("rag_documents").query([[1.0, 0.0]])["ids"] == [["x"]]


def test_what_could_not_be_indexed_is_made_up_for_by_a_later_footnote(remember):
    learn(remember(), "a")
    without_a_model = remember(Embedder(available=False))
    without_a_model.keep(*source("b"))
    assert "Nothing was indexed" in without_a_model.flush()[0]
    without_a_model.close()

    later = remember(models := Embedder())
    assert later.needs_rebuild()
    rebuild(later, "a", "b")
    assert not later.needs_rebuild() and recalled(later) == ({"a", "b"}, {"a", "b"})
    assert not any("of a." in text for text in models.seen)
