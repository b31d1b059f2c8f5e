"""From an address, or from one of the user's files, to a document."""

import stat
import threading
import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from tools.reading.addresses import is_public
from tools.reading.formats import SNIFFED_BYTES, WHOLE_PDF, is_document, is_pdf
from tools.reading.limits import Limits
from tools.reading.omissions import omissions, partly_read
from tools.reading.page_cache import PageCache
from tools.reading.pool import ParserPool
from tools.reading.walls import LITTLE_READ, ROBOT_CHECK, Challenged, NeedsBrowser
from tools.records.source import Document
from utils.cache import open_cache
from utils.config import Config
from utils.control import Control
from utils.errors import LastingReadError, ReadError
from utils.urls import clean_url

if TYPE_CHECKING:
    from tools.reading.download import Download, Downloader


class Reader:
    """Downloads pages and has them parsed in worker processes. Thread-safe."""

    def __init__(
        self,
        config: Config,
        limits: Limits | None = None,
        warn: Callable[[str], None] = warnings.warn,
    ) -> None:
        self._limits = limits or Limits()
        private = config.search.allow_private_hosts
        self._rule = None if private else is_public
        self._pages = PageCache(open_cache(config, warn), private, self._limits)
        self._pool = ParserPool(self._limits.parse_seconds)
        self._downloader: Downloader | None = None
        self._lock = threading.Lock()

    def warm_up(self) -> None:
        """Start the worker processes, without waiting for them."""
        self._pool.warm_up()

    def read(self, url: str, control: Control, copy: Document | None = None) -> Document:
        """Read a page, PDF or Word file. The document's address is where the redirects ended.

        Given an earlier `copy`, it passes the cache by and asks the site whether that has changed.
        Raises ReadError with the cause, or Cancelled.
        """
        control.check()
        document = None if copy else self._pages.get(url)
        if document is None:
            document = self._download(url, control, copy)
            self._pages.put(url, document)
        return document

    def read_file(
        self,
        path: Path,
        control: Control,
        on_page: Callable[[int, int], None] | None = None,
        *,
        whole: bool = False,
    ) -> Document:
        """Read one of the user's files. Raises ReadError, OSError or Cancelled.

        `path` is absolute, and must come from the user: never from a page or the model.
        `on_page` hears of each page that OCR begins, and of their number. A PDF that is read
        `whole` keeps its bibliography.
        """
        limits, status = self._limits, path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise ReadError("It is not an ordinary file.")
        with path.open("rb") as file:
            is_binary = is_document(file.read(SNIFFED_BYTES))
            limit = limits.local_document_bytes if is_binary else limits.local_text_bytes
            if status.st_size > limit:
                raise ReadError(f"The file is too large: more than {_megabytes(limit)}.")
            file.seek(0)
            body = file.read(status.st_size)
        return self._pool.parse(
            body, WHOLE_PDF * whole, path.as_uri(), control, limits.document_parse_seconds, on_page
        )

    def close(self) -> None:
        """End the worker processes."""
        self._pool.close()

    def _download(self, url: str, control: Control, copy: Document | None) -> Document:
        from tools.reading.download import UNCHANGED

        conditions = dict(copy.conditions) if copy else {}
        page = self._downloads().get(url.strip(), control, conditions=conditions)
        if copy and page.status == UNCHANGED:
            return copy
        try:
            document = self._parse(page, control)
        except NeedsBrowser:
            return self._render(page, control)
        if LITTLE_READ not in omissions(document) or b"<script" not in page.body.lower():
            return replace(document, conditions=page.conditions)
        try:
            rendered = self._render(page, control)
        except ReadError as error:
            return partly_read(document, str(error))
        return max(document, rendered, key=lambda each: len(each.text.strip()))

    def _render(self, page: "Download", control: Control) -> Document:
        """What scripts load can change while the page does not, so it gets no conditions."""
        from tools.reading.browser import render

        page = render(page, self._downloads(), self._limits, control)
        try:
            return self._parse(page, control)
        except NeedsBrowser as error:
            raise ReadError("The page has no readable text, even after its scripts ran.") from error

    def _parse(self, page: "Download", control: Control) -> Document:
        limits, url = self._limits, clean_url(page.url)
        if is_document(page.body):
            if page.truncated:
                what = "PDF" if is_pdf(page.body) else "file"
                size = _megabytes(limits.document_bytes)
                raise LastingReadError(f"The {what} is too large: more than {size}.")
            return self._pool.parse(page.body, "", url, control, limits.document_parse_seconds)
        try:
            document = self._pool.parse(page.body, page.content_type, url, control)
        except ReadError as error:
            if str(error) == ROBOT_CHECK:
                raise Challenged(page.url) from None
            if not page.truncated:
                raise
            size = _megabytes(limits.page_bytes)
            kind = LastingReadError if isinstance(error, LastingReadError) else ReadError
            raise kind(f"{error} Only its first {size} were downloaded.") from error
        if page.truncated and document.blocks[-1].kind == "row":  # It may end inside a number.
            document = replace(document, blocks=document.blocks[:-1])
        return replace(document, truncated=True) if page.truncated else document

    def _downloads(self) -> "Downloader":
        from tools.reading.download import Downloader

        with self._lock:
            self._downloader = self._downloader or Downloader(self._rule, self._limits)
            return self._downloader


def _megabytes(size: int) -> str:
    return f"{size / 1e6:g} MB"
