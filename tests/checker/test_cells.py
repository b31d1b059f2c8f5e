"""A cell holds in its own row, wherever the source names that, and in no other."""

import pytest

from tests.fakes.researcher import researcher
from tools.models.ollama import Ollama
from tools.parts import Parts
from tools.records.events import EventStream
from tools.records.log import ResearchLog
from tools.records.source import Block, Document, Passage, SourceInfo
from tools.research.journal import Journal
from tools.research.steps.desk import Desk
from tools.research.write.prose import Prose, Written
from utils.config import Config
from utils.control import Control

TEXTS = "Text messages to reduce missed appointments in primary care: a randomised trial"
CALLS = "Telephone reminders in dental clinics; a cohort study"
SOURCES = [
    (
        {"title": TEXTS, "authors": ["Ann Okafor"], "year": 2019, "kind": "paper"},
        ["The REMIND trial ran in Leeds.", "Follow-up lasted 12 months."],
    ),
    (
        {"title": CALLS, "authors": ["Per Hansen"], "year": 2021, "kind": "paper"},
        ["The DIAL study followed patients in Oslo.", "Follow-up lasted 6 months."],
    ),
    (
        {"title": "Two heat pumps reviewed"},
        [
            "The Aerona, an air pump, is made by Grant.",
            "The warranty lasts five years.",
            "The Ecodan, a ground pump, is made by Mitsubishi.",
            "The warranty lasts seven years.",
        ],
    ),
]
STUDIES = ("Follow-up", "12 months [2]", "6 months [4]")
PUMPS = ("Warranty", "Five years [6]", "Seven years [8]")
TABLES = [
    ("REMIND trial (Leeds)", "DIAL study", *STUDIES),
    ("Okafor et al. (2019)", "Hansen 2021", *STUDIES),
    (TEXTS, CALLS, *STUDIES),
    ("Grant Aerona", "Mitsubishi Ecodan", *PUMPS),
]


@pytest.fixture
def verdicts(models, ollama):
    """Check a table, or cells. A judge backs the first with the `quote`, if there is one."""

    def check(table, quote=None, small=models):
        parts = Parts(Config(), EventStream())
        parts.small = small
        if quote:
            backed = {"n": 1, "verdict": "backed", "text": "", "quotes": [quote]}
            ollama.respond, ollama.parameters = (
                researcher(Judge={"sentences": [backed]}),
                32 * 10**9,
            )
            parts.model = Ollama(ollama.url).open("qwen3", parts.config)
        journal = Journal(parts, ResearchLog(id="", topic="", timestamp=""), None)
        desk, given = Desk.of(parts, journal, Control(), parts.model), []
        for n, (record, texts) in enumerate(SOURCES):
            info = SourceInfo(url=f"https://site{n}.test/", **record)
            own = [Passage(info.url, info.title, text, position=i) for i, text in enumerate(texts)]
            desk.bank.library.add(Document(info, tuple(map(Block, texts))), own, None)
            given += own
        if isinstance(table, str):
            (prose := Prose(given, "")).blocks(table)
            table = prose.sentences
        claims = desk.writer("").verifier.verdicts("table", table, given, "public").claims
        return [bool(claim) and claim.verdict == "supported" for claim in claims]

    return check


def table(first, second, column, one, other):
    return f"| Name | {column} |\n|---|---|\n| {first} | {one} |\n| {second} | {other} |"


@pytest.mark.parametrize("cells", TABLES, ids=lambda cells: cells[0][:12])
def test_a_cell_holds_in_its_row_and_in_no_other(verdicts, cells):
    first, second, *rest = cells
    assert verdicts(table(first, second, *rest)) == [True, True]
    assert verdicts(table(second, first, *rest)) == [False, False]


def test_rows_without_capitals_are_told_apart_if_they_are_known_to_be_things(verdicts):
    rows = ("air pump", "ground pump")
    cells = [
        Written("Five years", (6,), frame=f"{row}, warranty: ", row=row, rows=rows, is_subject=True)
        for row in rows
    ]
    assert verdicts(cells) == [True, False]


@pytest.mark.parametrize(
    ("row", "holds"),
    [("Grant Aerona", True), ("Mitsubishi Ecodan", False), ("Grant Aerona 9000", False)],
)
def test_a_judges_quote_need_not_name_the_row(verdicts, absent_small_models, row, holds):
    rows = (row, "Mitsubishi Ecodan" if "Aerona" in row else "Grant Aerona")
    cell = Written("Lasts five years", (6,), frame=f"{row}, cover: ", row=row, rows=rows)
    assert verdicts([cell], "The warranty lasts five years", absent_small_models) == [holds]
