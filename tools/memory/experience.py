"""What earlier runs teach: which providers and sites get cited, and which pages cannot be read."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

from tools.memory.problems import Problems
from tools.records.source import READER
from utils.database import Database
from utils.urls import canonical_url

EXPERIENCE_FILE = "experience.sqlite3"
EXPERIENCE_FORMAT = 1
UNKNOWN = 0.5
RATE = 0.2
BAN = timedelta(days=30)
_SCHEMA = """
CREATE TABLE IF NOT EXISTS usefulness (
    domain TEXT NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    value REAL NOT NULL,
    runs INTEGER NOT NULL,
    PRIMARY KEY (domain, kind, name)
);
CREATE TABLE IF NOT EXISTS failures (
    page TEXT PRIMARY KEY,
    reason TEXT NOT NULL,
    at REAL NOT NULL,
    url TEXT NOT NULL,
    lasting INTEGER NOT NULL
);
"""
# One statement, so that two processes cannot lose each other's step.
_MOVE = """
INSERT INTO usefulness VALUES (:domain, :kind, :name, :start + :rate * (:cited - :start), 1)
ON CONFLICT DO UPDATE SET value = value + :rate * (:cited - value), runs = runs + 1
"""
_NOT_LEARNING = "Footnote is not learning from its runs."


@dataclass(frozen=True)
class Usefulness:
    """How often providers and sites ended up cited in one domain, from 0 to 1."""

    providers: Mapping[str, float] = field(default_factory=dict)
    sites: Mapping[str, float] = field(default_factory=dict)

    def provider(self, name: str) -> float:
        """A provider's usefulness."""
        return self.providers.get(name, UNKNOWN)

    def site(self, name: str) -> float:
        """A site's usefulness."""
        return self.sites.get(name, UNKNOWN)


@dataclass(frozen=True)
class Standing:
    """The usefulness of one provider or site in one domain, and how many runs it rests on."""

    domain: str
    kind: Literal["provider", "site"]
    name: str
    usefulness: float
    runs: int


@dataclass(frozen=True)
class KnownFailure:
    """The last failure to read a page."""

    reason: str
    at: datetime
    url: str = ""
    lasting: bool = True


class Experience:
    """Safe across threads and processes. Only forgetting raises; other failures warn once.

    Unless `enabled`, nothing is added and nothing has an effect, but what is kept can be listed.
    """

    def __init__(self, path: Path, problems: Problems, enabled: bool) -> None:
        self._database = Database(path, EXPERIENCE_FORMAT, _SCHEMA)
        self._problems = problems
        self._enabled = enabled

    def record(self, domain: str, providers: Mapping[str, bool], sites: Mapping[str, bool]) -> None:
        """Move each one's average towards whether it ended up cited in this run."""
        common = {"domain": domain, "start": UNKNOWN, "rate": RATE}
        steps = [
            {**common, "kind": kind, "name": name, "cited": cited}
            for kind, outcomes in (("provider", providers), ("site", sites))
            for name, cited in outcomes.items()
        ]
        if self._enabled and steps:
            with self._problems.warned(_NOT_LEARNING), self._database.transaction() as database:
                database.executemany(_MOVE, steps)

    def usefulness(self, domain: str) -> Usefulness:
        """What is known in one domain."""
        known = [each for each in self.table() if each.domain == domain] if self._enabled else []
        return Usefulness(
            {each.name: each.usefulness for each in known if each.kind == "provider"},
            {each.name: each.usefulness for each in known if each.kind == "site"},
        )

    def table(self) -> list[Standing]:
        """Everything that is known, by domain and kind, the most useful first."""
        select = "SELECT * FROM usefulness ORDER BY domain, kind, value DESC, name"
        with self._problems.warned(_NOT_LEARNING):
            return [Standing(*row) for row in self._database.rows(select)]
        return []

    def note_failure(self, url: str, reason: str, lasting: bool) -> None:
        """Put a failure on record, in the place of the page's last one."""
        if self._enabled:
            with self._problems.warned(_NOT_LEARNING), self._database.transaction() as database:
                mark = READER * lasting  # A newer reader may manage what this one cannot.
                row = (canonical_url(url), reason, datetime.now(UTC).timestamp(), url, mark)
                database.execute("REPLACE INTO failures VALUES (?, ?, ?, ?, ?)", row)

    def known_failure(self, url: str) -> KnownFailure | None:
        """Why a page is not worth another try: a lasting failure of the last 30 days."""
        for failure in self._failures(url) if self._enabled else []:
            if failure.lasting and datetime.now(UTC) - failure.at < BAN:
                return failure
        return None

    def clear_failure(self, url: str) -> None:
        """Take a page's failure off the record."""
        if self._failures(url):
            with self._problems.warned(_NOT_LEARNING), self._database.transaction() as database:
                database.execute("DELETE FROM failures WHERE page = ?", (canonical_url(url),))

    def failures(self) -> list[KnownFailure]:
        """All failures on record, the latest first."""
        return self._failures(None)

    def forget(self, urls: Collection[str], sites: Collection[str]) -> None:
        """Erase these pages' failures and these sites' usefulness. Raises StoreError."""
        pages, names = json.dumps([*map(canonical_url, urls)]), json.dumps([*sites])
        self._database.erase(
            ("DELETE FROM failures WHERE page IN (SELECT value FROM json_each(?))", [pages]),
            (
                "DELETE FROM usefulness "
                "WHERE kind = 'site' AND name IN (SELECT each.value FROM json_each(?) AS each)",
                [names],
            ),
        )

    def forget_all(self) -> None:
        """Erase everything. Raises StoreError."""
        self._database.erase_all("DELETE FROM failures", "DELETE FROM usefulness")

    def size(self) -> int:
        """The bytes that it takes on disk."""
        return self._database.size()

    def close(self) -> None:
        """Close the file. A later call opens it again."""
        self._database.close()

    def _failures(self, url: str | None) -> list[KnownFailure]:
        with self._problems.warned(_NOT_LEARNING):
            if url is None:
                rows = self._database.rows("SELECT * FROM failures ORDER BY at DESC")
            else:
                select = "SELECT * FROM failures WHERE page = ?"
                rows = self._database.rows(select, canonical_url(url))
            return [
                KnownFailure(reason, datetime.fromtimestamp(at, UTC), address, lasting == READER)
                for _, reason, at, address, lasting in rows
            ]
        return []
