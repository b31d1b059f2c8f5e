"""How far its sources carry each key finding."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tools.evidence.standing import CURRENT, STANDINGS, Standing, is_weak
from tools.records import report as tree
from tools.records.claim import Claim, Confidence, KeyFinding
from tools.records.source import Source
from tools.records.weighing import Dispute
from tools.research.bank import Bank
from tools.research.draft import Part
from utils.text import counted

_LEVELS: tuple[Confidence, ...] = ("low", "medium", "high")
_POINTS_A_LEVEL = 2
_MOST_NAMED = 2  # genres


@dataclass(frozen=True)
class Scales:
    """Rates findings. `year` is the present one, if the answer changes from year to year."""

    bank: Bank
    disputes: Sequence[Dispute] = ()
    year: int | None = None

    def rated(self, findings: Part) -> tuple[Part, list[KeyFinding]]:
        """The key findings, each with its rating. Those that have one keep it."""
        entries: list[KeyFinding] = []

        def claims_in(line: tree.Line) -> list[Claim]:
            return [findings.claims[s.claim] for s in line if isinstance(s, tree.Sentence)]

        def is_hearsay(line: tree.Line) -> bool:
            return all(is_weak(self.bank.genre(s.url)) for s in self._sources(claims_in(line)))

        def rate(line: tree.Line) -> tree.Line:
            if not any(claim.citations for claim in claims_in(line)):
                return line
            labels = (s.text for s in line if isinstance(s, tree.Text) and s.style == "bold")
            entry = self._finding(next(labels, "").strip().removesuffix(":"), claims_in(line))
            new = tree.Rating(confidence=entry.confidence, basis=entry.basis)
            rating = next((span for span in line if isinstance(span, tree.Rating)), new)
            entry.confidence, entry.basis = rating.confidence, rating.basis
            entries.append(entry)
            return (*line, tree.Text(text=" "), new) if rating is new else line

        ordered = (
            tree.Items(items=tuple(sorted(b.items, key=is_hearsay)), start=b.start)
            if isinstance(b, tree.Items)
            else b
            for b in findings.section.blocks
        )
        blocks = tuple(tree.with_lines(block, rate) for block in ordered)
        section = findings.section.model_copy(update={"blocks": blocks})
        return replace(findings, section=section), entries

    def _sources(self, claims: Sequence[Claim]) -> list[Source]:
        numbers = dict.fromkeys(c.source for claim in claims for c in claim.citations)
        return [self.bank.library.sources[number - 1] for number in numbers]

    def _finding(self, theme: str, claims: Sequence[Claim]) -> KeyFinding:
        sources = self._sources(claims)
        # A publisher or a work counts once, with the best that it has.
        theirs = [source for source in sources if not self.bank.is_own(source.url)]
        ranked = sorted(theirs, key=lambda source: self._standing(source).points)
        standings = {source.url: self._standing(source) for source in ranked}
        # A group ends with the last of its sources, which is its best.
        voices = [standings[group[-1]] for group in self.bank.library.voices(list(standings))]
        level = min(sum(voice.points for voice in voices) // _POINTS_A_LEVEL, 2)
        is_inferred = any(claim.verdict != "supported" for claim in claims)
        doubts = [
            *filter(None, (self._age(sources), self._opposition(claims), "inferred" * is_inferred))
        ]
        doubts += ["snippets only"] * all(source.is_snippet for source in sources)
        ours = ["your own files"] * (theirs != sources)
        return KeyFinding(
            theme=theme,
            text=" ".join(claim.text for claim in claims),
            confidence=_LEVELS[max(level - len(doubts), 0)],
            basis=", ".join([*ours, *([_in_words(voices)] if voices else []), *doubts]),
            sources=[source.n for source in sources],
            independent_sources=len(voices),
        )

    def _standing(self, source: Source) -> Standing:
        genre, is_primary = self.bank.genre(source.url), self.bank.library.is_primary(source.url)
        unknown = Standing(2, "primary source") if is_primary else Standing(1, "source")
        standing = STANDINGS[genre] if genre else unknown
        if source.trusted and standing.points == 1:
            standing = standing._replace(points=2)
        is_unproven = source.preprint or source.read_as == "snippet"
        return standing._replace(points=min(standing.points, 1)) if is_unproven else standing

    def _age(self, sources: Sequence[Source]) -> str:
        newest = max(source.year or 0 for source in sources)
        if self.year is None or self.year - newest <= CURRENT:
            return ""
        return f"from {newest}" if newest else "undated"

    def _opposition(self, claims: Sequence[Claim]) -> str:
        for each in self.disputes:
            taken = {self.bank.side_of(claim, each) for claim in claims}
            if each.second in taken and each.supersedes:
                return "superseded"
            if each.second in taken or (each.first in taken and self._casts_doubt(each)):
                return "disputed"
        return ""

    def _casts_doubt(self, dispute: Dispute) -> bool:
        """Whether its second side counts against the first. An outweighed sales claim does not."""
        against = self.bank.passages(dispute.second.passages)
        is_slight = dispute.settled and all(is_weak(self.bank.genre(p.url)) for p in against)
        return not (dispute.is_closed or is_slight)


def _in_words(voices: Sequence[Standing]) -> str:
    """Such as "2 trials and one news report"."""
    best_first = sorted(voices, key=lambda voice: -voice.points)
    counts = list(Counter((voice.noun, voice.plural) for voice in best_first).items())
    if counts[_MOST_NAMED + 1 :]:
        counts[_MOST_NAMED:] = [(("other", None), sum(n for _, n in counts[_MOST_NAMED:]))]
    *most, last = (counted(n, *nouns) if n > 1 else f"one {nouns[0]}" for nouns, n in counts)
    return f"{', '.join(most)} and {last}" if most else last
