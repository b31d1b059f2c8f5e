"""The README's first command, as a newcomer meets it."""

import pytest

from tests.fakes.researcher import researcher
from tests.research.web import PAGES, TOPIC, Web


@pytest.fixture
def search(serve):
    web = Web(serve)
    web.add_all(PAGES)
    return web.search


def test_the_model_is_offered_and_then_writes_the_report(terminal, ollama):
    ollama.models, ollama.respond = [], researcher()
    first = terminal("research", TOPIC)
    first.wait_for("Download qwen3? [Y/n]")
    first.send("\r")
    assert first.exit_code() == 0
    assert "A scripted report" in first.text and "only quotes" not in first.text


def test_without_ollama_the_report_ends_with_the_way_to_a_written_one(
    footnote, ollama, configure, nobody, monkeypatch
):
    configure(ollama_host=nobody)
    monkeypatch.setenv("PATH", "")
    quoted = footnote("research", TOPIC)
    said = " ".join(quoted.err.split())
    assert (quoted.code, "42 metres" in quoted.out) == (0, True)
    assert "ollama.com/download" in said
    assert said.endswith("`revise last` then has the model write it.")

    configure()
    ollama.respond = researcher()
    assert footnote("revise", "last").out.startswith("# A scripted report")
    assert "only quotes" not in footnote("research", TOPIC, "--no-model").err
