"""Logs that have their report only as Markdown, and logs whose tree is damaged."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.export import reports, stress
from tools.records.log_store import LogStore, read_log
from tools.records.markdown import Markdown
from tools.records.migration import tree_of
from tools.records.report import Cite, References, Sentence, Table, Text, spans_in
from utils.errors import StoreError

STORED = Path(__file__).parents[1] / "continuity" / "format_1"
FINISHED = STORED / "research_logs" / "research_20261225_122440.json"


def drawn(log, tree):
    return Markdown(log.claims, log.sources, tree.language).report(tree)


def claims_in(tree):
    spans = spans_in(block for section in tree.sections for block in section.blocks)
    return [span.claim for span in spans if isinstance(span, Sentence)]


@pytest.mark.parametrize("path", [FINISHED, reports.RELEASED])
def test_a_released_log_is_drawn_as_it_was_saved_but_for_the_imprint(path):
    log = read_log(path)
    assert log.report == read_log(path, migrate=False).report
    assert claims_in(log.tree) == list(range(len(log.claims)))
    assert re.sub(r"127\.0\.0\.\d(:\d+)?, undated\. ", "", drawn(log, log.tree)) == log.report


def test_roles_come_from_the_headings():
    roles = "summary findings analysis theme papers limitations references methods"
    assert [section.role for section in reports.released().tree.sections] == roles.split()


def test_a_run_without_a_report_gets_no_tree_and_a_list_needs_none():
    assert [bool(log.tree) for log in LogStore(STORED).all(pytest.fail)] == [False, True]
    assert not any(log.tree for log in LogStore(STORED).all(pytest.fail, migrate=False))


def test_the_parser_is_imported_only_when_it_is_needed():
    code = "import sys, tools.records.log_store; print('markdown_it' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


@pytest.mark.parametrize("make", [reports.lighthouses, reports.hostile, stress.wordy, stress.large])
def test_every_kind_of_sentence_is_found_in_any_language(make):
    log = make()
    tree = tree_of(log)
    assert claims_in(tree) == claims_in(log.tree)
    assert [each.role for each in tree.sections] == [each.role for each in log.tree.sections]
    assert drawn(log, tree) == log.report


def test_an_edited_report_loses_no_text():
    log = reports.lighthouses()
    added = (
        "A notice [9] [2] (p. 4).\n\n## My notes\n\n3. [a](b) <i>\n   - under\n\n> So\nit is\n\n"
    )
    log.report = log.report.replace("## ", f"{added}## ", 1).replace("gathers", "collects")
    tree = tree_of(log)
    assert [(s.role, s.heading) for s in tree.sections[:2]] == [
        ("other", ""),
        ("other", "My notes"),
    ]
    assert Cite(source=2) in tree.sections[0].blocks[0].line
    assert claims_in(tree) == list(range(1, len(log.claims)))
    shown = drawn(log, tree).replace("\\", "")
    for text in ("A notice [9] [2] (p. 4).", "3. [a](b) <i> under", "> So it is", "beam. [1] LED"):
        assert text in shown


@pytest.mark.parametrize(
    "report", [" ", "Words.", "---", "# Title", "#\n\n-\n\n```\n```\n\n| a |\n|-|"]
)
def test_any_report_opens(report):
    log = reports.lighthouses()
    log.report = report
    assert drawn(log, tree_of(log)).startswith("# ")


CELL = (Text(text="a"),)


@pytest.mark.parametrize(
    ("block", "fault"),
    [
        (reports.paragraph(Sentence(claim=1)), "not among its claims"),
        (reports.items(Sentence(claim=-1)), "not among its claims"),
        (reports.table(["On"], [Cite(source=2)]), "not among its sources"),
        (References(sources=(1, 0)), "not among its sources"),
        (Table(header=(CELL, CELL), rows=((CELL,),)), "rows do not match"),
        (Table(header=(), rows=()), "rows do not match"),
        (None, "not among its claims"),
    ],
)
def test_a_tree_that_cannot_be_drawn_is_damaged(home, block, fault):
    log, store = reports.one_fact(), LogStore(home)
    assert read_log(store.save(log)) == log
    change = (
        {"sections": (reports.theme("", block),)} if block else {"footer": ((Sentence(claim=5),),)}
    )
    log.tree = log.tree.model_copy(update=change)
    with pytest.raises(StoreError, match=f"is damaged: .*{fault}"):
        read_log(store.save(log))
