"""Footnote on a pseudo-terminal, with an emulator that shows what a person would see."""

import signal
import sys
import time
from pathlib import Path

import pexpect
import pyte

MAIN = str(Path(__file__).resolve().parents[2] / "main.py")
FOOTNOTE = [sys.executable, MAIN]
EMPTY_PROMPT = ">>> Send a message (/? for help)"


class Emulator(pyte.Screen):
    """A screen that keeps the rows that scroll off its top."""

    def __init__(self, columns, rows):
        super().__init__(columns, rows)
        self.scrollback = []
        self.stream = pyte.Stream(self)

    def index(self):
        if self.cursor.y == self.lines - 1:
            self.scrollback.append(self.display[0])
        super().index()

    @property
    def text(self):
        return "\n".join(row.rstrip() for row in [*self.scrollback, *self.display]).strip()


class Terminal:
    def __init__(self, command, env, columns=80, rows=24, encoding="utf-8"):
        self.raw = ""
        self.screen = Emulator(columns, rows)
        self.child = pexpect.spawn(
            command[0],
            command[1:],
            env=env,
            dimensions=(rows, columns),
            encoding=encoding,
            # A test run in the background ignores Ctrl-C, and would pass that on.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.child.delaybeforesend = None
        self.screen.write_process_input = self.child.send  # Answers to cursor queries.

    @property
    def text(self):
        return self.screen.text

    def send(self, keys):
        self.child.send(keys)

    def enter(self, line):
        """Send a line and wait until it has been dealt with."""
        before = self.text.count(">>> ")
        self.send(line + "\r")
        self.wait_until(lambda: self.text.count(">>> ") > before and self._at_prompt())

    def wait_for(self, text):
        self.wait_until(lambda: " ".join(text.split()) in " ".join(self.text.split()))

    def wait_for_prompt(self):
        self.wait_until(self._at_prompt)

    def wait_until(self, condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline, self.text
            assert self._read() or condition(), self.text

    def exit_code(self):
        self.wait_until(lambda: not self._read())
        self.child.wait()
        return self.child.exitstatus

    def _at_prompt(self):
        return self.text.endswith(EMPTY_PROMPT)

    def _read(self):
        try:
            data = self.child.read_nonblocking(65536, timeout=0.05)
        except pexpect.TIMEOUT:
            return True
        except pexpect.EOF:
            return False
        self.raw += data
        self.screen.stream.feed(data)
        return True
