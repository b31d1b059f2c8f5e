import os
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest

from tests.reading.samples import blank_scan, simple_docx, simple_pdf
from tools.memory.files import FILES_FILE, FileStore
from tools.reading.formats import OLD_OFFICE
from tools.reading.limits import Limits
from tools.reading.reader import Reader
from tools.records.events import FilesProgress, Notice
from utils.config import Config
from utils.control import Control
from utils.errors import Cancelled, StoreError, UsageError

FRENCH = "Le phare a été bâti sur un récif, où il éclaire encore la côte près de l’île déserte."
JAPANESE = "灯台は岬の先端に建てられており、夜になると遠くの船にも光が届きます。観光客も来ます。"
CHINESE = "这座灯塔建在海角的尽头，到了夜里，远处的船只也能看见它的光。每年都有许多游客前来参观。"


def add(files, *paths):
    return files.add(paths, Control())


def titles(files, query="lamp"):
    return sorted(hit.info.title for hit in files.search(query, 50))


def causes(added):
    return {Path(failure.target).name: failure.reason for failure in added.skipped}


def test_a_folder_is_read_in_every_format_with_progress(files, folder, write, events):
    write("A PAPER.PDF", simple_pdf("The lamp is old."))
    write("deep/er/Café #1 100%.DOCX", simple_docx("The lamp is new."))
    write("page.Htm", "<title>Saved page</title><p>We use cookies. Lamp not found.")
    write("read me.md", "# Oil\r\n\r\nThe lamp needs oil.\r\n")
    write("data.txt", '{"lamp": 1}')
    write("song.mp3", b"ID3")
    assert not files.in_use
    added = add(files, folder, folder / "data.txt")
    assert (added.read, added.unchanged, added.skipped, added.other_kinds) == (5, 0, [], 1)
    assert files.in_use
    assert titles(files) == ["A PAPER.PDF", "Café #1 100%.DOCX", "Oil", "Saved page", "data.txt"]
    progress = [(event.done, event.total) for event in events if isinstance(event, FilesProgress)]
    assert progress == [(n, 5) for n in range(6)]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((FRENCH, name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")),
        *((JAPANESE, name) for name in ("shift_jis", "utf-16-le")),
        *((CHINESE, name) for name in ("gbk", "utf-16-be")),
    ],
    ids=lambda value: value[:10],
)
def test_common_encodings_are_read(files, write, text, encoding):
    path = write("note.txt", f"{text}\r\n\r\n{text}\r\n".encode(encoding))
    add(files, path)
    assert files.read(path.as_uri()).text == f"{text}\n\n{text}"


def test_stray_bytes_and_spaces_change_nothing(files, write):
    path = write("a.md", f"--- \ntitle: Phares\n--- \n\x00{FRENCH}")
    add(files, path)
    document = files.read(path.as_uri())
    assert (document.info.title, document.text) == ("Phares", FRENCH)


def test_a_name_that_is_not_utf_8_is_read_and_printable(files, folder, write):
    try:
        write(os.fsdecode(b"caf\xe9.txt"), "The lamp.")
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    write(os.fsdecode(b"vid\xe9\x1b[2J.txt"), "")
    assert list(causes(add(files, folder))) == ["vid\ufffd.txt"]
    [hit] = files.search("lamp", 5)
    assert (hit.info.title, files.read(hit.info.url).text) == ("caf\ufffd.txt", "The lamp.")
    assert add(files, folder).unchanged == 1


def test_each_file_that_cannot_be_read_is_named_with_its_cause(start, folder, write):
    bad = {
        "no text.pdf": blank_scan(),
        "encrypted.pdf": simple_pdf("Secret.", encrypt="password"),
        "broken.pdf": "<html>Please log in</html>",
        "empty.md": "",
        "old Office.doc": OLD_OFFICE + bytes(100),
        "binary.txt": bytes(range(256)) * 4,
    }
    for name, content in {**bad, "good.txt": "The lamp."}.items():
        write(name, content)
    os.truncate(write("too large.txt", "text"), Limits().local_text_bytes + 1)
    (folder / "cannot be opened.txt").symlink_to("nowhere")
    for files in (start(), start()):
        found = causes(add(files, folder))
        assert set(found) == {*bad, "too large.txt", "cannot be opened.txt"}
        assert [name for name, cause in found.items() if Path(name).stem not in cause] == []
        assert titles(files) == ["good.txt"]


def test_what_is_not_the_users_text_is_passed_over(start, folder, write, monkeypatch):
    monkeypatch.setenv("FOOTNOTE_HOME", str(folder))
    for name in (
        ".git/a.txt",
        "._a.txt",
        "~$a.docx",
        "research_logs/r.md",
        "../beside.txt",
        "config.json",
        "conversations/c.json",
        "node_modules/a.js",
    ):
        write(name, "The lamp.")
    write("sub/a.txt", "The lamp.")
    os.mkfifo(folder / "pipe.txt")
    for name, target in {"loop.txt": "loop.txt", "sub/up": "..", "out": "..", "z": "sub"}.items():
        (folder / name).symlink_to(target)
    files = start()
    added = add(files, folder)
    assert (added.read, added.skipped) == (1, [])
    assert "ordinary" in causes(add(files, folder / "pipe.txt"))["pipe.txt"]
    assert add(files, folder / ".git").read == 1


def test_a_wrong_path_or_a_folder_with_nothing_readable_adds_nothing(files, folder, write):
    good = write("good/a.txt", "The lamp.")
    write("songs/a.mp3", b"ID3")
    write("scans/a.pdf", blank_scan())
    errors = {"typo": "no file or folder .*typo", "songs": "reads PDF", "scans": "a.pdf.*no text"}
    for name, error in errors.items():
        with pytest.raises(UsageError, match=error):
            add(files, good, folder / name)
    assert (files.in_use, titles(files)) == (False, [])


def test_unchanged_files_are_not_read_again(start, folder, write):
    write("a.txt", "The lamp.")
    write("b.pdf", blank_scan())
    first = add(start(), folder)
    files = start(reader=None)
    again = add(files, folder)
    assert (again.read, again.unchanged, again.skipped) == (0, 1, first.skipped)
    assert titles(files) == ["a.txt"]


def test_changed_and_deleted_files_are_noticed(start, folder, write, home):
    changed, deleted = write("a.txt", "The lamp is red."), write("b.txt", "The lamp is gone.")
    add(start(), folder)
    dates = changed.stat()
    write("a.txt", "The lamp is tan.")
    os.utime(changed, ns=(dates.st_atime_ns, dates.st_mtime_ns))
    deleted.unlink()
    files = start()
    assert add(files, folder).read == 1
    assert (titles(files, "tan"), titles(files, "red gone")) == (["a.txt"], [])
    with closing(FileStore(home / FILES_FILE)) as store:
        assert store.urls() == [changed.as_uri()]


def test_a_parser_that_ran_out_of_time_is_tried_again(start, write):
    path = write("a.txt", "The lamp.")
    with closing(Reader(Config(), Limits(document_parse_seconds=0.01))) as hasty:
        assert "took more than" in causes(add(start(hasty), path))["a.txt"]
    assert add(start(), path).read == 1


def test_cancelling_adds_nothing_and_keeps_what_was_read(files, folder, write):
    for n in range(40):
        write(f"{n}.txt", "The lamp.")
    control = Control()
    with (
        files._events.listening(lambda event: event.done == 1 and control.cancel()),
        pytest.raises(Cancelled),
    ):
        files.add([folder], control)
    assert not files.in_use
    assert add(files, folder).unchanged > 0


def test_only_the_owner_can_read_the_store(files, write, home):
    add(files, write("a.txt", "The lamp."))
    assert {stat.S_IMODE(path.stat().st_mode) for path in home.glob(f"{FILES_FILE}*")} == {0o600}


@pytest.mark.parametrize("trouble", ["damaged", "format 99", "Cannot write"])
def test_a_store_that_fails_is_left_alone_with_one_warning(files, write, home, events, trouble):
    store = home / FILES_FILE
    if trouble == "damaged":
        store.write_bytes(b"not a database" * 100)
    elif trouble == "format 99":
        with closing(sqlite3.connect(store)) as database:
            database.execute("PRAGMA user_version = 99")
    else:
        store.mkdir()
    before = store.stat().st_mtime_ns
    add(files, write("a.txt", "The lamp."))
    add(files, write("b.txt", "A lamp."))
    assert titles(files) == ["a.txt", "b.txt"]
    [notice] = [event.text for event in events if isinstance(event, Notice)]
    assert trouble in notice
    assert store.stat().st_mtime_ns == before


def test_earlier_files_outlive_a_store_that_fills_up(files, write):
    add(files, write("a.txt", "The lamp."))
    with files._index.store._database.transaction() as database:
        database.execute("PRAGMA max_page_count = 1")
    long = write("b.txt", "A lamp. " * 5000)
    with pytest.raises(StoreError, match="full"):
        files._index.state(long, Control())
    add(files, long)
    assert titles(files) == ["a.txt", "b.txt"]


def test_what_is_searchable_is_listed_and_recorded(files, tmp_path):
    folder = tmp_path / "listed"
    folder.mkdir()
    for name in ("b", "a"):
        (folder / f"{name}.md").write_text(f"# Paper {name}\n\nHerons nest in colonies.")
    (folder / "broken.pdf").write_text("%PDF-1.4")
    files.add([folder], Control())
    assert [info.title for info in files.listed()] == ["Paper a", "Paper b"]
    assert files.recorded() == {"docs": [str(folder)]}
