"""What a report owns up to: why the run stopped, and what was not found, reached or used."""

from collections.abc import Iterator

from tools.evidence.names import subject_of
from tools.records.log import Failure
from tools.research.asides import heading_for
from tools.research.citing import Citer, link
from tools.research.clarify import is_terse
from tools.research.inquiry import Inquiry
from tools.research.saturation import explained
from tools.research.statement import Content
from utils.language import language_name
from utils.text import counted, escape_inline, escape_markdown
from utils.urls import is_web_url
from utils.words import coverage

_MOST_LISTED = 6


def limitations(inquiry: Inquiry, content: Content, citer: Citer) -> Iterator[str]:
    """The lines of the section, as Markdown."""
    log, topic = inquiry.journal.log, inquiry.topic
    yield escape_markdown(log.stop_reason)
    if saturation := explained(log.rounds):
        yield saturation
    if is_terse(topic) and citer.cited:
        sense = escape_inline(subject_of(citer.cited[0].title))
        yield f"{escape_markdown(log.reading)} The report follows the sense of “{sense}”."
    headings = {section.heading for section in content.sections}
    wishes = [d.cover for d in log.directions if d.cover and heading_for(d.cover) not in headings]
    if wishes and inquiry.language == topic.language:
        yield f"Asked for, but nothing more was found to write from: {_listed(wishes)}."
    if avoided := [direction.avoid for direction in log.directions if direction.avoid]:
        yield f"Left out, as asked: {_listed(avoided)}."
    if log.recalled and (
        old := {*log.recalled.sources, *log.recalled.reused} & {s.url for s in citer.cited}
    ):
        yield f"Sources cited as an earlier run read them: {len(old)} of {len(citer.cited)}."
    unanswered = [q.text for q in inquiry.questions if not q.evidence]
    if unanswered:
        yield f"No evidence was found for: {_listed(unanswered)}."
    asked = {query for record in log.rounds for query in record.queries}
    if open_questions := [gap for gap in log.rounds[-1].gaps if gap not in asked]:
        yield f"Left open, in the model's view: {_listed(open_questions)}."
    if uncovered := _uncovered(inquiry):
        matters = escape_inline(", ".join(uncovered))
        yield f"Usual in this field, but in no cited passage: {matters}."
    for paper in (source for source in log.sources if source.retracted):
        yield f"Retracted, and not used: “{escape_inline(paper.title)}” {link(paper.url)}."
    if partly := sum(source.read_as != "full" for source in citer.cited):
        yield f"Sources read only as an abstract or a snippet: {partly} of {len(citer.cited)}."
    if any(claim.original for claim in log.claims):
        yield (
            "Sentences were checked in their sources' language, and then translated into "
            f"{language_name(inquiry.language)} by the model. Only the figures were compared again."
        )
    if topic.sides and not content.table:
        yield "The sources gave no statements on one matter for every side, so there is no table."
    if inquiry.library.independent([source.url for source in citer.cited]) == 1:
        yield "All cited sources have one publisher, so nothing here is confirmed independently."
    if reprints := sum(source.reprint_of is not None for source in log.sources):
        yield f"{counted(reprints, 'page')} repeated another and did not count as a further source."
    if limits := inquiry.checker.limits(" ".join(c.original or c.text for c in log.claims)):
        yield limits
    if log.counts.unconfirmed:
        yield (
            f"Sentences marked *{citer.frame.unconfirmed}* may be true, but "
            "no passage was found that says so."
        )
    yield from failure_lines(log.failures)


def failure_lines(failures: list[Failure]) -> Iterator[str]:
    """What went wrong, one line for each cause."""
    targets: dict[tuple[str, str], list[str]] = {}
    for failure in failures:
        targets.setdefault((failure.stage, failure.reason), []).append(failure.target)
    lead_ins = {"search": "Search", "read": "Not used", "save": "Not saved", "recall": "Memory"}
    for (stage, reason), where in targets.items():
        lead_in = lead_ins.get(stage, "Fallback")
        yield f"{lead_in} ({_listed(where)}): {escape_markdown(reason.rstrip('.'))}."


def _uncovered(inquiry: Inquiry) -> list[str]:
    """What the profile wants covered and no sentence speaks of."""
    if inquiry.topic.is_lookup:
        return []
    claims = inquiry.journal.log.claims
    said = [" ".join([c.text, *(f"{x.context} {x.quote}" for x in c.citations)]) for c in claims]
    return [
        matter
        for matter in inquiry.profile.covers
        if not any(coverage(matter, text) >= 0.5 for text in said)
    ]


def _listed(items: list[str]) -> str:
    shown = [link(i) if is_web_url(i) else f"“{escape_markdown(i)}”" for i in items[:_MOST_LISTED]]
    more = f" and {len(items) - _MOST_LISTED} more" if len(items) > _MOST_LISTED else ""
    return ", ".join(shown) + more
