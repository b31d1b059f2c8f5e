import pytest
from tools.records.report_text import ReportText

from tests.continuity.conftest import answering
from tests.continuity.test_follow_ups import COST, FUNDING
from tests.research.web import HEIGHT, TOPIC
from tools.records import events
from tools.research.plan.clarify import is_blocked
from utils.control import Control

WORKABLE = [
    "mercury",
    "Java",
    "best database",
    "is it safe to run VACUUM FULL?",
    "The Who",
    "IT",
    "compare them: rye and wheat",
    "what should I know about this fish lift",
    "cold fusion",
    "pros and cons of that Orrin design",
]


@pytest.mark.parametrize("topic", WORKABLE)
def test_a_workable_question_proceeds_on_a_stated_reading(desk, topic):
    control = answering()
    log = desk.research(topic, depth=1, breadth=2, control=control)
    assert (control.asked, log.clarifications) == ([], [])
    assert desk.searches
    assert log.reading.startswith("Read as")
    assert any(log.reading in notice.text for notice in desk.all(events.Notice))


@pytest.mark.parametrize("text", ["compare them", "research that", "look into it more", "比较它们"])
def test_a_request_that_only_points_is_blocked(text):
    assert is_blocked(text)


def test_a_blocked_request_asks_once_and_logs_why(desk):
    control = answering(f"the {TOPIC}")
    log = desk.research("explain it", control=control, depth=1)
    assert control.asked == ["What do you mean by “it”?"]
    assert "names no subject" in log.clarifications[0].reason
    assert (log.topic, HEIGHT in log.report) == ("explain it", True)
    assert log.report.startswith(f"# explain the {TOPIC}")


@pytest.mark.parametrize(("answers", "questions"), [(("those", "them", "x"), 2), (None, 0)])
def test_it_asks_at_most_twice_and_never_nobody(desk, answers, questions):
    control = answering(*answers) if answers else Control()
    log = desk.research("compare them", control=control)
    assert sum(entry.answer is not None for entry in log.clarifications) == questions
    assert (log.status, desk.searches) == ("failed", [])
    assert "does not say what" in log.stop_reason


def test_a_plan_is_edited_before_anything_is_searched(desk):
    searched = []
    control = answering("drop 2 and 3", "2: Orrin eels", "add Orrin ice", "drop 9", "")
    log = desk.research(
        review_plan=True,
        depth=1,
        control=control,
        on=lambda e: isinstance(e, events.PlanProposed) and searched.extend(desk.searches),
    )
    assert searched == []
    assert desk.all(events.PlanProposed)[0].sources == ("SearXNG",)
    assert log.rounds[0].queries == [TOPIC, "Orrin eels", "Orrin ice"]
    assert sorted(desk.searches) == sorted(log.rounds[0].queries)
    assert any("no query 9" in notice.text for notice in desk.all(events.Notice))


def test_a_plan_is_redirected_in_words(desk):
    desk.web.add("/budget", FUNDING)
    control = answering("focus on the budget rather than eels", "ok")
    log = desk.research(review_plan=True, depth=1, control=control)
    assert f"{TOPIC} budget" in desk.all(events.PlanProposed)[1].queries
    assert COST in ReportText.of(log).sections["Budget"]
    assert "Eels cannot" not in log.report
    assert "Left out, as asked: “eels”" in log.report


def test_a_refused_plan_searches_nothing_and_is_kept(desk):
    log = desk.research(review_plan=True, control=answering("n"))
    assert (log.status, desk.searches) == ("stopped", [])
    assert desk.resume().status == "complete"  # With nobody there, nothing waits for a review.


@pytest.mark.parametrize("moment", [events.RoundPlanned, events.SectionChecked])
def test_a_direction_gets_a_search_and_a_section(desk, model, moment):
    control = Control()

    def direct(event):
        if isinstance(event, moment) and len(desk.web.pages) == 5:
            desk.web.add("/budget", FUNDING)
            control.direct("also cover the budget")

    log = desk.research(ollama=model(), depth=1, control=control, on=direct)
    assert log.rounds[-1].queries == [f"{TOPIC} budget"]
    assert "90,000" in ReportText.of(log).sections["Budget"]
    assert log.directions[0].text == "also cover the budget"


def test_saturation_is_shown_and_explained(desk):
    log = desk.research(depth=2, quality_threshold=1)
    first, second = (event.saturation for event in desk.all(events.RoundEvaluated))
    assert (first.sources, first.facts, first.names) == (1, 1, 1)
    assert second.sources == 0
    assert f"New in the evidence of round 2: {second.in_words}." in log.report
    assert "close to saturation" in log.report


def test_a_query_that_the_user_put_into_the_plan_gets_a_section(desk):
    desk.web.add("/budget", FUNDING)
    log = desk.research(depth=1, review_plan=True, control=answering("add budget", ""))
    assert COST in log.report.partition("### Budget")[2]
