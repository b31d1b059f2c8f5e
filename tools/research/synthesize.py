"""From a library of evidence to a finished report."""

from dataclasses import dataclass, replace

from tools.definitions import Length
from tools.evidence.conflicts import Disagreement, find_disagreements
from tools.evidence.notes import excerpts_in, notes_in
from tools.research.comparison import comparison_rows
from tools.research.headlines import take_headline
from tools.research.hops import MOST_PAGES
from tools.research.inquiry import Inquiry
from tools.research.labels import labelled, under_its_heading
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
from tools.research.statement import Content, Section, Statement
from tools.research.translate import translate
from tools.research.write import Writer


@dataclass(frozen=True)
class Size:
    """The words of evidence for the summary and the body, and the sections and sources aimed at."""

    summary: int
    body: int
    sections: int
    sources: int


SIZES: dict[Length, Size] = {
    "brief": Size(80, 240, 3, 0),
    "standard": Size(110, 820, 6, 10),
    "long": Size(150, 1700, 11, 20),
}
_ONE_ROUND = Size(80, 400, 4, 7)
_ONE_FACT = Size(60, 120, 2, MOST_PAGES)
_MOST_RELATED = 8
_FAST, _SLOW = 30, 4  # tokens a second


@dataclass(frozen=True)
class _Material:
    """The notes for each part of the report. No note stands in two."""

    answer: Theme
    rows: list[Theme]
    themes: list[Theme]
    related: list[Pick]
    disagreements: list[Disagreement]


def synthesize(inquiry: Inquiry, settings: RunSettings) -> bool:
    """Write the report into the log. False if nothing that was read is fit to write from."""
    with inquiry.journal.stage("rank", "Choosing the evidence"):
        material = _gather(inquiry, _size(inquiry, settings))
    if material is None:
        return False
    writer = Writer(inquiry)
    content = Content(disagreements=material.disagreements)
    for row in material.rows:
        cells = tuple(Statement.quoting(pick.note) for pick in row.picks)
        content.table.append(Section(row.heading, cells))
    for theme in material.themes:
        section = writer.write(theme)
        with inquiry.journal.stage("check"):
            headline, section = take_headline(inquiry, section, theme)
        content.headlines += [headline] if headline else []
        if statements := labelled(section.statements, section.heading):
            content.sections.append(replace(section, statements=statements))
    findings = [headline.statement for headline in content.headlines]
    summary = writer.write(material.answer, findings)
    content.summary = list(labelled(summary.statements, None))
    quoted = writer.verifier.quote([pick.note for pick in material.related])
    content.related = [under_its_heading(statement) for statement in quoted]
    content.paper_results = paper_results(inquiry, content)
    translate(inquiry, content)
    inquiry.note_missing_models()
    finish_report(inquiry, content)
    return True


def _gather(inquiry: Inquiry, size: Size) -> _Material | None:
    topic = inquiry.topic
    passages = best_passages(inquiry, limit=max(30, size.body // 20))
    picks = candidates(inquiry, passages, notes_in if topic.is_lookup else excerpts_in)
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
    body = choose(inquiry, picks, size.body - sum(pick.size for pick in cells) // 2, taken)
    themes, strays = outline(inquiry, body, size.sections)
    taken += [pick.note for theme in themes for pick in theme.picks]
    main = {pick.note.passage.url for theme in themes for pick in theme.picks}
    strays = [p for p in strays if p.note.passage.url in main or stands_alone(inquiry, p)]
    taken += [pick.note for pick in strays]
    wanted = min(size.sources - len({note.passage.url for note in taken}), _MOST_RELATED)
    return _Material(
        answer=Theme("Executive summary", tuple(answer)),
        rows=rows,
        themes=themes,
        related=[*strays, *from_other_pages(inquiry, picks, taken, max(wanted, 0))],
        disagreements=disagreements,
    )


def _size(inquiry: Inquiry, settings: RunSettings) -> Size:
    """The length asked for, else what suits the question and the model's window and speed."""
    model = inquiry.model
    if settings.length:
        return SIZES[settings.length]
    if inquiry.topic.is_lookup:
        return _ONE_FACT
    speed = model.speed if model and model.speed else None
    is_fast = bool(model and speed and speed >= _FAST and model.window >= 8192)
    if settings.depth == 1 or settings.mode == "speed" or (speed and speed < _SLOW):
        return SIZES["standard"] if is_fast or model is None else _ONE_ROUND
    return SIZES["long" if is_fast else "standard"]
