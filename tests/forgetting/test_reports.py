"""Every shape of report stays sound, and keeps all else, when one of its sources is forgotten."""

import json

import pytest

from tests.export import reports
from tools.export.formats import format_named, render
from tools.forgetting.logs import without_sources
from tools.forgetting.traces import Target, Traces
from tools.records.log_store import read_log


def without(log, url, text=""):
    return without_sources(log, Traces(Target(url), {url: text}), lambda source: "", set())


@pytest.mark.parametrize("make", ["released", "lighthouses", "manual", "one_fact", "hostile"])
def test_any_source_can_go(make, logs):
    log = getattr(reports, make)()
    for source in log.sources:
        left = read_log(logs.save(without(log, source.url)))
        assert json.dumps(source.url, ensure_ascii=False) not in left.model_dump_json()
        assert without(left, source.url) == left
        for claim in left.claims:
            [old, *_] = (each for each in log.claims if each.text == claim.text)
            cited = {log.sources[citation.source - 1].url for citation in old.citations}
            assert {left.sources[c.source - 1].url for c in claim.citations} <= cited - {source.url}
        for name in ("html", "docx", "pptx", "xlsx") if left.report else ():
            render(left, format_named(name))


def test_a_paper_takes_its_row_its_finding_and_what_was_inferred_from_it():
    left = without(reports.lighthouses(), "https://lamps.example/range.pdf")
    assert [claim.text[:12] for claim in left.claims] == ["A lens gathe", "The lamp was"]
    assert not any(word in left.model_dump_json() for word in ("LED", "Example 2021", "Survey"))


@pytest.mark.parametrize(("text", "stays"), [("It is lit at night.", True), ("Ask Night.", False)])
def test_a_heading_over_other_sources_goes_for_a_name_alone(text, stays):
    left = without(reports.lighthouses(), "https://lamps.example/lenses", text)
    assert ("### At night" in left.report) == stays


def test_code_goes_with_its_source():
    log = reports.manual()
    left = without(log, "https://lamps.example/flash")
    assert "def flash" not in left.report and "From" not in left.report
    assert left.claims == log.claims


def test_a_longer_address_or_path_is_another():
    texts = {"https://a.test/x": "", "file:///my/notes/a.md": ""}
    traces = Traces(Target("/my/notes"), texts)
    others = "https://a.test/xy https://a.test/x/y https://a.test/x?p=2 /my/notes2 /not/my/notes"
    assert traces.unnamed(others) == others
    assert traces.unnamed("See https://a.test/x, and /my/notes/b.md.") == (
        "See (forgotten), and (forgotten)."
    )
