"""From a library of evidence to a finished report."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from tools.evidence.conflicts import Disagreement, find_disagreements
from tools.evidence.notes import Note, excerpts_in, notes_in
from tools.records.log import ResearchLog
from tools.research.asides import ASIDE_WORDS, heading_for, notes_on
from tools.research.comparison import comparison_rows
from tools.research.headlines import take_headline
from tools.research.inquiry import Inquiry
from tools.research.labels import labelled, under_their_headings
from tools.research.outline import Theme, outline
from tools.research.paper_sections import paper_results
from tools.research.passages import best_passages
from tools.research.report import finish_report
from tools.research.selection import (
    Pick,
    answering,
    candidates,
    choose,
    from_other_pages,
    stands_alone,
)
from tools.research.settings import RunSettings
from tools.research.sizes import Size, size_for
from tools.research.statement import Content, Section, Statement
from tools.research.translate import translate
from tools.research.write import Writer
from utils.words import coverage

_MOST_RELATED = 8
_MOST_OWN_QUERIES = 3


@dataclass(frozen=True)
class _Material:
    """The notes for each part of the report. No note stands in two."""

    answer: Theme
    rows: list[Theme]
    themes: list[Theme]
    related: list[Pick]
    disagreements: list[Disagreement]


def synthesize(inquiry: Inquiry, settings: RunSettings, was_directed: Callable[[], bool]) -> bool:
    """Write the report into the log. False if nothing that was read is fit to write from.

    `was_directed` searches for what the user has added meanwhile, and tells if there was any.
    """
    size, directions = size_for(inquiry, settings), inquiry.journal.log.directions
    heeded = len(directions)
    with inquiry.journal.stage("rank", "Choosing the evidence"):
        material = _gather(inquiry, size)
    if material is None:
        return False
    writer = Writer(inquiry)
    content = Content(disagreements=material.disagreements)
    for row in material.rows:
        cells = tuple(Statement.quoting(pick.note) for pick in row.picks)
        content.table.append(Section(row.heading, cells))
    for theme in material.themes:
        _write_theme(inquiry, writer, theme, content)
    findings = [headline.statement for headline in content.headlines]
    summary = writer.write(material.answer, findings)
    content.summary = list(labelled(summary.statements, None))
    quoted = writer.verifier.quote([pick.note for pick in material.related])
    content.related = under_their_headings(quoted)
    while was_directed():
        said = [Note(s.passage, s.quote, 0) for each in content.statements for s in each.supports]
        for theme in _asides(inquiry, size, said, [d.cover for d in directions[heeded:]]):
            _write_theme(inquiry, writer, theme, content)
        heeded = len(directions)
    content.paper_results = paper_results(inquiry, content)
    translate(inquiry, content)
    inquiry.note_missing_models()
    finish_report(inquiry, content)
    return True


def _write_theme(inquiry: Inquiry, writer: Writer, theme: Theme, content: Content) -> None:
    section = writer.write(theme)
    if not theme.is_fixed:  # What the user asked for stays together, under its own heading.
        with inquiry.journal.stage("check"):
            headline, section = take_headline(inquiry, section, theme)
        content.headlines += [headline] if headline else []
    if statements := labelled(section.statements, section.heading):
        content.sections.append(replace(section, statements=statements))


def _added_subjects(log: ResearchLog) -> list[str]:
    """What the user asked for in directions, and the first queries that they put into the plan."""
    covers = [direction.cover for direction in log.directions if direction.cover]
    typed = [q.text for record in log.rounds[:1] for q in record.questions if q.kind == "user"]
    own = [text for text in typed if not any(coverage(cover, text) == 1 for cover in covers)]
    return [*own[:_MOST_OWN_QUERIES], *covers]


def _asides(inquiry: Inquiry, size: Size, taken: list[Note], subjects: list[str]) -> list[Theme]:
    """A section for each subject that the user added. Their notes join those `taken`."""
    themes = []
    for subject in dict.fromkeys(filter(None, subjects)):
        picks = notes_on(inquiry, subject, min(ASIDE_WORDS, size.body // 3), taken)
        taken += [pick.note for pick in picks]
        themes += [Theme(heading_for(subject), tuple(picks), is_fixed=True)] if picks else []
    return themes


def _gather(inquiry: Inquiry, size: Size) -> _Material | None:
    topic = inquiry.topic
    passages = best_passages(inquiry, limit=max(30, size.body // 20))
    picks = candidates(inquiry, passages, notes_in if topic.is_lookup else excerpts_in)
    picks = [
        p for p in picks if not inquiry.avoids(f"{p.note.passage.context} {p.note.text}")
    ] or picks
    if not picks:
        return None
    disagreements = find_disagreements(
        [scored.passage for scored in passages], inquiry.library, inquiry.parts.small, topic.text
    )
    if topic.is_lookup:  # Other pages of a look-up are about namesakes and neighbours.
        urls = {scored.passage.url for scored in passages}
        disagreements = [d for d in disagreements if d.second.passage.url in urls]
    # A disputed sentence is shown beside its rival, and never alone as a fact.
    taken = [note for d in disagreements for note in (d.first, d.second)]
    picks = [pick for pick in picks if not any(map(pick.note.overlaps, taken))] or picks
    # The table needs particular notes, so it chooses right after the answer's opening.
    rows = comparison_rows(
        inquiry, passages, [*taken, *(p.note for p in answering(inquiry, picks, 0))]
    )
    cells = [pick for row in rows for pick in row.picks]
    picks = [pick for pick in picks if not any(pick.note.overlaps(cell.note) for cell in cells)]
    answer = answering(inquiry, picks, size.summary)
    taken += [pick.note for pick in (*answer, *cells)]
    asides = _asides(inquiry, size, taken, _added_subjects(inquiry.journal.log))
    spent = sum(pick.size for pick in (*cells, *(p for theme in asides for p in theme.picks)))
    body = choose(inquiry, picks, size.body - spent // 2, taken)
    themes, strays = outline(inquiry, body, size.sections)
    taken += [pick.note for theme in themes for pick in theme.picks]
    main = {pick.note.passage.url for theme in themes for pick in theme.picks}
    strays = [p for p in strays if p.note.passage.url in main or stands_alone(inquiry, p)]
    taken += [pick.note for pick in strays]
    wanted = min(size.sources - len({note.passage.url for note in taken}), _MOST_RELATED)
    return _Material(
        answer=Theme("Executive summary", tuple(answer)),
        rows=rows,
        themes=[*themes, *asides],
        related=[*strays, *from_other_pages(inquiry, picks, taken, max(wanted, 0))],
        disagreements=disagreements,
    )
