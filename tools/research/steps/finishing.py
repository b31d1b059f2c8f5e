"""Enter the report in the log, or say why there is none."""

from collections import Counter
from collections.abc import Sequence

from tools.evidence.checker.check import Checker
from tools.records.brief import Brief
from tools.records.log import ENDED_ON_REQUEST, Counts, ResearchLog
from tools.records.markdown import Markdown
from tools.records.private_paths import without_paths
from tools.records.report import References
from tools.research.draft import Part
from tools.research.gather.collect import why_nothing_was_read
from tools.research.report import tables
from tools.research.report.assemble import assemble
from tools.research.report.confidence import Scales
from tools.research.report.footer import footer
from tools.research.report.limitations import Circumstances
from tools.research.report.notice import UNNAMED, notice
from tools.research.settings import RunSettings
from tools.research.steps.desk import Desk
from utils.text import counted

DRAWN = ("notice", "analysis", "limitations", "references", "methods")


def with_papers(desk: Desk, brief: Brief, parts: Sequence[Part]) -> list[Part]:
    """The parts, with the table of papers where there are any."""
    with desk.journal.stage("write", "Laying out the report"):
        papers, desk.journal.log.papers = tables.papers(brief.main.text, parts, desk.bank)
    return [*parts, papers]


def take_over(log: ResearchLog, earlier: ResearchLog) -> dict[int, Part]:
    """Begin a version: enter what still holds of the one before, and give its parts by place.

    Sections that code draws anew are left out.
    """
    own = [f for f in log.failures if f not in earlier.failures and f.stage != "write"]
    log.failures = [*(f for f in earlier.failures if f.stage != "save"), *own]
    log.outline, log.conflicts, log.papers = earlier.outline, earlier.conflicts, earlier.papers
    log.removed = list(earlier.removed)
    if not log.settings["model"]:  # What a model wrote does not become a digest of quotations.
        log.settings |= {name: earlier.settings.get(name) for name in ("model", "no_model")}
    sections = enumerate(earlier.tree.sections if earlier.tree else ())
    return {
        place: Part(section, earlier.claims, earlier.origin)
        for place, section in sections
        if section.role not in DRAWN
    }


def enter_report(
    desk: Desk,
    settings: RunSettings,
    brief: Brief,
    title: str,
    parts: Sequence[Part],
    kept: bool = False,
) -> None:
    """Finish the run with a report of these parts. If `kept`, sources keep their numbers."""
    log = desk.journal.log
    desk.journal.note_missing_models()
    how = _circumstances(desk, settings, brief, parts)
    bank, shown = desk.bank, {conflict.about for conflict in log.conflicts}
    for source in bank.library.sources:
        source.genre = bank.genre(source.url)
    disputes = [each for each in bank.weighing.disputes if each.about in shown or each.supersedes]
    scales = Scales(bank, disputes, desk.today.year if brief.timely else None)
    done = assemble(title, brief, parts, scales, how, kept)
    log.claims, log.sources, log.key_findings = done.claims, done.sources, done.key_findings
    for finding in log.findings:
        finding.sources = [done.numbers[n] for n in finding.sources]
    log.papers = [row.model_copy(update={"source": done.numbers[row.source]}) for row in log.papers]
    log.conflicts = [conflict.model_copy(deep=True) for conflict in log.conflicts]
    for conflict in log.conflicts:
        conflict.sides = [
            side.model_copy(update={"source": done.numbers[side.source]}) for side in conflict.sides
        ]
    verdicts = Counter(claim.verdict for claim in log.claims)
    log.counts = Counts.model_validate({**verdicts, "removed": len(log.removed)})
    blocks = (block for section in done.report.sections for block in section.blocks)
    cited = sum(len(block.sources) for block in blocks if isinstance(block, References))
    desk.journal.tick()
    log.tree = done.report.model_copy(update={"footer": footer(log, cited)})
    log.report = Markdown(log.claims, log.sources, brief.language).report(log.tree)
    discreet = without_paths(log)
    log.tree, log.report = discreet.tree, discreet.report
    log.status, log.stop_reason = "complete", log.search_ended
    log.lost_model = desk.models.lost_writer


def end_without_report(desk: Desk) -> None:
    """Tell a search that found nothing from one that could not be made."""
    log = desk.journal.log
    files = {failure.target for failure in desk.parts.files.failures}
    others = [failure for failure in log.failures if failure.target not in files]
    if not log.sources and (reason := why_nothing_was_read(log.searches, log.web, others)):
        log.status, log.stop_reason = "failed", f"{reason} No report was written."
        return
    searched = counted(len(log.queries), "search", "searches")
    log.status = "no_evidence"
    log.stop_reason = (
        f"No evidence was found in {searched} and {counted(len(log.sources), 'source')}, "
        f"so no report was written. {notice(log.web, ()) or 'Try other words.'}"
    )
    if files:
        log.stop_reason += f" Not read, or only in part: {counted(len(files), 'file')}."
    if retracted := sum(source.retracted for source in log.sources):
        log.stop_reason += f" Not used because retracted: {counted(retracted, 'paper')}."


def _circumstances(
    desk: Desk, settings: RunSettings, brief: Brief, parts: Sequence[Part]
) -> Circumstances:
    log, profile = desk.journal.log, desk.parts.profiles.get(brief.profile)
    own = " ".join(c.original or c.text for part in parts for c in part.said if not c.quoted)
    remarks = [
        "The search was ended early on request, so evidence may be missing."
        if desk.control.writing_now or log.search_ended.startswith(ENDED_ON_REQUEST)
        else None,
        "Private details were kept out of the searches."
        if any(search.sent for search in log.searches)
        else None,
        Checker(desk.parts.small).limits(own) if own else None,
    ]
    is_edit = log.revision and log.revision.kind != "update"
    is_unnamed = brief.own and desk.parts.use_web and not any(map(brief.is_sent, log.queries))
    return Circumstances(
        unsearched=UNNAMED.format(brief.own) if is_unnamed else "",
        date=(is_edit and log.settings.get("searched_on")) or log.timestamp[:10],
        use_web=desk.parts.use_web and not is_unnamed,
        scope=settings.scope,
        searches=log.searches,
        web=log.web,
        links=len(log.citation_edges),
        failures=log.failures,
        covers=profile.covers if profile and not brief.by_model else (),
        caveats=log.outline.caveats if log.outline else (),
        remarks=list(filter(None, remarks)),
    )
