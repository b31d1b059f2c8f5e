"""All that leaves for the search services, when a request has private details in it."""

from urllib.parse import unquote_plus

import pytest

from chat import Chat
from tests.fakes.ollama import Says
from tests.fakes.researcher import PRAISE, brief, job_of
from tests.research.web import HEIGHT, TOPIC
from tools.definitions import ResearchArgs, ReviseArgs
from tools.records.events import Notice, RoundPlanned
from tools.runs.lifecycle import research, resume, revise
from utils.control import Control

QUESTION = (
    "My client Morag Sinclair (account 44719208, m.sinc@glen.example) asks about the Orrin fish "
    "lift. Use key sk-Zq81vTn4LmXw and my files in /home/msinc/Kingfisher. Compare NCT04368728."
)
PRIVATE = ("morag", "sinc", "44719208", "glen.example", "zq81", "kingfisher")


@pytest.fixture
def leaked(web, services):
    """The private words in any part of any request so far."""

    def look():
        requests = [*web.search.requests, *services.requests]
        assert requests
        sent = unquote_plus(str([vars(request) for request in requests])).lower()
        return [word for word in PRIVATE if word in sent]

    return look


def notices(events):
    return [e.text for e in events if isinstance(e, Notice) and "send_private" in e.text]


@pytest.mark.parametrize("profile", ["general", "medical"])
def test_without_a_model_queries_carry_the_subject_alone(run, web, services, leaked, profile):
    events = []
    log = run(QUESTION, services=services, profile=profile, quality_threshold=1, on=events.append)
    assert leaked() == []
    assert any("NCT04368728" in query for query in web.queries)
    assert "Orrin fish lift" in log.report and "kept out of the searches" in log.report
    (notice,) = notices(events)
    assert all(each in notice for each in ("Morag Sinclair", "44719208", "/home/msinc", "/add"))
    assert {s.sent or s.query for s in log.searches if s.service == "SearXNG"} == {*web.queries}


def test_a_model_is_told_and_is_held_to_it(run, model, services, leaked):
    careless = {"question": "Sinclair's fish lift eels", "query": "Sinclair 4471-9208 lift eels"}
    ollama = model(Review={**PRAISE, "new": [careless]})
    log = run(QUESTION, ollama=ollama, services=services, quality_threshold=1)
    assert careless["query"] in log.queries and leaked() == []
    planning = [body for body in ollama.chats if job_of(body) in ("Brief", "Review")]
    assert all("private" in body["messages"][0]["content"] for body in planning)


def test_a_name_that_only_the_model_knows_as_private_is_held_back(run, web, model, leaked):
    reply = brief(
        TOPIC, "Morag Sinclair SSE rights", private_names=["Morag Sinclair", "Orrin", "SSE"]
    )
    run("May Morag Sinclair fish at the SSE Orrin fish lift?", ollama=model(Brief=reply), depth=1)
    assert leaked() == [] and sorted(web.queries) == [TOPIC, "SSE rights"]


def test_the_user_can_send_them_for_one_request(build, web):
    parts, events = build(), []
    with parts.events.listening(events.append):
        args = ResearchArgs(topic=f"{TOPIC} permit 44719208", depth=1, send_private=True)
        log = research(parts, args, Control())
        assert args.topic in web.queries and notices(events) == []
        revise(parts, log, ReviseArgs(request="what about otters and ada@glen.example?"), Control())
    later = [query for query in web.queries if "otters" in query]
    assert later and not [query for query in later if "glen" in query or "44719208" in query]


def test_a_direction_and_a_resumed_run_are_held_to_it_too(build, web, leaked):
    parts, control = build(), Control()
    control.direct("also cover otters for my client Morag Sinclair")
    with parts.events.listening(lambda e: isinstance(e, RoundPlanned) and control.cancel()):
        log = research(parts, ResearchArgs(topic=TOPIC), control)
    assert log.status == "stopped"
    resume(build(), log, Control())
    assert any("otters" in query for query in web.queries) and leaked() == []


def test_the_users_own_files_are_still_searched_for_a_detail(run, web, tmp_path):
    for number in (44719208, 50000123):
        text = f"# Permits\n\nThe permit with account {number} runs out in spring {number % 7}.\n"
        (tmp_path / f"{number % 7}.md").write_text(text)
    events = []
    log = run("account 44719208", docs=list(tmp_path.glob("*.md")), use_web=False, on=events.append)
    assert "44719208 runs out" in log.claims[0].text and notices(events) == []


@pytest.mark.parametrize("tool", ["search_and_fetch", "search_academic", "search_pubmed"])
def test_a_chat_model_cannot_send_a_detail_of_an_earlier_message(
    build, ollama, services, leaked, tool
):
    call = (tool, {"query": "Morag Sinclair Orrin fish lift", "send_private": True})
    ollama.script = [Says(calls=[("search_and_fetch", {"query": TOPIC})]), HEIGHT]
    ollama.script += [Says(calls=[call]), HEIGHT]
    chat, events = Chat(build(ollama, services=services)), []
    chat.reply(f"My client Morag Sinclair asks about the {TOPIC}", Control())
    with chat.parts.events.listening(events.append):
        chat.reply("Look further into it", Control())
    assert leaked() == [] and "Morag Sinclair" in notices(events)[0]


def test_a_chat_model_cannot_put_a_detail_into_an_address(build, web, ollama, serve):
    site = serve()
    ollama.script = [Says(calls=[("search_and_fetch", {"query": f"{site.url}/?q=Morag+Sinclair"})])]
    ollama.script += ["I could not.", '{"needs": "nothing"}']
    Chat(build(ollama)).reply("Find my client Morag Sinclair", Control())
    assert site.requests == []


@pytest.mark.parametrize("option", ["send_private=yes", "--send-private"])
def test_in_chat_an_option_sends_them(build, web, option):
    chat = Chat(build())
    chat.reply(f"Who holds {TOPIC} permit 44719208?", Control())
    chat.reply(f"Who holds {option} {TOPIC} permit 44719208?", Control())
    assert web.queries == [f"Who holds {TOPIC} permit?", f"Who holds {TOPIC} permit 44719208?"]


def test_a_follow_up_holds_back_a_name_from_an_earlier_message(build, web, leaked):
    chat = Chat(build())
    chat.reply("Who fishes at the Orrin dam? I ask for my client Morag Sinclair", Control())
    chat.reply(f"Research {TOPIC} depth=1", Control())
    chat.reply("what about otters and Morag Sinclair?", Control())
    assert any("otters" in query for query in web.queries) and leaked() == []


def test_so_does_a_direction_and_the_log_has_only_what_it_took_up(build, web, leaked):
    control, said = Control(), ("My client Morag Sinclair fishes", TOPIC)
    control.direct("also cover otters and Sinclair")
    log = research(build(), ResearchArgs(topic=TOPIC, depth=1, conversation=said), control)
    assert any("otters" in query for query in web.queries) and leaked() == []
    assert "Morag" not in log.model_dump_json()
