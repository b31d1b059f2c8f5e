"""Elements as plain text, in which powers, indices and fractions keep their value."""

import re
from collections.abc import Iterator
from unicodedata import normalize

from lxml import etree

from tools.reading.html_tree import BLOCK_TAGS, Element, empty
from utils.text import RAISED, single_spaced

_GAP = "\u1680"  # A space that stays only where it keeps two words or numbers apart.
_NEEDLESS_GAP = re.compile(f"{_GAP}(?:(?<![\\w{_GAP}].){_GAP}*|{_GAP}*(?![\\w{_GAP}]))")
_SMALL = {
    "^": str.maketrans("0123456789+-−=()n ,", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿ ,"),
    "_": str.maketrans("0123456789+-−=() ,", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎ ,"),
}
_FRACTIONS = {normalize("NFKC", sign): sign for sign in "¼½¾⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"}
_FORMULAS = {
    **dict.fromkeys(("msub", "munder"), "{base}{sub}"),
    **dict.fromkeys(("msubsup", "munderover"), "{base}{sub}{sup}"),
    **dict.fromkeys(("mspace", "mmultiscripts", "mtr"), " {spaced} "),
    "msup": "{base}{sup}",
    "mfrac": _GAP + "{0}/{1}" + _GAP,
    "mroot": _GAP + "{0}^(1/{1})",
    "msqrt": "√({joined})",
    "mfenced": "({spaced})",
}


def line_of(element: Element) -> str:
    """An element's text as one line."""
    return tidy("".join(text for _, text in texts_of(element, " ")))


def tidy(text: str) -> str:
    """Text with its white space as a browser shows it."""
    return single_spaced(_NEEDLESS_GAP.sub("", text)) if text.strip() else ""


def texts_of(root: Element, gap: str) -> Iterator[tuple[Element, str]]:
    """Each text and the element that it opens, if any, with `gap` at blocks and line breaks."""
    for event, element in etree.iterwalk(root, events=("start", "end")):
        is_block = element.tag in BLOCK_TAGS
        if event == "start":
            yield element, " " * (is_block and gap == " ") + (element.text or "")
        elif element is not root:
            yield None, gap * (is_block or element.tag == "br") + (element.tail or "")


def write_out(root: Element) -> None:
    """Replace MathML, `sup` and `sub` by text. Inner ones come first."""
    for part in reversed([part for math in root.iter("math") for part in math.iter()]):
        empty([part], _formula(part))
    smalls = {e: line_of(e) for e in root.iter("sup", "sub") if len(e.text_content()) < 40}
    before, last = {}, ""
    for element, text in texts_of(root, " ") if smalls else ():
        before[element], last = last, (last + text)[-2:]
    for small in reversed(smalls):
        text, below = small.text_content(), small.getnext()
        if (small.tail or "").strip() in ("⁄", "∕", "/") and smalls.get(below, "").isdigit():
            fraction, small.tail, below.text = f"{text.strip()}⁄{smalls[below]}", "", ""
            empty([small], _FRACTIONS.get(fraction, _GAP + fraction))
        else:
            empty([small], _small("^" if small.tag == "sup" else "_", text, before[small]))


def _small(mark: str, text: str, before: str, is_math: bool = False) -> str:
    after_number = re.search(r"\d[.,]?$", before)
    if mark == "^" and after_number and re.fullmatch(r"[-−+]?[0-9]+\s*", text):
        return RAISED + text + _GAP
    if all(ord(sign) in _SMALL[mark] for sign in text):
        return text.translate(_SMALL[mark])
    # Ordinals, degrees and marks such as ™ and [3] read well as they are.
    is_value = r"\W*\w" if is_math else r"[-−+]?(?:\d|[^\Wadeho]\b)" if after_number else r"[-−]?\d"
    if re.match(is_value, text) and before[-1:].strip():
        return mark + _grouped(text) + (" " if text[-1] == " " else _GAP)
    return text


def _formula(math: Element) -> str:
    parts = [child.text or "" for child in math] or [math.text or ""]
    base, first, last = parts[0].rstrip(), "".join(parts[1:2]).strip(), parts[-1].strip()
    joined = re.sub("[\u2061-\u2064]", _GAP, "".join(parts))  # Invisible signs, such as "times".
    joined = joined.strip("\n\t ") if math.tag in ("mn", "mi") else joined
    scripts = {"sub": _small("_", first, base, True), "sup": _small("^", last, base, True)}
    names = {"base": base, "joined": joined, "spaced": " ".join(parts), **scripts}
    return _FORMULAS.get(math.tag, "{joined}").format(_grouped(base), _grouped(first), **names)


def _grouped(text: str) -> str:
    return f"({text.strip()})" if re.search(r"\S ?[-−+±×·⋅/ ,] ?\S|\d[a-z]", text) else text.strip()
