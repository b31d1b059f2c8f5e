"""Sentences are checked while the model is still writing, unless it needs the CPU itself."""

import json
import threading

import pytest

from tests.fakes.server import Reply
from tests.research.web import COUNT, CYCLE
from tools.models.small import SmallModels

FIRST = "Salmon are raised 42 metres from the river to the reservoir by the Orrin fish lift."


class Watched(SmallModels):
    """Absent models that tell when they are asked about the first sentence."""

    def __init__(self, absent):
        vars(self).update(vars(absent))
        self.asked = threading.Event()

    def entailment(self, premise, statement, reader):
        if statement.startswith("Salmon are raised"):
            self.asked.set()
        return super().entailment(premise, statement, reader)


def line(**fields):
    return json.dumps(fields).encode() + b"\n"


@pytest.mark.parametrize(("speed", "patience", "is_ahead"), [(60, 30, True), (5, 1, False)])
def test_a_fast_models_sentence_is_checked_before_its_text_ends(
    run, web, model, absent_small_models, speed, patience, is_ahead
):
    small, waits = Watched(absent_small_models), []

    def stream():
        yield line(message={"content": f"{FIRST} [1] {CYCLE} [2] "})
        waits.append(small.asked.wait(patience))
        yield line(message={"content": COUNT})
        yield line(done=True, done_reason="stop")

    ollama = model(Section=lambda _: Reply(stream()) if not waits else CYCLE)
    ollama.tokens_per_second = speed
    log = run(ollama=ollama, small=small, depth=1)
    assert waits == [is_ahead]
    assert (FIRST, "supported") in [(claim.text, claim.verdict) for claim in log.claims]
