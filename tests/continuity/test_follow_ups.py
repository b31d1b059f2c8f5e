import re

import pytest
from tools.records.report_text import ReportText
from tools.research.citing import as_written

from tests.research.web import text_of
from tools.records.events import AnswerReady, Notice
from tools.research.extract.by_words import is_follow_up
from utils.control import Control
from utils.errors import UsageError

COST = "The yearly budget of the Orrin fish lift is 90,000 pounds, which the power company pays."
FUNDING = {"Budget": [COST, "Half of the budget of the Orrin fish lift goes on repairs to gates."]}
GATES = [
    f"The {name} gate of the Orrin fish lift {fact}."
    for name, fact in {
        "bottom": "is cast from iron and weighs six tonnes without its chains",
        "top": "slides upwards on brass rollers that are greased every spring",
        "spare": "lies in a shed beside the dam and has never been fitted",
        "bypass": "drains the shaft within twenty minutes when divers need access",
        "screen": "keeps branches and autumn leaves away from the turbines below",
        "sluice": "was replaced after a flood bent its frame beyond any repair",
        "inner": "carries a painted scale from which wardens read the water level",
        "outer": "closes by its own weight if electricity fails during a storm",
        "winter": "holds back drifting ice and is lowered only after first frost",
        "model": "stands in the visitor centre where school classes can work it",
    }.items()
]


def is_sound(log, desk):
    """Claims stand in the report in order, and every quote in its source."""
    position = 0
    for claim in log.claims:
        position = log.report.index(as_written(claim.text), position)
        for citation in claim.citations:
            source = log.sources[citation.source - 1]
            assert " ".join(citation.quote.split()) in text_of(desk.web.pages[source.url])
            assert re.search(rf"(?m)^- \[{source.n}\] .*<{source.url}>", log.report)
    return True


def test_what_about_searches_only_for_what_is_missing(desk):
    first = desk.research(depth=1)
    url = desk.web.add("/budget", FUNDING)
    searches, downloads = len(desk.searches), len(desk.downloads)

    log = desk.revise("What about the budget?")

    assert len(desk.searches) == searches + 1
    assert desk.downloads[downloads:] == [url]
    assert (log.revision.of, log.revision.kind) == (first.id, "add")
    before, after = ReportText.of(first), ReportText.of(log)
    assert COST in after.sections["Budget"]
    assert after.parts["Executive summary"] == before.parts["Executive summary"]
    assert after.parts["References"].startswith(before.parts["References"])
    (shown,) = desk.all(AnswerReady)
    assert shown.markdown.startswith("### Budget")
    assert url in shown.markdown
    assert "Executive summary" not in shown.markdown
    assert is_sound(log, desk)

    searches = len(desk.searches)
    assert COST in desk.revise("rewrite it").report
    assert len(desk.searches) == searches


def test_a_section_is_expanded_from_what_was_read(desk):
    desk.web.add("/gates", {"Gates of the Orrin fish lift": [], "Gates": GATES})
    first = desk.research("Orrin fish lift gates", depth=1, length="brief")
    ((heading, old),) = list(ReportText.of(first).sections.items())[:1]
    downloads = desk.downloads

    log = desk.revise("expand the first section")

    new = ReportText.of(log).sections[heading]
    assert new.startswith(old)
    assert len(new) > len(old)
    assert all(log.report.count(gate) <= 1 for gate in GATES)
    assert desk.downloads == downloads
    assert is_sound(log, desk)


def test_shorter_and_longer_need_no_search(desk):
    desk.web.add("/gates", {"Gates of the Orrin fish lift": GATES})
    first = desk.research(depth=2)
    traffic = desk.searches, desk.downloads

    def said(log):
        return sum(len(claim.text.split()) for claim in log.claims)

    short = desk.revise("Make it shorter, please.")
    assert said(short) < 0.7 * said(first)
    assert said(desk.revise("Rewrite it", length="long")) > said(short)
    assert (desk.searches, desk.downloads) == traffic
    assert is_sound(short, desk)
    assert desk.parts().logs.find(first.id) == first


def test_another_model_rewrites_without_a_search(desk, model):
    desk.research(depth=1)
    ollama, traffic = model(), (desk.searches, desk.downloads)
    ollama.models.append("big:70b")
    log = desk.revise("rewrite it with big:70b", ollama=ollama)
    assert {chat["model"] for chat in ollama.chats} == {"big:70b"}
    assert "Model: big:70b" in log.report
    assert (desk.searches, desk.downloads) == traffic


def test_a_subject_that_nothing_covers_leaves_the_report(desk):
    first = desk.research(depth=1)
    log = desk.revise("what about volcanoes?")
    assert (log.status, log.report) == ("no_evidence", "")
    assert "volcanoes" in log.stop_reason
    assert desk.parts().logs.find("last", with_report=True) == first


def test_a_section_that_is_not_there_is_an_error(desk):
    desk.research(depth=1)
    with pytest.raises(UsageError, match="no such one"):
        desk.revise("expand the ninth section")
    assert len(desk.parts().logs.ids()) == 1


def test_without_memory_the_sources_are_read_again(desk):
    first = desk.research(depth=1, remember=False)
    searches = desk.searches
    log = desk.revise("rewrite it", remember=False)
    assert [claim.text for claim in log.claims] == [claim.text for claim in first.claims]
    assert desk.searches == searches


@pytest.mark.parametrize(
    "text",
    [
        "what about eels?",
        "And how about cost",
        "Expand section 2",
        "too long",
        "expand it",
        "那成本呢？",
    ],
)
def test_plain_follow_ups_need_no_model(text):
    assert is_follow_up(text)


@pytest.mark.parametrize(
    "text",
    [
        "What about it?",
        "How about you?",
        "What is an eel?",
        "cover letter tips",
        "more on http://a.b/",
    ],
)
def test_other_messages_are_no_follow_ups(text):
    assert not is_follow_up(text)


def test_a_run_that_reached_its_most_sources_can_be_followed_up(desk):
    desk.settings = {"deep_research": {"max_indexed_sources": 2}}
    assert len(desk.research(depth=1).sources) == 2
    desk.web.add("/budget", FUNDING)
    assert COST in desk.revise("what about the budget?").report


def test_sections_with_one_heading_all_stay(desk):
    desk.web.add("/gates", {"Gates of the Orrin fish lift": [], "Gates": GATES})
    first = desk.research(depth=2)
    first.report = re.sub(
        r"(?m)^(### .*)\n\n(.*?\] )", r"\1\n\n\2\n\n\1\n\n", first.report, count=1
    )
    assert len(ReportText.of(first).sections) == 2
    desk.parts().logs.save(first)
    desk.web.add("/budget", FUNDING)
    assert is_sound(desk.revise("what about the budget?"), desk)


def test_a_direction_that_an_addition_cannot_take_is_not_dropped_silently(desk):
    desk.research(depth=1)
    control = Control()
    control.direct("eels")
    desk.revise("expand the first section", control=control)
    assert any("“eels” came too late" in notice.text for notice in desk.all(Notice))


def test_a_stopped_rewrite_is_resumed_by_the_model_that_it_names(desk, model):
    desk.research(depth=1)
    ollama, cancelled = model(), Control()
    ollama.models.append("big:70b")
    with pytest.raises(UsageError, match="“examples” was taken for the model"):
        desk.revise("rewrite it with examples", ollama=ollama)
    cancelled.cancel()
    assert desk.revise("rewrite it with big:70b", ollama=ollama, control=cancelled).is_unfinished
    assert "Model: big:70b" in desk.resume(ollama=ollama).report
