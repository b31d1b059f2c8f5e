"""From an address to a document."""

import threading
from dataclasses import replace
from typing import TYPE_CHECKING

from tools.reading.addresses import is_public
from tools.reading.limits import Limits
from tools.reading.pool import ParserPool
from tools.records.source import Document
from utils.config import Config
from utils.control import Control
from utils.errors import ReadError
from utils.urls import clean_url

if TYPE_CHECKING:
    from tools.reading.download import Downloader


class Reader:
    """Downloads pages and has them parsed in worker processes. Thread-safe."""

    def __init__(self, config: Config, limits: Limits | None = None) -> None:
        self._limits = limits or Limits()
        self._rule = None if config.search.allow_private_hosts else is_public
        self._pool = ParserPool(self._limits.parse_seconds)
        self._downloader: Downloader | None = None
        self._lock = threading.Lock()

    def warm_up(self) -> None:
        """Start the worker processes, without waiting for them."""
        self._pool.warm_up()

    def read(self, url: str, control: Control) -> Document:
        """Read a page. The document's address is the one where the redirects ended.

        Raises ReadError with the cause, or Cancelled.
        """
        page = self._downloads().get(url.strip(), control)
        try:
            document = self._pool.parse(page.body, page.content_type, clean_url(page.url), control)
        except ReadError as error:
            if not page.truncated:
                raise
            size = f"{self._limits.page_bytes / 1e6:g} MB"
            raise ReadError(f"{error} Only its first {size} were downloaded.") from error
        return replace(document, truncated=True) if page.truncated else document

    def close(self) -> None:
        """End the worker processes."""
        self._pool.close()

    def _downloads(self) -> "Downloader":
        from tools.reading.download import Downloader

        with self._lock:
            self._downloader = self._downloader or Downloader(self._rule, self._limits)
            return self._downloader
