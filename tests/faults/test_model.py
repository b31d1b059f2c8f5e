"""Whole runs with a model that misbehaves in every call, or whose server restarts."""

import itertools
import json

import pytest

from tests.fakes.ollama import Says
from tests.fakes.server import Reply
from tests.research.conftest import bare_web, build, model, run, web  # noqa: F401
from tests.research.web import HEIGHT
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


def test_a_restart_costs_one_job_and_the_model_goes_on(run, web, model):
    ollama = model()
    ollama.script = [{"field": "general"}, Reply("Bad gateway", 502)]
    log = run(ollama=ollama, depth=1)
    assert [f.target for f in log.failures if f.stage in ("plan", "write")] == ["the queries"]
    assert (log.is_unfinished, log.usage.stages["write"].model_calls > 0) == (False, True)


def test_a_first_finding_does_not_wait_for_the_model(run, web, model):
    ollama, asked = model(), []
    run(
        ollama=ollama,
        depth=1,
        on=lambda e: isinstance(e, FindingMade) and asked.append(len(ollama.chats)),
    )
    assert asked[0] == 0
    assert len(web.downloads) == len(set(web.downloads))
    assert len(web.search.asked("/search")) == len(web.queries)


@pytest.mark.parametrize("billions", [1, 8])
@pytest.mark.parametrize("window", [2048, 4096, 8192])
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
    ollama = model()
    ollama.context_length, ollama.parameters = window, billions * 10**9
    log = run(topic, ollama=ollama, depth=2, length="long")
    assert log.status == "complete"
    assert not [
        failure for failure in log.failures if "fit" in failure.reason or "room" in failure.reason
    ]
    for chat in ollama.chats:
        # At worst a token for each byte outside ASCII, and for every three inside it.
        text = "".join(message["content"] for message in chat["messages"])
        plain = sum(character.isascii() for character in text)
        assert len(text.encode()) - plain + plain / 3 + chat["options"]["num_predict"] <= window
