import json
from contextlib import closing

import pytest

from tests.research.conftest import bare_web, model, web  # noqa: F401
from tests.terminal.conftest import env, footnote, terminal  # noqa: F401
from tools.records.log_store import LogStore


@pytest.fixture
def configure(home, ollama, web):
    """Write a config that names loopback servers only."""

    def write(**settings):
        search = {"providers": ["searxng"], "searxng_url": web.search.url}
        search |= {"allow_private_hosts": True, "pace_seconds": 0}
        values = {"ollama_host": ollama.url, "search": search, **settings}
        (home / "config.json").write_text(json.dumps(values))

    write()
    return write


@pytest.fixture
def chat(footnote, home, monkeypatch, models):
    """A chat in the home folder, as in a checkout. Its lines are kept as a keyboard's would be."""
    from prompt_toolkit.history import FileHistory

    monkeypatch.chdir(home)
    monkeypatch.setattr("tools.parts.SmallModels", lambda _: models)  # Loaded once for all tests.

    def run(*lines, flags=("--no-model",), code=0):
        for line in lines:
            FileHistory(home / "prompt_history").store_string(line)
        done = footnote(*flags, stdin="\n".join(lines).encode())
        assert done.code == code, done.err
        return done

    return run


@pytest.fixture
def logs(home):
    return LogStore(home)


@pytest.fixture
def vectors(home):
    """The vectors of those entries in the index that have a word."""

    def of(word):
        from tools.memory.collection import Access
        from utils.config import Config

        with closing(Access(Config())) as access, access.existing() as collection:
            found = collection.get(include=["documents", "embeddings"])
        pairs = zip(found["documents"], found["embeddings"], strict=True)
        return [vector for text, vector in pairs if word in text]

    return of
