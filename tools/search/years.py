"""Ranges of years, as in 2020-2024, 2023- and -2015."""

from dataclasses import replace
from datetime import date

from tools.search.query import Scope


def within_years(scope: Scope, years: str | None) -> Scope:
    """A scope narrowed to a well-formed range of years, or to a single year."""
    if not years:
        return scope
    first, dash, last = years.partition("-")
    last = last if dash else first
    starts = [scope.since, date(max(int(first), 1), 1, 1) if first else None]
    until = date(max(int(last), 1), 12, 31) if last else scope.until
    return replace(scope, since=max(filter(None, starts), default=None), until=until)
