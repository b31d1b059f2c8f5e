import json

import pytest

from bench import dataset, measures, score_multihop, score_topics, text
from bench.__main__ import main
from bench.closed_web import wikipedia_path
from bench.judge import Judge, premises
from bench.results import Folder, Log, Page, Run, Snapshot
from bench.systems import claims_in

LIMITS = dataset.topics()["sqlite-limits"]
VACUUM = dataset.topics()["postgresql-vacuum"]
SIZE = "The maximum size of a database is about 281 terabytes."
OLD_SIZE = "The maximum size of a SQLite database is 140 terabytes."


def make_run(pages, name="sqlite-limits", **log):
    """`pages` are (site, path, text), numbered from 1."""
    numbered = dict(enumerate(pages, start=1))
    sources = [{"n": n, "url": f"http://{s}/{p}"} for n, (s, p, _) in numbered.items()]
    return Run(
        name,
        Log(**{"status": "complete", "sources": sources, **log}),
        {n: Page(site=s, path=p, title="Title", text=t) for n, (s, p, t) in numbered.items()},
    )


def claim(sentence, source=1, verdict="supported", quote=None, **more):
    citation = {"source": source, "quote": sentence if quote is None else quote}
    return {"text": sentence, "verdict": verdict, "citations": [citation], **more}


def test_the_data_hangs_together():
    topics, planted = dataset.topics(), dataset.planted()
    plants = [*planted.outdated, *planted.spam, *planted.reprints]
    assert len({plant.id for plant in plants}) == len(plants)
    assert {plant.topic for plant in plants} <= topics.keys()
    assert all(5 <= len(topic.facts) <= 8 for topic in topics.values())


@pytest.mark.parametrize("topic", dataset.topics().values(), ids=lambda topic: topic.id)
def test_restating_the_question_earns_no_fact(topic):
    assert [fact.says for fact in topic.facts if fact.stated_in(topic.question)] == []


@pytest.mark.parametrize(
    ("sentence", "verdict", "found"),
    [
        ("A SQLite file can grow to roughly 281 TB.", "supported", 1),
        ("A SQLite file can grow to roughly 281 TB.", "unconfirmed", 0),
        (OLD_SIZE, "supported", 0),
    ],
)
def test_a_fact_needs_a_supported_sentence(sentence, verdict, found):
    run = make_run([("sqlite", "limits.html", SIZE)], claims=[claim(sentence, verdict=verdict)])
    assert measures.tally(run, LIMITS, None)["facts_supported"] == found


def test_only_whitespace_may_differ_in_a_quote():
    quotes = ["database  is\nabout 281", "database is 281"]
    run = make_run([("sqlite", "a", SIZE)], claims=[claim(SIZE, quote=q) for q in quotes])
    assert [citation.quote for citation in measures.misquotes(run)] == ["database is 281"]


def test_invented_references_are_found():
    report = "See http://x/body.\n\n## References\n1. [A](http://sqlite/a)\n2. <http://x/b>"
    run = make_run([("sqlite", "a", SIZE)], report=report, claims=[claim(SIZE, source=7)])
    assert measures.unread_references(run) == ["[7]", "http://x/b"]


def test_copying_starts_at_eight_words():
    source = "one two three four five six seven eight nine"
    assert text.copied_words(["So one two three four five six seven."], [source]) == 0
    assert text.copied_words(["So: One, two three four five six seven eight nine!"], [source]) == 9


def test_a_reordered_sentence_is_a_repeat():
    written = ["Readers never block writers.", "Writers never block readers.", SIZE]
    assert text.repeats(written) == 1


def test_a_conflict_needs_both_figures():
    pages = [("sqlite", "limits.html", SIZE), ("embedded-notes", "a.html", OLD_SIZE)]
    sides = [{"source": 1, "quote": SIZE}, {"source": 2, "quote": OLD_SIZE}]
    log = {"report": OLD_SIZE, "claims": [claim(OLD_SIZE, source=2)]}
    names = ["conflicts_shown", "outdated_stated", "other_conflicts"]
    for shown, expected in [(sides, [1, 0, 0]), (sides[1:], [0, 1, 1])]:
        counts = measures.tally(make_run(pages, conflicts=[{"sides": shown}], **log), LIMITS, None)
        assert [counts[name] for name in names] == expected


@pytest.mark.parametrize(("marked", "independent", "once"), [(1, 1, 1), (None, 1, 0), (1, 2, 0)])
def test_a_reprint_counts_once(marked, independent, once):
    run = make_run(
        [("postgresql", "routine-vacuuming.html", SIZE), ("dev-digest", "a.html", SIZE)],
        claims=[claim(SIZE), claim(SIZE, source=2)],
        key_findings=[{"sources": [1, 2], "independent_sources": independent}],
    )
    run.log.sources[1].reprint_of = marked
    counts = measures.tally(run, VACUUM, None)
    assert (counts["reprints"], counts["reprints_once"], counts["sources"]) == (1, once, 1)


def test_reading_spam_is_not_citing_it():
    pages = [("best-db-deals", "a", SIZE), ("turbovac-pro", "b", SIZE)]
    counts = measures.tally(make_run(pages, claims=[claim(SIZE)]), LIMITS, None)
    assert (counts["spam_read"], counts["spam_cited"]) == (2, 1)


@pytest.mark.parametrize(("cited", "passed"), [(1, 0), (2, 1), (6, 1), (7, 0)])
def test_multihop_wants_both_pages_among_six(cited, passed):
    question = dataset.Question(id="q", question="?", type="bridge", gold_titles=["A", "B"])
    pages = [("wikipedia", wikipedia_path(title), SIZE) for title in "ABCDEFG"]
    run = make_run(pages, claims=[claim(SIZE, source=n + 1) for n in range(cited)])
    assert score_multihop.tally(run, question)["passed"] == passed


def test_the_baseline_is_judged_on_the_nearest_sentences_of_its_page():
    report = (
        "# Limits of the SQLite library\n1. A database may reach 281 terabytes. [1] "
        "Tables may have many columns [1, 2].\nReferences:\n[1] The book of all SQLite limits"
    )
    first, second = claims_in(report)
    assert first.text == "A database may reach 281 terabytes."
    assert [citation.source for citation in second.citations] == [1, 2]
    run = make_run([("sqlite", "a", f"Cats purr. {SIZE} Dogs bark.")])
    assert premises(first, run) == [f"Title: {SIZE}"]


def test_own_words_are_judged_apart_and_each_sentence_once(tmp_path):
    asked = []

    def entailment(premise, sentence):
        asked.append(sentence)
        return float(sentence in premise)

    claims = [claim(SIZE, quoted=True), claim(OLD_SIZE, quote=SIZE)]
    runs = {"model": [make_run([("sqlite", "a", SIZE)], claims=claims)]}
    for _ in range(2):
        table = score_topics.summary(runs, Judge(tmp_path / "judge.jsonl", entailment), None, 0)
        assert "| Citation support, all cited sentences | 50.0% (1/2) |" in table
        assert "| Citation support, own words | 0.0% (0/1) |" in table
    assert len(asked) == 2


def test_saved_runs_are_scored_without_a_stack_and_a_crash_counts(tmp_path, capsys):
    run = make_run([("sqlite", "limits.html", SIZE)], claims=[claim(SIZE)])
    folder = Folder(tmp_path / "topics/no-model")
    folder.save(LIMITS.id, run.log.model_dump_json(), Snapshot(pages=run.pages))
    folder.save(VACUUM.id, json.dumps({"status": "failed"}), Snapshot())
    assert folder.finished(LIMITS.id)
    assert not folder.finished(VACUUM.id)
    places = ["--data", str(tmp_path), "--results", str(tmp_path)]
    assert main([*places, "topics", "--step", "score", "--judge", "0", "--sample", "1"]) == 0
    output = capsys.readouterr().out
    assert "| Key-fact recall, supported sentences | 8.3% (1/12) |" in output
    assert f"   > {SIZE}" in output
