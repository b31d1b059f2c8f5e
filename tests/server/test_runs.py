import json
from concurrent.futures import ThreadPoolExecutor
from typing import get_args

from tests.fakes.server import Reply
from tests.research.web import HEIGHT, TOPIC
from tools.export.formats import FORMATS
from tools.runs.lifecycle import resume
from ui.server.shapes import ProgressType
from utils.control import Control


def kinds(messages):
    return [message["details"]["kind"] for message in messages]


def test_a_run_goes_from_its_start_to_a_report_with_evidence_and_an_export(site, api):
    site.web.add("/gone", {"Orrin fish lift": ["Orrin fish lift salmon"]}, Reply("Gone", 404))
    id = api.start()
    with api.socket(f"/ws/research/{id}") as socket:
        messages = [json.loads(text) for text in socket]
    assert all(list(m) == ["type", "message", "details", "timestamp"] for m in messages)
    assert {m["type"] for m in messages} == set(get_args(ProgressType)) - {
        "user_input_needed",
        "error",
    }
    assert [m["details"]["number"] for m in messages] == list(range(1, len(messages) + 1))
    phases = [m for m in messages if m["details"]["kind"] == "phase"]
    assert [m["type"] for m in phases] == ["phase_started", "phase_completed"] * (len(phases) // 2)
    assert api.status(id)["status"] == "complete"

    report = api.get(f"/api/research/{id}/report").json()
    index, claim = next((n, c) for n, c in enumerate(report["claims"]) if HEIGHT in c["text"])
    passage = claim["passages"][0]
    assert f'data-claim="{index}"' in report["html"]
    assert HEIGHT in "".join(piece["text"] for piece in passage["quote"])
    assert passage["link"].startswith(f"{passage['url']}#:~:text=")

    file = api.post("/api/export", json={"id": id, "format": "markdown"})
    assert file.text == report["markdown"]
    assert file.headers["content-disposition"] == f'attachment; filename="{id}.md"'
    assert [each["name"] for each in api.get("/api/export/formats").json()] == list(FORMATS)
    assert api.post("/api/export", json={"id": id, "format": "exe"}).status_code == 422
    sent = {"id": id, "format": "md", "style": "chicago", "clean": True}
    file = api.post("/api/export", json=sent)
    assert ("[^1]: " in file.text, "Sentences: " in file.text) == (True, False)
    assert "opens no style file" in api.post("/api/export", json=sent | {"style": "a.csl"}).text

    assert api.follow(id) == messages  # A late client, and one that reconnects.
    assert api.follow(id, after=5) == messages[5:]
    with api.socket(f"/ws/research/{id}?after={len(messages)}") as socket:
        assert list(socket) == []


def test_ten_clients_at_once_lose_no_run(api):
    def client(number):
        id = api.start(f"{TOPIC} {number}")
        return id, api.follow(id)

    with ThreadPoolExecutor(10) as pool:
        results = list(pool.map(client, range(10)))
    assert len({id for id, _ in results}) == 10
    for number, (id, messages) in enumerate(results):
        began = [m["message"] for m in messages if m["details"]["kind"] == "run"]
        assert began == [f"Researching: {TOPIC} {number}"]
        assert (api.log(id)["topic"], api.log(id)["status"]) == (f"{TOPIC} {number}", "complete")


def test_a_shutdown_leaves_running_and_queued_runs_for_the_next_server(site, api):
    site.gate.clear()
    running, queued = api.start(), api.start("Orrin salmon counts")
    site.searching.wait(30)
    assert (api.status(queued)["status"], api.status(queued)["position"]) == ("queued", 1)
    assert api.get("/api/health").json() == {
        "status": "ok",
        "model": None,
        "busy": True,
        "queued": 1,
    }
    assert api.tell(queued, "resume").status_code == 409
    assert api.shut_down()
    site.gate.set()

    api = site.open()
    assert [api.log(id)["status"] for id in (running, queued)] == ["stopped", "stopped"]
    assert api.follow(running, after=999)[-1]["details"]["status"] == "stopped"
    assert api.get(f"/api/research/{queued}/report").status_code == 409
    assert api.tell(queued, "resume").json() == {"id": queued}
    assert api.follow(queued)[-1]["details"]["status"] == "complete"
    listed = api.get("/api/research", params={"words": "counts"}).json()["runs"]
    assert [(run["id"], run["resumable"]) for run in listed] == [(queued, False)]

    assert {"round", "read", "score", "end"} <= set(kinds(site.open().follow(queued)))


def test_a_full_queue_refuses_a_run_and_a_stopped_one_frees_its_place(site, api, monkeypatch):
    monkeypatch.setattr("ui.server.jobs.MOST_QUEUED", 1)
    site.gate.clear()
    first = api.start()
    site.searching.wait(30)
    second = api.start()
    refused = api.post("/api/research/start", json={"topic": TOPIC})
    assert (refused.status_code, len(api.get("/api/research").json()["runs"])) == (503, 2)
    assert api.tell(second, "stop").json()["status"] == "stopped"
    api.tell(first, "stop")
    before = api.follow(first)[-1]["details"]
    assert (before["status"], api.status(first)["resumable"]) == ("stopped", True)
    site.gate.set()
    api.tell(first, "resume")
    messages = api.follow(first)
    assert messages[kinds(messages).index("queue")]["details"]["number"] == before["number"] + 1
    assert kinds(messages).count("round") == 1


def test_a_run_that_a_terminal_has_finished_is_retold(site, api):
    site.gate.clear()
    id = api.start()
    site.searching.wait(30)
    api.tell(id, "stop")
    api.follow(id)
    site.gate.set()
    api.finished()  # By then the stopped run has let go of its lock.
    parts = site.parts()
    resume(parts, parts.logs.find(id), Control())
    assert api.follow(id)[-1]["details"]["status"] == "complete"


def test_a_plan_is_edited_and_approved(site, api):
    id = api.start(review_plan=True)
    asked = api.follow(id, "question")[-1]
    assert asked["type"] == "user_input_needed"
    assert api.status(id)["question"]["queries"] == asked["details"]["queries"]
    assert site.web.queries == []
    api.tell(id, "approve", queries=[TOPIC, "Orrin\neels"])
    again = api.follow(id, "question", after=asked["details"]["number"])[-1]
    assert again["details"]["queries"] == [TOPIC, "Orrin eels"]
    api.tell(id, "approve")
    api.follow(id)
    assert sorted(site.web.queries) == ["Orrin eels", TOPIC]
    assert api.tell(id, "approve").status_code == 409


def test_an_unanswered_plan_makes_way_for_the_queue(api, monkeypatch):
    monkeypatch.setattr("ui.server.live_run.PATIENCE_SECONDS", 0)
    waiting = api.start(review_plan=True)
    api.follow(waiting, "question")
    assert api.status(waiting)["status"] == "waiting"
    api.finished()
    status = api.status(waiting)
    assert (status["status"], status["resumable"]) == ("stopped", True)
    assert "Nobody answered" in status["message"]


def test_a_run_asks_what_is_meant_only_if_it_may(api):
    assert api.follow(api.start("Research it"))[-1]["type"] == "error"
    id = api.start("Research it", ask_questions=True)
    assert "“it”" in api.follow(id, "question")[-1]["message"]
    api.tell(id, "stop")
    after = api.follow(id)[-1]["details"]["number"]
    api.tell(id, "resume", ask_questions=True)
    api.follow(id, "question", after)
    assert api.tell(id, "approve").status_code == 422
    api.tell(id, "approve", answer=TOPIC)
    assert api.follow(id)[-1]["details"]["status"] == "complete"


def test_a_direction_and_write_now_reach_the_run(site, api):
    site.gate.clear()
    id = api.start(depth=5, quality_threshold=1)
    site.searching.wait(30)
    api.tell(id, "direct", direction="skip eels")
    site.gate.set()
    api.follow(id)
    assert api.log(id)["directions"][0]["avoid"] == "eels"

    id = api.start(depth=5, quality_threshold=1, review_plan=True)
    api.follow(id, "question")
    api.tell(id, "write")
    api.tell(id, "approve")
    messages = api.follow(id)
    assert sum("write_now" in message["details"] for message in messages) == 1
    assert (len(api.log(id)["rounds"]), HEIGHT in api.log(id)["report"]) == (1, True)


def saved_directions(home, id):
    log = json.loads((home / "research_logs" / f"{id}.json").read_text())
    return [direction["text"] for direction in log["directions"]]


def test_a_direction_is_on_disk_with_the_reply_and_outlasts_stop_and_resume(site, api, home):
    site.gate.clear()
    searching, queued = api.start(), api.start()
    site.searching.wait(30)
    for id in (queued, searching):
        assert api.tell(id, "direct", direction="skip eels").status_code == 200
        assert saved_directions(home, id) == ["skip eels"]
        api.tell(id, "stop")
        api.follow(id)
    site.gate.set()
    api.shut_down()

    api = site.open()
    for id in (queued, searching):
        api.tell(id, "resume")
        api.follow(id)
        assert "Left out, as asked: “eels”" in api.log(id)["report"]
        assert saved_directions(home, id) == ["skip eels"]
        assert api.tell(id, "direct", direction="skip ice").status_code == 409


def test_a_direction_to_a_queued_run_or_on_its_plan_is_taken_up_once(site, api, home):
    site.gate.clear()
    api.start()
    id = api.start(review_plan=True)
    api.tell(id, "direct", direction="skip eels")
    site.gate.set()
    asked = api.follow(id, "question")[-1]["details"]["number"]
    api.tell(id, "approve", answer="skip smolts")
    assert saved_directions(home, id) == ["skip eels", "skip smolts"]
    api.follow(id, "question", asked)
    api.tell(id, "approve")
    api.follow(id)
    assert [each["avoid"] for each in api.log(id)["directions"]] == ["eels", "smolts"]


def test_bad_requests_name_their_fault_and_ids_are_never_paths(api, home):
    for body, fault in [
        ({}, "topic"),
        ({"topic": None}, "topic"),
        ({"topic": " ? "}, "empty"),
        ({"topic": "x", "depth": 9}, "depth"),
        ({"topic": "x", "dept": 1}, "dept"),
        ({"topic": "x", "profile": "nonesuch"}, "nonesuch"),
        ([], "body"),
        ("topic", "body"),
    ]:
        reply = api.post("/api/research/start", json=body)
        assert reply.status_code == 422
        assert fault in reply.json()["detail"]
    assert api.get("/api/research").json()["runs"] == []

    (home / "mine.json").write_text(json.dumps({"id": "mine", "topic": "t", "timestamp": ""}))
    for id in (str(home / "mine.json"), "../mine", "last", ""):
        assert api.post("/api/export", json={"id": id, "format": "json"}).status_code == 404
    assert api.tell("nonesuch", "stop").status_code == 404
    assert api.follow("nonesuch", "refusal")[0]["type"] == "error"


def test_private_details_are_sent_only_when_the_form_says_so(site, api):
    topic = f"{TOPIC} permit 44719208"
    messages = api.follow(api.start(topic))
    assert any("Kept out of searches" in message["message"] for message in messages)
    assert "44719208" not in str(site.web.queries)
    api.follow(api.start(topic, send_private="yes"))
    assert topic in site.web.queries
