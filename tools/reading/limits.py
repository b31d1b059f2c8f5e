"""What one page may cost."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    """Bytes count after decompression. A download's time includes robots.txt and redirects."""

    page_bytes: int = 5_000_000
    download_seconds: float = 20
    redirects: int = 8
    parse_seconds: float = 30
