"""Add a section to a finished report, or add to one. The rest and its numbers stay the same."""

import re
from collections.abc import Sequence

from tools.evidence.headings import is_telling
from tools.evidence.notes import Note
from tools.records.claim import Claim
from tools.records.log import Direction, ResearchLog, Revision
from tools.records.report_text import ReportText
from tools.records.source import Passage
from tools.research.asides import ASIDE_WORDS, heading_for, notes_on
from tools.research.citing import Citer, as_written, reference
from tools.research.inquiry import Inquiry, Question
from tools.research.labels import labelled
from tools.research.limitations import failure_lines
from tools.research.outline import Theme
from tools.research.report import enter_claims, footer
from tools.research.rounds import Rounds
from tools.research.selection import Pick
from tools.research.statement import Content, Section
from tools.research.topic import anchored
from tools.research.translate import translate
from tools.research.write import Writer
from utils.text import escape_markdown

_MOST_NEAR = 10  # passages under one heading


def add_to_report(
    inquiry: Inquiry, rounds: Rounds, earlier: ResearchLog, revision: Revision
) -> str:
    """Write the whole new report into the log, and return what is new. "" if nothing is."""
    log = inquiry.journal.log
    is_new = revision.kind == "add"
    subject = revision.subject if is_new else re.sub(r"\\(.)", r"\1", revision.subject)
    # A heading may be made of words from the user's files.
    origin = "public" if is_new else log.origin
    # A heading such as "Overview" stands for the topic.
    about = subject if is_new or is_telling(subject) else inquiry.topic.subject
    section = "" if is_new else ReportText.of(earlier).sections[revision.subject]
    picks = _notes(inquiry, earlier, about, section)
    query = anchored(about, inquiry.topic.subject)
    is_thin = sum(pick.size for pick in picks) < ASIDE_WORDS / 2
    may_search = origin == "public" or not inquiry.parts.use_web
    if is_thin and may_search and all(query not in record.queries for record in log.rounds):
        inquiry.questions = []  # The earlier ones are not needed, and ranking them takes time.
        rounds.follow_up([Question(query, "user", inquiry.topic.query)])
        picks = _notes(inquiry, earlier, about, section)
    if not picks:
        return ""
    theme = Theme(heading_for(subject) if is_new else subject, tuple(picks), origin, is_fixed=True)
    written = Writer(inquiry).write(theme)
    content = Content(
        sections=[Section(theme.heading, labelled(written.statements, theme.heading))]
    )
    translate(inquiry, content)
    if is_new:
        log.directions.append(
            Direction(text=revision.request, after_round=len(earlier.rounds), cover=subject)
        )
    heading = escape_markdown(content.sections[0].heading) if is_new else revision.subject
    return _splice(inquiry, earlier, heading, content.sections[0])


def _notes(inquiry: Inquiry, earlier: ResearchLog, subject: str, section: str) -> list[Pick]:
    """Notes that the report does not have. A `section` goes on under the headings that it cites."""
    entries = list(inquiry.library.entries.values())
    said: list[Note] = []
    near: list[Passage] = []
    for claim in earlier.claims:
        for citation in claim.citations:
            passages = entries[citation.source - 1].passages
            places = ((p, p.text.find(citation.quote)) for p in passages)
            said += [
                Note(passage, citation.quote, start) for passage, start in places if start >= 0
            ]
            if as_written(claim.text) in section:
                near += [p for p in passages if p.context == citation.context][:_MOST_NEAR]
    with inquiry.journal.stage("rank", "Choosing the evidence"):
        return notes_on(inquiry, subject, ASIDE_WORDS, said, list(dict.fromkeys(near)))


def _splice(inquiry: Inquiry, earlier: ResearchLog, heading: str, section: Section) -> str:
    log, text = inquiry.journal.log, ReportText.of(earlier)
    frame = text.frame
    most = max((c.source for claim in earlier.claims for c in claim.citations), default=0)
    citer = Citer(inquiry.library, inquiry.language, list(inquiry.library.entries)[:most])
    prose = citer.paragraphs(section.statements)
    sections = text.sections
    body = sections[heading] = "\n\n".join(filter(None, (sections.get(heading), prose)))
    text.sections = sections
    place = _claims_in(text.markdown.partition(body)[0] + body.removesuffix(prose), earlier.claims)
    log.key_findings, log.conflicts = earlier.key_findings, earlier.conflicts
    log.papers, log.removed = earlier.papers, [*earlier.removed, *log.removed]
    enter_claims(log, citer, [*earlier.claims[:place], *citer.claims, *earlier.claims[place:]])
    problems = [
        f"- {line}"
        for line in failure_lines([f for f in log.failures if f not in earlier.failures])
    ]
    done = f"- Followed up on {log.timestamp[:10]}: “{heading}”."
    text.parts[frame.limitations] = "\n".join([text.parts[frame.limitations], done, *problems])
    text.parts[frame.references] = citer.references()
    inquiry.journal.save()  # Brings the time up to date for the footer.
    text.footer = footer(log, len(citer.cited))
    log.report = text.markdown

    own = _claims_in(text.markdown.partition(body)[0], log.claims)
    used = {
        c.source for claim in log.claims[own : place + len(citer.claims)] for c in claim.citations
    }
    references = [f"- [{s.n}] {reference(s)}" for s in citer.cited if s.n in used]
    blocks = [f"### {heading}", body, "\n".join(references), *(line[2:] for line in problems)]
    return "\n\n".join(blocks) + "\n"


def _claims_in(opening: str, claims: Sequence[Claim]) -> int:
    """How many of a report's claims stand in its opening."""
    position = 0
    for count, claim in enumerate(claims):
        written = as_written(claim.text)
        position = opening.find(written, position)
        if position < 0:
            return count
        position += len(written)
    return len(claims)
