"""A page changes its rule from 60% to 40% after it has been remembered."""

import sqlite3
from contextlib import closing
from datetime import date, timedelta

import pytest

from tests.continuity.test_remembering import age
from tests.fakes.server import Reply
from tests.research.web import html
from tools.answer.quick_search import QuickSearch
from tools.definitions import SearchArgs
from tools.search.query import Scope
from utils.control import Control

QUESTION = "What share of the reed beds at Velmar marsh may be cut?"
THEN = "Tue, 03 Mar 2009 10:00:00 GMT"
READ_ON = (date.today() - timedelta(days=2)).isoformat()


def rule(percent):
    text = f"The share of the reed beds at Velmar marsh that may be cut is {percent}% each winter."
    return {"Cutting reed at Velmar marsh": [text]}


class Site:
    """It answers conditional requests if it has `headers`, and notes each status that it sends."""

    def __init__(self, desk, headers):
        self.percent, self.headers, self.sent = 60, headers, []
        self.url = desk.web.add("/rule", rule(60), self.answer)

    def answer(self, request):
        asked = {request.headers["If-None-Match"], request.headers["If-Modified-Since"]}
        reply = Reply("", 304) if asked & {*self.headers.values()} else html(rule(self.percent))
        reply.headers = self.headers
        self.sent.append(reply.status)
        return reply


@pytest.fixture(params=["found by a search", "recalled"])
def later(request, desk, home):
    """Have a first run read the site, and let two days pass."""
    if request.param == "recalled":
        desk.small = request.getfixturevalue("models")

    def remember(headers=()):
        desk.ttl, site = 3600, Site(desk, dict(headers))
        assert "60%" in desk.research(QUESTION, depth=1).report
        age(home, days=2)
        return site

    return remember


@pytest.mark.parametrize("headers", [{"ETag": '"one"'}, {}])
def test_the_new_text_replaces_the_old_everywhere(desk, later, home, headers):
    site = later(headers)
    site.percent, site.headers = 40, dict.fromkeys(headers, '"two"')
    for _ in range(2):
        log = desk.research(QUESTION, depth=1)
        assert "40%" in log.report
        assert "60%" not in log.model_dump_json()
    assert site.sent == [200, 200]
    with closing(sqlite3.connect(home / "documents.sqlite3")) as database:
        assert not database.execute("SELECT * FROM documents WHERE instr(blocks, '60%')").fetchall()
    if log.recalled.sources:
        recalled = desk.parts().memory.recall(QUESTION, 20).passages
        assert [p.text[-16:] for p in recalled if p.url == site.url] == ["40% each winter."]


@pytest.mark.parametrize("headers", [{"ETag": '"one"'}, {"Last-Modified": THEN}])
def test_an_unchanged_page_is_not_downloaded_and_is_then_fresh_again(desk, later, headers):
    site = later(headers)
    for _ in range(2):
        log = desk.research(QUESTION, depth=1)
        assert "60%" in log.report
        assert "as read on" not in log.report
    assert site.sent == [200, 304]


@pytest.mark.parametrize("status", [503, 403])
def test_a_copy_that_its_site_cannot_confirm_says_when_it_was_read(desk, later, status):
    desk.web.replies[later().url] = Reply("No", status)
    for _ in range(2):
        report = desk.research(QUESTION, depth=1).report
        assert "60%" in report
        assert f"as read on {READ_ON}" in report
        assert f"did not confirm it. The site answered {status}" in report


@pytest.mark.parametrize("reply", [Reply("No", 404), Reply("No", 410), html({"Not found": ["No"]})])
def test_a_page_that_is_gone_is_not_cited(desk, later, reply):
    url = later().url
    desk.web.replies[url] = reply
    log = desk.research(QUESTION, depth=1)
    assert "60%" not in log.report
    assert [failure.target for failure in log.failures if failure.stage == "read"] == [url]
    assert desk.parts().memory.document_at(url) is None


def test_a_chat_answer_checks_too(desk, later):
    later().percent = 40
    search = QuickSearch(desk.parts(), QUESTION, Scope(), Control())
    assert "60%" not in search.search(SearchArgs(query=QUESTION), 2000)
    assert "40%" in search.answer("").markdown


def test_a_follow_up_tells_the_age_of_its_pages(desk, later):
    later()
    assert f"as read on {READ_ON}" in desk.revise("rewrite it").report


def test_conditions_go_to_the_page_alone(serve, shared_reader):
    site = serve({"/rule": Reply(html(rule(60)).body, headers={"Last-Modified": THEN})})
    copy = shared_reader.read(f"{site.url}/rule", Control())
    moved = serve({"/rule": html(rule(40))})
    site.routes["/rule"] = Reply("", 301, {"Location": f"{moved.url}/rule"})
    assert "40%" in shared_reader.read(copy.info.url, Control(), copy).text
    assert site.requests[-1].headers["If-Modified-Since"] == THEN
    asked = {request.path: request.headers["If-Modified-Since"] for request in moved.requests}
    assert asked == {"/robots.txt": None, "/rule": None}


def test_what_an_older_reader_left_is_read_anew_however_fresh(desk, home):
    desk.ttl, site = 3600, Site(desk, {"ETag": '"one"'})
    desk.research(QUESTION, depth=1)
    with closing(sqlite3.connect(home / "documents.sqlite3")) as database, database:
        database.execute("UPDATE readings SET info = json_remove(info, '$.reader')")
        database.execute("UPDATE documents SET blocks = replace(blocks, '60%', '460%')")
    for _ in range(2):
        assert " 60%" in desk.research(QUESTION, depth=1).report
    assert site.sent == [200, 200]
