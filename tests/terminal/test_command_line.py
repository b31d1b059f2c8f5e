import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.fakes import searxng
from tests.fakes.ollama import Says
from tests.fakes.server import Reply
from tests.terminal.terminal import MAIN
from ui.terminal.failures import run_guarded
from ui.terminal.screen import Screen

FACT = "The harbour lighthouse was built from granite blocks in 1874."
PAGE = f"""<html><title>The harbour lighthouse</title><body><article><h1>The harbour lighthouse</h1>
<p>{FACT} The lighthouse tower stands forty metres above the harbour at high water.</p>
<p>Three keepers tended the harbour lighthouse until its lamp was automated in 1962. Their cottages
still stand beside the lighthouse, and they now hold a museum of the history of the harbour.</p>
</article></body></html>"""


def test_help_imports_nothing_heavy():
    ran = subprocess.run(
        [sys.executable, "-X", "importtime", MAIN, "--help"], capture_output=True, text=True
    )
    assert ran.returncode == 0
    assert "research" in ran.stdout
    assert not re.search(r"\| +(rich|pydantic|prompt_toolkit|requests)$", ran.stderr, re.MULTILINE)


def test_version(footnote):
    ran = footnote("--version")
    assert ran.code == 0
    assert re.fullmatch(r"footnote \d+\.\d+\.\d+\n", ran.out)


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["reserch", "x"], "reserch"),
        (["research"], "TOPIC"),
        (["research", " "], "topic is empty"),
        (["research", "x " * 5000], "limit is 2,000"),
        (["research", "x", "--depth", "9"], "depth"),
        (["research", "x", "--breadth", "many"], "--breadth"),
        (["research", "x", "--quality-threshold", "nan"], "threshold"),
        (["research", "x", "--mode", "fast"], "speed"),
        (["--model", "a", "research", "x", "--no-model"], "--no-model"),
        (["--model", ""], "empty"),
        (["--config", "absent.json", "doctor"], "absent.json"),
        (["doctor", "--config", "absent.json"], "absent.json"),
        (["check", "absent.md"], "absent.md"),
    ],
)
def test_bad_usage_exits_2_and_names_the_cause(footnote, ollama, arguments, named):
    ran = footnote(*arguments)
    assert (ran.code, ran.out) == (2, "")
    assert named in ran.err
    assert "Traceback" not in ran.err
    assert not ollama.server.requests


@pytest.mark.parametrize(
    "arguments", [["--debug", "check", "no.md"], ["check", "no.md", "--debug"]]
)
def test_debug_shows_the_traceback(footnote, arguments):
    assert "Traceback" in footnote(*arguments).err


def test_an_unexpected_exception_is_one_line(capsys):
    assert run_guarded(lambda: {}["\x1b[2Jkey"], Screen(), debug=False) == 1
    assert re.fullmatch(r"Error: Unexpected KeyError.*--debug.*\n", capsys.readouterr().err)


def test_config_warnings_are_shown(footnote, configure):
    configure(temprature=1)
    assert re.search("Warning: .*temprature.*Did you mean 'temperature'", footnote().err)


def test_each_piped_line_is_a_turn(footnote, ollama):
    ollama.script = [Says("**Hi** there.", thinking="A greeting."), "Bye."]
    ran = footnote(stdin=b"\xef\xbb\xbfhello\r\n\ncaf\xe9\n/bye\nnever sent\n")
    assert (ran.code, ran.out) == (0, "**Hi** there.\nBye.\n")
    assert ran.err == "Thinking: A greeting.\n"
    assert [chat["messages"][-1]["content"] for chat in ollama.chats] == ["hello", "café"]


def test_a_failed_turn_sets_the_exit_code_and_the_rest_go_on(footnote, ollama):
    broken = Reply({"error": "out of memory"}, 500)
    ollama.respond = lambda body: broken if body["messages"][-1]["content"] == "hi" else "Fine."
    ran = footnote(stdin=b"hi\nhello\n")
    assert (ran.code, ran.out) == (1, "Fine.\n")
    assert "out of memory" in ran.err


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("/?", "/why N"),
        ("/HELP", "/clear"),
        ("/modle", "Did you mean /model?"),
        ("/t", "/t could be /think or /tools or /table."),
        ("/think maybe", "Use /think on or /think off."),
        ("/clear all", "takes no argument"),
        ("/mo", "Model: qwen3 (window of 16,384 tokens, thinking, native tool calls)"),
        ("/model absent", "ollama pull absent"),
        ("/tools", "deep_research"),
        ("/research", "Say what to research"),
        ("/sources", "Nothing has been cited"),
        ("/why 1", "Nothing has been cited"),
    ],
)
def test_commands_never_reach_the_model(footnote, ollama, line, said):
    ran = footnote(stdin=line.encode())
    assert said in ran.out + ran.err
    assert not ollama.chats


def test_commands_change_the_next_request(footnote, ollama):
    ollama.models.append("other")
    lines = b"hello\n/think\n/tools off\n/model other\n/clear\n/etc/hosts\n/q\nnever sent"
    assert footnote(stdin=lines).code == 0
    first, second = ollama.chats
    assert (first["model"], first["think"], "tools" in first) == ("qwen3", True, True)
    assert (second["model"], second["think"], "tools" in second) == ("other", False, False)
    assert [m["content"] for m in second["messages"] if m["role"] != "system"] == ["/etc/hosts"]


def test_without_a_keyboard_nothing_is_asked(footnote, ollama, configure, nobody, monkeypatch):
    ollama.models = ["other"]
    ran = footnote(stdin=b"/tools on")
    assert ran.code == 0
    assert re.search("ollama pull qwen3.*no-model mode", ran.err, re.DOTALL)
    assert not ollama.server.asked("/api/pull")
    assert footnote("--model", "qwen3").code == 1

    configure(ollama_host=nobody)
    monkeypatch.setenv("PATH", "")
    assert re.search("ollama.com/download.*no-model mode", footnote().err, re.DOTALL)
    assert footnote("--no-model").err == ""
    ran = footnote("research", "x", "--json", "--model", "other")
    assert (ran.code, ran.out) == (1, "")


def test_a_closed_pipe_ends_quietly(process, ollama):
    reader, writer = os.pipe()
    os.close(reader)
    ran = process(stdin=b"hello\nhello\n", stdout=writer)
    os.close(writer)
    assert (ran.returncode, ran.stderr) == (0, b"")
    assert len(ollama.chats) == 1


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_an_error(process):
    with Path("/dev/full").open("wb") as full:
        ran = process(stdin=b"hello", stdout=full)
    assert ran.returncode == 1
    assert ran.stderr == b"Error: Cannot write to standard output: No space left on device.\n"


def test_pipes_carry_utf8_in_any_locale(process, ollama):
    ollama.script = ["你好 ✓"]
    ran = process(stdin="héllo".encode(), LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
    assert ran.stdout.decode() == "你好 ✓\n"
    assert ollama.chats[0]["messages"][-1]["content"] == "héllo"


def test_research_without_evidence_prints_only_the_log(process):
    ran = process("research", "harbour", "lighthouse", "--no-model", "--json")
    log = json.loads(ran.stdout)
    assert (ran.returncode, log["status"], log["topic"]) == (1, "no_evidence", "harbour lighthouse")
    assert b"No evidence." in ran.stderr


def test_piped_turns_without_evidence_exit_1_and_announce_each_download_once(process, serve):
    hub = {"HF_HUB_OFFLINE": "0", "HF_ENDPOINT": serve().url}
    ran = process("--no-model", stdin=b"Research lighthouses\nWho built it?\nWho lit it?", **hub)
    assert ran.returncode == 1
    sizes = re.findall(r"Note: Downloading .*\((.*)\)", ran.stderr.decode())
    assert sizes == ["about 180 MB", "about 1.3 GB"]
    doctor = process("doctor", "--no-model", **hub).stdout.decode()
    assert "The first run downloads 4 small models from huggingface.co (about 1.4 GB)" in doctor


def test_no_download_is_announced_where_there_will_be_none(process):
    assert b"Downloading" not in process("research", "lighthouses", "--no-model").stderr


def test_why_after_research(process, serve, search):
    url = serve({"/page": Reply(PAGE)}).url + "/page"
    search.routes.update(searxng.routes([searxng.result(url, "The harbour lighthouse", FACT)]))
    ran = process("--no-model", stdin=b"/research harbour lighthouse depth=1\n/why [1]\n/why 9")
    why = ran.stdout.decode().rpartition(f"[1] The harbour lighthouse\n    {url}\n")
    assert f"<{url}>" in why[0]
    assert re.search(f'Supported: .*\n  ".*{FACT}', why[2])
    assert b"/why takes the number of a citation: 1." in ran.stderr


def test_check(process, serve, tmp_path):
    site = serve({"/page": Reply(PAGE)}).url
    draft = tmp_path / "my dräft.md"
    draft.write_text(
        f"{FACT} [1]\n\nThe ferry crosses the bay twice a day. [2]\n\n"
        f"## References\n\n[1] {site}/page\n[2] {site}/gone\n"
    )
    ran = process("check", str(draft))
    assert ran.returncode == 0
    shown = f'Unreachable: .*line 3.*Supported: .*"{FACT}.*{site}/page'
    assert re.search(shown, ran.stdout.decode(), re.S)
    assert ran.stdout.endswith(b"2 sentences: 1 supported, 1 unreachable.\n")

    ran = process("check", str(draft), "--json", "--strict")
    assert ran.returncode == 1
    assert [c["verdict"] for c in json.loads(ran.stdout)["claims"]] == ["supported", "unreachable"]


def test_doctor_when_all_is_well(process, home):
    ran = process("doctor")
    out = ran.stdout.decode()
    assert ran.returncode == 0
    assert f"Config: Read {home / 'config.json'}" in out
    for part in ("Home", "Ollama", "Model", "SearXNG", "Parser"):
        assert f"ok    {part}: " in out
    assert re.search("warn  Small models: Not on this machine.*HF_HUB_OFFLINE", out)


def test_doctor_says_how_to_mend(process, ollama, search, home):
    ollama.models = ["other"]
    search.routes["/search"] = searxng.JSON_DISABLED
    (home / "research_logs").write_text("A file in the folder's place")
    ran = process("doctor")
    out = ran.stdout.decode()
    assert ran.returncode == 1
    assert re.search("FAIL  Home: .*FOOTNOTE_HOME", out)
    assert re.search("FAIL  Model: .*ollama pull qwen3.*other", out)
    assert re.search("FAIL  SearXNG: .*(?i:json)", out)


def test_files_come_in_by_flag_and_by_command(process, search, tmp_path):
    folder = tmp_path / "my notes"
    folder.mkdir()
    fact = "The Skerry lighthouse was built from granite blocks in 1844."
    (folder / "tower.TXT").write_text(fact)
    (folder / "broken.pdf").write_bytes(b"%PDF-1.7\n1 0 obj")
    done = process("research", "Skerry lighthouse", "--docs", folder, "--no-web", "--no-model")
    assert (done.returncode, fact in done.stdout.decode()) == (0, True)
    assert b"broken.pdf" in done.stderr
    assert b"2 of 2 files" in done.stderr
    typed = f"/add '{folder}'\nWhen was the Skerry lighthouse built?\n".encode()
    chat = process("--no-web", "--no-model", stdin=typed)
    assert fact in chat.stdout.decode()
    assert b"0 read, 1 unchanged, 1 skipped" in chat.stderr
    assert search.requests == []


def test_private_details_are_sent_only_with_the_flag(footnote, search):
    command = ("research", "lighthouse permit 44719208", "--no-model", "--depth", "1")
    assert "44719208" in footnote(*command).err.partition("Kept out of searches")[2]
    assert "lighthouse permit" in searxng.queries(search)
    assert "44719208" not in str(searxng.queries(search))
    assert "Kept out" not in footnote(*command, "--send-private").err
    assert command[1] in searxng.queries(search)
