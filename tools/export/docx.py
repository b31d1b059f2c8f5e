"""A Word file with real headings, tables, links and page numbers."""

import io
from datetime import UTC, datetime
from importlib.util import find_spec

import docx
from docx.document import Document as File
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.shared import Cm, Emu, Pt
from docx.text.paragraph import Paragraph as FileParagraph

from tools.export.appendix import Appendix, appendix_of
from tools.export.document import document_of
from tools.export.docx_notes import add_notes
from tools.export.docx_styles import TABLE_STYLE, TEXT_WIDTH, element, set_up, text_width
from tools.export.docx_text import add_field, bookmark, write_line
from tools.export.fonts import font_warnings, installed_fonts
from tools.export.layout import bands, byline, column_shares, is_crowded
from tools.export.pdf import pictures
from tools.export.rendered import Rendered
from tools.export.styles import AS_SAVED, Copy
from tools.export.tree import (
    Block,
    Chart,
    Code,
    Document,
    Heading,
    Items,
    Line,
    Paragraph,
    References,
    Run,
    Table,
)
from tools.records.log import ResearchLog
from utils.text import shorten


def render(log: ResearchLog, copy: Copy = AS_SAVED) -> Rendered:
    """The report and its appendix of passages."""
    document = document_of(log, copy)
    file = docx.Document()
    set_up(file, document)
    _describe(file, document)
    _add(file, "Title", (Run(document.title),))
    _add(file, "Subtitle", (Run(byline(log, document)),))
    blocks = [p for b in document.blocks for p in (bands(b) if isinstance(b, Table) else [b])]
    warnings: tuple[str, ...] = ()
    if not find_spec("typst") and any(isinstance(block, Chart) for block in blocks):
        blocks = [block for block in blocks if not isinstance(block, Chart)]
        warnings = ("The charts were left out: they need the extra `export`.",)
    for before, block in zip([None, *blocks], blocks, strict=False):
        # A table has no space after it, and Word would join it to another that follows.
        if isinstance(before, Table) and not isinstance(block, Heading):
            _add(file, "Small Table Text", ())
        _block(file, block)
    if details := [_add(file, "Run Details", line) for line in document.footer]:
        details[0].paragraph_format.space_before = Pt(24)
    _appendix(file, appendix_of(log, document))
    add_notes(file, document.notes)
    content = io.BytesIO()
    file.save(content)
    # A Word file holds no fonts, so it can be written without Typst, which looks for them.
    text = "".join(file.element.xpath("//w:t/text()"))
    warnings = font_warnings(text, installed_fonts()) if find_spec("typst") else warnings
    return Rendered(content.getvalue(), warnings)


def _describe(file: File, document: Document) -> None:
    properties = file.core_properties
    properties.title, properties.language = shorten(document.title, 250), document.language
    properties.author = properties.last_modified_by = properties.comments = ""
    properties.created = properties.modified = datetime.now(UTC)
    # The template's preview would stand for the report in file managers.
    parts = file.part.package.rels
    for key in [key for key, part in parts.items() if part.reltype == RELATIONSHIP_TYPE.THUMBNAIL]:
        del parts[key]
    footer = file.sections[0].footer.paragraphs[0]
    footer.add_run(f"{shorten(document.title, 80)}\t")
    add_field(footer, "PAGE")
    footer.add_run(" / ")
    add_field(footer, "NUMPAGES")


def _add(file: File, style: str, line: Line) -> FileParagraph:
    paragraph = file.add_paragraph()
    _fill(paragraph, style, line)
    return paragraph


def _fill(paragraph: FileParagraph, style: str, line: Line) -> None:
    paragraph._p.style = style.replace(" ", "")
    write_line(paragraph, line)


def _block(file: File, block: Block) -> None:
    match block:
        case Heading():
            _add(file, f"Heading {block.level}", (Run(block.text),))
        case Paragraph():
            _add(file, "Normal", block.line)
        case Items(start=None):
            for item in block.items:
                _add(file, "List Bullet", item)
        case Items():
            _steps(file, block)
        case Code():
            _add(file, "Code Block", ()).add_run(block.text.expandtabs(4))
        case Table():
            _table(file, block)
        case Chart():
            _add(file, "Chart Title", (Run(block.title),))
            for picture, alt in pictures(block, 12, TEXT_WIDTH.pt, 9):
                paragraph = _add(file, "Chart Title", ())
                paragraph.add_run().add_picture(picture, TEXT_WIDTH)._inline.docPr.set("descr", alt)
            _add(file, "Chart Note", (Run(block.note),))
        case References():
            for label, source, line in block.entries:
                entry = (Run(label and f"{label}\t"), *line)
                bookmark(_add(file, "Bibliography", entry), source.n)


def _steps(file: File, steps: Items) -> None:
    """Each list gets a counter of its own, or Word would count on from the one before."""
    numbering = file.part.numbering_part.element
    shared = numbering.num_having_numId(file.styles["List Number"].element.pPr.numPr.numId.val)
    counter = numbering.add_num(shared.abstractNumId.val)
    counter.add_lvlOverride(0).add_startOverride(steps.start)
    for item in steps.items:
        properties = _add(file, "List Number", item)._p.get_or_add_pPr()
        properties.get_or_add_numPr().get_or_add_numId().val = counter.numId


def _table(file: File, content: Table) -> None:
    table = file.add_table(rows=0, cols=len(content.header), style=TABLE_STYLE)
    table.autofit = False
    width = text_width(file)
    for column, share in zip(table.columns, column_shares(content), strict=True):
        column.width = Emu(round(width * share))
    style = "Small Table Text" if is_crowded(content) and width < Cm(20) else "Table Text"
    for lines in (content.header, *content.rows):
        row = table.add_row()
        row._tr.get_or_add_trPr().append(element("cantSplit"))
        for cell, line in zip(row.cells, lines, strict=True):
            _fill(cell.paragraphs[0], style, line)
    table.rows[0]._tr.get_or_add_trPr().append(element("tblHeader"))
    for cell in table.rows[0].cells:
        cell.paragraphs[0].paragraph_format.keep_with_next = True


def _appendix(file: File, appendix: Appendix) -> None:
    if appendix.sections:
        _add(file, "Heading 1", (Run(appendix.heading),)).paragraph_format.page_break_before = True
    for heading, entries in appendix.sections:
        _add(file, "Heading 2", (Run(heading),))
        for entry in entries:
            sentence = _add(file, "Sentence", (Run(f"{entry.number}.\t"), *entry.sentence))
            sentence.paragraph_format.keep_with_next = bool(entry.excerpts)
            for excerpt in entry.excerpts:
                if excerpt.quote:
                    _add(file, "Quote", (Run(excerpt.quote),))
                _add(file, "Quote Origin", excerpt.origin)
