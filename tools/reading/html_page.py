"""Find the main content of a web page.

trafilatura is good at telling where the content is, but it drops headings, terms and short
blocks, and changes the white space around inline tags. So its extract only votes for a region of
the page, and the text and structure come from the page's own tree.
"""

import re
from collections import Counter
from copy import deepcopy
from itertools import pairwise

import trafilatura

from tools.reading.dates import as_fields
from tools.reading.html_blocks import Piece, find_pieces, to_blocks
from tools.reading.html_date import date_of
from tools.reading.html_lines import Line, lines_of, opening
from tools.reading.html_metadata import describe
from tools.reading.html_tree import Element, load, remove_furniture, remove_unseen
from tools.reading.retractions import says_retracted
from tools.reading.walls import is_cookie_notice, refuse_walls
from tools.records.source import Document, SourceInfo

# Shorter texts turn up in the extract by chance, so they have no vote.
_PROBE = 30
_REGION_SHARE = 0.9
_FOOTERS = "(//footer|//div[@id='footer' or @class='footer'])[last()]|//article[.//h1]/footer"
_SMALL_PRINT = re.compile(
    r"(?:copyright\s*)?(?:©|\(c\) \d{4})|copyright \d{4}|this page (was )?last "
)


def parse_html(text: str, info: SourceInfo) -> Document:
    """The content of a page. `info` holds what is known without it. Raises ReadError."""
    root, truncated = load(text)
    info, paid = describe(root, info)
    notices = root.xpath("string(//noscript)")
    remove_unseen(root)
    whole_page = " ".join(root.itertext())
    footer = [line for part in root.xpath(_FOOTERS) for line in lines_of(part)]
    remove_furniture(root)
    lines = [line for body in root.iterfind("body") for line in lines_of(body)]
    info = _with_what_is_shown(info, lines, footer)
    pieces = _main_content(root)
    if not pieces and info.origin == "local":
        pieces = find_pieces(root)
    document = Document(info, to_blocks(pieces, info.title), truncated)
    if info.origin == "public":
        title = f"{info.title} | {' '.join(root.xpath('string(//h1)').split())}"
        refuse_walls(title, document.text, f"{notices} {whole_page}", paid, text)
    return document


def _with_what_is_shown(info: SourceInfo, lines: list[Line], footer: list[Line]) -> SourceInfo:
    """Dates and notices often stand outside the main content, so all of the page is looked at."""
    when = date_of(info, lines, footer)
    top = (line.text for line in opening(lines, info.title))
    retracted = info.retracted or says_retracted([info.title], top, info.kind == "paper")
    return info.model_copy(update={**as_fields(when), "retracted": retracted})


def _main_content(root: Element) -> list[Piece]:
    everything = find_pieces(root)
    pieces = [piece for piece in everything if not piece.is_links and not _is_small_print(piece)]
    if _is_index(everything):
        pieces = [piece for piece in pieces if _has_sentence(piece)]
    if not pieces:
        return []
    voted = _votes(root, pieces)
    region = _region(root, voted)
    inside = set(region.iter())
    kept = [p for p in pieces if p in voted or (p.element in inside and not p.aside)]
    kept = _without_link_introductions(kept, everything)
    # Short scraps before the first heading and the first real text are the site's masthead.
    start = next(
        (i for i, p in enumerate(kept) if p in voted or p.path or p.kind != "paragraph"), 0
    )
    for piece in kept:
        if piece.element in inside:
            piece.path = tuple(
                heading
                for heading in piece.path
                if heading.element in inside or _leads_into(heading.element, region)
            )
    return kept[start:]


def _votes(root: Element, pieces: list[Piece]) -> dict[Piece, int]:
    """The pieces that trafilatura also extracts, with their lengths."""
    found = trafilatura.bare_extraction(deepcopy(root), fast=True, include_comments=False)
    if found is None or isinstance(found, dict):
        return {}
    extract = _squash("".join(found.body.itertext()))
    votes = {}
    cursor = 0
    for piece in pieces:
        text = _squash(piece.text)
        if len(text) >= _PROBE:
            probe = text[: 2 * _PROBE]
            at = extract.find(probe, cursor)
            at = at if at >= 0 else extract.find(probe, 0, cursor + len(probe))
            if at >= 0:
                votes[piece], cursor = len(text), at
    return votes


def _region(root: Element, votes: dict[Piece, int]) -> Element:
    """The smallest part of the page that holds nearly all of the extract."""
    weights: Counter[Element] = Counter()
    for piece, length in votes.items():
        for ancestor in piece.element.iterancestors():
            weights[ancestor] += length
    needed = _REGION_SHARE * sum(votes.values())
    region = root.find("body")
    while child := [child for child in region if votes and weights[child] >= needed]:
        region = child[0]
    # One long section is not the whole text when the page says how far that reaches.
    declared = region.xpath("ancestor-or-self::*[self::article or self::main or @role='main']")
    if declared:
        return declared[-1]
    while region.tag != "body" and _is_part(region):
        region = region.getparent()
    return region


def _is_part(element: Element) -> bool:
    """Whether an element is one of several alike, or stands beside a heading or a paragraph."""
    if element.tag not in ("div", "td"):
        return True
    return any(
        sibling.tag in ("p", "h1", "h2", "h3", "h4", "pre")
        or (sibling.get("class") and sibling.get("class") == element.get("class"))
        or sibling.xpath("self::div//*[self::h1 or self::h2]")
        or sibling.xpath("self::div[.//h3][normalize-space(.//h3) = normalize-space()]")
        for sibling in element.getparent()
        if sibling is not element
    )


def _leads_into(heading: Element, region: Element) -> bool:
    return heading.tag == "h1" or heading.getparent() in set(region.iterancestors())


def _without_link_introductions(kept: list[Piece], everything: list[Piece]) -> list[Piece]:
    """Leave out a label such as "See also:" when the links that it announces are gone."""
    orphans = {
        piece
        for piece, following in pairwise(everything)
        if following.is_links and len(piece.text) < 40 and not piece.text.endswith((".", "。"))
        if piece.kind == "paragraph" and piece.path == following.path
    }
    return [piece for piece in kept if piece not in orphans]


def _is_index(pieces: list[Piece]) -> bool:
    """Whether a page is a long run of links, so that the bits between them are their labels."""
    entries = sum(
        piece.letters
        for piece in pieces
        if piece.is_links
        or (piece.kind == "paragraph" and piece.linked and not _has_sentence(piece))
    )
    return entries > max(2000, 0.8 * sum(piece.letters for piece in pieces))


def _has_sentence(piece: Piece) -> bool:
    return piece.letters - piece.linked > 40 and bool(re.search(r"[.!?](?:\W|$)|。", piece.text))


def _is_small_print(piece: Piece) -> bool:
    text = piece.text
    if piece.kind != "paragraph":
        return False
    return is_cookie_notice(text) or (len(text) < 200 and bool(_SMALL_PRINT.match(text.lower())))


def _squash(text: str) -> str:
    return "".join(text.split())
