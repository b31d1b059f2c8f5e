"""Give a quotation the few words that say what it is about, where it does not say so itself."""

import re
from collections.abc import Sequence
from dataclasses import replace

from tools.evidence.headings import entry_of, heading_of, is_telling
from tools.evidence.names import subject_of
from tools.evidence.notes import means_its_page
from tools.records.source import Passage
from tools.research.statement import Statement
from utils.text import shorten
from utils.words import coverage

MIXED = " and related points"  # Ends the heading of a section on several subjects.
_LONGEST = 90
_LONGEST_PAIR = 45
_DEEP = 3  # Under so many headings, a text takes its subject for granted.


def label_for(passage: Passage, text: str, known: str) -> str:
    """The entry or heading that a text stands under, unless it or `known` names that already."""
    if entry := entry_of(passage):
        name = re.escape(entry.rstrip("()").rpartition(".")[2])
        return "" if re.match(rf"(?:\S+ ){{0,3}}\W*{name}\b", text) else entry
    heading = heading_of(passage)
    is_clear = coverage(heading, known) == 1 or coverage(heading, text[:70]) > 0.6
    return "" if is_clear or not is_telling(heading) else shorten(heading, _LONGEST)


def labelled(statements: Sequence[Statement], known: str | None) -> tuple[Statement, ...]:
    """The statements, with a label on each note that turns to another subject.

    `known` is the heading above them. An answer has none, and labels only entries and details.
    """
    result: list[Statement] = []
    subject = None
    for statement in statements:
        passage = statement.supports[0].passage if statement.supports else None
        if passage and statement.opens_note and _subject(passage) != subject:
            is_detail = len(passage.headings) >= _DEEP or means_its_page(statement.text)
            above = known if known is not None else "" if is_detail else heading_of(passage)
            statement = replace(statement, label=label_for(passage, statement.text, above))
        subject = _subject(passage) if passage else subject
        result.append(statement)
    return tuple(result)


def _subject(passage: Passage) -> str:
    return entry_of(passage) or heading_of(passage)


def finding_label(theme: str, label: str, sides: Sequence[str]) -> str:
    """What opens a key finding: its section's heading and its own label, as far as both help."""
    if not label or (len(theme + label) <= _LONGEST_PAIR and not theme.endswith(MIXED)):
        return " – ".join(filter(None, (theme.removesuffix(MIXED), label)))
    side = next((side for side in sides if theme.startswith(f"{side}: ")), "")
    return f"{side}: {label}" if side and coverage(side, label) < 1 else label


def under_their_headings(statements: Sequence[Statement]) -> list[Statement]:
    """Quotations that stand in no section. Those of one heading come together, under one label."""
    groups: dict[tuple[str, str], list[Statement]] = {}
    for statement in statements:
        passage = statement.supports[0].passage
        groups.setdefault((passage.url, _own_heading(passage)), []).append(statement)
    return [
        replace(statement, label="" if place else label, opens_note=not place)
        for (_, label), group in groups.items()
        for place, statement in enumerate(group)
    ]


def _own_heading(passage: Passage) -> str:
    names = (entry_of(passage), heading_of(passage), subject_of(passage.title))
    return shorten(next((name for name in names if name and is_telling(name)), ""), _LONGEST)
