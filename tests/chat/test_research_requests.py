"""How a run starts from chat. What it then does is tested with deep research itself."""

import json
import time

import pytest

from tests.chat.web import BUILT
from tests.fakes import searxng
from tests.fakes.ollama import Says
from tools.conversation.intent import is_small_talk, research_request
from utils.errors import UsageError


def settings(home):
    (path,) = (home / "research_logs").glob("*.json")
    return json.loads(path.read_text())["settings"]


@pytest.mark.parametrize(
    "message",
    [
        "Research tidal power",
        "research: “tidal power”.",
        "Please research 'tidal power' for me",
        "Hi! Could you investigate tidal power, please?",
        "I'd like you to do some research on tidal power",
        "I need a detailed report on tidal power",
        "Give me an in-depth report about tidal power",
        "Write a research report on tidal power",
        "Let's do a deep dive into tidal power",
        "Deep dive: tidal power",
        "Help me research tidal power thoroughly",
        "Conduct a comprehensive investigation of tidal power",
        "Research the following topic:\ntidal power",
        'Use the deep research tool to look into "tidal power"',
        "请帮我深入研究一下 tidal power",
    ],
)
def test_a_plain_request_in_any_wording(message):
    assert research_request(message).topic == "tidal power"


@pytest.mark.parametrize(
    ("message", "topic", "options"),
    [
        ('Use deep_research to investigate "tides" with depth=1', "tides", {"depth": 1}),
        ('Research "tides" in depth', "tides", {"thorough": True}),
        ('Research "tides" with quality_threshold=0.8', "tides", {"quality_threshold": 0.8}),
        ("Research tides, threshold=0,8", "tides", {"quality_threshold": 0.8}),
        ("Research tides with a quality threshold of 80%", "tides", {"quality_threshold": 0.8}),
        ("Research tides with a depth of 3 and breadth 2.", "tides", {"depth": 3, "breadth": 2}),
        ("Research ice in speed mode, length=long", "ice", {"mode": "speed", "length": "long"}),
        ("Research Ada's depth=2 sons' notes", "Ada's sons' notes", {"depth": 2}),
        ('Research "git clone depth=1"', "git clone depth=1", {}),
        ('Research "ebb" vs "flow"', '"ebb" vs "flow"', {}),
        ("Research life at a depth of 40 fathoms", "life at a depth of 40 fathoms", {}),
        ("Research life at a depth of 2 km", "life at a depth of 2 km", {}),
        ("Research IT security", "IT security", {}),
    ],
)
def test_typed_options_are_parted_from_the_topic(message, topic, options):
    args = research_request(message)
    assert (args.topic, {k: getattr(args, k) for k in args.model_fields_set - {"topic"}}) == (
        topic,
        options,
    )


@pytest.mark.parametrize("option", ["depth=9", "depth=2.5", "depth=many", "threshold=7", "mode=x"])
def test_a_wrong_option_is_named(option):
    with pytest.raises(UsageError, match=option.partition("=")[0]):
        research_request(f"Research tides with {option}")


@pytest.mark.parametrize(
    "message",
    [
        "What is research?",
        "Research shows that coffee is harmless. True?",
        "Research on coffee suggests that it is harmless. True?",
        "Researchers like coffee",
        "Research that further",
        "Don't research tides",
        "研究表明咖啡无害，对吗？",
        "Hi, when is high tide?",
        "ok",
    ],
)
def test_other_messages_are_left_to_the_model(message):
    assert research_request(message) is None
    assert not is_small_talk(message)


def test_the_report_goes_to_the_user_and_only_a_digest_to_the_model(talk, ollama, home):
    ollama.respond = lambda _: ""
    chat = talk().say('Research "the Skerry lighthouse" with depth=1')
    assert chat.calls == [("deep_research", {"topic": "the Skerry lighthouse", "depth": 1})]
    (report,) = (home / "research_logs").glob("*.md")
    assert (chat.answer, chat.text) == (report.read_text(), "")
    assert BUILT in chat.answer
    assert not any("tools" in body for body in ollama.chats)
    ollama.script = ["Welcome."]
    chat.say("thanks")
    kept = json.dumps(ollama.chats[-1]["messages"][1:])
    assert "I showed you a report" in kept and "## " not in kept and "http" not in kept
    assert chat.chat.state.claims


@pytest.mark.parametrize(
    ("message", "arguments", "used"),
    [
        ("Tides? depth=1 threshold=0.9", {"depth": 5, "quality_threshold": 0.1}, (1, 0.9)),
        ("Tides? depth=3", {"mode": "speed"}, (3, 0.5)),
        ("Tides?", {"depth": "3", "quality_threshold": 0.75}, (4, 0.5)),
        ("Tides?", {"depth": 3, "mode": "SPEED"}, (2, 0.5)),
        ("Tides?", {"depth": 99, "quality_threshold": "0.6", "mode": "deep"}, (5, 0.6)),
    ],
)
def test_typed_beats_the_model_and_an_echoed_default_is_not_set(
    talk, ollama, search, home, message, arguments, used
):
    search.routes.update(searxng.routes())
    call = Says(calls=[("deep_research", {"topic": "tides", **arguments})] * 2)
    config = {"default_depth": 4, "quality_threshold": 0.5}
    chat = talk(call, deep_research=config).say(message)
    assert (settings(home)["depth"], settings(home)["quality_threshold"]) == used
    assert sum("tools" in body for body in ollama.chats) == 1
    assert chat.chat.found_nothing


def test_a_model_without_tools_can_start_a_run(talk, ollama, search, home):
    search.routes.update(searxng.routes())
    ollama.capabilities = ["completion"]
    chat = talk({"tool": "deep_research", "query": "tides"}).say("All about tides, depth=1")
    assert chat.calls == [("deep_research", {"topic": "tides", "depth": 1})]
    assert settings(home)["depth"] == 1


def test_after_a_run_the_model_is_warmed_for_a_question_but_not_for_another_run(talk, ollama):
    chat = talk().say('Research "Skerry lighthouse" with depth=1').chat
    asked = len(ollama.server.requests)
    for typed in ("Now research the Bell Rock", "/why 1 and 2", "How"):
        chat.expect(typed)
    chat.expect("How tall is the tower")
    chat.expect("How tall is the tower?")
    deadline = time.monotonic() + 10
    while len(ollama.server.requests) == asked and time.monotonic() < deadline:
        time.sleep(0.01)
    (warming,) = ollama.server.requests[asked:]
    assert "I showed you a report" in str(warming.json["messages"])
