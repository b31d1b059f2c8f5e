"""Memory skips a page for weeks after a lasting failure, so no passing one may be taken for it."""

import pytest

from tests.fakes.server import Reply
from tests.reading.samples import blank_scan, file_of, picture_of, simple_pdf
from utils.control import Control
from utils.errors import LastingReadError, ReadError


def page(body, title="Lamps"):
    return Reply(f"<html><title>{title}</title><body>{body}</body></html>")


LASTING = {
    **{str(status): Reply("no", status) for status in (401, 403, 404, 410, 451)},
    "redirects more": Reply("", 302, {"Location": "/page"}),
    "not an http": Reply("", 302, {"Location": "gopher:lamps"}),
    "paywall": page("<p>The lamp was lit at dusk.</p><p>Subscribe to continue reading.</p>"),
    "cookie notice": page("<p>We use cookies.</p>"),
    "error page": page("<p>Try our search.</p>", "Page not found"),
    "with an error": page("<p>Sorry, the page you are looking for does not exist.</p>"),
    "an icon": Reply(file_of(picture_of("", (32, 32)))),
    "binary": Reply(bytes(range(256)) * 20),
    "no text": Reply(blank_scan()),
}
PASSING = {
    **{str(status): Reply("no", status) for status in (408, 429, 500, 503)},
    "check for robots": Reply("no", 403, {"cf-mitigated": "challenge"}),
    "robots": page("<p>Checking your browser before you go on.</p>"),
    "error page": page("<p>We will be back soon.</p>", "Service unavailable"),
    "with an error": page("<p>You don't have permission to access this server.</p>"),
    "JavaScript": page("<div id=app></div><script src=app.js></script>"),
    "empty": Reply(""),
    "broke before": Reply("half", headers={"Content-Length": "99"}),
    "incomplete": Reply(simple_pdf("The lamp was lit at dusk.")[:300]),
}


def lasts(reader, url, cause):
    with pytest.raises(ReadError, match=cause) as raised:
        reader.read(url, Control())
    return isinstance(raised.value, LastingReadError)


@pytest.mark.parametrize("cause", LASTING)
def test_what_would_fail_again_is_lasting(shared_reader, serve, cause):
    assert lasts(shared_reader, serve({"/page": LASTING[cause]}).url + "/page", cause)


@pytest.mark.parametrize("cause", PASSING)
def test_what_may_pass_is_not(shared_reader, serve, cause):
    assert not lasts(shared_reader, serve({"/page": PASSING[cause]}).url + "/page", cause)


def test_a_ban_in_robots_txt_lasts_but_a_failing_one_or_a_dead_site_does_not(shared_reader, serve):
    banning = serve({"/robots.txt": Reply("User-agent: *\nDisallow: /")})
    failing, dead = serve({"/robots.txt": Reply("", 503)}), serve()
    dead.close()
    assert lasts(shared_reader, banning.url, "does not allow")
    assert not lasts(shared_reader, failing.url, "503")
    assert not lasts(shared_reader, dead.url, "could not be reached")
