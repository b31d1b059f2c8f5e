import json
import threading

import pytest

from tests.research.web import COUNT, CYCLE, HEIGHT
from tests.server.served import Client
from tools.forgetting.erasing import forget
from tools.forgetting.plan import Planner
from tools.forgetting.traces import Target
from tools.reading.reader import Reader
from utils.control import Control

SECRET = "Zebedee Quux salmon counts at the Orrin fish lift"


@pytest.fixture
def papers(tmp_path):
    (folder := tmp_path / "papers").mkdir()
    (folder / "a.md").write_text(f"{HEIGHT} {CYCLE} {COUNT}")
    return folder


@pytest.fixture
def slow_disk(monkeypatch):
    """Holds every reading of a file up, until `gate` is set or the reading is stopped."""
    gate, reached, read = threading.Event(), threading.Event(), Reader.read_file

    def held(reader, path, control, *more, **options):
        reached.set()
        while not gate.is_set():
            control.sleep(0.02)
        return read(reader, path, control, *more, **options)

    monkeypatch.setattr(Reader, "read_file", held)
    yield gate, reached
    gate.set()


def web(api, is_wanted):
    return api.put("/api/files/web", json={"use_web": is_wanted}).json()


def at_work(site, api):
    site.gate.clear()
    id = api.start()
    assert site.searching.wait(30)
    return id


def ending(api, id):
    return api.follow(id)[-1]["details"]["status"]


def in_use(api):
    return {held["name"]: held["read"] for held in api.settled()["files"] if held["in_use"]}


def with_docs(site, path):
    (parts := site.parts()).files.add([path], Control())
    site._open.append(api := Client(parts))
    return api


@pytest.mark.parametrize("meanwhile", ["stop reading", "restart", "switch on"])
def test_what_is_asked_with_the_web_off_never_reaches_it(site, api, papers, meanwhile):
    api.add(papers)
    first = at_work(site, api)
    state = web(api, False)
    assert (state["use_web"], state["is_still_on_the_web"]) == (False, True)
    assert "goes on with it" in state["warnings"][0]
    assert api.tell(first, "direct", direction=SECRET).status_code == 409
    second = api.start(SECRET)
    if meanwhile == "restart":
        api.shut_down()
        api = site.open()
        assert api.status(first)["message"] == "The server was shut down."
        api.tell(second, "resume")
    else:
        api.post("/api/files/stop") if meanwhile == "stop reading" else web(api, True)
        api.tell(first, "stop")
    site.gate.set()
    assert ending(api, second) == "complete"
    assert "zebedee" not in str(site.web.queries).lower()
    assert api.log(second)["settings"]["web"] is False
    assert api.settled()["warnings"] == []


def test_a_run_takes_the_selection_as_it_stands_when_it_begins(site, api, papers, tmp_path):
    (other := tmp_path / "other.md").write_text(f"{HEIGHT} {COUNT}")
    api.add(papers)
    first, second = at_work(site, api), api.start(SECRET)
    assert api.post("/api/files", json={"remove": [str(papers)]}).json()["files"] == []
    (held,) = api.post("/api/files", json={"add": [str(other)]}).json()["files"]
    assert (held["in_use"], held["is_waiting"]) == (True, True)
    web(api, False)
    api.tell(first, "stop")
    assert ending(api, second) == "complete"
    log = api.log(second)
    assert (log["settings"]["docs"], log["settings"]["web"]) == (["other.md"], False)
    assert [source["url"][-8:] for source in log["sources"]] == ["other.md"]


@pytest.mark.parametrize("library", [None, "Papers"])
def test_no_request_waits_for_a_reading(api, papers, slow_disk, library):
    gate, reached = slow_disk
    web(api, False)
    api.post("/api/files", json={"add": [str(papers)], "library": library})
    assert reached.wait(30)
    api.timeout = 5
    id = api.start()
    assert api.put("/api/settings", json={"num_ctx": 8192}).status_code == 200
    table = api.post("/api/tables", json={"rows": ["Orrin"], "columns": ["Height"]}).json()["id"]
    api.tell(table, "stop")
    assert api.get("/api/health").json()["queued"] == 1
    assert api.get("/api/files").json()["tasks"][0]["status"] == "running"
    gate.set()
    assert ending(api, id) == "complete"
    assert HEIGHT in api.log(id)["report"]


def test_stopping_the_opening_loses_nothing(site, papers, request):
    (api := site.open()).add(papers)
    api.shut_down()
    (papers / "a.md").write_text(f"{COUNT} {HEIGHT}")
    gate, reached = request.getfixturevalue("slow_disk")
    api = site.open()
    assert reached.wait(30)
    api.post("/api/files/stop")
    assert api.settled()["files"][0]["is_waiting"]
    web(api, False)
    gate.set()
    assert COUNT in api.log(api.finished())["report"]
    api.shut_down()
    assert in_use(site.open()) == {"papers": ["a.md"]}


def test_a_folder_that_is_away_stays_selected(api, papers, tmp_path):
    api.add(papers)
    papers.rename(away := tmp_path / "away")
    api.put("/api/settings", json={"num_ctx": 8192})
    assert "It is not there" in web(api, False)["files"][0]["problems"]["papers"]
    away.rename(papers)
    assert HEIGHT in api.log(api.finished())["report"]


def test_the_command_line_holds_for_one_start_and_takes_nothing_from_the_note(site, papers):
    web(api := with_docs(site, papers), True)
    api.shut_down()
    api = site.open()
    assert in_use(api) == {}
    api.add(papers)
    api.shut_down()
    web(api := with_docs(site, papers), True)
    api.shut_down()
    assert in_use(site.open()) == {"papers": ["a.md"]}


def test_a_forgotten_file_of_the_command_line_is_not_read_back(site, papers):
    (secret := papers / "b.md").write_text(f"{SECRET} were 12. {HEIGHT}")
    web(api := with_docs(site, papers), False)
    api.put("/api/settings", json={"num_ctx": 8192})
    forget(site.parts(), lambda planner: planner.sources(Target(str(secret))))
    assert "Zebedee" not in json.dumps(api.log(api.finished()))
    assert in_use(api) == {"a.md": ["a.md"]}


def test_forgetting_all_elsewhere_empties_the_selection_and_leaves_the_web_off(site, api, home):
    api.upload("Zebedee.md", COUNT)
    api.add("Zebedee.md")
    web(api, False)
    forget(site.parts(), Planner.everything)
    state = api.settled()
    assert (state["files"], state["use_web"]) == ([], False)
    web(api, False)
    assert "Zebedee" not in (home / ".uploads/.in-use.json").read_text()


def test_a_damaged_note_switches_the_web_off_and_says_so(site, home):
    (home / ".uploads").mkdir()
    (home / ".uploads/.in-use.json").write_text("{")
    state = (api := site.open()).settled()
    assert (state["use_web"], "switched off" in state["warnings"][0]) == (False, True)
    assert web(api, True)["warnings"] == []


def test_what_is_unticked_or_broken_stays_listed_until_it_is_removed_or_forgotten(site, papers):
    def listed(api):
        return [(f["name"], f["in_use"], bool(f["problems"])) for f in api.settled()["files"]]

    (api := site.open()).upload("cut.pdf", "%PDF-1.4\n%")
    api.add("cut.pdf", papers)
    api.add(drop=[str(papers)])
    api.shut_down()
    api = site.open()
    assert listed(api) == [("cut.pdf", False, True), ("papers", False, False)]
    api.add(papers)
    assert in_use(api) == {"papers": ["a.md"]}
    api.add(drop=[str(papers)])
    forget(site.parts(), lambda planner: planner.sources(Target(str(papers))))
    api.delete("/api/files/upload?name=cut.pdf")
    assert listed(api) == []
    noted = (site.home / ".uploads/.in-use.json").read_text()
    assert "papers" not in noted
    assert "cut.pdf" not in noted


def test_an_unticked_file_goes_from_memory_with_its_report(api, papers):
    web(api, False)
    api.add(papers)
    id = api.finished()
    api.add(drop=[str(papers)])
    assert api.delete(f"/api/research/{id}").json()["goes"][-1].endswith("kept of 1 source")
    assert [held["name"] for held in api.settled()["files"]] == ["papers"]
