"""A factual answer is searched, or says that it comes from the model's memory."""

import json

import pytest

from tests.chat.web import BUILT, QUERY, QUESTION, calls, searches
from tests.fakes import searxng
from tests.fakes.ollama import Says, asks_need
from tools.models.messages import Message
from tools.records.events import TextDelta
from utils.control import Control
from utils.errors import Cancelled

LABEL = "*From the model's memory, not checked against a source.*\n\n"
OUT_OF_DATE = LABEL.replace(".*", ". It may be out of date.*")
FACTS, CURRENT = {"needs": "facts"}, {"needs": "current_facts", "query": QUERY}
SEARCH = ("search_and_fetch", {"query": QUERY})
RECALLED = "It was built in 1066, as far as anyone knows, by masons who came over from Normandy. "
LONG = f"{RECALLED}They took their stone from the reef itself, and the work lasted eleven years."


def needs_asked(ollama):
    return [r.json for r in ollama.server.asked("/api/chat") if asks_need(r.json)]


def test_facts_from_memory_stream_under_a_label_that_is_saved_but_not_sent(talk, ollama):
    ollama.need = FACTS
    chat = talk(LONG, "Gladly.").say(QUESTION)
    assert (chat.text, chat.calls) == (LABEL + LONG, [])
    assert len(chat.all(TextDelta)) > 5
    assert chat.chat.state.saved.open(None).turns[0][-1].content == LABEL + LONG
    ollama.need = {"needs": "nothing"}
    assert chat.say("Thanks").text == "Gladly."
    assert ollama.chats[-1]["messages"][2]["content"] == LONG


def test_a_reply_that_is_stopped_has_its_label(talk, ollama):
    ollama.need = FACTS
    chat, control = talk(LONG), Control()
    with chat.chat.parts.events.listening(lambda _: control.cancel()), pytest.raises(Cancelled):
        chat.say(QUESTION, control)
    assert chat.chat.state.history.turns[0][-1].content.startswith(LABEL + RECALLED)


@pytest.mark.parametrize(
    ("billions", "script"),
    [
        (8, [RECALLED]),
        (8, [calls("weather")]),
        (3, [{"tool": "none", "query": ""}]),
        (1, [RECALLED]),
    ],
)
def test_where_time_matters_the_search_does_not_depend_on_the_model(talk, ollama, billions, script):
    ollama.need, ollama.parameters = CURRENT, billions * 10**9
    chat = talk(*script, BUILT).say("And that lighthouse?")
    assert (chat.calls, chat.text) == ([SEARCH], "")
    assert BUILT in chat.answer and "1066" not in chat.answer


@pytest.mark.parametrize("need", [FACTS, CURRENT])
def test_a_search_of_the_models_own_gets_no_label(talk, ollama, need):
    ollama.need = need
    chat = talk(Says("Let me look that up.", calls=searches("Skerry").calls), BUILT).say(QUESTION)
    assert (chat.calls, chat.text) == ([("search_and_fetch", {"query": "Skerry"})], "")
    assert "memory" not in chat.answer


@pytest.mark.parametrize("script", [["In 1066."], [searches(), "In 1066."]])
@pytest.mark.parametrize("setting", ["tools_enabled", "use_web"])
def test_what_cannot_be_searched_may_be_out_of_date(talk, ollama, search, setting, script):
    ollama.need = CURRENT
    chat = talk(*script)
    setattr(chat.chat.parts if setting == "use_web" else chat.chat, setting, False)
    assert chat.say(QUESTION).text == f"{OUT_OF_DATE}In 1066."
    assert not search.requests


def test_a_model_that_cannot_say_what_is_needed_is_labelled(talk, ollama):
    ollama.need = "It is a lighthouse."
    chat = talk("In 1066.").say(QUESTION)
    assert chat.text == f"{LABEL}In 1066."
    assert "not known whether this needs a search" in chat.notices


def test_the_question_keeps_the_servers_cache_and_reads_only_the_ends_of_a_long_text(talk, ollama):
    talk().say("hi").say(f"Mend this: {'word ' * 900}Is it too long?")
    asked, answered = needs_asked(ollama)[-1], ollama.chats[-1]
    assert asked["tools"] == answered["tools"]
    assert asked["messages"][:-1] == answered["messages"][:-1]
    question = asked["messages"][-1]["content"]
    assert "Mend this" in question and "too long?" in question and len(question) < 1200


@pytest.mark.parametrize("is_hosted", [False, True])
def test_the_users_files_reach_neither_the_search_nor_a_hosted_model(
    talk, ollama, search, is_hosted
):
    ollama.need = {"needs": "current_facts", "query": "Project Heron budget"}
    chat = talk(RECALLED, BUILT, privacy_mode="hybrid")
    model = chat.chat.parts.model
    model.is_hosted = is_hosted
    chat.chat.state.add([Message("user", "Sum up"), Message("assistant", "Heron is late")], "local")
    chat.say(QUESTION)
    assert searxng.queries(search) == [QUESTION]
    assert ("Heron" in json.dumps(needs_asked(ollama))) != is_hosted
