"""A chat knows that the user has files, and reads them as they are now."""

import json

import pytest

from tests.chat.web import calls, searches
from tools.records.claim import Claim
from utils.control import Control

OLD = "Claims closed per handler rose by 7.4% in the pilot group."
NEW = "Claims closed per handler rose by 3.1% in the pilot group."
COMPLAINTS = "Customer complaints fell from 40 to 25 during the pilot."
ASKED = "By how much did claims closed per handler rise in the pilot group?"
ASKS = calls("ask_report", question=ASKED)


@pytest.fixture
def pilot(tmp_path):
    (tmp_path / "mine").mkdir()
    (path := tmp_path / "mine" / "orrin.md").write_text(f"# Pilot\n\n{OLD}\n")
    return path


@pytest.fixture
def start(talk, pilot):
    def start(*script, added=True, **settings):
        chat = talk(*script, **settings)
        chat.chat.parts.use_web = False
        if added:
            chat.chat.parts.files.add([pilot.parent], Control())
        return chat

    return start


@pytest.fixture
def reported(start, remembering):
    log = start(model=False).say(f'Research "{ASKED}" depth=1').chat.state.report
    assert "7.4%" in log.report

    def reopen(*script, **settings):
        chat = start(*script, **settings)
        chat.chat.state.reopen(log)
        return chat

    return reopen


@pytest.mark.parametrize(("written", "added"), [(NEW, True), (OLD, False), (None, True)])
def test_an_answer_is_from_the_file_as_it_is_now(reported, pilot, ollama, written, added):
    script = [ASKS, f"{OLD} [1]", ASKS, f"{written} [1]"]
    chat = reported(*script, model=bool(written), added=added).say(ASKED)
    assert "7.4%" in chat.answer and "Changed" not in chat.answer
    pilot.write_text(f"# Pilot\n\n{NEW}\n")
    for _ in range(2):
        ollama.script = script[2:]
        answer = chat.say(ASKED).answer
        assert "3.1%" in answer and "7.4%" not in answer and "read as it is now: orrin.md" in answer
    assert not written or "[1] has changed" in json.dumps(ollama.chats)


def test_a_search_is_not_joined_by_a_stale_copy(reported, pilot):
    pilot.write_text("# Parking\n\nThe car park is closed on Sundays.\n")
    assert "7.4%" not in reported(searches(ASKED), f"{OLD} [1]").say(ASKED).answer


def test_a_file_that_is_gone_is_not_answered_from(reported, pilot):
    chat = reported(ASKS, f"{OLD} [1]")
    pilot.unlink()
    assert "7.4%" not in chat.say(ASKED).answer
    assert "no longer added: orrin.md" in chat.notices


@pytest.mark.parametrize("added", [True, False])
def test_a_question_on_the_report_sees_a_new_file(reported, pilot, added):
    asks = calls("ask_report", question="customer complaints")
    chat = reported(asks, f"{COMPLAINTS} [2]", added=added)
    pilot.with_name("survey.md").write_text(f"# Survey\n\n{COMPLAINTS}\n")
    assert f"“{COMPLAINTS}” [2]" in chat.say("What happened to customer complaints?").answer


@pytest.mark.parametrize("added", [True, False])
@pytest.mark.parametrize("has_tools", [True, False])
def test_the_model_is_told_that_there_are_files_but_not_which(start, ollama, added, has_tools):
    ollama.capabilities = ["completion", *["tools"] * has_tools]
    script = [{"tool": "none", "query": ""}] * (not has_tools)
    start(*script, "Roses.", added=added).say("Write a poem on our work")
    assert ("has added their own files" in ollama.chats[0]["messages"][0]["content"]) == added
    assert not any(word in json.dumps(ollama.chats) for word in ("orrin", "7.4", "mine/"))


def test_the_model_is_told_what_not_confirmed_means(reported, ollama):
    chat = reported(ASKS, f"{OLD} [1]", ASKS, f"{OLD} [1]").say(ASKED)
    assert "no passage that plainly says so" not in json.dumps(ollama.chats)
    chat.chat.state.report.claims.append(Claim(text="11", verdict="unconfirmed"))
    chat.say("Why is that not confirmed?")
    assert "no passage that plainly says so" in json.dumps(ollama.chats)
