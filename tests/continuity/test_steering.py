import shutil

import pytest

from tests.continuity.conftest import IN_ROUNDS, answering, jobs, themes_of, wish
from tests.continuity.test_follow_ups import FUNDING, ON_MONEY, has_budget_section
from tests.fakes.researcher import brief, excerpts_in, task_of
from tests.research.web import HEIGHT, TOPIC
from tools.export.cleaning import cleaned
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


def planning(model, **replies):
    subs = ("Orrin salmon counts", "Orrin smolts and eels", "Orrin chambers")
    return model(Brief=brief(TOPIC, *subs), **replies)


def test_a_plan_is_edited_before_anything_is_searched(desk, model):
    searched = []
    control = answering("drop 2 and 3", "2: Orrin eels", "add Orrin ice", "drop 9", "")
    log = desk.research(
        ollama=planning(model),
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
    assert has_budget_section(log)
    assert "Eels cannot" not in log.report
    assert "Left out, as asked: “eels”" in log.report
    assert "as asked" not in cleaned(log)[0].report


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
    assert has_budget_section(log)
    assert log.directions[0].text == "also cover the budget"


def test_saturation_is_shown(desk):
    desk.research(depth=2, **IN_ROUNDS)
    first, second = (event.saturation for event in desk.all(events.RoundEvaluated))
    assert (first.sources, first.facts, first.names) == (1, 1, 1)
    assert second.sources == 0


def test_a_query_that_the_user_put_into_the_plan_gets_a_section(desk):
    desk.web.add("/budget", FUNDING)
    log = desk.research(depth=1, review_plan=True, control=answering("add budget", ""))
    assert has_budget_section(log)


def directing(text, moment):
    """A control, and a listener that gives it a direction at the first event of a kind."""
    control, left = Control(), [text]

    def listen(event):
        if isinstance(event, moment) and left:
            control.direct(left.pop())

    return {"control": control, "on": listen}


def test_the_model_reads_a_direction_that_no_pattern_would(desk, model):
    desk.web.add("/budget", FUNDING)
    ollama = model(Wish=ON_MONEY)
    words = "My boss will ask who foots the bill"
    log = desk.research(ollama=ollama, depth=1, **directing(words, events.RoundPlanned))
    assert (log.rounds[-1].queries, jobs(ollama).count("Wish")) == (["Orrin budget"], 1)
    assert (log.directions[0].text, log.directions[0].cover) == (words, "Funding")
    assert has_budget_section(log, "Funding")
    assert words in task_of(ollama.chats[jobs(ollama).index("Section")])


@pytest.mark.parametrize("reading", ["?", wish("rewrite", avoid="eels")])
def test_what_is_to_be_left_out_is_not_searched(desk, model, reading):
    ollama, control = planning(model, Wish=reading), answering("skip eels", "")
    log = desk.research(ollama=ollama, depth=1, review_plan=True, control=control)
    assert log.rounds[0].queries == [TOPIC, "Orrin salmon counts", "Orrin chambers"]
    assert "Eels cannot" not in log.report


def test_a_review_cannot_bring_back_what_is_left_out(desk, model):
    marks = dict.fromkeys(("coverage", "depth", "credibility", "coherence"), 1)
    new = [{"question": "Can eels pass?"}, {"question": "Does ice close it?"}]
    ollama = model(Review={"new": new, **marks})
    desk.research(ollama=ollama, depth=2, **directing("no eels", events.RoundPlanned))
    assert desk.searches == [TOPIC, "Does ice close it?"]


def test_a_subject_that_nothing_covers_stands_in_the_limitations(desk):
    log = desk.research(depth=1, **directing("also cover volcanoes", events.RoundPlanned))
    assert "Volcanoes" not in themes_of(log)
    assert "volcanoes" in log.report.partition("## Limitations")[2]


def test_a_subject_that_the_outline_has_gets_no_second_section(desk, model):
    desk.web.add("/budget", FUNDING)
    sections = [{"heading": "Budget and repairs", "excerpts": [1, 2, 3]}]
    ollama = model(Outline={"sections": sections})
    log = desk.research(ollama=ollama, depth=1, **directing("the budget", events.RoundPlanned))
    assert list(themes_of(log)) == ["Budget and repairs"]


def test_another_profile_plans_again(desk):
    control = answering("profile nowhere", "profile medical", "n")
    log = desk.research(review_plan=True, control=control)
    before, same, after = (event.queries for event in desk.all(events.PlanProposed))
    assert before == same != after
    assert (log.brief.profile, log.settings["profile_chosen_by"]) == ("medical", "a direction")


@pytest.mark.parametrize("moment", [events.RoundPlanned, events.SectionChecked])
@pytest.mark.parametrize("while_it_is_read", [False, True])
def test_a_direction_is_saved_when_it_is_taken_up(desk, model, moment, while_it_is_read):
    steering, saved = directing("also cover the budget", moment), []
    control = steering["control"]

    def read(body):
        if while_it_is_read and not control.cancelled:
            control.cancel()
        return wish("add", subject="budget", query="Orrin budget")

    def listen(event):
        steering["on"](event)
        if isinstance(event, events.RoundPlanned) and event.round > 1:
            saved.extend(store.find("last").directions)  # What a kill would leave.
            control.cancel()

    store, ollama = desk.parts().logs, model(Wish=read)
    stopped = desk.research(ollama=ollama, depth=1, control=control, on=listen)
    assert stopped.status == "stopped"
    covers = [direction.cover for direction in saved or store.find("last").directions]
    assert covers == ["" if while_it_is_read else "budget"]

    desk.web.add("/budget", FUNDING)
    shutil.rmtree(
        store.workbook(stopped.id)
    )  # It may hold a search from before the page was there.
    log = desk.resume(ollama=ollama)
    assert has_budget_section(log)
    assert (len(log.directions), jobs(ollama).count("Wish")) == (1, 1 + while_it_is_read)


@pytest.mark.parametrize("order", [1, -1])
def test_what_is_ruled_out_during_the_writing_is_in_no_section(desk, model, order):
    def outline(body):
        late = [n for n, text in excerpts_in(body).items() if "counted" in text or "smolts" in text]
        early = [n for n in excerpts_in(body) if n not in late]
        themes = dict([("First", early), ("Second", late)][::order])
        return {"sections": [{"heading": h, "excerpts": chosen} for h, chosen in themes.items()]}

    ollama = model(Outline=outline)
    assert "smolts" in themes_of(desk.research(ollama=ollama, depth=1))["Second"]
    log = desk.research(ollama=ollama, depth=1, **directing("no smolts", events.SectionChecked))
    assert not [claim.text for claim in log.claims if "smolts" in claim.text]
    assert list(themes_of(log)) == ["First", "Second"][::order]


def test_a_resumed_run_still_says_that_its_search_was_cut_short(desk, model):
    control = Control()

    def listen(event):
        if isinstance(event, events.RoundEvaluated):
            control.write_now()
        elif isinstance(event, events.SectionChecked):
            control.cancel()

    assert desk.research(ollama=model(), control=control, on=listen).status == "stopped"
    assert "ended early on request" in desk.resume(ollama=model()).report
