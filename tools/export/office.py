"""What the slides and the workbook both need."""

from tools.export.plain import clean_line, encoded
from tools.records.claim import Citation
from utils.urls import is_web_url

_LONGEST_LINK = 2000  # Office calls a file damaged if one of its links is much longer.


def link_to(address: str | None) -> str | None:
    """An address as a link, if it is on the web and Office can hold it."""
    link = encoded(address) if address and is_web_url(address) else ""
    return link if 0 < len(link) <= _LONGEST_LINK else None


def whereabouts(citation: Citation) -> str:
    """The headings above a quote, and its page."""
    page = f"page {citation.page}" if citation.page else ""
    return ", ".join(filter(None, (clean_line(citation.context), page)))
