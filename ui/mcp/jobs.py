"""Run the calls of an MCP client one at a time, and tell it how each is getting on."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from tools.records.events import Event, EventStream, Notice, Recalled, RunEnded, StepFailed
from ui.mcp.results import Result
from ui.progress import Progress
from utils.control import Control
from utils.text import counted, one_line

_MOST_NOTES = 50

Job = Callable[[Control], Result]

# A client gives up on a silent call, often after a minute. One reply of a slow model takes longer.
QUIET_SECONDS = 10.0


class Jobs:
    """Calls share one set of parts and one event stream, so each waits for those before it."""

    def __init__(self, events: EventStream, quiet_seconds: float = QUIET_SECONDS) -> None:
        self._events = events
        self._quiet_seconds = quiet_seconds
        self._thread = ThreadPoolExecutor(1, "job")
        self._control = Control()  # With no way to ask, so a run never waits for an answer.
        self._calls = 0

    async def run(self, job: Job, report: Callable[[str], Awaitable[None]]) -> Result:
        """Do a job in its turn, and `report` its progress. Cancelling this cancels the job."""
        loop = asyncio.get_running_loop()
        lines: asyncio.Queue[str | None] = asyncio.Queue()

        def tell(line: str | None) -> None:
            with suppress(RuntimeError):  # The client has gone, and the job is winding down.
                loop.call_soon_threadsafe(lines.put_nowait, line)

        line: str | None = "Waiting for an earlier call to end" if self._calls else "Starting"
        with self._control.child() as control:
            outcome = self._thread.submit(self._work, job, control, tell)
            outcome.add_done_callback(lambda _: tell(None))
            self._calls += 1
            try:
                while line is not None:
                    await report(line)
                    with suppress(TimeoutError):  # Then the last line is sent again.
                        async with asyncio.timeout(self._quiet_seconds):
                            line = await lines.get()
            finally:
                self._calls -= 1
        return outcome.result()

    def close(self) -> None:
        """Cancel every job, and wait until the one at work has saved what it has."""
        self._control.cancel()
        self._thread.shutdown()

    def _work(self, job: Job, control: Control, tell: Callable[[str], None]) -> Result:
        control.check()
        notes: list[str] = []
        progress = Progress()

        def listen(event: Event) -> None:
            if isinstance(event, Notice):
                notes.append(event.text)
            elif isinstance(event, StepFailed):
                notes.append(f"{event.failure.target}: {event.failure.reason}")
            # The user's earlier topics and the path of their home are not the client's business.
            lines = [] if isinstance(event, Recalled | RunEnded) else list(progress.describe(event))
            if lines:
                tell(one_line(" ".join(f"{line.label} {line.text}{line.aside}" for line in lines)))

        with self._events.listening(listen):
            result = job(control)
        if more := len(notes[_MOST_NOTES:]):  # A folder may hold thousands of unread files.
            notes[_MOST_NOTES:] = [f"And {counted(more, 'more problem')}."]
        result.notes = list(dict.fromkeys(map(one_line, [*result.notes, *notes])))
        return result
