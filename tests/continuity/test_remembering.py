import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from chat import Chat
from tests.fakes.server import Reply
from tests.forgetting.home import forget_runs, forget_sources
from tests.research.web import HEIGHT, PAGES, TOPIC, html
from tools.records.events import Recalled, RunEnded
from utils.control import Control

RELATED = "How does the Orrin fish lift raise salmon?"


@pytest.fixture
def recalling(desk, models):
    """With the real small models, which recall needs."""
    desk.small = models
    return desk


def age(home, **span):
    with closing(sqlite3.connect(home / "documents.sqlite3")) as database, database:
        then = (datetime.now(UTC) - timedelta(**span)).isoformat()
        database.execute("UPDATE readings SET read_at = ?", (then,))


def stored(home):
    return b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())


def test_a_related_run_builds_on_memory_and_an_unrelated_one_does_not(recalling):
    desk = recalling
    desk.ttl = 3600
    first = desk.research(depth=1)
    downloads = len(desk.downloads)
    log = desk.research(RELATED, depth=1)
    assert [run.id for run in log.recalled.runs] == [first.id]
    assert log.recalled.sources
    assert desk.all(Recalled)[0].recall.changes == log.recalled.changes != []
    assert {source.url for source in first.sources}.isdisjoint(desk.downloads[downloads:])
    assert HEIGHT in log.report
    assert {source.url for source in log.sources} <= set(desk.web.pages)

    other = desk.research("Baking rye bread", depth=1)
    assert (other.recalled.runs, other.recalled.sources) == ([], [])
    assert "Orrin" not in other.report


def test_a_time_sensitive_question_checks_pages_sooner(recalling, home):
    desk = recalling
    desk.ttl = 7 * 86_400
    desk.research(depth=1)
    age(home, days=2)
    sections = PAGES["/overview"] | {TOPIC: [HEIGHT.replace("42", "45")]}
    desk.web.replies[next(iter(desk.web.pages))] = html(sections)
    assert "42 metres" in desk.research(RELATED, depth=1).report
    log = desk.research("How high does the Orrin fish lift currently raise salmon?", depth=1)
    assert log.recalled.stale
    assert "45 metres" in log.report
    assert "42 metres" not in log.report


def test_files_of_an_earlier_run_are_not_recalled(recalling, tmp_path):
    desk = recalling
    (notes := tmp_path / "notes.txt").write_text("The Orrin fish lift has the secret door Zarquon.")
    desk.research(docs=[notes], use_web=False, depth=2)
    assert "Zarquon" not in desk.research(depth=1).model_dump_json()


def test_another_embedding_model_rebuilds_the_index(recalling, home):
    from tools.models.small import SmallModels
    from tools.models.small_loading import local_file
    from utils.config import RagSettings

    desk = recalling
    desk.research(depth=1)
    # By its folder, the same weights count as another model.
    folder = str(local_file(RagSettings().embedding_model, "config.json").parent)
    desk.settings, desk.small = {"rag": {"embedding_model": folder}}, SmallModels(folder)
    log = desk.research(RELATED, depth=1)
    assert log.recalled.sources
    assert log.recalled.runs
    assert log.failures == []


@pytest.mark.parametrize(("status", "tries"), [(404, 1), (503, 2)])
def test_a_lasting_failure_is_not_tried_again_but_an_outage_is(desk, status, tries):
    url = desk.web.add("/gone", PAGES["/overview"], Reply("No", status))
    for _ in range(2):
        log = desk.research(depth=1)
        assert any(f.target == url and str(status) in f.reason for f in log.failures)
    assert desk.downloads.count(url) == tries


def test_usefulness_follows_what_was_cited(desk):
    log = desk.research(depth=1)
    desk.revise("make it shorter")
    useful = desk.parts().memory.experience.usefulness("general")
    cited = {citation.source for claim in log.claims for citation in claim.citations}
    assert useful.provider("searxng") == pytest.approx(0.6)
    for source in log.sources:
        site = source.url.split("/")[2].split(":")[0]
        assert useful.site(site) == pytest.approx(0.6 if source.n in cited else 0.4)


def test_a_forgotten_run_is_in_no_file(recalling, home):
    desk = recalling
    kept = desk.research("Baking rye bread", depth=1)
    first = desk.research(depth=1)
    desk.revise("make it shorter")
    parts = desk.parts()
    assert b"infrared" in stored(home)
    gone = forget_runs(parts, [first])
    assert len(gone.runs) == 2
    assert parts.logs.ids() == [kept.id]
    assert b"infrared" not in stored(home)
    assert parts.memory.document_at(kept.sources[0].url)


def test_a_forgotten_page_is_downloaded_again(desk):
    desk.ttl = 3600
    log = desk.research(depth=1)
    url = log.sources[0].url
    assert list(forget_sources(desk.parts(), url).logs) == [log.id]
    downloads = len(desk.downloads)
    desk.research(depth=1)
    assert desk.downloads[downloads:] == [url]


def test_a_forgotten_topic_leaves_the_logs_that_recalled_it(recalling):
    desk = recalling
    first, second = desk.research(RELATED, depth=1), desk.research(depth=1)
    assert second.recalled.runs
    forget_runs(parts := desk.parts(), [first])
    assert parts.logs.find(second.id).recalled.runs == []


def test_a_run_that_was_killed_after_its_report_is_indexed_by_the_next(recalling):
    class Killed(BaseException):
        pass

    def kill(event):
        if isinstance(event, RunEnded):
            raise Killed

    desk = recalling
    with pytest.raises(Killed):
        desk.research(depth=1, on=kill)
    desk.research("Baking rye bread", depth=1)
    assert list(desk.parts().logs.work.iterdir()) == []
    recalled = desk.research(RELATED, depth=1).recalled
    assert ([run.topic for run in recalled.runs], bool(recalled.sources)) == ([TOPIC], True)


@pytest.mark.parametrize("saves", [True, False])
def test_an_open_chat_does_not_write_back_a_run_that_was_forgotten_elsewhere(desk, home, saves):
    desk.settings = {"save_prompt_history": saves}
    chat = Chat(parts := desk.parts(remember=False))
    chat.research(f"{TOPIC} depth=1", Control())
    forget_runs(desk.parts(remember=False), [chat.state.report])
    for path in home.glob("conversations/*"):
        path.unlink()
    chat.reply("Thanks", Control())
    assert (chat.state.report, chat.state.history.turns, parts.logs.ids()) == (None, [], [])
