"""A digest: whole sentences of the sources, quoted, under themes that are found by clustering."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations, groupby
from statistics import fmean

from tools.evidence.headings import entry_of
from tools.evidence.notes import Note
from tools.evidence.rank import Ranked
from tools.records import report as tree
from tools.records.brief import Brief, Outline, Theme
from tools.records.claim import Claim
from tools.records.source import Passage, origin_of
from tools.research.bank import Bank
from tools.research.draft import Part, origin_among
from tools.research.extract.choice import Pick, answers, candidates, choose, on_topic
from tools.research.extract.phrases import key_phrases, noun_phrases
from tools.research.length import SHORT, sections_for
from utils.text import shorten
from utils.words import coverage

_MOST_PASSAGES = 70
_PARAGRAPH = 70  # words


class Digest:
    """Does any of the writer's jobs for one report of about so many `words`."""

    def __init__(self, brief: Brief, bank: Bank, words: int) -> None:
        self._brief = brief
        self._bank = bank
        self._words = words

    def outline(self) -> Outline | None:
        """Themes for what is worth quoting. None if nothing is."""
        title = shorten(self._brief.question, 200)
        if not self._answers:
            return None
        groups = self._clusters(self._chosen) if self._words > SHORT else []
        themes: list[Theme] = []
        for group in groups:
            passages = list(dict.fromkeys(pick.note.passage for pick in group))
            themes.append(
                Theme(
                    heading=self._heading(group, [theme.heading for theme in themes]),
                    passages=tuple(map(self._bank.id_of, passages)),
                    words=sum(pick.size for pick in group),
                    origin=origin_of(passages),
                )
            )
        ids = dict.fromkeys(self._bank.id_of(pick.note.passage) for pick in self._answers[:8])
        short = Theme(heading="", passages=tuple(ids), words=self._words)
        return Outline(title=title, themes=tuple(themes) or (short,))

    def section(self, theme: Theme, done: Sequence[Part]) -> Part:
        """A theme in its passages' own words, without what the parts that are `done` have said."""
        if not theme.heading:
            count = len(self._answers) if self._brief.kind == "fact" else self._words // 30
            return quoting("summary", "", _paragraphs(self._answers[:count], 2), self._bank)
        passages = self._bank.passages(theme.passages)
        citations = [c for part in done for claim in part.said for c in claim.citations]
        taken = [Note(p, quote, 0) for (_, quote), p in self._bank.behind(citations).items()]
        picks = [
            pick
            for pick in self._chosen
            if pick.note.passage in passages and not any(map(pick.note.overlaps, taken))
        ]
        if not picks or theme.point:  # The theme is not of this digest's making.
            about = theme.point or theme.heading
            ranked = self._bank.ranker.rank(about, passages, self._bank.library)
            picks = choose(candidates(about, ranked, self._bank), theme.words, self._bank, taken)
        return quoting("theme", theme.heading, _paragraphs(picks, 1), self._bank)

    def opening(self, sections: Sequence[Part]) -> list[Part]:
        """The answer and each section's first sentence as a key finding, then the sections."""
        items: list[tree.Line] = []
        claims: list[Claim] = []
        rest = []
        for part in sections:
            lead = next((claim for claim in part.said if claim.verdict == "supported"), None)
            first, *others = part.section.blocks
            if lead and others:
                label = tree.Text(text=f"{part.section.heading}:", style="bold")
                items.append(tree.spaced([label, tree.Sentence(claim=len(claims))]))
                claims.append(lead)
                is_alone = [lead] == Part.of("theme", "", [first], part.claims).said
                if is_alone and all(
                    claim.quoted for claim in part.said
                ):  # Nothing is quoted twice.
                    part = replace(
                        part, section=part.section.model_copy(update={"blocks": tuple(others)})
                    )
            rest.append(part)
        summary = quoting("summary", "", [[pick.note for pick in self._summary]], self._bank)
        origin = origin_among(*(part.origin for part in sections))
        blocks = [tree.Items(items=tuple(items))] if items else []
        return [summary, Part.of("findings", "", blocks, claims, origin), *rest]

    @cached_property
    def _passages(self) -> list[Ranked]:
        ranked = on_topic(self._brief, self._bank)
        firsts = {each.passage.url: each for each in reversed(ranked)}.values()
        return [each for n, each in enumerate(ranked) if n < _MOST_PASSAGES or each in firsts]

    @cached_property
    def _answers(self) -> list[Pick]:
        return answers(self._brief.main.text, self._passages[:20], self._bank)

    @cached_property
    def _summary(self) -> list[Pick]:
        """The most direct answers that differ from one another."""
        best = [replace(pick, score=-place) for place, pick in enumerate(self._answers[:5])]
        return choose(best, min(self._words // 12, 70), self._bank)

    @cached_property
    def _chosen(self) -> list[Pick]:
        picks = candidates(self._brief.main.text, self._passages, self._bank)
        picks = [pick for pick in picks if pick.score >= 0.45 * picks[0].score]
        return choose(picks, self._words, self._bank, [pick.note for pick in self._summary])

    def _clusters(self, picks: Sequence[Pick]) -> list[list[Pick]]:
        """Groups of like notes, the weightiest first. The notes of a passage stay together."""
        likeness = self._bank.ranker.likeness([pick.note.text for pick in picks])
        by_passage: dict[Passage, list[int]] = {}
        for place, pick in enumerate(picks):
            by_passage.setdefault(pick.note.passage, []).append(place)
        groups = list(by_passage.values())
        most = min(sections_for(sum(pick.size for pick in picks)) + 1, 7, len(picks) // 3) or 1

        def closeness(pair: tuple[list[int], list[int]]) -> float:
            first, second = pair
            size = (len(first) + len(second)) * most / len(picks)  # 1 is a group's fair share.
            return fmean(likeness[i][j] for i in first for j in second) - 0.1 * size

        while len(groups) > 1 and (len(groups) > most or min(map(len, groups)) < 3):
            pairs = [
                (a, b)
                for a, b in combinations(groups, 2)
                if len(groups) > most or min(len(a), len(b)) < 3
            ]
            first, second = max(pairs, key=closeness)
            groups.remove(second)
            first += second
        clusters = [[picks[i] for i in sorted(group)] for group in groups]
        return sorted(clusters, key=lambda group: -fmean(pick.score for pick in group[:3]))

    def _heading(self, group: Sequence[Pick], taken: Sequence[str]) -> str:
        """The phrases that a group shares, and that neither the question nor another has."""
        known = " ".join([self._brief.main.text, *taken])
        nouns = noun_phrases(ranked.passage for ranked in self._passages)
        phrases = key_phrases([pick.note.text for pick in group], nouns, known, self._bank)
        first = next(iter(phrases), None) or f"Further evidence {len(taken) + 1}"
        second = next((p for p in phrases[1:5] if coverage(p, first) == 0), None)
        heading = shorten(f"{first} and {second}" if second else first, 80)
        return as_heading(heading)


def as_heading(words: str) -> str:
    """Words as a heading. A name that opens in lower case, such as pg_dump, stays so."""
    first = re.split("[ '’]", words)[0]
    return (
        words[0].upper() + words[1:]
        if first.replace("-", "").isalpha() and first.islower()
        else words
    )


def quoting(
    role: tree.Role, heading: str, paragraphs: Iterable[Sequence[Note]], bank: Bank
) -> Part:
    """A part in which these notes stand word for word."""
    claims: list[Claim] = []
    blocks, passages = [], []
    for notes in filter(None, paragraphs):
        spans: list[tree.Span] = []
        for note in notes:
            # An entry of a reference leaves out its own name: "Specifies the ...".
            if (entry := entry_of(note.passage)) and entry.rstrip("()") not in note.text[:60]:
                spans.append(tree.Text(text=f"{entry}:", style="bold"))
            spans.append(tree.Sentence(claim=len(claims)))
            claims.append(bank.quoted(note))
            passages.append(note.passage)
        blocks.append(tree.Paragraph(line=tree.spaced(spans)))
    return Part.of(role, heading, blocks, claims, origin_of(passages))


def _paragraphs(picks: Sequence[Pick], leading: int) -> list[list[Note]]:
    """The best notes first, and then each source's in the order that it has them."""
    pages = list(dict.fromkeys(pick.note.passage.url for pick in picks))
    rest = sorted(picks[leading:], key=lambda p: (pages.index(p.note.passage.url), p.note.place))
    paragraphs: list[list[Pick]] = [[]]
    for _, own in groupby(rest, lambda pick: pick.note.passage):
        if sum(pick.size for pick in paragraphs[-1]) >= _PARAGRAPH:
            paragraphs.append([])
        paragraphs[-1] += own
    return [[pick.note for pick in paragraph] for paragraph in (picks[:leading], *paragraphs)]
