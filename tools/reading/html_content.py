"""Tell a page's content from what surrounds it.

trafilatura's extract says which blocks are content. Their text comes from the page's own tree,
since the extract lacks many definitions and list items, and dates within sentences.
"""

import re
from collections.abc import Iterable
from copy import deepcopy
from itertools import islice, pairwise

import trafilatura

from tools.reading.html_blocks import Piece
from tools.reading.html_tree import Element, names_of
from tools.reading.walls import is_small_print

_ASIDE = re.compile(
    r"(?<![a-z])(?:aside|form|sidebar|related|shar(?:e|ing)|social|newsletter|subscribe|signup|ads?"
    r"|promo|advert\w*|sponsor\w*|banner|widget|menu|nav|navigation|byline|author|tags|meta|popup"
    r"|modal|cookies?|consent|recommend\w*|feedback|cta|masthead|teaser|tagline)(?![a-z])"
)
_LEADS_AWAY = "(ancestor::a|.//a[. = ..][$is_heading])[@href][not(contains(@href, '#'))]"
_UNFOLDS = "@opened-by|self::summary"
_PROBE = 30  # Shorter texts turn up in the extract by chance.
_FEW = 500


def content_of(root: Element, everything: list[Piece], is_forum: bool) -> list[Piece]:
    """What trafilatura takes, and the text that belongs with it."""
    pieces = [p for p in everything if not p.is_links and not is_small_print(p.text)]
    entries = _size(p for p in everything if p.is_links or (p.linked and _is_scrap(p)))
    # In an index, and just above a list of links, the bits of text are only labels.
    is_index = entries > max(2000, 0.8 * _size(everything))
    labels = {p for p, below in pairwise(everything) if below.is_links and p.path == below.path}
    labels = {piece for piece in labels if re.fullmatch(r"[^\d.。\n]{1,40}", piece.text)}
    pieces = [p for p in pieces if _is_prose(p) or not (is_index or p in labels)]
    taken, asides = _extracted(root, pieces), _asides(root)
    free = [p for p in pieces if p.element not in asides and not _is_teaser(p)]
    prose = list(filter(_is_prose, free))
    if free and _size(taken) < _FEW:  # Of a page with so little, trafilatura takes everything.
        taken = {p for p in taken if p.element not in asides or len(p.text) > 3 * _PROBE}
    if is_forum or _size(taken) <= min(_size(prose) / 2, 2 * _FEW):
        taken.update(prose or free)
    # trafilatura may read only the first of several posts, sections or tabs that are built alike,
    # or only an article that lacks the page's heading and is a teaser beside the story.
    long = [piece for piece in taken if len(piece.text) >= _PROBE] or taken
    builds, frames = set(map(_build, long)), {piece.element.getparent() for piece in long}
    frames.update(root.xpath("self::*[not(.//article//h1)]//h1/parent::*[.//article]"))
    span = [i for i, p in enumerate(free) if p in taken] or [0]
    first = next((i for i, p in enumerate(free[: span[0]]) if len(p.path) > 1), span[0])
    for i, piece in enumerate(free):
        piece.path = [heading for heading in piece.path if heading[2] not in asides]
        is_near = first <= i <= span[-1] or not frames.isdisjoint(piece.element.iterancestors())
        is_marked_up = piece.element.tag in ("p", "dd", "dt", "table")
        is_text = is_marked_up or not _is_scrap(piece) or re.search(r"\d|\w: \w", piece.text)
        # trafilatura drops what is collapsed.
        is_answer = _is_prose(piece) and any(e.xpath(_UNFOLDS) for _, _, e in piece.path[-1:])
        if (is_near and is_text) or is_answer or _build(piece) in builds:
            taken.add(piece)
    return [piece for piece in pieces if piece in taken]


def _extracted(root: Element, pieces: list[Piece]) -> set[Piece]:
    found = trafilatura.bare_extraction(deepcopy(root), include_comments=False)
    body = () if found is None or isinstance(found, dict) else found.body.itertext()
    extract, taken, cursor = "".join("".join(body).split()), set(), 0
    for piece in pieces:
        text = "".join(piece.text.split())
        at = extract.find(text[: 2 * _PROBE], cursor, cursor + 10 * _PROBE)
        at = extract.find(text[: 2 * _PROBE]) if at < 0 and len(text) >= _PROBE else at
        if at >= 0:
            taken.add(piece)
            cursor = max(at, at + len(text) - _PROBE)
    return taken


def _asides(root: Element) -> set[Element]:
    """All that lies in a side bar, a form or the like. A page's wrapper may be named so too."""
    found: set[Element] = set()
    half = len("".join(root.find("body").text_content().split())) / 2
    for element in root.iterfind("body//*"):
        names = "" if element in found else " ".join((element.tag, *names_of(element)))
        is_named = _ASIDE.search(names) and "footnote" not in names
        if is_named and len("".join(element.text_content().split())) < half:
            found.update(element.iter())
    return found


def _is_teaser(piece: Piece) -> bool:
    """Whether it lies in a link to another page, or under a heading that is one."""
    level, _, heading = piece.path[-1] if piece.path else (0, "", piece.element)
    element = heading if 1 < level < 7 else piece.element
    return bool(element.xpath(_LEADS_AWAY, is_heading=1 < level < 7))


def _is_prose(piece: Piece) -> bool:
    plain = len(piece.text) - piece.linked
    return plain > _PROBE and bool(re.search(r"[.!?](?:\W|$)|[。؟।]", piece.text))


def _is_scrap(piece: Piece) -> bool:
    return piece.kind == "paragraph" and not _is_prose(piece)


def _size(pieces: Iterable[Piece]) -> int:
    return sum(len(piece.text) for piece in pieces)


def _build(piece: Piece) -> tuple[tuple[str, ...], ...]:
    around = (piece.element, *islice(piece.element.iterancestors(), 8))
    return tuple((e.tag, *e.get("class", "").split()[:1]) for e in around)
