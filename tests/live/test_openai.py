"""The OpenAI-compatible client against the /v1 of the stack's Ollama."""

import json
import os
from pathlib import Path

import pytest
import requests
from pydantic import BaseModel

from scripts.stack.layout import CONFIG_VARIABLE
from scripts.stack.ollama import MODEL
from tools.models.catalog import open_model
from tools.models.messages import Message, ToolCall
from utils.config import Config
from utils.control import Control
from utils.errors import Cancelled, ModelMissing

pytestmark = pytest.mark.live

COUNT = [Message("user", "Count from 1 to 100, with commas.")]
CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
WEATHER = {
    "type": "function",
    "function": {"name": "get_weather", "description": "The weather in a city", "parameters": CITY},
}


class Capital(BaseModel):
    city: str


@pytest.fixture(scope="module")
def config():
    if not (path := os.environ.get(CONFIG_VARIABLE)):
        pytest.fail(f"{CONFIG_VARIABLE} is not set: run this under `python -m scripts.stack run`.")
    host = Config(ollama_host=json.loads(Path(path).read_text())["ollama_host"]).ollama_host
    return Config(ollama_host=host, openai={"base_url": f"{host}/v1"}, num_ctx=8192)


@pytest.fixture
def model(config):
    return open_model(f"openai:{MODEL}", config)


def test_a_reply_streams_up_to_its_cap_within_the_real_window(model, config):
    assert model.is_small and model.can_call_tools and not model.is_hosted
    heard = []
    reply = model.chat(COUNT, Control(), max_tokens=16, listener=lambda text, _: heard.append(text))
    assert len(heard) > 1 and "".join(heard).strip() == reply.content
    assert reply.cut_short and model.spent.output_tokens == 16 and model.speed
    [loaded] = requests.get(f"{config.ollama_host}/api/ps", timeout=30).json()["models"]
    assert model.window <= loaded["context_length"]


def test_a_schema_shapes_the_reply(model):
    question = [Message("user", "What is the capital of France?")]
    assert "Paris" in model.structured(question, Capital, Control(), max_tokens=30).city


def test_a_call_comes_with_an_id(model):
    turn = [Message("user", "Use get_weather for the city Oslo.")]
    [call] = model.chat(turn, Control(), max_tokens=50, tools=[WEATHER]).tool_calls
    assert call == ToolCall("get_weather", {"city": "Oslo"}) and call.id
    turn += [
        Message("assistant", "", tool_calls=(call,)),
        Message("tool", "It is snowing in Oslo."),
    ]
    assert "snow" in model.chat(turn, Control(), max_tokens=30).content.lower()


def test_a_cancel_leaves_the_server_usable(model):
    control = Control()
    with pytest.raises(Cancelled):
        model.chat(COUNT, control, max_tokens=300, listener=lambda *_: control.cancel())
    assert model.write(COUNT, Control(), max_tokens=3).content


def test_a_model_that_is_not_there(config):
    with pytest.raises(ModelMissing):
        open_model("openai:absent", config)
