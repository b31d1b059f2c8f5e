"""Nothing that is forgotten, or was said off the record, is written by a Footnote that has it."""

import json
import threading

import pytest

from tests.forgetting.home import forget_runs, forget_sources, holding
from tests.forgetting.test_every_byte import MARK, RESEARCH, notes  # noqa: F401
from tests.research.web import TOPIC
from tests.server.conftest import site  # noqa: F401
from tests.server.served import read
from utils.errors import UsageError


def say(api, content):
    reply = api.post("/api/chat/message", json={"content": content})
    assert reply.status_code == 200, reply.text
    return reply.json()["content"]


def switch(api, saves):
    assert api.put("/api/settings", json={"save_prompt_history": saves}).status_code == 200


def test_a_server_does_not_write_a_forgotten_file_back(site, notes, home):
    api = site.open()
    api.add(notes)
    assert MARK in say(api, RESEARCH)
    forget_sources(site.parts(), notes / "heron.md")
    assert MARK not in api.get("/api/chat/history").text
    api.put("/api/settings", json={"temperature": 0.1})
    for content in ("export it as html", "rewrite it", "Who will rebuild the Orrin fish lift?"):
        assert MARK not in say(api, content)
    assert holding(home, MARK, "heron.md") == []
    assert len(list(home.glob("conversations/*"))) == len(list(home.glob("exports/*"))) == 1


def test_a_server_does_not_replay_what_a_run_has_lost(site, notes):
    api = site.open()
    api.add(notes)
    id = api.finished()
    assert "heron.md" in str(api.follow(id))
    forget_sources(site.parts(), notes / "heron.md")
    told = str(api.follow(id))
    assert TOPIC in told and "heron.md" not in told and MARK not in told


def test_nothing_is_forgotten_while_an_answer_is_being_made(site, home):
    api = site.open()
    say(api, RESEARCH)
    site.gate.clear()
    site.searching.clear()
    asking = threading.Thread(target=say, args=(api, "Which paint suits a boat?"))
    asking.start()
    assert site.searching.wait(30)
    other = site.parts()
    with pytest.raises(UsageError, match="nothing was forgotten"):
        forget_runs(other, [other.logs.find("last")])
    site.gate.set()
    asking.join()
    assert forget_runs(other, [other.logs.find("last")]).runs


def test_at_a_keyboard_the_losses_are_listed_and_no_deletes_nothing(terminal, home):
    chat = terminal("--no-model", columns=200)
    chat.wait_for_prompt()
    for line in (RESEARCH, f"/export {home / 'lift.md'}"):
        chat.enter(line)
    for answer, said in (("", "Nothing was deleted."), ("y", "Forgot:")):
        assert holding(home, TOPIC)
        asked = chat.text.count("for good?")
        chat.send("/forget last\r")
        chat.wait_until(lambda asked=asked: chat.text.count("for good?") > asked)
        chat.wait_for(f"the export {home / 'lift.md'}")
        chat.send(f"{answer}\r")
        chat.wait_for(said)
        chat.wait_for_prompt()
    chat.send("\x1b[A" * 9 + "\r")  # The oldest message that is still offered.
    chat.enter("/save again")
    assert holding(home, TOPIC) == []


def test_what_is_said_while_saving_is_off_is_never_written(site, home):
    site.ollama.respond = lambda body: f"So far: {[m['content'] for m in body['messages'][1:]]}"
    api = site.open(model=True)
    say(api, "Hello")
    switch(api, False)
    say(api, f"My name is {MARK}")
    assert MARK in say(api, "Sum up")
    switch(api, True)
    assert "Hello" in say(api, "Sum up again")
    assert holding(home, MARK) == []
    [file] = home.glob("conversations/*")
    turns = json.loads(file.read_text())["turns"]
    assert [turn[0]["content"] for turn in turns] == ["Hello", "Sum up again"]


def test_nor_is_it_cached_or_saved_after_waiting_for_its_turn(site, home):
    site.configure(save_prompt_history=False)
    api = site.open()
    site.gate.clear()
    with api.socket("/ws/chat") as socket:
        for n in range(2):
            socket.send(json.dumps({"content": f"Has {MARK} the Orrin fish lift {n}?"}))
        assert site.searching.wait(30)
        while not api.server._jobs.queued:
            threading.Event().wait(0.01)
        switch(api, True)
        site.gate.set()
        for _ in range(2):
            read(socket, lambda message: message["type"] == "done")
    assert "cache.sqlite3" not in holding(home, "Orrin")  # A real engine's reply has the query.
    say(api, "When is the Orrin fish lift closed?")
    assert "cache.sqlite3" in holding(home, "Orrin")
    assert holding(home, MARK) == []


def test_an_open_terminal_heeds_the_switch(terminal, configure, home):
    chat = terminal(columns=200)
    chat.wait_for_prompt()
    configure(save_prompt_history=False)
    chat.enter("My name is Zyxq")
    configure()
    chat.enter("Good morning")
    chat.wait_until(lambda: len(holding(home, "Good morning")) == 2)
    assert holding(home, "Zyxq") == []
