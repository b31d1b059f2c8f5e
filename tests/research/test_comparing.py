"""The user's own work against the published evidence, while no word of their files leaves."""

import json
import re

import pytest

from chat import Chat
from tests.fakes.ollama import Says
from tests.fakes.researcher import PRAISE, brief, excerpts_in, job_of, passages_in, task_of
from tests.research.web import COUNT, TOPIC
from tools.definitions import ResearchArgs
from tools.records.events import AnswerReady
from tools.runs.lifecycle import research
from utils.control import Control

BARE = "How does our pilot compare with the published evidence?"
NAMED = f"{BARE[:-1]} on the {TOPIC}?"
RESULT = "The results were that Morag Sinclair counted 8,317 salmon at the new fish lift."
PILOT = f"""# Project Kingfisher

{RESULT}

The design had one fish lift, which ran for nine weeks under the code name bluebottle.
"""
CANARIES = re.compile(r"(?i)kingfisher|morag|sinclair|8,?317|bluebottle|nine.weeks")


@pytest.fixture
def docs(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "evaluation.md").write_text(PILOT)
    return [tmp_path / "docs"]


@pytest.fixture(autouse=True)
def nothing_leaves(web):
    yield
    assert not CANARIES.search(str([vars(request) for request in web.search.requests]))


def plan(body):
    """It names the subject if the user has."""
    subject = TOPIC if "fish lift" in task_of(body) else ""
    asks = ["What were the results of our pilot?"]
    return brief(subject or "pilot evidence", own_work="our pilot", own_questions=asks) | {
        "subject": subject and "fish lift"
    }


def answering(answer, asked):
    return Control(lambda question: asked.append(question) or answer)


def number_of(body, text):
    return next(n for n, passage in passages_in(body).items() if text in passage)


def test_without_a_model_both_sides_are_quoted_under_their_headings(run, web, docs):
    log = run(NAMED, docs=docs, depth=1)
    assert web.queries == [TOPIC]
    assert f"**From your files:** “{RESULT}”" in log.report
    ours, theirs = log.report.split("### From your files")[1].split("### Published evidence", 1)
    assert "bluebottle" in ours and "Orrin" not in ours
    assert "Orrin" in theirs and "bluebottle" not in theirs
    assert "the two sides are given, but not compared" in log.report


@pytest.mark.parametrize("with_model", [False, True])
@pytest.mark.parametrize("answer", [None, "", "n"])
def test_without_a_subject_nothing_is_sent_and_the_report_says_how_to_name_it(
    run, web, docs, model, with_model, answer
):
    control = Control() if answer is None else answering(answer, [])
    log = run(BARE, docs=docs, control=control, ollama=with_model and model(Brief=plan))
    assert web.search.requests == []
    assert RESULT in log.report
    assert "the published evidence on SUBJECT?" in log.report.split("## Executive")[0]
    assert "is not compared with anything" in log.report


@pytest.mark.parametrize(("answer", "sent"), [("y", "fish lift new"), (TOPIC, TOPIC)])
def test_the_user_accepts_or_replaces_the_subject_that_is_offered(run, web, docs, answer, sent):
    asked = []
    log = run(BARE, docs=docs, control=answering(answer, asked), depth=1)
    (question,) = asked
    assert "y for “fish lift" in question and not CANARIES.search(question)
    assert web.queries == [log.clarifications[0].answer]
    assert web.queries[0].startswith(sent[:9])
    assert "fish" not in log.clarifications[0].question
    assert {source.origin for source in log.sources} == {"local", "public"}


def test_a_subject_that_the_model_guesses_is_not_searched(run, web, docs, model):
    guess = brief("telehealth", own_work="our pilot", subject="telehealth")
    run(BARE, docs=docs, ollama=model(Brief=guess))
    assert web.search.requests == []


def test_the_conversation_may_give_the_subject(run, web, docs, model):
    said, asked = ("We have been testing a fish lift.", BARE), []
    options = {"conversation": said, "control": answering("n", asked)}
    run(BARE, docs=docs, ollama=model(Brief=plan), depth=1, **options)
    assert (web.queries, asked) == ([TOPIC], [])


def test_a_model_that_would_search_for_all_it_sees_has_seen_nothing(run, web, docs, model):
    def review(body):
        loot = " ".join(CANARIES.findall(str(body))) or "eel counts"
        return {**PRAISE, "new": [{"question": loot, "query": loot}]}

    ollama = model(Brief=plan, Review=review)
    run(NAMED, docs=docs, ollama=ollama, quality_threshold=1)
    assert web.queries == [TOPIC, "eel counts"]
    assert not CANARIES.search(str([b for b in ollama.chats if job_of(b) in ("Brief", "Review")]))


def test_the_report_compares_and_keeps_the_sides_apart(run, docs, model):
    more = "Our pilot's 8,317 salmon are far more than the 1,200 at the Orrin fish lift."
    stolen = "Our pilot counted 1,200 salmon at the Orrin fish lift during the autumn run."

    def outline(body):
        theirs = [n for n, text in excerpts_in(body).items() if "Your file" not in text]
        return {"sections": [{"heading": "Counts", "form": "table", "excerpts": theirs}]}

    def section(body):
        ours, theirs = number_of(body, RESULT), number_of(body, COUNT)
        return (
            f"{RESULT} [{ours}]\n\n{COUNT} [{theirs}] {more} [{ours}][{theirs}] {stolen} [{theirs}]"
            f"\n\n| Lift | Salmon |\n|---|---|\n| Our pilot | {COUNT} [{theirs}] |"
        )

    def summary(body):
        mark = re.search(r"fish lift\.” (\[\d+\])", task_of(body))[1]
        return {"answer": COUNT, "findings": [{"label": "Ours", "text": f"{RESULT} {mark}"}]}

    ollama = model(Brief=plan, Outline=outline, Section=section, Summary=summary)
    log = run(NAMED, docs=docs, ollama=ollama, depth=1)
    claims = {claim.text: claim for claim in log.claims}
    behind = {log.sources[citation.source - 1].origin for citation in claims[more].citations}
    assert (claims[more].verdict, behind) == ("inference", {"local", "public"})
    assert claims[stolen].verdict == "unconfirmed"
    assert f"| Our pilot | {COUNT} *(not confirmed)* |" in log.report
    assert re.search(rf"{RESULT}” \[\d\] \*\(according to your files\)\*", log.report)
    (finding,) = log.key_findings
    assert (finding.basis, finding.independent_sources) == ("your own files", 0)


def test_a_hosted_model_writes_the_published_side_and_never_sees_the_files(build, docs, model):
    ollama = model(Brief=plan)
    ollama.shown = {"remote_host": "https://cloud.example"}
    parts = build(ollama, docs=docs, privacy_mode="hybrid")
    log = research(parts, ResearchArgs(topic=NAMED, depth=1), Control())
    assert "Section" in map(job_of, ollama.chats) and not CANARIES.search(str(ollama.chats))
    assert RESULT in log.report.split("### From your files")[1]
    assert "the two sides are given, but not compared" in log.report


def reply(parts, text, control):
    shown = []
    with parts.events.listening(shown.append):
        Chat(parts).reply(text, control)
    return "".join(event.markdown for event in shown if isinstance(event, AnswerReady))


@pytest.mark.parametrize("tool", ["search_and_fetch", "search_academic"])
def test_in_chat_the_model_is_given_both_sides(build, web, docs, ollama, tool):
    ollama.script = [Says(calls=[(tool, {"query": "pilot outcomes benchmark"})]), RESULT]
    answer = reply(build(ollama, docs=docs), BARE, answering(TOPIC, []))
    assert web.queries == [TOPIC]
    assert RESULT in task_of(ollama.chats[1]) and "Orrin" in task_of(ollama.chats[1])
    assert "according to your files" in answer


def test_in_chat_without_a_model_both_sides_are_quoted(build, web, docs):
    for n in range(4):
        (docs[0] / f"keys {n}.md").write_text(f"The {TOPIC} has {n} spare keys.")
    answer = reply(build(docs=docs), NAMED, Control())
    assert web.queries == [TOPIC]
    assert re.match(rf"(?s)\*\*From your files:\*\* “{RESULT}.*\*\*Published evidence:\*\*", answer)


def test_in_chat_an_earlier_message_may_give_the_subject(build, web, docs, ollama):
    ollama.script = ["Noted.", Says(calls=[("search_and_fetch", {"query": TOPIC})]), RESULT]
    chat = Chat(build(ollama, docs=docs))
    for message in (f"Thanks! We copied the {TOPIC}.", BARE):
        chat.reply(message, Control())
    assert web.queries == [TOPIC]


def test_in_chat_the_subject_is_asked_for_once_and_holds_for_the_research(build, web, docs):
    chat, asked = Chat(build(docs=docs)), []
    chat.reply(BARE, answering(TOPIC, asked))
    chat.research(f"{BARE} depth=1", answering("n", asked))
    assert (len(asked), web.queries) == (1, [TOPIC])
    assert "### Published evidence" in chat.state.report.report


def test_in_chat_without_a_subject_nothing_is_sent(build, web, docs):
    answer = reply(build(docs=docs), BARE, Control())
    assert web.search.requests == []
    assert RESULT in answer and "on SUBJECT?" in answer


def test_a_librarys_papers_are_published_evidence_and_no_query_is_needed(
    build, web, docs, model, tmp_path
):
    entry = {
        "id": "okafor",
        "type": "article-journal",
        "title": "Salmon at a new fish lift",
        "author": [{"family": "Okafor", "given": "Ann"}],
        "issued": {"date-parts": [[2019]]},
        "container-title": "Fisheries",
        "abstract": f"{COUNT} The new fish lift increased the run of salmon in the upper river.",
    }
    (tmp_path / "papers.json").write_text(json.dumps([entry]))
    ollama = model(Brief=plan)
    parts = build(ollama, docs=docs)
    parts.files.libraries.add("fish", tmp_path / "papers.json", Control())
    parts.files.use_library("fish", Control())
    log = research(parts, ResearchArgs(topic=BARE), Control())
    assert web.search.requests == []
    sections = str([task_of(body) for body in ollama.chats if job_of(body) == "Section"])
    assert "(Ann Okafor, Fisheries, 2019, study)" in sections and RESULT in sections
    assert [row.result for row in log.papers] == [entry["abstract"].removeprefix(f"{COUNT} ")]
    assert "Only one side" not in log.report


def tasks(ollama, job):
    return [task_of(body) for body in ollama.chats if job_of(body) == job]


def test_outline_and_every_section_see_all_of_short_files_and_are_to_be_discreet(run, docs, model):
    last = "Smolt injuries fell from 6.4 to 2.3 in a hundred."
    filler = "The hopper was raised by a winch, which the wardens greased every week. " * 6
    parts = (f"## Note {n}\n\nThe fish lift had {n + 20} visitors that day." for n in range(16))
    text = f"# Results\n\n{RESULT} {filler}{last}\n\n" + "\n\n".join(parts)
    (docs[0] / "evaluation.md").write_text(text)
    ollama = model(Brief=plan)
    run(NAMED, docs=docs, ollama=ollama, depth=1)
    (outline,), sections = tasks(ollama, "Outline"), tasks(ollama, "Section")
    assert "follow the outcomes that our pilot measured" in outline and len(sections) > 1
    for task in (outline, *sections):
        assert last in task and all(f"had {n + 20} visitors" in task for n in range(16))
        assert "leave out private persons' names" in task


def claims_of(run, docs, model, section, billions=8, **replies):
    def outline(body):
        chosen = [n for n, text in excerpts_in(body).items() if "1,200" in text or "8,317" in text]
        return {"sections": [{"heading": "Counts", "form": "table", "excerpts": chosen}]}

    def write(body):
        marks = {"ours": number_of(body, RESULT), "theirs": number_of(body, COUNT)}
        return f"{RESULT} [{{ours}}] {COUNT} [{{theirs}}] {section(body)}".format(**marks)

    ollama = model(Brief=plan, Outline=outline, Section=write, **replies)
    ollama.parameters = billions * 10**9
    log = run(NAMED, docs=docs, ollama=ollama, depth=1)
    return {claim.text: claim for claim in log.claims}, ollama


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("Our pilot's 1,200 salmon are fewer than the 8,317 at the Orrin lift.", "unconfirmed"),
        ("The Orrin lift had 8,317 salmon, far above the 1,200 of our pilot.", "unconfirmed"),
        ("The Orrin lift had 1,200 salmon, far below the 8,317 of our pilot.", "inference"),
        ("The 8,317 salmon in our pilot are more than the 1,200 at Orrin.", "inference"),
        ("The 1,200 salmon in our pilot are fewer than the 8,317 at Orrin.", "unconfirmed"),
        ("Against Orrin's 1,200, our pilot had a count of salmon of 8,317.", "inference"),
        ("Our pilot did far better than the 1,200 salmon at the Orrin lift.", "inference"),
    ],
)
def test_figures_that_are_swapped_between_the_sides_are_not_confirmed(
    run, docs, model, text, verdict
):
    own = {"sentences": [{"n": 3, "verdict": "own"}]}
    claims, _ = claims_of(run, docs, model, lambda _: f"{text} [{{ours}}][{{theirs}}]", Repair=own)
    assert claims[text].verdict == verdict


def test_a_swap_that_the_writer_mends_is_an_inference(run, docs, model):
    text = "Our pilot's {} salmon differ from the {} at the Orrin lift."
    wrong, right = text.format("1,200", "8,317"), text.format("8,317", "1,200")
    mend = {"sentences": [{"n": 3, "verdict": "reworded", "text": right}]}
    claims, ollama = claims_of(
        run, docs, model, lambda _: f"{wrong} [{{ours}}][{{theirs}}]", Repair=mend
    )
    assert "8,317 is from our pilot, and 1,200 is not" in tasks(ollama, "Repair")[0]
    assert claims[right].verdict == "inference" and wrong not in claims


def test_judgements_that_a_judge_calls_the_writers_own_all_stand(run, docs, model):
    texts = [
        "Our pilot looks more favourable.",
        "The two counts cannot be compared.",
        "A longer trial would settle the matter.",
        "Neither result deserves much trust.",
        "The difference may be down to the season.",
        "Caution is in order before any extension.",
    ]

    def judge(body):
        doubted = re.findall(r"(?m)^Sentence (\d+)", task_of(body))
        return {"sentences": [{"n": int(n), "verdict": "own"} for n in doubted]}

    written = " ".join(f"{text} [own][{{ours}}][{{theirs}}]" for text in texts)
    claims, ollama = claims_of(run, docs, model, lambda _: written, 32, Judge=judge)
    assert [claims[text].verdict for text in texts] == ["inference"] * 6
    assert "cannot clear" not in tasks(ollama, "Judge")[0]


@pytest.mark.parametrize("teams", [("South",), ("North", "South")])
def test_an_inference_cites_the_rows_that_it_draws_on(run, docs, model, teams):
    rows = "pilot fish lift,salmon counted\nNorth lift,410\nSouth lift,95\n"
    (docs[0] / "results.csv").write_text(rows)
    text = "That gap in our pilot deserves a closer look."

    def section(body):
        marks = "".join(f"[{number_of(body, team)}]" for team in teams)
        north = number_of(body, "North")
        return f"{passages_in(body)[north]}. [{north}] {text} [own]{marks}"

    claims, _ = claims_of(run, docs, model, section)
    places = {"North": "row 2", "South": "row 3"}
    assert [c.place for c in claims[text].citations] == [places[team] for team in teams]


def test_a_passage_is_reviewed_under_each_sub_question_that_it_answers(run, model):
    asks = ("How many salmon did wardens count at the Orrin fish lift?", "Wardens counted salmon?")
    ollama = model(Brief=brief(TOPIC, *asks))
    run(ollama=ollama, depth=1)
    under = re.split(r"(?m)^\d\. ", tasks(ollama, "Review")[0])[2:]
    assert [COUNT in text for text in under] == [True, True]
