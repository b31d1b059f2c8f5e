import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.reading.samples import Pdf, sentences
from tools.records.events import Notice
from utils.control import Control
from utils.errors import ReadError


def names(files, query, limit=5):
    return [hit.info.title for hit in files.search(query, limit)]


def test_a_hit_shows_the_best_stretch_and_leads_to_the_document(files, folder, write):
    pdf = Pdf(title="Night Log")
    pdf.text(sentences(0, 30))
    pdf.page().line("Puffins nested under the gallery.")
    path = write("log.pdf", pdf.save())
    write("birds.txt", f"A puffin flew past. {sentences(0, 5)}")
    write("other.txt", sentences(0, 30))
    files.add([folder], Control())
    best, second = files.search("Where is the puffin nesting?", 5)
    assert (best.snippet, best.provider) == ("Puffins nested under the gallery.", "files")
    assert second.info.title == "birds.txt"
    assert names(files, "puffin nest", 1) == ["Night Log"]
    document = files.read(best.info.url)
    assert document.info == best.info
    assert (best.info.url, best.info.kind, best.info.origin) == (path.as_uri(), "file", "local")
    assert document.blocks[-1].page == 2


def test_names_accents_numbers_and_unspaced_scripts_are_found(files, folder, write):
    texts = {
        "budget.txt": "Le récif coûte 3.14 francs.",
        "ja.txt": "灯台は岬の先端に建てられています。",
        "zh.txt": "每年都有许多游客前来参观。",
    }
    for name, text in texts.items():
        write(name, text)
    files.add([folder], Control())
    queries = ("Budgets", "recif", "3.14", "灯台はどこ", "岬", "游客多吗", "3.15")
    assert [names(files, query) for query in queries] == [
        *[["budget.txt"]] * 3,
        *[["ja.txt"]] * 2,
        ["zh.txt"],
        [],
    ]


def test_any_query_is_plain_text(files, write):
    files.add([write("a.txt", "The lamp.")], Control())
    for noise in (
        '"',
        "* NEAR(",
        "terms: NOT ^",
        "'; DROP TABLE files; --",
        "\x00\ud800",
        "½ ٣ ー",
    ):
        assert names(files, f"lamp {noise}") == ["a.txt"]
        assert names(files, noise) == []
    assert names(files, "lamp " + " ".join(map(str, range(5000)))) == ["a.txt"]


def test_only_files_added_in_this_process_are_searched_or_read(start, write):
    earlier, added = write("a.txt", "The lamp."), write("b.txt", "A lamp.")
    start().add([earlier], Control())
    files = start()
    assert names(files, "lamp") == []
    files.add([added], Control())
    assert names(files, "lamp") == ["b.txt"]
    for url in (earlier.as_uri(), f"{added.as_uri()}/../a.txt", str(added), "http://site.test/"):
        with pytest.raises(ReadError, match="not among the files"):
            files.read(url)


def test_edits_during_a_conversation_are_noticed(files, folder, write, events):
    edited, deleted = write("a.txt", "The lamp is red."), write("b.txt", "The lamp is gone.")
    files.add([folder], Control())
    write("a.txt", "The lamp is green.")
    deleted.unlink()
    assert files.read(edited.as_uri()).text == "The lamp is green."
    with pytest.raises(ReadError, match="cannot be opened"):
        files.read(deleted.as_uri())
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda _: names(files, "lamp"), range(8))) == [["a.txt"]] * 8
    [notice] = [event.text for event in events if isinstance(event, Notice)]
    assert "b.txt is no longer searched" in notice


def test_a_new_file_in_a_folder_is_searched(files, folder, write, events):
    first = write("a.txt", "The lamp is red.")
    files.add([folder], Control())
    first.unlink()
    assert names(files, "lamp") == []
    write("later/b.txt", "The lamp is green.")
    write("c.pdf", "No PDF at all.")
    assert names(files, "lamp") == names(files, "lamp") == ["b.txt"]
    assert sum("c.pdf" in event.text for event in events if isinstance(event, Notice)) == 1


def test_building_it_loads_and_creates_nothing(home):
    script = """
import sys
from tools.local_files import Config, EventStream, LocalFiles, Reader
LocalFiles(Config(), Reader(Config()), EventStream()).close()
print(sorted({"docx", "lxml", "playwright", "pypdfium2", "requests"} & set(sys.modules)))
"""
    root = Path(__file__).parents[2]
    assert subprocess.check_output([sys.executable, "-c", script], cwd=root, text=True) == "[]\n"
    assert list(home.iterdir()) == []
