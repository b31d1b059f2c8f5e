"""Whether a source lies within the sites and dates that the user allows."""

import re
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from tools.records.source import SourceInfo
from tools.search.query import Scope
from utils.urls import site_of

_HOST = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*|[0-9a-f:]+")
_DECORATION = re.compile(r"^(site:)?\*?\.?", re.IGNORECASE)


@dataclass(frozen=True)
class Site:
    """A host with its subdomains. A port or a path narrows it."""

    host: str
    port: int | None = None
    path: str = ""

    def holds(self, other: "Site") -> bool:
        """Whether all of `other` lies within this site."""
        return (
            f".{other.host}".endswith(f".{self.host}")
            and self.port in (None, other.port)
            and f"{other.path}/".startswith(f"{self.path}/")
        )


def parse_site(text: str) -> Site | None:
    """The site in a host name or a pasted address. None if the text names no site."""
    address = _DECORATION.sub("", text.strip())
    address = address if "://" in address else f"//{address}"
    with suppress(ValueError):  # From a bad port, a bad IPv6 address or an empty label.
        parts = urlsplit(address)
        host = site_of(address).encode("idna").decode()
        port = None if parts.port in (80, 443) else parts.port
        if _HOST.fullmatch(host):
            return Site(host, port, unquote(parts.path).rstrip("/*"))
    return None


def parse_sites(texts: tuple[str, ...]) -> list[Site]:
    """The sites among these texts."""
    return [site for site in map(parse_site, texts) if site]


def allows(scope: Scope, info: SourceInfo) -> bool:
    """Whether a source may be used. An undated one passes, and so do the user's own files."""
    if info.origin == "local":
        return True
    if info.year and scope.since and info.year < scope.since.year:
        return False
    if info.date and scope.since and info.date < scope.since.isoformat():
        return False
    if info.year and scope.until and info.year > scope.until.year:
        return False
    places = parse_sites(_addresses(info))

    def is_on(sites: tuple[str, ...]) -> bool:
        return any(site.holds(place) for site in parse_sites(sites) for place in places)

    return (not scope.sites or is_on(scope.sites)) and not is_on(scope.excluded_sites)


def may_be_too_old(scope: Scope, info: SourceInfo) -> bool:
    """Whether a source passes `since` only because too little is known of its date."""
    earliest = info.date or f"{info.year or 0:04}-01-01"
    return bool(scope.since and info.origin == "public" and earliest < scope.since.isoformat())


def rules_out(scope: Scope, host: str) -> bool:
    """Whether no page of this host could be allowed."""
    whole = Site(host)
    wanted = any(Site(site.host).holds(whole) for site in parse_sites(scope.sites))
    excluded = any(site.holds(whole) for site in parse_sites(scope.excluded_sites))
    return excluded or (bool(scope.sites) and not wanted)


def _addresses(info: SourceInfo) -> tuple[str, ...]:
    """A paper is at home in each archive that holds it, whichever address it is cited by."""
    addresses = (
        info.url,
        info.pdf_url,
        info.pmid and f"pubmed.ncbi.nlm.nih.gov/{info.pmid}",
        info.pmcid and f"pmc.ncbi.nlm.nih.gov/articles/{info.pmcid}",
        info.arxiv_id and f"arxiv.org/abs/{info.arxiv_id}",
    )
    return tuple(filter(None, addresses))
