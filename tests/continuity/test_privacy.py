"""Whole runs and chats with a hosted model, watched at the wire."""

import json

import pytest

from chat import Chat
from tests.fakes.ollama import FakeOllama, Says
from tests.research.web import HEIGHT
from tools.definitions import ReviseArgs
from tools.models.catalog import open_model
from tools.records.events import Notice
from tools.runs.lifecycle import revise
from utils.control import Control
from utils.errors import UsageError

SECRET = "Zarquon"
NOTES = f"""# {SECRET} audit

The {SECRET} audit found that the Orrin fish lift leaks 300 litres of water in every cycle.
Divers of the {SECRET} team patched the Orrin fish lift with epoxy resin during the dry summer.
The {SECRET} board expects the Orrin fish lift to need a wholly new shaft within five years.
"""


@pytest.fixture
def notes(tmp_path):
    (path := tmp_path / "audit.md").write_text(NOTES)
    return [path]


@pytest.fixture
def ollama_with_cloud(desk, model):
    ollama = model()
    ollama.models += ["big:cloud", "quick"]
    desk.settings = {"privacy_mode": "hybrid", "model": "big:cloud"}
    return ollama


def seen_by(ollama: FakeOllama, name):
    bodies = (request.json for request in ollama.server.asked("/api/chat"))
    return json.dumps([body for body in bodies if body["model"] == name])


def test_local_only_sends_a_hosted_model_nothing(desk, ollama_with_cloud):
    ollama = ollama_with_cloud
    desk.settings = {"writing_model": "big:cloud", "planning_model": "big:cloud"}
    log = desk.research(ollama=ollama, depth=1)
    assert (log.status, log.privacy.hosted_models) == ("complete", ["big:cloud"])
    assert (log.privacy.mode, log.privacy.recommended) == ("local_only", "cloud_allowed")
    with pytest.raises(UsageError, match="local_only"):
        desk.revise("rewrite it with big:cloud", ollama=ollama)
    assert not any(b"big:cloud" in request.body for request in ollama.server.requests)


@pytest.mark.parametrize("use_web", [True, False])
def test_hybrid_keeps_files_from_a_hosted_model(desk, ollama_with_cloud, notes, use_web):
    ollama = ollama_with_cloud
    log = desk.research(ollama=ollama, docs=notes, use_web=use_web, language="de")
    for request in ("expand the first section", "what about leaks?", "make it shorter"):
        try:
            desk.revise(request, ollama=ollama)
        except UsageError:
            assert not use_web
    seen = seen_by(ollama, "big:cloud")
    assert SECRET in log.report
    assert (SECRET in seen, "epoxy" in seen, "salmon" in seen) == (False, False, use_web)
    assert SECRET not in json.dumps(desk.searches)
    assert any("was not sent" in failure.reason for failure in log.failures)
    assert (log.privacy.recommended, log.privacy.hosted_models) == ("hybrid", ["big:cloud"])


def test_hybrid_gives_files_to_the_local_model(desk, ollama_with_cloud, notes):
    ollama = ollama_with_cloud
    desk.settings |= {"model": "qwen3", "writing_model": "big:cloud"}
    desk.research("Orrin fish lift leaks", ollama=ollama, docs=notes, depth=1)
    assert SECRET in seen_by(ollama, "qwen3")
    assert SECRET not in seen_by(ollama, "big:cloud")


def test_a_continued_chat_keeps_what_came_from_files(desk, ollama_with_cloud, notes):
    ollama = ollama_with_cloud
    desk.settings["model"] = "qwen3"
    chat = Chat(desk.parts(ollama=ollama, docs=notes))
    chat.research("Orrin fish lift leaks depth=1", Control())
    ollama.script = [f"The {SECRET} audit is grim."]
    chat.reply("Is that bad", Control())

    later = Chat(desk.parts(ollama=ollama))
    later.state.adopt(later.state.saved.open(None))
    call = ("search_and_fetch", {"query": f"{SECRET} audit"})
    ollama.script = [Says(calls=[call]), HEIGHT]
    later.reply("Look for news on the Orrin fish lift", Control())
    later.parts.model = open_model("big:cloud", later.parts.config)
    ollama.script = ["Hello."]
    later.reply("Tell me a joke", Control())
    assert "joke" in seen_by(ollama, "big:cloud")
    assert SECRET not in seen_by(ollama, "big:cloud") + json.dumps(desk.searches)


def test_a_private_question_gets_a_warning_before_the_model_sees_it(desk, ollama_with_cloud):
    ollama, prompts = ollama_with_cloud, []

    def count(event):
        if isinstance(event, Notice) and "Recommended" in event.text:
            prompts.append((event.level, len(ollama.chats)))

    log = desk.research("My patient fell into the Orrin fish lift", ollama=ollama, on=count)
    assert prompts == [("warning", 0)]
    assert (log.privacy.mode, log.privacy.recommended) == ("hybrid", "local_only")


def test_planning_and_writing_go_to_their_own_models(desk, ollama_with_cloud):
    ollama = ollama_with_cloud
    desk.settings = {"planning_model": "quick"}
    log = desk.research(ollama=ollama, depth=1)
    assert all(("format" in chat) == (chat["model"] == "quick") for chat in ollama.chats)
    assert {chat["model"] for chat in ollama.chats} == {"quick", "qwen3"}
    assert log.usage.model_calls == len(ollama.chats)


def test_the_files_of_an_old_run_serve_its_follow_up_alone(desk, notes):
    earlier = desk.research("Orrin fish lift leaks", docs=notes, use_web=False, depth=1)
    parts, meanwhile = desk.parts(), set()
    with parts.events.listening(lambda event: meanwhile.add((parts.use_web, parts.files.in_use))):
        log = revise(parts, earlier, ReviseArgs(request="make it longer"), Control())
    assert SECRET in log.report
    assert meanwhile == {(True, False)}
    assert not parts.files.roots
