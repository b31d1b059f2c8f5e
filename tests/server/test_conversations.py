"""Saved conversations: listed, reopened as they were shown, deleted and forgotten."""

import json
import shutil
import socket
from pathlib import Path

from chat import Chat
from tests.fakes.server import Reply
from tests.forgetting.home import forget_sources, holding
from tests.research.web import HEIGHT, TOPIC
from tests.server.served import read
from tests.server.test_chat_api import said
from utils.control import Control

SAVED = Path(__file__).parents[1] / "continuity" / "conversations_1"
QUESTION = "How high does the Orrin fish lift raise fish?"
ALL = "/api/chat/conversations"


def say(api, *contents):
    for content in contents:
        api.post("/api/chat/message", json={"content": content})
    return api.get(ALL).json()["open"]


def shown(api):
    """Each turn as the page draws it: the message, the reply's details, and the ending."""
    left = sum(each["type"] == "user" for each in api.get("/api/chat/history").json()["messages"])
    turns = []
    with api.socket("/ws/chat?after=0") as follower:
        for _ in range(left):
            user, *rest = read(follower, lambda message: message["type"] in ("done", "error"))
            details = {key: value for each in rest for key, value in each["details"].items()}
            kept = {key: details[key] for key in details.keys() - {"turn", "number", "html"}}
            turns.append({"said": user["content"], rest[-1]["type"]: rest[-1]["content"], **kept})
    return turns


def closed_address():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"http://127.0.0.1:{listener.getsockname()[1]}"


def test_a_reopened_conversation_is_as_it_was_shown(site, api):
    asked = (QUESTION, "Save that as html in APA, clean", f"Research {TOPIC}", "Make it shorter")
    name = say(api, *asked, "Undo that", "Research tides depth=9")
    before = shown(api)
    answer, saved, report, edit, undo, refused = before
    assert 'data-claim="0"' in answer["view"] and "<em>While " in answer["view"]
    assert answer["claims"][0]["text"] == HEIGHT
    assert [(d["format"], d["style"], d["clean"]) for d in saved["downloads"]] == [
        ("html", "APA", True)
    ]
    assert saved["notices"][0].startswith("Citation style: ")
    assert (report["view"], report["run"]["topic"]) == ("", TOPIC)
    assert len({each["run"]["id"] for each in (report, edit, undo)}) == 3
    assert "depth" in refused["error"]

    api.delete("/api/chat/history")
    assert api.post(f"{ALL}/{name}/open").status_code == 204
    assert shown(api) == shown(site.open(carry_on=True)) == before[:-1]
    assert HEIGHT in api.post("/api/export", json=saved["downloads"][0]).text


def test_the_terminals_conversations_are_listed_and_a_damaged_one_is_named(site, api, home):
    terminal = Chat(site.parts())
    terminal.reply(QUESTION, Control())
    terminal.state.saved.save_as("Café 2.0", terminal.state.conversation)
    (home / "conversations" / "torn.json").write_text("{")
    listed = api.get(ALL).json()
    torn, named = listed["conversations"]
    assert (named["name"], named["opening"], named["turns"]) == ("Café 2.0", QUESTION, 1)
    assert "damaged" in torn["problem"] and listed["is_untouched"]
    assert api.get(f"{ALL}?limit=1").json()["has_more"]

    api.post(f"{ALL}/Café 2.0/open")
    assert "damaged" in api.post(f"{ALL}/torn/open").json()["detail"]
    assert api.post(f"{ALL}/config/open").status_code == 404
    assert api.delete(f"{ALL}/config").status_code == 404
    assert api.delete(f"{ALL}/torn").status_code == 200
    assert shown(api)[0]["claims"][0]["text"] == HEIGHT
    assert say(api, "Save that") == "Café 2.0"
    assert [each["turns"] for each in api.get(ALL).json()["conversations"]] == [2]


def test_deleting_waits_for_a_turn_and_tells_every_page(site, api, home):
    site.gate.clear()
    name = api.post("/api/chat/turns", json={"content": f"{QUESTION} Zebedee"}).json()[
        "conversation"
    ]
    site.searching.wait(30)
    for refused in (api.delete(f"{ALL}/{name}"), api.post(f"{ALL}/{name}/open")):
        assert (refused.status_code, "or stop it" in refused.text) == (409, True)
    with api.socket("/ws/conversation") as page:
        site.gate.set()
        read(page, lambda message: message["type"] == "done")
        assert api.delete(f"{ALL}/{name}").status_code == 200
        assert json.loads(page.recv(30))["details"]["kept"] == []
    assert said(api) == holding(home, "Zebedee") == []
    assert say(api, QUESTION) not in (name, None)


def test_with_saving_off_nothing_is_listed(site, home):
    site.configure(save_prompt_history=False)
    api = site.open()
    assert say(api, QUESTION) is None
    listed = api.get(ALL).json()
    assert (listed["saves"], listed["conversations"]) == (False, [])


def test_advice_is_given_while_it_holds_and_a_failed_run_keeps_its_card(site):
    site.configure(search={"searxng_url": closed_address(), "use_searxng": True})
    api = site.open()
    say(api, QUESTION, "How long does one cycle of the Orrin lift take?", f"Research {TOPIC}")
    turns = shown(site.open(carry_on=True))
    assert ["\n  docker run" in " ".join(turn["notices"]) for turn in turns] == [True] * 3
    assert api.status(turns[-1]["run"]["id"])["status"] == "failed"


def test_a_run_that_the_servers_end_has_stopped_keeps_its_card(site, api):
    site.gate.clear()
    api.post("/api/chat/turns", json={"content": f"Research {TOPIC}"})
    site.searching.wait(30)
    api.shut_down()
    api = site.open(carry_on=True)
    (turn,) = shown(api)
    status = api.status(turn["run"]["id"])
    assert (status["status"], status["resumable"], turn["done"]) == ("stopped", True, "Stopped.")


def test_forgetting_a_source_takes_it_out_of_what_was_shown(site, api, home):
    overview = next(iter(site.web.pages))
    refusing = site.web.add("/quagga", {QUESTION: [QUESTION]}, Reply("No", status=403))
    name = say(api, QUESTION, f"Research {TOPIC}", "Make it shorter")
    assert "quagga" in (home / "conversations" / f"{name}.json").read_text()
    forget_sources(site.parts(), refusing)
    assert holding(home / "conversations", "quagga") == []
    forget_sources(site.parts(), overview)
    assert holding(home / "conversations", "42 metres", "/overview") == []


def test_conversations_that_were_stored_earlier_open_whole(api, home):
    shutil.copytree(SAVED, home, dirs_exist_ok=True)
    for name in ("remembered", "shown"):
        api.post(f"{ALL}/{name}/open")
        answer, saved, report = shown(api)
        assert answer["claims"][0]["text"] == HEIGHT and 'data-claim="0"' in answer["view"]
        assert report["run"]["topic"] == TOPIC
        assert api.get(f"/api/research/{report['run']['id']}/status").status_code == 404
    assert HEIGHT in api.post("/api/export", json=saved["downloads"][0]).text
