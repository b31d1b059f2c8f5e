"""What a PDF says about itself. Its fields are often left-overs, so the first page has a say."""

import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from tools.reading.dates import as_fields, labelled
from tools.reading.pdf_columns import rows_of
from tools.reading.pdf_pages import Page
from tools.reading.pdf_paragraphs import Paragraph
from tools.reading.pdf_sections import squash
from tools.reading.retractions import is_stamped
from tools.reading.titles import BIBLIOGRAPHY, is_real_title, is_section_name
from tools.records.retraction import warns
from tools.records.source import SourceInfo
from utils.text import one_line, shorten

_DOI = re.compile(r"\b10\.\d{4,9}/[^\s\"<>]*[^\s\"<>.,;)\]]")
_ARXIV_STAMP = re.compile(r"arXiv:(\d{4}\.\d{4,5}|[a-z.-]+/\d{7})(?:v\d+)? \[.+?\] \d+ \w+ (\d{4})")
_YEARS = (
    r"\bpublished(?: online)?(?: on)?:? [\w ,.]{0,16}?\b((?:19|20)\d\d)\b",
    r"(?:©|\bcopyright\b)(?: the authors?(?:\(s\))?)?[ ,]*((?:19|20)\d\d)\b",
)
_IN_MARGIN = re.compile(r"(?<![\w./-])((?:19|20)\d\d)(?![\w/-]|\.\d)")
_NAME = re.compile(r"(?:[^\W\d_][\w'’.-]* ){1,3}[^\W\d_][\w'’-]+")
_NO_NAME = re.compile(
    r"\b(?:universi\w+|institut\w*|department|college|school|laborator\w+|cent(?:er|re)|hospital"
    r"|inc|ltd|corporation|user|admin\w*|office|authors?|anonymous|of|the|for)\b",
    re.IGNORECASE,
)


def imprint(page: Page, fields: Mapping[str, str]) -> dict[str, object]:
    """The ids, date and retraction, from the fields and from a first page that has its margins.

    The day on which the file was made is no year of publication, so it is not used.
    """
    rows = rows_of(page.spans)
    margins: list[str] = []
    lines: list[str] = []
    for row in rows:
        if any(BIBLIOGRAPHY.fullmatch(span.text) for span in row):
            break
        lines += [span.text for span in row]
        if min(row[0].base, page.height - row[0].base) < 0.09 * page.height:
            margins += [span.text for span in row if row is rows[0] or row is rows[-1]]
    # A DOI inside a sentence is that of another work.
    own = [line for line in lines if re.match(r"(?i)doi\b|https?://(?:dx\.)?doi\.org/", line)]
    stated = " ".join(fields.get(name, "") for name in ("doi", "Subject", "Keywords", "Title"))
    dois = set(_DOI.findall(stated)) or set(_DOI.findall(" ".join(own + margins)))
    found: dict[str, object] = {"doi": dois.pop()} if len(dois) == 1 else {}
    years = [year for pattern in _YEARS for year in re.findall(pattern, "\n".join(lines), re.I)]
    if stamp := _ARXIV_STAMP.search(page.stamps):
        found |= {"arxiv_id": stamp[1], "preprint": "doi" not in found}
        years.insert(0, stamp[2])
    if found:
        found["kind"] = "paper"
        years += _IN_MARGIN.findall(" ".join(m for m in margins if "ownloaded" not in m))
    if years and int(years[0]) <= datetime.now(UTC).year + 1:
        found["year"] = int(years[0])
    # A paper's "Revised" comes before its publication, and an arXiv copy goes by its stamp.
    if (when := max(labelled(lines), default=None)) and not stamp:
        is_revision = "doi" in found and found.get("year", when.year) != when.year
        found |= {} if is_revision else as_fields(when)
    stamped = is_stamped([page.stamps, *margins])
    found["retracted"] = stamped or warns(fields.get("Title", ""), "kind" in found)
    return found


def describe(
    info: SourceInfo, fields: Mapping[str, str], paragraphs: Sequence[Paragraph], body_size: float
) -> SourceInfo:
    """`info` with the title and authors, where the fields or the first page can be trusted."""
    opening = squash(" ".join(p.text for p in paragraphs if p.page <= paragraphs[0].page + 1))
    stated = one_line(fields.get("Title", ""))
    stated = stated if is_real_title(stated) else ""
    shown = _largest(paragraphs, body_size)
    if not shown and "abstract" in opening:  # A manuscript's title is only bold.
        bold = next((p for p in paragraphs[:3] if p.face == "bold" and len(p.text) > 20), None)
        shown = None if bold is None or is_section_name(bold.text) else bold
    title = stated or info.title
    if shown and not (stated and (squash(stated) in opening or len(shown.text) < 20)):
        title = shown.text.rstrip("*∗⋆†‡, ")
    authors = _names(fields.get("Author", ""))
    # Word enters whoever owns the computer. Someone who filled in the title meant the author too.
    if title != stated and not all(squash(max(a.split(), key=len)) in opening for a in authors):
        authors = []
    if shown and not authors and "abstract" in opening:
        below = paragraphs[paragraphs.index(shown) + 1 :][:1]
        names = _names(re.sub(r"[\d*∗†‡§¶]+(?:,[\d*∗†‡§¶]+)*", "", below[0].text)) if below else []
        authors = names if len(names) > 1 else []
    return info.model_copy(update={"title": shorten(title, 300), "authors": authors})


def _largest(paragraphs: Sequence[Paragraph], body_size: float) -> Paragraph | None:
    """The text near the start that is set larger than the rest of its page and the next."""
    first = paragraphs[0].page
    worded = [p for p in paragraphs if p.page <= first + 1 and sum(map(str.isalpha, p.text)) > 3]
    top = max((p for p in worded[:12] if p.page == first), key=lambda p: p.size, default=None)
    if top is None or top.size < 1.15 * body_size or len(top.text) > 300 or top.kind == "table":
        return None
    rivals = any(p.size >= top.size and squash(p.text) != squash(top.text) for p in worded)
    return None if rivals or is_section_name(top.text) else top


def _names(text: str) -> list[str]:
    """The names in a list of people, or none if anything else stands among them."""
    text = one_line(text)
    if re.fullmatch(r"[^\s,;]+, [^\s,;]+(?: \w\.)?(?:; [^,;]+, [^,;]+)*", text):
        text = ";".join(" ".join(name.split(", ")[::-1]) for name in text.split("; "))
    names = [name.strip() for name in re.split(r"[,;&·]|\band\b", text) if name.strip()]
    real = all(_NAME.fullmatch(n) and n[0].isupper() and n.split()[-1][0].isupper() for n in names)
    return names if real and not _NO_NAME.search(text) else []
