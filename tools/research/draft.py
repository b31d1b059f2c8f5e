"""A report's sections after checking, and before they are numbered."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from tools.records.claim import Claim
from tools.records.log import Removal
from tools.records.report import Block, Role, Section, Sentence, Span, spans_in, with_spans
from tools.records.source import Origin


@dataclass(frozen=True)
class Part:
    """A section, and the claims that its sentences point into. They cite in the order of reading.

    `removed` is what the model wrote for it that it does not show.
    """

    section: Section
    claims: Sequence[Claim] = ()
    origin: Origin = "public"
    removed: Sequence[Removal] = ()

    @classmethod
    def of(
        cls,
        role: Role,
        heading: str,
        blocks: Iterable[Block],
        claims: Sequence[Claim] = (),
        origin: Origin = "public",
    ) -> "Part":
        """A part from the pieces of its section."""
        return cls(Section(role=role, heading=heading, blocks=tuple(blocks)), claims, origin)

    @property
    def said(self) -> list[Claim]:
        """Its claims in reading order."""
        spans = spans_in(self.section.blocks)
        return [self.claims[span.claim] for span in spans if isinstance(span, Sentence)]

    @property
    def is_backed(self) -> bool:
        """Whether any of its sentences cites a source."""
        return any(claim.citations for claim in self.said)

    def followed_by(self, more: "Part") -> "Part":
        """This part with another's blocks at its end."""

        def moved(span: Span) -> Span:
            if isinstance(span, Sentence):
                return Sentence(claim=span.claim + len(self.claims), code=span.code)
            return span

        blocks = self.section.blocks + with_spans(more.section, moved).blocks
        section = self.section.model_copy(update={"blocks": blocks})
        return replace(more, section=section, claims=[*self.claims, *more.claims])


def origin_among(*origins: Origin) -> Origin:
    """The origin of what derives from texts of these origins."""
    return "local" if "local" in origins else "public"
