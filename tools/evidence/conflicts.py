"""Find sentences in which two publishers disagree on a figure or a conclusion."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tools.evidence.checker.tokens import keys, tokens
from tools.evidence.library import Library
from tools.evidence.notes import Note, sentences_in
from tools.evidence.rank import Ranker
from tools.evidence.studies import role_of
from tools.models.small import SmallModels
from tools.records.source import Passage
from utils.words import overlap, terms

_MOST_PAIRS = 12
_MOST_SHOWN = 4
_LABELS = frozenset({"section", "chapter", "table", "figur", "step", "page"})


@dataclass(frozen=True)
class Disagreement:
    """Two sentences about one thing that cannot both be current and right."""

    first: Note
    second: Note
    on_figure: bool


def find_disagreements(
    passages: Sequence[Passage], library: Library, models: SmallModels, topic: str
) -> list[Disagreement]:
    """Disagreements between these passages and anything else that was read."""
    names = library.names_among(topic)
    pairs = sorted(_candidates(passages, library, names), key=lambda pair: -pair[0])
    unique = {frozenset((d.first, d.second)): d for _, d in pairs}
    found: list[Disagreement] = []
    for pair in list(unique.values())[:_MOST_PAIRS]:
        shown = {note.text for d in found for note in (d.first, d.second)}
        if not shown & {pair.first.text, pair.second.text} and _confirmed(pair, models):
            found.append(pair)
    return found[:_MOST_SHOWN]


def _candidates(
    passages: Sequence[Passage], library: Library, names: Sequence[str]
) -> Iterator[tuple[float, Disagreement]]:
    for passage in passages:
        for note in _statements(passage):
            own = _subject_words(note)
            if len(own) < 3 or not _is_general(note, library):
                continue
            for other in library.search(f"{_heading(note)} {note.text}", 8, 2, reprints=True):
                if library.independent([other.url, passage.url]) == 1:
                    continue
                # Two products may each have their own limit without anybody being wrong.
                if any(
                    library.is_about(passage.url, n) != library.is_about(other.url, n)
                    for n in names
                ):
                    continue
                for rival in (r for r in _statements(other) if _is_general(r, library)):
                    theirs = _subject_words(rival)
                    shared = len(own & theirs) / max(min(len(own), len(theirs)), 4)
                    on_figure = _figures_differ(note, rival)
                    denies = _denies(note.text) != _denies(rival.text)
                    denies &= overlap(note.text, rival.text) >= 0.5
                    if shared >= (0.5 if on_figure else 0.7 if denies else 2) and _same_names(
                        note, rival, library
                    ):
                        yield shared + on_figure, Disagreement(note, rival, on_figure)


def _statements(passage: Passage) -> list[Note]:
    """Its sentences, and its rows that give one figure a name, as in "Default: 5"."""
    rows = re.finditer(r"(?m)^[^\t\n\d]{3,30}\t[^\t\n\d]{0,40}\d[\d.,]*$", passage.text)
    return [*sentences_in(passage), *(Note(passage, row[0], row.start()) for row in rows)]


def _is_general(note: Note, library: Library) -> bool:
    """Two studies have their own patients and figures. Only their conclusions can clash."""
    return not library.entries[note.passage.url].is_study or role_of(note) == "conclusion"


def _confirmed(pair: Disagreement, models: SmallModels) -> bool:
    a, b = (f"{_heading(note)}: {note.text}" for note in (pair.first, pair.second))
    likeness = Ranker(models).likeness([a, b])[0][1]
    if likeness < (0.55 if pair.on_figure else 0.75):
        return False
    readings = models.entailment([(a, pair.second.text), (b, pair.first.text)])
    if readings is None:
        return pair.on_figure and likeness >= 0.75
    denials = [reading.contradicted for reading in readings]
    return max(denials) >= 0.7 if pair.on_figure else min(denials) >= 0.9


def _heading(note: Note) -> str:
    return note.passage.headings[-1] if note.passage.headings else note.passage.title


def _subject_words(note: Note) -> set[str]:
    return {key for key in keys(f"{_heading(note)} {note.text}") if not key[0].isdigit()}


def _figures(text: str) -> dict[str, set[str]]:
    """A sentence's numbers by unit. Years have their own, and "section 4" is no figure."""
    row = tokens(text)
    figures: dict[str, set[str]] = {}
    for i, token in enumerate(row):
        is_label = (i > 0 and row[i - 1].key in _LABELS) or token.key.count(".") > 1
        is_label |= i > 0 and row[i - 1].key == "version" and "." in token.text
        if token.kind == "number" and not is_label and token.text.lower() != "one":
            is_year = len(token.text) == 4 and token.text[:2] in ("18", "19", "20")
            unit = token.unit or ("year" if is_year and token.text != "2000" else "")
            figures.setdefault(unit, set()).add(token.key)
    return figures


def _figures_differ(first: Note, second: Note) -> bool:
    ours, theirs = _figures(first.text), _figures(second.text)
    if "\t" in first.text + second.text and len(ours) == len(theirs) == 1:
        return not set.intersection(*ours.values(), *theirs.values())  # A row omits its unit.
    if len(ours) > 1 or len(theirs) > 1:
        ours.pop("year", None)  # Beside another figure, a year only says when it held.
    return any(unit in theirs and not values & theirs[unit] for unit, values in ours.items())


def _denies(text: str) -> bool:
    return any(token.kind == "negation" for token in tokens(text))


def _same_names(first: Note, second: Note, library: Library) -> bool:
    """Whether one of the two names nothing that the other's passage lacks."""

    def known_to(note: Note, other: Note) -> bool:
        said = set(terms(other.passage.with_context))
        named = [token.text for token in tokens(note.text) if token.kind == "name"]
        return all(
            set(terms(name)) <= said or library.is_about(other.passage.url, name) for name in named
        )

    return known_to(first, second) or known_to(second, first)
