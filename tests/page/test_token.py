"""Getting in."""

import pytest
from playwright.sync_api import expect

from tests.fakes.server import Reply

pytestmark = pytest.mark.live


def press(page, name):
    page.get_by_role("button", name=name, exact=True).press("Enter")


def test_the_printed_address_opens_the_page_and_no_other_port_gets_the_token(site, page, serve):
    api, neighbour = site.open(), serve({"/": Reply("Another program")})
    page.goto(api.page)
    expect(page.get_by_label("Question or topic")).to_be_focused()
    assert page.url == f"{api.url}/"
    page.reload()
    expect(page.get_by_label("Question or topic")).to_be_focused()
    page.goto(neighbour.url)
    assert api.token not in str(neighbour.requests[0].headers)
    assert page.evaluate("localStorage.length") == 0


@pytest.mark.parametrize(
    ("path", "heading"), [("/#/history", "History"), ("/docs", "Footnote API")]
)
def test_without_the_token_a_page_says_what_to_do(site, page, path, heading):
    api = site.open()
    page.goto(api.url + path)
    expect(page.get_by_role("heading")).to_have_text("This server needs its token")
    expect(page.get_by_role("main")).to_contain_text(".secrets/token")
    page.get_by_label("Token").fill("wröng")
    press(page, "Open")
    expect(page.get_by_role("alert")).to_contain_text("is not the server's")
    page.get_by_label("Token").fill(api.page)
    press(page, "Open")
    expect(page.get_by_role("heading", level=1)).to_have_text(heading)
