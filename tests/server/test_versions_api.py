"""Edits, updates, undo and the versions of a report, through the API."""

import re
import shutil
import time
from html import escape
from pathlib import Path

import pytest

from tests.continuity.conftest import edits, jobs, wish
from tests.continuity.test_editing import ICE, _section, _summary, citing
from tests.fakes.researcher import researcher
from tests.research.web import COUNT, CYCLE, HEIGHT
from tests.update.conftest import rewrite


def script(site, **replies):
    site.ollama.respond = researcher(Section=_section, Summary=_summary, **replies)


def made(api, id, verb, **body):
    """The status in which a change ends."""
    reply = api.tell(id, verb, **body)
    assert reply.status_code == 200, reply.text
    api.follow(reply.json()["id"])
    return api.status(reply.json()["id"])


def read(api, id, part, **query):
    return api.get(f"/api/research/{id}/{part}", params=query).json()


def text_of(api, id):
    return read(api, id, "report")["markdown"]


def number_of(api, id, heading):
    return next(each["number"] for each in read(api, id, "sections") if each["heading"] == heading)


def index_of(api, id, sentence):
    return [claim["text"] for claim in read(api, id, "report")["claims"]].index(sentence)


@pytest.fixture
def written(site):
    script(site)
    api = site.open(model=True)
    return api, api.finished()


def test_a_sentence_goes_wherever_it_stands_and_undo_brings_it_back(site, written):
    api, first = written
    asked = len(site.ollama.chats)
    assert text_of(api, first).count(ICE) == 2

    second = made(api, first, "remove", sentence=index_of(api, first, ICE))["id"]

    assert ICE not in text_of(api, second)
    assert HEIGHT in text_of(api, second)
    assert jobs(site.ollama, asked) == []
    assert f"**Removed:** “{ICE}”" in read(api, second, "difference")["markdown"]
    assert ICE not in str(api.log(second)["revision"])

    third = made(api, first, "undo")["id"]

    assert text_of(api, third) == text_of(api, first)
    assert read(api, third, "difference", since=first)["html"] == "<p>The text is the same.</p>\n"
    listed = read(api, second, "versions")
    assert listed == read(api, first, "versions") == read(api, third, "versions")
    assert [(v["id"], v["follows"], v["request"], v["restores"]) for v in listed] == [
        (first, None, None, None),
        (second, first, "Remove a sentence", None),
        (third, second, "Undo", first),
    ]
    assert "nothing to undo" in made(api, third, "undo")["message"]


def test_words_for_one_section_change_that_one_and_need_no_reading(site, written):
    api, first = written
    script(site, Change=citing(f"{CYCLE} [?]"))
    asked, section = len(site.ollama.chats), number_of(api, first, "How it works")

    second = made(api, first, "revise", request="Only the cycle", section=section)["id"]

    assert jobs(site.ollama, asked) == ["Change"]
    told = read(api, second, "difference")["markdown"]
    assert told.startswith(f"### How it works\n\n- **Removed:** “{HEIGHT}”")
    assert "### Executive summary" not in told


def test_a_section_and_a_source_are_removed_without_a_model(site, written):
    _, first = written
    api = site.open()

    second = made(api, first, "remove", section=number_of(api, first, "How it works"))["id"]
    claim = read(api, second, "report")["claims"][index_of(api, second, COUNT)]
    third = made(api, second, "remove", source=claim["passages"][0]["source"])["id"]

    assert "How it works" not in text_of(api, second)
    assert COUNT not in text_of(api, third)
    assert HEIGHT in text_of(api, third)


def test_a_section_is_expanded(site):
    api = site.open()
    first = api.finished(length="brief")
    section = next(each for each in read(api, first, "sections") if each["can_expand"])

    ended = made(api, first, "expand", section=section["number"])

    assert api.log(ended["id"])["revision"]["subject"] == section["heading"]


def test_a_refused_edit_says_why_in_the_pages_words_and_makes_no_version(api):
    first = api.finished()

    refused = made(api, first, "revise", request="As an email to my boss")

    assert (refused["status"], refused["follows"]) == ("failed", first)
    assert "choose in the settings" in refused["message"]
    assert "--model" not in refused["message"]
    assert len(read(api, first, "versions")) == 1


def test_asking_for_an_undo_in_words_undoes(site, written):
    api, first = written
    second = made(api, first, "remove", sentence=index_of(api, first, ICE))["id"]
    script(site, Edit=edits(wish("undo")))

    third = made(api, second, "revise", request="Take that back")["id"]

    assert text_of(api, third) == text_of(api, first)


def test_an_update_makes_a_version_only_if_something_has_changed(site, api):
    first = api.finished()

    same = made(api, first, "update")
    rewrite(site.web, "42 metres", "45 metres")
    changed = made(api, first, "update")

    assert (same["status"], same["has_report"]) == ("complete", False)
    assert same["message"].startswith("Nothing has changed")
    assert "45 metres" in text_of(api, changed["id"])
    assert [each["kind"] for each in read(api, first, "versions")] == ["first", "update"]


def test_what_the_report_does_not_have_is_refused_at_once(written):
    api, first = written
    references = number_of(api, first, "References")
    for verb, body, cause in [
        ("remove", {}, "exactly one"),
        ("remove", {"sentence": 0, "source": 1}, "exactly one"),
        ("remove", {"sentence": -1}, "no sentence -1"),
        ("remove", {"source": 99}, "no source 99"),
        ("remove", {"section": references}, f"no section {references}"),
        ("expand", {"section": number_of(api, first, "Verdict")}, "body"),
        ("revise", {"request": "?!"}, "is empty"),
    ]:
        reply = api.post(f"/api/research/{first}/{verb}", json=body)
        assert (reply.status_code, cause in reply.json()["detail"]) == (422, True), reply.text
    assert api.get(f"/api/research/{first}/difference").status_code == 409
    assert api.get(f"/api/research/{first}/difference?since=../config").status_code == 404


def test_reports_of_the_first_release_have_a_section_for_each_heading(site):
    saved = Path(__file__).parents[1] / "continuity/format_1/research_logs"
    shutil.copytree(saved, site.home / "research_logs", dirs_exist_ok=True)
    api = site.open()
    ids = [path.stem for path in saved.glob("*.json") if api.status(path.stem)["has_report"]]

    for id in ids:
        headings = re.findall(r"<h[23][^>]*>(.*?)</h", read(api, id, "report")["html"])
        sections = read(api, id, "sections")
        assert [escape(each["heading"]) for each in sections if each["heading"]] == headings
        assert id in [each["id"] for each in read(api, id, "versions")]
    assert ids


def test_without_a_model_what_was_removed_stays_out(api):
    first = api.finished()
    theme = next(each["number"] for each in read(api, first, "sections") if each["can_expand"])
    assert made(api, first, "revise", request="Make it shorter")["status"] == "complete"
    for removal in ({"sentence": index_of(api, first, CYCLE)}, {"section": theme}):
        second = made(api, first, "remove", **removal)["id"]
        for request in ("Make it shorter", "Make it longer"):
            status = made(api, second, "revise", request=request)
            assert (status["has_report"], "takes a model" in status["message"]) == (False, True)


def test_a_model_does_not_bring_a_removed_sentence_back(site, written):
    api, first = written
    second = made(api, first, "remove", sentence=index_of(api, first, ICE))["id"]
    assert ICE not in str(api.log(second)["struck"])
    rewrite = citing(f"# Brief\n\n{HEIGHT} [?] {ICE} [?]")
    script(site, Edit=edits(wish("rewrite", words=1500)), Rewrite=rewrite)
    assert ICE in text_of(api, made(api, first, "revise", request="As a brief")["id"])
    third = text_of(api, made(api, second, "revise", request="As a brief")["id"])
    assert (HEIGHT in third, ICE in third) == (True, False)


@pytest.mark.parametrize("place", [0, 1, 2])
def test_versions_keep_their_numbers_when_one_is_deleted(written, place):
    api, first = written
    ids = [first]
    for sentence in (ICE, CYCLE, HEIGHT):
        ids += [made(api, ids[-1], "remove", sentence=index_of(api, ids[-1], sentence))["id"]]

    delete(api, ids[place])
    ids += [made(api, ids[-1], "undo")["id"]]

    left = {id: n for n, id in enumerate(ids, 1) if n != place + 1}
    assert {v["id"]: v["number"] for v in read(api, ids[-1], "versions")} == left
    assert {v["id"]: v["version"] for v in api.get("/api/research").json()["runs"]} == left


def test_an_undo_never_redoes_and_an_older_version_can_be_restored(written):
    api, first = written
    second = made(api, first, "remove", sentence=index_of(api, first, ICE))["id"]
    third = made(api, second, "remove", sentence=index_of(api, second, CYCLE))["id"]
    fourth = made(api, third, "undo")["id"]
    delete(api, second)

    refused = made(api, fourth, "undo")
    assert not refused["has_report"]
    assert "a version that has since been deleted" in refused["message"]

    fifth = made(api, third, "restore")["id"]
    assert text_of(api, fifth) == text_of(api, third)
    assert read(api, fifth, "versions")[-1]["request"] == "Restore version 3"
    assert "newest version already" in made(api, fifth, "restore")["message"]
    assert text_of(api, made(api, fifth, "undo")["id"]) == text_of(api, fourth)


def test_the_comparison_with_a_rewrite_has_the_sizes_and_then_what_was_cut(site, written):
    api, first = written
    script(site, Rewrite=citing(f"# Orrin\n\nIn short: {HEIGHT} [?]"))

    second = made(api, first, "revise", request="Make it shorter")["id"]

    told = read(api, second, "difference")["markdown"]
    assert re.match(r"\*Against the earlier version: \d+ words in place of \d+\.", told)
    assert f"- **Removed:** “{ICE}”" in told
    assert ("## References" in told, "Opening" in told) == (False, False)


def delete(api, id):
    time.sleep(1)  # Ids go by the second, and the next version is not to take this one's.
    reply = api.delete(f"/api/research/{id}")
    assert reply.status_code == 200, reply.text
