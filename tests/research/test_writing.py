"""What becomes of the model's text: its layout, its citations, and the sentences that fail."""

import re
from datetime import date

import pytest

from tests.fakes.ollama import Says
from tests.fakes.researcher import brief, job_of, passages_in, task_of
from tests.fakes.server import Reply
from tests.research.web import COUNT, CYCLE, HEIGHT, TOPIC, html
from tools.evidence.checker.anchors import figures_in
from tools.records import report as tree
from tools.records.markdown import Markdown
from tools.research.write.prose import Prose

FAITHFUL = "Salmon are raised 42 metres from the river to the reservoir by the Orrin fish lift."
UNSURE = "The Orrin fish lift is a popular shaft among migrating tourists and anglers."
# True to CYCLE, in words that a check by words alone cannot match.
LOOSE = "Each full round at the Orrin fish lift lasts a good part of a working day."
KILLED = "Turbines at the Orrin fish lift have maimed or killed 1,200 salmon."
WRONG = {
    "number": HEIGHT.replace("42", "57"),
    "negation": HEIGHT.replace("raises", "never raises"),
    "name": "Queen Margaret opened the Orrin fish lift with a silver key.",
}


@pytest.fixture
def write(run, web, model):
    """A run whose one theme has every passage, and this text."""

    def start(text, billions=8, plan=None, **replies):
        theme = {"heading": "The lift", "form": "table", "excerpts": list(range(1, 15))}

        def outline(body):
            numbers = re.findall(r"(?m)^(\d+)\. ", task_of(body))
            return {"sections": [theme | {"excerpts": list(map(int, numbers))}]}

        replies = {"Summary": {"answer": COUNT}, "Brief": plan or brief(TOPIC), **replies}
        ollama = model(Outline=outline, Section=text, **replies)
        ollama.parameters = billions * 10**9
        return run(ollama=ollama, depth=1)

    return start


def blocks(log):
    (theme,) = log.tree.having("theme")
    return theme.blocks


def shown(log):
    return Markdown(log.claims).blocks(blocks(log))


def said(log):
    spans = tree.spans_in(blocks(log))
    claims = (log.claims[span.claim] for span in spans if isinstance(span, tree.Sentence))
    return [(claim.text, claim.verdict) for claim in claims]


def removed(log):
    return [removal.text for removal in log.removed]


def repair(verdict, text="", **more):
    """A reply on the second sentence."""
    return {"sentences": [{"n": 2, "verdict": verdict, "text": text, **more}]}


def test_code_cites_the_source_whatever_number_the_model_gave(write):
    def section(body):
        other = next(n for n, text in passages_in(body).items() if HEIGHT not in text)
        return f"{FAITHFUL[:-1]} [{other}] (see https://evil.test/a).\n\n[7] Smith (2020). Fish."

    log = write(section)
    (citation,) = log.claims[-1].citations
    assert shown(log) == f"{FAITHFUL} [{citation.source}]"
    assert (citation.quote, log.sources[citation.source - 1].url[-9:]) == (HEIGHT, "/overview")
    assert not re.search("evil|Smith", log.report)
    assert "evil" in str(removed(log)) and "Smith" in str(removed(log))


def test_a_check_by_words_alone_is_named_among_the_limitations(write):
    assert "checked by their words and numbers" in write(FAITHFUL).report


def test_copied_sentences_are_shown_as_quotations(write):
    assert shown(write(HEIGHT)).startswith(f"“{HEIGHT}” [")


@pytest.mark.parametrize("fault", WRONG)
def test_a_false_sentence_goes_and_nothing_takes_its_place(write, fault):
    log = write(f"{CYCLE} {WRONG[fault]}")
    assert said(log) == [(CYCLE, "supported")]
    assert removed(log) == [WRONG[fault]]
    assert "1 removed." in log.report


@pytest.mark.parametrize("layout", ["**{}.**", "{} [1]:", "- **{} [1].**", "1. {}.", "> {}."])
def test_no_layout_takes_a_statement_past_the_check(write, layout):
    log = write(f"{layout.format(WRONG['name'][:-1])}\n\n{CYCLE}")
    assert "Margaret" not in log.report
    assert "Margaret" in str(removed(log))


@pytest.mark.parametrize("label", ["A rise of 59 metres", "Only 7% get through"])
def test_a_label_brings_in_no_figure(write, label):
    log = write(f"**{label}:** {CYCLE}\n\n**Step 2, since 1959:** {HEIGHT}")
    assert removed(log) == [f"{label}:"]
    assert "**Step 2, since 1959:**" in shown(log)


def test_doubt_and_inference_are_marked_and_never_plainly_cited(write):
    conclusion = "Therefore, the Orrin fish lift keeps the river open to migrating salmon."
    log = write(f"{FAITHFUL} {UNSURE} {conclusion}")
    assert [verdict for _, verdict in said(log)] == ["supported", "unconfirmed", "inference"]
    assert f"{UNSURE} *(not confirmed)* {conclusion} *(inference from [" in shown(log)
    assert log.claims[-2].citations == []


def test_the_writers_own_judgement_stands_as_inference(write):
    mixed = "The evidence is mixed."
    log = write(f"{mixed} [own] {FAITHFUL}", Summary={"answer": f"{mixed} [own] {COUNT}"})
    assert said(log) == [(mixed, "inference"), (FAITHFUL, "supported")]
    assert (log.claims[0].text, log.claims[0].verdict, log.removed) == (mixed, "inference", [])


def test_the_writers_judgement_is_not_given_to_a_source_that_only_comes_near(write):
    narrow = HEIGHT.replace("salmon", "wild salmon")
    assert said(write(f"{CYCLE} {narrow} [own]"))[1] == (narrow, "inference")


@pytest.mark.parametrize("fault", WRONG)
def test_calling_a_false_sentence_ones_own_does_not_save_it(write, fault):
    log = write(f"{CYCLE} {WRONG[fault]} [own]", Repair=repair("own"))
    assert said(log) == [(CYCLE, "supported")]


def test_a_table_keeps_its_shape_and_each_cell_is_a_claim(write):
    log = write(
        f"| Lift | Salmon | Cycle |\n|---|---|---|\n| Orrin | {FAITHFUL} | {CYCLE} |\n"
        f"| Orrin fish lift | {WRONG['number']} | – |",
        plan=brief(TOPIC, kind="comparison", sides=["lift", "ladder"]),
    )
    (table,) = blocks(log)
    assert [len(row) for row in (table.header, *table.rows)] == [3, 3, 3]
    assert said(log) == [(FAITHFUL, "supported"), (CYCLE, "supported")]
    assert shown(log).endswith("| Orrin fish lift | – | – |")
    assert "No table" not in log.report


def test_a_comparison_without_its_table_says_so(write):
    plan = brief(TOPIC, kind="comparison", sides=["lift", "ladder"])
    assert "No table" in write(CYCLE, plan=plan).report


def test_steps_keep_their_numbers_and_code_is_cited_or_labelled(write, web):
    command = "liftctl --fill shaft"
    page = f"<h1>{TOPIC} commands</h1><p>Fill the {TOPIC} with <code>{command}</code> at dawn.</p>"
    url = web.add("/commands", {TOPIC: [TOPIC]}, Reply(f"<html><body>{page}</body></html>"))
    steps = f"1. {CYCLE}\n\n   ```sh\n   {command}\n   ```\n\n2. {FAITHFUL}"
    log = write(f"{steps}\n\n```\nliftctl --drain\n```")
    first, copied, whence, second, own, label = blocks(log)
    assert (first.start, second.start) == (1, 2)
    assert (copied.text, copied.language, own.text) == (command, "sh", "liftctl --drain")
    assert log.sources[whence.line[-1].source - 1].url == url
    assert f"<{url}>" in log.report
    assert "own" in Markdown().line(label.line)


def test_text_after_a_list_of_sources_stays_and_the_list_is_on_record(write):
    log = write(f"{FAITHFUL}\n\nSources:\n\n- [1] Smith, Lifts\n- [2] Jones, Dams\n\n{CYCLE}")
    assert said(log) == [(FAITHFUL, "supported"), (CYCLE, "supported")]
    assert "Sources:" not in shown(log)
    assert sorted(removed(log)) == ["Sources:", "[1] Smith, Lifts", "[2] Jones, Dams"]


def test_a_reply_cut_short_keeps_its_whole_sentences(write):
    log = write(Says(f"{FAITHFUL} [1] The Orrin fish lift is", done_reason="length"))
    assert (said(log), removed(log)) == ([(FAITHFUL, "supported")], ["The Orrin fish lift is"])
    assert any("cut short" in failure.reason for failure in log.failures)


@pytest.mark.parametrize(
    ("first", "reply", "second"),
    [
        (WRONG["number"], repair("reworded", FAITHFUL), (FAITHFUL, "supported")),
        (WRONG["number"], repair("reworded", HEIGHT.replace("42", "58")), None),
        (UNSURE, repair("own"), (UNSURE, "inference")),
        (KILLED, repair("own"), (KILLED, "unconfirmed")),
        (UNSURE, repair("withdrawn"), None),
        (UNSURE, repair("reworded", ""), (UNSURE, "unconfirmed")),
        (UNSURE, repair("reworded", COUNT), (UNSURE, "unconfirmed")),
    ],
    ids=["reworded", "wrong again", "own", "a figure", "withdrawn", "empty", "another statement"],
)
def test_the_writer_gets_one_repair(write, ollama, first, reply, second):
    log = write(f"{CYCLE} {first}", Repair=reply)
    assert said(log) == [(CYCLE, "supported"), *filter(None, [second])]
    assert (first in removed(log)) == (first not in shown(log))
    assert list(map(job_of, ollama.chats)).count("Repair") == 1


@pytest.mark.parametrize(
    ("billions", "quotes", "holds"),
    [
        (32, ["takes four hours from the first gate"], True),
        (14, ["takes four hours from the first gate"], False),
        (32, ["lasts a good part of a working day"], False),
        (32, ["takes four hours from the first gate", "as the wardens all agree"], False),
        (32, ["lift"], False),
        (32, [], False),
    ],
    ids=["found", "too small", "made up", "one made up", "one word", "none"],
)
def test_only_a_large_judge_with_a_true_quote_clears_a_doubt(
    write, ollama, billions, quotes, holds
):
    backed = repair("backed", quotes=quotes)
    log = write(f"{FAITHFUL} {LOOSE}", billions, Judge=backed, Repair=backed)
    assert ("Judge" in map(job_of, ollama.chats)) == (billions >= 30)
    assert ((LOOSE, "supported") in said(log)) == holds
    assert not holds or [c.quote for c in log.claims[-1].citations] == [CYCLE]


@pytest.mark.parametrize(
    ("billions", "reply", "stands"),
    [
        (32, repair("withdrawn"), False),
        (32, {"sentences": []}, True),
        (8, repair("withdrawn"), True),
    ],
    ids=["withdrawn", "passed over", "no judge"],
)
def test_a_judge_sees_what_only_just_passed(write, billions, reply, stands):
    narrow = HEIGHT.replace("salmon", "wild salmon")
    log = write(f"{CYCLE} {narrow}", billions, Judge=reply, Repair=reply)
    assert [verdict for _, verdict in said(log)] == ["supported"] * (1 + stands)


@pytest.mark.parametrize("quote", [HEIGHT, COUNT], ids=["its passage", "another passage"])
@pytest.mark.parametrize("fault", WRONG)
def test_no_judge_overrules_a_number_a_name_or_a_negation(write, fault, quote):
    log = write(f"{CYCLE} {WRONG[fault]}", 32, Judge=repair("backed", quotes=[quote]))
    assert said(log) == [(CYCLE, "supported")]


@pytest.mark.parametrize(
    ("sentence", "is_link"),
    [("The costs are another matter.", True), (f"{UNSURE} [1]", False), (WRONG["number"], False)],
    ids=["bare", "cited", "with a figure"],
)
def test_a_sentence_that_only_leads_on_needs_no_mark(write, sentence, is_link):
    log = write(f"{CYCLE} {sentence} {COUNT}", Repair=repair("link"))
    texts = [span.text for span in tree.spans_in(blocks(log)) if isinstance(span, tree.Text)]
    assert (sentence in texts) == is_link
    assert not is_link or (len(said(log)), removed(log).count(sentence)) == (2, 0)


def test_the_summary_and_the_key_findings_are_checked_too(write):
    findings = [{"label": "Rise", "text": WRONG["number"]}, {"label": "Pace", "text": CYCLE}]
    summary = {"answer": f"{FAITHFUL} {WRONG['name']}", "findings": findings}
    log = write(f"{HEIGHT} {CYCLE}", Summary=summary)
    assert [(finding.theme, finding.text) for finding in log.key_findings] == [("Pace", CYCLE)]
    assert {WRONG["number"], WRONG["name"]} <= set(removed(log))
    assert log.claims[0].text == FAITHFUL


def test_an_answer_that_no_passage_confirms_is_marked_and_not_replaced(write):
    log = write(f"{HEIGHT} {CYCLE}", Summary={"answer": UNSURE})
    (answer,) = log.tree.having("summary")
    assert Markdown(log.claims).blocks(answer.blocks) == f"{UNSURE} *(not confirmed)*"


def test_an_answer_of_inventions_gives_way_to_quotations(write):
    log = write(f"{HEIGHT} {CYCLE}", Summary={"answer": WRONG["name"]})
    assert log.claims[0].quoted
    assert ("check", "the summary") in {(f.stage, f.target) for f in log.failures}


def test_a_columns_capital_does_not_make_it_a_name(write):
    table = f"| Lift | Overall Effect |\n| --- | --- |\n| Orrin fish lift | {HEIGHT} [1] |"
    log = write(f"{CYCLE}\n\n{table}")
    assert not any("no source mentions" in removal.reason for removal in log.removed)
    assert [text for text, _ in said(log)] == [CYCLE, HEIGHT]


@pytest.mark.parametrize("name", ["Harbour Medicine", "Harbour Clinic"])
def test_a_judges_quote_need_not_name_the_publisher_that_its_host_spells(write, web, name):
    quote = "Aside from trout, most species are not carried by the Orrin fish lift."
    sections = {TOPIC: [f"Harbour Medicine answers questions on the Orrin fish lift. {quote}"]}
    site = '<meta property="og:site_name" content="harbourmed.com">'
    web.add("/species", sections, html(sections, site))
    sentence = f"{name} says that, apart from trout, most species do not travel this way."
    log = write(f"{FAITHFUL} {sentence}", 32, Judge=repair("backed", quotes=[quote]))
    assert ((sentence, "supported") in said(log)) == (name == "Harbour Medicine")


def test_a_true_quote_on_something_else_clears_nothing(write):
    invented = "Anglers regard the shaft as dangerous for children."
    log = write(f"{FAITHFUL} {invented}", 32, Judge=repair("backed", quotes=[CYCLE]))
    assert (invented, "supported") not in said(log)


@pytest.mark.parametrize(
    "label",
    [
        "### It killed 7 million salmon [1]",
        "The lift was hidden from the FDA:",
        "**Kills 3 a day:**",
    ],
)
def test_no_label_carries_an_invention(write, label):
    log = write(f"{FAITHFUL}\n\n{label}\n\n{CYCLE}")
    assert not re.search("7 million|FDA|3 a day", log.report)
    assert re.search("7 million|FDA|3 a day", " ".join(removed(log)))


def test_a_text_of_conclusions_is_not_taken_on_trust(write):
    own = [f"The evidence is {word} [own]." for word in ("mixed", "old", "weak", "thin", "odd")]
    log = write(" ".join([FAITHFUL, *own]))
    assert [verdict for _, verdict in said(log)][1:] == ["inference"] * 3 + ["unconfirmed"] * 2


def test_the_writers_caveats_are_the_limitations_unless_they_invent(write):
    caveats = [f"It may not hold in {date.today().year}.", "The count of 1987 is disputed."]
    log = write(FAITHFUL, Summary={"answer": COUNT, "caveats": caveats})
    limits = Markdown().blocks(log.tree.having("limitations")[0].blocks)
    assert caveats[0] in limits
    assert caveats[1] in removed(log)
    assert caveats[1] not in log.report


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [("3.5%", "35 %", False), ("3.5%", "3,5 %", True), ("1,200", "1 200", True)],
)
def test_figures_are_compared_whatever_their_marks(one, other, same):
    assert (figures_in(one) == figures_in(other)) == same


def test_prose_that_opens_with_its_mark_is_no_list_of_sources(write):
    log = write(f"[1] {FAITHFUL}\n\n[2] {CYCLE}")
    assert said(log) == [(FAITHFUL, "supported"), (CYCLE, "supported")]


def test_a_mark_between_two_full_stops_leaves_one():
    prose = Prose([], "")
    prose.line("It was sold in the U.S. [1].")
    assert [sentence.text for sentence in prose.sentences] == ["It was sold in the U.S."]


def test_a_section_that_the_model_finds_nothing_for_is_left_out_and_not_quoted(run, web, model):
    def outline(body):
        numbers = list(map(int, re.findall(r"(?m)^(\d+)\. ", task_of(body))))
        return {"sections": [{"heading": h, "excerpts": numbers} for h in ("The lift", "Otters")]}

    def section(body):
        is_gap = "the section “Otters”" in task_of(body)
        return "The sources found do not cover otters [gap]." if is_gap else HEIGHT

    log = run(ollama=model(Brief=brief(TOPIC), Outline=outline, Section=section), depth=1)

    assert [each.heading for each in log.tree.having("theme")] == ["The lift"]
    assert "While writing (“Otters”): The model found nothing on it" in log.report
