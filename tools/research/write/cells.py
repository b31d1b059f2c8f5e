"""Tell which passages speak of a table cell's row, or of the user's own work.

A source names its subject once and then goes on without it. An entailment model cannot see that
far back, and reads past a name in the wrong place, so code decides whose a passage is.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from tools.evidence.checker.anchors import has
from tools.evidence.checker.check import Checker
from tools.evidence.checker.tokens import tokens
from tools.evidence.library import Entry
from tools.evidence.names import mentions
from tools.records.source import Passage, Source
from tools.research.bank import Bank
from tools.research.write.prose import Written
from utils.words import coverage, overlap, words

SWAPPED = "figures may be swapped"
_SAME_TITLE = 0.7


def on_its_subject(
    cell: Written, given: Sequence[Passage], bank: Bank, checker: Checker
) -> tuple[Written, list[Passage]]:
    """A cell and its passages as they are checked, in the same order.

    Those on its row get the row's name as a heading, and those on another row lose their text.
    What any sentence says of the user's own work, only their files can back.
    """
    is_ours = mentions(cell.row or cell.text, bank.own)
    if (is_ours and not cell.own) or any(mentions(row, bank.own) for row in cell.rows):
        given = [p if bank.is_own(p.url) == is_ours else replace(p, text="") for p in given]
    if not cell.row:
        return cell, list(given)
    library = bank.library
    cited = [p for n, p in enumerate(given, 1) if n in cell.cited] or given
    if own := {p.url for p in cited if _is_called(library.source(p.url), cell.row)}:
        # Whatever a paper says is of its row, and a long title would drown the cell.
        bare = replace(cell, frame=cell.frame.removeprefix(f"{cell.row}, "))
        return bare, [p if p.url in own else replace(p, text="") for p in given]
    names = {r: set(words(" ".join(library.names_among(r)))) for r in (cell.row, *cell.rows)}
    telling = {r: names[r].difference(*(names[o] for o in names if o != r)) for r in names}
    # Such a passage shows that a maker's name and its product's belong together.
    in_full = [p for p in given if names[cell.row] <= set(words(p.with_context))]

    def named(*texts: str) -> set[str]:
        text = " ".join(texts)
        said = set(words(text))
        plain = {row for row in names if cell.is_subject and coverage(row, text) == 1}
        return plain | {row for row in names if telling[row] & said}

    def seen(passage: Passage) -> Passage:
        rows = _rows_of(passage, library.entries[passage.url], list(names), named)
        if cell.row not in rows:
            return replace(passage, text="") if rows else passage
        whole = [passage, *library.entries[passage.url].passages, *in_full]
        if checker.unheard_of(cell.row, whole):
            return passage
        return replace(passage, lead="\n".join(filter(None, (cell.row, passage.lead))))

    # A row such as "Cost" is a criterion, which a passage can speak of in any words.
    is_known = cell.is_subject or telling[cell.row]
    return cell, list(map(seen, given) if is_known else given)


def swapped(sentence: str, cited: Sequence[Passage], bank: Bank) -> str:
    """The doubt about a sentence with figures of both sides, if it gives the user's work theirs.

    That is the figure nearest to the work's name, in the same part of the sentence if it has one.
    """
    if not mentions(sentence, bank.own):
        return ""
    ours, theirs = (
        [tokens(p.with_context) for p in cited if bank.is_own(p.url) is side]
        for side in (True, False)
    )
    before, _, after = sentence.lower().partition(bank.own.lower())
    left, right = re.split("[,;:] ", before)[-1], re.split("[,;:] ", after)[0]
    figures = sorted(
        (far >= len(tokens(near)), far, token.text, has(ours, token))
        for row, near in ((tokens(before)[::-1], left), (tokens(after), right))
        for far, token in enumerate(row)
        if token.kind == "number" and not token.is_year and has(ours, token) != has(theirs, token)
    )
    own = [text for *_, text, is_ours in figures if is_ours]
    if not own or figures[0][3]:
        return ""
    return f"{SWAPPED}: {own[0]} is from {bank.own}, and {figures[0][2]} is not"


def _rows_of(
    passage: Passage, entry: Entry, rows: Sequence[str], named: Callable[..., set[str]]
) -> set[str]:
    """The rows that a passage names, or its title alone, or else the nearest passage before it."""
    titled = {row for row in rows if _is_called(entry.source, row)} or named(entry.source.title)
    own = named(*passage.headings, passage.lead, passage.text)
    if own or len(titled) == 1:
        return own | titled if len(titled) == 1 else own
    nearest = sorted(
        entry.passages,
        key=lambda p: (p.position > passage.position, abs(p.position - passage.position)),
    )
    return next(filter(None, (named(*p.headings, p.text) for p in nearest)), titled)


def _is_called(source: Source, row: str) -> bool:
    """Whether a row's name is that of a paper or a file: its title, or its author and year."""
    if source.kind not in ("paper", "file"):
        return False
    authors, said = set(words(" ".join(source.authors))), words(row)
    capitals = {word for part in row.split() if part[0].isupper() for word in words(part)}
    figures = {word for word in said if word[0].isdigit()}
    by_author = bool(capitals) and capitals <= authors and figures <= {str(source.year)}
    is_titled = overlap(row, source.title) >= _SAME_TITLE and figures <= set(words(source.title))
    return by_author or is_titled
