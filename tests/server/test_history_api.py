"""Listing, searching and deleting runs."""

import pytest

from tests.forgetting.home import holding
from tools.records.log import ResearchLog, Revision
from tools.records.log_store import LogStore, read_log
from utils.words import has_words


def saved(home, second, topic, of=None, **fields):
    revision = of and Revision(of=of, request=f"change {second}", kind="edit")
    fields = {"status": "complete", "report": f"# {topic}\n\nText number{second}.", **fields}
    log = ResearchLog(
        id=f"research_20260101_0000{second:02}",
        timestamp=f"2026-01-01T00:00:{second:02}+00:00",
        topic=topic,
        revision=revision,
        **fields,
    )
    LogStore(home).save(log)
    return log.id


def lines(api, **asked):
    runs = api.get("/api/research", params={"grouped": True, **asked}).json()["runs"]
    return [[(each["id"], each["version"]) for each in (run, *run["earlier"])] for run in runs]


@pytest.mark.parametrize(
    ("text", "words", "found"),
    [
        ("Café culture", "CAFE", True),
        ("Cafe\u0301 culture", "café", True),
        ("cafe", "Café", True),
        ("Łódź, Straße, İzmir, Tromsø", "lodz strasse izmir tromso", True),
        ("Trials indicate a category", "cat", False),
        ("Two cats.", "cat", True),
        ("cats", "cat dog", False),
        ("What the WHO says", "who", True),
        ("The whole", "who", False),
        ("東京の人口とAI技術", "人口 ai", True),
        ("東京の人口", "京都", False),
        ("猫が好き", "猫", True),
        ("がっこう", "かっこう", False),
        ("ประชากรของกรุงเทพ", "กรุงเทพ", True),
        ("서울의 인구", "서울", True),
        ("यह किताब है।", "किताब है", True),
        ("यह किताब है", "ताब", False),
        ("Costs in €", "€", True),
        ("Costs", "(*", False),
    ],
)
def test_words_are_found_whole_and_without_accents(text, words, found):
    assert has_words(text, words) == found


def test_versions_stand_together_and_a_search_passes_over_the_id(site, home):
    first = saved(home, 1, "Café culture")
    other = saved(home, 2, "What trials indicate")
    second = saved(home, 3, "Café culture", first)
    saved(home, 4, "Café culture", second, report="")  # It changed nothing.
    api = site.open()
    flat = api.get("/api/research").json()["runs"]
    assert [run["id"] for run in flat] == [second, other, first]
    assert lines(api) == [[(second, 2), (first, 1)], [(other, 1)]]
    assert lines(api, limit=1) == lines(api, words="cafe") == [[(second, 2), (first, 1)]]
    assert lines(api, words="cat") == lines(api, words="research") == []
    assert lines(api, words=other) == lines(api, words="000002") == [[(other, 1)]]


def test_a_report_that_is_found_in_an_old_version_comes_with_all_of_them(site, home):
    first = saved(home, 1, "Tea")
    second = saved(home, 2, "Tea", first)
    api = site.open()
    (run,) = api.get("/api/research?grouped=true&words=number1").json()["runs"]
    found = [(each["id"], each["is_found"]) for each in (run, *run["earlier"])]
    assert found == [(second, False), (first, True)]
    assert [run["id"] for run in api.get("/api/research?words=number1").json()["runs"]] == [first]


def test_a_deletion_names_a_conversation_by_the_question_that_was_asked(site):
    api = site.open()
    id = api.finished()
    api.post("/api/chat/message", json={"content": "How high is the Orrin lift?", "about": id})
    goes = api.get(f"/api/research/{id}/deletion").json()["goes"]
    assert goes[1].endswith("the conversation “How high is the Orrin lift?”")


def test_the_versions_that_stay_are_still_one_line(site, home):
    first = saved(home, 1, "Tea")
    second = saved(home, 2, "Tea", first)
    third = saved(home, 3, "Tea", second)
    branch = saved(home, 4, "Tea", second)
    begun = saved(home, 5, "Tea", second, report="", status="stopped")
    api = site.open()
    assert lines(api) == [[(begun, None), (branch, 4), (third, 3), (second, 2), (first, 1)]]
    told = api.get(f"/api/research/{second}/deletion").json()
    assert told == {"goes": ["one version of the research on “Tea”"], "stays": []}
    assert api.delete(f"/api/research/{second}").json() == told
    assert holding(home, "number2") == []
    assert lines(api) == [[(branch, 4), (third, 3), (first, 1)]]
    api.delete(f"/api/research/{first}")
    assert lines(api) == [[(branch, 4), (third, 3)]]
    assert read_log(LogStore(home).path(third)).revision is None
    gone = api.delete(f"/api/research/{third}?versions=all").json()["goes"]
    assert (gone, lines(api)) == (["the research on “Tea” in its 2 versions"], [])
    assert api.delete(f"/api/research/{third}").status_code == 404


def test_a_report_goes_with_its_sources_but_not_during_work(site, home):
    site.configure(cache={"ttl": 0}, search={"web_search_rag_enabled": True})
    api = site.open()
    done = api.finished()
    site.gate.clear()
    running = api.start()
    for id, cause in ((running, "Stop it before"), (done, "while Footnote is at work")):
        refused = api.delete(f"/api/research/{id}")
        assert (refused.status_code, cause in refused.text) == (409, True)
    assert holding(home, "Orrin")  # While the run stands still, and deletes no file of its own.
    site.gate.set()
    api.follow(running)
    for id in (running, done):
        assert api.delete(f"/api/research/{id}").status_code == 200
    assert holding(home, "Orrin") == []
