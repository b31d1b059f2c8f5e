"""After /forget, no byte of the home has what was forgotten, and the rest is still there."""

import json
import shutil
from pathlib import Path

import pytest

from tests.fakes.ollama import Says
from tests.fakes.researcher import USUAL
from tests.forgetting.home import holding
from tests.memory.samples import chroma_at
from tests.research.web import COUNT, HEIGHT, TOPIC
from tools.conversation.prompt_history import typed_messages
from tools.export.formats import FORMATS, render

MARK = "Zyxqü"
SECRET = f"Project {MARK} will rebuild the Orrin fish lift for Morag Sinclair next spring."
OTHER = "Ranger Quillfeather painted the gates of the Orrin fish lift green in the summer."
RESEARCH = f"Research {TOPIC} depth=1"
BREAD = "Research Baking rye bread depth=1"


@pytest.fixture
def notes(tmp_path):
    (folder := tmp_path / "my notes").mkdir()
    (folder / "heron.md").write_text(f"# Plans\n\n## {MARK} works\n\n{SECRET}\n")
    (folder / "paint.md").write_text(f"# Paint\n\n{OTHER}\n")
    return folder


@pytest.fixture
def leftovers(home):
    """What Ollama and crashes leave behind."""
    names = ["ollama.log", ".prompt_history.a.tmp", "conversations/.chat.json.a.tmp"]
    for name in (*names, "exports/.footnote-a.tmp", "research_logs/.research_1.json.a.tmp"):
        (home / name).parent.mkdir(exist_ok=True)
        (home / name).write_text(SECRET)


def test_the_search_finds_what_is_packed(chat, notes, home):
    chat(f"/add {notes}", RESEARCH, "/export docx", "/export xlsx")
    assert {".docx", ".xlsx", ".json", ".md"} <= {Path(f).suffix for f in holding(home, MARK)}


def test_all(chat, notes, home, tmp_path, leftovers, vectors):
    outside = tmp_path / "mine.md"
    exports = ("/export docx", "/export exports/plan.pptx", "/export pdf", f"/export {outside}")
    chat(f"/add {notes}", RESEARCH, "make it shorter", *exports, f"What is Project {MARK}?")
    markers = (MARK, "Orrin", "salmon", "heron.md", *vectors("Orrin"))
    assert holding(home, *markers[4:])
    (home / ".secrets").mkdir()
    theirs = {name: f"Not {name}" for name in (".secrets/token", "a.md")}
    theirs |= {"profiles.toml": "", "config.json": (home / "config.json").read_text()}
    for name, text in theirs.items():
        (home / name).write_text(text)

    refused = chat("/forget all", code=2).err
    assert "plan.pptx" in refused and "--yes" in refused and holding(home / "exports", MARK)
    assert chat("/forget all --yes").out == "Everything is forgotten.\n"
    assert holding(home, *markers) == [] == list(home.glob("*.pdf"))
    assert {name: (home / name).read_text() for name in theirs} == theirs
    assert HEIGHT in outside.read_text() and (notes / "heron.md").exists()


def test_files_that_are_not_footnotes_stay_and_are_named(chat, home, tmp_path):
    chat(RESEARCH, "/export exports/edited.md")
    (tmp_path / "far.md").write_text("Mine")
    (home / "exports/research_20200101_000000.md").symlink_to(tmp_path / "far.md")
    names = ("exports/edited.md", "exports/mine.md", "research_logs/research_ideas.json")
    for name in names:
        (home / name).write_text("Mine")
    said = chat("/forget all --yes").out
    assert "Everything is forgotten" not in said
    assert all((home / name).exists() and name in said for name in names)
    assert (tmp_path / "far.md").exists()


def test_an_index_that_another_program_shares_is_named(chat, home):
    with chroma_at(home / "chroma_db") as chroma:
        chroma.create_collection("theirs").add(["x"], [[1.0, 0.0]])
    assert "chroma_db: another program" in " ".join(chat("/forget all --yes").out.split())
    with chroma_at(home / "chroma_db") as chroma:
        assert chroma.get_collection("theirs").count() == 1


@pytest.mark.parametrize("named", ["last", TOPIC.lower()], ids=["by id", "by topic"])
def test_a_run(chat, notes, home, logs, leftovers, vectors, named):
    chat(BREAD, "/export exports/bread.docx", "/save kitchen")
    chat(f"/add {notes / 'heron.md'}", RESEARCH, "/export exports/a.docx", "make it shorter")
    chat("/load kitchen", "/show last", "/export html")
    gone, kept = vectors("Orrin"), vectors("Rye dough")
    assert gone and kept
    said = chat(f"/forget {named} --yes").out
    assert "2 versions" in said and "a.docx" in said and "Not deleted" not in said
    assert holding(home, MARK, "Orrin", "salmon", *gone) == []
    assert [log.topic for log in logs.all(pytest.fail)] == ["Baking rye bread"]
    assert {"exports/bread.docx", "conversations/kitchen.json"} < {*holding(home, "Rye dough")}
    assert BREAD in typed_messages(home) and len(vectors("Rye dough")) == len(kept)


def test_a_topic_takes_only_its_own_messages(chat, home, web):
    from prompt_toolkit.history import FileHistory

    web.add("/go", {"Go": ["Go is a programming language with goroutines and a fast compiler."]})
    kept = ["What is Google?", "Go on", "Let's go", "/research Go-karts", "/research Go fishing"]
    for line in (*kept, "/plan Go", "Research Go depth=1"):
        FileHistory(home / "prompt_history").store_string(line)
    chat("/research Go depth=1", "/forget Go --yes")
    assert typed_messages(home) == kept
    assert holding(home, "goroutines") == []


@pytest.mark.parametrize("with_model", [False, True])
def test_a_file(chat, notes, home, logs, leftovers, vectors, model, web, with_model):
    def outline(body):
        planned = USUAL["Outline"](body)
        planned["sections"][0]["heading"] = f"Project {MARK}"
        return planned | {"title": f"The lift and {MARK}"}

    def section(body):
        return f"{USUAL['Section'](body)} The {MARK} plan is said to cost 77 crowns."

    def summary(body):
        return USUAL["Summary"](body) | {"caveats": [f"Only one note speaks of {MARK}."]}

    model(Outline=outline, Section=section, Summary=summary)
    flags = () if with_model else ("--no-model",)
    chat(BREAD, "/export exports/bread.md")
    chat(f"/add {notes}", f"/research {TOPIC} depth=1", "/export exports/a.xlsx", flags=flags)
    asked = "Who will rebuild the Orrin fish lift?"
    chat(f"/add {notes}", "/show last", "rewrite it", asked, "How long is a cycle of the lift?")
    before, gone = list(logs.all(pytest.fail)), vectors(MARK)
    assert all(MARK in log.report for log in before[:2]) and gone

    refused = chat(f"/forget {notes / 'heron.md'}", code=2).err
    said = " ".join(refused.split())
    assert f"of the report on “{TOPIC}”" in said and "sentence" in said and "a.xlsx" in said
    chat(f"/forget '{notes / 'heron.md'}' --yes")
    assert holding(home, MARK, "Morag", "heron.md", *gone) == []

    after = list(logs.all(pytest.fail))
    assert after[2] == before[2] and (home / "exports/bread.md").exists()
    for old, new in zip(before[:2], after[:2], strict=True):
        assert [s.url for s in new.sources] == [s.url for s in old.sources if "heron" not in s.url]
        assert _cited(new) == [pair for pair in _cited(old) if "heron" not in pair[1]] != []
        assert "Forgotten on" in new.report
        assert all(render(new, each).content for each in FORMATS.values())
    assert "files.sqlite3" in " ".join(holding(home, "Quillfeather"))
    for text in (asked, "four hours"):
        assert holding(home / "conversations", text)

    # A follow-up searches the run's files again, and a run mends the index.
    chat("/show last", "rewrite it", RESEARCH)
    assert holding(home, MARK, "heron.md") == []
    assert logs.find(logs.ids()[1]).settings["docs"] == [str(notes / "paint.md")]
    assert f"report:{after[1].id}:0".encode() in (home / "chroma_db/chroma.sqlite3").read_bytes()


def _cited(log):
    return [(c.text, log.sources[x.source - 1].url) for c in log.claims for x in c.citations]


def test_a_folder_that_a_report_rests_on_alone(chat, notes, home, logs):
    flags = ("--no-model", "--no-web", "--docs", str(notes))
    chat(f"/research {TOPIC}", flags=flags)
    chat(f"/research Dams, using {notes}", flags=flags, code=1)
    said = chat(f"/forget {notes} --yes").out
    assert "cites nothing else" in said
    assert holding(home, MARK, "Quillfeather", "my notes") == []
    dams, log = logs.all(pytest.fail)
    assert (log.status, log.report, dams.topic) == ("no_evidence", "", "Dams, using (forgotten)")


def test_a_path_that_was_typed_from_the_working_folder(chat, notes, home):
    shutil.copytree(notes, folder := home / "clients/kingfisher")
    chat("/add clients/kingfisher", f"/research {TOPIC}, using clients/kingfisher depth=1")
    shutil.rmtree(folder)
    chat(f"/forget {folder} --yes")
    assert holding(home, "kingfisher") == []


def test_an_added_file_is_not_read_back(chat, notes, home):
    done = chat(f"/add {notes}", f"/forget {notes / 'heron.md'}", RESEARCH)
    assert "Forgotten, and not searched" in done.err and OTHER in done.out
    assert holding(home, MARK, "heron.md") == []


def test_a_reply_that_repeats_a_file_goes_and_other_replies_stay(chat, notes, home, ollama):
    search = Says(calls=[("search_and_fetch", {"query": "rebuild Orrin fish lift"})])
    ollama.script = [search, f"{SECRET} [1]", f"Le projet {MARK}.", "Roses are red."]
    lines = ("Who will rebuild the Orrin fish lift?", "Put it in French", "Write a poem")
    chat(f"/add {notes}", *lines, flags=())
    chat(f"/forget {notes / 'heron.md'} --yes")
    assert holding(home, MARK, "Morag") == []
    assert all(holding(home / "conversations", text) for text in (*lines, "Roses are red."))


@pytest.mark.parametrize("whole_site", [False, True])
def test_an_address(chat, home, logs, web, leftovers, vectors, whole_site):
    url = web.add("/plans", {f"{MARK} at the Orrin fish lift": [SECRET]})
    chat(RESEARCH, "/export exports/a.docx", f"Summarise {url}")
    gone = vectors(MARK)
    chat(f"/forget {url.split('/')[2].split(':')[0] if whole_site else url} --yes")
    assert holding(home, MARK, "Morag", url.split("/")[2].split(":")[0], *gone) == []
    assert HEIGHT in logs.find("last").report and vectors(HEIGHT)


def test_a_conversation(chat, home, leftovers):
    chat("How high is the Orrin fish lift?", "/save kept")
    chat(f"Is the Orrin fish lift owned by {MARK}?", f"/save {MARK}")
    chat(f"/forget {MARK}")
    assert holding(home, MARK) == []
    assert holding(home, "How high") == ["conversations/kept.json", "prompt_history"]


def test_a_damaged_log_is_named_and_can_be_forgotten(chat, home, logs, web):
    chat(RESEARCH)
    logs.path(damaged := "research_20200101_000000").write_text(SECRET)
    assert damaged in chat(f"/forget {next(iter(web.pages))} --yes").out
    chat(f"/forget {damaged} --yes")
    assert holding(home, MARK) == []


class TestRelease1:
    @pytest.fixture(autouse=True)
    def stored(self, home, logs, configure):
        shutil.copytree(Path(__file__).parents[1] / "continuity/format_1", home, dirs_exist_ok=True)
        (home / "exports").mkdir()
        for report in logs.folder.glob("*.md"):
            shutil.copy(report, home / "exports" / f"{report.stem}-2.md")

    def test_all(self, chat, home):
        assert chat("/forget all --yes").out == "Everything is forgotten.\n"
        assert holding(home, "Orrin") == []

    def test_a_page(self, chat, home, logs):
        turn = [("user", "How many?"), ("assistant", ""), ("tool", "Quoted…"), ("assistant", COUNT)]
        turns = [[{"role": role, "content": content} for role, content in turn]]
        (home / "conversations").mkdir()
        (home / "conversations/old.json").write_text(
            json.dumps({"format_version": 1, "turns": turns})
        )
        chat("/forget 127.0.0.4 --yes")
        assert holding(home, "Wardens", "infrared", "Salmon counts", "127.0.0.4") == []
        stopped, finished = logs.all(pytest.fail)
        assert HEIGHT in finished.report and len(finished.claims) == 11
        chat(f"/resume {stopped.id}")

    def test_a_forgotten_query_is_not_asked_on_resuming(self, chat, web):
        chat("/forget 127.0.0.2 --yes", "/resume 122442")
        assert web.queries and not [query for query in web.queries if "forgotten" in query]
