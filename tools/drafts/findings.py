"""What a check finds, as `check --json` prints it."""

from pydantic import BaseModel, Field

from tools.drafts.places import Place
from tools.records.claim import Verdict
from utils.text import shorten


class DraftCitation(BaseModel):
    """An address as the draft gives it, or a file's name. `quote` may be empty."""

    url: str
    quote: str = ""
    place: str = ""  # Such as "p. 7" or "Counts, row 4", and whether it is recognised text.
    title: str = ""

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

    @property
    def is_settled(self) -> bool:
        """Whether a source was found that backs or contradicts it."""
        return any(each.verdict != "unconfirmed" for each in self.found)

    def as_comment(self) -> list[str]:
        """The verdict with its reason, then each quote and its source."""
        lines = [f"{self.verdict.capitalize()}. {self.reason}"]
        for each in (*self.citations, *self.found):
            lines += [f"“{each.quote}”"] * bool(each.quote) + [f"Source: {each}"]
        return lines


class DraftCheck(BaseModel):
    """The document that `check --json` prints."""

    claims: list[DraftClaim]
    commented_copy: str | None = None
