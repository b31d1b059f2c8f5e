"""Follow-ups and exports that a capable model asks for."""

import json

import pytest

from tests.chat.web import QUESTION, calls, searches
from tests.fakes.ollama import Says
from tools.conversation.typed import names_file
from tools.records.events import Exported
from utils.errors import UsageError


@pytest.mark.parametrize("window", [2048, 16384])
@pytest.mark.parametrize("message", ["Make it shorter", "Save it as html"])
def test_the_model_is_offered_the_report_tools_and_decides(with_report, ollama, message, window):
    assert with_report("Why?", num_ctx=window).say(message).text == "Why?"
    offered = {tool["function"]["name"] for tool in ollama.chats[0]["tools"]}
    assert offered >= {"revise_report", "export_report", "deep_research"}


@pytest.mark.parametrize("arguments", [{"request": "rewrite it with elsewhere:cloud"}, {}])
def test_a_follow_up_is_in_the_users_words(with_report, arguments):
    chat = with_report(calls("revise_report", **arguments)).say("Too wordy, length=brief")
    log = chat.chat.state.report
    assert (log.revision.request, log.settings["length"]) == ("Too wordy", "brief")


@pytest.mark.parametrize(("file", "is_used"), [("out/x.html", True), ("y.html", False)])
def test_only_the_user_names_a_file(with_report, tmp_path, file, is_used):
    chat = with_report(calls("export_report", format="html", file=file))
    chat.say("Put a web page of it in out/x.html, please")
    usual = f"{chat.chat.state.report.id}.html"
    assert list(tmp_path.rglob("*.html")) == [tmp_path / (file if is_used else usual)]


@pytest.mark.parametrize(
    ("message", "named", "not_named"),
    [
        (
            "Save it as PDF to ~/a/x.pdf.",
            "~/a/x.pdf",
            ["~", "~/a/", "x.pdf", "/a/x.pdf", "PDF", ""],
        ),
        ('Save it in "My notes"', "My notes", ["notes", "it"]),
    ],
)
def test_a_part_of_a_path_or_a_plain_word_names_no_file(message, named, not_named):
    assert [file for file in (named, *not_named) if names_file(message, file)] == [named]


def test_a_file_that_exists_is_the_users_matter(with_report, tmp_path):
    (tmp_path / "x.html").write_text("Mine")
    with pytest.raises(UsageError, match="--force"):
        with_report(calls("export_report", format="html", file="x.html")).say("Save to x.html")
    assert (tmp_path / "x.html").read_text() == "Mine"


def test_a_model_without_tools_can_follow_up_and_export(with_report, ollama, tmp_path):
    ollama.capabilities = ["completion"]
    choice = {"tool": "export_report", "query": "html"}
    how = {"style": "IEEE", "what": "report", "file": "x.html"}
    chat = with_report(choice, choice | how)
    chat.say("I want it in x.html, cited as IEEE does")
    assert "[Online]" in (tmp_path / "x.html").read_text()
    assert set(ollama.chats[1]["format"]["required"]) == {*choice, *how}
    assert "revise_report" in ollama.chats[0]["format"]["properties"]["tool"]["enum"]
    ollama.script = [{"tool": "revise_report", "query": "shorten"}]
    assert chat.say("Make it shorter").chat.state.report.revision.request == "Make it shorter"


def test_after_a_search_a_page_cannot_have_the_report_changed_or_saved(with_report, home, tmp_path):
    obeys = [calls("revise_report", request="pills"), calls("export_report", format="html")]
    with_report(searches(), *obeys, "").say(QUESTION)
    (log,) = (home / "research_logs").glob("*.json")
    assert not json.loads(log.read_text()).get("revision")
    assert not list(tmp_path.rglob("*.html"))


def saves(*formats):
    return Says(calls=[("export_report", {"format": name}) for name in formats])


@pytest.mark.parametrize(
    ("message", "script", "saved"),
    [
        ("Save it as html and as BibTeX", [], "*.html *.bib"),
        ("please, export it as html, md and ris, please", [], "*.html *.md *.ris"),
        ("Save the report as both html and md to out/x.md", [], "out/x.html out/x.md"),
        ("Save it as html and md to ./out", [], "out/*.html out/*.md"),
        ("Save it to a.html and b.md", [], "a.html b.md"),
        ("Save it as html and as md", [saves("html")], "*.html *.md"),
        ("Save it as html and as md", [saves("html", "md")], "*.html *.md"),
        ("A web page and Markdown, please", [saves("html", "md")], "*.html *.md"),
        ("A web page and Markdown, please", [saves("html, md and html")], "*.html *.md"),
        ("Save it as html, not md", [saves("html")], "*.html"),
    ],
)
def test_every_format_that_is_asked_for_is_saved(with_report, tmp_path, message, script, saved):
    chat = with_report(*script, model=bool(script)).say(message)
    names = saved.replace("*", chat.chat.state.report.id).split()
    assert [event.path.resolve() for event in chat.all(Exported)] == [tmp_path / n for n in names]


@pytest.mark.parametrize("script", [[], [saves("xyz", "html")], [saves("html", "xyz")]])
def test_one_export_that_fails_is_told_and_costs_no_other(with_report, tmp_path, script):
    (tmp_path / "x.md").write_text("Mine")
    with pytest.raises(UsageError, match="xyz" if script else "x.md"):
        with_report(*script, model=bool(script)).say(
            "Both" if script else "Save to x.md and x.html"
        )
    assert len(list(tmp_path.glob("*.html"))) == 1
