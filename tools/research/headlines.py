"""Key findings: each theme's main statement, who else says so, and how far to trust it."""

from dataclasses import replace

from tools.evidence.headings import heading_of
from tools.evidence.notes import leans_back
from tools.evidence.quality import is_dated
from tools.records.claim import Confidence
from tools.research.inquiry import Inquiry
from tools.research.labels import labelled
from tools.research.outline import Theme
from tools.research.statement import Headline, Section, Statement
from utils.sentences import split_sentences
from utils.text import counted
from utils.words import coverage

_CLEARLY = 0.8
_LEVELS: tuple[Confidence, ...] = ("low", "medium", "high")


def take_headline(
    inquiry: Inquiry, section: Section, theme: Theme
) -> tuple[Headline | None, Section]:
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
    texts = [statements[i].text for i in free]
    fit = dict(zip(free, inquiry.ranker.similarity(section.heading, texts), strict=True))

    headings = [heading_of(pick.note.passage) for pick in theme.picks]

    def weight(i: int) -> float:
        text = statements[i].text
        source = max(theme.picks, key=lambda pick: coverage(text, pick.note.text))
        # A note's first sentence makes its point, and the later ones qualify it.
        leads = coverage(split_sentences(source.note.text)[0], text)
        size = len(text.split())
        # A section should not lose the only words on what its heading names.
        own = heading_of(source.note.passage)
        is_sole = own == section.heading and headings.count(own) == 1
        unwieldy = 0.003 * max(size - 35, 2 * (14 - size), 0)
        after = statements[i + 1 : i + 2]
        is_whole = statements[i].opens_note and all(s.opens_note for s in after)
        return (
            source.score
            + 0.2 * (fit[i] + source.directness)
            + 0.1 * leads
            + 0.15 * (is_whole - is_sole)
            - unwieldy
        )

    place = max(free, key=weight)
    (statement,) = labelled([corroborated(inquiry, statements[place])], section.heading)
    rest = [*statements[:place], *statements[place + 1 :]]
    if statement.opens_note and place < len(rest):  # What is left of a note now opens it.
        rest[place] = replace(rest[place], opens_note=True)
    return _rated(inquiry, section.heading, statement), replace(section, statements=tuple(rest))


def corroborated(inquiry: Inquiry, statement: Statement) -> Statement:
    """The statement with the support of other sources that say the same."""
    others = [
        p for p in inquiry.library.search(statement.text, 6, 1) if p.url not in statement.urls
    ]
    supports = list(statement.supports)
    for passage in [p for p in others if coverage(statement.text, p.with_context) >= 0.6][:3]:
        inquiry.control.check()
        check = inquiry.checker.check(statement.text, [passage])
        # Nothing is lost by leaving a second source out, so it has to be a clear case.
        if check.verdict == "supported" and check.score >= _CLEARLY:
            supports += check.supports
    return replace(statement, supports=tuple(supports))


def _rated(inquiry: Inquiry, theme: str, statement: Statement) -> Headline:
    sources = [inquiry.library.source(url) for url in statement.urls]
    independent = inquiry.library.independent(statement.urls)
    primary = any(inquiry.library.is_primary(s.url) and s.read_as != "snippet" for s in sources)
    years = [source.year for source in sources if source.year]
    dated = all(map(is_dated, sources))
    level = min(independent - 1, 2) + (primary or (independent == 1 and len(sources) > 1)) - dated
    basis = [counted(independent, "independent source") if independent > 1 else "one source"]
    if len(sources) > independent:
        basis.append(counted(len(sources), "page"))
    if primary:
        basis.append("primary")
    if dated:
        basis.append(f"from {max(years)}")
    return Headline(theme, statement, _LEVELS[min(max(level, 0), 2)], ", ".join(basis), independent)
