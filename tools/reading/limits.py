"""What one page or file may cost."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    """Bytes count after decompression. A download's time includes robots.txt and redirects.

    A cut PDF or Word file cannot be read at all, so these documents get more of everything.
    """

    page_bytes: int = 5_000_000
    download_seconds: float = 20
    redirects: int = 8
    parse_seconds: float = 30
    document_bytes: int = 50_000_000
    document_download_seconds: float = 60
    document_parse_seconds: float = 120
    local_document_bytes: int = 200_000_000
    local_text_bytes: int = 20_000_000
    render_seconds: float = 30
    render_requests: int = 100
    render_bytes: int = 25_000_000
