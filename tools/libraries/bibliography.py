"""Read a bibliography in whichever format it has: BibTeX, RIS or CSL-JSON."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unicodedata import normalize

import rispy

from tools.libraries.bibtex import read_bibtex
from tools.libraries.entry import Entry, people, tidied
from tools.reading.folders import shown
from tools.reading.limits import Limits
from tools.search.papers.markup import plain
from utils.encoding import as_text
from utils.errors import UsageError
from utils.text import printable

_RIS_START = re.compile(r"^[ \t\ufeff]*TY[ \xa0]{1,2}[-–]", re.MULTILINE)
_RIS_TAG = re.compile(r"^[ \t\ufeff]*([A-Z][A-Z\d])[ \xa0]{1,2}[-–](?:[ \xa0]|$)", re.MULTILINE)
_RIS = {
    "title": "TI T1 CT BT",
    "venue": "JF T2 JO JA J2",
    "publisher": "PB",
    "volume": "VL",
    "issue": "IS",
    "doi": "DO",
}
_CSL = {
    "title": "title",
    "venue": "container-title",
    "publisher": "publisher",
    "volume": "volume",
    "issue": "issue",
    "pages": "page",
    "doi": "DOI",
    "pmid": "PMID",
    "pmcid": "PMCID",
}


def read_bibliography(path: Path) -> tuple[dict[str, Entry], dict[str, str]]:
    """The entries by keys that differ, and each broken one's fault by its place.

    Raises UsageError if the file as a whole is of no use.
    """
    try:
        if not path.is_file() or path.stat().st_size > Limits().local_document_bytes:
            raise ValueError("it is too large, or no ordinary file")
        text = normalize("NFC", printable(as_text(path.read_bytes())))
        if _RIS_START.search(text):
            found = list(_read_ris(text))
        elif path.suffix.lower() == ".json" or text.lstrip()[:1] in ("[", "{"):
            found = list(_read_csl(json.loads(text, strict=False)))
        else:
            found = list(read_bibtex(text))
        if not found:
            raise ValueError("it has no entries")
    except (OSError, ValueError, RecursionError) as error:
        raise UsageError(
            f"Cannot read {shown(path)} as BibTeX, RIS or CSL-JSON: "
            f"{getattr(error, 'strerror', None) or error}."
        ) from error
    entries: dict[str, Entry] = {}
    for entry in (each for each in found if isinstance(each, Entry)):
        keys = (f"{entry.name}-{n}" if n > 1 else entry.name for n in range(1, len(found) + 1))
        entries[next(key for key in keys if key not in entries)] = entry
    return entries, dict(each for each in found if isinstance(each, tuple))


def _read_ris(text: str) -> Iterator[Entry | tuple[str, str]]:
    """Record by record, since the parser neither counts lines nor notices a missing end."""
    starts, line = [found.start() for found in _RIS_START.finditer(text)], 1
    for before, start, end in zip([0, *starts], starts, [*starts[1:], None], strict=False):
        line += text.count("\n", before, start)
        record = _RIS_TAG.sub(r"\1  - ", text[start:end])
        tags = {tag: tag for tag in (*_RIS_TAG.findall(record), "UK")}
        lists = [tag for tag in tags if tag != "TY"]
        try:
            (fields,) = rispy.loads(
                record, mapping=tags, list_tags=lists, delimiter_tags_mapping={}
            )
        except (ValueError, KeyError):
            yield f"line {line}", "It does not open with a TY line and end with an ER line."
        else:
            yield _ris_entry(fields)
            if _RIS_TAG.search(rest := record.partition("\nER  - ")[2]):
                later = line + record.count("\n") - rest.lstrip().count("\n")
                yield f"line {later}", "It does not open with a TY line and end with an ER line."


def _ris_entry(fields: dict[str, Any]) -> Entry:
    def lines(tags: str) -> list[str]:
        return [line for tag in tags.split() for line in fields.get(tag, ()) if line]

    def first(tags: str) -> str:
        return next(filter(None, (" ".join(lines(tag)) for tag in tags.split())), "")

    details: dict[str, object] = {name: plain(first(tags)) for name, tags in _RIS.items()}
    details["pages"] = "-".join(lines("SP EP"))
    # "Family, Given, Suffix". EndNote ends an organisation's name with a comma.
    names = [[*plain(name).split(","), ""] for name in lines("AU A1") or lines("ED A2")]
    details |= people([(name[1].strip(), " ".join([name[0], *name[2:]]).strip()) for name in names])
    dates = [date for date in lines("DA PY Y1") if re.search(r"\d{4}", date)]
    date = next((each for each in dates if first("PY")[:4] in each), "")
    files = [*lines("L1 L2 L4"), *(url for url in lines("UR") if url.startswith("file:"))]
    return tidied(Entry(first("ID"), details, first("AB N2"), files), fields["TY"], date)


def _read_csl(items: Any) -> Iterator[Entry | tuple[str, str]]:
    if isinstance(items, dict):
        items = items.get("items") or items.get("references") or [items]
    for number, item in enumerate(items if isinstance(items, list) else (), 1):
        try:
            yield _csl_entry(item)
        except (AttributeError, LookupError, TypeError, ValueError):
            yield f"item {number}", "It lacks a title, or its authors or date are not as in CSL."


def _csl_entry(item: dict[str, Any]) -> Entry:
    def text(record: dict[str, Any], *names: str) -> str:
        values = (record.get(name) or "" for name in names)
        return plain(" ".join(str(v[0] if isinstance(v, list) else v) for v in values))

    if not item["title"]:
        raise ValueError
    details: dict[str, object] = {name: text(item, own) for name, own in _CSL.items()}
    family = ("dropping-particle", "non-dropping-particle", "family", "literal", "suffix")
    authors = item.get("author") or item.get("editor") or ()
    details |= people([(text(each, "given"), text(each, *family)) for each in authors])
    issued = item.get("issued") or {}
    issued = {"raw": issued} if isinstance(issued, str | int) else issued
    parts = (issued.get("date-parts") or [()])[0]
    date = "-".join(str(part).zfill(2) for part in parts) or text(issued, "raw", "literal")
    key = text(item, "citation-key") or text(item, "id")
    return tidied(Entry(key, details, str(item.get("abstract") or "")), text(item, "type"), date)
