"""Whole runs without a model: rounds, limits, endings and the log."""

import json
import re
import time

import pytest

from tests.fakes import searxng
from tests.fakes.server import Reply
from tests.research.web import HEIGHT, PAGES, TOPIC, html, text_of
from tools.records.events import RoundEvaluated, RoundPlanned, RunEnded, RunStarted, SourceRead
from utils.control import Control


def saved(home, log):
    return json.loads((home / "research_logs" / f"{log.id}.json").read_text("utf-8"))


def test_a_report_has_its_parts_and_cites_only_what_was_read(run, web, home):
    log = run(depth=1)
    assert log.status == "complete"
    headings = re.findall(r"(?m)^## (.*)", log.report)
    assert headings[:2] == ["Executive summary", "Key findings"]
    assert headings[-2:] == ["Limitations and open questions", "References"]
    urls = {source.n: source.url for source in log.sources}
    listed = dict(re.findall(r"(?m)^- \[(\d+)\] .*<(http[^>]+)>", log.report))
    cited = {citation.source for claim in log.claims for citation in claim.citations}
    assert listed == {str(n): urls[n] for n in range(1, len(cited) + 1)}
    for claim in log.claims:
        for citation in claim.citations:
            assert citation.quote in text_of(web.pages[urls[citation.source]])
    assert HEIGHT in log.report
    assert "Rye" not in log.report
    assert len({claim.text for claim in log.claims}) == len(log.claims)
    assert saved(home, log)["report"] == log.report
    assert (home / "research_logs" / f"{log.id}.md").read_text("utf-8") == log.report


def test_the_log_has_the_promised_fields(run, web, home):
    document = saved(home, run(depth=1))
    assert document["format_version"] == 1
    assert re.fullmatch(r"research_\d{8}_\d{6}", document["id"])
    promised = {
        "findings": {"query", "depth", "content"},
        "rounds": {"plan", "queries", "new_sources", "quality_score", "reasoning", "gaps"},
        "sources": {"n", "url", "title"},
        "claims": {"text", "verdict", "citations"},
        "failures": {"stage", "target", "reason"},
    }
    for name, fields in promised.items():
        assert fields <= set(document[name][0])
    assert {"model_calls", "prompt_tokens", "output_tokens", "seconds"} <= set(document["usage"])
    assert [finding["depth"] for finding in document["findings"]] == [0] * len(
        document["rounds"][0]["queries"]
    )


def test_the_log_is_on_disk_while_the_run_goes_on(run, web, home):
    seen = []

    def look(event):
        if isinstance(event, RoundEvaluated):
            (path,) = home.glob("research_logs/*.json")
            seen.append(json.loads(path.read_text("utf-8")))

    log = run(depth=1, on=look)
    assert (seen[0]["status"], len(seen[0]["findings"])) == ("running", len(log.queries))


def test_events_are_numbered_and_frame_the_run(run, web):
    events = []
    log = run(depth=1, on=events.append)
    assert [event.number for event in events] == list(range(1, len(events) + 1))
    assert isinstance(events[0], RunStarted)
    assert isinstance(events[-1], RunEnded)
    assert {e.url for e in events if isinstance(e, SourceRead)} == {s.url for s in log.sources}


def test_later_rounds_never_repeat_a_query(run, web):
    log = run(depth=3, breadth=2, quality_threshold=1, mode="balanced")
    queries = [query for record in log.rounds for query in record.queries]
    assert len(log.rounds) == 3
    assert len(queries) == len(set(queries))
    assert [len(record.queries) for record in log.rounds[1:]] == [2, 2]
    assert set(web.queries) == set(queries)
    assert log.stop_reason == "The depth limit of 3 rounds was reached."


@pytest.mark.parametrize(
    ("arguments", "rounds", "reason"),
    [
        ({"quality_threshold": 0.1}, 1, "Stopped early: the quality score"),
        ({"quality_threshold": 0.1, "thorough": True}, 2, "reached the threshold 0.1 after 2"),
        ({"quality_threshold": 1}, 2, "Round 2 found nothing new"),
        ({"mode": "speed"}, 1, "Speed mode stops at the first evidence"),
        (
            {"mode": "balanced", "quality_threshold": 1, "breadth": 2},
            3,
            "Two rounds in a row found nothing new",
        ),
        (
            {"mode": "quality", "quality_threshold": 0.1, "breadth": 2},
            3,
            "Saturation after 3 rounds",
        ),
        ({"mode": "quality", "depth": 1}, 1, "The depth limit of 1 round"),
        ({"mode": "balanced", "limits": {"max_total_queries": 3}}, 2, "limit of 3 queries"),
        ({"quality_threshold": 1, "limits": {"max_indexed_sources": 2}}, 1, "limit of 2 sources"),
    ],
)
def test_a_run_says_why_it_stopped(run, web, arguments, rounds, reason):
    log = run(**arguments)
    assert reason in log.stop_reason
    assert len(log.rounds) == rounds
    limits = arguments.get("limits", {})
    assert len(log.findings) <= limits.get("max_total_queries", 30)
    assert len(log.sources) <= limits.get("max_indexed_sources", 100)


def test_a_question_without_evidence_gets_no_report_whatever_the_threshold(run, web, home):
    log = run("volcanic glass in the warm Pacific", quality_threshold=0)
    assert (log.status, log.report, log.claims) == ("no_evidence", "", [])
    assert {record.quality_score for record in log.rounds} == {0}
    assert saved(home, log)["status"] == "no_evidence"


def test_a_search_that_fails_is_not_one_that_found_nothing(run, bare_web):
    bare_web.search.routes["/search"] = searxng.JSON_DISABLED
    log = run()
    assert (log.status, len(log.rounds)) == ("failed", 1)
    assert log.stop_reason.startswith("Nothing could be reached: no search ran")


def test_pages_that_all_fail_are_blamed(run, bare_web):
    bare_web.add("/gone", PAGES["/overview"], Reply("Gone", 404))
    log = run()
    assert log.status == "failed"
    assert "none of the pages found could be read" in log.stop_reason


def test_a_slow_page_costs_one_round_its_time_and_is_named(run, web):
    run("rye bread", depth=1)  # The parsers have started.

    def slow(request):
        time.sleep(4)
        return html(PAGES["/counts"])

    url = web.add("/slow", {TOPIC: [TOPIC]}, slow)
    log = run(depth=1, limits={"timeout_per_iteration": 1.5})
    assert log.status == "complete"
    assert f"<{url}>): Not finished within the round's 1.5 seconds" in log.report


@pytest.mark.parametrize(("action", "status"), [("cancel", "stopped"), ("write_now", "complete")])
def test_the_user_can_end_a_run_and_the_work_is_kept(run, web, home, action, status):
    control = Control()

    def interrupt(event):
        if isinstance(event, RoundPlanned) and event.round == 2:
            getattr(control, action)()

    log = run(quality_threshold=1, on=interrupt, control=control)
    document = saved(home, log)
    assert document["status"] == status
    assert bool(document["report"]) == (status == "complete")
    assert len(document["sources"]) >= 4


def test_a_log_that_cannot_be_written_does_not_cost_the_report(run, web, home):
    (home / "research_logs").write_text("a file in the way")
    log = run(depth=1)
    assert HEIGHT in log.report
    assert "Not saved" in log.report
