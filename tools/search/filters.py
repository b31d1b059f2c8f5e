"""A scope in the terms of search services, so that their hits are not spent outside it.

Each filter lets through at least what the scope allows. scope.py has the last word.
"""

import re
from datetime import date
from typing import Literal
from urllib.parse import quote

from tools.search.query import Scope
from tools.search.scope import Site, parse_sites

Period = Literal["day", "week", "month", "year"]

_DAYS: dict[Period, int] = {"day": 1, "week": 7, "month": 30, "year": 365}
_LONGEST_OPERATORS = 200
_NUMERIC_HOST = re.compile(r"[\d.]+|.*:.*")


def period(scope: Scope) -> Period | None:
    """The shortest of the usual periods that reaches back to `since`, if one does."""
    if scope.since is None:
        return None
    age = (date.today() - scope.since).days
    return next((name for name, days in _DAYS.items() if age < days), None)


def with_sites(words: list[str], scope: Scope, characters: int = 2000, count: int = 300) -> str:
    """The words, then `site:` operators. Words are dropped to keep within a service's limits."""
    wanted, excluded = _known_to_engines(scope)
    either = " OR ".join(map(_operator, wanted))
    operators = ""
    for part in (f"({either})" if wanted[1:] else either, *(f"-{_operator(s)}" for s in excluded)):
        if part and len(operators) + len(part) < _LONGEST_OPERATORS:
            operators += f" {part}"
    text = " ".join(words[: count - len(operators.split())])
    return text[: characters - len(operators)].rstrip() + operators


def domains(scope: Scope) -> tuple[list[str], list[str]]:
    """The whole domains to search within, and those to leave out. One list is always empty."""
    wanted, excluded = _known_to_engines(scope)
    if wanted and all("." in site.host for site in wanted):
        return list(dict.fromkeys(site.host for site in wanted)), []
    return [], [site.host for site in excluded if "." in site.host and not site.path]


def _known_to_engines(scope: Scope) -> tuple[list[Site], list[Site]]:
    """Engines know sites by name alone, not by number or port."""
    wanted, excluded = parse_sites(scope.sites), parse_sites(scope.excluded_sites)
    return (
        [] if any(_NUMERIC_HOST.fullmatch(site.host) for site in wanted) else wanted,
        [site for site in excluded if not site.port and not _NUMERIC_HOST.fullmatch(site.host)],
    )


def _operator(site: Site) -> str:
    return f"site:{site.host}{quote(site.path, errors='replace')}"
