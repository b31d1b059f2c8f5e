"""How far its sources carry each key finding."""

from collections.abc import Sequence
from dataclasses import replace

from tools.evidence.library import Library
from tools.evidence.quality import is_dated
from tools.records import report as tree
from tools.records.claim import Claim, Confidence, KeyFinding
from tools.research.draft import Part
from utils.text import counted

_LEVELS: tuple[Confidence, ...] = ("low", "medium", "high")


def rated(findings: Part, library: Library) -> tuple[Part, list[KeyFinding]]:
    """The key findings, each with its rating. Those that have one keep it."""
    entries: list[KeyFinding] = []

    def rate(line: tree.Line) -> tree.Line:
        claims = [findings.claims[s.claim] for s in line if isinstance(s, tree.Sentence)]
        label = next((s.text for s in line if isinstance(s, tree.Text) and s.style == "bold"), "")
        if not any(claim.citations for claim in claims):
            return line
        entries.append(entry := _finding(label.strip().removesuffix(":"), claims, library))
        if any(isinstance(span, tree.Rating) for span in line):
            return line
        rating = tree.Rating(confidence=entry.confidence, basis=entry.basis)
        return (*line, tree.Text(text=" "), rating)

    blocks = tuple(tree.with_lines(block, rate) for block in findings.section.blocks)
    return replace(
        findings, section=findings.section.model_copy(update={"blocks": blocks})
    ), entries


def _finding(theme: str, claims: Sequence[Claim], library: Library) -> KeyFinding:
    numbers = list(dict.fromkeys(c.source for claim in claims for c in claim.citations))
    sources = [library.sources[number - 1] for number in numbers]
    independent = library.independent([source.url for source in sources])
    primary = any(library.is_primary(s.url) and s.read_as != "snippet" for s in sources)
    dated = all(map(is_dated, sources))
    is_inferred = any(claim.verdict != "supported" for claim in claims)
    level = min(independent - 1, 2) + (primary or (independent == 1 and len(sources) > 1))
    basis = [
        counted(independent, "independent source") if independent > 1 else "one source",
        counted(len(sources), "page") if len(sources) > independent else "",
        "primary" if primary else "",
        f"from {max(source.year or 0 for source in sources)}" if dated else "",
        "inferred" if is_inferred else "",
    ]
    return KeyFinding(
        theme=theme,
        text=" ".join(claim.text for claim in claims),
        confidence=_LEVELS[max(min(level, 2) - dated - is_inferred, 0)],
        basis=", ".join(filter(None, basis)),
        sources=numbers,
        independent_sources=independent,
    )
