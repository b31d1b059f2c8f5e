"""From a model's name to the model, whichever server runs it."""

import shutil
from contextlib import suppress

from tools.models.chat import ChatModel
from tools.models.ollama import Ollama
from tools.models.privacy import admit, why_cloud, why_outside
from utils.config import Config
from utils.errors import ModelError, ModelUnreachable
from utils.http import is_loopback

OPENAI_PREFIX = "openai:"
GET_OLLAMA = "Get it from https://ollama.com/download"


def open_model(name: str, config: Config) -> ChatModel:
    """`openai:NAME` at `openai.base_url`, any other name on Ollama. Raises ModelError."""
    if is_ollamas(name):
        return Ollama(config.ollama_host).open(name, config)
    from tools.models.openai_model import open_served

    return open_served(name, name.removeprefix(OPENAI_PREFIX).strip(), config)


def is_ollamas(name: str) -> bool:
    """Whether the model of this name runs at `ollama_host`."""
    return not name.startswith(OPENAI_PREFIX)


def looks_hosted(name: str, config: Config) -> bool:
    """Whether its name or its server's address shows a model to be hosted. No server is asked."""
    url = Ollama(config.ollama_host).host if is_ollamas(name) else config.openai.base_url
    return bool(why_cloud(name) or (url and why_outside(url)))


def ollama_server(config: Config) -> Ollama:
    """Ollama, for listing and pulling. Raises Withheld if it may not be contacted."""
    ollama = Ollama(config.ollama_host)
    admit(f"Ollama at {ollama.host}", why_outside(ollama.host), config.privacy_mode)
    return ollama


def explain_unreachable(error: ModelUnreachable, host: str) -> str:
    """What to do about an Ollama that does not answer, which depends on where it should be."""
    if is_loopback(host) and not shutil.which("ollama"):
        return f"{error} It does not seem to be installed. {GET_OLLAMA}"
    return str(error)


def chat_models(ollama: Ollama, config: Config) -> list[ChatModel]:
    """Ollama's installed models that can chat and that the privacy mode allows."""
    usable = []
    for name in ollama.installed():
        with suppress(ModelError):
            usable.append(open_model(name, config))
    return usable


def on_ollama(config: Config) -> list[str]:
    """The names of Ollama's chat models, as a user would write them. Raises ModelError."""
    return [m.name.removesuffix(":latest") for m in chat_models(ollama_server(config), config)]


def on_openai(config: Config) -> list[str]:
    """The names that the OpenAI-compatible server lists, if there is one. Raises ModelError."""
    from tools.models.openai_model import served_names

    return [OPENAI_PREFIX + name for name in served_names(config)] if config.openai.base_url else []
