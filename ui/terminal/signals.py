"""Make a request to end the process work like Ctrl-C, so that it too saves and tidies up."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn


class Terminated(KeyboardInterrupt):
    """Unlike after Ctrl-C, the chat does not go on."""


@contextmanager
def ending_gently() -> Iterator[None]:
    """Raise Terminated on SIGTERM or SIGHUP. One that is ignored, as under nohup, stays so."""
    known = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    in_main = threading.current_thread() is threading.main_thread()
    taken = [number for number in known if in_main and signal.getsignal(number) == signal.SIG_DFL]
    for number in taken:
        signal.signal(number, _terminate)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)


@contextmanager
def signals_held_back() -> Iterator[None]:
    """Let Ctrl-C, or a request to end, take effect only after the block."""
    known = [getattr(signal, name, 0) for name in ("SIGINT", "SIGTERM", "SIGHUP")]
    in_main = threading.current_thread() is threading.main_thread()
    taken = [n for n in known if n and in_main and callable(signal.getsignal(n))]
    came: list[int] = []
    before = {number: signal.signal(number, lambda n, _: came.append(n)) for number in taken}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        if came:
            signal.raise_signal(next((n for n in came if n != signal.SIGINT), signal.SIGINT))


def _terminate(*_: object) -> NoReturn:
    raise Terminated
