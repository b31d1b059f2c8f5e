"""The deck's master and layouts, so that a slide added by hand looks like the rest."""

from typing import Any, NamedTuple

from lxml import etree
from pptx import Presentation
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.util import Pt

from tools.export import palette


class Area(NamedTuple):
    """A rectangle on a slide, in points."""

    left: float
    top: float
    width: float
    height: float

    @property
    def emu(self) -> tuple[int, ...]:
        """The same in the file's unit."""
        return tuple(Pt(side) for side in self)


SLIDE = Area(0, 0, 960, 540)
COVER_TITLE = Area(72, 48, 816, 256)
COVER_TEXT = Area(72, 372, 816, 140)
TITLE = Area(56, 26, 848, 76)
BODY = Area(56, 130, 848, 360)
BADGE = Area(56, 130, 184, 28)
FINDING = Area(56, 166, 470, 324)
EVIDENCE = Area(578, 146, 308, 328)
FOOTER = Area(56, 504, 760, 18)
_NUMBER = Area(844, 504, 60, 18)
_PANEL = Area(560, 130, 344, 360)

COVER_LAYOUT, TEXT_LAYOUT = "Title Slide", "Title and Content"
FINDING_LAYOUT, TABLE_LAYOUT = "Two Content", "Title Only"

_COLOURS = {
    "dk1": palette.INK,
    "lt1": palette.WHITE,
    "dk2": palette.MUTED,
    "lt2": palette.WASH,
    "accent1": palette.ACCENT,
    "accent2": palette.GOOD,
    "accent3": palette.CAUTION,
    "accent4": palette.ALERT,
    "accent5": palette.CITATION,
    "accent6": palette.RULE,
    "hlink": palette.LINK,
    "folHlink": palette.LINK,
}


def blank_deck(footer_text: str) -> Any:
    """A 16:9 presentation without slides. python-pptx's own template is 4:3 and unstyled."""
    deck: Any = Presentation()
    deck.slide_width, deck.slide_height = SLIDE.emu[2:]
    deck.element.sldSz.attrib.pop("type", None)
    master = deck.slide_master
    _set_theme(master.part.part_related_by(RELATIONSHIP_TYPE.THEME))
    title, body, date, footer, number = master.placeholders
    _place(title, TITLE, 28, "accent1", anchor="b", bold=True)
    _place(body, BODY, 20, "tx1")
    _place(footer, FOOTER, 10, "tx2")
    _place(number, _NUMBER, 10, "tx2", align="r")
    date.element.getparent().remove(date.element)
    _add_rectangle(master, TITLE._replace(top=112, height=1), "accent6")

    for layout in list(deck.slide_layouts):
        if layout.name not in (COVER_LAYOUT, TEXT_LAYOUT, FINDING_LAYOUT, TABLE_LAYOUT):
            deck.slide_layouts.remove(layout)
            continue
        *_, date, footer, _ = layout.placeholders
        date.element.getparent().remove(date.element)
        footer.text = footer_text
    cover = deck.slide_layouts.get_by_name(COVER_LAYOUT)
    cover.element.set("showMasterSp", "0")
    _place(cover.placeholders[0], COVER_TITLE, 40, "bg1", anchor="b", bold=True)
    _place(cover.placeholders[1], COVER_TEXT, 16, "tx1")
    plain = cover.placeholders[1].element.find(f".//{qn('a:lvl1pPr')}")
    plain.attrib.update({"marL": "0", "indent": "0"})
    plain.insert(0, parse_xml(f"<a:buNone {nsdecls('a')}/>"))
    _add_rectangle(cover, SLIDE._replace(height=340), "accent1")
    finding = deck.slide_layouts.get_by_name(FINDING_LAYOUT)
    _place(finding.placeholders[1], FINDING, 22, "tx1")
    _place(finding.placeholders[2], EVIDENCE, 14, "tx1")
    _add_rectangle(finding, _PANEL, "bg2")
    return deck


def _set_theme(part: Any) -> None:
    theme = parse_xml(part.blob)
    for name, colour in _COLOURS.items():
        slot = theme.find(f".//{qn('a:clrScheme')}/{qn(f'a:{name}')}")
        slot[:] = [parse_xml(f'<a:srgbClr {nsdecls("a")} val="{colour[1:]}"/>')]
    for font in theme.iter(qn("a:latin")):
        font.set("typeface", "Arial")
    for effects in theme.iter(qn("a:effectStyle")):
        effects[:] = [parse_xml(f"<a:effectLst {nsdecls('a')}/>")]
    part._blob = etree.tostring(theme, xml_declaration=True, encoding="UTF-8", standalone=True)


def _place(
    shape: Any,
    area: Area,
    size: int,
    colour: str,
    anchor: str = "t",
    align: str = "l",
    bold: bool = False,
) -> None:
    """Set a placeholder's place and type. It has no inner margins, and never shrinks its text."""
    shape.left, shape.top, shape.width, shape.height = area.emu
    body = shape.element.txBody
    body[0] = parse_xml(
        f'<a:bodyPr {nsdecls("a")} wrap="square" lIns="0" tIns="0" rIns="0" bIns="0"'
        f' anchor="{anchor}"><a:noAutofit/></a:bodyPr>'
    )
    body[1] = parse_xml(
        f'<a:lstStyle {nsdecls("a")}><a:lvl1pPr algn="{align}">'
        f'<a:defRPr sz="{100 * size}" b="{int(bold)}">{_fill(colour)}</a:defRPr>'
        "</a:lvl1pPr></a:lstStyle>"
    )


def _add_rectangle(page: Any, area: Area, colour: str) -> None:
    """Put it behind the placeholders. python-pptx adds shapes to slides only."""
    left, top, width, height = area.emu
    rectangle = parse_xml(
        f'<p:sp {nsdecls("p", "a")}><p:nvSpPr><p:cNvPr id="100" name="Backdrop"/><p:cNvSpPr/>'
        f'<p:nvPr userDrawn="1"/></p:nvSpPr><p:spPr><a:xfrm><a:off x="{left}" y="{top}"/>'
        f'<a:ext cx="{width}" cy="{height}"/></a:xfrm><a:prstGeom prst="rect"><a:avLst/>'
        f"</a:prstGeom>{_fill(colour)}<a:ln><a:noFill/></a:ln></p:spPr></p:sp>"
    )
    page.shapes.element.insert(2, rectangle)


def _fill(colour: str) -> str:
    return f'<a:solidFill><a:schemeClr val="{colour}"/></a:solidFill>'
