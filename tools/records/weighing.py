"""What the model made of the evidence as a whole, before it wrote."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from tools.records.source import Genre, Origin

Cause = Literal[
    "newer data",
    "another version",
    "another population",
    "another definition",
    "another method",
    "opinion",
    "error",
]
SUPERSEDING: tuple[Cause, ...] = ("newer data", "another version")


class Side(BaseModel):
    """One answer to a disputed question, and the ids of the passages that give it."""

    model_config = ConfigDict(frozen=True)

    says: str
    passages: tuple[str, ...]


class Dispute(BaseModel):
    """One question with two answers. If it is `settled`, the first has the better evidence."""

    model_config = ConfigDict(frozen=True)

    about: str
    first: Side
    second: Side
    cause: Cause
    settled: bool
    reason: str = ""

    @property
    def supersedes(self) -> bool:
        """Whether the first answer has replaced the second, as a newer value does."""
        return self.settled and self.cause in SUPERSEDING

    @property
    def is_closed(self) -> bool:
        """Whether the second answer is out of date or a mistake, and so casts no doubt."""
        return self.supersedes or (self.settled and self.cause == "error")


class Weighing(BaseModel):
    """The genres of sources by their `url`, and the disputes. `origin` is that of their words.

    `dismissed` says of each further dispute that the model named why code found it to be none.
    """

    model_config = ConfigDict(frozen=True)

    genres: dict[str, Genre] = {}
    disputes: tuple[Dispute, ...] = ()
    dismissed: tuple[str, ...] = ()
    origin: Origin = "public"
