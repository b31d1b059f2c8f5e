"""What memory hands back."""

from dataclasses import dataclass, field
from datetime import datetime

from tools.records.source import Document


@dataclass(frozen=True)
class Remembered:
    """A document, and when it was last read at its address."""

    document: Document
    read_at: datetime
    by_older_reader: bool = False

    @property
    def day(self) -> str:
        """The day of that reading here, as 2009-03-03."""
        return self.read_at.astimezone().date().isoformat()


@dataclass(frozen=True)
class RecalledPassage:
    """A passage of a public source. `text` begins with its title and headings."""

    url: str
    content_hash: str
    text: str
    similarity: float


@dataclass(frozen=True)
class SimilarRun:
    """An earlier run, with the cosine similarity of its closest section."""

    id: str
    topic: str
    similarity: float


@dataclass(frozen=True)
class Recollection:
    """What lies nearest to a query, best first, however far that is."""

    passages: list[RecalledPassage] = field(default_factory=list)
    runs: list[SimilarRun] = field(default_factory=list)


@dataclass(frozen=True)
class Holdings:
    """What is kept. `local_documents` are among `documents`, and `reports` counts runs.

    `sites` has each site with its number of addresses, most first. `bytes` are on this machine.
    """

    documents: int
    local_documents: int
    passages: int
    reports: int
    sites: list[tuple[str, int]]
    bytes: int
