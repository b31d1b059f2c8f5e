"""Decide when a service may next be called: pacing and a circuit breaker, for all threads."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from utils.control import Control
from utils.http import Limits, ServiceFault


class Gate:
    """Lets calls to one service through `gap` seconds apart, and none while it rests.

    With `alone`, a `turn` also waits until the one before it is over.
    """

    def __init__(self, gap: float, limits: Limits, alone: bool = False) -> None:
        self._gap = gap
        self._limits = limits
        self._lock = threading.Lock()
        self._in_call = threading.Lock() if alone else None
        self._next_call = 0.0
        self._failures = 0
        self._rest_until = 0.0
        self._rest_fault: ServiceFault | None = None

    @contextmanager
    def turn(self, control: Control) -> Iterator[None]:
        """`enter`, for a call that lasts as long as the block."""
        while self._in_call and not self._in_call.acquire(timeout=0.05):
            control.check()
        try:
            self.enter(control)
            yield
        finally:
            if self._in_call:
                self._in_call.release()

    def enter(self, control: Control) -> None:
        """Wait for a turn. While the service rests, raise the fault that sent it to rest."""
        while True:
            control.check()
            with self._lock:
                now = time.monotonic()
                if self._rest_fault and now < self._rest_until:
                    raise ServiceFault(self._rest_fault.cause, str(self._rest_fault))
                wait = self._next_call - now
                if wait <= 0:
                    self._next_call = now + self._gap
                    return
            # No turn is booked ahead, so a cancelled caller delays nobody.
            control.sleep(wait)

    def hold(self, seconds: float) -> None:
        """Keep every caller back for this long."""
        with self._lock:
            self._next_call = max(self._next_call, time.monotonic() + seconds)

    def succeeded(self) -> None:
        """Note a call that worked."""
        with self._lock:
            self._failures = 0

    def failed(self, fault: ServiceFault) -> None:
        """Note a call that failed for good. A rate limit, or a run of failures, starts a rest."""
        with self._lock:
            now = time.monotonic()
            # A rejected request is the request's fault; and being turned away prolongs no rest.
            if fault.cause == "rejected" or now < self._rest_until:
                return
            self._failures += 1
            told_to_stop = fault.cause == "rate_limited" or fault.retry_after
            if told_to_stop or self._failures >= self._limits.failures_before_rest:
                self._rest_until = now + (fault.retry_after or self._limits.rest_seconds)
                self._rest_fault = fault
