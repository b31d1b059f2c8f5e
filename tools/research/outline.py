"""The report's outline, grown from the evidence, so that no section is without any."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from tools.evidence.names import subject_of
from tools.research.inquiry import Inquiry
from tools.research.leads import heading_of, is_telling
from tools.research.selection import Pick
from utils.text import shorten
from utils.words import coverage

_FEWEST_NOTES = 3
_ROWS = 4


@dataclass(frozen=True)
class Theme:
    """A section to be written, with its notes in reading order."""

    heading: str
    picks: tuple[Pick, ...]


def outline(inquiry: Inquiry, picks: Sequence[Pick], sections: int) -> list[Theme]:
    """Group notes by what they are about. The sides of a comparison stay apart."""
    passages = list(dict.fromkeys(pick.note.passage for pick in picks))
    matrix = inquiry.ranker.likeness([passage.with_context for passage in passages])
    row = {passage: i for i, passage in enumerate(passages)}
    by_heading: dict[object, list[Pick]] = {}
    for pick in picks:
        passage = pick.note.passage
        by_heading.setdefault((pick.query, passage.url, heading_of(passage)), []).append(pick)
    groups = list(by_heading.values())
    largest = max(6, round(1.4 * len(picks) / sections))

    def closeness(first: list[Pick], second: list[Pick]) -> float:
        pairs = [(a.note.passage, b.note.passage) for a in first for b in second]
        alike = fmean(matrix[row[a]][row[b]] + 0.05 * (a.url == b.url) for a, b in pairs)
        size = len(first) + len(second)
        return alike - 0.012 * size - 0.3 * (size > largest)

    while True:
        too_many = len(groups) > sections
        pairs = [
            (a, b)
            for i, a in enumerate(groups)
            for b in groups[i + 1 :]
            if (a[0].query == b[0].query or not inquiry.topic.sides)
            and (too_many or min(len(a), len(b)) < _FEWEST_NOTES)
        ]
        if not pairs:
            break
        first, second = max(pairs, key=lambda pair: closeness(*pair))
        groups.remove(second)
        first += second

    order = [inquiry.topic.query, *inquiry.topic.parts]
    pages = list(dict.fromkeys(p.note.passage.url for p in sorted(picks, key=lambda p: -p.score)))

    def place(pick: Pick) -> tuple[int, int, tuple[int, int]]:
        return order.index(pick.query), pages.index(pick.note.passage.url), pick.note.place

    themes: list[Theme] = []
    for group in sorted(groups, key=lambda group: min(map(place, group))):
        heading = _heading(inquiry, group, [theme.heading for theme in themes])
        themes.append(Theme(heading, tuple(sorted(group, key=place))))
    return themes


def comparison_rows(inquiry: Inquiry, picks: Sequence[Pick]) -> list[Theme]:
    """Rows of a table: for each side, one short note on the same matter."""
    topic = inquiry.topic
    if not topic.sides:
        return []
    short = [pick for pick in picks if len(pick.note.text) <= 240]
    columns = [[pick for pick in short if pick.query == part][:25] for part in topic.parts]
    if not all(columns):
        return []
    cells = [pick for column in columns for pick in column]
    matrix = inquiry.ranker.likeness([pick.note.text for pick in cells])
    alike = {(a, b): matrix[i][j] for i, a in enumerate(cells) for j, b in enumerate(cells)}
    rows = [
        (first, *(max(column, key=lambda p: alike[first, p]) for column in columns[1:]))
        for first in columns[0]
    ]
    rows.sort(key=lambda row: -fmean(alike[row[0], p] + p.score + row[0].score for p in row[1:]))
    chosen: list[Theme] = []
    for row in rows:
        used = [pick.note for theme in chosen for pick in theme.picks]
        is_new = not any(pick.note.overlaps(note) for pick in row for note in used)
        is_contrast = all(0.35 <= alike[row[0], pick] < 0.97 for pick in row[1:])
        label = _shared_matter(inquiry, row)
        if is_new and is_contrast and label and label not in (theme.heading for theme in chosen):
            chosen.append(Theme(label, row))
    return chosen[:_ROWS]


def _shared_matter(inquiry: Inquiry, row: Sequence[Pick]) -> str:
    """The rarest phrase of the first cell that all other cells have too."""
    sides = " ".join(inquiry.topic.sides)
    found = [word.strip(".,;:()\"'“”") for word in row[0].note.text.split()]

    def is_shared(word: str) -> bool:
        in_all = all(coverage(word, pick.note.text) == 1 for pick in row[1:])
        return in_all and len(word) > 2 and coverage(word, sides) == 0

    def weight(phrase: list[str]) -> float:
        about = inquiry.ranker.similarity(" ".join(phrase), [pick.note.text for pick in row])
        return fmean(about)

    phrases = [found[i : i + size] for size in (1, 2) for i in range(len(found) - size + 1)]
    label = " ".join(max((p for p in phrases if all(map(is_shared, p))), key=weight, default=[]))
    return label[:1].upper() + label[1:] if label.replace(" ", "").isalpha() else label


def _heading(inquiry: Inquiry, group: Sequence[Pick], taken: Sequence[str]) -> str:
    """The sources' own heading that covers most of a group, or two that do together."""
    topic = inquiry.topic
    weights: Counter[str] = Counter()
    for pick in group:
        weights[heading_of(pick.note.passage)] += round(100 * pick.score)
    ranked = [name for name, _ in weights.most_common()]
    # The topic's own words head the whole report, so they tell the least about a section.
    ranked = [n for n in ranked if is_telling(n) and coverage(n, topic.text) < 1] or ranked
    options = [ranked[0]]
    if len(ranked) > 1 and weights[ranked[0]] < 2.5 * weights[ranked[1]]:
        second = next((name for name in ranked[1:] if coverage(name, ranked[0]) < 1), None)
        if second and len(ranked[0] + second) < 60:
            joint = "; " if " and " in f"{ranked[0]} {second}" else " and "
            options.insert(0, f"{ranked[0]}{joint}{second}")
    options += [*ranked[1:], *(subject_of(pick.note.passage.title) for pick in group)]
    if topic.sides and group[0].query in topic.parts:
        side = topic.sides[topic.parts.index(group[0].query)]
        options = [name if coverage(side, name) == 1 else f"{side}: {name}" for name in options]
    unused = (name for name in options if name.casefold() not in map(str.casefold, taken))
    return shorten(next(unused, f"{options[0]}, continued"), 90)
