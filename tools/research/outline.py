"""The report's outline, grown from the evidence, so that no section is without any."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from tools.evidence.headings import heading_of, introduces_page, is_telling
from tools.evidence.names import names_in, subject_of
from tools.records.source import Origin
from tools.research.inquiry import Inquiry
from tools.research.labels import MIXED
from tools.research.selection import Pick
from utils.text import shorten
from utils.words import coverage, terms, words

_FEWEST_WORDS = 60
# Notes from two pages share a section only if they are this alike. Else its heading would lie.
_SAME_MATTER = 0.58

Group = list[Pick]


@dataclass(frozen=True)
class Theme:
    """A section to be written, with its notes in reading order.

    `origin` is the heading's, where that does not come from the notes. `is_fixed` keeps its words.
    """

    heading: str
    picks: tuple[Pick, ...]
    origin: Origin = "public"
    is_fixed: bool = False


def outline(
    inquiry: Inquiry, picks: Sequence[Pick], sections: int
) -> tuple[list[Theme], list[Pick]]:
    """At most so many sections, and the notes that belong in none of them."""
    groups = sorted(_grouped(inquiry, picks, sections), key=lambda g: -sum(p.score for p in g))
    kept = [group for group in groups if not _is_thin(group)][:sections] or groups[:1]
    left = (pick for group in groups if group not in kept for pick in group[:2])
    strays = sorted(left, key=lambda pick: -pick.score)
    weights: Counter[str] = Counter()
    for pick in picks:
        weights[pick.note.passage.url] += round(100 * pick.score**3)
    sides = ["", *inquiry.topic.sides]

    def place(pick: Pick) -> tuple[int, int, str, tuple[int, int]]:
        url = pick.note.passage.url
        return sides.index(_side(inquiry, pick)), -weights[url], url, pick.note.place

    themes: list[Theme] = []
    for group in sorted(kept, key=lambda group: min(map(place, group))):
        group.sort(key=place)
        heading = _heading(inquiry, group, [theme.heading for theme in themes])
        # What the heading names comes first, and the rest follows under labels of its own.
        group.sort(key=lambda pick: heading_of(pick.note.passage) not in heading)
        themes.append(Theme(heading, tuple(group)))
    return themes, strays


def _grouped(inquiry: Inquiry, picks: Sequence[Pick], sections: int) -> list[Group]:
    """The sources' own sections, with the closest merged. The sides of a comparison stay apart."""
    texts = [f"{heading_of(pick.note.passage)}. {pick.note.text}" for pick in picks]
    matrix = inquiry.ranker.likeness(texts)
    row = {pick: i for i, pick in enumerate(picks)}
    by_heading: dict[object, Group] = {}
    for pick in picks:
        key = _side(inquiry, pick), pick.note.passage.url, heading_of(pick.note.passage)
        by_heading.setdefault(key, []).append(pick)
    groups = list(by_heading.values())
    usual = max(_size(picks) / sections, 2 * _FEWEST_WORDS)

    def closeness(first: Group, second: Group) -> float | None:
        alike = fmean(matrix[row[a]][row[b]] for a in first for b in second)
        same_page = _main_page(first) == _main_page(second)
        size = _size([*first, *second]) / usual
        is_wanted = _is_thin(first) or _is_thin(second) or (len(groups) > sections and size <= 2)
        same_side = _side(inquiry, first[0]) == _side(inquiry, second[0])
        # A study's section bears its title, so another study's findings cannot stand there.
        has_study = any(inquiry.library.entries[_main_page(g)].is_study for g in (first, second))
        belong = same_page or (alike >= _SAME_MATTER and not has_study)
        if not (is_wanted and same_side and belong):
            return None
        gap = min(abs(a.note.place[0] - b.note.place[0]) for a in first for b in second)
        return alike - 0.08 * size + same_page * (0.1 + 0.2 / (1 + gap))

    while pairs := [
        (close, i, j)
        for i in range(len(groups))
        for j in range(i + 1, len(groups))
        if (close := closeness(groups[i], groups[j])) is not None
    ]:
        _, i, j = max(pairs)
        groups[i] += groups.pop(j)
    return groups


def _side(inquiry: Inquiry, pick: Pick) -> str:
    topic = inquiry.topic
    return dict(zip(topic.parts, topic.sides, strict=False)).get(pick.query, "")


def _size(picks: Sequence[Pick]) -> int:
    return sum(pick.size for pick in picks)


def _is_thin(group: Group) -> bool:
    return len(group) < 3 or _size(group) < _FEWEST_WORDS


def _main_page(group: Group) -> str:
    return Counter(pick.note.passage.url for pick in group).most_common(1)[0][0]


def _shared_words(inquiry: Inquiry, group: Group) -> list[str]:
    """The words that hold notes from several pages together, the rarest first."""
    found = Counter(word for pick in group for word in dict.fromkeys(words(pick.note.text)))
    headings = " ".join(pick.note.passage.context for pick in group)
    shared = [
        word
        for word, count in found.items()
        if count >= 0.7 * len(group) and len(word) > 3 and terms(word)
        if coverage(word, inquiry.topic.text) < 1 and coverage(word, headings) == 1
    ]
    shared.sort(key=lambda word: -inquiry.library.rarity(terms(word)[0]))
    return [(inquiry.library.names_among(word) or [word.capitalize()])[0] for word in shared]


def _heading(inquiry: Inquiry, group: Group, taken: Sequence[str]) -> str:
    """The sources' heading over most of a group, a few of them together, or their page's."""
    sizes: Counter[str] = Counter()
    for pick in group:
        sizes[heading_of(pick.note.passage)] += pick.size
    main = [pick.note.passage for pick in group if pick.note.passage.url == _main_page(group)]
    title = subject_of(main[0].title)
    own = [name for name in dict.fromkeys(map(heading_of, main)) if name != title]
    largest, size = sizes.most_common(1)[0]
    options = [largest] if size >= 0.6 * _size(group) else []
    if 1 < len(own) <= 4 and len("".join(own)) <= 45 and not any(" and " in n for n in own):
        options.append(f"{', '.join(own[:-1])} and {own[-1]}")
    if sum(pick.size for pick in group if pick.note.passage in main) < 0.6 * _size(group):
        options += _shared_words(inquiry, group)[:1]
    is_apt = any(coverage(title, pick.note.text) > 0 for pick in group)
    options += [title, largest + MIXED][:: 1 if is_apt else -1]
    # The topic heads the whole report, so it tells nothing about a section.
    if coverage(options[0], inquiry.topic.text) == 1 and any(map(introduces_page, main)):
        options.insert(0, "Overview")
    options.sort(key=lambda name: coverage(name, inquiry.topic.text) == 1)
    if not is_telling(options[0]) and options[0] == title:
        named = Counter(name for pick in group for name in names_in(pick.note.text))
        options[:0] = [n for n, _ in named.most_common() if coverage(n, inquiry.topic.text) < 1]
    if side := _side(inquiry, group[0]):
        options = [name if coverage(side, name) == 1 else f"{side}: {name}" for name in options]
    shown = [shorten(name, 120) for name in options]
    unused = (name for name in shown if name.casefold() not in map(str.casefold, taken))
    return next(unused, f"{shown[0]}, continued")
