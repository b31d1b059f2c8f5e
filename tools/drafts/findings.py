"""What a check finds, as `check --json` prints it."""

from pydantic import BaseModel, Field

from tools.drafts.places import Place
from tools.records.claim import Verdict
from tools.records.file_names import is_file_url
from utils.text import counted, one_line, shorten

_QUOTES, _LONGEST_QUOTE = 3, 400  # In a comment; characters.
_WORST_FIRST = ("contradicted", "unconfirmed", "unreachable", "uncited", "inference", "supported")


class DraftCitation(BaseModel):
    """An address as the draft gives it, or a file's name. `quote` may be empty."""

    url: str
    quote: str = ""
    place: str = ""  # Such as "p. 7" or "Counts, row 4", and whether it is recognised text.
    title: str = ""
    is_private: bool = Field(default=False, exclude=True)  # A file that the draft does not cite.
    address: str = Field(default="", exclude=True)  # Where it was read, if that may not be `url`.

    def __str__(self) -> str:
        title = f"{shorten(self.title, 100)}, " * (self.title not in self.url)
        return f"{title}{self.url}" + f" ({self.place})" * bool(self.place)


class FoundSource(DraftCitation):
    """A source that the draft does not cite for a sentence."""

    verdict: Verdict


class DraftClaim(BaseModel):
    """One sentence, without citation marks or Markdown, and its verdict."""

    text: str
    verdict: Verdict
    reason: str
    citations: list[DraftCitation] = []
    at: Place = Place()
    needs_attention: bool = True
    found: list[FoundSource] = []
    query: str = ""  # What was sent to search for a source.
    span: tuple[int, int] = Field(default=(0, 0), exclude=True)  # In the manuscript's stretches.
    frame: str = Field(default="", exclude=True)  # The row and column that open a cell's text.

    @property
    def is_settled(self) -> bool:
        """Whether a source was found that backs or contradicts it."""
        return any(each.verdict != "unconfirmed" for each in self.found)

    def as_comment(self) -> list[str]:
        """The verdict with its reason, then each quote and its source.

        The copy is passed on, so of a file that the draft does not cite it has only the name.
        """
        lines = [f"{self.verdict.capitalize()}. {self.reason}"]
        for each in (*self.citations, *self.found)[:_QUOTES]:
            each = each.model_copy(update={"quote": "", "title": ""} if each.is_private else {})
            lines += [f"“{shorten(each.quote, _LONGEST_QUOTE)}”"] * bool(each.quote)
            lines += [f"Source: {each}"]
        return lines


class DraftCheck(BaseModel):
    """The document that `check --json` prints."""

    claims: list[DraftClaim]
    commented_copy: str | None = None
    markdown: str = Field(default="", exclude=True)  # The whole draft.
    # If a chat model could judge: whether it answered, for each sentence that it was asked about.
    judged: list[bool] | None = Field(default=None, exclude=True)

    @property
    def flagged(self) -> list[DraftClaim]:
        """The sentences that need attention, the worst first."""
        flagged = (claim for claim in self.claims if claim.needs_attention)
        return sorted(flagged, key=lambda claim: _WORST_FIRST.index(claim.verdict))

    @property
    def judging(self) -> str:
        """What part the chat model had."""
        if self.judged is None:
            return "The chat model had no part in this check."
        if not self.judged:
            return "No doubt was left for the model to judge."
        failed = self.judged.count(False)
        asked = f"The model was asked to judge {counted(len(self.judged), 'sentence')}"
        return asked + (f", and gave no usable answer on {failed}." if failed else ".")

    def as_text(self) -> str:
        """The findings, in the words of a commented copy."""
        counts = f"To look at: {len(self.flagged)} of {counted(len(self.claims), 'sentence')}."
        entries = (
            "\n".join(
                map(one_line, [f"At {str(c.at) or 'an unknown place'}: {c.text}", *c.as_comment()])
            )
            for c in self.flagged
        )
        return "\n\n".join([f"{counts} {self.judging}", *entries]) + "\n"

    @property
    def addresses(self) -> list[str]:
        """Of all that it quotes or names: each file's whole address, and never its name."""
        cited = [each for claim in self.claims for each in (*claim.citations, *claim.found)]
        named = (each.url for each in cited if not is_file_url(each.address))
        return sorted({*named, *(each.address for each in cited)} - {""})
