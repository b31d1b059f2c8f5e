"""A report in another form: its furniture, its room, its scope, and the difference shown."""

import re

import pytest

from tests.continuity.conftest import edits, jobs, wish
from tests.continuity.test_editing import (  # noqa: F401
    CAVEAT,
    EELS,
    ICE,
    citing,
    first,
    source_of,
    told,
)
from tests.continuity.test_follow_ups import FUNDING
from tests.fakes.researcher import excerpts_in, job_of, passages_in, task_of
from tests.forgetting.test_reports import without
from tests.research.web import COUNT, CYCLE, HEIGHT
from tools.records import report as tree
from tools.records.claim import Citation, Claim
from tools.records.difference import between
from tools.records.log import ResearchLog

THRESHOLD = "The figure of 42 metres rests on one undated page."
MEMO = f"""# The lift

**To:** The minister
**From:** [Your name]
**Date:** DATE

## In short

**Does it work?** {HEIGHT} [?]

## [caveats]

{THRESHOLD} It was paid for by Globex.

Kind regards"""


def rewriting(model, text, words=0, **replies):
    return model(Edit=edits(wish("rewrite", words=words)), Rewrite=text, **replies)


def test_a_memo_has_its_furniture_and_a_caveat_in_new_words(desk, model, first):
    today = first.timestamp[:10]
    log = desk.revise("As a memo", ollama=rewriting(model, citing(MEMO.replace("DATE", today))))
    assert log.report.replace("\\", "").startswith(
        f"# The lift\n\n**To:** The minister\n\n**From:** [Your name]\n\n**Date:** {today}\n\n"
        f"## In short\n\n**Does it work?** “{HEIGHT}” [1]\n\n{THRESHOLD}\n\nKind regards\n\n## Ref"
    )
    assert "**To:**" in desk.revise(f"add {desk.web.add('/budget', FUNDING)}").report
    assert "**To:**" in desk.revise("drop the budget page").report


def test_a_caveat_that_is_copied_stays(desk, model, first):
    text = citing(f"{HEIGHT} [?]\n\n## Doubts [caveats]\n\n- {CAVEAT} {THRESHOLD}\n- {CAVEAT}")
    log = desk.revise("As a brief", ollama=rewriting(model, text))
    assert f"- {CAVEAT} {THRESHOLD}\n- {CAVEAT}\n" in log.report


def test_headings_take_room(desk, model, first):
    many = "".join(f"## Part\n\n{text} [?]\n\n" for text in (HEIGHT, ICE, EELS, COUNT))
    texts = iter([many, f"{HEIGHT} [?] {ICE} [?] {EELS} [?] {COUNT} [?]"])
    ollama = rewriting(model, lambda body: citing(next(texts))(body), 90)
    log = desk.revise("On half a page", ollama=ollama)
    asked = next(task_of(chat) for chat in ollama.chats if job_of(chat) == "Rewrite")
    assert "room for 1 heading and 3 paragraphs" in asked
    assert ("Part" in log.report, len(log.claims)) == (False, 4)


@pytest.mark.parametrize("truer", [EELS, "Eels pay 900 pounds to use the lift."])
def test_a_sentence_that_says_more_than_its_source_gives_way(desk, model, first, truer):
    wide = "Eels cannot use the fish lift because its entrance current is too strong."

    def reading(body):
        (n,) = (n for n, text in excerpts_in(body).items() if text == wide)
        assert re.search(rf"{wide}\nFrom “Limitations of .*”: .*{EELS}", task_of(body))
        return {"sentences": [{"n": k, "verdict": "reworded", "text": truer} for k in (n, 99)]}

    text = citing(f"{ICE} [?] {wide} [?]")
    log = desk.revise("Plainly", ollama=rewriting(model, text, Overstated=reading))
    assert wide not in log.report
    assert (truer in log.report) == (truer == EELS)


@pytest.mark.parametrize("action", ["rewrite", "change"])
def test_an_edit_of_a_long_report_fits_a_small_window(desk, model, first, action):
    store, tail = desk.parts().logs, first.tree.sections
    sentence = tree.Paragraph(line=(tree.Sentence(claim=0),))
    padding = [
        tree.Section(role="theme", heading=f"Part {n}", blocks=(sentence,) * 25) for n in "ABCDEF"
    ]
    first.tree = first.tree.model_copy(update={"sections": (*tail[:3], *padding, *tail[3:])})
    store.save(first)
    assert 150 * len(first.claims[0].text.split()) >= 2000
    text = citing(f"{ICE} [?]")
    ollama = model(Edit=edits(wish(action, sections=[1])), Rewrite=text, Change=text)
    ollama.context_length, asked = 8192, len(ollama.chats)

    log = desk.revise("Put it plainly", ollama=ollama)

    assert {chat["options"]["num_ctx"] for chat in ollama.chats[asked:]} == {8192}
    assert (log.status, log.claims[0].text, len(jobs(ollama, asked))) == ("complete", ICE, 2)


def test_a_forgotten_source_leaves_the_edit_that_added_it(desk, first):
    url = desk.web.add("/budget", FUNDING)
    log = desk.revise(f"add {url}")
    log.listed.append(url)
    assert url not in without(log, url).model_dump_json()


def version(*spans):
    """A report of one paragraph, in which each string is a sentence."""
    texts = [span for span in spans if isinstance(span, str)]
    line = (tree.Sentence(claim=texts.index(s)) if s in texts else s for s in spans)
    blocks = (tree.Paragraph(line=tree.spaced(line)),)
    return ResearchLog(
        id="",
        topic="",
        timestamp="",
        claims=[
            Claim(text=t, verdict="supported", citations=[Citation(source=1, quote=t)])
            for t in texts
        ],
        tree=tree.Report(
            title="", sections=(tree.Section(role="theme", heading="A", blocks=blocks),)
        ),
    )


def test_a_label_or_note_that_moves_is_no_change_to_a_sentence():
    label, note = (
        tree.Text(text="Limits:", style="bold"),
        tree.Text(text="(a note)", style="italic"),
    )
    old, new = version(label, ICE, note, EELS, HEIGHT), version(label, EELS, note, HEIGHT)
    assert between(old, new) == f"### A\n\n- **Removed:** {ICE} [1]\n"


def test_a_section_in_new_words_is_shown_once_with_what_it_lost():
    old = version(HEIGHT, ICE, EELS, COUNT, "Divers inspect its gates on Mondays.")
    new = version(HEIGHT, *(f"So: {text}" for text in (ICE, EELS, COUNT, CYCLE)))
    new.claims += old.claims  # As other sections would have.
    told = between(old, new)
    assert told.count(ICE) == 1
    assert told.endswith("\n\n- **Left out:** Divers inspect its gates on Mondays.\n")


def test_the_length_of_a_rewrite_counts_its_headings_and_labels():
    def version(heading, *spans, said):
        blocks = (tree.Paragraph(line=(*spans, tree.Sentence(claim=0))),)
        section = tree.Section(role="other", heading=heading, blocks=blocks)
        claims = [Claim(text=said, verdict="unconfirmed")]
        report = tree.Report(title="Lifts", sections=(section,))
        return ResearchLog(id="a", topic="Lifts", timestamp="", tree=report, claims=claims)

    old = version("", said="Lifts rise slowly.")
    new = version("Does it work?", tree.Text(text="In short: "), said="It does.")
    assert "7 words in place of 3." in between(old, new)


@pytest.mark.parametrize("grows", [True, False])
def test_a_full_report_that_comes_out_shorter_is_asked_for_again(desk, model, first, grows):
    short = f"{HEIGHT} [?]"
    texts = iter([short, f"{short} {ICE} [?] {EELS} [?]" if grows else short])
    ollama = rewriting(model, lambda body: citing(next(texts))(body), 900)
    log = desk.revise("Give me a full report", ollama=ollama)
    one, two = (task_of(chat) for chat in ollama.chats if job_of(chat) == "Rewrite")
    assert "keep all that it says" in one and "and so was no longer" in two
    assert len(log.claims) == (3 if grows else 1)
    assert "A rewrite does not search" in told(desk)


def test_a_rewrite_is_shown_what_the_report_cites_before_anything_new(desk, model):
    for word in ("tank", "gate", "winch", "pump"):
        lines = [f"The Orrin fish lift has a {word} that holds {k} salmon." for k in range(99)]
        desk.web.add(f"/{word}", {f"{word} {n}": [" ".join(lines[n::9])] for n in range(9)})
    desk.research(depth=1, ollama=model(Section=citing(f"{HEIGHT} [?] {COUNT} [?] {ICE} [?]")))
    ollama = rewriting(model, citing(f"{HEIGHT} [?]"), 2000)
    ollama.context_length = 4096
    desk.revise("Give me a full report", ollama=ollama)
    body = next(chat for chat in ollama.chats if job_of(chat) == "Rewrite")
    cited = re.findall(r"\[(\d+)\]", task_of(body).partition("\nSources: ")[0])
    assert cited and set(map(int, cited)) <= set(passages_in(body))


def test_a_rewritten_report_takes_a_new_caveat(desk, model, first):
    text = citing(f"{HEIGHT} [?] {COUNT} [?]\n\n## Doubts [caveats]\n\n- {CAVEAT}")
    desk.revise("As a brief", ollama=rewriting(model, text))
    ollama = model(Align={"new_caveats": [CAVEAT, THRESHOLD]})
    log = desk.revise(f"drop [{source_of(first, COUNT)}]", ollama=ollama)
    assert f"## Doubts\n\n- {CAVEAT}\n- {THRESHOLD}\n" in log.report
    assert "The body:" not in next(task_of(c) for c in ollama.chats if job_of(c) == "Align")
