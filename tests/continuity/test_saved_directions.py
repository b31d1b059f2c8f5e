"""A direction that was accepted outlasts a stop and a crash."""

import shutil

import pytest

from tests.continuity.conftest import jobs, themes_of
from tests.continuity.test_follow_ups import FUNDING, ON_MONEY, has_budget_section
from tests.fakes.researcher import USUAL, job_of, researcher
from tests.fakes.server import Reply
from tools.records import events
from utils.control import Control

WORDS = "My boss will ask who foots the bill"


def during(job, act):
    """A `respond` for a model in whose first call for a job something happens."""
    usual, left = researcher(Wish=ON_MONEY), [act]

    def respond(body):
        if job_of(body) == job and left:
            left.pop()()
        return usual(body)

    return respond


@pytest.mark.parametrize("ending", ["stop", "crash"])
@pytest.mark.parametrize("job", ["Brief", "Review", "Outline", "Section", "Summary"])
def test_a_direction_in_a_model_call_is_obeyed_after_resuming(desk, ollama, home, job, ending):
    control, logs, crashed = Control(), home / "research_logs", home / "crashed"

    def direct():
        assert control.direct(WORDS)
        shutil.copytree(logs, crashed)  # What a kill would leave.
        control.cancel()

    ollama.respond = during(job, direct)
    assert desk.research(ollama=ollama, depth=1, control=control).status == "stopped"
    assert not [notice for notice in desk.all(events.Notice) if "too late" in notice.text]
    if ending == "crash":
        shutil.rmtree(logs)
        crashed.rename(logs)

    desk.web.add("/budget", FUNDING)
    log = desk.resume(ollama=ollama)
    assert [(d.text, d.cover, d.waiting) for d in log.directions] == [(WORDS, "Funding", False)]
    assert "Orrin budget" in desk.searches
    assert log.brief.by_model
    assert "90,000 pounds" in log.report


def test_a_direction_during_the_summary_is_not_too_late(desk, ollama):
    control = Control()
    ollama.respond = during(
        "Summary", lambda: (desk.web.add("/budget", FUNDING), control.direct(WORDS))
    )
    log = desk.research(ollama=ollama, depth=1, control=control)
    assert has_budget_section(log, "Funding")
    assert jobs(ollama).count("Summary") == 2
    assert not control.direct("and eels")


def test_a_long_direction_keeps_its_end(desk):
    control = Control()
    control.direct("Please be brief. " * 30 + "Skip eels")
    assert desk.research(depth=1, control=control).directions[0].text.endswith("Skip eels")


def test_a_direction_outlasts_going_back_to_the_report_of_quotations(desk, model):
    ollama, control = model(), Control()
    working = ollama.server.routes["/api/chat"]

    def lose_it(event):
        if isinstance(event, events.RoundEvaluated):
            ollama.server.routes["/api/chat"] = Reply("Bad gateway", 502)

    assert desk.research(ollama=ollama, depth=1, on=lose_it).lost_model
    ollama.server.routes["/api/chat"] = working
    control.direct(WORDS)
    model(Wish=ON_MONEY, Outline=lambda body: (control.cancel(), USUAL["Outline"](body))[1])
    desk.web.add("/budget", FUNDING)
    desk.resume(ollama=ollama, control=control)
    assert "Funding" in themes_of(desk.resume(ollama=model(Wish=ON_MONEY)))


def test_a_direction_that_cannot_be_saved_says_so_and_is_obeyed(desk):
    control, store = Control(), desk.parts().logs

    def direct(event):
        if isinstance(event, events.RoundPlanned):
            store.path(store.ids()[0]).write_text("{")
            control.direct("skip eels")

    assert desk.research(depth=1, control=control, on=direct).directions[0].avoid == "eels"
    assert any("only until this run stops" in each.text for each in desk.all(events.Notice))
