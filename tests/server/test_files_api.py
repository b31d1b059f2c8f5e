import socket
import time
from unicodedata import normalize

import httpx
import pytest

from tests.research.web import COUNT, CYCLE, HEIGHT, TOPIC
from tools.forgetting.erasing import forget
from tools.forgetting.plan import Planner
from tools.forgetting.traces import Target
from ui.server import upload

BIB = "@article{lee, title={Fish lifts}, author={Lee, A}, year={2020}, file={%s}}"


def tree(folder):
    return {path for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def papers(tmp_path):
    (folder := tmp_path / "papers").mkdir()
    for name, text in {"a.md": HEIGHT, "b.pdf": "%PDF-1.4\n%", "c.zip": "x", ".env": "x"}.items():
        (folder / name).write_text(text)
    return folder


def test_an_upload_is_private_and_is_cited_without_the_web(api, site, home):
    assert api.upload("notes.md", f"{HEIGHT} {CYCLE} {COUNT}").json() == {"name": "notes.md"}
    modes = [p.stat().st_mode & 0o777 for p in (home / ".uploads", home / ".uploads/notes.md")]
    assert modes == [0o700, 0o600]
    api.put("/api/files/web", json={"use_web": False})
    (held,) = api.add("notes.md")["files"]
    assert (held["is_upload"], held["in_use"], held["read"]) == (True, True, ["notes.md"])
    assert HEIGHT in api.log(api.finished())["report"]
    assert site.web.queries == []


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["../x.md", "a/../../x.md", "/x.md", "..\\x.md", "C:/x.md", ".."], "leads elsewhere"),
        (["a\0.md", "a\n.md", "a\x1b[0m.md", "a\u202edm.md"], "control characters"),
        (["CON", "nul.txt", "aux/x.md", "COM1.md"], "device"),
        (["...", ".", ".env", ".draft/x.md", " .in-use.json", "~$x.docx", "~/x.md"], "hidden"),
        (["", " ", "a//b.md", "a/"], "empty"),
        (["x" * 300 + ".md", "é" * 130 + ".md", "a/" * 400 + "x.md"], "too long"),
        (["x.exe", "x.zip", "x"], "no kind that Footnote reads"),
    ],
)
def test_a_strange_name_is_refused_and_nothing_is_written(api, tmp_path, names, cause):
    before = set(tmp_path.rglob("*"))
    for name in names:
        for route in ("files", "check"):
            reply = api.upload(name, "text", route)
            assert (reply.status_code, cause in reply.json()["detail"]) == (422, True), name
    assert set(tmp_path.rglob("*")) == before


def test_odd_names_get_an_obvious_one_and_nothing_is_overwritten(api, home, tmp_path):
    before = tree(tmp_path)
    for given, text, kept in (
        ("Café.md", "one", "Café.md"),
        (normalize("NFD", "Café.md"), "one", "Café.md"),
        ("Café.md", "two", "Café (2).md"),
        ("Café.md", "two", "Café (2).md"),
        ("Why? <b>.md", "x", "Why_ _b_.md"),
    ):
        assert api.upload(given, text).json() == {"name": kept}
        assert (home / ".uploads" / kept).read_text() == text
    assert "name of its folder" in api.upload("Café.md/x.md", "x").json()["detail"]
    assert len(new := tree(tmp_path) - before) == 3
    assert all(home / ".uploads" in path.parents for path in new)


def test_an_empty_large_cut_or_foreign_upload_leaves_nothing(api, tmp_path, monkeypatch):
    def begun(length):
        url = httpx.URL(api.url)
        connection = socket.create_connection((url.host, url.port), 10)
        head = f"Host: localhost\r\nAuthorization: Bearer {api.token}\r\nContent-Length: {length}"
        connection.sendall(f"PUT /api/files/upload?name=a.md HTTP/1.1\r\n{head}\r\n\r\nab".encode())
        return connection

    def wait_for(condition):
        assert any(condition() or time.sleep(0.02) for _ in range(500))

    before, put = tree(tmp_path), {"url": "/api/files/upload?name=a.md", "content": "x"}
    assert api.upload("a.md", "").json() == {"detail": "The file is empty."}
    assert api.put(**put, headers={"Authorization": "Bearer no"}).status_code == 401
    assert api.put(**put, headers={"Origin": "http://127.0.0.1:1"}).status_code == 403
    assert api.post(**put, headers={"Content-Type": "text/plain"}).status_code == 415
    assert api.put(put["url"], files={"file": b"x"}).status_code == 415
    with begun(200_000_001) as connection:
        assert b" 413 " in connection.recv(100)
    with begun(1000):
        wait_for(lambda: tree(tmp_path) != before)
    wait_for(lambda: tree(tmp_path) == before)
    monkeypatch.setattr(upload, "LARGEST_UPLOAD", 1_000_000)
    reply = api.upload("a.md", iter([b"x" * 600_000] * 2))
    assert (reply.status_code, reply.json()["detail"]) == (413, "A file may have at most 1 MB.")
    assert tree(tmp_path) == before
    assert api.upload("a.md", b"x" * 1_000_000).status_code == 200


def test_a_folder_tells_what_was_not_read_and_can_be_dropped(api, papers):
    (held,) = api.add(papers)["files"]
    assert (held["read"], sorted(held["problems"])) == (["a.md"], ["b.pdf", "c.zip"])
    assert not api.add(drop=held["paths"])["files"][0]["in_use"]
    api.put("/api/files/web", json={"use_web": False})
    api.settled()
    assert api.post("/api/research/start", json={"topic": TOPIC}).status_code == 422


def test_secrets_and_stores_cannot_be_named(api, home, papers):
    (papers / "link.md").symlink_to(home / ".secrets/token")
    (papers / "key").write_text("x")
    for path, cause in (
        (home / ".secrets", "Hidden"),
        ("../.secrets/token", "Hidden"),
        (papers / "link.md", "Hidden"),
        (papers / ".env", "Hidden"),
        (home / "config.json", "Footnote's own"),
        (home / "research_logs", "Footnote's own"),
        (papers / "key", "no kind"),
        ("papers", "whole path"),
        ("/" + "x" * 500, "There is no file"),
        ("a\0", "control"),
    ):
        assert cause in api.post("/api/files", json={"add": [str(path)]}).json()["detail"], path


def test_over_a_network_only_uploads_are_read(api, papers):
    api.server._workshop.is_local = False
    for path in (papers, papers / "missing", "../../papers"):
        assert "only be uploaded" in api.post("/api/files", json={"add": [str(path)]}).text
    api.upload("refs.bib", BIB % (papers / "a.md"))
    state = api.add("refs.bib")
    assert (state["may_name_paths"], state["libraries"]) == (False, [])
    assert "not uploaded with it" in state["tasks"][0]["message"]


def test_an_uploaded_export_becomes_a_library(api, home):
    api.upload("Export/Fish.bib", BIB % "files/1/lee.md")
    api.upload("Export/files/1/lee.md", HEIGHT)
    state = api.add("Export")
    (library,) = state["libraries"]
    assert (library["name"], library["read"]) == ("Fish", ["files/1/lee.md"])
    assert state["files"][0]["problems"] == {}
    api.put("/api/libraries", json={"name": "fish", "in_use": False})
    assert not api.settled()["libraries"][0]["in_use"]
    api.delete("/api/libraries", params={"name": "Fish"})
    assert api.settled()["libraries"] == []
    assert (home / ".uploads/Export/Fish.bib").exists()


def test_a_broken_bibliography_does_not_keep_its_folder_out(api):
    api.upload("Export/Fish.bib", "no entry")
    api.upload("Export/lee.md", HEIGHT)
    state = api.add("Export")
    assert state["files"][0]["read"] == ["lee.md"]
    assert "it has no entries" in state["tasks"][0]["warnings"][0]


def test_what_is_in_use_outlasts_new_settings_and_a_restart(site, papers, tmp_path):
    (away := tmp_path / "away.md").write_text(CYCLE)
    api = site.open()
    api.upload("notes.md", COUNT)
    api.add("notes.md", away)
    api.add(papers, library="Papers")
    api.put("/api/files/web", json={"use_web": False})
    assert api.put("/api/settings", json={"num_ctx": 8192}).status_code == 200
    assert len(api.settled()["files"]) == 2
    api.shut_down()
    away.unlink()
    state = site.open().settled()
    assert [each["read"] for each in state["files"] + state["libraries"]] == [
        ["notes.md"],
        [],
        ["a.md"],
    ]
    assert not state["use_web"]
    assert "away.md. It stays ticked" in state["tasks"][0]["warnings"][0]


def test_a_change_waits_for_a_run_and_can_be_stopped(api, site, papers):
    site.gate.clear()
    api.start()
    assert site.searching.wait(30)
    assert (
        api.post("/api/files", json={"add": [str(papers)]}).json()["tasks"][0]["status"] == "queued"
    )
    state = api.post("/api/files/stop").json()
    assert (state["tasks"][0]["status"], state["files"]) == ("stopped", [])


@pytest.mark.parametrize("keep_reports", [False, True])
def test_deleting_an_upload_erases_what_came_of_it(api, home, keep_reports):
    api.upload("Trial/notes.md", "The Orrin fish lift was paid for by the Zebulon trust in 1958.")
    api.add("Trial")
    id = api.finished()
    api.upload("draft.md", "The Orrin fish lift was paid for by the Zebulon trust.", "check")
    api.post("/api/check", json={"names": ["draft.md"]})
    assert "1958" in str(api.settled("check")["result"])
    goes = api.get("/api/files/upload?name=Trial").json()["goes"]
    assert {"Footnote’s copy of Trial", "the last checked draft"} < set(goes)
    assert api.delete("/api/files/upload?name=../config.json").status_code == 404
    api.delete("/api/files/upload", params={"name": "Trial", "keep_reports": keep_reports})
    state = api.settled()
    assert (state["files"], state["tasks"]) == ([], [])
    assert ("Zebulon" in api.log(id)["report"]) == keep_reports
    files = [path for path in tree(home) if path.name != "work.lock"]
    assert any(b"zebulon" in path.read_bytes().lower() for path in files) == keep_reports
    assert not (home / ".uploads/Trial").exists()


def test_deleting_a_report_leaves_the_files_in_use(api):
    api.upload("notes.md", "The Orrin fish lift was paid for by the Zebulon trust in 1958.")
    api.add("notes.md")
    assert api.delete(f"/api/research/{api.finished()}").status_code == 200
    assert api.settled()["files"][0]["read"] == ["notes.md"]


def test_what_is_forgotten_elsewhere_does_not_come_back_with_a_restart(site, home, papers):
    (papers / "d.md").write_text(CYCLE)
    api = site.open()
    api.upload("notes.md", COUNT)
    api.add("notes.md", papers)
    api.shut_down()
    forget(site.parts(), lambda planner: planner.sources(Target(str(papers / "a.md"))))
    api = site.open()
    assert [held["read"] for held in api.settled()["files"]] == [["notes.md"], [], ["d.md"]]
    forget(site.parts(), Planner.everything)
    assert not (home / ".uploads").exists()
