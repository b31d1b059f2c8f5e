"""What a PDF says about itself. Its fields are often left-overs, so the first page has a say."""

import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from itertools import takewhile

from tools.reading.dates import as_fields, labelled
from tools.reading.pdf_columns import rows_of
from tools.reading.pdf_pages import Page, Span
from tools.reading.pdf_paragraphs import Paragraph
from tools.reading.pdf_sections import ABSTRACT, squash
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
_NAME = re.compile(r"(?:[^\W\d_][\w'’.-]* ){1,4}[^\W\d_][\w'’-]*")
_SURNAME_FIRST = re.compile(r"(?:^|(?<=; ))([^\s,;]+), ([^\s,;]+(?: \w\.)*)(?=;|$)")
_PARTICLE = re.compile(r" (?:v[ao]n|d[aeiou][lnrs]?|l[ae]|te[nr]|bin|[ae]l)\b-?")
_NO_NAME = re.compile(
    r"\b(?:univ\w+|institut\w*|depart\w+|college|school|lab(?:s?|orator\w+)|cent(?:er|re)"
    r"|hospital|inc|ltd|corporation|research|project|group|user|admin\w*|office|date"
    r"|released|journal|editors?|anonymous|of|the|for)\b",
    re.IGNORECASE,
)
# What parts names, or follows one: marks that point to an address, degrees and ranks.
_BETWEEN = re.compile(
    r"[^\w\s.'’-]|[\d⁰¹²³⁴-⁹ᵃ-ᵍᶜᶠ\t]|\b(?:and|AND|und|[Bb]y|Ph\.?D|M\.?D|Jr|Dr|Prof"
    r"|(?:Senior )?Member|Fellow|IEEE)\b\.?"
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
    front = [p for p in paragraphs[:40] if p.page == paragraphs[0].page]
    is_paper = info.kind == "paper" or re.search("abstract|keywords|introduction", opening)
    shown, names = _largest(paragraphs, body_size), []
    # A journal's name or a figure's label may be larger than the title, but no authors follow it.
    for p in sorted(front[:20], key=lambda p: -p.size) if is_paper else ():
        stands_out = p.size > 1.1 * body_size or p.face == "bold"
        after = takewhile(_is_front_matter, front[front.index(p) + 1 :])
        below = [line for other in after for line in other.lines if line.base > p.lines[-1].base]
        below = [line for line in below if (line.size, line.face) != (p.size, p.face)]
        if stands_out and " " in p.text and _is_front_matter(p) and (names := _byline(below)):
            shown = p
            break
    title = stated or info.title
    if shown and not (stated and (squash(stated) in opening or len(shown.text) < 20)):
        title = shown.text.rstrip("*∗⋆†‡¹, ")
    field = _SURNAME_FIRST.sub(r"\2 \1", fields.get("Author", ""))
    authors = _names(field) if len(_names(field)) == len(_pieces(field)) else []
    # Word enters whoever owns the computer. Someone who filled in the title meant the author too.
    if title != stated and not all(squash(max(a.split(), key=len)) in opening for a in authors):
        authors = []
    authors = max(authors, [name for name in names if squash(name) not in squash(title)], key=len)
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


def _is_front_matter(p: Paragraph) -> bool:
    return not (ABSTRACT.match(p.text) or is_section_name(p.text) or p.text.count(" the ") > 2)


def _byline(lines: list[Span]) -> list[str]:
    """The names in the lines that are set like the first with names, apart from addresses."""
    lines = sorted(lines, key=lambda line: (round(line.base), line.left))
    named = [line for line in lines if _names(line.text)]
    if not named or lines.index(named[0]) > 2:
        return []
    kept: list[Span] = []
    names, broken = [], ""
    for line in (x for x in lines if (x.size, x.face) == (named[0].size, named[0].face)):
        near = (x for x in lines if 0.5 < (line.base - x.base) / x.size < 1.6)
        above = [x for x in near if x.left < line.right and line.left < x.right]
        # Right below a name stands its address, unless both lines are parts of a list.
        listed = broken or all(_BETWEEN.search(x.text.expandtabs()) for x in (line, *above))
        if kept and above and not (listed and set(above) <= set(kept)):
            continue
        found, pieces = _names(text := f"{broken} {line.text}"), _pieces(text)
        last = " ".join(pieces[len(found) :]) if found else ""
        broken = last if text.endswith(last) and re.fullmatch(r"\S+(?: \w\.)*", last) else ""
        names += found
        kept += [line] if found else []
    return list(dict.fromkeys(names))


def _pieces(text: str) -> list[str]:
    return [one_line(piece) for piece in _BETWEEN.split(text) if len(piece.strip(" .")) > 1]


def _names(text: str) -> list[str]:
    """The names that a text begins with. Where they are in capitals, so are all of them."""
    pieces = _pieces(text)

    def is_name(piece: str) -> bool:
        capitals = all(word[0].isupper() for word in _PARTICLE.sub(" ", piece).split())
        alike = piece.isupper() == pieces[0].isupper()
        return bool(capitals and alike and _NAME.fullmatch(piece) and not _NO_NAME.search(piece))

    return [name.title() if name.isupper() else name for name in takewhile(is_name, pieces)]
