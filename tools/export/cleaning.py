"""A log that holds only what the report's reader is meant to see."""

from collections.abc import Iterable, Iterator
from itertools import chain, takewhile

from tools.records import report as tree
from tools.records.claim import Citation, Claim
from tools.records.frame import frame_for
from tools.records.log import ResearchLog
from tools.records.markdown import Markdown
from tools.records.pruning import pruned
from utils.errors import UsageError
from utils.text import shorten


def cleaned(log: ResearchLog) -> tuple[ResearchLog, list[str]]:
    """The log with its sources numbered anew, and a warning for each sentence that it has lost.

    It is built up, not cut down, so that no other field can carry what was left out.
    Raises UsageError if nothing is left.
    """
    sections = list(_sections(log))
    spans = list(tree.spans_in(block for section in sections for block in section.blocks))
    kept = list(dict.fromkeys(span.claim for span in spans if isinstance(span, tree.Sentence)))
    if not log.tree or (log.claims and not kept):
        raise UsageError(f"{log.id} has no confirmed sentence, so a clean copy would be empty.")
    cited = dict.fromkeys(tree.sources_in(spans, log.claims))
    numbers = {old: new for new, old in enumerate(cited, 1)}

    def moved(citations: list[Citation]) -> list[Citation]:
        return [each.model_copy(update={"source": numbers[each.source]}) for each in citations]

    def renumbered(span: tree.Span) -> tree.Span:
        match span:
            case tree.Sentence():
                return tree.Sentence(claim=kept.index(span.claim), code=span.code)
            case tree.Cite():
                return tree.Cite(source=numbers[span.source])
        return span

    def finished(section: tree.Section) -> tree.Section:
        listed = tree.References(sources=tuple(numbers.values()))
        blocks = tuple(listed if isinstance(b, tree.References) else b for b in section.blocks)
        return tree.with_spans(section.model_copy(update={"blocks": blocks}), renumbered)

    read = {source.n: source for source in log.sources}
    own = {"snippet": None, "reprint_of": None, "provider": None, "round": None}
    sources = [read[old].model_copy(update={"n": new, **own}) for old, new in numbers.items()]
    said = (log.claims[index] for index in kept)
    claims = [claim.model_copy(update={"citations": moved(claim.citations)}) for claim in said]
    gone = [claim for index, claim in enumerate(log.claims) if index not in kept]
    report = log.tree.model_copy(update={"sections": tuple(map(finished, sections)), "footer": ()})
    copy = ResearchLog(
        id=log.id,
        topic=report.title or log.topic,
        timestamp=log.timestamp,
        status=log.status,
        report=Markdown(claims, sources, report.language, is_clean=True).report(report),
        tree=report,
        sources=sources,
        claims=claims,
        key_findings=[
            finding.model_copy(update={"sources": [numbers[n] for n in finding.sources]})
            for finding in log.key_findings
            if numbers.keys() >= set(finding.sources)
            and all(claim.text not in finding.text for claim in gone if not _holds(claim))
        ],
        conflicts=[
            conflict.model_copy(update={"sides": moved(conflict.sides)})
            for conflict in log.conflicts
            if all(side.source in numbers for side in conflict.sides)
        ],
    )
    return copy, [
        f"Left out {'with an unconfirmed sentence' if _holds(claim) else 'as not confirmed'}: "
        f"“{shorten(claim.text, 300)}”"
        for claim in gone
    ]


def _sections(log: ResearchLog) -> Iterator[tree.Section]:
    # The trees of earlier releases mark no remarks. Their logs still name some.
    endings = (log.stop_reason, *(f": {each.reason.rstrip('.')}." for each in log.failures))

    def is_gone(span: tree.Span) -> bool:
        if isinstance(span, tree.Sentence):
            return not _holds(log.claims[span.claim])
        return isinstance(span, tree.Text) and span.text.endswith(tuple(filter(None, endings)))

    def without_remarks(section: tree.Section) -> tree.Section:
        blocks = tuple(tree.with_lines(block, _before_remark) for block in section.blocks)
        if section.role != "disagreements":
            blocks = tuple(_with_doubts_named(b, log, section.role == "evidence") for b in blocks)
        return section.model_copy(update={"blocks": blocks})

    sections = log.tree.sections if log.tree else ()
    left = [pruned(without_remarks(s), is_gone) for s in sections if s.role != "methods"]
    has_themes = any(each.role == "theme" and each.blocks for each in left)
    return (each for each in left if each.blocks or (each.role == "analysis" and has_themes))


def _with_doubts_named(block: tree.Block, log: ResearchLog, keeps_rows: bool) -> tree.Block:
    """A doubted cell says so, since a blank would read as "none". Its value goes."""
    if not (isinstance(block, tree.Table) and log.tree):
        return block
    words = (tree.Text(text=frame_for(log.tree.language).unconfirmed.capitalize(), style="italic"),)

    def is_doubted(spans: Iterable[tree.Span]) -> bool:
        said = [log.claims[span.claim] for span in spans if isinstance(span, tree.Sentence)]
        return bool(said) and not any(map(_holds, said))

    def shown(cell: tree.Line) -> tree.Line:
        if set(cell[1::2]) == {tree.Text(text="; ")}:  # Each value goes with its semicolon.
            kept = (value for value in cell[::2] if not is_doubted([value]))
            return tuple(span for value in kept for span in (cell[1], value))[1:] or words
        return words if is_doubted(cell) else cell

    rows = (row for row in block.rows if keeps_rows or not is_doubted(chain(*row)))
    return tree.Table(header=block.header, rows=tuple(tuple(map(shown, row)) for row in rows))


def _before_remark(line: tree.Line) -> tree.Line:
    return tuple(takewhile(lambda span: not (isinstance(span, tree.Text) and span.remark), line))


def _holds(claim: Claim) -> bool:
    return claim.verdict in ("supported", "inference")
