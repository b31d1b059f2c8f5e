import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from tests.fakes.server import Reply
from tests.reading.samples import simple_pdf
from tools.reading.limits import Limits
from tools.reading.page_cache import LARGEST_BYTES, PageCache
from tools.reading.pool import ParserPool
from tools.reading.reader import Reader
from tools.records.source import Block, Document, SourceInfo
from utils.cache import open_cache
from utils.config import Config
from utils.control import Control
from utils.errors import Cancelled, ReadError

ROOT = Path(__file__).parents[2]
PAGE = "<html><title>Reef</title><p>The lighthouse stands on a reef.</p></html>"
SLOW = b"<html>" + b"<div><p>Some words of a paragraph that is long enough.</p></div>" * 70_000


@pytest.fixture(scope="module")
def reader():
    config = Config(search={"allow_private_hosts": True}, cache={"ttl": 0})
    with closing(Reader(config, Limits(page_bytes=20_000, document_bytes=200_000))) as reader:
        reader.warm_up()
        yield reader


def test_pages_are_read_from_many_threads(reader, serve):
    server = serve({"*": lambda request: Reply(PAGE.replace("reef", request.path[1:]))})
    with ThreadPoolExecutor(6) as threads:
        found = list(threads.map(lambda n: reader.read(f"{server.url}/{n}", Control()), range(12)))
    assert [d.text for d in found] == [f"The lighthouse stands on a {n}." for n in range(12)]


def test_a_document_has_the_address_where_redirects_ended(reader, serve):
    moved = Reply("", 301, {"Location": "/new?utm_source=x#top"})
    server = serve({"/old": moved, "/new": Reply(PAGE)})
    document = reader.read(server.url + "/old", Control())
    assert (document.info.url, document.info.title) == (server.url + "/new", "Reef")
    assert not document.truncated


def test_a_cut_page_is_marked_and_a_parse_error_names_its_cause(reader, serve):
    server = serve({"/long": Reply(SLOW[:50_000]), "/pdf": Reply(b"%PDF-1.4")})
    assert reader.read(server.url + "/long", Control()).truncated
    with pytest.raises(ReadError, match="PDF"):
        reader.read(server.url + "/pdf", Control())


def test_a_pdf_may_be_larger_than_a_page_and_is_never_read_in_part(reader, serve):
    pdf = simple_pdf("The lighthouse stands on a reef.")
    padded = pdf.replace(b"startxref", b"%" + b"x" * 100_000 + b"\nstartxref")
    dribbled = iter([padded[:3], padded[3:]])
    server = serve({"/big": Reply(dribbled), "/huge": Reply(pdf + bytes(200_000))})
    document = reader.read(server.url + "/big", Control())
    assert (document.text, document.truncated) == ("The lighthouse stands on a reef.", False)
    with pytest.raises(ReadError, match=r"PDF is too large: more than 0\.2 MB"):
        reader.read(server.url + "/huge", Control())


def test_private_hosts_are_refused_by_default(serve):
    server = serve({"*": Reply(PAGE)})
    with closing(Reader(Config())) as reader, pytest.raises(ReadError, match="private address"):
        reader.read(server.url, Control())
    assert server.requests == []


def test_a_page_is_cached_for_those_who_read_by_the_same_rules(serve, home):
    server = serve({"/": Reply(PAGE), "/gone": Reply("", 503)})
    config = Config(search={"allow_private_hosts": True, "web_search_rag_enabled": False})
    with closing(Reader(config, warn=pytest.fail)) as first, closing(Reader(config)) as later:
        document = first.read(server.url + "/", Control())
        server.routes["/"] = Reply(PAGE.replace("reef", "rock"))
        assert later.read(server.url + "/#top", Control()) == document
        assert len(server.asked("/")) == 1
        assert "rock" in first.read(server.url + "/", Control(), copy=document).text
        assert "rock" in later.read(server.url + "/", Control()).text
        with pytest.raises(ReadError):
            first.read(server.url + "/gone", Control())
        server.routes["/gone"] = Reply(PAGE)
        assert first.read(server.url + "/gone", Control()).text == document.text
        (home / "own.txt").write_text("The keeper's diary is private.")
        assert "diary" in first.read_file(home / "own.txt", Control()).text
    assert b"diary" not in (home / "cache.sqlite3").read_bytes()
    with closing(Reader(Config())) as strict, pytest.raises(ReadError, match="private address"):
        strict.read(server.url + "/", Control())


def test_a_huge_page_is_not_cached_and_ends_its_earlier_reading():
    pages = PageCache(open_cache(Config(), pytest.fail), False, Limits())
    info = SourceInfo(url="http://site.test/", title="Reef")
    pages.put(info.url, Document(info, (Block("Short."),)))
    assert pages.get(info.url).text == "Short."
    pages.put(info.url, Document(info, (Block("x" * LARGEST_BYTES),)))
    assert pages.get(info.url) is None


def test_a_slow_parse_is_ended():
    with closing(ParserPool(0.2)) as pool, pytest.raises(ReadError, match=r"more than 0\.2 sec"):
        pool.parse(SLOW, "text/html", "http://site.test/", Control())


def test_the_pool_outlives_cancelling_interrupts_and_dead_workers():
    with closing(ParserPool(60)) as pool:

        def title():
            return pool.parse(PAGE.encode(), "text/html", "http://site.test/", Control()).info.title

        control = Control()
        threading.Timer(0.2, control.cancel).start()
        with pytest.raises(Cancelled):
            pool.parse(SLOW, "text/html", "http://site.test/", control)
        assert title() == "Reef"
        process = pool._idle[0]._process
        process.send_signal(signal.SIGINT)
        assert title() == "Reef"
        assert process.poll() is None
        process.kill()
        process.wait()
        assert title() == "Reef"


def test_workers_run_from_an_installed_folder_and_die_with_their_parent(tmp_path):
    for package in ("tools", "utils"):
        shutil.copytree(ROOT / package, tmp_path / "footnote" / package)
    (tmp_path / "json.py").write_text("raise SystemExit('the current folder was imported')")
    script = f"""
import os, sys
sys.path.insert(0, {str(tmp_path / "footnote")!r})
from tools.reading.reader import ParserPool
from utils.control import Control
pool = ParserPool(60)
print(pool.parse({PAGE.encode()!r}, "", "http://site.test/", Control()).info.title)
print(pool._idle[0]._process.pid)
print(sorted({{"lxml", "requests", "trafilatura"}} & set(sys.modules)), flush=True)
os._exit(0)
"""
    done = subprocess.run(
        [sys.executable, "-P", "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    title, worker, heavy_imports = done.stdout.splitlines()
    assert (title, heavy_imports) == ("Reef", "[]")
    deadline = time.monotonic() + 10
    while is_running(int(worker)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not is_running(int(worker))


def is_running(pid):
    try:
        os.kill(pid, 0)
        return not Path("/proc").is_dir() or ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except (ProcessLookupError, FileNotFoundError):
        return False
