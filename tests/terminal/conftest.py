import io
import json
import os
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest

from main import main
from tests.fakes import searxng
from tests.fakes.ollama import FakeOllama
from tests.fakes.server import Reply
from tests.terminal.terminal import FOOTNOTE, Emulator, Terminal
from ui.terminal.screen import Screen


@pytest.fixture
def ollama(serve):
    return FakeOllama(serve)


@pytest.fixture
def search(serve):
    return serve(searxng.routes())


@pytest.fixture
def configure(home, ollama, search):
    """Write a config that names loopback servers only."""

    def write(**settings):
        web = {
            "providers": ["searxng"],
            "searxng_url": search.url,
            "allow_private_hosts": True,
            "pace_seconds": 0,
        }
        values = {"ollama_host": ollama.url, "search": web, **settings}
        (home / "config.json").write_text(json.dumps(values))

    write()
    return write


@pytest.fixture
def nobody(serve):
    """A loopback address at which nothing listens any more."""
    server = serve()
    server.close()
    return server.url


@pytest.fixture
def stalls():
    """Make a reply that begins with some text and then hangs until it is released."""
    released = threading.Event()

    def reply(start, rest=""):
        def lines():
            yield json.dumps({"message": {"content": start}}).encode() + b"\n"
            released.wait(60)
            yield json.dumps({"message": {"content": rest}, "done": True}).encode() + b"\n"

        return Reply(lines())

    reply.release = released.set
    yield reply
    released.set()


@pytest.fixture
def footnote(configure, capsys, monkeypatch):
    """Call the entry point in this process."""

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        code = main(arguments)
        out, err = capsys.readouterr()
        return SimpleNamespace(code=code, out=out, err=err)

    return run


@pytest.fixture
def env(configure, tmp_path):
    """A machine with no Ollama program and no torch, which takes many seconds to load."""
    libraries, programs = tmp_path / "libraries", tmp_path / "bin"
    libraries.mkdir()
    programs.mkdir()
    for name in ("torch", "transformers", "sentence_transformers"):
        (libraries / f"{name}.py").write_text("raise ImportError('not installed')")
    return {
        "FOOTNOTE_HOME": os.environ["FOOTNOTE_HOME"],
        "HOME": str(tmp_path),
        "PATH": str(programs),
        "PYTHONPATH": str(libraries),
        "HF_HUB_OFFLINE": "1",
        "TERM": "xterm-256color",
        "LC_ALL": "C.UTF-8",
    }


@pytest.fixture
def process(env):
    """Run the program with pipes for its streams."""

    def run(*arguments, stdin=b"", stdout=subprocess.PIPE, **variables):
        return subprocess.run(
            [*FOOTNOTE, *arguments],
            input=stdin,
            stdout=stdout,
            stderr=subprocess.PIPE,
            env={**env, **variables},
            timeout=60,
            check=False,
        )

    return run


@pytest.fixture
def terminal(env):
    """Run the program on a pseudo-terminal."""
    opened = []

    def start(*arguments, command=FOOTNOTE, variables=None, **options):
        opened.append(Terminal([*command, *arguments], {**env, **(variables or {})}, **options))
        return opened[-1]

    yield start
    for each in opened:
        each.child.close(force=True)


class _Tty(io.StringIO):
    def isatty(self):
        return True

    def fileno(self):
        return sys.__stdout__.fileno()


@pytest.fixture
def display(monkeypatch):
    """A Screen whose terminal is in memory, for views that are fed events directly."""

    def make(columns=80, rows=24, piped=False):
        for name in ("NO_COLOR", "FORCE_COLOR", "TTY_INTERACTIVE"):
            monkeypatch.delenv(name, raising=False)
        for name, value in (("TERM", "xterm"), ("COLUMNS", columns), ("LINES", rows)):
            monkeypatch.setenv(name, str(value))
        tty, pipe = _Tty(), io.StringIO()
        with monkeypatch.context() as patch:
            patch.setattr(sys, "stdout", pipe if piped else tty)
            patch.setattr(sys, "stderr", tty)
            screen = Screen()

        def seen():
            emulator = Emulator(columns, rows)
            emulator.stream.feed(tty.getvalue().replace("\n", "\r\n"))
            return emulator.text

        return SimpleNamespace(screen=screen, seen=seen, raw=tty.getvalue, piped=pipe.getvalue)

    return make
