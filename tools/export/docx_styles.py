"""The page and the named styles of a Word file, so that its reader can restyle it in one place."""

from typing import Any

from docx.document import Document
from docx.enum.section import WD_ORIENT
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_TAB_ALIGNMENT
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Cm, Emu, Pt, RGBColor

from tools.export import palette, tree
from tools.export.layout import is_landscape

TEXT_WIDTH = Cm(17)
TABLE_STYLE = "Report Table"
CODE_FONT = "Consolas"
# The name and the colour of each rating's style.
RATINGS = {
    "high": ("High Confidence", palette.GOOD),
    "medium": ("Medium Confidence", palette.CAUTION),
    "low": ("Low Confidence", palette.ALERT),
    "unconfirmed": ("Not Confirmed", palette.ALERT),
}

# Word writes colours without the "#".
_INK, _SOFT, _ACCENT = palette.INK[1:], palette.MUTED[1:], palette.ACCENT[1:]
_RULE, _WASH = palette.RULE[1:], palette.WASH[1:]
_EAST_ASIAN = {"ja": ("ja-JP", "Yu Gothic"), "ko": ("ko-KR", "Malgun Gothic")}
_HANGING = Cm(0.9)
# Name: size, colour, and the space before and after, in points.
_PARAGRAPHS = {
    "Normal": (10.5, _INK, 0, 5),
    "Title": (17, _INK, 0, 2),
    "Subtitle": (9.5, _SOFT, 0, 6),
    "Heading 1": (12.5, _ACCENT, 9, 2),
    "Heading 2": (11, _INK, 7, 2),
    "List Bullet": (10.5, _INK, 0, 2),
    "List Number": (10.5, _INK, 0, 2),
    "Code Block": (9, _INK, 4, 10),
    "Table Text": (9, _INK, 3, 3),
    "Small Table Text": (7, _INK, 3, 3),
    "Chart Title": (10.5, _INK, 4, 2),
    "Chart Note": (8.5, _SOFT, 0, 10),
    "Bibliography": (9.5, _INK, 0, 3),
    "Run Details": (8.5, _SOFT, 6, 0),
    "Sentence": (9.5, _INK, 8, 3),
    "Quote": (9.5, _SOFT, 0, 3),
    "Quote Origin": (8.5, _SOFT, 0, 3),
    "footnote text": (8, _INK, 0, 0),
    "Footer": (8.5, _SOFT, 0, 0),
}
_TABLE = f"""<w:style {nsdecls("w")} w:type="table" w:customStyle="1" w:styleId="ReportTable">
  <w:name w:val="{TABLE_STYLE}"/><w:basedOn w:val="TableNormal"/>
  <w:tblPr><w:tblBorders>
    <w:bottom w:val="single" w:sz="4" w:color="{_RULE}"/>
    <w:insideH w:val="single" w:sz="4" w:color="{_RULE}"/>
  </w:tblBorders><w:tblCellMar>
    <w:left w:w="70" w:type="dxa"/><w:right w:w="50" w:type="dxa"/>
  </w:tblCellMar></w:tblPr>
  <w:tblStylePr w:type="firstRow"><w:rPr><w:b/><w:bCs/></w:rPr><w:tcPr>
    <w:tcBorders><w:bottom w:val="single" w:sz="6" w:color="{_ACCENT}"/></w:tcBorders>
    <w:shd w:val="clear" w:color="auto" w:fill="{_WASH}"/>
  </w:tcPr></w:tblStylePr>
</w:style>"""


def element(tag: str, **attributes: object) -> Any:
    """An element of Word's own namespace, for what python-docx has no call."""
    return OxmlElement(f"w:{tag}", {qn(f"w:{k}"): str(v) for k, v in attributes.items()})


def set_up(file: Document, document: tree.Document) -> None:
    """Give a new file its A4 page, its language and its styles."""
    page = file.sections[0]
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    if is_landscape(document):
        page.orientation, page.page_width, page.page_height = WD_ORIENT.LANDSCAPE, Cm(29.7), Cm(21)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(2)
    page.footer_distance = Cm(1)
    _set_defaults(file, document.language)
    for name, values in _PARAGRAPHS.items():
        _paragraph_style(file, name, *values)
    _refine(file)
    colours = {name: _SOFT if document.is_clean else own[1:] for name, own in RATINGS.values()}
    colours |= {"Hyperlink": _ACCENT, "Citation": _INK if document.is_styled else _ACCENT}
    for name, colour in colours.items():
        style = file.styles.add_style(name, WD_STYLE_TYPE.CHARACTER, builtin=name == "Hyperlink")
        style.font.color.rgb = RGBColor.from_string(colour)
    mark = file.styles.add_style("footnote reference", WD_STYLE_TYPE.CHARACTER, builtin=True)
    mark.style_id, mark.font.superscript = "FootnoteReference", True
    file.styles["footnote text"].style_id = "FootnoteText"
    file.styles.element.append(parse_xml(_TABLE))


def text_width(file: Document) -> Emu:
    """The room between the page's margins."""
    return Emu((file.sections[0].page_width or 0) - Cm(4))


def _set_defaults(file: Document, language: str) -> None:
    asian, asian_font = _EAST_ASIAN.get(language, ("zh-CN", "Microsoft YaHei"))
    defaults = file.styles.element.xpath("w:docDefaults/w:rPrDefault/w:rPr")[0]
    defaults[:] = [
        element("rFonts", ascii="Calibri", hAnsi="Calibri", eastAsia=asian_font, cs="Arial"),
        element("lang", val="en" if language in ("zh", *_EAST_ASIAN) else language, eastAsia=asian),
    ]
    # python-docx's template would open in Word's compatibility mode.
    for setting in file.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']"):
        setting.set(qn("w:val"), "15")


def _paragraph_style(
    file: Document, name: str, size: float, colour: str, before: int, after: int
) -> None:
    if name not in file.styles:
        is_words_own = name in ("Bibliography", "footnote text")
        added = file.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH, is_words_own)
        added.base_style = file.styles["Normal"]
    style = file.styles[name]
    for inherited in style.element.xpath("w:rPr | .//w:pBdr | .//w:contextualSpacing | .//w:tabs"):
        inherited.getparent().remove(inherited)
    style.font.size, style.font.color.rgb = Pt(size), RGBColor.from_string(colour)
    style.element.rPr.append(element("szCs", val=round(2 * size)))
    if name.startswith(("Title", "Heading", "Chart Title")):
        style.font.bold = style.font.cs_bold = True
    style.paragraph_format.space_before = Pt(before)
    style.paragraph_format.space_after = Pt(after)


def _refine(file: Document) -> None:
    formats = {name: file.styles[name].paragraph_format for name in _PARAGRAPHS}
    formats["Normal"].line_spacing, formats["Normal"].widow_control = 1, True
    for name in ("Bibliography", "Sentence"):
        formats[name].left_indent, formats[name].first_line_indent = _HANGING, -_HANGING
        formats[name].keep_together = True
    formats["Quote"].left_indent, formats["Quote"].keep_with_next = Cm(1.25), True
    formats["Chart Title"].keep_with_next = True
    code = file.styles["Code Block"]
    code.font.name = CODE_FONT
    code.element.pPr.spacing.addprevious(element("shd", val="clear", color="auto", fill=_WASH))
    formats["Quote Origin"].left_indent = _HANGING
    formats["Footer"].tab_stops.add_tab_stop(text_width(file), WD_TAB_ALIGNMENT.RIGHT)
    for name, side, size, colour in (
        ("Subtitle", "bottom", 10, _ACCENT),
        ("Quote", "left", 16, _RULE),
        ("Run Details", "top", 4, _RULE),
    ):
        borders = element("pBdr")
        borders.append(element(side, val="single", sz=size, space=4, color=colour))
        file.styles[name].element.pPr.spacing.addprevious(borders)
