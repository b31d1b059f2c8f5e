"""What was typed at the prompt, as the line editor keeps it on disk."""

import re
from collections.abc import Collection
from pathlib import Path

from utils.errors import StoreError
from utils.home import write_atomically

HISTORY_FILE = "prompt_history"


def typed_messages(home: Path) -> list[str]:
    """Every message, the oldest first. Raises StoreError."""
    return [_message(entry) for entry in _entries(home / HISTORY_FILE)]


def remove_typed(home: Path, messages: Collection[str]) -> None:
    """Take these messages out. Raises StoreError."""
    if messages:
        file = home / HISTORY_FILE
        write_atomically(file, "".join(e for e in _entries(file) if _message(e) not in messages))


def _entries(file: Path) -> list[str]:
    """Each is a line with its time, and its own lines after a "+" each."""
    try:
        entries = re.split(r"(?m)^(?=# )", file.read_text("utf-8", "replace"))
    except (FileNotFoundError, IsADirectoryError):
        return []
    except OSError as error:
        raise StoreError(f"Cannot read {file}: {error.strerror}.") from error
    return [entry for entry in entries if entry.strip()]


def _message(entry: str) -> str:
    return "\n".join(re.findall(r"(?m)^\+(.*)", entry))
