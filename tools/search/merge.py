"""Make providers' hits safe to show and fetch, and fold duplicates together."""

from collections.abc import Iterable

from tools.records.source import Hit, SourceInfo
from tools.search.papers.merge import merge_papers
from utils.text import one_line, printable, shorten
from utils.urls import canonical_url, clean_url, is_web_url, site_of

_TITLE_LIMIT = 300
_SNIPPET_LIMIT = 4000


def merge_hits(hits: Iterable[Hit]) -> tuple[Hit, ...]:
    """One plain-text hit per web page or paper, in the order first seen. Abstracts stay whole."""
    merged: dict[str, Hit] = {}
    for hit in merge_papers(hit for hit in map(_plain, hits) if is_web_url(hit.info.url)):
        key = canonical_url(hit.info.url)
        merged[key] = _combine(merged[key], hit) if key in merged else hit
    return tuple(map(_titled, merged.values()))


def _plain(hit: Hit) -> Hit:
    info = hit.info
    plain = {
        "url": clean_url(info.url).replace(" ", "%20"),
        "title": shorten(info.title, _TITLE_LIMIT),
        "authors": [name for name in map(one_line, info.authors) if name],
        "venue": one_line(info.venue or "") or None,
        "doi": one_line(info.doi or "") or None,
    }
    whole = info.read_as == "abstract"
    snippet = printable(hit.snippet) if whole else shorten(hit.snippet, _SNIPPET_LIMIT)
    return Hit(info.model_copy(update=plain), snippet, hit.provider)


def _combine(first: Hit, second: Hit) -> Hit:
    """The first hit, with what only the second knows. One that holds an abstract comes first."""
    if second.info.read_as == "abstract" and first.info.read_as != "abstract":
        first, second = second, first
    known = {name: value or getattr(second.info, name) for name, value in first.info}
    if known["citation_count"] is None:
        known["citation_count"] = first.info.citation_count  # It may be 0.
    if first.info.kind == "web":
        known["kind"] = second.info.kind
    if second.info.url.startswith("https:") and not first.info.url.startswith("https:"):
        known["url"] = second.info.url
    snippet = first.snippet
    if first.info.read_as != "abstract" or second.info.read_as == "abstract":
        snippet = max(snippet, second.snippet, key=len)
    return Hit(SourceInfo(**known), snippet, first.provider)


def _titled(hit: Hit) -> Hit:
    title = hit.info.title or site_of(hit.info.url)
    return Hit(hit.info.model_copy(update={"title": title}), hit.snippet, hit.provider)
