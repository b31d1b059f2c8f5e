"""The one client for outside services: addresses, pacing, retries, time limits and cancelling."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import TypeVar
from urllib.parse import quote, quote_plus, urlsplit

from utils.config import ProviderName, SearchSettings
from utils.control import Control
from utils.http import Limits, Reply, Request, ServiceFault, Transport, exchange, timed_out
from utils.service_gate import Gate
from utils.text import shorten
from utils.urls import site_of

T = TypeVar("T")

_WORTH_RETRYING = ("rate_limited", "server_error", "dropped")
_LONGEST_RETRY_AFTER = 3600.0


@dataclass(frozen=True)
class Service:
    """An outside service. `gap` is its own pace in seconds; without one, search.pace_seconds."""

    name: ProviderName
    label: str
    url: str
    gap: float | None = None
    transport: Transport = exchange


class ServiceClient:
    """Calls services on behalf of all threads."""

    def __init__(self, settings: SearchSettings, limits: Limits | None = None) -> None:
        self._settings = settings
        self._limits = limits or Limits()
        self._gates: dict[ProviderName, Gate] = {}
        self._lock = threading.Lock()

    def allows(self, service: Service) -> bool:
        """Whether search.providers lets this service be contacted."""
        return self._settings.providers is None or service.name in self._settings.providers

    def address(self, service: Service) -> str:
        """Where the service is asked, without any password, for messages."""
        parts = urlsplit(self._base(service))
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"

    def call(
        self, service: Service, request: Request, read: Callable[[Reply], T], control: Control
    ) -> T:
        """Send a request and `read` its 2xx reply. Raises ServiceFault or Cancelled.

        A ServiceFault from `read` counts like any other, since services also fail with a 200.
        """
        from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

        if not self.allows(service):
            raise ServiceFault("rejected", "is not among search.providers")
        gate, limits = self._gate(service), self._limits
        retrying = Retrying(
            retry=retry_if_exception(self._worth_retrying),
            stop=stop_after_attempt(limits.attempts),
            wait=wait_exponential(limits.backoff_seconds, max=limits.longest_wait_seconds),
            sleep=control.sleep,
            reraise=True,
        )
        try:
            for attempt in retrying:
                gate.enter(control)  # Outside the attempt: a resting service is not retried.
                with attempt:
                    value = read(self._successful_reply(service, request, gate, control))
        except ServiceFault as fault:
            message = shorten(_without_secrets(str(fault), request), 240)
            safe = ServiceFault(fault.cause, message, fault.retry_after)
            gate.failed(safe)
            raise safe from None
        gate.succeeded()
        return value

    def _base(self, service: Service) -> str:
        """The service's URL, with an endpoint in place of its scheme, host and port."""
        endpoint = self._settings.endpoints.get(service.name)
        if endpoint is None:
            return service.url
        path = urlsplit(service.url).path
        return endpoint.removesuffix(path) + path

    def _gate(self, service: Service) -> Gate:
        pace = self._settings.pace_seconds
        gap = service.gap if pace and service.gap is not None else pace
        with self._lock:
            return self._gates.setdefault(service.name, Gate(gap, self._limits))

    def _worth_retrying(self, error: BaseException) -> bool:
        return (
            isinstance(error, ServiceFault)
            and error.cause in _WORTH_RETRYING
            and (error.retry_after or 0) <= self._limits.longest_wait_seconds
        )

    def _successful_reply(
        self, service: Service, request: Request, gate: Gate, control: Control
    ) -> Reply:
        reply = self._exchange(service, request, control)
        if 200 <= reply.status < 300:
            return reply
        fault = _status_fault(reply)
        if fault.retry_after and self._worth_retrying(fault):
            gate.hold(fault.retry_after)
        raise fault

    def _exchange(self, service: Service, request: Request, control: Control) -> Reply:
        """Run the transport on its own thread, as a name lookup or a read cannot be interrupted.

        A thread that is left behind ends at its next piece of the body or its own time-out.
        """
        url = self._base(service) + request.path
        outcome: Future[Reply] = Future()
        over = threading.Event()

        def work(part: Control) -> None:
            try:
                outcome.set_result(service.transport(url, request, self._limits, part))
            except Exception as error:  # Raised again in the caller's thread.
                outcome.set_exception(error)
            over.set()

        with control.child() as part, control.closing(over.set):
            threading.Thread(target=work, args=(part,), name=service.name, daemon=True).start()
            in_time = over.wait(self._limits.seconds)
        control.check()
        if not in_time:
            raise timed_out(self._limits)
        return outcome.result()


def _status_fault(reply: Reply) -> ServiceFault:
    status = f"HTTP {reply.status}"
    if reply.status == 429:
        return ServiceFault("rate_limited", f"is limiting requests ({status})", _retry_after(reply))
    if reply.status in (401, 403):
        return ServiceFault("forbidden", f"refused the request ({status})")
    if reply.status >= 500:
        return ServiceFault("server_error", f"had an error ({status})", _retry_after(reply))
    if reply.status < 400:
        site = site_of(reply.headers.get("location", "")) or "another address"
        return ServiceFault("redirect", f"redirected to {site} ({status}), which is not followed")
    return ServiceFault("rejected", f"rejected the request ({status}{_explanation(reply)})")


def _explanation(reply: Reply) -> str:
    try:
        body = reply.json_object()
    except ServiceFault:
        return ""
    text = body.get("error") or body.get("message")
    return f": {text}" if isinstance(text, str) else ""


def _retry_after(reply: Reply) -> float | None:
    """The wait that a reply asks for, given as seconds or as a date."""
    from email.utils import mktime_tz, parsedate_tz

    value = reply.headers.get("retry-after", "")
    try:
        date = parsedate_tz(value)
        seconds = mktime_tz(date) - time.time() if date else float(value)
    except (ValueError, OverflowError):
        return None
    return min(seconds, _LONGEST_RETRY_AFTER) if seconds > 0 else None


def _without_secrets(text: str, request: Request) -> str:
    for secret in filter(None, request.secrets):
        for spelling in (secret, quote(secret, safe=""), quote_plus(secret)):
            text = text.replace(spelling, "[hidden]")
    return text
