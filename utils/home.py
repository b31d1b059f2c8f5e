"""Where Footnote keeps its files, and how it writes them."""

import os
import tempfile
from pathlib import Path

from utils.errors import StoreError


def find_home() -> Path:
    """FOOTNOTE_HOME, else the checkout when run from one, else the platform's data folder."""
    if chosen := os.environ.get("FOOTNOTE_HOME"):
        return Path(chosen).expanduser().resolve()
    root = Path(__file__).resolve().parent.parent
    if (root / "pyproject.toml").is_file():
        return root
    from platformdirs import user_data_path

    return user_data_path("footnote", appauthor=False)


def write_atomically(path: Path, text: str) -> None:
    """Replace a file in one step, so that a crash leaves the old content or the new."""
    scratch: Path | None = None
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        handle, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.", suffix=".tmp")
        scratch = Path(name)
        with os.fdopen(handle, "w", encoding="utf-8", errors="replace", newline="\n") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        scratch.replace(path)
    except OSError as error:
        if scratch:
            scratch.unlink(missing_ok=True)
        raise StoreError(f"Cannot write {path}: {error.strerror or error}.") from error
