"""Lay a report out as Markdown, and enter its claims and sources in the log."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tools.evidence.headings import entry_of, heading_of
from tools.records.claim import Claim, Conflict, KeyFinding
from tools.records.log import Counts, ResearchLog
from tools.records.report_text import ReportText
from tools.research.citing import Citer, run_in, table_row
from tools.research.inquiry import Inquiry
from tools.research.labels import finding_label
from tools.research.limitations import limitations
from tools.research.paper_sections import methods, paper_table
from tools.research.statement import Content, Statement
from utils.text import counted, escape_markdown, shorten
from utils.words import coverage

_BULLET = "\n- "


def finish_report(inquiry: Inquiry, content: Content) -> None:
    """Write the report into the log."""
    log = inquiry.journal.log
    citer = Citer(inquiry.library, inquiry.language)
    frame = citer.frame
    analysis = (
        f"### {escape_markdown(s.heading)}\n\n{citer.paragraphs(s.statements)}"
        for s in content.sections
    )
    body = {
        frame.summary: citer.paragraphs(content.summary),
        frame.findings: "\n".join(_key_findings(inquiry, content, citer)),
        frame.comparison: "\n".join(_table(inquiry, content, citer)),
        frame.analysis: "\n\n".join(analysis),
        frame.related: _bullets(content.related, citer),
        frame.disagreements: "\n".join(_disagreements(inquiry, content, citer, log)),
        frame.papers: "\n".join(paper_table(inquiry, content, citer)),
    }
    enter_claims(log, citer, citer.claims)
    body[frame.limitations] = "\n".join(f"- {x}" for x in limitations(inquiry, content, citer))
    body[frame.references] = citer.references()
    body[frame.methods] = "\n".join(methods(inquiry, citer.cited)) if log.papers else ""
    inquiry.journal.save()  # Brings the time up to date for the footer.
    title = escape_markdown(shorten(inquiry.topic.text, 200))
    log.report = ReportText(frame, title, body, footer(log, len(citer.cited))).markdown


def enter_claims(log: ResearchLog, citer: Citer, claims: list[Claim]) -> None:
    """Put a report's claims into the log, and give the sources their final numbers."""
    log.claims, log.sources = claims, citer.sources()
    numbers = citer.renumbering()
    for finding in log.findings:
        finding.sources = [numbers[n] for n in finding.sources]
    verdicts = Counter(claim.verdict for claim in claims)
    log.counts = Counts.model_validate({**verdicts, "removed": len(log.removed)})


def _key_findings(inquiry: Inquiry, content: Content, citer: Citer) -> Iterator[str]:
    for headline in content.headlines:
        sentence = citer.sentence(replace(headline.statement, label=""))
        inquiry.journal.log.key_findings.append(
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
        label = finding_label(headline.theme, headline.statement.label, inquiry.topic.sides)
        yield f"- {run_in(label)} {sentence} {rating}"


def _bullets(statements: Sequence[Statement], citer: Citer) -> str:
    """A bullet for each note, with the statements that go on from it."""
    return "".join(
        f"{_BULLET if each.opens_note else ' '}{citer.sentence(each)}" for each in statements
    ).lstrip()


def _table(inquiry: Inquiry, content: Content, citer: Citer) -> Iterator[str]:
    if content.table:
        sides = inquiry.topic.sides
        yield table_row(["On", *map(escape_markdown, sides)])
        yield table_row(["---"] * (len(sides) + 1))
        for row in content.table:
            yield table_row([escape_markdown(row.heading), *map(citer.sentence, row.statements)])


def _disagreements(
    inquiry: Inquiry, content: Content, citer: Citer, log: ResearchLog
) -> Iterator[str]:
    if content.disagreements:
        yield table_row(["On", "One source", "Another"])
        yield table_row(["---"] * 3)
    for disagreement in content.disagreements:
        notes = (disagreement.first, disagreement.second)
        years = [inquiry.library.source(note.passage.url).year for note in notes]
        cells = [
            f"{citer.sentence(Statement.quoting(note))} ({year or 'undated'})"
            for note, year in zip(notes, years, strict=True)
        ]
        entries = filter(None, (entry_of(note.passage) for note in notes))
        said = " ".join(note.text for note in notes)
        headings = (heading_of(note.passage) for note in notes)
        about = next(entries, max(headings, key=lambda name: (coverage(name, said), -len(name))))
        log.conflicts.append(
            Conflict(about=about, sides=[c.citations[0] for c in citer.claims[-2:]])
        )
        yield table_row([escape_markdown(about), *cells])


def footer(log: ResearchLog, cited: int) -> str:
    """The lines under a report: what became of its sentences, and what the run took."""
    counts, model = log.counts, log.settings["model"]
    minutes, seconds = divmod(round(log.usage.seconds), 60)
    fallbacks = sum(f.stage not in ("recall", "search", "read", "save") for f in log.failures)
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
