import json

import pytest

from tests.forgetting.conftest import configure, logs  # noqa: F401
from tests.forgetting.home import holding
from tests.library.conftest import FINDING, TITLE
from tests.research.conftest import bare_web, web  # noqa: F401
from tests.terminal.conftest import footnote  # noqa: F401
from tools.export.formats import FORMATS, render
from tools.records.log import ResearchLog

QUESTION = "Why did grey herons abandon the northern colony?"


@pytest.fixture
def run(footnote, absent_small_models, monkeypatch):
    monkeypatch.setattr("tools.parts.SmallModels", lambda _: absent_small_models)

    def run(*arguments, code=0, stdin=""):
        done = footnote(*map(str, arguments), stdin=stdin.encode())
        assert done.code == code, done.err
        return done

    return run


def test_adding_listing_and_removing(run, bib):
    assert "no library yet" in run("library").err
    assert "2 sources, 1 by the abstract alone" in run("library", "add", "birds", bib).err
    assert "had that path already" in run("library", "add", "birds", bib).err
    assert run("library").out == f"birds\n  {bib}: 2 entries, 1 file\n"
    assert json.loads(run("library", "list", "--json").out)[0]["path"] == str(bib)
    assert "Give a name and" in run("library", "add", "birds", code=2).err
    assert "“fish”" in run("research", "Eels", "--library", "fish", "--no-model", code=2).err
    assert f"add {bib} to the library too" in run("library", "add", "pdfs", bib.parent).err
    assert "to the library too" not in run("library", "add", "birds", bib.parent).err
    run("library", "remove", "birds")
    run("library", "remove", "pdfs")
    assert json.loads(run("library", "--json").out) == []


def test_a_run_cites_the_entry_and_its_update_finds_the_library_again(run, bib, logs):
    bib.write_text(bib.read_text() + "@book{bad,\n title = {Open")
    before = {path: path.read_bytes() for path in bib.parent.rglob("*.*")}
    run("library", "add", "birds", bib)
    run("research", QUESTION, "--library", "birds", "--no-web", "--no-model", "--depth", 1)
    log = logs.find("last")
    assert log.settings["libraries"] == ["birds"]
    assert FINDING[:-1] in log.report and "bad, line 23" in log.report
    assert f"Jörg Müller, Anna van der Berg, Wetlands and Rivers Trust. {TITLE}." in log.report
    exports = {
        name: render(log, FORMATS[name]).content.decode()
        for name in ("md", "json", "html", "bib", "ris")
    }
    assert "@article" in exports["bib"] and "DO  - 10.1234/birds_2019.7" in exports["ris"]
    for text in exports.values():
        assert "my notes" not in text and "my%20notes" not in text and "file:/" not in text
    assert before == {path: path.read_bytes() for path in before}

    news = "Grey herons also abandoned the northern colony because eagles took their chicks."
    bib.write_text(f"@article{{new, title = {{Eagles}}, abstract = {{{news}}}}}\n{bib.read_text()}")
    assert "the library “birds” too" in run("update", "last").err
    assert "Eagles" in [source.title for source in logs.find("last").sources]

    run("--no-model", stdin="/forget last --yes")
    assert "has 3 sources" in run("--no-model", "--library", "birds").err


def test_in_chat(run, bib):
    lines = (f'/library add "my birds" {bib}', "/library", "/library remove birds")
    done = run("--no-model", stdin="\n".join(lines), code=2)
    assert "my birds (in use)" in done.out and "no library “birds”" in done.err
    done = run("--no-model", "--no-web", stdin=f"/library my birds\n{QUESTION}")
    assert "dyke was raised" in " ".join(done.out.split())


@pytest.mark.parametrize("what", ["all", "birds", "{bib}", "{folder}"])
def test_forgetting_a_library(run, bib, home, what):
    run("library", "add", "birds", bib)
    line = f"/forget {what.format(bib=bib, folder=bib.parent)}"
    assert "from the library “birds”" in run("--no-model", stdin=line, code=2).err
    run("--no-model", stdin=f"{line} --yes")
    assert not holding(home, "dyke", "Camargue", "Sodium", "refs.bib", "herons.pdf")
    assert bib.exists() and json.loads(run("library", "--json").out) == []


def test_a_forgotten_paper_stays_out_until_it_is_added_again(run, bib, home):
    run("library", "add", "birds", bib)
    run("--no-model", stdin=f"/forget {bib.parent / 'files/5/herons.pdf'}")
    assert "has 1 source" in run("--no-model", "--library", "birds").err
    assert not holding(home, "dyke", "Camargue", "herons")
    assert "has 2 sources" in run("library", "add", "birds", bib).err


def test_many_missing_attachments_take_a_few_lines(run, bib, logs):
    lost = "".join(
        f"@book{{k{n}, title = {{T{n}}}, file = {{gone/{n}.pdf}}}}\n" for n in range(200)
    )
    (alone := bib.with_name("lost.bib")).write_text(lost)
    refused = run("library", "add", "lost", alone, code=2).err
    assert "k0 (gone/0.pdf) and 199 more: Its attachment" in refused and len(refused) < 800
    bib.write_text(bib.read_text() + lost)
    told = run("library", "add", "birds", bib).err
    assert "`library list birds` names each" in told and told.count(" files:") < 9
    assert told.count("attachment") == 1
    for listed in (run("library", "list", "birds"), run("--no-model", stdin="/library list birds")):
        assert listed.out.count("Its attachment was not found") == 200
    told = run("research", QUESTION, "--library", "birds", "--no-web", "--no-model").err
    assert told.count("Problem (read)") == 1 and "The same for 199 more files" in told
    assert "file:" not in told
    assert sum("attachment" in failure.reason for failure in logs.find("last").failures) == 200


@pytest.mark.parametrize("command", ["resume", "revise"])
def test_resuming_and_revising_find_the_library_again(run, bib, logs, command):
    run("library", "add", "birds", bib)
    options = ("--library", "birds", "--no-web", "--no-model", "--depth", 1)
    run("research", QUESTION, *options)
    log = logs.find("last")
    if command == "resume":  # As a run leaves it that is killed before its first search.
        kept = {name: getattr(log, name) for name in ("id", "topic", "timestamp", "settings")}
        logs.save(ResearchLog(**kept, status="stopped"))
    news = "Eagles took the chicks of the grey herons that abandoned the northern colony."
    bib.write_text(f"@article{{new, title = {{Eagles}}, abstract = {{{news}}}}}\n{bib.read_text()}")
    asked = ["What about eagles?"] * (command == "revise")
    assert "the library “birds” too" in run(command, log.id, *asked, "--no-model").err
    log = logs.find("last")
    assert news[:-1] in log.report and FINDING[:-1] in log.report
    assert log.settings["libraries"] == ["birds"]


def test_export_in_chat_takes_several_formats(run, bib, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run("library", "add", "birds", bib)
    run("--no-model", "--no-web", "--library", "birds", stdin=f"{QUESTION}\n/export html md")
    assert sorted(path.suffix for path in tmp_path.glob("answer_*")) == [".html", ".md"]
