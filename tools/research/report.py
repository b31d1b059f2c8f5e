"""Lay a report out as Markdown, and enter its claims and sources in the log."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from tools.evidence.headings import entry_of, heading_of
from tools.records.claim import Conflict, KeyFinding
from tools.records.log import Counts, Failure, ResearchLog
from tools.research.citing import Citer, link, run_in
from tools.research.inquiry import Inquiry
from tools.research.statement import Content, Statement
from utils.text import counted, escape_markdown, shorten
from utils.urls import is_web_url

_MOST_LISTED = 6


def finish_report(inquiry: Inquiry, content: Content) -> None:
    """Write the report into the log."""
    log = inquiry.journal.log
    citer = Citer(inquiry.library)
    analysis = (
        f"### {escape_markdown(s.heading)}\n\n{citer.paragraphs(s.statements)}"
        for s in content.sections
    )
    body = {
        "Executive summary": citer.paragraphs(content.summary),
        "Key findings": "\n".join(_key_findings(content, citer, log)),
        "Comparison": "\n".join(_table(inquiry, content, citer)),
        "Detailed analysis": "\n\n".join(analysis),
        "Related": "\n".join(f"- {citer.sentence(each)}" for each in content.related),
        "Where sources disagree": "\n".join(_disagreements(inquiry, content, citer, log)),
    }
    log.claims, log.sources = citer.claims, citer.sources()
    numbers = citer.renumbering()
    for finding in log.findings:
        finding.sources = [numbers[n] for n in finding.sources]
    verdicts = Counter(claim.verdict for claim in log.claims)
    log.counts = Counts.model_validate({**verdicts, "removed": len(log.removed)})
    limitations = "\n".join(f"- {line}" for line in _limitations(inquiry, content, citer))
    body |= {"Limitations and open questions": limitations, "References": citer.references()}
    inquiry.journal.save()  # Brings the time up to date for the footer.
    blocks = [f"## {heading}\n\n{text}" for heading, text in body.items() if text]
    title = f"# {escape_markdown(shorten(log.topic, 200))}"
    log.report = "\n\n".join([title, *blocks, "---", _footer(log, len(citer.cited))]) + "\n"


def _key_findings(content: Content, citer: Citer, log: ResearchLog) -> Iterator[str]:
    for headline in content.headlines:
        sentence = citer.sentence(replace(headline.statement, label=""))
        log.key_findings.append(
            KeyFinding(
                theme=headline.theme,
                text=headline.statement.text,
                confidence=headline.confidence,
                basis=headline.basis,
                sources=list(dict.fromkeys(c.source for c in citer.claims[-1].citations)),
                independent_sources=headline.independent,
            )
        )
        rating = f"*Confidence: {headline.confidence} ({headline.basis}).*"
        theme = " – ".join(filter(None, (headline.theme, headline.statement.label)))
        yield f"- {run_in(theme)} {sentence} {rating}"


def _table(inquiry: Inquiry, content: Content, citer: Citer) -> Iterator[str]:
    if content.table:
        sides = inquiry.topic.sides
        yield _row(["On", *map(escape_markdown, sides)])
        yield _row(["---"] * (len(sides) + 1))
        for row in content.table:
            yield _row([escape_markdown(row.heading), *map(citer.sentence, row.statements)])


def _disagreements(
    inquiry: Inquiry, content: Content, citer: Citer, log: ResearchLog
) -> Iterator[str]:
    if content.disagreements:
        yield _row(["On", "One source", "Another"])
        yield _row(["---"] * 3)
    for disagreement in content.disagreements:
        notes = (disagreement.first, disagreement.second)
        years = [inquiry.library.source(note.passage.url).year for note in notes]
        cells = [
            f"{citer.sentence(Statement.quoting(note))} ({year or 'undated'})"
            for note, year in zip(notes, years, strict=True)
        ]
        entries = filter(None, (entry_of(note.passage) for note in notes))
        about = next(entries, min((heading_of(note.passage) for note in notes), key=len))
        log.conflicts.append(
            Conflict(about=about, sides=[c.citations[0] for c in citer.claims[-2:]])
        )
        yield _row([escape_markdown(about), *cells])


def _row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _limitations(inquiry: Inquiry, content: Content, citer: Citer) -> Iterator[str]:
    log, topic = inquiry.journal.log, inquiry.topic
    yield escape_markdown(log.stop_reason)
    unanswered = [q.text for q in inquiry.questions if not q.evidence]
    if unanswered:
        yield f"No evidence was found for: {_listed(unanswered)}."
    asked = {query for record in log.rounds for query in record.queries}
    if open_questions := [gap for gap in log.rounds[-1].gaps if gap not in asked]:
        yield f"Left open, in the model's view: {_listed(open_questions)}."
    if topic.sides and not content.table:
        yield "The sources gave no statements on one matter for every side, so there is no table."
    if inquiry.library.independent([source.url for source in citer.cited]) == 1:
        yield "All cited sources have one publisher, so nothing here is confirmed independently."
    if reprints := sum(source.reprint_of is not None for source in log.sources):
        yield f"{counted(reprints, 'page')} repeated another and did not count as a further source."
    if limits := inquiry.checker.limits(" ".join(claim.text for claim in log.claims)):
        yield limits
    if log.counts.unconfirmed:
        yield "Sentences marked *not confirmed* may be true, but no passage was found that says so."
    yield from failure_lines(log.failures)


def failure_lines(failures: list[Failure]) -> Iterator[str]:
    """What went wrong, one line for each cause."""
    targets: dict[tuple[str, str], list[str]] = {}
    for failure in failures:
        targets.setdefault((failure.stage, failure.reason), []).append(failure.target)
    lead_ins = {"search": "Search", "read": "Not used", "save": "Not saved"}
    for (stage, reason), where in targets.items():
        lead_in = lead_ins.get(stage, "Fallback")
        yield f"{lead_in} ({_listed(where)}): {escape_markdown(reason.rstrip('.'))}."


def _listed(items: list[str]) -> str:
    shown = [link(i) if is_web_url(i) else f"“{escape_markdown(i)}”" for i in items[:_MOST_LISTED]]
    more = f" and {len(items) - _MOST_LISTED} more" if len(items) > _MOST_LISTED else ""
    return ", ".join(shown) + more


def _footer(log: ResearchLog, cited: int) -> str:
    counts, model = log.counts, log.settings["model"]
    minutes, seconds = divmod(round(log.usage.seconds), 60)
    fallbacks = sum(f.stage not in ("search", "read", "save") for f in log.failures)
    run = [
        f"Model: {escape_markdown(model)}" if model else "No-model mode: the sources are quoted",
        counted(len(log.rounds), "round"),
        counted(len(log.findings), "query", "queries"),
        f"{counted(len(log.sources), 'source')} read, {cited} cited",
        f"quality {log.rounds[-1].quality_score:.2f}",
        f"{minutes} min {seconds} s" if minutes else f"{seconds} s",
        *([counted(fallbacks, "fallback")] if fallbacks else []),
    ]
    return (
        f"Sentences: {counts.supported} supported, {counts.inference} inferred, "
        f"{counts.unconfirmed} unconfirmed, {counts.removed} removed.\n\n"
        f"{' · '.join(run)} · {log.timestamp[:10]} · `{log.id}`"
    )
