"""From a model's name to the model, whichever server runs it."""

from tools.models.chat import ChatModel
from tools.models.ollama import Ollama
from tools.models.privacy import admit, why_cloud, why_outside
from utils.config import Config

OPENAI_PREFIX = "openai:"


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
