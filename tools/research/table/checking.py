"""Give a cell's value its verdict."""

from collections.abc import Sequence
from dataclasses import replace

from tools.evidence.checker.check import Checker, Support
from tools.records.claim import Claim
from tools.records.log import Removal
from tools.records.source import Passage
from tools.research.steps.desk import Desk
from tools.research.write.quoting import quote_in


def verdict_on(
    desk: Desk,
    option: str,
    column: str,
    value: str,
    quotes: Sequence[str],
    passages: Sequence[Passage],
    is_judge: bool,
) -> Claim | Removal:
    """The claim for a value."""
    supports: list[Support] = list(filter(None, (quote_in(quote, passages) for quote in quotes)))
    given = [replace(s.passage, text=s.quote) for s in supports]
    check = Checker(desk.parts.small).check(f"{option}, {column}: {value}", given, topic=column)
    citations = list(map(desk.bank.citation, supports))
    holds = supports and (check.verdict == "supported" or (is_judge and not check.is_final))
    return Claim(text=value, verdict="supported" if holds else "unconfirmed", citations=citations)
