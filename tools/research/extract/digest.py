"""A digest: whole sentences of the sources, quoted, under themes that are found by clustering."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, combinations, groupby
from statistics import fmean

from tools.evidence.headings import entry_of, heading_of
from tools.evidence.names import subject_of
from tools.evidence.notes import Note
from tools.evidence.rank import Ranked
from tools.records import report as tree
from tools.records.brief import Brief, Outline, Theme
from tools.records.claim import Claim
from tools.records.source import Passage, origin_of
from tools.research.bank import Bank
from tools.research.draft import Part, origin_among
from tools.research.extract.answer import answers
from tools.research.extract.choice import Pick, candidates, choose, on_topic, own_findings
from tools.research.extract.dating import as_of
from tools.research.extract.phrases import key_phrases, noun_phrases
from tools.research.length import SHORT, sections_for
from utils.text import shorten
from utils.words import terms, words

OURS, THEIRS = "From your files", "Published evidence"
_MOST_PASSAGES = 70
_CLOSE = 0.75  # The share of the best answer's directness that another needs to join it.
_PARAGRAPH = 70  # words
_LONGEST_HEADING = 7  # words


class Digest:
    """Does any of the writer's jobs for one report of about so many `words`."""

    def __init__(self, brief: Brief, bank: Bank, words: int) -> None:
        self._brief = brief
        self._bank = bank
        self._words = words

    def outline(self) -> Outline | None:
        """Themes for what is worth quoting. None if nothing is."""
        title = shorten(self._brief.question, 200)
        if not (self._answers or self._own):
            return None
        groups = self._clusters(self._chosen) if self._words > SHORT and self._answers else []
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
        if self._own and self._words > SHORT:
            ours = tuple({self._bank.id_of(pick.note.passage): 0 for pick in self._own})
            themes = [
                Theme(heading=OURS, passages=ours, words=self._words // 4, origin="local"),
                *(t.model_copy(update={"heading": f"{THEIRS}: {t.heading}"}) for t in themes),
            ]
        best = [*self._own[:3], *self._answers[:8]]
        ids = dict.fromkeys(self._bank.id_of(pick.note.passage) for pick in best)
        short = Theme(heading="", passages=tuple(ids), words=self._words)
        return Outline(title=title, themes=tuple(themes) or (short,))

    def section(self, theme: Theme, done: Sequence[Part]) -> Part:
        """A theme in its passages' own words, without what the parts that are `done` have said."""
        if not theme.heading:
            count = len(self._answers) if self._brief.kind == "fact" else self._words // 30
            return self._answer(_paragraphs(self._answers[:count], 2))
        passages = self._bank.passages(theme.passages)
        citations = [c for part in done for claim in part.said for c in claim.citations]
        taken = [Note(p, quote, 0) for (_, quote), p in self._bank.behind(citations).items()]
        ours = self._own if self._brief.by_model else self._own[1:]  # The summary has the first.
        picks = [
            pick
            for pick in (*choose(ours, theme.words, self._bank), *self._chosen)
            if pick.note.passage in passages and not any(map(pick.note.overlaps, taken))
        ]
        if not picks or theme.point:  # The theme is not of this digest's making.
            about = theme.point or theme.heading
            ranked = self._bank.ranker.rank(about, passages, self._bank.library)
            picks = choose(candidates(about, ranked, self._bank), theme.words, self._bank, taken)
        picks.sort(
            key=lambda p: (p.note.is_row, _subheading(p.note.passage) != theme.heading, -p.worth)
        )
        return quoting("theme", theme.heading, _paragraphs(picks, 1), self._bank)

    def opening(self, sections: Sequence[Part]) -> list[Part]:
        """The answer and each section's first sentence as a key finding, then the sections."""
        items: list[tree.Line] = []
        claims: list[Claim] = []
        rest = []
        for part in sections:
            lead = next(filter(_can_lead, part.said), None)
            first, *others = part.section.blocks
            if lead and others:
                label = tree.Text(text=f"{part.section.heading}:", style="bold")
                when = as_of(lead, self._bank.library)
                items.append(tree.spaced([label, *when, tree.Sentence(claim=len(claims))]))
                claims.append(lead)
                is_alone = [lead] == Part.of("theme", "", [first], part.claims).said
                if is_alone and all(
                    claim.quoted for claim in part.said
                ):  # Nothing is quoted twice.
                    part = replace(
                        part, section=part.section.model_copy(update={"blocks": tuple(others)})
                    )
            rest.append(part)
        summary = self._answer([[pick.note for pick in self._summary]])
        origin = origin_among(*(part.origin for part in sections))
        blocks = [tree.Items(items=tuple(items))] if items else []
        return [summary, Part.of("findings", "", blocks, claims, origin), *rest]

    def _answer(self, paragraphs: Iterable[Sequence[Note]]) -> Part:
        ours = [pick.note for pick in self._own[:1]]
        return quoting("summary", "", [ours, *paragraphs], self._bank, self._brief)

    @cached_property
    def _own(self) -> list[Pick]:
        return own_findings(self._brief, self._bank)

    @cached_property
    def _passages(self) -> list[Ranked]:
        ranked = on_topic(self._brief, self._bank)
        firsts = {each.passage.url: each for each in reversed(ranked)}.values()
        return [each for n, each in enumerate(ranked) if n < _MOST_PASSAGES or each in firsts]

    @cached_property
    def _answers(self) -> list[Pick]:
        return answers(self._brief, self._passages[:20], self._bank)

    @cached_property
    def _summary(self) -> list[Pick]:
        """The most direct answers that differ from one another."""
        close = (
            p for p in self._answers[:5] if p.directness >= _CLOSE * self._answers[0].directness
        )
        best = [replace(pick, score=-place) for place, pick in enumerate(close)]
        return choose(best, min(self._words // 12, 70), self._bank)

    @cached_property
    def _chosen(self) -> list[Pick]:
        picks = candidates(self._bank.text_of(self._brief.main), self._passages, self._bank)
        picks = [pick for pick in picks if pick.score >= 0.45 * picks[0].score]
        return choose(picks, self._words, self._bank, [pick.note for pick in self._summary])

    def _clusters(self, picks: Sequence[Pick]) -> list[list[Pick]]:
        """Like notes, the weightiest group first. What a page has under one heading stays whole."""
        likeness = self._bank.ranker.likeness([pick.note.text for pick in picks])
        together: dict[object, list[int]] = {}
        for place, pick in enumerate(picks):
            passage = pick.note.passage
            key = (passage.url, passage.headings) if _subheading(passage) else passage
            together.setdefault(key, []).append(place)
        groups = list(together.values())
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
        clusters.sort(key=lambda group: -fmean(pick.score for pick in group[:3]))
        # The part of a page that the answer is from says most about it.
        start = self._answers[0].note.passage.context
        return sorted(clusters, key=lambda g: all(p.note.passage.context != start for p in g))

    def _heading(self, group: Sequence[Pick], taken: Sequence[str]) -> str:
        """The heading that most of a group stands under, or else its most telling phrase."""
        own = Counter(_subheading(pick.note.passage) for pick in group)
        fresh = [h for h in own if h and all(terms(h) != terms(other) for other in taken)]
        if shared := [heading for heading in fresh if own[heading] > len(group) / 2]:
            return shared[0]
        known = " ".join([self._brief.main.text, *taken])
        nouns = noun_phrases(ranked.passage for ranked in self._passages)
        phrases = key_phrases([pick.note.text for pick in group], nouns, known, self._bank)
        # One word alone, such as "Benefits", seldom says what a section holds.
        names = [p for p in phrases[:5] if " " in p] + phrases + fresh
        return as_heading(shorten(names[0] if names else heading_of(group[0].note.passage), 80))


def as_heading(words: str) -> str:
    """Words as a heading. A name that opens in lower case, such as pg_dump, stays so."""
    first = re.split("[ '’]", words)[0]
    return (
        words[0].upper() + words[1:]
        if first.replace("-", "").isalpha() and first.islower()
        else words
    )


def quoting(
    role: tree.Role,
    heading: str,
    paragraphs: Iterable[Sequence[Note]],
    bank: Bank,
    answering: Brief | None = None,
) -> Part:
    """A part in which these notes stand word for word. A table's rows become a list."""
    claims: list[Claim] = []
    blocks: list[tree.Block] = []
    passages: list[Passage] = []
    for is_row, run in (run for notes in paragraphs for run in groupby(notes, lambda n: n.is_row)):
        lines: list[list[tree.Span]] = []
        named = None
        for note in run:
            claim, entry = bank.quoted(note), entry_of(note.passage)
            spans = as_of(claim, bank.library, answering)
            if answering and bank.own and not lines:
                side = OURS if bank.is_own(note.passage.url) else THEIRS
                spans.insert(0, tree.Text(text=f"{side}:", style="bold"))
            # An entry of a reference leaves out its own name: "Specifies the ...".
            if entry and entry != named and entry.rstrip("()") not in note.text[:60]:
                spans.append(tree.Text(text=f"{entry}:", style="bold"))
            lines.append([*spans, tree.Sentence(claim=len(claims))])
            claims.append(claim)
            passages.append(note.passage)
            named = entry
        if is_row and len(lines) > 1:
            blocks.append(tree.Items(items=tuple(map(tree.spaced, lines))))
        else:
            blocks.append(tree.Paragraph(line=tree.spaced(chain(*lines))))
    return Part.of(role, heading, blocks, claims, origin_of(passages))


def _can_lead(claim: Claim) -> bool:
    """A table's row needs its table."""
    is_row = claim.quoted and any("\t" in citation.quote for citation in claim.citations)
    return claim.verdict == "supported" and not is_row


def _subheading(passage: Passage) -> str:
    """The heading above a passage, unless that is its page's title, which may take a side."""
    heading = heading_of(passage)
    is_fit = heading != subject_of(passage.title) and len(words(heading)) <= _LONGEST_HEADING
    return as_heading(heading) if is_fit else ""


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
