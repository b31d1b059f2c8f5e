"""What is asked of a search, and what comes back."""

from dataclasses import dataclass

from tools.records.log import Failure
from tools.records.source import Hit


@dataclass(frozen=True)
class Query:
    """Plain words to search for. `engines` are SearXNG's; none means those in the settings."""

    text: str
    limit: int = 20
    engines: tuple[str, ...] = ()


@dataclass(frozen=True)
class Results:
    """Hits, best first. `answered` is False if no provider worked, which is not "found nothing"."""

    hits: tuple[Hit, ...]
    failures: tuple[Failure, ...]
    answered: bool
