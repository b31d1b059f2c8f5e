import json

import pytest

from tests.fakes.ollama import Says
from tests.forgetting.home import forget_runs
from tests.research.web import HEIGHT, TOPIC
from tests.server.served import read
from ui.server.evidence import reply_html


def turn(socket, content, **fields):
    socket.send(json.dumps({"type": "user", "content": content, **fields}))
    return read(socket, lambda message: message["type"] in ("done", "error"))


def test_a_reply_streams_and_joins_the_history(site):
    site.ollama.script = ["Hello there, friend.", Says("Half", error="out of memory"), "Welcome."]
    api = site.open(model=True)
    with api.socket("/ws/chat") as socket:
        socket.send("not JSON")
        assert json.loads(socket.recv(30))["type"] == "error"
        user, *tokens, whole, done = messages = turn(socket, "Hello")
        failed = turn(socket, "Hi")[-1]
    assert all(list(message) == ["type", "content", "timestamp"] for message in messages)
    assert [m["type"] for m in (user, whole, done)] == ["user", "assistant", "done"]
    assert {token["type"] for token in tokens} == {"token"}
    assert "".join(t["content"] for t in tokens) == whole["content"] == "Hello there, friend."
    assert failed["type"] == "error"
    assert "out of memory" in failed["content"]

    reply = api.post("/api/chat/message", json={"content": "Thanks"}).json()
    history = api.get("/api/chat/history").json()["messages"]
    assert (history[:2], history[-1]) == ([user, whole], reply)
    assert reply["content"] == "Welcome."
    api.delete("/api/chat/history")
    assert api.get("/api/chat/history").json() == {"messages": []}


def said(api):
    return [message["content"] for message in api.get("/api/chat/history").json()["messages"]]


def test_a_new_server_can_go_on_with_the_conversation(site):
    site.ollama.script = ["Hello <b>there</b>.", "Welcome."]
    site.open(model=True).post("/api/chat/message", json={"content": "Hello"})
    assert said(site.open(model=True)) == []

    api = site.open(model=True, carry_on=True)
    with api.socket("/ws/chat?after=0") as socket:
        _, reply, _ = read(socket, lambda message: message["type"] == "done")
    assert "&lt;b&gt;there" in reply["details"]["html"]
    api.post("/api/chat/message", json={"content": "Thanks"})
    assert said(api) == ["Hello", "Hello <b>there</b>.", "Thanks", "Welcome."]
    assert site.ollama.chats[-1]["messages"][1]["content"] == "Hello"


@pytest.mark.parametrize("saves", [True, False])
def test_what_is_forgotten_elsewhere_leaves_the_history(site, saves):
    site.configure(save_prompt_history=saves)
    api = site.open()
    for content in ("Hello", f'Research "{TOPIC}"'):
        api.post("/api/chat/message", json={"content": content})
    assert HEIGHT in said(api)[-1]

    terminal = site.parts()
    forget_runs(terminal, [terminal.logs.find("last")])
    assert not any(TOPIC in text or HEIGHT in text for text in said(api))


def test_a_deleted_conversation_is_not_replayed_to_a_socket(site, home):
    site.ollama.script = ["Hello there.", "Welcome."]
    api = site.open(model=True)
    api.post("/api/chat/message", json={"content": "Hello"})
    [file] = (home / "conversations").iterdir()
    file.unlink()
    with api.socket("/ws/chat?after=0") as socket:
        assert turn(socket, "Thanks")[0]["content"] == "Thanks"
    assert said(api) == ["Thanks", "Welcome."]


def test_a_model_that_was_missing_at_the_start_is_opened_later(site):
    site.ollama.models = []
    api = site.open(model=True)
    site.ollama.models = ["qwen3"]
    assert api.post("/api/chat/message", json={"message": "Hi"}).json()["content"] == "Hello."


def test_a_late_client_gets_the_answer_with_its_evidence(api):
    api.post("/api/chat/message", json={"content": "How high does the Orrin fish lift raise fish?"})
    with api.socket("/ws/chat?after=0") as socket:
        answer = read(socket, lambda message: message["type"] == "assistant")[-1]
    assert HEIGHT in answer["details"]["html"]
    assert any(HEIGHT in claim["text"] for claim in answer["details"]["claims"])


def test_a_report_that_the_disk_refuses_is_still_the_reply(api, home):
    (home / "research_logs").write_text("A file in the folder's place.")
    assert api.post("/api/research/start", json={"topic": TOPIC}).status_code == 500
    with api.socket("/ws/chat?after=0") as socket:
        details = turn(socket, f'Research "{TOPIC}"')[-2]["details"]
    assert HEIGHT in details["html"]
    assert "run" not in details


def test_a_follow_up_is_a_run_of_its_own_and_an_export_lands_in_the_home(api, home):
    id = api.finished()
    with api.socket("/ws/chat?after=0") as socket:
        run = turn(socket, "Make it shorter", about=id)[-2]["details"]["run"]["id"]
        for request in ("Export it as html", "Save it as html", "Save it as html in new/"):
            assert turn(socket, request)[-1]["type"] == "done"
    assert (api.status(run)["follows"], api.status(run)["status"]) == (id, "complete")
    for name in (f"{run}.html", f"{run}-2.html", f"new/{run}.html"):
        assert (home / "exports" / name).is_file()


def test_a_client_that_cannot_be_asked_is_not_kept_waiting_for_a_plan(site):
    site.configure(deep_research={"default_depth": 1, "review_plan": True})
    reply = site.open().post("/api/chat/message", json={"content": f'Research "{TOPIC}"'})
    assert HEIGHT in reply.json()["content"]


def test_a_missing_writer_is_opened_later(site):
    site.configure(writing_model="late")
    api = site.open(model=True)
    api.post("/api/chat/message", json={"content": "Hi"})
    site.ollama.models.append("late")
    assert api.log(api.finished())["settings"]["model"] == "late"


def test_stopping_a_turn_stops_its_run(site, api):
    site.gate.clear()
    with api.socket("/ws/chat") as socket:
        socket.send(json.dumps({"content": f'Research "{TOPIC}"'}))
        site.searching.wait(30)
        assert api.delete("/api/chat/history").status_code == 409
        api.post("/api/chat/stop")
        assert read(socket, lambda message: message["type"] == "done")[-1]["content"] == "Stopped."
    (run,) = api.get("/api/research").json()["runs"]
    assert api.status(run["id"])["status"] == "stopped"


def test_a_models_markdown_brings_no_markup_image_or_script_link():
    html = reply_html("**a** <b>b</b> ![c](http://127.0.0.1/c) [d](javascript:x) [e](/api/health)")
    assert "<strong>a</strong> &lt;b&gt;" in html
    assert "<img" not in html
    assert html.count("href") == 1


def test_an_answer_keeps_its_evidence_in_a_new_server_and_can_be_downloaded(site):
    first = site.open().post("/api/chat/message", json={"content": f"How high is the {TOPIC}?"})
    api = site.open(carry_on=True)
    with api.socket("/ws/chat?after=0") as socket:
        _, reply, _ = read(socket, lambda message: message["type"] == "done")
        *_, saved = turn(socket, "Save that")
    assert first.json()["content"].startswith(reply["content"]) and "- [1] " in reply["content"]
    assert reply["details"]["claims"][0]["passages"][0]["source"] == 1
    file = api.post("/api/export", json=saved["details"]["downloads"][0]).text
    assert file.startswith(f"# How high is the {TOPIC}?")


def test_a_bad_request_gets_a_plain_sentence_and_nothing_is_taken(api):
    chat, start = "/api/chat/message", "/api/research/start"
    for path, body, sentence in [
        (chat, {"content": " \n"}, "The message is empty."),
        (chat, {}, "The message is missing."),
        (chat, {"content": 4}, "The message should be text."),
        (
            chat,
            {"content": "é" * 20_001},
            "The message has 20,001 characters, and the limit is 20,000.",
        ),
        (chat, {"content": "Hi", "abuot": "x"}, "“abuot” is no field of this request."),
        (chat, {"content": "Hi", "type": "system"}, "“type” should be 'user'."),
        (
            chat,
            {"content": "Hi", "ask_questions": "eh"},
            "“ask_questions” should be true or false.",
        ),
        (
            chat,
            {"content": "Hi", "timestamp": []},
            "“timestamp” should be text. “timestamp” should be a number.",
        ),
        (chat, [], "The body of the request should be a JSON object."),
        (start, {"topic": " ? "}, "“topic” is empty. Say in words what to look for."),
        (start, {"topic": "x", "depth": 0}, "“depth” should be at least 1."),
    ]:
        reply = api.post(path, json=body)
        assert (reply.status_code, reply.json()["detail"]) == (422, sentence)
    broken = api.post(chat, content="{", headers={"Content-Type": "application/json"})
    assert broken.json()["detail"] == "The body of the request is not valid JSON."
    limit = api.get("/api/chat/conversations?limit=many")
    assert limit.json()["detail"] == "“limit” should be a whole number."
    assert said(api) == []
