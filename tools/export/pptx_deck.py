"""The kinds of slide. Each takes all that it is given, and goes on to further slides if it must."""

import copy
from collections.abc import Iterable, Sequence
from typing import Any

from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.shapes import MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.util import Pt

from tools.export import pptx_theme as theme
from tools.export.appendix import whereabouts
from tools.export.pdf import pictures
from tools.export.plain import clean_line
from tools.export.pptx_table import add_table, table_pages
from tools.export.pptx_text import Text, fitted, height_of, take
from tools.export.pptx_theme import Area
from tools.export.pptx_writing import write
from tools.export.tree import Chart, Document, Run, Table, marks_in, text_of
from tools.records.claim import Confidence

_BADGES = {
    "high": MSO_THEME_COLOR.ACCENT_2,
    "medium": MSO_THEME_COLOR.ACCENT_3,
    "low": MSO_THEME_COLOR.ACCENT_4,
}
_CONTINUED = " (continued)"


class Deck:
    """A presentation that is built from its first slide to its last."""

    def __init__(self, document: Document) -> None:
        footer = _heading(document.title, "", theme.FOOTER, (10,))
        self.presentation = theme.blank_deck(text_of(footer.line))
        self._document, self._title, self._language = document, document.title, document.language

    def cover(self, texts: Sequence[Text]) -> None:
        """The title slide."""
        slide = self._add(theme.COVER_LAYOUT)
        title = _heading(self._title, "", theme.COVER_TITLE, range(40, 19, -4))
        write(slide.shapes.title.text_frame, [title], self._language)
        rest = self._fill(slide.placeholders[1], texts, theme.COVER_TEXT, 14)
        self.text(self._title, rest, continued=True)

    def text(self, title: str, texts: Sequence[Text], continued: bool = False) -> None:
        """Paragraphs under a title. There is no slide if there are none."""
        while texts:
            slide, whole_title = self._titled(theme.TEXT_LAYOUT, title, continued)
            shown = [*whole_title, *texts]
            texts = self._fill(slide.placeholders[1], shown, theme.BODY, 0 if continued else 16)
            self._add_notes(slide, shown[: len(shown) - len(texts) or 1])
            continued = True

    def finding(
        self, title: str, level: Confidence, statement: Sequence[Text], evidence: Sequence[Text]
    ) -> None:
        """A finding under its confidence, beside what it rests on."""
        continued = False
        while statement and evidence:
            slide, whole_title = self._titled(theme.FINDING_LAYOUT, title, continued)
            _add_badge(slide, level)
            left, right = slide.placeholders[1], slide.placeholders[2]
            statement = self._fill(left, [*whole_title, *statement], theme.FINDING, 16)
            evidence = self._fill(right, evidence, theme.EVIDENCE, 12)
            continued = True
        self.text(title, [*statement, *evidence], continued)

    def table(self, title: str, table: Table, continued: bool) -> None:
        """A table, with its header on every slide."""
        for place, (widths, rows) in enumerate(table_pages(table)):
            slide, _ = self._titled(theme.TABLE_LAYOUT, title, continued or place > 0)
            add_table(slide, widths, rows, self._language)
            self._add_notes(slide, (text for row in rows for cell in row for text in cell))

    def chart(self, chart: Chart) -> None:
        """A chart's bars over its note, on as many slides as they need."""
        note, area = [Text((Run(chart.note),), 12, muted=True)], theme.BODY
        room = max(area.height - height_of(note, area.width) - 8, area.height / 2)
        size = 14 if len(chart.bars) > 6 else 22
        for place, (file, alt) in enumerate(pictures(chart, int(room // 24), area.width, size)):
            slide, _ = self._titled(theme.TABLE_LAYOUT, chart.title, place > 0)
            shown = slide.shapes.add_picture(file, *area.emu[:3])
            shrunk = min(1, Pt(room) / shown.height)  # Long names take two lines.
            shown.width, shown.height = int(shown.width * shrunk), int(shown.height * shrunk)
            shown.element.nvPicPr.cNvPr.set("descr", alt)
            below = area._replace(top=area.top + shown.height.pt + 8, height=area.height - room)
            frame = slide.shapes.add_textbox(*below.emu).text_frame
            frame.word_wrap, frame.margin_left, frame.margin_right = True, 0, 0
            write(frame, note, self._language)

    def _add_notes(self, slide: Any, texts: Iterable[Text]) -> None:
        """The speaker's notes have the passage behind each citation mark, as an appendix would."""
        passages = dict.fromkeys(
            f"{self._document.name_of(citation.source)} “{clean_line(citation.quote)}” "
            + whereabouts(mark.source, citation)
            for mark in marks_in(inline for text in texts for inline in text.line)
            for citation in mark.citations
        )
        if passages and not self._document.is_clean:
            slide.notes_slide.notes_text_frame.text = "\n".join(passages)

    def _add(self, layout: str) -> Any:
        layouts = self.presentation.slide_layouts
        return self.presentation.slides.add_slide(layouts.get_by_name(layout))

    def _titled(self, layout: str, title: str, continued: bool) -> tuple[Any, list[Text]]:
        """A new slide, and its title as a paragraph if that is too long for its place."""
        slide = self._add(layout)
        heading = _heading(title, _CONTINUED * continued, theme.TITLE, (28, 24, 20))
        write(slide.shapes.title.text_frame, [heading], self._language)
        # A slide shows its layout's footer and number only if it has copies of them.
        for shape in slide.slide_layout.element.xpath(".//p:sp[.//p:ph/@idx >= 10]"):
            own = copy.deepcopy(shape)
            own.nvSpPr.cNvPr.id = slide.shapes.element.max_shape_id + 1
            slide.shapes.element.append(own)
        is_whole = continued or text_of(heading.line) == title
        return slide, [] if is_whole else [Text((Run(title, bold=True),), 18)]

    def _fill(self, shape: Any, texts: Sequence[Text], area: Area, least: int) -> list[Text]:
        """Write what fits, and return the rest. The type may shrink to `least`, unless it is 0."""
        if least:
            texts = fitted(texts, area.width, area.height, least)
        shown, rest = take(texts, area.width, area.height)
        write(shape.text_frame, shown, self._language)
        return rest


def _heading(title: str, suffix: str, area: Area, sizes: Sequence[int]) -> Text:
    """A title in the largest size that fits, and shortened if none does."""
    shown, kept = title, len(title)
    while True:
        for size in sizes:
            text = Text((Run(shown + suffix, bold=True),), size)
            if text.lines(area.width) * text.leading <= area.height:
                return text
        kept = min(kept * 9 // 10, 400)
        shown = title[:kept].rstrip() + "…"


def _add_badge(slide: Any, level: Confidence) -> None:
    badge = slide.shapes.add_shape(MSO_SHAPE.ROUNDED_RECTANGLE, *theme.BADGE.emu)
    badge.name = "Confidence"
    badge.fill.solid()
    badge.fill.fore_color.theme_color = _BADGES[level]
    badge.line.fill.background()
    badge.text_frame.text = f"Confidence: {level}"
    badge.text_frame.vertical_anchor = MSO_ANCHOR.MIDDLE
    label = badge.text_frame.paragraphs[0]
    label.alignment = PP_ALIGN.CENTER
    label.runs[0].font.size, label.runs[0].font.bold = Pt(14), True
