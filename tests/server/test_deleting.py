"""A deletion takes all that it names and no more, and nothing brings that back."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.forgetting.home import holding
from tests.research.web import COUNT, CYCLE, HEIGHT, TOPIC
from tests.server.served import Client, read
from tests.server.test_check_api import checked
from tests.server.test_conversations import ALL, QUESTION, say, shown
from tools.forgetting.erasing import forget
from tools.forgetting.plan import Planner
from tools.forgetting.traces import Target
from utils.at_work import alone
from utils.control import Control

SECRET = "The Orrin fish lift raises fish 42 metres according to patient Zebedee Quux."


def on_files_alone(api, text=SECRET, name="notes.md"):
    api.upload(name, text)
    api.add(name)
    api.put("/api/files/web", json={"use_web": False})
    api.settled()


def delete(api, name="notes.md", **options):
    reply = api.delete("/api/files/upload", params={"name": name, **options})
    assert reply.status_code == 200, reply.text
    api.settled()
    return reply.json()["goes"]


def test_the_exports_of_a_conversation_are_named_before_they_go(api, home):
    name = say(api, QUESTION, "Save that as html")
    (export,) = (home / "exports").glob("*.html")
    preview = api.get(f"{ALL}/{name}/deletion").json()
    assert preview["goes"] == [
        f"the conversation “{QUESTION}”",
        "1 export in Footnote’s folder (your downloads stay)",
    ]
    assert export.exists() and api.get(f"{ALL}/other/deletion").status_code == 404
    assert api.delete(f"{ALL}/{name}").json() == preview
    assert not export.exists()


@pytest.mark.parametrize("saves", [True, False])
def test_an_upload_leaves_the_open_chat_and_the_users_words_stay(site, home, saves):
    site.configure(save_prompt_history=saves)
    api = site.open()
    on_files_alone(api, f"{SECRET} {CYCLE} {COUNT}")
    asked = [QUESTION, "Save that as markdown", f"Research {TOPIC}"]
    say(api, *asked)
    assert "Zebedee" in str(shown(api)) and holding(home / "exports", "Zebedee")
    with api.socket("/ws/conversation") as page:
        delete(api)
        assert read(page, lambda m: "kept" in m["details"])[-1]["details"]["kept"] == []
        assert json.loads(page.recv(30))["content"] == QUESTION
    turns = shown(api)
    assert [turn["said"] for turn in turns] == asked
    assert "(forgotten)" in turns[0]["view"]
    assert "Zebedee" not in str(turns) + api.get("/api/chat/history").text
    say(api, "Save that as markdown")
    assert holding(home, "Zebedee") == []


def test_a_turn_that_finds_something_forgotten_stands_after_the_earlier_ones(api, site, home):
    on_files_alone(api)
    say(api, QUESTION)
    forget(site.parts(), lambda planner: planner.sources(Target(str(home / ".uploads/notes.md"))))
    say(api, "thanks")
    assert [turn["said"] for turn in shown(api)] == [QUESTION, "thanks"]


def test_a_check_goes_only_with_a_source_that_it_has_drawn_on(api, site):
    api.upload("Other/notes.md", "Rye grows in Peru.")
    api.upload("lecture-notes.md", "Rye grows in Peru.")
    api.add("Other", "lecture-notes.md")
    on_files_alone(api)
    result = checked(api, {"my-lecture-notes.md": SECRET})["result"]
    assert result["claims"][0]["verdict"] == "supported"
    delete(api, "Other")
    delete(api, "lecture-notes.md")
    assert api.get("/api/check").json()["result"] == result
    assert "the last checked draft" in delete(api)
    assert api.get("/api/check").json()["drafts"] == []


def test_a_check_goes_with_a_page_that_it_quotes(api, site):
    url, other, *_ = site.web.pages
    checked(api, {"draft.md": f"{HEIGHT[:-1]} [1].\n\n## References\n\n1. Lifts. {url}\n"})
    planner = Planner(site.parts())
    assert [len(planner.sources(Target(each)).uploads) for each in (url, other)] == [1, 0]


def test_a_draft_without_a_result_is_listed_and_can_be_deleted(api, home):
    api.upload("paper/draft.md", SECRET, "check")
    assert api.get("/api/check").json()["drafts"] == ["paper/draft.md"]
    checked(api, {"paper/draft.md": SECRET})
    for content, cause in (("{", "damaged"), ('{"format_version": 2}', "newer Footnote")):
        (home / ".uploads/.draft/.result.json").write_text(content)
        state = api.get("/api/check").json()
        assert (state["result"], state["drafts"]) == (None, ["paper/draft.md"])
        assert cause in state["problem"]
    api.delete("/api/check")
    assert holding(home, "Zebedee") == []


def test_a_preview_names_a_report_once_whatever_its_versions(api):
    on_files_alone(api, f"{SECRET} {CYCLE}")
    api.upload("counts.md", COUNT)
    api.add("counts.md")
    say(api, f"Research {TOPIC}", "Make it shorter", "Undo that")
    everything, alone = (
        api.get(f"/api/files/upload?name=notes.md&keep_reports={keeps}").json()["goes"]
        for keeps in (False, True)
    )
    assert alone == ["Footnote’s copy of notes.md"]
    assert sorted(everything[:2]) + everything[2:] == [
        f"1 sentence of the report on “{TOPIC}”",
        f"a version of the report on “{TOPIC}”, which cites nothing else",
        f"its part of the conversation “Research {TOPIC}”",
        *alone,
        "the text that Footnote has kept of 1 source",
    ]


def test_deleting_only_the_file_erases_its_index(api, home):
    on_files_alone(api)
    delete(api, keep_reports=True)
    assert holding(home, "Zebedee") == []


def test_an_uploaded_library_is_not_said_to_keep_its_files(api):
    api.upload("z/p.md", SECRET)
    api.upload("z/z.bib", "@article{lee, title={Fish lifts}, year={2020}, file={p.md}}")
    api.add("z")
    assert delete(api, "z")[:2] == ["Footnote’s copy of z", "the uploaded part of the library “z”"]


@pytest.mark.parametrize("verb", ["remove", "update", "undo"])
def test_a_change_that_waits_for_a_deletion_brings_nothing_back(api, site, home, verb):
    id = api.finished()
    body = {"sentence": 0} if verb == "remove" else {}
    with alone(home):  # As a terminal does while it forgets.
        assert api.tell(id, verb, **body).status_code == 200
        site.parts().logs.remove(id)
    say(api, "thanks")  # The queue has gone past it.
    assert list((home / "research_logs").glob("research_*")) == []


def test_nothing_that_comes_during_a_deletion_brings_the_report_back(api, home):
    on_files_alone(api, f"{SECRET} {CYCLE} {COUNT}")
    for path, body in (("research/{}/remove", {"sentence": 0}), ("chat/turns", None)):
        id = api.finished()
        with ThreadPoolExecutor() as pool:
            deletion = pool.submit(api.delete, f"/api/research/{id}?versions=all")
            api.post(f"/api/{path.format(id)}", json=body or {"content": "thanks", "about": id})
        say(api, "thanks")
        if deletion.result().status_code == 409:  # The other came first, and was slow.
            api.delete(f"/api/research/{id}?versions=all")
        for folder in ("research_logs", "conversations"):
            assert holding(home / folder, "Zebedee") == []


def test_forgetting_everything_leaves_the_web_off(site):
    on_files_alone(api := site.open())
    api.shut_down()
    forget(site.parts(), Planner.everything)
    state = site.open().settled()
    assert (state["use_web"], state["files"]) == (False, [])


def test_deleting_a_report_leaves_the_files_that_the_server_was_started_with(site, tmp_path):
    (papers := tmp_path / "papers").mkdir()
    (papers / "a.md").write_text(f"{SECRET} {CYCLE}")
    parts = site.parts()
    parts.files.add([papers], Control())
    api = Client(parts)
    try:
        assert api.delete(f"/api/research/{api.finished()}").status_code == 200
        assert [held["read"] for held in api.settled()["files"]] == [["a.md"]]
    finally:
        api.shut_down()
