"""Single HTTP requests that go only to checked addresses and can be broken off at any moment."""

import os
import socket
import threading
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from requests.cookies import RequestsCookieJar
from requests.utils import get_environ_proxies
from urllib3.util import parse_url

from tools.reading.addresses import AddressRule, resolve
from utils.http import USER_AGENT

CONNECT_SECONDS = 6.0
_HEADERS = {
    "User-Agent": USER_AGENT,
    "Accept": "text/html,application/xhtml+xml,text/plain;q=0.9,*/*;q=0.5",
    "Accept-Encoding": "gzip, deflate",
}


class Connection(HTTPAdapter):
    """The requests of one download.

    This is an adapter used without a Session, because a Session sends the passwords in .netrc
    and reads the whole body of a redirect, however long.
    """

    def __init__(self, rule: AddressRule | None, headers: Mapping[str, str]) -> None:
        super().__init__()
        self._rule = rule
        self._headers = {**_HEADERS, **headers}
        self._host = ""
        self._cookies = RequestsCookieJar()
        self._lock = threading.Lock()
        self._sockets: list[socket.socket] = []
        self._broken_off = False

    def get(self, url: str, seconds: float, extra: Mapping[str, str]) -> requests.Response:
        """Send one GET and return at the end of the headers. Redirects are not followed."""
        headers = {**self._headers, **extra}
        request = requests.Request("GET", url, headers, cookies=self._cookies).prepare()
        named = parse_url(request.url or url)
        self._host = (named.host or "").strip("[]")
        request.headers["Host"] = named.netloc or ""
        targets = [named]
        if self._rule:
            # The request names the checked address, so that neither this process nor a proxy
            # looks the host up a second time and gets another answer.
            targets = [
                named._replace(host=f"[{address}]" if address.version == 6 else str(address))
                for address in resolve(self._host, self._rule)
            ]
        bundle = os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("CURL_CA_BUNDLE")
        while True:
            request.url = targets.pop(0).url
            try:
                response = self.send(
                    request,
                    stream=True,
                    timeout=(CONNECT_SECONDS, seconds),
                    verify=bundle or True,
                    proxies=get_environ_proxies(named.url),
                )
            except requests.ConnectionError:
                if not targets or self._broken_off:
                    raise
            else:
                self._cookies.update(response.cookies)
                return response

    def break_off(self) -> None:
        """End every transfer now. Safe to call from another thread."""
        with self._lock:
            self._broken_off = True
            while self._sockets:
                with suppress(OSError), self._sockets.pop() as sock:
                    sock.shutdown(socket.SHUT_RDWR)

    def build_connection_pool_key_attributes(self, *args: Any, **kwargs: Any) -> Any:
        """Check the certificate against the host's name, not against its address."""
        host, options = super().build_connection_pool_key_attributes(*args, **kwargs)
        if host["scheme"] == "https":
            return host, {**options, "server_hostname": self._host}
        return host, options

    def get_connection_with_tls_context(self, *args: Any, **kwargs: Any) -> Any:
        """Have the pool report each socket that it opens."""
        pool: Any = super().get_connection_with_tls_context(*args, **kwargs)
        watch = self._watch

        class Watched(type(pool).ConnectionCls):  # type: ignore[misc]
            def _new_conn(self) -> socket.socket:
                return watch(super()._new_conn())

        pool.ConnectionCls = Watched
        return pool

    def _watch(self, sock: socket.socket) -> socket.socket:
        with self._lock:
            if self._broken_off:
                sock.close()
                raise ConnectionAbortedError
            # A duplicate, because TLS takes the original over.
            self._sockets.append(sock.dup())
        return sock
