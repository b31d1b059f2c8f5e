"""Parsed pages in the cache, which spares both the download and the parsing."""

import hashlib
from contextlib import suppress

from pydantic import TypeAdapter

from tools.reading.limits import Limits
from tools.records.source import READER, Document
from utils.cache import Cache
from utils.urls import clean_url

LARGEST_BYTES = 2_000_000
_DOCUMENT = TypeAdapter(Document)


class PageCache:
    """A page is found only under the rules that it was read by. Never raises."""

    def __init__(self, cache: Cache, allow_private_hosts: bool, limits: Limits) -> None:
        self._cache = cache
        self._rules = (READER, allow_private_hosts, limits)

    def get(self, url: str) -> Document | None:
        """What was read when this address was last asked for, unless that has expired."""
        with suppress(ValueError):  # What cannot be understood is read anew.
            if value := self._cache.get(self._key(url)):
                return _DOCUMENT.validate_json(value)
        return None

    def put(self, url: str, document: Document) -> None:
        """Keep a page. For a huge one, only an earlier reading is dropped."""
        value = b""
        with suppress(ValueError):  # Half a surrogate pair has no JSON.
            value = _DOCUMENT.dump_json(document)
        self._cache.put(self._key(url), value if len(value) <= LARGEST_BYTES else b"")

    def _key(self, url: str) -> str:
        return "page:" + hashlib.sha256(ascii((self._rules, clean_url(url))).encode()).hexdigest()
