"""A stand-in for DuckDuckGo's HTML pages: `serve(duckduckgo.routes([result(url, title, text)]))`.

Set search.endpoints to `{"duckduckgo": server.url}`. ddgs connects from Rust, past the suite's
socket guard, so every test must either do that or leave duckduckgo out of search.providers.
The pages are made up, in the shape that ddgs parses. `result` is the one of the SearXNG stand-in.
"""

from html import escape
from urllib.parse import parse_qs

from tests.fakes.server import Reply

PATH = "/html/"
CHALLENGE = '<html><body><form id="challenge-form">Select all ducks</form></body></html>'
BLOCKED = Reply(CHALLENGE, 202)


def page(results=()):
    rows = [
        '<div class="result web-result"><div class="links_main result__body">'
        f'<h2><a class="result__a" href="{escape(row["url"])}">{escape(row["title"])}</a></h2>'
        f'<a class="result__snippet" href="{escape(row["url"])}">{escape(row["content"])}</a>'
        "</div></div>"
        for row in results
    ]
    nothing = '<div class="result__body"><div class="no-results">No results.</div></div>'
    return Reply(f'<html><body><div id="links">{"".join(rows) or nothing}</div></body></html>')


def routes(results=()):
    """`results` is a list, or a function from the query's text to one."""
    return {PATH: lambda request: page(results(_text(request)) if callable(results) else results)}


def queries(server):
    """The text of each search that a server was asked for."""
    return [_text(request) for request in server.asked(PATH)]


def _text(request):
    return parse_qs(request.body.decode())["q"][0]
