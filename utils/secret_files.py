"""The folder in the home for what neither git nor another user of the machine may see."""

import os
from pathlib import Path

from utils.encoding import as_text
from utils.errors import StoreError
from utils.home import write_atomically


def secret_file(home: Path, name: str) -> Path:
    """Where a secret of this name is kept. The folder is hidden, so `--docs` passes over it."""
    return home / ".secrets" / name


def read_secret(file: Path) -> str:
    """Its text, or "" if there is none. A file that was made by hand is protected first."""
    if not os.path.exists(file):  # noqa: PTH110 - Path's raises in another user's folder.
        return ""
    try:
        _protect(file)
        return as_text(file.read_bytes())
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise StoreError(f"Cannot read {file} and keep it private: {reason}.") from None


def write_secret(file: Path, text: str) -> None:
    """Replace the file in one step. Raises StoreError."""
    try:
        _protect(file)
    except OSError as error:
        raise StoreError(f"Cannot write {file}: {error.strerror}.") from error
    write_atomically(file, text)


def _protect(file: Path) -> None:
    for path in (file.parent, file):
        if path.exists() and (mode := path.stat().st_mode) & 0o077:
            path.chmod(mode & 0o700)
    # The home may lie anywhere in any repository, so the folder brings its own rule.
    if not (rule := file.with_name(".gitignore")).exists():
        write_atomically(rule, "*\n")
