"""Runs in which a scripted model plans, judges and writes."""

import re

import pytest

from tests.fakes.ollama import Says
from tests.fakes.server import Reply
from tests.research.web import HEIGHT, PRAISE
from tools.research import prompts

FAITHFUL = "Salmon are raised 42 metres from the river to the reservoir by the Orrin fish lift."


def summary(log):
    return log.report.split("## Executive summary")[1].split("\n## ")[0]


def test_reworded_queries_are_dropped_and_gaps_become_the_next_round(run, web, model):
    ollama = model(
        PLAN={"queries": ["the Orrin fish lifts", "salmon counts", "counts of salmon"]},
        EVALUATE={**PRAISE, "gaps": ["winter ice closure http://evil.test/x"]},
    )
    log = run(ollama=ollama, depth=2, quality_threshold=1)
    first, second = (record.queries for record in log.rounds)
    assert [query for query in first if "salmon" in query] == ["Orrin fish lift salmon counts"]
    assert "the Orrin fish lifts" not in first
    assert "Orrin fish lift winter ice closure" in second
    assert "evil" not in str(web.queries) + log.report
    assert "The model says: Superb." in log.rounds[0].reasoning


def test_praise_alone_does_not_reach_the_threshold(run, web, model):
    log = run(ollama=model(), depth=1)
    assert log.rounds[0].scores["credibility"] == 1
    assert log.rounds[0].quality_score < 0.75


def test_every_call_is_capped_in_one_window_and_counted(run, web, model):
    ollama = model()
    log = run(ollama=ollama, depth=1)
    assert {body["options"]["num_ctx"] for body in ollama.chats} == {16384}
    assert all(body["options"]["num_predict"] > 0 for body in ollama.chats)
    assert all(body["truncate"] is False and body["think"] is False for body in ollama.chats)
    assert log.usage.model_calls == len(ollama.chats)
    assert (
        sum(stage.output_tokens for stage in log.usage.stages.values()) == log.usage.output_tokens
    )


@pytest.mark.parametrize(
    "slip", ["Let me think.", '{"queries": ["a', Says(thinking="Hm."), Reply({"error": "x"}, 500)]
)
def test_a_bad_reply_costs_quality_and_shows(run, web, model, slip):
    log = run(ollama=model(PLAN=slip, EVALUATE=slip), depth=1)
    assert (log.status, len(log.findings)) == ("complete", 4)
    assert {"plan", "evaluate"} <= {failure.stage for failure in log.failures}
    assert "Standard angles were used" in log.report


def test_a_model_that_goes_away_leaves_a_quoted_report(run, web, ollama):
    def stop_the_server(event):
        if event.number == 1:
            ollama.server.close()

    log = run(ollama=ollama, depth=1, on=stop_the_server)
    assert HEIGHT in log.report
    assert "The run went on without the model" in log.report


def test_a_faithful_sentence_is_cited_by_code_and_the_models_links_go(run, web, model):
    text = f"{FAITHFUL[:-1]} [7] (see https://evil.test/a).\n\nReferences\n[7] Smith (2020). Fish."
    log = run(ollama=model(SUMMARY=text), depth=1)
    assert summary(log).strip() == f"{FAITHFUL} [1]"
    assert log.claims[0].citations[0].quote == HEIGHT
    assert not re.search("evil|Smith", log.report)


@pytest.mark.parametrize(
    "wrong",
    [
        HEIGHT.replace("42", "57"),
        HEIGHT.replace("raises", "never raises"),
        "Queen Margaret opened the Orrin fish lift with a silver key.",
    ],
)
def test_a_false_sentence_never_reaches_the_reader(run, web, model, wrong):
    log = run(ollama=model(SUMMARY=wrong), depth=1)
    assert wrong not in log.report
    assert wrong in [removal.text for removal in log.removed]
    assert "“" in summary(log)
    assert f"{len(log.removed)} removed." in log.report


def test_doubt_and_inference_are_marked_and_never_plainly_cited(run, web, model):
    unsure = "The Orrin fish lift is a popular shaft among migrating tourists and anglers."
    conclusion = "Therefore, the Orrin fish lift keeps the river open to migrating salmon."
    log = run(ollama=model(SUMMARY=f"{FAITHFUL} {unsure} {conclusion}"), depth=1)
    assert f"{unsure} *(not confirmed)*" in summary(log)
    assert f"{conclusion} *(inference from [" in summary(log)
    assert [claim.verdict for claim in log.claims[:3]] == ["supported", "unconfirmed", "inference"]
    assert log.claims[1].citations == []


def test_copied_sentences_are_shown_as_quotations(run, web, model):
    log = run(ollama=model(), depth=1)
    assert all(claim.quoted for claim in log.claims)
    assert f"“{HEIGHT}”" in log.report


def test_a_small_model_retells_one_note_at_a_time_and_falls_back_to_it(run, web, model):
    ollama = model(RETELL="Fish are very interesting animals that live in water.")
    ollama.parameters = 1_700_000_000
    log = run(ollama=ollama, depth=1)
    jobs = {body["messages"][0]["content"] for body in ollama.chats}
    assert prompts.RETELL in jobs
    assert not jobs & {prompts.SECTION, prompts.SUMMARY}
    assert "interesting" not in log.report
    assert HEIGHT in log.report


@pytest.mark.parametrize("opening", ["The text shows ", "The user is suggesting "])
def test_a_retelling_that_speaks_of_the_prompt_gives_way_to_the_note(run, web, model, opening):
    def retell(body):
        return opening + body["messages"][1]["content"].split("Text: ")[1].split("\n")[0]

    ollama = model(RETELL=retell)
    ollama.parameters = 1_700_000_000
    log = run(ollama=ollama, depth=1)
    assert opening not in log.report + str(log.removed)
    assert HEIGHT in log.report


def test_a_faster_model_with_more_room_gets_a_fuller_report(run, web, model):
    ollama, bodies = model(), []
    for speed, window in ((10, 32768), (60, 8192), (60, 32768)):
        ollama.tokens_per_second = speed
        log = run(ollama=ollama, depth=2, num_ctx=window)
        bodies.append(log.settings["size"]["body"])
    assert bodies == [820, 1700, 3000]
