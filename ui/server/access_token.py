"""The token that every client of the server has to show."""

import os
import re
import secrets
from collections.abc import Callable
from pathlib import Path

from utils.errors import StoreError, UsageError
from utils.secret_files import read_secret, secret_file, write_secret

TOKEN_VARIABLE = "FOOTNOTE_TOKEN"  # noqa: S105


def chosen_token() -> str | None:
    """The token that the environment sets, if any. Raises UsageError."""
    token = os.environ.get(TOKEN_VARIABLE)
    return _checked(token, TOKEN_VARIABLE) if token else None


def kept_token(home: Path, say: Callable[[str], None]) -> str:
    """The home's token, which is made at first use. Raises UsageError."""
    file, new = secret_file(home, "token"), secrets.token_urlsafe(24)
    try:
        if kept := read_secret(file).strip():
            return _checked(kept, f"The token in {file}")
        write_secret(file, f"{new}\n")
    except StoreError as error:  # A read-only home still serves.
        say(f"{error} The token holds only until this server ends.")
    return new


def _checked(token: str, origin: str) -> str:
    if not re.fullmatch(r"[!-~]{16,}", token):
        raise UsageError(f"{origin} needs 16 or more ASCII characters, without spaces.")
    return token
