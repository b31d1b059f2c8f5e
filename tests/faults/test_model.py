"""Whole runs with a model that misbehaves in every call, or whose server restarts."""

import itertools
import json

import pytest

from tests.fakes.ollama import Says
from tests.fakes.researcher import PRAISE, USUAL, brief, job_of
from tests.fakes.server import Reply
from tests.research.conftest import bare_web, build, model, run, web  # noqa: F401
from tests.research.web import HEIGHT, TOPIC
from tools.records.events import FindingMade

AGAIN = json.dumps({"message": {"content": "the lift is a lift, "}}).encode() + b"\n"


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (lambda: Says("Sure! Here are some thoughts:"), "not the JSON asked for"),
        (lambda: Says('{"queries": ["Orrin', done_reason="length"), "cut short"),
        (lambda: Says(thinking="Let me think about that for a while."), "not the JSON asked for"),
        (lambda: Says("The lift", done_reason=None), "broke off"),
        (lambda: Says("The lift", error="out of memory"), "out of memory"),
        (lambda: Reply(itertools.repeat(AGAIN)), "cut short"),
    ],
)
def test_every_stage_falls_back_and_names_the_cause(run, web, ollama, reply, cause):
    ollama.respond = lambda _: reply()
    log = run(ollama=ollama, depth=1)
    assert (log.status, HEIGHT in log.report) == ("complete", True)
    blamed = {failure.stage for failure in log.failures if cause in failure.reason}
    assert blamed >= {"plan", "evaluate"}
    assert not {"search", "read"} & {failure.stage for failure in log.failures}
    assert all(claim.quoted for claim in log.claims)


JOBS = {
    "Brief": "plan",
    "Review": "evaluate",
    "Weigh": "write",
    "Outline": "write",
    "Section": "write",
    "Repair": "check",
    "Summary": "write",
}
FALSE = HEIGHT.replace("42", "57")


def with_a_doubt(body):
    """A section that needs a repair, so that a run has every job."""
    return f"{USUAL['Section'](body)} {FALSE}"


def survived(log):
    """The failures of a run that has its report, but for those of the absent small models."""
    assert log.status == "complete"
    assert len([claim for claim in log.claims if claim.citations]) >= 3
    assert FALSE not in log.report
    return [f for f in log.failures if "not installed" not in f.reason]


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize(
    "reply",
    [Says(""), Says('{"question": "Orrin', done_reason="length"), Says("[1, 2]")],
    ids=["empty", "cut short", "malformed"],
)
def test_a_bad_reply_at_one_stage_costs_that_stage_alone(run, web, model, job, reply):
    ollama = model(**{"Section": with_a_doubt, job: reply})
    log = run(ollama=ollama, depth=1)
    stages = {failure.stage for failure in survived(log)}
    assert stages and stages <= ({"write", "check"} if job == "Section" else {JOBS[job]})
    assert set(map(job_of, ollama.chats)) >= {"Brief", "Review", "Outline", "Section", "Summary"}
    assert not log.is_unfinished


@pytest.mark.parametrize("job", JOBS)
def test_a_model_that_goes_away_at_any_stage_leaves_a_report(run, web, model, job):
    ollama = model(Section=with_a_doubt)
    usual = ollama.respond

    def respond(body):
        is_gone = job in map(job_of, ollama.chats)
        return Reply("Bad gateway", 502) if is_gone else usual(body)

    ollama.respond = respond
    log = run(ollama=ollama, depth=1)
    assert JOBS[job] in {failure.stage for failure in survived(log)}
    assert log.is_unfinished  # Resuming has the model write it.


def sections(*chosen):
    return {"sections": [{"heading": f"Part {n}", "excerpts": c} for n, c in enumerate(chosen)]}


UNUSABLE = {
    "no question": ("Brief", brief("?")),
    "no such sub-question": ("Review", {**PRAISE, "sub_questions": [{"n": 9, "state": "thin"}]}),
    "no such excerpt": ("Outline", sections([1, 2, 3, 99], [0, -1, 4, 5])),
    "an empty section": ("Outline", sections([1, 2, 3, 4], [])),
    "only empty sections": ("Outline", sections([], [99])),
    "no such passage": ("Section", lambda body: USUAL["Section"](body).replace("[1]", "[99]")),
    "only a heading": ("Section", "## Lifts"),
    "no such sentence": ("Repair", {"sentences": [{"n": 99, "verdict": "own"}]}),
    "no such passage in the summary": ("Summary", {"answer": f"{HEIGHT} [99]"}),
    "an empty summary": ("Summary", {"answer": "…"}),
}


@pytest.mark.parametrize("fault", UNUSABLE)
def test_a_reply_of_the_right_shape_that_points_at_nothing_is_on_record(run, web, model, fault):
    job, reply = UNUSABLE[fault]
    assert survived(run(TOPIC, ollama=model(**{"Section": with_a_doubt, job: reply}), depth=1))


def test_a_restart_costs_one_job_and_the_model_goes_on(run, web, model):
    ollama = model()
    ollama.script = [Reply("Bad gateway", 502)]
    log = run(ollama=ollama, depth=1)
    assert [f.target for f in log.failures if f.stage in ("plan", "write")] == ["the brief"]
    assert (log.is_unfinished, log.usage.stages["write"].model_calls > 0) == (False, True)


def test_a_first_finding_waits_for_the_brief_alone(run, web, model):
    ollama, asked = model(), []
    run(
        ollama=ollama,
        depth=1,
        on=lambda e: isinstance(e, FindingMade) and asked.append(len(ollama.chats)),
    )
    assert asked[0] == 1
    assert len(web.downloads) == len(set(web.downloads))
    assert len(web.search.asked("/search")) == len(web.queries)


@pytest.mark.parametrize(("window", "billions"), [(2048, 8), (2048, 32), (4096, 8), (16384, 32)])
@pytest.mark.parametrize("language", ["en", "zh"])
def test_no_prompt_overflows(run, bare_web, model, language, window, billions):
    topic, sentence = {
        "en": (
            "Orrin fish lift",
            "Gate {0} of the Orrin fish lift, {1}, lets {2} salmon pass daily. ",
        ),
        "zh": ("奥林鱼道", "奥林鱼道的第{0}号闸门{1}每天可以让{2}条鲑鱼通过。"),
    }[language]
    for page in range(3):
        sections = {
            f"{topic} {page}.{part}": [
                "".join(sentence.format(n, f"{n * 7919:x}{part}", n * 31 + page) for n in range(9))
            ]
            for part in range(4)
        }
        bare_web.add(f"/{page}", sections)
    doubtful = " ".join(sentence.format(n, "", 9000 + n) for n in range(4))
    ollama = model(
        Brief=brief(topic, *(sentence.format(n, "", "") for n in range(7))),
        Section=lambda body: f"{USUAL['Section'](body)}\n\n{doubtful}",
        Translation={"lines": []},
    )
    ollama.context_length, ollama.parameters = window, billions * 10**9
    log = run(topic, ollama=ollama, depth=2, length="long", language="fr")
    assert log.status == "complete"
    repair = "Judge" if billions > 30 else "Repair"
    assert set(map(job_of, ollama.chats)) >= {*JOBS, "Translation"} - {"Repair"} | {repair}
    # Passages that are left out for want of room are on record, but no prompt is refused.
    assert not [failure for failure in log.failures if "prompt" in failure.reason]
    for chat in ollama.chats:
        # At worst a token for each byte outside ASCII, and for every three inside it.
        text = "".join(message["content"] for message in chat["messages"])
        plain = sum(character.isascii() for character in text)
        assert len(text.encode()) - plain + plain / 3 + chat["options"]["num_predict"] <= window
