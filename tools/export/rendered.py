"""What every format's `render` returns."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Rendered:
    """A file's bytes, and what its reader should be warned of, such as a missing font."""

    content: bytes
    warnings: tuple[str, ...] = ()
