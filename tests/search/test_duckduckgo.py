import pytest

from tests.fakes import duckduckgo
from tests.fakes.searxng import result
from tests.fakes.server import Reply


def test_results_arrive_unchanged_and_without_advertisements(web):
    rows = [
        result("https://duckduckgo.com/y.js?ad=1", "Buy"),
        result("//duckduckgo.com/l/?uddg=https%3A%2F%2Fduckduckgo.com%2Fy.js%3Fad%3D2", "Buy"),
        result("https://a.example/C%23%20guide", "List<T> in C#", "x < 3 and y > 4, café"),
        result("//duckduckgo.com/l/?uddg=https%3A%2F%2Fb.example%2F%3Fid%3D1&rut=9", "Wrapped"),
    ]
    hits = web(None, duckduckgo.routes(rows), use_searxng=False).search().hits
    assert [(hit.info.url, hit.info.title, hit.snippet) for hit in hits] == [
        ("https://a.example/C%23%20guide", "List<T> in C#", "x < 3 and y > 4, café"),
        ("https://b.example/?id=1", "Wrapped", ""),
    ]


def test_bangs_are_plain_words(web):
    world = web(use_searxng=False)
    world.search("\\owls !g w! 猫")
    assert duckduckgo.queries(world.duckduckgo) == ["owls g w 猫"]


def test_no_hits_is_an_answer(web):
    found = web(None, duckduckgo.routes(), use_searxng=False).search()
    assert (found.hits, found.failures, found.answered) == ((), (), True)


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (duckduckgo.BLOCKED, "bot check"),
        (Reply(duckduckgo.CHALLENGE), "bot check"),
        (Reply("", 403), "HTTP 403"),
        (Reply(""), "no list of results"),
        (Reply("<p>Log in to the hotel network</p>"), "no list of results"),
        (Reply("", 302, {"Location": "/other"}), "not followed"),
        (Reply(b" " * 10_000_001), "more than 10,000,000 bytes"),
    ],
)
def test_anything_else_is_a_failure_after_one_request(web, reply, reason):
    world = web(None, {"*": reply}, use_searxng=False)
    found = world.search()
    assert not found.answered and reason in found.failures[0].reason
    assert len(world.duckduckgo.requests) == 1


def test_a_block_is_not_knocked_on_again(web):
    world = web(None, {"*": duckduckgo.BLOCKED}, use_searxng=False)
    assert world.search() == world.search()
    assert len(world.duckduckgo.requests) == 1


def test_a_result_about_bot_checks_is_no_bot_check(web):
    rows = [result("https://a.example/", 'id="challenge-form"', '<div class="anomaly-modal">')]
    assert len(web(None, duckduckgo.routes(rows), use_searxng=False).search().hits) == 1


def test_a_reply_that_breaks_off_is_asked_for_again(web):
    cut = Reply(b"<html>", headers={"Content-Length": "999"})
    replies = iter([cut, duckduckgo.page([result("https://a.example/")])])
    assert web(None, {"*": lambda request: next(replies)}, use_searxng=False).search().hits
