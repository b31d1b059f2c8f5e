"""How a run starts from chat. What it then does is tested with deep research itself."""

import json
import time

import pytest

from tests.chat.web import BUILT, calls
from tests.fakes import searxng
from tests.fakes.ollama import Says
from tests.fakes.server import Reply
from tools.conversation.intent import is_small_talk, research_request
from tools.conversation.typed import research_args, typed_options
from tools.definitions import ResearchArgs
from utils.control import Control
from utils.errors import UsageError

WHOLE_TOPICS = [
    "how schools teach children to write in Spanish",
    "quality mode in video encoders",
    "alpha-beta search at depth 8 in chess engines",
    "whether treatment based on clinical studies works",
    "in depth perception of infants",
    "what max-depth=3 does at https://a.org/?mode=x&depth=2",
]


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
        "Help me research tidal power",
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
        ("Research tides --quality-threshold 80%", "tides", {"quality_threshold": 0.8}),
        ("Research tides depth=3,breadth=2.", "tides", {"depth": 3, "breadth": 2}),
        ("Research ice --mode speed, length=long", "ice", {"mode": "speed", "length": "long"}),
        ('Deep research "ice" focusing on academic sources', "ice", {"profile": "academic"}),
        ('Research "ice" with a depth of 2 and a breadth of 3', "ice", {"depth": 2, "breadth": 3}),
        ('Research "ice" with a depth of 2, depth=1', "ice", {"depth": 1}),
        ('Research "ice" in depth for children', "ice for children", {"thorough": True}),
        ('Research "ice" in Spanish', "ice in Spanish", {}),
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


@pytest.mark.parametrize("topic", WHOLE_TOPICS)
def test_words_stay_in_the_topic(topic):
    whole = ResearchArgs(topic=topic)
    assert (whole.topic, whole.profile) == (topic, None)
    assert research_request(f"Research {topic}") == research_args(typed_options(topic)) == whole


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
    chat = talk(calls("deep_research", topic="the Skerry lighthouse with depth=1"))
    chat.say("Research the Skerry lighthouse with depth=1")
    assert chat.calls == [("deep_research", {"topic": "the Skerry lighthouse", "depth": 1})]
    (report,) = (home / "research_logs").glob("*.md")
    assert (chat.answer, chat.text) == (report.read_text(), "")
    assert BUILT in chat.answer
    assert sum("tools" in body for body in ollama.chats) == 1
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


@pytest.mark.parametrize("trait", [{"capabilities": ["completion"]}, {"parameters": 3_100_000_000}])
def test_a_model_that_calls_no_tool_by_itself_can_start_a_run(talk, ollama, search, home, trait):
    search.routes.update(searxng.routes())
    vars(ollama).update(trait)
    chat = talk({"tool": "deep_research", "query": "tides"}).say("All about tides, depth=1")
    assert chat.calls == [("deep_research", {"topic": "tides", "depth": 1})]
    assert settings(home)["depth"] == 1


@pytest.mark.parametrize("message", ["Research tides", "Compare them", "hello"])
def test_no_pattern_speaks_for_a_capable_model(talk, ollama, runs, message):
    assert (talk("Which?").say(message).text, runs) == ("Which?", [])
    assert ollama.chats[0]["tools"]


def test_a_small_model_and_a_slash_command_leave_the_model_out(talk, ollama, search, runs):
    search.routes.update(searxng.routes())
    talk().chat.research("tides depth=1", Control())
    ollama.parameters = 1_700_000_000
    talk().say("Research waves depth=1")
    assert [args.conversation for args in runs] == [("Research tides",), ("Research waves",)]
    assert not any("tools" in body for body in ollama.chats)


@pytest.mark.parametrize(
    ("script", "has_tools"),
    [(["", ""], True), ([Reply({"error": "server busy"}, 503)], True), (["Hm.", "Hm."], False)],
)
def test_without_a_usable_reply_the_patterns_decide(talk, ollama, search, script, has_tools):
    search.routes.update(searxng.routes())
    ollama.capabilities = ["completion", "tools"] if has_tools else ["completion"]
    chat = talk(*script).say("Research tides depth=1")
    assert chat.calls == [("deep_research", {"topic": "tides", "depth": 1})]
    assert "no usable reply" in chat.notices


def test_a_wrong_option_goes_to_the_user_and_not_back_to_the_model(talk, ollama):
    with pytest.raises(UsageError, match="depth"):
        talk(calls("deep_research", topic="tides")).say("Research tides depth=9")
    assert len(ollama.chats) == 1


def test_a_run_is_given_the_latest_typed_messages(talk, search, runs):
    search.routes.update(searxng.routes())
    call = calls("deep_research", topic="tides", conversation=["The model's words"])
    chat = talk(*["Noted."] * 4, call)
    for message in ("One", "Two site:a.org", "word " * 500, "I teach children"):
        chat.say(message)
    chat.say(f"Research {WHOLE_TOPICS[0]} depth=1")
    two, cut, *rest = runs[0].conversation
    assert [two, *rest] == ["Two", "I teach children", f"Research {WHOLE_TOPICS[0]}"]
    assert cut.startswith("word word") and len(cut) <= 500


def test_what_footnote_said_in_the_users_place_is_not_typed(talk, runs):
    earlier = talk(model=False).say("Research the Skerry lighthouse depth=1").chat.state.report
    chat = talk(model=False)
    chat.chat.state.reopen(earlier)
    chat.chat.resume(earlier, Control())
    chat.say("Research reefs depth=1")
    assert runs[-1].conversation == ("Research reefs",)


def test_after_a_run_the_model_is_warmed_for_a_message_but_not_for_a_command(talk, ollama):
    chat = talk(calls("deep_research", topic="Skerry lighthouse")).say("Dig in, depth=1").chat
    asked = len(ollama.server.requests)
    for typed in ("/research the Bell Rock light", "How"):
        chat.expect(typed)
    chat.expect("Now research the Bell")
    chat.expect("Now research the Bell Rock")
    deadline = time.monotonic() + 10
    while len(ollama.server.requests) == asked and time.monotonic() < deadline:
        time.sleep(0.01)
    (warming,) = ollama.server.requests[asked:]
    assert "I showed you a report" in str(warming.json["messages"])
