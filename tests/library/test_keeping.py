import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.library.conftest import paper, shelve, titles
from tools.local_files import LocalFiles
from tools.memory.files import FILES_FILE
from tools.records.events import EventStream, FilesProgress, Notice
from utils.config import Config
from utils.control import Control
from utils.errors import Cancelled, ReadError, UsageError

SAVED = Path(__file__).parents[1] / "continuity" / "libraries_1"
NOTES = {
    "heart.txt": "Aspirin lowered the rate of myocardial infarction among elderly physicians.",
    "bread.txt": "Rye dough rises slowly, and is baked in a covered tin.",
}
PARAPHRASE = "drugs that prevent heart attacks in old doctors"


def notices(events):
    return " ".join(event.text for event in events if isinstance(event, Notice))


def test_a_second_path_joins_and_the_same_one_changes_nothing(start, folder, write):
    write("one/a.txt", "The lamp.")
    write("two/b.txt", "A lamp.")
    files = start()
    shelve(files, folder / "one")
    second, again = (shelve(files, folder / "two", "BIRDS") for _ in range(2))
    assert (second.name, second.others, second.was_there) == ("birds", [str(folder / "one")], False)
    assert (again.was_there, again.added.read, again.added.unchanged) == (True, 0, 1)
    later = start(reader=None)
    later.use_library("Birds", Control())
    assert sorted(titles(later, "lamp")) == ["a.txt", "b.txt"]
    files.libraries.remove("birds", folder / "one")
    assert titles(later, "lamp") == ["b.txt"]
    files.libraries.remove("birds")
    assert titles(later, "lamp") == files._index.store.urls() == []
    assert (folder / "two" / "b.txt").read_text() == "A lamp."


def test_it_is_kept_in_step_with_its_bibliography_and_files(files, bib, write, events):
    shelve(files, bib)
    files._index._reader, reader = None, files._index._reader  # New details need no reading.
    bib.write_text(bib.read_text().replace("year = {2019}", "year = {2020}"))
    assert [hit.info.year for hit in files.search("dyke", 5)] == [2020]
    files._index._reader = reader
    write("who_salt_2012.pdf", paper("Bread holds much salt."))
    assert [hit.info.read_as for hit in files.search("salt", 5)] == ["full"]
    (bib.parent / "files/5/herons.pdf").unlink()
    assert titles(files, "dyke") == []
    assert [hit.info.read_as for hit in files.search("Camargue", 5)] == ["abstract"]
    assert "muller_herons_2019 (files/5/herons.pdf): Its attachment was not found" in notices(
        events
    )


@pytest.mark.parametrize("inside", ["", "refs.bib"])
def test_a_moved_library_keeps_its_index(start, bib, folder, write, inside):
    shelve(start(), folder / inside)
    away = folder.rename(folder.with_name("away"))
    (other := folder.with_name("other.txt")).write_text("Adding this drops what is deleted.")
    start().add([other], Control())
    files = start(reader=None)
    with pytest.raises(UsageError, match=r"“birds”.*my notes.*not there.*library add birds"):
        files.use_library("birds", Control())
    assert [place.is_there for place in files.libraries.places()] == [False]
    copy = shutil.copytree(away, folder.with_name("on another disk"), copy_function=shutil.copy)
    done = shelve(files, copy / inside)
    assert (done.replaced, done.added.read) == ([str(folder / inside)], 0)
    [hit] = files.search("dyke", 5)
    assert files.read(hit.info.url).info.url == (copy / "files/5/herons.pdf").as_uri()


def test_a_path_that_is_away_is_named_and_kept_beside_the_others(start, folder, write):
    for name in ("disk/a.txt", "home/b.txt"):
        write(name, f"The lamp of {name}.")
    shelve(start(), folder / "disk")
    (folder / "disk").rename(folder / "unmounted")
    (folder / "disk").mkdir()
    files = start()
    assert shelve(files, folder / "home").replaced == []
    assert [f.target for f in files.failures] == [(folder / "disk").as_uri()]
    (folder / "unmounted").replace(folder / "disk")
    assert start(reader=None).use_library("birds", Control()).unchanged == 2


def test_the_index_of_attachments_waits_for_their_disk(start, bib, folder):
    shelve(start(), bib)
    (folder / "files").rename(folder / ".away")
    assert start().use_library("birds", Control()).abstracts == 2
    (folder / ".away").rename(folder / "files")
    assert start(reader=None).use_library("birds", Control()).unchanged == 2


def test_a_wrong_name_or_path_is_named(files, bib, folder):
    shelve(files, bib)
    with pytest.raises(UsageError, match=r"no library “brids”\. You have: birds"):
        files.use_library("brids", Control())
    with pytest.raises(UsageError, match="“~/papers” cannot name"):
        shelve(files, bib, "~/papers")
    (folder / "empty").mkdir()
    for path, cause in (("typo", "no file or folder"), ("empty", "nothing to read")):
        with pytest.raises(UsageError, match=f"{cause}.*{path}"):
            shelve(files, folder / path)
    assert [(p.path, p.entries, p.files) for p in files.libraries.places()] == [(str(bib), 2, 1)]


def test_a_large_library_is_not_looked_over_before_every_search(start, folder, write):
    for n in range(101):
        write(f"{n}.txt", f"Lamp number{n}.")
    shelve(files := start(), folder)
    assert titles(files, "number7") == ["7.txt"]
    write("new.txt", "A lantern.")
    assert titles(files, "lantern") == []
    assert len(files.listed()) == 102
    # But what another process forgets is out at once.
    url, other = (folder / "7.txt").as_uri(), start()
    other._index.store.erase([url])
    other.libraries.catalog.forget((), {url})
    with pytest.raises(ReadError, match="not among"):
        files.read(url)


@pytest.fixture
def by_meaning(shared_reader, write):
    for name, text in NOTES.items():
        write(name, text)

    def start(small, **rag):
        return closing(LocalFiles(Config(rag=rag), shared_reader, EventStream(), small))

    return start


def test_files_are_found_by_meaning(by_meaning, folder, models, write):
    (folder / "heart.txt").rename(folder / "a.txt")
    with by_meaning(models) as files:
        files.add([folder], Control())
        [hit] = files.search(PARAPHRASE, 5)
        assert hit.snippet == NOTES["heart.txt"]
        assert titles(files, "the orbit of Neptune") == []
        write("a.txt", "The loaf needs an hour in the oven.")
        assert titles(files, PARAPHRASE) == []


def test_a_rare_word_deep_in_a_file_is_still_found(by_meaning, folder, models, write):
    for n in range(8):
        write(f"trial {n}.txt", f"{NOTES['heart.txt']} It had {n} arms.")
    filler = [f"{NOTES['bread.txt']} " * 10] * 40
    write("long.txt", "\n\n".join([*filler, "The tin is of type XJ42."]))
    with by_meaning(models) as files:
        files.add([folder], Control())
        assert "long.txt" in titles(files, "XJ42 cardiac medication")[:2]


def test_another_embedder_does_not_use_the_old_vectors(by_meaning, folder, models, home):
    with by_meaning(models) as files:
        shelve(files, folder)
    with closing(sqlite3.connect(home / FILES_FILE)) as store, store:
        store.execute("UPDATE vectors SET vectors = zeroblob(12)")  # Of no use to any other model.
    with by_meaning(models, embedding_model="another") as files:
        files.use_library("birds", Control())
        assert titles(files, "physicians' cardiac arrest") == ["heart.txt"]


def test_interrupted_indexing_goes_on_where_it_was(by_meaning, folder, models):
    control, seen = Control(), []

    def listen(event):
        if isinstance(event, FilesProgress) and "meaning" in event.name:
            seen.append(event.total)
            control.cancel()

    with by_meaning(models) as files, files._events.listening(listen):
        with pytest.raises(Cancelled):
            files.libraries.add("birds", folder, control)
        assert shelve(files, folder).added.read == 0
    assert seen == [2, 1]


def test_the_stores_of_earlier_releases_open(start, home):
    shutil.copytree(SAVED, home, dirs_exist_ok=True)
    files = start()
    assert [place.model_dump() for place in files.libraries.places()] == [
        {"library": "birds", "path": "/shelf/refs.bib", "is_there": False, "files": 1, "entries": 2}
    ]
    store, url = files._index.store, "file:///shelf/files/5/herons.pdf"
    assert list(store.search("dyke", {url}, 5)) == [url]
    assert store.without_vectors([url], "any")[0][0] == url
    assert "northern colony" in store.get(url).text
