"""Key findings: each theme's main statement, who else says so, and how far to trust it."""

from dataclasses import replace
from datetime import date

from tools.evidence.notes import leans_back
from tools.evidence.quality import is_primary
from tools.records.claim import Confidence
from tools.research.inquiry import Inquiry
from tools.research.statement import Headline, Section, Statement
from utils.text import counted
from utils.words import coverage

_DATED_AFTER = 8  # years
_LEVELS: tuple[Confidence, ...] = ("low", "medium", "high")


def take_headline(inquiry: Inquiry, section: Section) -> tuple[Headline | None, Section]:
    """A section's key finding, and the section without it, since nothing is said twice."""
    statements = section.statements
    free = [
        i
        for i, statement in enumerate(statements)
        if statement.verdict == "supported"
        and not any(leans_back(s.text) for s in statements[i : i + 2])
    ]
    if not free:
        return None, section
    about = f"{inquiry.topic.query} {section.heading}"
    fit = inquiry.ranker.similarity(about, [statements[i].text for i in free])
    _, place = max(zip(fit, free, strict=True), key=lambda pair: pair[0] - 0.01 * pair[1])
    statement = corroborated(inquiry, statements[place])
    rest = statements[:place] + statements[place + 1 :]
    return _rated(inquiry, section.heading, statement), replace(section, statements=rest)


def corroborated(inquiry: Inquiry, statement: Statement) -> Statement:
    """The statement with the support of other sources that say the same."""
    others = [
        p for p in inquiry.library.search(statement.text, 6, 1) if p.url not in statement.urls
    ]
    supports = list(statement.supports)
    for passage in [p for p in others if coverage(statement.text, p.with_context) >= 0.6][:3]:
        inquiry.control.check()
        check = inquiry.checker.check(statement.text, [passage])
        if check.verdict == "supported":
            supports += check.supports
    return replace(statement, supports=tuple(supports))


def _rated(inquiry: Inquiry, theme: str, statement: Statement) -> Headline:
    sources = [inquiry.library.source(url) for url in statement.urls]
    independent = inquiry.library.independent(statement.urls)
    primary = any(is_primary(source) and source.read_as != "snippet" for source in sources)
    years = [source.year for source in sources if source.year]
    dated = len(years) == len(sources) and date.today().year - max(years) > _DATED_AFTER
    level = min(independent - 1, 2) + (primary or (independent == 1 and len(sources) > 1)) - dated
    basis = [counted(independent, "independent source") if independent > 1 else "one source"]
    if len(sources) > independent:
        basis.append(counted(len(sources), "page"))
    if primary:
        basis.append("primary")
    if dated:
        basis.append(f"from {max(years)}")
    return Headline(theme, statement, _LEVELS[min(max(level, 0), 2)], ", ".join(basis), independent)
