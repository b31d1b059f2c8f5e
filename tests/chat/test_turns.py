"""Turns in which the model only talks."""

import json
from datetime import date

import pytest

from tests.chat.web import BUILT, QUESTION, searches
from tests.fakes.ollama import Says
from tests.fakes.server import Reply
from tools.records.events import TextDelta, ThinkingDelta
from utils.control import Control
from utils.errors import Cancelled, ModelError, PromptTooLong


def said(body):
    return [message["content"] for message in body["messages"][1:]]


def test_a_reply_is_streamed_and_remembered_without_its_thinking(talk, ollama):
    chat = talk(Says("Roses are red.", thinking="A poem."), "Fine.").say("Write a poem")
    assert chat.text == "Roses are red."
    assert len(chat.all(TextDelta)) > 1
    assert "".join(event.text for event in chat.all(ThinkingDelta)) == "A poem."
    chat.say("Another")
    first, second = ollama.chats
    assert str(date.today()) in first["messages"][0]["content"]
    assert {t["function"]["name"] for t in first["tools"]} == {
        "search_and_fetch",
        "deep_research",
        "search_academic",
        "search_pubmed",
        "make_table",
    }
    assert said(second) == ["Write a poem", "Roses are red.", "Another"]
    assert "A poem." not in json.dumps(second)


@pytest.mark.parametrize("slip", [searches("hello"), 'deep_research("hello")'])
def test_a_greeting_calls_no_tool_even_if_a_small_model_tries(talk, ollama, search, slip):
    ollama.parameters = 1_700_000_000
    chat = talk(slip, "Hello!").say("Hi there, how are you?")
    assert (chat.text, chat.calls, search.requests) == ("Hello!", [], [])


def test_a_greeting_is_not_answered_twice(talk, ollama):
    ollama.parameters = 1_700_000_000
    assert talk(Says("Hello!", calls=searches().calls), "Hello again!").say("hi").text == "Hello!"


def test_with_tools_off_nothing_is_searched(talk, ollama):
    chat = talk("I cannot.", tools_enabled=False).say('Research "lighthouses"')
    assert (chat.text, chat.calls) == ("I cannot.", [])
    assert "tools" not in ollama.chats[0]


@pytest.mark.parametrize("thinking", [True, False])
def test_leaked_think_tags_are_not_part_of_the_reply(talk, thinking):
    chat = talk("<think>Be kind.</think>\n\nHello!", thinking_enabled=thinking).say("hi")
    assert chat.text == "Hello!"
    assert "".join(e.text for e in chat.all(ThinkingDelta)) == ("Be kind." if thinking else "")


def test_a_template_that_opens_the_think_tag_shows_its_thinking_only_once(talk, ollama):
    script = ["Be kind.</think>Hello!", "Be brief.</think>Bye!", "No tag."]
    chat = talk(*script, thinking_enabled=False)
    assert [chat.say("hi").text for _ in script] == ["Be kind.\n\nHello!", "Bye!", "No tag."]
    assert said(ollama.chats[-1]) == ["hi", "Hello!", "hi", "Bye!", "hi"]


@pytest.mark.parametrize(
    "text",
    [
        "Models put `<think>` and `</think>` around their thinking.",
        '{"name": "Ada", "born": 1815}',
        '```json\n{"depth": 2}\n```',
        "search_and_fetch is a tool, and 1 < 2 <",
    ],
)
def test_text_that_only_resembles_markup_is_shown_whole(talk, text):
    chat = talk(text).say("Show me an example")
    assert (chat.text, chat.calls) == (text, [])


def test_the_remains_of_a_call_are_not_shown(talk):
    assert talk('Sure.<tool_call>{"name": "sea').say("Write a poem").text == "Sure."


@pytest.mark.parametrize(
    "useless",
    [
        "",
        "[]",
        Says(thinking="Hm, hm.", done_reason="length"),
        Says(thinking="Let me think about this again. " * 200),
        Says(thinking="!!!!", done_reason=None),
        Says(error="the runner stopped"),
    ],
)
def test_a_useless_reply_is_asked_for_again_without_thinking(talk, ollama, useless):
    assert talk(useless, "Hello!").say("hi").text == "Hello!"
    assert [body["think"] for body in ollama.chats] == [True, False]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (["", ""], "empty reply twice"),
        ([Says("Half a", error="out of memory")], "out of memory"),
        ([Says("Half a", done_reason=None)], "broke off"),
        ([Reply({"error": "server busy"}, 503)], "server busy"),
    ],
)
def test_a_failed_turn_names_its_cause_and_the_chat_goes_on(talk, script, cause):
    chat = talk(*script, "Back.")
    with pytest.raises(ModelError, match=cause):
        chat.say("hi")
    assert chat.say("hello").text == "Back."


def test_endless_repetition_is_cut_off_and_said_so(talk):
    chat = talk("And so it goes on. " * 2000).say("Write a poem")
    assert len(chat.text) < 2000
    assert "cut off" in chat.notices


def test_what_was_shown_before_a_cancel_is_remembered(talk, ollama):
    chat, control = talk("Roses are red.", "Fine."), Control()
    with chat.chat.parts.events.listening(lambda _: control.cancel()), pytest.raises(Cancelled):
        chat.say("Write a poem", control)
    chat.say("Go on")
    assert said(ollama.chats[-1]) == ["Write a poem", "Rose", "Go on"]


def test_a_long_chat_is_trimmed_by_whole_turns_and_says_so_once(talk, ollama):
    chat = talk(num_ctx=2048)
    notices = [chat.say(f"Poem {n}: " + "more words " * 60).notices for n in range(20)]
    assert sum("no longer sees" in notice for notice in notices) == 1
    roles = [message["role"] for message in ollama.chats[-1]["messages"]]
    assert roles == ["system", *["user", "assistant"] * (len(roles) // 2 - 1), "user"]
    assert said(ollama.chats[-1])[-3].startswith("Poem 18")
    starts = [said(body)[0] for body in ollama.chats]
    assert 1 < len(set(starts)) < 8  # Each new start costs the server its cache.
    assert {body["options"]["num_ctx"] for body in ollama.chats} == {2048}


def test_a_message_too_long_for_the_window_is_refused_not_cut(talk, ollama):
    chat = talk(num_ctx=2048).say("hi")
    with pytest.raises(PromptTooLong, match="num_ctx"):
        chat.say("word " * 3000)
    chat.say("hello")
    assert [said(body) for body in ollama.chats] == [["hi"], ["hi", "Hello.", "hello"]]


def test_without_a_model_small_talk_gets_a_hint(talk, search):
    assert "No model is in use" in talk(model=False).say("hello").text
    assert not search.requests


def test_a_small_model_is_offered_no_tool_for_a_greeting(talk, ollama):
    ollama.parameters = 1_700_000_000
    assert talk("Hello!").say("Hi there").text == "Hello!"
    assert not ollama.chats[0].get("tools")


def test_a_small_model_may_not_answer_a_factual_question_from_memory(talk, ollama):
    ollama.parameters = 1_700_000_000
    chat = talk("In 1066.").say(QUESTION)
    assert chat.calls == [("search_and_fetch", {"query": QUESTION})]
    assert BUILT in chat.answer
    assert "1066" not in chat.text + chat.answer


def test_a_small_model_is_not_asked_to_write_from_its_sources(talk, ollama):
    ollama.parameters = 1_700_000_000
    assert f"“{BUILT}”" in talk(searches()).say(QUESTION).answer
    assert len(ollama.chats) == 1


@pytest.mark.parametrize("is_kept", [True, False])
def test_a_small_models_query_gives_way_to_the_question_that_it_loses(talk, ollama, is_kept):
    ollama.parameters = 1_700_000_000
    query = QUESTION.lower().rstrip("?") if is_kept else "old buildings"
    chat = talk(searches(query)).say(QUESTION)
    assert chat.calls == [("search_and_fetch", {"query": query if is_kept else QUESTION})]


@pytest.mark.parametrize("message", ["What is 12 * 12?", "Why is that?", "Write a haiku"])
def test_a_small_model_answers_by_itself_what_no_search_could(talk, ollama, message):
    ollama.parameters = 1_700_000_000
    chat = talk("Done.").say(message)
    assert (chat.text, chat.calls) == ("Done.", [])
