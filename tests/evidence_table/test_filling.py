import json
import os
import signal
import time

import pytest

from tests.evidence_table.conftest import ARMS, ENROLLED, ITS, ORRIN, SCREENED, SLEEP, grid
from tests.fakes.ollama import Says
from tests.fakes.researcher import task_of
from tests.fakes.server import Reply
from tests.research.papers import COHORT
from tools.definitions import TableArgs, parse_arguments
from tools.records.log_store import LogStore
from tools.runs.tables import make_table
from utils.control import Control

A, B = "Melatonin for shift workers [1]", "Naps on night shifts [2]"
STUDIES = {
    "sample size": [(SCREENED, "120 adults"), (ENROLLED, "85 nurses")],
    "effect": [(SLEEP, "Sleep lengthened by 24 minutes")],
}
LIFTS = {("Orrin lift", "height"): [(ORRIN, "42 metres")], "height": [(ITS, "15 metres")]}
BOTH = ("--row", "Orrin lift", "Torr lift", "--column", "height")


def test_each_file_is_a_row_and_nothing_is_searched(table, answers, papers, web):
    ollama = answers(STUDIES)
    log = table("--docs", papers, "--column", *STUDIES)
    assert grid(log) == [
        [A, "120 adults [1]", "Sleep lengthened by 24 minutes [1]"],
        [B, "85 nurses [2]", "Not found"],
    ]
    assert [claim.citations[0].quote for claim in log.claims] == [SCREENED, SLEEP, ENROLLED]
    assert log.stop_reason == "4 cells: 3 checked, 1 not found."
    assert not web.queries
    assert papers not in log.report
    first, second = (task_of(body).rpartition("Question:")[0] for body in ollama.chats[:2])
    assert first == second
    assert "nurses" not in first


def test_without_a_model_cells_are_quotations(table, papers):
    log = table("--no-model", "--docs", papers, "--column", "sample size", "funding")
    assert grid(log)[1] == [B, f"“{ENROLLED}” [2]", "Not found"]
    assert "are quotations" in log.report


def test_options_are_searched_and_sources_may_disagree(table, answers, web):
    laser = ("gave the Orrin lift a height of 44 metres", "44 metres")
    answers(LIFTS | {("Orrin lift", "height"): [(ORRIN, "42 metres"), laser]})
    log = table(*BOTH, "--about", "salmon")
    assert grid(log) == [
        ["Orrin lift", "42 metres [1]; 44 metres [2]"],
        ["Torr lift", "15 metres [1]"],
    ]
    assert web.queries == ["Orrin lift height salmon", "Torr lift height salmon"]
    assert "different answers for “Orrin lift: height”" in log.report


def test_a_rivals_figure_is_marked(table, answers):
    answers({"height": [(ITS, "15 metres")]})
    assert grid(table(*BOTH))[0] == ["Orrin lift", "15 metres *(not confirmed)*"]


def test_an_address_or_a_title_is_its_rows_only_source(table, answers, bare_web):
    title = "A long study of naps in night nurses"
    bare_web.add("/naps", {title: [ENROLLED]})
    url = bare_web.add("/melatonin", {"Melatonin": [SCREENED]})
    gone = bare_web.add("/gone", {"Gone": []}, Reply("", status=404))
    answers(STUDIES)
    log = table("--row", url, title, gone, "--column", "sample size")
    assert grid(log) == [
        ["Melatonin [1]", "120 adults [1]"],
        [f"{title} [2]", "85 nurses [2]"],
        [gone, "Could not be read"],
    ]
    assert bare_web.queries == [title]


def test_papers_go_by_their_ids_or_titles(build, services):
    rows = ["PMID:101", COHORT.title, "10.5555/fraud", "doi:10.5555/trial"]
    args = parse_arguments(TableArgs, {"rows": rows, "columns": ["sample size"]})
    trial, cohort, fraud = grid(make_table(build(services=services), args, Control()))
    assert trial[0].endswith("et al. 2021 [1]") and "312 adults" in trial[1]
    assert cohort[0].endswith("2012 [2]") and "eighty-two children" in cohort[1]
    assert fraud[1] == "Retracted"


def test_a_failed_search_is_told_and_tried_again(table, answers, papers, web):
    answers(LIFTS)
    working, web.search.routes["/search"] = web.search.routes["/search"], lambda _: Reply("", 403)
    assert table(*BOTH, code=1).stop_reason.startswith("Nothing could be read.")
    log = table("--docs", papers, "--row", "a.md", "Torr lift", "--column", "height")
    assert grid(log) == [[A, "Not found"], ["Torr lift", "Search failed"]]
    web.search.routes["/search"] = working
    assert grid(table(log.id))[1][1].startswith("15 metres [")


def test_a_next_version_fills_only_the_new_cells(table, run, answers, papers, home):
    ollama = answers(STUDIES | LIFTS)
    first = table("--docs", papers, "--column", "sample size")
    second = table(first.id, "--column", "effect")
    assert len(ollama.chats) == 4
    assert (second.revision.of, second.revision.request) == (first.id, "Add the column effect")
    assert grid(second)[1] == [B, "85 nurses [2]", "Not found"]
    told = run("diff", second.id).out
    assert f"**Added:** {B} · effect: Not found" in told
    assert "85 nurses" not in told
    assert table(first.id, "--row", "Orrin lift").table.columns == ["sample size", "effect"]
    assert grid(table("last", command="undo")) == grid(second)
    assert "evidence table" in run("revise", "last", "shorter").err
    assert "evidence table" in run("update", "last").err
    assert "has the column “Effect” already" in run("table", "last", "--column", "Effect").err
    assert "lacks no cell" in run("table", "last").err


def test_a_stopped_table_is_resumed_without_asking_again(table, answers, papers):
    ollama = answers(STUDIES)
    respond = ollama.respond

    def interrupt(body):
        os.kill(os.getpid(), signal.SIGINT)
        time.sleep(1)
        return "Too late."

    ollama.script = [respond, respond, interrupt]
    # A test run in the background ignores Ctrl-C.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        stopped = table("--docs", papers, "--column", *STUDIES, code=130)
    finally:
        signal.signal(signal.SIGINT, before)
    log = table(stopped.id, command="resume")
    assert len(ollama.chats) == 5
    assert [row[1] for row in grid(log)] == ["120 adults [1]", "85 nurses [2]"]


def test_a_useless_reply_leaves_a_quotation_and_says_so(table, model, papers):
    model(Cell="No JSON.")
    log = table("--docs", papers, "--column", "sample size")
    assert grid(log)[1][1] == f"“{ENROLLED}” [2]"
    assert "Such cells quote a sentence" in log.report


def test_a_hosted_model_does_not_see_the_files(table, answers, papers, configure):
    ollama = answers(STUDIES)
    ollama.models = ["big:cloud"]
    configure(model="big:cloud", privacy_mode="hybrid")
    log = table("--docs", papers, "--column", "sample size")
    assert not ollama.chats
    assert "not sent to a hosted model" in log.report


def test_private_details_stay_out_of_searches(table, web):
    log = table("--no-model", *BOTH, "--about", "for jo@example.org")
    assert web.queries == ["Orrin lift height", "Torr lift height"]
    assert "Private details were kept out" in log.report


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (["--row", "a"], "needs a column"),
        (["--column", "a"], "needs rows"),
        (["--row", "a", "--column", " "], "columns has an entry without words"),
        (["--row", "a", "A", "--column", "b"], "rows has “A” twice"),
        (["--row", "a" * 301, "--column", "b"], "longer than 300 characters"),
        (["--row", *map(str, range(501)), "--column", "a", "b"], "501 rows by 2 columns"),
    ],
)
def test_a_wrong_grid_is_refused(run, home, arguments, told):
    done = run("table", "--no-model", *arguments)
    assert (done.code, LogStore(home).ids()) == (2, [])
    assert told in done.err


def test_in_chat_a_table_is_made_added_to_and_saved(run, answers, tmp_path, monkeypatch, home):
    monkeypatch.chdir(tmp_path)
    ollama = answers(LIFTS)
    cells = ollama.respond
    calls = [
        ("make_table", {"rows": ["Orrin lift"], "columns": ["height"]}),
        ("add_to_table", {"rows": "Torr lift"}),
        ("export_report", {"format": "csv"}),
    ]
    ollama.respond = lambda body: cells(body) if body.get("format") else Says(calls=[calls.pop(0)])
    run(stdin=b"Make a table of the Orrin lift's height\nAdd the Torr lift\nSave it as csv")
    assert [row[1] for row in grid(LogStore(home).find("last"))] == [
        "42 metres [1]",
        "15 metres [1]",
    ]
    assert "15 metres" in next(tmp_path.glob("*.csv")).read_text()


def test_a_3b_model_names_the_grid_in_json(run, answers, home):
    ollama = answers({})
    ollama.parameters = 3_100_000_000
    asked = {"rows": ["Orrin lift"], "columns": ["height"], "about": ""}
    ollama.script = [{"tool": "make_table", "query": "lifts"}, asked]
    run(stdin=b"Make a table of the Orrin lift's height")
    assert grid(LogStore(home).find("last")) == [["Orrin lift", "Not found"]]


def test_words_from_the_files_never_become_a_row(run, ollama, papers, web):
    ollama.script = [Says(calls=[("add_to_table", {"rows": ["Leeds melatonin"]})]), "I cannot."]
    ollama.respond = lambda _: {"stated": False, "answers": []}
    run("table", "--no-model", "--docs", papers, "--column", "sample size")
    run(stdin=b"/show last\nAdd a fitting row")
    assert "is not in the user's words" in json.dumps(ollama.chats[-1])
    assert not web.queries


def test_the_slash_command_needs_no_model_and_forget_takes_a_row(run, papers, home):
    lines = [
        f"/add {papers}",
        '/table --column "sample size"',
        "Add a column for funding",
        f"/forget {papers}/a.md --yes",
        "/table --column design",
    ]
    done = run("--no-model", stdin="\n".join(lines).encode())
    quote = f"“{ENROLLED}” [1]"
    assert grid(LogStore(home).find("last")) == [
        ["Naps on night shifts [1]", quote, "Not found", quote]
    ], done.err
    assert not [
        f for f in LogStore(home).folder.glob("*.*") if f.is_file() and "elatonin" in f.read_text()
    ]


def test_a_fact_told_in_passing_reaches_the_model(table, answers, bare_web):
    aside = "The Garve lift has a height of 37 metres."
    walks = " ".join(f"Walk {n} leads through birch woods to a quiet loch." for n in range(8))
    talk = "Meeting {} was on the Garve lift. Its members worried about the height of the fees."
    parts = {f"Garve lift height, part {n}": [talk.format(n)] for n in range(12)}
    bare_web.add("/garve", parts | {"Walks": [f"{walks} {aside} {walks}"]})
    answers({"height": [(aside, "37 metres")]})
    log = table("--row", "Garve lift", "--column", "height")
    assert grid(log) == [["Garve lift", "37 metres [1]"]]


def test_what_a_small_model_overlooks_or_miscounts_is_quoted(table, answers, papers):
    answers({"patients on placebo": [(ARMS, "75")]}).parameters = 8_000_000_000
    melatonin, naps = grid(
        table("--docs", papers, "--column", "sample size", "patients on placebo")
    )
    assert melatonin[2] == f"“{ARMS}” [1]"
    assert naps[1:] == [f"“{ENROLLED}” [2]", "Not found"]


def test_an_export_names_the_own_files_that_it_quotes_and_those_that_have_changed(
    table, run, answers, papers, tmp_path
):
    answers(STUDIES)
    table("--docs", papers, "--column", "sample size")
    told = run("export", "last", "--output", str(tmp_path / "first.csv")).err
    assert "may quote them: a.md, b.md." in told
    assert "Changed since" not in told
    os.utime(f"{papers}/b.md", (time.time() + 60,) * 2)
    told = run("export", "last", "--output", str(tmp_path / "second.csv")).err
    assert "may be out of date: b.md." in told


def test_an_export_names_a_file_that_is_only_a_row(table, run, answers, papers, tmp_path):
    answers({})
    table("--docs", papers, "--column", "funding")
    told = run("export", "last", "--output", str(tmp_path / "empty.csv")).err
    assert "may quote them: a.md, b.md." in told


def test_an_author_and_year_that_fit_two_files_are_refused(run, tmp_path):
    (folder := tmp_path / "two").mkdir()
    for name, title in (("Lee2016.md", "Naps"), ("lee_2016_b.md", "Coffee")):
        (folder / name).write_text(f"# {title}\n\nWe enrolled 85 nurses.")

    told = run("table", "--docs", str(folder), "--row", "Lee 2016", "--column", "size").err
    assert "Lee2016.md, lee_2016_b.md" in told
