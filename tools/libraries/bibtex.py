"""BibTeX and BibLaTeX, as reference managers write them."""

import logging
import re
from collections.abc import Iterator

from bibtexparser import model
from bibtexparser.entrypoint import parse_string
from bibtexparser.middlewares import names

from tools.libraries.entry import Entry, people, tidied
from tools.libraries.latex import decoded
from utils.urls import is_web_url

logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)  # Its complaints are told by entry.

_FIELDS = {
    "title": "title",
    "venue": "journaltitle journal booktitle eventtitle",
    "publisher": "publisher institution school organization",
    "volume": "volume",
    "issue": "number issue",
    "pages": "pages",
}
_PIECE = re.compile(r'\\.|[{}"#]|[^\\{}"#]+', re.DOTALL)


def read_bibtex(text: str) -> Iterator[Entry | tuple[str, str]]:
    """Each entry, or the place of a broken one with its fault."""
    strings: dict[str, str] = {}
    found: list[tuple[model.Entry, dict[str, str]]] = []
    text = re.sub(r"(?m)^[ \t]*%.*", "", text)  # Fields and whole entries are commented out so.
    for block in parse_string(text, parse_stack=[]).blocks:
        place = f"line {(block.start_line or 0) + 1}"
        if isinstance(block, model.ParsingFailedBlock):
            # A key or a field that stands twice does no harm.
            if block.ignore_error_block is None:
                key = re.match(r"@\w*\s*[{(]\s*([^\s,={}]{1,80})\s*,", block.raw or "")
                fault = "A brace, a quotation mark, a comma or an equals sign is missing or extra."
                yield f"{key[1]}, {place}" if key else place, fault
            block = block.ignore_error_block or block
        if isinstance(block, model.String):
            strings[block.key.lower()] = _value(block.value, strings)
        elif isinstance(block, model.Entry):
            # A remark at the end of a line stands before the name of the next field.
            named = (("".join(f.key.lower().split()[-1:]), f.value) for f in block.fields)
            found.append((block, dict(named)))
    by_key = {block.key: written for block, written in found}
    for block, written in found:
        parent = by_key.get(_value(written.get("crossref", ""), {}), {})
        inherited = {k: v for k, v in parent.items() if k in ("year", "date", "publisher")}
        inherited["booktitle"] = parent.get("booktitle") or parent.get("title", "")
        fields = {name: _value(value, strings) for name, value in (inherited | written).items()}
        yield _entry(block, fields)


def _entry(block: model.Entry, fields: dict[str, str]) -> Entry:
    def first(choices: str) -> str:
        return next(filter(None, map(fields.get, choices.split())), "")

    details: dict[str, object] = {name: decoded(first(own)) for name, own in _FIELDS.items()}
    if subtitle := decoded(first("subtitle")):
        details["title"] = f"{details['title']}: {subtitle}"
    written = names.split_multiple_persons_names(first("author editor"))
    details |= people([_person(name) for name in written if name != "others"])
    details |= {name: re.sub(r"[\\{}]", "", first(name)) for name in ("doi", "pmid", "pmcid")}
    if first("eprinttype archiveprefix").lower() == "arxiv":
        details["arxiv_id"] = first("eprint")
    url = re.sub(r"\\url|[\\{}]", "", first("url howpublished"))
    url, local = url if is_web_url(url) else "", url if url.startswith("file:") else ""
    files = list(_attachments(first("file pdf local-url") or local))
    about = (block.entry_type, first("date year"))
    return tidied(Entry(block.key, details, first("abstract"), files, url, True), *about)


def _value(written: str, strings: dict[str, str]) -> str:
    """A value without its delimiters, and with `@string`s and `#` worked out."""
    value, depth, is_quoted = "", 0, False
    for piece in _PIECE.findall(written):
        is_inside = bool(depth or is_quoted)
        depth += (piece == "{") - (piece == "}")
        is_quoted ^= piece == '"' and not depth
        if is_inside and (depth or is_quoted):
            value += piece
        elif piece not in '{}"#':
            value += strings.get(piece.strip().lower(), piece.strip())
    return value


def _person(name: str) -> tuple[str, str]:
    if parts := dict(re.findall(r"(\w+)=([^,]*)", name)):  # BibLaTeX's "family=Berg, given=A".
        given, family = parts.get("given", ""), f"{parts.get('prefix', '')} {parts.get('family')}"
        return decoded(given), decoded(family)
    split = names.parse_single_name_into_parts(name, strict=False)
    return decoded(" ".join(split.first)), decoded(" ".join(split.von + split.last + split.jr))


def _attachments(field: str) -> Iterator[str]:
    """Paths stand alone or as "label:path:type", with a semicolon between two."""
    field = field.replace("$\\backslash$", "\\")  # Mendeley's way to escape.
    for item in filter(str.strip, re.split(r"(?<!\\);", field)):
        pieces = re.split(r"(?<!\\):", item.strip())
        if len(pieces) > 2 and not re.match("(?i)file:|https?:", item.strip()):
            # JabRef may add the address that it came from, and a drive's colon may be bare.
            has_drive = len(pieces[1]) == 1 and len(pieces) > 3
            pieces = pieces[1 : 2 + has_drive]
        path = ":".join(pieces)
        # Mendeley writes accents and underscores in LaTeX, even here.
        path = re.sub(r"\{\\(?:[^{}]|\{[^{}]*\})*\}", lambda macro: decoded(macro[0]), path)
        # With a bare drive, a backslash parts folders. Otherwise it escapes.
        yield path if re.match(r"\w:\\(?!\\)", path) else re.sub(r"\\([\\:;_&%#${}])", r"\1", path)
