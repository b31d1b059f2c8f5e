"""Lay checked parts out as a report, with its numbers, limitations and references."""

from collections.abc import Sequence
from dataclasses import dataclass

from tools.records import report as tree
from tools.records.brief import Brief
from tools.records.claim import Claim, KeyFinding
from tools.records.frame import frame_for
from tools.records.source import Source
from tools.research.draft import Part
from tools.research.report.confidence import Scales
from tools.research.report.limitations import Circumstances, limitations, methods
from tools.research.report.notice import notice
from tools.research.report.numbering import Numbering
from tools.research.report.tables import searched


@dataclass(frozen=True)
class Assembled:
    """A report without its footer. `numbers` leads from the order of reading to its numbers."""

    report: tree.Report
    claims: list[Claim]
    sources: list[Source]
    key_findings: list[KeyFinding]
    numbers: dict[int, int]


def assemble(
    title: str,
    brief: Brief,
    parts: Sequence[Part],
    scales: Scales,
    how: Circumstances,
    kept: bool = False,
) -> Assembled:
    """The report of these parts, in their order. If `kept`, sources keep their numbers."""
    library = scales.bank.library
    findings: list[KeyFinding] = []
    ordered = []
    for part in sorted(parts, key=lambda part: part.section.role != "changes"):
        if part.section.role == "findings":
            part, findings = scales.rated(part)
        ordered += [part] if part.section.blocks or part.section.role == "caveats" else []
    numbering = Numbering(library.sources, kept)
    sections = list(map(numbering.section, ordered))
    roles = [section.role for section in sections]
    if "theme" in roles:
        sections.insert(roles.index("theme"), tree.Section(role="analysis", heading=""))
    cited, numbers = numbering.cited, numbering.numbers
    doubts = tuple(limitations(brief, ordered, cited, library, how))
    if warning := how.unsearched or notice(how.web, cited):
        causes = [tree.Text(text=" The limitations give the causes.", remark=True)]
        words = tree.Paragraph(line=(tree.Text(text=warning), *causes * (not how.unsearched)))
        sections.insert(0, tree.Section(role="notice", heading="", blocks=(words,)))
    closing: dict[tree.Role, tuple[tree.Block, ...]] = {
        "limitations": (tree.Items(items=doubts),) if doubts and "caveats" not in roles else (),
        "references": (tree.References(sources=tuple(source.n for source in cited)),),
    }
    if "papers" in roles:
        account = tree.Text(text=methods(brief, library.sources, cited, how))
        closing["methods"] = (tree.Paragraph(line=(account,)), searched(how.searches))
    sections += (tree.Section(role=role, heading="", blocks=b) for role, b in closing.items() if b)
    frame = frame_for(brief.language)._asdict() | {"other": "", "caveats": ""}
    headed = (s if s.heading else s.model_copy(update={"heading": frame[s.role]}) for s in sections)
    for finding in findings:
        finding.sources = [numbers[n] for n in finding.sources]
    report = tree.Report(title=title, language=brief.language, sections=tuple(headed))
    return Assembled(report, numbering.claims, numbering.sources, findings, numbers)
