import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.memory.samples import Embedder, files_with, learn, rebuild, recalled, source

ROOT = Path(__file__).parents[2]

START = """
import itertools, os, resource, signal, sys
from tests.memory.samples import *
from tools.memory.memory import Memory
from utils.config import Config
memory = Memory(Config(), Embedder(), sys.exit)
"""
WRITER = """
for n in {numbers}:
    name = f"{name}{{n}}"
    learn(memory, name)
    memory.experience.record("general", {{"exa": True}}, {{}})
    print(name, flush=True)
"""


@pytest.fixture
def start():
    with ExitStack() as stack:

        def start(script):
            command = [sys.executable, "-c", START + script]
            root = Path(__file__).parents[2]
            process = subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        yield start


def test_four_writers_and_a_reader_lose_nothing(start, remember, warnings):
    writers = [start(WRITER.format(name=name, numbers="range(3)")) for name in "abcd"]
    reader, written = remember(), set()
    for writer in writers * 3:
        written.add(writer.stdout.readline().strip())
        assert all(written <= names for names in recalled(reader))
    assert [writer.wait() for writer in writers] == [0] * 4
    assert len(written) == 12 and recalled(reader) == (written, written)
    assert reader.experience.table()[0].runs == 12 and not warnings


def test_a_kill_in_mid_write_loses_nothing_that_was_written(start, remember, home, warnings):
    writer = start(WRITER.format(name="a", numbers="itertools.count()"))
    written = {writer.stdout.readline().strip() for _ in range(2)}
    while not (home / "chroma_db" / "chroma.sqlite3-journal").exists():
        assert writer.poll() is None
    writer.kill()
    writer.wait()
    memory = remember()
    learn(memory, "later")
    assert all({*written, "later"} <= names for names in recalled(memory))
    assert not memory.needs_rebuild() and not warnings
    assert rebuild(memory) >= 12


@pytest.mark.parametrize("step", ["rename", "unlink", "replace", "rmdir"])
def test_forgetting_that_is_killed_loses_nothing_else(remember, home, monkeypatch, step):
    learn(memory := remember(), "gone", "kept")
    folder, killed, real = home / "chroma_db", home / "killed", getattr(Path, step)

    def note_the_state(path, *arguments, **named):
        done = step != "rename" and real(path, *arguments, **named)
        if folder in path.parents and not killed.exists():
            shutil.copytree(folder, killed)
        return real(path, *arguments) if step == "rename" else done

    with monkeypatch.context() as patch:
        patch.setattr(Path, step, note_the_state)
        memory.forget([], ["gone"])
    shutil.rmtree(folder)
    killed.rename(folder)
    later = remember(Embedder(available=False))
    assert later.holdings().reports == (2 if step == "rename" else 1)
    later.forget([], ["gone"])
    assert files_with("Report on gone", home) == []
    assert recalled(memory) == ({"gone", "kept"}, {"kept"}) and not memory.needs_rebuild()


def test_vector_files_hold_no_stray_memory(start, home, monkeypatch):
    monkeypatch.setenv("MALLOC_PERTURB_", "165")  # glibc then fills new memory with Z.
    script = """
for name in "ab":
    learn(memory, name)
    memory.keep_report(name, "Long", [str(n) for n in range(150 if name == "b" else 0)])
    memory.flush()
    print(files_with("Z" * 16, Config().home))
    memory.forget([], ["a"])
    recalled(memory)
    print(files_with("Z" * 16, Config().home))
"""
    assert start(script).stdout.read() == "[]\n" * 4


def test_an_empty_index_costs_no_import(start, remember):
    script = """
memory.warm_up()
print(memory.recall("x", 5).passages, memory.needs_rebuild(), memory.holdings().passages)
print("chromadb" in sys.modules)
"""
    assert start(script).stdout.read() == "[] False 0\nFalse\n"
    memory = remember()
    learn(memory, "a")
    memory.forget_all()
    assert start(script).stdout.read() == "[] False 0\nFalse\n"


def test_an_index_that_cannot_grow_is_a_problem_and_not_damage(start, remember):
    memory = remember()
    learn(memory, "a")
    script = """
memory.recall("x", 1)
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))
memory.keep_report("big", "Big", ["word " * 100_000])
print(memory.flush())
"""
    assert "Cannot write the index" in start(script).stdout.read()
    assert recalled(memory) == ({"a"}, {"a"})


def test_a_fresh_process_loads_the_index_and_the_models_side_by_side(remember, models, home):
    memory = remember(models)
    memory.keep(*source())
    assert memory.flush() == []
    memory.close()
    script = (
        "from tools.records.events import EventStream; from tools.parts import Parts;"
        "from utils.config import Config; parts = Parts(Config(), EventStream());"
        "parts.warm_up(checker=False); found = parts.memory.recall('Fact 1', 1).passages;"
        "parts.small.relevance('a', ['b']); print(len(found), parts.small.problems())"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("1 {}\n", "")


def test_the_program_leaves_without_killing_a_thread_that_is_still_loading(home):
    script = (
        "import main, sys, threading, time; threading.Thread(target=time.sleep, args=[60], "
        "daemon=True).start();"
        "kept = type('Kept', (), {'__del__': lambda _: print('torn down')})();"
        "sys.exit(main.start())"
    )
    command = [sys.executable, "-c", script, "history", "--json"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "[]\n")
