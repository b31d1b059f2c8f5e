"""Give a quotation the few words that say what it is about, where it does not say so itself."""

import re
from collections.abc import Sequence
from dataclasses import replace

from tools.evidence.headings import entry_of, heading_of, is_telling
from tools.evidence.names import subject_of
from tools.records.source import Passage
from tools.research.statement import Statement
from utils.text import shorten
from utils.words import coverage

_LONGEST = 90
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
            is_detail = len(passage.headings) >= _DEEP
            above = known if known is not None else "" if is_detail else heading_of(passage)
            statement = replace(statement, label=label_for(passage, statement.text, above))
        subject = _subject(passage) if passage else subject
        result.append(statement)
    return tuple(result)


def _subject(passage: Passage) -> str:
    return entry_of(passage) or heading_of(passage)


def under_its_heading(statement: Statement) -> Statement:
    """A quotation that stands in no section, labelled with its source's heading."""
    passage = statement.supports[0].passage
    names = (entry_of(passage), heading_of(passage), subject_of(passage.title))
    label = next((name for name in names if name and is_telling(name)), "")
    return replace(statement, label=shorten(label, _LONGEST))
