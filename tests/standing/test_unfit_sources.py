"""Pages that are too old or retracted, in each place where a source can be evidence."""

from datetime import date
from pathlib import Path

import pytest

from tests.fakes.server import Reply
from tests.research.web import html
from tools.answer.quick_search import QuickSearch
from tools.definitions import SearchArgs
from tools.drafts.check import check_text
from tools.search.query import Scope
from utils.control import Control

PARKING = "What is the parking fee at Velmar marsh?"
TEA = "Does reed tea lower blood pressure at Velmar marsh?"
CLAIM = "Reed tea lowered blood pressure by 19 percent in the wardens of Velmar marsh."
WARNED = "RETRACTED: Reed tea and blood pressure at Velmar marsh"


def add_case(desk, name, listed_as):
    page = Reply(Path(__file__).with_name(name).read_text())
    return desk.web.add(f"/{name}", {listed_as: []}, page)


def add_fee(desk, *dateline):
    fee = "The parking fee at Velmar marsh is 5 euros a day for every car."
    return desk.web.add("/fees", {"Fees at Velmar marsh": [*dateline, fee]})


def quick_answer(desk, question, scope):
    search = QuickSearch(desk.parts(), question, scope, Control())
    shown = search.search(SearchArgs(query=question), 2000)
    return shown + search.answer("").markdown


@pytest.mark.parametrize("since", ["2024", "2009-03-04"])
def test_since_leaves_out_a_page_that_proves_older_even_if_it_is_remembered(desk, since):
    desk.ttl = 3600
    old = add_case(desk, "old-undated.html", PARKING)
    add_fee(desk, "Updated 5 May 2024")
    read = desk.research(PARKING, depth=1).sources
    assert [source.date for source in read if source.url == old] == ["2009-03-03"]
    log = desk.research(PARKING, depth=1, since=since)
    assert "5 euros" in log.report
    assert "2 euros" not in log.report
    assert "may be older" not in log.report
    assert [f.target for f in log.failures if "date is outside" in f.reason] == [old]
    answer = quick_answer(desk, PARKING, Scope(since=date(2024, 1, 1)))
    assert "5 euros" in answer
    assert "2 euros" not in answer


def test_an_undated_page_does_not_pass_since_in_silence(desk):
    add_fee(desk)
    report = desk.research(PARKING, depth=1, since="2024").report
    assert "may be older: “Fees at Velmar marsh”" in report
    assert ", undated." in report
    answer = quick_answer(desk, PARKING, Scope(since=date(2024, 1, 1)))
    assert ", undated." in answer
    assert "may be older: “Fees at Velmar marsh”" in answer


def test_the_model_of_a_short_answer_sees_todays_date_and_the_pages(desk):
    add_fee(desk, "Updated 5 May 2024")
    search = QuickSearch(desk.parts(), PARKING, Scope(), Control())
    rule, passage = search.search(SearchArgs(query=PARKING), 2000).split("\n[1] ")
    assert f"Today is {date.today().year}-" in rule
    assert "2024" in passage.splitlines()[0]


def test_a_retracted_page_backs_nothing(desk):
    url = add_case(desk, "retracted.html", TEA)
    other = "No trial has shown that reed tea can lower blood pressure at Velmar marsh."
    desk.web.add("/tea", {"Reed tea": [other]})
    for _ in ("read", "remembered"):
        report = desk.research(TEA, depth=1).report
        assert "19 percent" not in report
        assert f"Retracted, and not used: “{WARNED}”" in report
    answer = quick_answer(desk, TEA, Scope())
    assert "19 percent" not in answer
    assert f"Retracted, and not used: “{WARNED}”" in answer
    (claim,) = check_text(desk.parts(), f"{CLAIM} [1]\n\n[1] {url}", Control()).claims
    assert claim.verdict == "unconfirmed"
    assert claim.reason == f"{url} has been retracted, so it backs nothing."


def test_a_remembered_page_that_gains_a_warning_is_no_longer_evidence(desk):
    url = desk.web.add("/tea", {WARNED.removeprefix("RETRACTED: "): [CLAIM]})
    assert CLAIM in desk.research(TEA, depth=1).report
    desk.web.replies[url] = html({WARNED: [CLAIM]})
    log = desk.research(TEA, depth=1)
    assert [source.url for source in log.sources if source.retracted] == [url]
    assert "19 percent" not in log.report
