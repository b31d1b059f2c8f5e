"""What a report makes of its sources' genres, dates and disagreements."""

import re
from datetime import date

import pytest

from tests.fakes.researcher import brief, excerpts_in, job_of, task_of
from tests.research.web import COUNT, CYCLE, HEIGHT, PAGES, TOPIC, html
from tools.definitions import ReviseArgs
from tools.evidence.standing import genre_on_record
from tools.records.markdown import Markdown
from tools.records.source import Source
from tools.runs.lifecycle import revise
from utils.control import Control

OLD = HEIGHT.replace("42", "35")
HOW_HIGH = brief("How high does the Orrin fish lift raise salmon?", kind="fact", timely=True)
THIS_YEAR = date.today().year


def add(web, path, title, text, year=None):
    sections = {title: [text]}
    dated = f'<meta property="article:published_time" content="{year}-01-01">' if year else ""
    return web.add(path, sections, html(sections, dated))


@pytest.fixture
def heights(bare_web):
    """Two pages that give the lift's height, twenty years apart."""
    add(bare_web, "/old", "Old notes on the Orrin fish lift", OLD, 2001)
    add(bare_web, "/new", "Survey of the Orrin fish lift", HEIGHT, 2021)
    return bare_web


def conflict(first=HEIGHT, second=OLD, says=None, **changes):
    """A reply that sets the excerpts with two sentences against each other."""

    def reply(body):
        def side(sentence, words):
            numbers = [n for n, text in excerpts_in(body).items() if sentence in text]
            return {"excerpts": numbers, "says": words or sentence}

        found = {
            "about": "Height of the lift",
            "first": side(first, None),
            "second": side(second, says),
            "cause": "newer data",
            "reason": "It is a later survey.",
            "settled": True,
        }
        return {"sources": [], "conflicts": [found | changes]}

    return reply


def genres(**by_word):
    """A reply that gives genres by a word of the title, and finds no conflict."""

    def reply(body):
        titles = re.findall(r"(?m)^Source (\d+): (.*)", task_of(body))
        found = [{"n": n, "genre": g} for n, t in titles for w, g in by_word.items() if w in t]
        return {"sources": found, "conflicts": []}

    return reply


def section(log, role):
    return "\n".join(Markdown(log.claims).blocks(s.blocks) for s in log.tree.having(role))


def prompt(ollama, job):
    return next(task_of(body) for body in ollama.chats if job_of(body) == job)


def summary(*findings, **more):
    found = [{"label": f"Point {n}", "text": text} for n, text in enumerate(findings, 1)]
    return {"answer": findings[0], "findings": found, **more}


def test_a_conflict_is_shown_with_its_cause_and_the_better_side(run, heights, model):
    ollama = model(Brief=HOW_HIGH, Weigh=conflict(), Section=f"{HEIGHT} [1]")
    log = run(ollama=ollama, depth=1)
    assert section(log, "disagreements") == (
        f"- **Height of the lift:** “{HEIGHT}” [1] *Against that:* “{OLD}” [2] *Why they differ: "
        "newer data. The first has the better evidence, because it is a later survey.*"
    )
    (found,) = log.conflicts
    assert [(side.source, side.quote) for side in found.sides] == [(1, HEIGHT), (2, OLD)]
    assert (found.cause, found.settled) == ("newer data", True)
    told = prompt(ollama, "Section")
    assert f"Today: {date.today()}\nCurrent: {HEIGHT} [1] Out of date: {OLD} [2]" in told


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        ({"cause": "both can be true"}, "both sides can be true"),
        ({"second": HEIGHT, "cause": "opinion"}, "a side has no passage of its own"),
        ({"says": OLD.replace("35", "12")}, "a side has a figure or a name that its passages lack"),
        ({"about": "The 1987 height"}, "its subject has a figure or a name that no passage has"),
    ],
)
def test_a_conflict_that_the_passages_do_not_bear_out_is_dismissed(run, heights, model, reply, why):
    log = run(ollama=model(Brief=HOW_HIGH, Weigh=conflict(**reply)), depth=1)
    assert (log.conflicts, section(log, "disagreements")) == ([], "")
    assert [text.partition(": ")[2] for text in log.weighing.dismissed] == [why]


def test_a_side_that_fails_its_check_is_not_shown(run, heights, model):
    reply = conflict(says=OLD.replace("raises", "never raises"))
    log = run(ollama=model(Brief=HOW_HIGH, Weigh=reply), depth=1)
    assert (log.conflicts, "never" in log.report) == ([], False)
    assert "a side could not be confirmed" in [removal.reason for removal in log.removed]


@pytest.mark.parametrize("reason", ["Harvard measured it", "it has 900 cases", "source 35 is new"])
def test_a_reason_brings_in_no_name_or_figure(run, heights, model, reason):
    log = run(ollama=model(Brief=HOW_HIGH, Weigh=conflict(reason=reason)), depth=1)
    assert section(log, "disagreements").endswith("The first has the better evidence.*")


def test_the_older_source_does_not_win_as_newer_data(run, heights, model):
    log = run(ollama=model(Brief=HOW_HIGH, Weigh=conflict(OLD, HEIGHT)), depth=1)
    assert section(log, "disagreements").endswith("Neither clearly wins.*")


def test_an_old_page_with_a_new_date_does_not_outrank_newer_data(run, bare_web, model):
    add(bare_web, "/old", "Old notes on the Orrin fish lift", f"{OLD} It opened in 1959.", 2024)
    add(bare_web, "/new", "Survey of the Orrin fish lift", f"{HEIGHT} It grew in 2020.", 2021)
    log = run(ollama=model(Brief=HOW_HIGH, Weigh=conflict()), depth=1)
    assert "The first has the better evidence" in section(log, "disagreements")


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        (f"{HEIGHT} {OLD}", f"As of 2021: “{HEIGHT}” [1] “{OLD}” [2]"),
        (f"{OLD} {HEIGHT}", f"Since superseded: “{OLD}” [1] “{HEIGHT}” [2]"),
    ],
)
def test_an_answer_of_another_time_does_not_pass_for_todays(run, heights, model, written, shown):
    log = run(ollama=model(Brief=HOW_HIGH, Weigh=conflict(), Section=written), depth=1)
    assert section(log, "summary") == shown


def test_a_superseded_value_in_a_table_is_marked_too(run, heights, model):
    table = f"| Lift | Height |\n| --- | --- |\n| Orrin | {OLD} [2] |\n| Orrin | {HEIGHT} [1] |"
    log = run(ollama=model(Brief=HOW_HIGH, Weigh=conflict(), Section=table), depth=1)
    assert "| Orrin | Since superseded: " in log.report


def test_where_time_matters_the_writer_reads_the_newest_first(run, heights, model):
    add(heights, "/now", "Orrin fish lift today", HEIGHT.replace("42", "44"), THIS_YEAR)
    add(heights, "/when", "Orrin fish lift some day", HEIGHT.replace("42", "43"))
    run(ollama=(ollama := model(Brief=HOW_HIGH)), depth=1)
    assert re.findall(r"(\d+) metres", prompt(ollama, "Section")) == ["44", "43", "42", "35"]


@pytest.mark.parametrize(
    "page",
    [
        {"Orrin fish lift until the works": [OLD], "Orrin fish lift since then": [HEIGHT]},
        {TOPIC: [f"{OLD} Then came the works. {HEIGHT}"]},
    ],
)
def test_a_page_that_gives_its_own_history_does_not_disagree_with_itself(
    run, bare_web, model, page
):
    bare_web.add("/change", page)
    ollama = model(Brief=HOW_HIGH, Weigh=conflict(cause="another version"), Section=OLD)
    log = run(ollama=ollama, depth=1)
    assert (section(log, "summary"), log.conflicts) == (f"Since superseded: “{OLD}” [1]", [])


def test_a_changed_figure_in_another_edition_is_weighed(run, bare_web, model):
    page = PAGES["/overview"]
    bare_web.add("/v2", page)
    bare_web.add("/v1", {k: [text.replace("42", "35") for text in v] for k, v in page.items()})
    log = run(ollama=model(Brief=HOW_HIGH, Weigh=conflict(cause="another version")), depth=1)
    assert sum(source.reprint_of is not None for source in log.sources) == 1
    assert [side.quote for side in log.conflicts[0].sides] == [HEIGHT, OLD]


def test_an_outweighed_passage_never_reaches_a_section_alone(run, heights, model):
    def outline(body):
        old = [n for n, text in excerpts_in(body).items() if OLD in text]
        return {"sections": [{"heading": "Height", "excerpts": old}]}

    run(ollama=(ollama := model(Weigh=conflict(), Outline=outline)), depth=1)
    assert all(f"Current: {HEIGHT}" in prompt(ollama, job) for job in ("Outline", "Section"))
    assert HEIGHT in prompt(ollama, "Section").partition("\n\n")[2]
    assert f"*Against that:* “{OLD}”" in prompt(ollama, "Summary")


@pytest.mark.parametrize(
    ("genre", "note"),
    [
        ("vendor", " *(according to 127.0.0.2, a vendor)*"),
        ("opinion", " *(according to 127.0.0.2, an opinion piece)*"),
        ("news", ""),
    ],
)
def test_a_weak_sources_claim_is_attributed_once(run, bare_web, model, genre, note):
    add(bare_web, "/shop", TOPIC, f"{HEIGHT} {CYCLE}")
    replies = {"Weigh": genres(Orrin=genre), "Section": f"{HEIGHT} {CYCLE}"}
    log = run(ollama=model(Brief=brief(TOPIC, kind="fact"), **replies), depth=1)
    assert section(log, "summary") == f"“{HEIGHT}” [1]{note} “{CYCLE}” [1]"
    assert (log.sources[0].genre, f"/shop> ({genre})" in log.report) == (genre, True)


def test_a_vendor_that_is_named_as_the_maker_is_still_named_as_the_speaker(run, bare_web, model):
    text = "The Orrin fish lift by Acme raises the number of salmon by 54 percent."
    page = html({TOPIC: [f"{text} {CYCLE}"]}, '<meta property="og:site_name" content="Acme">')
    bare_web.add("/shop", {TOPIC: [text]}, page)
    replies = {"Weigh": genres(Orrin="vendor"), "Section": text}
    log = run(ollama=model(Brief=brief(TOPIC, kind="fact"), **replies), depth=1)
    assert section(log, "summary").endswith("*(a vendor’s claim)*")


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("The law firm Adam S. Kutner says that the Orrin fish lift is slow.", ""),
        ("Askadamskutner.co.uk says that the Orrin fish lift is slow.", " *(a vendor’s claim)*"),
        ("The Orrin fish lift is slow, according to Adam Kutner.", " *(a vendor’s claim)*"),
        ("The Orrin fish lift is slow, says a vendor.", ""),
        (
            "The Orrin fish lift is slow in the UK.",
            " *(according to askadamskutner.co.uk, a vendor)*",
        ),
    ],
)
def test_a_source_is_known_by_the_name_in_its_site(run, bare_web, model, text, note):
    page = html(
        {TOPIC: [f"{text} {CYCLE}"]},
        '<meta property="og:site_name" content="askadamskutner.co.uk">',
    )
    bare_web.add("/shop", {TOPIC: [text]}, page)
    replies = {"Weigh": genres(Orrin="vendor"), "Section": text}
    log = run(ollama=model(Brief=brief(TOPIC, kind="fact"), **replies), depth=1)
    assert section(log, "summary") == f"“{text}” [1]{note}"


def test_a_sources_currently_has_its_year_wherever_it_stands(run, bare_web, model):
    text = "The Orrin fish lift, built in 1959, currently raises salmon 42 metres."
    add(bare_web, "/old", TOPIC, f"{text} {CYCLE}", 2009)
    log = run(ollama=model(Brief=brief(TOPIC, kind="fact"), Section=f"{CYCLE} {text}"), depth=1)
    assert section(log, "summary") == f"“{CYCLE}” [1] As of 2009: “{text}” [1]"


def test_a_claim_that_the_writer_gave_to_a_vendor_is_not_attributed_again(run, bare_web, model):
    add(bare_web, "/shop", TOPIC, f"{HEIGHT} {CYCLE}")
    replies = {"Weigh": genres(Orrin="vendor"), "Section": f"A vendor: {HEIGHT}"}
    log = run(ollama=model(Brief=brief(TOPIC, kind="fact"), **replies), depth=1)
    assert (log.claims[0].verdict, "according to" in log.report) == ("supported", False)


@pytest.mark.parametrize(
    ("kinds", "year", "rating"),
    [
        (["trial", "trial"], THIS_YEAR, ("high", "2 trials")),
        (["trial", "trial"], 2011, ("medium", "2 trials, from 2011")),
        (["news", "official"], THIS_YEAR, ("medium", "one official source and one news report")),
        (["vendor", "vendor"], THIS_YEAR, ("low", "2 vendors")),
        (["documentation"], None, ("low", "one manual, undated")),
    ],
)
def test_confidence_follows_from_genre_independence_and_age(
    run, bare_web, model, kinds, year, rating
):
    names = dict(zip(["Alder", "Birch"], kinds, strict=False))
    for name in names:
        add(
            bare_web, f"/{name}", f"{name} on the Orrin fish lift", f"{HEIGHT} {name} saw it.", year
        )
    replies = {"Weigh": genres(**names), "Summary": summary(f"{HEIGHT} [1][2]")}
    replies["Section"] = f"{HEIGHT} [1][2]"
    log = run(ollama=model(Brief=brief(TOPIC, timely=True), **replies), depth=1)
    (finding,) = log.key_findings
    assert (finding.confidence, finding.basis) == rating


def test_a_disputed_finding_says_so_and_a_weak_one_comes_last(run, heights, model):
    add(heights, "/shop", "Shop at the Orrin fish lift", COUNT)

    def weigh(body):
        kinds = genres(Survey="study", Shop="vendor")(body)["sources"]
        return conflict(cause="another method", settled=False)(body) | {"sources": kinds}

    log = run(ollama=model(Weigh=weigh, Summary=summary(COUNT, HEIGHT)), depth=1)
    assert [(f.text, f.confidence, f.basis) for f in log.key_findings] == [
        (HEIGHT, "low", "one study, disputed"),
        (COUNT, "low", "one vendor"),
    ]


def test_an_outweighed_vendor_casts_no_doubt(run, heights, model):
    def weigh(body):
        kinds = genres(Survey="study", Old="vendor")(body)["sources"]
        return conflict(cause="another method")(body) | {"sources": kinds}

    log = run(ollama=model(Weigh=weigh, Summary=summary(HEIGHT)), depth=1)
    assert [(f.confidence, f.basis) for f in log.key_findings] == [("medium", "one study")]


def test_the_report_closes_with_the_writers_verdict(run, web, model):
    verdict = "The lift is therefore worth keeping for salmon."
    log = run(ollama=model(Summary=summary(HEIGHT, verdict=f"{verdict} [own][1]")), depth=1)
    assert [s.role for s in log.tree.sections][-3:] == ["verdict", "limitations", "references"]
    assert section(log, "verdict").startswith(f"{verdict} *(inference from [")


def test_a_rewrite_keeps_the_weighing_and_does_not_ask_again(run, build, heights, model):
    log = run(ollama=(ollama := model(Weigh=conflict())), depth=1)
    again = revise(build(ollama), log, ReviseArgs(request="make it shorter"), Control())
    assert list(map(job_of, ollama.chats)).count("Weigh") == 1
    assert [side.quote for side in again.conflicts[0].sides] == [HEIGHT, OLD]


def test_without_a_model_no_conflict_is_shown_and_no_genre_guessed(run, heights):
    log = run(depth=1)
    assert (log.conflicts, [source.genre for source in log.sources]) == ([], [None, None])


@pytest.mark.parametrize(
    ("record", "genre"),
    [
        ({"publication_types": ["Review", "Meta-Analysis"]}, "systematic review"),
        (
            {"publication_types": ["Review"], "title": "Eels: a systematic review"},
            "systematic review",
        ),
        ({"publication_types": ["Randomized Controlled Trial"]}, "trial"),
        ({"publication_types": ["Clinical Trial Protocol"]}, "study"),
        ({"publication_types": ["Editorial"]}, "opinion"),
        ({"title": "Eels: a retrospective cohort study"}, "study"),
        ({"kind": "discussion"}, "forum"),
        ({"kind": "web", "title": "Eels: a systematic review"}, None),
    ],
)
def test_the_record_tells_a_genre(record, genre):
    source = Source(**{"n": 1, "url": "http://a.test", "title": "Eels", "kind": "paper"} | record)
    assert genre_on_record(source, []) == genre
