import threading

import pytest
from mcp.shared.exceptions import MCPError

from tests.fakes.server import Reply
from tests.research.papers import CONCLUSION, FRAUD, TRIAL
from tests.research.web import HEIGHT, TOPIC
from tools.definitions import TOOLS


@pytest.fixture(scope="module")
def session(connect):
    with connect("--no-model") as session:
        yield session


@pytest.fixture
def overview(world):
    return next(iter(world.web.pages))


def test_the_tools_are_listed_with_their_bounds(session):
    listed = {tool.name: tool for tool in session.portal.call(session.client.list_tools).tools}
    assert list(listed) == [*TOOLS, "check_draft", "revise_report", "update_report"]
    schema = listed["deep_research"].input_schema
    depth = schema["properties"]["depth"]
    assert (depth["type"], depth["minimum"], depth["maximum"]) == ("integer", 1, 5)
    assert schema["required"] == ["topic"] and "review_plan" not in schema["properties"]
    assert list(listed["check_draft"].input_schema["properties"]) == ["text"]


def test_a_search_gives_passages_with_their_addresses(session, overview):
    for query in ("How many metres does the Orrin fish lift raise salmon?", overview):
        text, found = session.call("search_and_fetch", query=query)
        assert any(p["url"] == overview and HEIGHT in p["text"] for p in found["passages"])
        assert overview in text and HEIGHT in text
        assert any("could not be loaded" in note and note in text for note in found["notes"])


def test_finding_nothing_is_no_error(session):
    text, found = session.call("search_and_fetch", query="zyzzyva")
    assert found["passages"] == [] and "found nothing" in text
    text, found = session.call("search_pubmed", query="zyzzyva")
    assert found["papers"] == [] and "found no paper" in text


@pytest.mark.parametrize("tool", ["search_academic", "search_pubmed"])
def test_papers_come_with_whole_abstracts_and_retractions(session, tool):
    text, found = session.call(tool, query="velotide migraine")
    papers = {paper["doi"]: paper for paper in found["papers"]}
    trial = papers[TRIAL.doi]
    assert trial["abstract"].endswith(CONCLUSION) and trial["year"] == 2021
    assert papers[FRAUD.doi]["retracted"] and not trial["retracted"]
    assert trial["url"] in text and CONCLUSION in text and "RETRACTED" in text


def test_research_gives_the_saved_report_and_tells_its_progress(session):
    told = []
    text, run = session.call(
        "deep_research", topic=TOPIC, depth=1, on_progress=lambda *step: told.append(step)
    )
    log = session.log(TOPIC)
    assert log["settings"]["depth"] == 1 and run["claims"]
    assert all(run[key] == log[key] for key in ("id", "report", "claims", "sources"))
    assert run["report"].strip() in text and run["id"] in text
    assert sorted(step for step, _ in told) == list(range(1, len(told) + 1))
    assert any(message.endswith("Orrin fish lift (127.0.0.2)") for _, message in told)
    assert str(session.home) not in f"{told} {text}"


def test_the_latest_report_is_edited_and_updated(session):
    _, first = session.call("deep_research", topic=TOPIC, depth=1)
    source = next(c for c in first["claims"] if c["text"] == HEIGHT)["citations"][0]["source"]

    _, second = session.call("revise_report", request=f"drop source {source}")
    _, third = session.call("update_report")

    assert HEIGHT not in second["report"] and second["id"] != first["id"]
    assert third["id"] == second["id"] and "Nothing has changed." in third["notes"]


def test_a_table_is_filled(session):
    _, run = session.call("make_table", rows=[TOPIC], columns=["cycle"])
    assert f"| {TOPIC} | “One cycle of the Orrin fish lift takes four hours" in run["report"]


def test_a_draft_gets_its_verdicts(session, overview):
    draft = f"{HEIGHT} [1]\r\n\r\n{HEIGHT.replace('42', '24')} [1]\r\n\r\n[1] {overview}"
    text, checked = session.call("check_draft", text=draft)
    assert [claim["verdict"] for claim in checked["claims"]] == ["supported", "contradicted"]
    (citation,) = checked["claims"][1]["citations"]
    assert (citation["url"], citation["quote"], citation["place"]) == (overview, HEIGHT, "")
    assert f"supported: {HEIGHT}" in text and overview in text


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("deep_research", {}, "topic is missing"),
        ("deep_research", {"topic": TOPIC, "depth": 9}, "depth should be less than or equal to 5"),
        ("deep_research", {"topic": TOPIC, "profile": "culinary"}, "culinary"),
        ("deep_research", {"topic": "zyzzyva", "depth": 1}, "gave no report"),
        ("search_pubmed", {"query": "owls", "limt": 3}, "no argument 'limt'. It takes: query"),
        ("search_and_fetch", {"query": " "}, "query is empty"),
        ("check_draft", {"text": "\n"}, "it is empty"),
        ("check_draft", {"text": "a " * 1_000_001}, "larger than 2 MB"),
    ],
)
def test_a_slip_is_a_tool_error_that_names_it(session, tool, arguments, cause):
    assert cause in session.error(tool, **arguments)


def test_an_unknown_tool_is_a_protocol_error(session):
    with pytest.raises(MCPError, match="no tool 'export_report'"):
        session.start("export_report").result()


def test_a_failure_is_a_tool_error_that_names_it(session, world, overview, monkeypatch):
    assert "404" in session.error("search_and_fetch", query=f"{overview}/gone")
    monkeypatch.setattr(world.services, "faults", dict.fromkeys(("pubmed", "europe_pmc"), 400))
    assert "The search failed. PubMed" in session.error("search_pubmed", query="nasal spray")


def test_a_cancel_ends_its_own_call_only_and_the_run_is_saved(session, world, overview):
    asked, released, queued = threading.Event(), threading.Event(), threading.Event()

    def stall(request):
        asked.set()
        released.wait(60)
        return Reply("")

    def note(step, message):
        if message.startswith("Waiting"):
            queued.set()

    world.web.add("/tarn", {"Tarn sluice": ["The Tarn sluice is slow."]}, stall)
    try:
        running = session.start("deep_research", topic="Tarn sluice")
        assert asked.wait(60)
        dropped = session.start("deep_research", note, topic="Never started")
        assert queued.wait(60)
        waiting = session.start("search_and_fetch", query=overview)
        dropped.cancel()
        session.portal.call(session.client.list_tools)  # The server has heard of that by now.
        running.cancel()
        assert HEIGHT in waiting.result().content[0].text
    finally:
        released.set()
    log = session.log("Tarn sluice")
    assert log["status"] == "stopped"
    assert f"footnote resume {log['id']}" in (session.home / "stderr").read_text()
    assert not list(session.home.glob("research_logs/*ever*"))


def test_only_the_files_named_with_docs_are_read(connect, session, tmp_path):
    named, other = tmp_path / "named.md", tmp_path / "other.md"
    named.write_text(f"# Orrin fish lift\n\n{HEIGHT}")
    other.write_text("# Orrin fish lift\n\nThe key to the Orrin fish lift lies under the mat.")
    with connect("--no-model", "--no-web", "--docs", str(named), mode="legacy") as local:
        _, found = local.call("search_and_fetch", query=TOPIC)
        assert [passage["url"] for passage in found["passages"]] == ["named.md"]
        steps = []
        run = local.start("deep_research", lambda _, step: steps.append(step), topic=TOPIC).result()
        assert run.structured_content["sources"][0]["url"] == "named.md"
        named.unlink()
        gone = local.start("search_and_fetch", lambda _, step: steps.append(step), query=TOPIC)
        assert "named.md is no longer searched" in str((gone.result(), steps))
        assert tmp_path.name not in str((found, run, gone.result(), steps))
        assert "--no-web" in local.error("search_academic", query=TOPIC)
        assert "will go to the client" in (local.home / "stderr").read_text()
        for each in (local, session):
            for address in (other.as_uri(), str(other)):
                calls = {
                    "search_and_fetch": {"query": address},
                    "check_draft": {"text": f"The key lies somewhere ([notes]({address}))."},
                }
                for tool, arguments in calls.items():
                    assert "under the mat" not in str(each.start(tool, **arguments).result())


@pytest.mark.parametrize("tool", ["search_and_fetch", "search_pubmed"])
def test_a_client_is_told_what_was_held_back_and_can_send_it(session, world, tool):
    def sent():
        return str([vars(r) for r in (*world.web.search.requests, *world.services.requests)])

    number = f"447192{len(tool)}"
    _, found = session.call(tool, query=f"velotide {number}")
    assert number not in sent() and any(number in note for note in found["notes"])
    session.call(tool, query=f"velotide {number}", send_private=True)
    assert number in sent()
