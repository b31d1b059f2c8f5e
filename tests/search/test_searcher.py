from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.fakes import duckduckgo, searxng
from tests.fakes.searxng import result
from tests.fakes.server import Reply
from tools.search.query import Query
from utils.control import Control
from utils.errors import Cancelled


def test_duckduckgo_is_left_alone_while_searxng_works(web):
    world = web(searxng.routes([result("https://a.example/x", "Owls", "They hoot")]))
    found = world.search()
    assert [(h.info.url, h.info.title, h.snippet, h.provider) for h in found.hits] == [
        ("https://a.example/x", "Owls", "They hoot", "searxng")
    ]
    assert found.answered
    assert not (found.failures or world.warnings or world.duckduckgo.requests)


def test_finding_nothing_is_an_answer(web):
    world = web()
    found = world.search()
    assert (found.hits, found.failures, found.answered) == ((), (), True)
    assert not world.duckduckgo.requests


@pytest.mark.parametrize(
    ("reply", "reason", "cure"),
    [
        (searxng.JSON_DISABLED, "HTTP 403", "search.formats"),
        (searxng.RATE_LIMITED, "HTTP 429", "pass_ip"),
        (searxng.reply(failed=["bing"]), "any engine: bing (CAPTCHA)", "search.searxng_engines"),
        (Reply("<html>Welcome</html>"), "JSON", "search.searxng_url"),
        (Reply({"status": "ok"}), "no list of results", "search.searxng_url"),
        (Reply({"error": "Invalid value"}, 400), "Invalid value", "search.searxng_url"),
        (Reply("", 301, {"Location": "/elsewhere"}), "not followed", "redirects to"),
        (Reply("", 503, {"Retry-After": "600"}), "HTTP 503", "docker logs"),
    ],
)
def test_each_fault_falls_back_and_is_explained_once(web, reply, reason, cure):
    world = web({"/search": reply})
    with ThreadPoolExecutor(4) as pool:
        for found in pool.map(world.search, ["a", "b", "c", "d"]):
            assert found.answered
            assert [hit.provider for hit in found.hits] == ["duckduckgo"]
            [failure] = found.failures
            assert (failure.stage, failure.target) == ("search", "SearXNG")
            assert reason in failure.reason
    [warning] = world.warnings
    assert reason in warning and cure in warning and "Trying DuckDuckGo" in warning


def test_a_stopped_searxng_gets_a_docker_command_and_its_password_stays_out(web, closed_url):
    world = web(searxng_url=closed_url.replace("//", "//me:hunter2@"))
    found = world.search()
    assert found.failures[0].reason == f"SearXNG at {closed_url} could not be reached."
    assert f"-p {closed_url.removeprefix('http://')}:8080" in world.warnings[0]
    assert "hunter2" not in world.warnings[0]


def test_all_failing_is_no_answer(web, closed_url):
    found = web(searxng_url=closed_url, endpoints={"duckduckgo": closed_url}).search()
    assert not found.answered
    assert [failure.target for failure in found.failures] == ["SearXNG", "DuckDuckGo"]
    assert all("could not be reached" in failure.reason for failure in found.failures)


def test_only_the_named_providers_are_contacted(web):
    world = web({"/search": searxng.JSON_DISABLED}, providers=["searxng"])
    assert not world.search().answered
    assert [row[0] for row in world.searcher.probe(Control())] == ["SearXNG"]
    assert not world.duckduckgo.requests
    assert "DuckDuckGo" not in world.warnings[0]


@pytest.mark.parametrize("settings", [{"use_searxng": False}, {"providers": ["duckduckgo"]}])
def test_searxng_can_be_switched_off(web, settings):
    world = web(**settings)
    assert world.search().hits[0].provider == "duckduckgo"
    assert not (world.searxng.requests or world.warnings)


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"providers": []}, "names none"),
        ({"providers": ["crossref"]}, "names crossref"),
        ({"providers": ["searxng"], "use_searxng": False}, "use_searxng is false"),
    ],
)
def test_settings_that_leave_no_provider_are_named(web, settings, said):
    world = web(**settings)
    for found in (world.search(), world.search()):
        assert not found.answered and said in found.failures[0].reason
    assert len(world.warnings) == 1
    assert world.searcher.probe(Control()) == [("Web search", False, world.warnings[0])]
    assert not (world.searxng.requests or world.duckduckgo.requests)


@pytest.mark.parametrize("text", ["", " \n", "!! :", "\x1b[31m"])
def test_a_query_without_words_is_not_sent(web, text):
    world = web()
    assert "no words" in world.search(text).failures[0].reason
    assert not world.searxng.requests


def test_a_cancelled_search_does_not_fall_back(web):
    control = Control()
    world = web({"/search": lambda request: control.cancel() or searxng.JSON_DISABLED})
    with pytest.raises(Cancelled):
        world.searcher.search(Query("owls"), control)
    assert not (world.duckduckgo.requests or world.warnings)


def test_the_probe_reports_each_provider(web):
    world = web({"/search": searxng.JSON_DISABLED}, duckduckgo.routes([result("http://a.example")]))
    first, second = world.searcher.probe(Control())
    assert first[:2] == ("SearXNG", False) and "search.formats" in first[2]
    assert second[:2] == ("DuckDuckGo", True) and "1 hit." in second[2]
    assert not world.warnings
