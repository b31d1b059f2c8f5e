"""Which pages go to the browser. tests/live/test_browser.py runs the real one."""

import pytest

from tests.fakes.server import Reply
from tools.reading.parse import parse
from tools.reading.walls import NeedsBrowser
from utils.control import Control
from utils.errors import ReadError

APP = "<div id=app></div><script src=/app.js></script>"
NOTICE = "<noscript>Please enable JavaScript.</noscript>"


def page(body):
    return f"<!doctype html><title>Lamps</title><body>{body}"


@pytest.mark.parametrize("body", [APP, NOTICE + APP, f"<p>Loading…</p>{APP}"])
def test_an_empty_shell_needs_the_browser(body):
    with pytest.raises(NeedsBrowser):
        parse(page(body).encode(), "text/html", "http://site.test/")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (f"<p>Checking your browser before you go on.</p>{NOTICE}{APP}", "robots"),
        ("<script>window._cf_chl_opt = {}</script>", "robots"),
        (f"{NOTICE}<script src=//captcha-delivery.com/c.js></script>", "robots"),
        (f"<p>Subscribe to continue reading.</p>{NOTICE}{APP}", "paywall"),
        (
            '<script type="application/ld+json">{"@type": "Article", "isAccessibleForFree": false}'
            f"</script>{APP}",
            "paywall",
        ),
        ("<img src=lamp.png>", "no readable text"),
    ],
)
def test_a_wall_or_a_page_without_scripts_never_does(body, cause):
    with pytest.raises(ReadError, match=cause) as failure:
        parse(page(body).encode(), "text/html", "http://site.test/")
    assert not isinstance(failure.value, NeedsBrowser)


def test_without_the_extra_or_chromium_the_failure_gives_the_cure(
    shared_reader, serve, monkeypatch
):
    monkeypatch.setattr("tools.reading.browser.find_spec", lambda name: None)
    server = serve({"/": Reply(page(APP))})
    cure = r"needs JavaScript.*footnote\[browser\].*pip install playwright.*install chromium"
    with pytest.raises(ReadError, match=cure):
        shared_reader.read(server.url, Control())
    assert not server.asked("/app.js")
