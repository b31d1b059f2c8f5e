"""From a library of evidence to a finished report."""

from dataclasses import dataclass

from tools.definitions import Length
from tools.evidence.conflicts import find_disagreements
from tools.research.headlines import take_headline
from tools.research.inquiry import Inquiry
from tools.research.outline import Theme, comparison_rows, outline
from tools.research.report import finish_report
from tools.research.selection import answering, best_passages, candidates, choose
from tools.research.settings import RunSettings
from tools.research.statement import Content, Section, Statement
from tools.research.write import Writer


@dataclass(frozen=True)
class Size:
    """How many notes go into the summary and the body, and into how many sections."""

    summary: int
    notes: int
    sections: int


SIZES: dict[Length, Size] = {
    "brief": Size(3, 10, 3),
    "standard": Size(4, 36, 6),
    "long": Size(5, 84, 11),
}
_ONE_ROUND = Size(3, 22, 4)
_ONE_FACT = Size(3, 7, 2)
_FAST, _SLOW = 30, 4  # tokens a second


def synthesize(inquiry: Inquiry, settings: RunSettings) -> bool:
    """Write the report into the log. False if nothing that was read is fit to write from."""
    size = _size(inquiry, settings)
    content = Content()
    with inquiry.journal.stage("rank", "Choosing the evidence"):
        passages = best_passages(inquiry, limit=max(30, int(1.3 * size.notes)))
        picks = candidates(inquiry, passages)
        if not picks:
            return False
        content.disagreements = find_disagreements(
            [s.passage for s in passages], inquiry.library, inquiry.parts.small, inquiry.topic.text
        )
        # A disputed sentence is shown beside its rival, and never alone as a fact.
        disputed = [note for d in content.disagreements for note in (d.first, d.second)]
        picks = [p for p in picks if not any(map(p.note.overlaps, disputed))] or picks
        answer = Theme("Executive summary", tuple(answering(inquiry, picks, size.summary)))
        taken = [pick.note for pick in answer.picks]
        rows = comparison_rows(inquiry, [p for p in picks if not any(map(p.note.overlaps, taken))])
        taken += [pick.note for row in rows for pick in row.picks]
        body = choose(inquiry, picks, size.notes - len(rows), taken)
        themes = outline(inquiry, body, size.sections)

    writer = Writer(inquiry)
    for row in rows:
        cells = tuple(Statement.quoting(pick.note) for pick in row.picks)
        content.table.append(Section(row.heading, cells))
    for theme in themes:
        section = writer.section(theme)
        with inquiry.journal.stage("check", f"Weighing “{section.heading}”"):
            headline, section = take_headline(inquiry, section)
        content.headlines += [headline] if headline else []
        content.sections += [section] if section.statements else []
    findings = [headline.statement for headline in content.headlines]
    content.summary = list(writer.summary(answer, findings).statements)
    inquiry.note_missing_models()
    finish_report(inquiry, content)
    return True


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
