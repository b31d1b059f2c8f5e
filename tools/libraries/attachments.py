"""Find the files of a bibliography's entries.

It may have come from someone else, so what it names is read only if that is a document.
"""

# ruff: noqa: PTH113, PTH118 - Path's own are slow, and raise on text that is no path.

import os
import re
from collections import Counter
from collections.abc import Collection, Mapping
from itertools import product
from pathlib import Path
from unicodedata import normalize
from urllib.parse import unquote

from tools.libraries.entry import Entry
from tools.reading.folders import may_reach
from utils.urls import is_web_url

_PAGES = (".html", ".htm", ".xhtml")
_DOCUMENTS = (".pdf", ".docx", ".odt", ".rtf", ".epub", ".pptx", ".txt", ".md", *_PAGES)
_MISSING = "Its attachment was not found."
_REFUSED = "Its attachment is no document, and was not opened."
_OUTSIDE = "Its attachment was not uploaded with it."
_UNSURE = "It is not clear which of the PDFs beside the bibliography is its own."
_SHORTEST_TITLE = 8  # Letters. A file's name may have only the start of a title.


def attachments(
    bibliography: Path, entries: Mapping[str, Entry], own: Collection[Path]
) -> tuple[dict[str, list[Path]], dict[str, tuple[str, str]]]:
    """The files of each entry, the main one first, and which one an entry lacks and why."""
    folder, may_leave = bibliography.parent, may_reach(bibliography, os.sep)
    bases = [folder, *folder.glob("*.Data/PDF")]  # The latter is EndNote's.
    ours = tuple(os.path.realpath(path) + os.sep for path in own)
    files: dict[str, list[Path]] = {}
    problems: dict[str, tuple[str, str]] = {}
    for key, entry in entries.items():
        written = [text for text in entry.attachments if not is_web_url(text) and "." in text]
        # A saved web page beside the paper only says the same again.
        written = [text for text in written if not text.lower().endswith(_PAGES)] or written
        found = []
        for text in sorted(written, key=lambda text: not text.lower().endswith(".pdf")):
            is_document = text.lower().endswith(_DOCUMENTS)
            path = _located(text, bases, may_leave) if is_document else None
            real = os.path.realpath(path) if path else text
            if not real.lower().endswith(_DOCUMENTS) or (real + os.sep).startswith(ours):
                problems[key] = text, _REFUSED
            elif not may_reach(bibliography, path or os.sep):
                problems[key] = text, _OUTSIDE
            elif path is None:
                problems[key] = text, _MISSING
            else:  # As in a folder, a link to a file keeps its own name.
                found.append(Path(real if not path.is_symlink() else path))
        files[key] = list(dict.fromkeys(found))
    if bare := {key: entries[key] for key in entries if not files[key]}:
        taken = {path for paths in files.values() for path in paths}
        beside = (
            p for depth in range(3) for p in folder.glob("[!.]*/" * depth + "[!.]*.[pP][dD][fF]")
        )
        fits = _by_name(bare, [path for path in beside if path not in taken])
        claims = Counter(path for paths in fits.values() for path in paths)
        for key, paths in fits.items():
            if len(paths) == claims[paths[0]] == 1:
                files[key] = paths
                problems.pop(key, None)
            else:
                problems[key] = " or ".join(path.name for path in paths), _UNSURE
    return files, problems


def _located(written: str, bases: list[Path], may_leave: bool) -> Path | None:
    """Where it says, or else where the end of its path lies beside the bibliography."""
    if address := re.match(r"(?i)(?:file:(?://localhost|//(?=/))?|internal-pdf://)(.*)", written):
        written = unquote(address[1])
    path = re.sub("^/(?=[A-Za-z]:)", "", written.replace("\\", "/"))
    names = [name for name in path.split("/") if name]
    near = [os.path.join(b, *names[n:]) for n, b in product(range(len(names)), bases)]
    # Merely to look at a share would sign in to its server. Mendeley drops the first slash.
    places = [] if path.startswith("//") else [os.path.join(bases[0], path), f"/{path}"]
    if path.startswith("~/"):
        places = [os.path.join(Path.home(), *names[1:])]
    for place in (*(places if may_leave else ()), *near):
        for spelt in (place, normalize("NFC", place), normalize("NFD", place)):
            if not spelt.startswith("//") and os.path.isfile(spelt):
                return Path(os.path.normpath(spelt))
    return None


def _by_name(entries: Mapping[str, Entry], pdfs: list[Path]) -> dict[str, list[Path]]:
    """The PDFs that are named by an entry's key, DOI or title, as in "Lee - 2020 - Title.pdf"."""
    stems = {path: _letters(path.stem) for path in pdfs}
    fits: dict[str, list[Path]] = {}
    for key, entry in entries.items():
        title, surname = _letters(entry.details.get("title", "")), _letters("".join(entry.surname))
        names = {_letters(key), _letters(entry.details.get("doi", "")), title} - {""}
        start = title[:_SHORTEST_TITLE]
        for path, stem in stems.items():
            is_named = stem in names
            if not is_named and start and start in stem:
                before, rest = stem[: stem.index(start)], stem[stem.index(start) :]
                is_theirs = surname in before if before else len(rest) > 4 * _SHORTEST_TITLE
                years = re.findall(r"\d{4}", before)
                is_then = not years or str(entry.details.get("year", years[0])) in years
                is_named = title.startswith(rest) and is_theirs and is_then
            if is_named:
                fits.setdefault(key, []).append(path)
    return fits


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", normalize("NFKD", text.casefold()))
