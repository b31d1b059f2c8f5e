"""Answer a browser's requests through the downloader, so that all of its rules hold for them."""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from tools.reading.download import Download, Downloader
from tools.reading.limits import Limits
from utils.control import Control
from utils.encoding import as_text, charset_in
from utils.errors import LastingReadError, ReadError

if TYPE_CHECKING:
    from playwright.sync_api import Page, Route

_THREADS = 4
_NEEDED = ("script", "xhr", "fetch")


class Traffic:
    """The requests of one tab. Only scripts and their data are fetched, by GET, without cookies.

    All methods but `close` belong to the browser's thread. Cancelling `control` ends downloads.
    """

    def __init__(
        self, page: Download, downloader: Downloader, limits: Limits, control: Control
    ) -> None:
        self.url = page.url
        self._downloader = downloader
        self._limits = limits
        self._control = control
        self._threads = ThreadPoolExecutor(_THREADS, "browser-download")
        self._waiting: list[tuple[Route, Future[Download]]] = []
        self._next: Download | str | None = page
        self._opening: Download | None = None
        self._visited: set[str] = set()
        self._moves = 0
        self._requests = 0
        self._bytes = 0

    @property
    def is_leaving(self) -> bool:
        """Whether a script has sent the tab to another page."""
        return self._next is not None

    @property
    def has_moved(self) -> bool:
        """Whether the tab has left its first page."""
        return self._moves > 0

    def watch(self, tab: "Page") -> None:
        """Take over the requests of a tab, and of whatever it opens."""
        tab.context.route(lambda url: True, lambda route: self._take(route, tab))

    def next_page(self) -> Download | None:
        """The page that the tab should open now, if any. Raises ReadError."""
        page, self._next = self._next, None
        if isinstance(page, str):
            self._moves += 1
            if self._moves > self._limits.redirects:
                raise LastingReadError(
                    f"The address redirects more than {self._limits.redirects} times."
                )
            self._visited.add(page)
            page = self._downloader.get(page, self._control)
        if page:
            self.url, self._opening = page.url, page
        return page

    def answer(self) -> bool:
        """Hand over the downloads that have ended. False if none was under way."""
        busy = bool(self._waiting)
        for entry in [entry for entry in self._waiting if entry[1].done()]:
            self._waiting.remove(entry)
            route, download = entry
            try:
                self._hand_over(route, download.result())
            except ReadError:
                route.abort()  # The page copes as with any failed request, or stays empty.
        return busy

    def close(self) -> None:
        """Let the download threads end."""
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _take(self, route: "Route", tab: "Page") -> None:
        request = route.request
        if request.method != "GET":
            route.abort("aborted")
        elif request.is_navigation_request():
            self._navigate(route, tab)
        elif request.resource_type == "stylesheet":
            route.fulfill(content_type="text/css", body="")  # Some apps wait for theirs to load.
        elif request.resource_type in _NEEDED and self._requests < self._limits.render_requests:
            self._requests += 1
            headers = {k: v for k, v in request.headers.items() if k in ("accept", "origin")}
            self._waiting.append((route, self._threads.submit(self._get, request.url, headers)))
        else:
            route.abort()

    def _navigate(self, route: "Route", tab: "Page") -> None:
        """Chromium would follow a redirect by itself, so it is only ever given final pages."""
        if _is_in_main_frame(route, tab):
            if page := self._opening:
                self._opening = None
                self._visited.add(route.request.url)
                text = as_text(page.body, charset_in(page.content_type))
                route.fulfill(content_type="text/html; charset=utf-8", body=text)
                return
            # A page that loads itself again is after a cookie, as checks for robots are.
            if route.request.url not in self._visited:
                self._next = route.request.url
        route.abort("aborted")  # Unlike other reasons, this one leaves the page where it is.

    def _get(self, url: str, headers: dict[str, str]) -> Download:
        if self._bytes > self._limits.render_bytes:
            raise ReadError("The page has downloaded enough.")
        reply = self._downloader.get(url, self._control, headers)
        self._bytes += len(reply.body)
        return reply

    def _hand_over(self, route: "Route", reply: Download) -> None:
        """Scripts read from other sites only what those allow, as in any browser."""
        elsewhere = urlsplit(reply.url)[:2] != urlsplit(route.request.url)[:2]
        hidden = elsewhere and route.request.resource_type != "script" and not reply.readable_by
        if reply.truncated or hidden:
            route.abort()
            return
        # Where this header is missing, Playwright would add one that allows everything.
        headers = {"Access-Control-Allow-Origin": reply.readable_by or "none"}
        route.fulfill(
            status=reply.status, content_type=reply.content_type, headers=headers, body=reply.body
        )


def _is_in_main_frame(route: "Route", tab: "Page") -> bool:
    from playwright.sync_api import Error

    try:
        return route.request.frame == tab.main_frame
    except Error:  # A new window has no frame yet.
        return False
