"""What a client is told while a run works, and after it is resumed."""

import json
import threading

import pytest

from tests.fakes.researcher import PRAISE, USUAL, brief, researcher
from tests.fakes.server import Reply
from tests.research.web import HEIGHT, TOPIC
from tests.server.served import read

LIFT, EELS, ICE = "Orrin lift chambers", "Orrin lift eels", "Orrin lift ice"
INVENTED = "The Orrin fish lift was opened by the Queen in 1066."
TWO_ROUNDS = {"depth": 2, "breadth": 3, "quality_threshold": 1}


def of_kind(kind, messages):
    return [message["details"] for message in messages if message["details"]["kind"] == kind]


def states(details):
    return {each["text"]: each["state"] for each in details["questions"]}


def scripted(ollama, **replies):
    """A model that plans two sub-questions, and adds a third in its review."""
    said = [("covered", ""), ("thin", ""), ("disputed", "")]
    review = {
        "sub_questions": [{"n": n, "state": s, "query": q} for n, (s, q) in enumerate(said, 1)],
        "new": [{"question": ICE, "query": ICE}],
        **PRAISE,
    }
    ollama.respond = researcher(**{"Brief": brief(TOPIC, LIFT, EELS), "Review": review} | replies)


def held_section(go_on):
    """A section that comes with an invention, and ends only once `go_on` is set."""

    def lines(body):
        yield {"message": {"content": f"{INVENTED} [1] "}, "done": False}
        go_on.wait(30)
        yield {"message": {"content": USUAL["Section"](body)}, "done": True, "done_reason": "stop"}

    return lambda body: Reply(json.dumps(line).encode() + b"\n" for line in lines(body))


def hold_searches_for(site, query):
    """Returns the events that the query has come, and that it may be answered."""
    has_come, go_on = threading.Event(), threading.Event()
    search = site.web.search.routes["/search"]

    def held(request):
        if request.query["q"] == query:
            has_come.set()
            go_on.wait(30)
        return search(request)

    site.web.search.routes["/search"] = held
    return has_come, go_on


def test_each_sub_question_goes_through_its_states(site):
    scripted(site.ollama)
    api = site.open(model=True)
    told = map(states, of_kind("questions", api.follow(api.start(**TWO_ROUNDS))))
    assert [list(each.values()) for each in told][:4] == [
        ["waiting"] * 3,
        ["searching"] * 3,
        ["covered", "thin", "disputed", "new"],
        ["covered", "thin", "disputed", "searching"],
    ]


def test_a_sub_question_that_a_direction_drops_stays_in_sight_also_after_a_restart(site):
    scripted(site.ollama, Wish={"action": "add", "avoid": "eels"})
    api = site.open(model=True)
    site.gate.clear()
    id = api.start(depth=1, breadth=3)
    site.searching.wait(30)
    api.tell(id, "direct", direction="skip eels")
    site.gate.set()
    last = states(of_kind("questions", api.follow(id))[-1])
    assert last == {TOPIC: "covered", LIFT: "thin", EELS: "dropped", ICE: "unsearched"}
    assert states(of_kind("questions", site.open().follow(id))[-1])[EELS] == "dropped"


def test_a_section_is_a_draft_until_it_is_checked_and_no_draft_is_kept(site):
    go_on = threading.Event()
    scripted(site.ollama, Section=held_section(go_on))
    api = site.open(model=True)
    id = api.start()
    with api.socket(f"/ws/research/{id}") as socket:
        messages = read(socket, lambda message: message["details"].get("state") == "draft")
    go_on.set()
    assert [(d["heading"], d["state"], d["text"]) for d in of_kind("text", messages)] == [
        ("How it works", "planned", ""),
        ("How well it works", "planned", ""),
        ("How it works", "draft", INVENTED),
    ]
    api.follow(id)
    kept = of_kind("text", api.follow(id))
    assert [each["state"] for each in kept] == ["planned", "planned", "checked", "checked"]
    assert "Orrin" in kept[2]["text"]
    assert "Queen" not in str(kept)


@pytest.mark.parametrize("restart", [False, True])
def test_a_resumed_run_tells_of_each_round_search_and_source_once(site, restart):
    scripted(site.ollama)
    has_come, go_on = hold_searches_for(site, ICE)
    api = site.open(model=True)
    id = api.start(**TWO_ROUNDS)
    has_come.wait(30)
    api.tell(id, "stop")
    assert states(of_kind("questions", api.follow(id))[-1])[ICE] == "new"
    go_on.set()
    if restart:
        api.shut_down()
        api = site.open(model=True)
    api.tell(id, "resume")
    messages, log = api.follow(id), api.log(id)
    assert [each["round"] for each in of_kind("round", messages)] == [1, 2]
    assert [each["query"] for each in of_kind("search", messages)] == [TOPIC, LIFT, EELS, ICE]
    read_urls = sorted(each["url"] for each in of_kind("read", messages))
    assert read_urls == sorted(source["url"] for source in log["sources"])
    assert states(of_kind("questions", messages)[0]) == {
        TOPIC: "covered",
        LIFT: "thin",
        EELS: "disputed",
        ICE: "new",
    }


def test_write_now_while_queued_gives_a_report_from_a_first_reading(site, api):
    site.gate.clear()
    first, queued = api.start("Baking rye bread"), api.start(depth=5, quality_threshold=1)
    site.searching.wait(30)
    assert api.tell(queued, "write").json()["status"] == "queued"
    api.tell(first, "stop")
    site.gate.set()
    assert api.follow(queued)[-1]["message"] == "The user asked for the report after 1 round."
    assert HEIGHT in api.log(queued)["report"]


def test_edited_queries_and_words_count_together_in_one_approval(site, api):
    id = api.start(review_plan=True)
    plan = api.follow(id, "question")[-1]["details"]
    assert plan["sub_questions"][0] == {"text": TOPIC, "queries": [TOPIC]}
    api.tell(id, "approve", queries=[TOPIC, ICE], answer="skip eels", final=True)
    assert len(of_kind("question", api.follow(id))) == 1
    assert sorted(site.web.queries) == [TOPIC, ICE]
    assert [each["avoid"] for each in api.log(id)["directions"]] == ["eels"]


def test_a_reworded_query_keeps_its_sub_question_and_its_place(site):
    how, who = "How do the Orrin lift chambers work?", "Do eels use the Orrin lift?"
    planned = brief(TOPIC, LIFT, EELS)
    for sub, question in zip(planned["sub_questions"][-2:], [how, who], strict=True):
        sub["question"] = question
    scripted(site.ollama, Brief=planned)
    api = site.open(model=True)
    id, after = api.start(review_plan=True), 0

    def plan(**change):
        nonlocal after
        if change:
            api.tell(id, "approve", **change)
        asked = api.follow(id, "question", after)[-1]["details"]
        after = asked["number"]
        return [(sub["text"], *sub["queries"]) for sub in asked["sub_questions"]][1:]

    assert plan() == [(how, LIFT), (who, EELS)]
    assert plan(answer="2: Orrin shaft") == [(how, "Orrin shaft"), (who, EELS)]
    changed = plan(queries=[TOPIC, "Orrin trout", ICE], reworded={"Orrin trout": EELS})
    assert changed == [(who, "Orrin trout"), (ICE, ICE)]
    assert plan(answer="3: Orrin frost")[-1] == ("Orrin frost", "Orrin frost")


def test_a_round_that_was_cut_off_is_neither_fetched_nor_counted_again(site):
    has_come, go_on = threading.Event(), threading.Event()
    scripted(
        site.ollama,
        Review=lambda body: has_come.set() or (go_on.wait(30) and USUAL["Review"](body)),
        Wish={"action": "add", "avoid": "trout"},
    )
    api = site.open(model=True)
    id = api.start(review_plan=True, **TWO_ROUNDS)
    api.follow(id, "question")
    api.tell(id, "approve", answer="skip trout", final=True)
    assert has_come.wait(30)
    api.tell(id, "stop")
    before = api.follow(id)
    go_on.set()
    api.shut_down()
    api = site.open(model=True)
    api.tell(id, "resume")
    at_once, whole = api.follow(id, "queue"), api.follow(id)
    for kind, key in [("search", "query"), ("read", "url")]:
        had, shown, told = ([d[key] for d in of_kind(kind, m)] for m in (before, at_once, whole))
        assert had and sorted(shown) == sorted(had)
        assert len(told) == len(set(told))
    assert at_once[-2]["message"].endswith("not fetched again. Still heeded: “skip trout”.")
    assert len(site.web.queries) == len(set(site.web.queries))
    assert len(of_kind("round", whole)) == len(api.log(id)["rounds"])


def test_a_final_change_that_cannot_be_made_brings_the_plan_back(site, api):
    id = api.start(review_plan=True)
    after = api.follow(id, "question")[-1]["details"]["number"]
    api.tell(id, "approve", answer="drop 9", final=True)
    messages = api.follow(id, "question", after)
    assert [each["text"] for each in of_kind("warning", messages)] == ["The plan has no query 9."]
    assert site.web.queries == []


def test_the_profiles_are_listed(api, home):
    assert "diseases" in api.get("/api/profiles").json()["medical"]


def test_a_tables_ticket_leads_to_its_rows_and_to_its_log_also_after_a_resume(site, api):
    site.gate.clear()
    asked = {"rows": ["Orrin lift", "Rye bread"], "columns": ["height"]}
    ticket = api.post("/api/tables", json=asked).json()["id"]
    site.searching.wait(30)
    assert api.tell(ticket, "stop").json()["id"].startswith("research_")
    api.follow(ticket)
    site.gate.set()
    api.tell(ticket, "resume")
    messages = api.follow(ticket)
    assert of_kind("rows", messages)[-1]["rows"] == [{"name": n, "cells": 1} for n in asked["rows"]]
    assert [each["row"] for each in of_kind("cell", messages)] == asked["rows"]
    assert (of_kind("questions", messages), api.status(ticket)["status"]) == ([], "complete")


def test_every_run_that_fails_has_the_advice_on_mending(site, api):
    site.web.search.routes["/search"] = Reply("No JSON here", 403)
    for _ in range(2):
        messages = api.follow(api.start())
        assert messages[-1]["details"]["status"] == "failed"
        assert "settings.yml" in of_kind("warning", messages)[0]["text"]


def test_the_advice_outlasts_a_restart_but_not_the_fault(site, api):
    search = site.web.search.routes["/search"]
    site.web.search.routes["/search"] = Reply("No JSON here", 403)
    advice = of_kind("warning", api.follow(id := api.start()))[0]["text"]
    api.shut_down()
    api = site.open()
    assert [each["text"] for each in of_kind("warning", api.follow(id))] == [advice]
    site.web.search.routes["/search"] = search
    api.tell(id, "resume")
    assert advice not in [each["text"] for each in of_kind("warning", api.follow(id))]
