"""A model or its server goes wrong. Every test runs against both kinds of server."""

import itertools
import json
import threading
from dataclasses import dataclass

import pytest
from pydantic import BaseModel

from tests.fakes import openai
from tests.fakes.ollama import Says
from tests.fakes.server import Reply
from tools.models.catalog import open_model
from tools.models.messages import BrokenReply, Message
from utils.control import Control
from utils.errors import Cancelled, ModelError, ModelUnreachable

ASK = [Message("user", "Name a colour.")]
RED = '{"colours": ["red"]}'


class Colours(BaseModel):
    colours: list[str]


@dataclass
class Rig:
    fake: object
    model: object
    is_ollama: bool

    def says(self, *script):
        self.fake.script = list(script)
        return self.model

    def framed(self, raw):
        return raw + b"\n" if self.is_ollama else b"data: " + raw + b"\n\n"

    def piece(self, **said):
        line = json.dumps({"message": said}).encode()
        return self.framed(line) if self.is_ollama else openai.delta(**said)


@pytest.fixture(params=["qwen3", "openai:big"])
def rig(request, ollama, served, settings):
    is_ollama = request.param == "qwen3"
    model = open_model(request.param, settings(num_ctx=2048))
    return Rig(ollama if is_ollama else served, model, is_ollama)


@pytest.mark.parametrize(
    "script",
    [
        [f"Sure [1], here {{it}} is:\n```json\n{RED}\n```\nAnything else?"],
        [Says(thinking=RED)],
        [f'<think>{{"colours": ["blue"]}}</think>{RED}'],
        ["Red, I would say.", RED],
        [Says('{"colours": ["blue", "gr', done_reason="length"), RED],
        ['{"colours": "blue"}', RED],
        [Says("{    ", done_reason=None), RED],
        [Says("{", error="the runner stopped"), RED],
        ['{"colours": [' + '"blue", ' * 3000, RED],
    ],
)
def test_a_structured_reply_is_found_or_asked_for_again(rig, script):
    assert rig.says(*script).structured(ASK, Colours, Control(), max_tokens=50).colours == ["red"]
    sent = [body.get("options", body)["temperature"] for body in rig.fake.chats]
    assert len(set(sent)) == len(script)


@pytest.mark.parametrize(
    ("says", "cause"),
    [
        ("Red, I would say.", "not the JSON asked for"),
        (Says('{"colours": ["re', done_reason="length"), "cut short"),
        (Says(RED, done_reason=None), "broke off"),
        (Says(RED, error="out of \x1b[2Jmemory"), "out of memory"),
        (Reply({"error": "runner crashed"}, 500), "runner crashed"),
        (Reply("<h1>Bad gateway</h1>", 502), "502"),
    ],
)
def test_a_lasting_fault_names_its_cause(rig, says, cause):
    with pytest.raises(ModelError, match=cause):
        rig.says(says, says).structured(ASK, Colours, Control(), max_tokens=50)


def test_an_empty_text_is_a_failure(rig):
    with pytest.raises(ModelError, match="empty reply twice"):
        rig.says(" \n", Says(thinking="Hm.")).write(ASK, Control(), max_tokens=50)


def test_a_malformed_piece_is_a_broken_reply(rig):
    shapes = [
        {"content": 7},
        {"content": {}},
        {"tool_calls": "x"},
        {"tool_calls": [{"function": 1}]},
    ]
    lines = [b"[1]", b"null", b'{"cut', b"\xff", b"[" * 100_000, b'{"message": 1, "choices": 1}']
    lines.append(b'{"done": true, "eval_count": "many", "usage": {"prompt_tokens": "many"}}')
    for bad in [*(rig.piece(**shape) for shape in shapes), *map(rig.framed, lines)]:
        model = rig.says(openai.streamed([rig.piece(content="Re"), bad]))
        with pytest.raises(BrokenReply, match="malformed"):
            model.chat(ASK, Control(), max_tokens=50)


@pytest.mark.parametrize("status", [200, 500])
def test_an_endless_line_is_given_up(rig, status):
    model = rig.says(Reply(itertools.repeat(b"x" * 1_000_000), status))
    with pytest.raises(ModelError, match=r"grew past|status 500"):
        model.chat(ASK, Control(), max_tokens=50)


@pytest.mark.parametrize("how", ["cancelled", "repeats", "ignores its cap"])
def test_an_endless_stream_is_closed(rig, release, how):
    hung_up, control = threading.Event(), Control()

    def endless():
        try:
            for n in itertools.takewhile(lambda _: not release.is_set(), itertools.count()):
                yield rig.piece(content="and red " if how == "repeats" else f"and red {n} " * 4)
        finally:
            hung_up.set()

    model = rig.says(lambda _: openai.streamed(endless()))
    if how == "cancelled":
        with pytest.raises(Cancelled):
            model.chat(ASK, control, max_tokens=50, listener=lambda *_: control.cancel())
    else:
        assert model.chat(ASK, control, max_tokens=50).cut_short
    assert hung_up.wait(30)


def test_a_cancel_does_not_wait_for_the_first_token(rig, release):
    control = Control()
    model = rig.says(lambda _: (control.cancel(), release.wait(600), "Red.")[2])
    with pytest.raises(Cancelled):
        model.chat(ASK, control, max_tokens=50)


def test_a_server_that_dies_and_comes_back(rig):
    def dies(_):
        raise RuntimeError("Killed, so the connection closes without a reply.")

    def dies_midway():
        yield rig.piece(content="Re")
        raise ConnectionResetError

    model = rig.says(dies, openai.streamed(dies_midway()), "Red.")
    with pytest.raises(ModelUnreachable, match="hung up"):
        model.chat(ASK, Control(), max_tokens=50)
    with pytest.raises(ModelError, match=r"hung up|broke off"):
        model.chat(ASK, Control(), max_tokens=50)
    assert model.chat(ASK, Control(), max_tokens=50).content == "Red."
    rig.fake.server.close()
    with pytest.raises(ModelUnreachable, match="Start it"):
        model.chat(ASK, Control(), max_tokens=50)
