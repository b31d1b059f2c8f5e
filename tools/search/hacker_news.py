"""Hacker News discussions, searched and read through Algolia's API."""

import re
from calendar import timegm
from collections.abc import Iterator
from itertools import islice
from typing import Any

from tools.records.source import Block, Document, Hit, SourceInfo
from tools.search.cures import hosted_cure
from tools.search.keywords import keyword_queries
from tools.search.papers.record import text_at
from tools.search.provider import Answer
from tools.search.query import Query, Scope
from tools.search.replies import day_at, objects, results, without_html, year_at
from utils.control import Control
from utils.http import Reply, Request, ServiceFault
from utils.service_client import Service, ServiceClient
from utils.text import one_line, printable

HOST = "news.ycombinator.com"

_MOST_HITS = 100
_MOST_BLOCKS = 1000
_DAY_SECONDS = 86_400
_ITEM = re.compile(rf"https?://{re.escape(HOST)}/item\?id=([0-9]+)(?:[&#].*)?")
_CODE = re.compile(r"<pre>(.*?)(?:</pre>|$)", re.DOTALL)


class HackerNews:
    """A hit is a story or a comment, cited by its own address and not by what it links to."""

    def __init__(self, client: ServiceClient) -> None:
        url = "https://hn.algolia.com/api/v1"
        self.service = Service("hacker_news", "Hacker News", url, gap=0.4)
        self._client = client

    def search(self, query: Query, control: Control) -> Answer:
        """Search stories and comments."""
        params = {"tags": "(story,comment)", "hitsPerPage": str(min(query.limit, _MOST_HITS))}
        if dates := ",".join(_date_filters(query.scope)):
            params["numericFilters"] = dates
        for words in keyword_queries(query.text):
            request = Request("/search", params={"query": words, **params})
            if hits := self._client.call(self.service, request, _hits, control):
                return Answer(hits)
        return Answer(())

    def read(self, url: str, control: Control) -> Document | None:
        """An item and the replies to it. None if this is no item's address. Raises ServiceFault.

        A comment has no title here: only a search names its story.
        """
        if not (item := _ITEM.fullmatch(url)):
            return None
        thread = self._client.call(self.service, Request(f"/items/{item[1]}"), _thread, control)
        blocks = tuple(islice(_blocks(thread), _MOST_BLOCKS + 1))
        return Document(_info(item[1], thread), blocks[:_MOST_BLOCKS], len(blocks) > _MOST_BLOCKS)

    def cure(self, fault: ServiceFault) -> str:
        """What the user can do about a fault."""
        return hosted_cure(fault)


def _date_filters(scope: Scope) -> Iterator[str]:
    if scope.since:
        yield f"created_at_i>={timegm(scope.since.timetuple())}"
    if scope.until:
        yield f"created_at_i<{timegm(scope.until.timetuple()) + _DAY_SECONDS}"


def _hits(reply: Reply) -> tuple[Hit, ...]:
    hits = []
    for row in results(reply.json_object().get("hits")):
        number = text_at(row, "objectID")
        text = without_html(text_at(row, "comment_text") or text_at(row, "story_text"))
        # A bare link that nobody answered leaves nothing to read.
        if number.isdecimal() and (text or row.get("num_comments") != 0):
            hits.append(Hit(_info(number, row), text, "hacker_news"))
    return tuple(hits)


def _thread(reply: Reply) -> dict[str, Any]:
    thread = reply.json_object()
    if "id" not in thread:
        raise ServiceFault("bad_reply", "answered with JSON that holds no thread")
    return thread


def _info(number: str, item: dict[str, Any]) -> SourceInfo:
    story = text_at(item, "story_title")
    author = one_line(text_at(item, "author"))
    return SourceInfo(
        url=f"https://{HOST}/item?id={number}",
        title=one_line(text_at(item, "title") or (story and f"Comment on “{story}”")),
        authors=[author] if author else [],
        year=year_at(item, "created_at"),
        date=day_at(item, "created_at"),
        venue="Hacker News",
        kind="discussion",
    )


def _blocks(thread: dict[str, Any]) -> Iterator[Block]:
    """Each post under its writer's name, so that no passage mixes two voices."""
    waiting = [thread]
    while waiting:
        item = waiting.pop()
        waiting += reversed(objects(item.get("children")))
        kind = "Comment" if item.get("type") == "comment" else "Post"
        headings = (f"{kind} by {one_line(text_at(item, 'author')) or 'an unknown user'}",)
        for place, part in enumerate(_CODE.split(text_at(item, "text"))):
            text = without_html(part)
            if place % 2 == 0:
                paragraphs = filter(None, map(one_line, text.split("\n\n")))
                yield from (Block(paragraph, headings=headings) for paragraph in paragraphs)
            elif code := printable(text).strip("\n").rstrip():
                yield Block(code, "code", headings)
