"""Leave in a page's tree what a visitor comes to see, at once or after a wait or a click."""

import re
from collections import Counter

from tools.reading.html_text import line_of, write_out
from tools.reading.html_tree import Element, empty

_NO_TEXT = (
    "script style template svg canvas iframe object video audio map select textarea input title "  # noqa: SIM905
    "annotation annotation-xml mphantom rt rp del s strike".split()
)
# These match an element's look: ";property:value;" for its style, and ".name;" for each class.
_NEVER = re.compile(
    r"decoration[^;]*line-through|;(?:left|top|text-indent):-\d{4}|^(?!.*clip:text).*;color:transp"
    r"|\.(?:(?:line|strike)-?(?:through|out)|katex-html|headerlink|mw-editsection|linenos?);"
)
_SPOKEN = re.compile(r"\.(?:sr-only|visually-?hidden|screen-reader-text);")
_CLOSED = re.compile(r"display:none|visibility:(?:hidden|collapse)|\.(?:hidden|d-none|invisible);")
_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline|table)")
_FADES = re.compile(r"transition|transform|anim|fade|reveal|\.wow;|data-(?:aos|w-id|framer|scroll)")
_OPENS = re.compile(
    r"until-found|labelledby|x-show|accordion|collaps|expand|answer|spoiler|toggle"
    r"|(?<![a-z])(?:tab(?:s|panel?|content)?|faq|more)(?![a-z])"
)
_POINTERS = ("aria-controls", "data-target", "data-bs-target", "data-tab", "onclick", "href")
_IN_CELL = "ancestor::*[self::td or self::th or self::dd or self::li][1][not(self::li and .//a)]"
_ICONS = {
    "✓": r"\b(?:check(?:mark)?|tick|yes)\b",
    "✗": r"-times\b|\b(?:xmark|cross)\b|\b(?:no|close)(?![\w-])",
}
_TEXTS = ".//text()[not(ancestor::svg)]"
_IS_BUTTON = "self::button|self::dt|@aria-expanded|@onclick|@role[. = 'tab']"
_HAS_TEXT = "text()[normalize-space()]|self::*[not(self::svg)]/*[normalize-space() or @alt]"
_ROLES = {"table": "table", "row": "tr", "cell": "td", "columnheader": "th", "rowheader": "th"}
_NOTICE = re.compile(r"(?i)script|browser|\bjs\b")
_SHORT = 25


def show(root: Element) -> list[str]:
    """Open what unfolds, and remove what is struck out or stays hidden. Returns what is hidden."""
    by_id = {element.get("id"): element for element in root.xpath("body//*[@id]")}
    for name, late in by_id.items():  # React streams late parts to the end, and moves them up.
        slot = by_id.get(f"B{name[1:]}", by_id.get(f"P{name[1:]}"))
        if name.startswith("S:") and slot is not None and late not in slot.iterancestors():
            late.attrib.clear()
            late.tag = slot.tag = "span"
            slot.append(late)
    looks = _looks(root)
    values = ((e, e.get(name)) for e in looks for name in _POINTERS if name in e.attrib)
    names = ((e, name) for e, v in values if "/" not in v for name in re.findall(r"[\w:-]+", v))
    openers = {by_id[name]: opener for opener, name in names if name in by_id}
    hidden = [e for e, look in looks.items() if not _is_shown(e, look, openers.get(e))]
    for element, look in looks.items():
        _put_in_words(element, look)
    empty([*root.find("body").iter(*_NO_TEXT), *(e for e in looks if _NEVER.search(looks[e]))])
    empty([a for a in root.iter("a") if a.text_content().strip() in ("¶", "#", "§", "🔗")])
    # What is there for visitors without scripts counts only where the others get little more.
    spare = {element: line_of(element) for element in root.xpath("body//noscript")}
    told = [e for e, t in spare.items() if len(t) > 400 or (t and not _NOTICE.search(t))]
    usual = sum(len(line_of(p)) for p in root.xpath("body//p[not(ancestor::noscript)]"))
    for element in told if 2 * sum(len(spare[e]) for e in told) > usual else ():
        element.tag = "div"
        element.set("without-scripts", "")
    withheld = []
    for element in [*hidden, *root.xpath("body//noscript")]:
        withheld.append(line_of(element))
        empty([element])
    write_out(root)
    return withheld


def _looks(root: Element) -> dict[Element, str]:
    """Of style sheets, only the page's own count, and only for a class that is named just once."""
    sheet = re.sub(r"(?s)/\*.*?(?:\*/|$)", "", " ".join(root.xpath("//style[not(@media)]/text()")))
    uses, depth = Counter(re.findall(r"[.#][\w-]+", sheet)), 0
    rules: dict[str, str] = {}
    for rule in sheet.split("}"):
        selectors, _, style = rule.partition("{")
        rules |= {n: style for n in map(str.strip, selectors.split(",")) if uses[n] == 1 > depth}
        depth = max(depth + rule.count("{") - 1, 0)
    looks = {}
    for element in root.xpath("body//*[@* or self::svg]"):
        names = [f".{name}" for name in element.get("class", "").split()]
        styles = [rules.get(name, "") for name in (*names, f"#{element.get('id')}")]
        look = ";".join(["", *styles, element.get("style", ""), *names, ""])
        looks[element] = "".join(look.lower().split())
    return looks


def _is_shown(element: Element, look: str, opener: Element) -> bool:
    """Whether it comes into view. A panel gets its button's text as the attribute `opened-by`."""
    if _SPOKEN.search(look):  # Words for screen readers may stand for an icon or a fraction bar.
        return len(line_of(element)) < (_SHORT if element.xpath(_IN_CELL) else 2)
    if re.search(r";font-size:(?:0[.0]*[a-z%]*|1px)[;!]", look):  # Children may set their own.
        return not (element.text or "").strip() and bool(element.xpath("*[@class or @style]"))
    closed = ("hidden" in element.attrib or _CLOSED.search(look)) and not _WHEN_WIDE.search(look)
    button = element.getprevious() if closed and opener is None else opener
    is_button = button is not None and bool(button.xpath(_IS_BUTTON))
    if is_button and not element.xpath("self::main|.//h1"):
        element.set("opened-by", line_of(button))
    if not (closed or re.search(r";opacity:0[.0]*[;!]", look)):
        return True
    around = element.getparent().get("class", "") if element.tag in ("div", "dd") else ""
    signs = f"{look} {element.attrib} {around}".lower().replace("visibility:collapse", "")
    opens = closed and (is_button or opener is not None or _OPENS.search(signs))
    fades = "display:none" not in look and "hidden" not in element.attrib and _FADES.search(signs)
    # Hidden MathML is the text of a formula that is shown as a picture.
    return bool(opens or fades or element.xpath("self::*[count(*) = 1][not(text())]/math"))


def _put_in_words(element: Element, look: str) -> None:
    """Give a tag to what only a style or a role marks, and text to an icon or a formula."""
    label = element.get("alt") or element.get("aria-label") or element.get("title") or ""
    if element.tag == "span" and (place := re.search("vertical-align:(su[bp])", look)):
        element.tag = place[1]
    elif element.get("type", "").startswith("math/tex") or element.get("shadowrootmode"):
        element.tag = "span"
    elif element.tag == "img" and re.search("math|latex|equation", look):
        element.text = "" if element.xpath("../*/math") else label
    elif element.tag in ("div", "span") and element.get("role") in _ROLES:
        element.tag = _ROLES[element.get("role")]
    elif element.tag in ("img", "svg", "i", "span", "td") and not element.xpath(_HAS_TEXT):
        named = f"{element.get('class', '')} {element.get('src', '').rpartition('/')[2]}"
        signs = (sign for sign, names in _ICONS.items() if re.search(names, named))
        label = label or element.findtext("title") or next(signs, "")
        for cell in element.xpath(f"({_IN_CELL}|self::td)[last()]") if label else ():
            # A list's icons are only its bullets, unless they deny an item.
            means = label in ("✗", "No") or (cell.tag != "li" and len(label) < 3 * _SHORT)
            if means and len(cell) < _SHORT and label not in "".join(cell.xpath(_TEXTS)):
                element.tag, element.text = "td" if cell is element else "span", f" {label} "
                del element[:]
