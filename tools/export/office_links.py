"""Links on slides and in cells."""

from tools.export.plain import encoded
from utils.urls import is_web_url

_LONGEST_LINK = 2000  # Office calls a file damaged if one of its links is much longer.


def link_to(address: str | None) -> str | None:
    """An address as a link, if it is on the web and Office can hold it."""
    link = encoded(address) if address and is_web_url(address) else ""
    return link if 0 < len(link) <= _LONGEST_LINK else None
