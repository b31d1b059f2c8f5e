import json
import re

import pytest

from tests.fakes.researcher import task_of
from tests.forgetting.conftest import configure  # noqa: F401
from tests.research.conftest import bare_web, build, model, services  # noqa: F401
from tests.terminal.conftest import footnote  # noqa: F401
from tools.records.log import ResearchLog
from tools.records.markdown import Markdown

EARLIER = "An earlier trial of 900 patients found no effect of melatonin."
DESIGN = "This randomised trial ran in Leeds."
SCREENED = "We screened 412 adults, and 120 adults were randomised."
ARMS = "Of these, 60 received 5 mg of melatonin nightly and 60 received placebo."
SLEEP = "Melatonin lengthened sleep by 24 minutes."
MELATONIN = f"""# Melatonin for shift workers

## Background

{EARLIER}

## Methods

{DESIGN} {SCREENED} {ARMS}

## Results

{SLEEP}
"""
ENROLLED = "We enrolled 85 nurses in a prospective cohort study."
NAPS = f"# Naps on night shifts\n\n## Methods\n\n{ENROLLED}\n\n## Results\n\nNaps reduced errors.\n"

ORRIN = "The Orrin lift has a height of 42 metres."
TORR = "The Torr lift is its smaller rival."
ITS = "It has a height of 15 metres."
PAGES = {
    "/lifts": {"Fish lifts": [f"{ORRIN} It opened in 1959. {TORR} {ITS}"]},
    "/survey": {"A survey of dams": ["A laser survey gave the Orrin lift a height of 44 metres."]},
}


@pytest.fixture
def web(bare_web):
    bare_web.add_all(PAGES)
    return bare_web


@pytest.fixture
def papers(tmp_path):
    folder = tmp_path / "papers"
    folder.mkdir()
    (folder / "a.md").write_text(MELATONIN)
    (folder / "b.md").write_text(NAPS)
    return str(folder)


@pytest.fixture
def answers(model, ollama):
    """A 32B model that answers a question with the (quote, value) pairs that its prompt has."""

    def script(known):
        def reply(body):
            task = task_of(body)
            row, column = re.search(r"Row: (.*)\nQuestion: (.*)", task).groups()
            pairs = known.get((row, column)) or known.get(column, ())
            found = [{"quotes": [quote], "value": v} for quote, v in pairs if quote in task]
            return {"stated": bool(found), "answers": found}

        ollama.parameters = 32_000_000_000
        return model(Cell=reply)

    return script


@pytest.fixture
def run(footnote, monkeypatch, absent_small_models):
    monkeypatch.setattr("tools.parts.SmallModels", lambda _: absent_small_models)
    return footnote


@pytest.fixture
def table(run):
    def make(*arguments, code=0, command="table"):
        done = run(command, *arguments, "--json")
        assert done.code == code, done.err
        return ResearchLog.model_validate(json.loads(done.out))

    return make


def grid(log):
    """Each row of a table, as Markdown."""
    (block,) = log.tree.having("evidence")[0].blocks
    return [list(map(Markdown(log.claims, log.sources).line, row)) for row in block.rows]
