"""The numbers of a report's versions, which outlast the deletion of any."""

from collections.abc import Iterable

from tools.records.log import ResearchLog


def number_after(last: int, least: int) -> int:
    """A version's number. The `least` in its log may be one that it has copied from another."""
    return max(last + 1, least)


def numbers_of(versions: Iterable[ResearchLog]) -> dict[str, int]:
    """The number of each version by its id. They come the oldest first."""
    numbers, last = {}, 0
    for version in versions:
        numbers[version.id] = last = number_after(last, version.number)
    return numbers
