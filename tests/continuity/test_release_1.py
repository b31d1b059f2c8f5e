"""`format_1` is a home that release 1 left: one finished run and one stopped."""

import json
import shutil
from pathlib import Path

import pytest

from tests.continuity.conftest import answering, jobs, themes_of
from tests.continuity.test_follow_ups import COST, FUNDING, has_budget_section, said
from tests.research.web import HEIGHT, TOPIC
from tools.conversation.exporting import chosen, export
from tools.records.events import AnswerReady, EventStream
from tools.records.log_store import LogStore
from utils.control import Control

FINISHED, STOPPED = "research_20261225_122440", "research_20261225_122442"


@pytest.fixture
def store(home):
    shutil.copytree(Path(__file__).with_name("format_1"), home, dirs_exist_ok=True)
    return LogStore(home)


@pytest.fixture(params=["without a model", "with one"])
def writer(request, model):
    return model() if request.param == "with one" else None


def left_by_release_1(store, run_id, settings=(), **fields):
    """Put a changed copy of a run's log in the place of the stopped one."""
    saved = json.loads(store.path(run_id).read_text())
    saved["settings"] |= dict(settings)
    store.path(STOPPED).write_text(json.dumps(saved | {"id": STOPPED} | fields))


def unfinished_follow_up(store, request, kind, subject="", **settings):
    revision = {"of": FINISHED, "request": request, "kind": kind, "subject": subject}
    emptied = {"status": "stopped", "report": "", "claims": [], "key_findings": []}
    left_by_release_1(store, FINISHED, settings, revision=revision, **emptied)


def test_a_finished_run_opens_whole_and_is_shown(desk, store):
    saved = store.path(FINISHED).read_text()
    log = desk.resume(FINISHED)
    assert log.model_dump(exclude_unset=True, exclude={"tree"}) == json.loads(saved)
    assert [event.markdown for event in desk.all(AnswerReady)] == [json.loads(saved)["report"]]
    assert store.path(FINISHED).read_text() == saved


@pytest.mark.parametrize("name", ["md", "html", "pdf", "docx", "pptx", "xlsx", "bib", "json"])
def test_a_finished_run_is_exported(store, tmp_path, name):
    export(store.find(FINISHED), chosen(name, None), tmp_path, EventStream(), Control())
    assert next(tmp_path.glob(f"*.{name}")).stat().st_size


def test_a_finished_run_is_rewritten_and_added_to(desk, store, writer):
    first = store.find(FINISHED)
    desk.web.add("/budget", FUNDING)
    log = desk.revise("what about the budget?", ollama=writer)
    assert COST in themes_of(log)["Budget"]
    assert themes_of(first).items() < themes_of(log).items()
    assert [claim for claim in log.claims if claim in first.claims] == first.claims
    traffic = desk.searches, desk.downloads
    assert desk.searches == [f"{TOPIC} budget"]

    log = desk.revise("rewrite it", ollama=writer)
    assert HEIGHT in log.report
    assert COST in log.report
    assert (desk.searches, desk.downloads) == traffic
    assert store.find(FINISHED) == first


def test_a_stopped_run_goes_on_with_its_unfinished_round(desk, store, writer):
    stopped = store.find(STOPPED)
    log = desk.resume(STOPPED, ollama=writer)
    assert log.status == "complete"
    assert [r.queries for r in log.rounds[:2]] == [r.queries for r in stopped.rounds]
    assert set(desk.searches).isdisjoint(stopped.rounds[0].queries)


def test_a_run_whose_search_had_ended_searches_no_more(desk, store, writer):
    ended = {"search_ended": "The user asked for the report.", "profile": "medical"}
    left_by_release_1(store, FINISHED, ended, status="stopped", report="", claims=[])
    log = desk.resume(STOPPED, ollama=writer)
    assert (log.status, log.stop_reason, desk.searches) == ("complete", ended["search_ended"], [])
    assert log.brief.profile == "medical"


def test_a_plan_that_the_user_accepted_is_the_one_that_is_searched(desk, store, model):
    asked = [{"text": TOPIC, "kind": "topic"}, {"text": "Orrin eels", "kind": "user"}]
    begun = {"plan": "", "queries": [each["text"] for each in asked], "questions": asked}
    settings = {"review_plan": True, "depth": 1}
    left_by_release_1(store, STOPPED, settings, rounds=[begun], sources=[], findings=[])
    log = desk.resume(STOPPED, ollama=(ollama := model()), control=answering())
    assert (log.status, sorted(desk.searches)) == ("complete", sorted(begun["queries"]))
    assert "Brief" not in jobs(ollama)


def test_a_direction_outlives_the_upgrade(desk, store):
    desk.web.add("/budget", FUNDING)
    direction = {"text": "budget, no eels", "after_round": 1, "cover": "budget", "avoid": "eels"}
    left_by_release_1(store, STOPPED, directions=[direction])
    log = desk.resume(STOPPED)
    assert has_budget_section(log)
    assert "Eels cannot" not in log.report


def test_an_unfinished_addition_is_resumed(desk, store, writer):
    desk.web.add("/budget", FUNDING)
    unfinished_follow_up(store, "what about the budget?", "add", "budget")
    log = desk.resume(STOPPED, ollama=writer)
    assert list(themes_of(log)) == [*themes_of(store.find(FINISHED)), "Budget"]
    assert desk.searches == [f"{TOPIC} budget"]


def test_the_query_of_an_expansion_is_no_subject_for_a_rewrite(desk, store):
    first, query = store.find(FINISHED), "A heading from the user's files"
    extra = {"plan": "", "queries": [query], "questions": [{"text": query, "kind": "user"}]}
    rounds = [*(r.model_dump() for r in first.rounds), extra | {"reasoning": "Asked for."}]
    left_by_release_1(store, FINISHED, rounds=rounds)
    assert query not in desk.revise("rewrite it").brief.model_dump_json()


def test_an_unfinished_expansion_is_resumed(desk, store):
    heading, old = next(iter(themes_of(store.find(FINISHED)).items()))
    more = f"Divers inspect the {heading} of the Orrin fish lift on every Monday in spring."
    desk.web.add("/more", {f"{TOPIC}: {heading}": [more]})
    unfinished_follow_up(store, "expand the first section", "expand", heading)
    new = themes_of(desk.resume(STOPPED))[heading]
    assert new.startswith(old)
    assert more in new


def test_an_unfinished_rewrite_keeps_its_length_and_searches_nothing(desk, store):
    size = {"summary": 20, "body": 40, "sections": 1, "sources": 0}
    unfinished_follow_up(store, "make it shorter", "rewrite", size=size)
    log = desk.resume(STOPPED)
    assert 0 < said(log) < 0.7 * said(store.find(FINISHED))
    assert desk.searches == []
