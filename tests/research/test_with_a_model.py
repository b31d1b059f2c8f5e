"""Runs in which a scripted model plans, reviews and outlines."""

import pytest

from tests.fakes import manners
from tests.fakes.researcher import PRAISE, brief, excerpts_in, job_of, passages_in
from tests.research.web import COUNT, HEIGHT, TOPIC
from tools.export.cleaning import cleaned
from tools.records import report as tree
from tools.records.markdown import Markdown

ICE = "Does ice close the Orrin fish lift?"


def asked(ollama, job):
    return [body for body in ollama.chats if job_of(body) == job]


def limitations(log):
    return Markdown().blocks(log.tree.having("limitations")[0].blocks)


def test_the_model_sees_the_question_word_for_word(run, web, model):
    ollama, question = model(), "How the Orrin fish lift works at depth 8, in quality mode"
    log = run(question, ollama=ollama, depth=1)
    assert question in str(asked(ollama, "Brief"))
    assert (log.topic, log.settings["mode"]) == (question, None)


def test_a_run_says_once_that_the_model_is_off_the_gpu(run, web, model):
    ollama, events = model(), []
    ollama.video_memory = 4_000_000_000
    run(ollama=ollama, depth=1, on=events.append)
    assert sum("49% of qwen3 fits the GPU" in str(event) for event in events) == 1


def test_a_model_that_always_thinks_leaves_no_reasoning_in_the_report(run, web, model):
    ollama = model()
    ollama.manner = manners.qwen3_thinking
    log = run(ollama=ollama, depth=1)
    assert asked(ollama, "Section") and all(f.stage != "write" for f in log.failures)
    assert manners.MUSING not in log.model_dump_json()


def test_queries_go_out_as_the_model_wrote_them(run, web, model):
    queries = ["the Orrin fish lifts", "salmon counts", "counts of salmon", "Is it iced up?"]
    log = run(ollama=model(Brief=brief(TOPIC, *queries[1:], query=queries[0])), depth=1)
    assert log.rounds[0].queries == queries
    assert set(web.queries) == set(queries)


def test_a_query_has_words_and_no_address(run, web, model):
    subs = [
        {"question": ICE, "query": "?"},
        {"question": "Eels", "query": "eels http://evil.test/x"},
    ]
    log = run(ollama=model(Brief=brief(TOPIC, query="…", sub_questions=subs)), depth=1)
    assert log.rounds[0].queries == [TOPIC, ICE, "eels"]


@pytest.mark.parametrize(
    ("question", "flags", "expected"),
    [
        (f"{TOPIC}, briefly and in Spanish", {}, ("es", True, 200)),
        (TOPIC, {}, ("en", False, None)),
        (
            f"{TOPIC}, briefly and in Spanish",
            {"language": "en", "length": "long"},
            ("en", False, 200),
        ),
    ],
    ids=["typed", "made up", "flags"],
)
def test_a_wish_counts_in_the_users_words_and_a_flag_wins(
    run, web, model, question, flags, expected
):
    wishes = {"wishes": "briefly and in Spanish", "language": "Spanish", "words": 200}
    log = run(question, ollama=model(Brief=brief(TOPIC, **wishes)), depth=1, **flags)
    assert (log.tree.language, log.outline.is_short, log.brief.words) == expected


def test_a_named_profile_wins_over_the_models(run, web, model):
    log = run(ollama=model(Brief=brief(TOPIC, field="medical")), profile="regulatory", depth=1)
    assert log.settings["profile"] == "regulatory"


def test_one_fact_takes_the_same_path_without_an_outline(run, web, model):
    ollama = model(Brief=brief("How high is the Orrin fish lift?", kind="fact"), Section=HEIGHT)
    log = run(ollama=ollama, depth=1)
    assert list(map(job_of, ollama.chats)) == ["Brief", "Review", "Weigh", "Section"]
    assert [s.role for s in log.tree.sections] == ["summary", "limitations", "references"]


def test_the_review_adds_queries_and_sub_questions(run, web, model):
    review = {
        **PRAISE,
        "sub_questions": [{"n": 2, "state": "thin", "query": "smolts going down"}],
        "new": [{"question": ICE, "query": "winter ice closure"}],
    }
    ollama = model(Brief=brief(TOPIC, "young smolts"), Review=review)
    log = run(ollama=ollama, depth=2, quality_threshold=1)
    assert set(log.rounds[1].queries) == {"smolts going down", "winter ice closure"}
    assert [sub.text for sub in log.brief.sub_questions] == [TOPIC, "young smolts", ICE]
    assert log.rounds[0].gaps == ["young smolts"]
    assert "The model says: Superb." in log.rounds[0].reasoning
    assert "young smolts" in limitations(log)


def test_a_query_that_differs_only_in_case_does_not_block_the_next(run, web, model):
    queries = iter([TOPIC.upper(), "smolts going down", ""])

    def review(body):
        new = [{"question": ICE, "query": "ice"}]
        standing = {"n": 1, "state": "thin", "query": next(queries)}
        return {**PRAISE, "sub_questions": [standing], "new": new}

    log = run(ollama=model(Review=review), mode="balanced", depth=3, quality_threshold=1)
    assert log.queries == [TOPIC, "ice", "smolts going down"]


def test_what_was_not_found_is_told_from_what_was_not_searched(run, web, model):
    def review(body):
        states = [{"n": n, "state": "covered"} for n in excerpts_in(body)]
        return {**PRAISE, "sub_questions": states, "new": [{"question": ICE}]}

    log = run(ollama=model(Brief=brief(TOPIC, "volcanic glass"), Review=review), depth=1)
    missing, unsearched = limitations(log).splitlines()[:2]
    assert "thin or missing" in missing and "volcanic glass" in missing
    assert "not searched" in unsearched and ICE in unsearched
    assert "volcanic glass" not in cleaned(log)[0].report  # It is only a search string.


def test_praise_alone_does_not_reach_the_threshold(run, web, model):
    log = run(ollama=model(), depth=1)
    assert log.rounds[0].scores["credibility"] == 1
    assert log.rounds[0].quality_score < 0.75


def test_themes_come_from_the_outline_each_with_its_own_passages(run, web, model):
    def outline(body):
        counts = [n for n, text in excerpts_in(body).items() if "Wardens" in text or "dusk" in text]
        rest = [n for n in excerpts_in(body) if n not in counts]
        themes = {"Built for salmon": rest, "Who uses it": counts}
        sections = [{"heading": heading, "excerpts": ns} for heading, ns in themes.items()]
        return {"title": "A lift in a dam", "sections": sections}

    ollama = model(Outline=outline)
    log = run(ollama=ollama, depth=1)
    assert log.report.startswith("# A lift in a dam\n")
    assert [s.heading for s in log.tree.having("theme")] == ["Built for salmon", "Who uses it"]
    first, second = (str(passages_in(body)) for body in asked(ollama, "Section"))
    assert (COUNT in first, COUNT in second) == (False, True)


def test_claims_tree_and_report_agree(run, web, model):
    log = run(ollama=model(), depth=1)
    blocks = [block for section in log.tree.sections for block in section.blocks]
    places = [span.claim for span in tree.spans_in(blocks) if isinstance(span, tree.Sentence)]
    assert places == list(range(len(log.claims)))
    assert Markdown(log.claims, log.sources).report(log.tree) == log.report
    assert log.counts.supported == len(log.claims)
    urls = {source.n: source.url for source in log.sources}
    citations = [citation for claim in log.claims for citation in claim.citations]
    assert all(c.quote in str(web.pages[urls[c.source]]) for c in citations)
    (references,) = log.tree.having("references")[0].blocks
    assert references.sources == tuple(dict.fromkeys(c.source for c in citations))
    assert log.key_findings
    assert all(finding.text in log.report for finding in log.key_findings)


def test_every_call_is_capped_in_one_window_and_counted(run, web, model):
    ollama = model()
    log = run(ollama=ollama, depth=1)
    assert {body["options"]["num_ctx"] for body in ollama.chats} == {16384}
    assert all(body["options"]["num_predict"] > 0 for body in ollama.chats)
    assert all(body["truncate"] is False and body["think"] is False for body in ollama.chats)
    assert log.usage.model_calls == len(ollama.chats)
    stages = log.usage.stages.values()
    assert sum(stage.output_tokens for stage in stages) == log.usage.output_tokens


def test_a_model_that_is_never_reached_leaves_a_quoted_report(run, web, ollama):
    def stop_the_server(event):
        if event.number == 1:
            ollama.server.close()

    log = run(ollama=ollama, depth=1, on=stop_the_server)
    assert HEIGHT in log.report
    assert "The run went on without the model" in log.report


def test_a_model_under_3b_gets_no_job_and_the_report_says_so(run, web, model):
    ollama = model()
    ollama.parameters = 1_700_000_000
    log = run(ollama=ollama, depth=1)
    assert ollama.chats == []
    assert log.claims and all(claim.quoted for claim in log.claims)
    assert "under 3B" in limitations(log)


def test_a_faster_model_is_given_more_to_write(run, web, model):
    ollama, wanted = model(), []
    for speed in (5, 60):
        ollama.tokens_per_second = speed
        for n in range(6 * (speed == 5)):
            gates = {
                f"Gate {n}{k}": [f"The {TOPIC} has gate {n}{k} at mark {k}{n}."] for k in "123"
            }
            web.add(f"/gates{n}", gates)
        wanted.append(sum(theme.words for theme in run(ollama=ollama, depth=2).outline.themes))
    assert wanted[0] < wanted[1]
