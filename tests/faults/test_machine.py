"""A whole run on a machine that is at fault. The report reaches the user whatever happens."""

import ctypes
import json
import os
import resource
import subprocess
import sys

import pytest

from tests.research.conftest import bare_web, web  # noqa: F401
from tests.research.web import HEIGHT, TOPIC
from tests.terminal.conftest import configure, env, footnote, process, terminal  # noqa: F401
from tests.terminal.terminal import FOOTNOTE

RESEARCH = ("research", TOPIC, "--no-model", "--depth", "1")
PR_CAPBSET_DROP, CAP_DAC_OVERRIDE = 24, 1


@pytest.fixture
def search(web):
    return web.search


def confined(env, confine, *arguments, stdin=""):
    env = env | {"PYTHONDONTWRITEBYTECODE": "1"}  # A size limit would leave half-written files.
    options = {"capture_output": True, "text": True, "timeout": 60, "check": False}
    return subprocess.run(
        [*FOOTNOTE, *arguments], env=env, input=stdin, preexec_fn=confine, **options
    )


def obey_permissions():
    if os.geteuid() == 0:
        ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, 0, 0, 0)


def test_a_full_disk_costs_the_log_and_says_so(env, home):
    done = confined(env, lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)), *RESEARCH)
    assert (done.returncode, HEIGHT in done.stdout) == (0, True)
    assert "Not saved (“the log”): Cannot write" in done.stdout
    assert "Traceback" not in done.stderr
    assert not list((home / "research_logs").glob("*.json"))  # Rather than half of one.


@pytest.mark.skipif(sys.platform != "linux", reason="Root's privileges are dropped as on Linux")
def test_a_read_only_home_still_chats_researches_and_follows_up(env, home):
    home.chmod(0o500)
    lines = f"Research {TOPIC} depth=1\nmake it shorter\n"
    done = confined(env, obey_permissions, "--no-model", stdin=lines)
    home.chmod(0o700)
    assert (done.returncode, done.stdout.count(f"# {TOPIC}\n\n## Exec")) == (0, 2)
    assert "Permission denied" in done.stderr
    assert "conversation is not being saved" in done.stderr
    assert [path.name for path in home.iterdir()] == ["config.json"]


def test_corrupt_stores_cache_and_log_are_named_and_cost_no_report(process, home):
    assert process(*RESEARCH).returncode == 0
    (log,) = (home / "research_logs").glob("*.json")
    for path in (log, *home.glob("*.sqlite3")):
        path.write_bytes(b"\x00junk" * 1000)
    done = process(*RESEARCH)
    assert (done.returncode, HEIGHT in done.stdout.decode()) == (0, True)
    assert b"documents.sqlite3 is damaged" in done.stderr
    assert b"experience.sqlite3 is damaged" in done.stderr
    listed = process("history", "--json")
    assert (len(json.loads(listed.stdout)), f"{log} is damaged" in listed.stderr.decode()) == (
        1,
        True,
    )
    assert log.read_bytes().startswith(b"\x00junk")


def test_small_models_that_cannot_be_downloaded_give_way_to_words(process, serve):
    hub = serve()  # It has no model.
    done = process(*RESEARCH, "--json", HF_HUB_OFFLINE="0", HF_ENDPOINT=hub.url)
    log = json.loads(done.stdout)
    assert hub.requests, done.stderr
    assert (log["status"], HEIGHT in log["report"]) == ("complete", True)
    assert "passages are matched by their words alone" in log["report"]
    assert all(claim["quoted"] for claim in log["claims"])  # So there was nothing to check.


def test_a_closed_pipe_costs_neither_the_run_nor_a_traceback(process, home):
    reader, writer = os.pipe()
    os.close(reader)
    done = process(*RESEARCH, stdout=writer)
    os.close(writer)
    (log,) = (home / "research_logs").glob("*.json")
    assert (done.returncode, json.loads(log.read_bytes())["status"]) == (0, "complete")
    assert b"Traceback" not in done.stderr


@pytest.mark.parametrize("kind", ["xterm", "dumb"])
def test_a_narrow_terminal_in_latin_1_shows_the_report(terminal, kind):
    variables = {"TERM": kind, "LC_ALL": "C", "PYTHONIOENCODING": "latin-1", "PYTHONUTF8": "0"}
    topic = f"{TOPIC} 鮭 🐟".encode().decode("latin-1")  # Passed on as its UTF-8 bytes.
    run = terminal(
        "research", topic, *RESEARCH[2:], columns=40, variables=variables, encoding="latin-1"
    )
    assert run.exit_code() == 0
    assert HEIGHT.replace(" ", "") in "".join(run.text.split())
    assert ("\x1b" in run.raw) == (kind == "xterm")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["   "], "topic is empty"),
        (["?!"], "topic is empty"),
        (["A pasted page. " * 5000], "the limit is 2,000"),
        ([TOPIC, "--depth", "99"], "depth should be less than or equal to 5"),
        ([TOPIC, "--breadth", "-1"], "breadth should be greater"),
        ([TOPIC, "--quality-threshold", "nan"], "quality_threshold should be a finite"),
        ([TOPIC, "--since", "2999"], "in the future"),
    ],
)
def test_what_is_beyond_the_limits_is_refused_before_any_work(
    footnote, web, ollama, home, arguments, cause
):
    done = footnote("research", *arguments)
    assert (done.code, cause in done.err, len(done.err) < 300) == (2, True, True)
    assert (web.queries, ollama.server.requests) == ([], [])
    assert not (home / "research_logs").exists()


def test_quotes_emoji_and_right_to_left_text_stay_text(process, web):
    topic = f"{TOPIC} \"salmon\" 'lift' `id` $(id) <b> 🐟 مصعد מעלית"
    done = process("research", f"{topic}\u202e\x1b[2J", *RESEARCH[2:], "--json")
    log = json.loads(done.stdout)
    assert (log["topic"], log["status"]) == (topic, "complete")
    assert topic.replace("<", "") in web.queries  # To SearXNG, "<" opens a time limit.
    assert log["report"].startswith(
        f"# {TOPIC} \"salmon\" 'lift' \\`id\\` $(id) \\<b> 🐟 مصعد מעלית\n"
    )
