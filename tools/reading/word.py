"""Read a Word file (DOCX) as it stands with all tracked changes accepted."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from io import BytesIO
from itertools import takewhile

from docx.oxml.ns import qn
from docx.package import Package
from lxml import etree

from tools.reading.formats import OLD_OFFICE
from tools.reading.html_tree import Element
from tools.reading.titles import is_real_title, is_section_name
from tools.reading.word_text import Styles, children, is_bold, table_rows, text_of
from tools.records.source import Block, BlockKind, Document, SourceInfo
from utils.errors import LastingReadError, ReadError
from utils.text import one_line, shorten, single_spaced

# A tree takes about ten times the memory of its XML.
MOST_XML_BYTES = 50_000_000
_MOST_PARTS = 10_000
_BROKEN = "The Word file is broken or incomplete."
_LONGEST_HEADING = 160
_BOLD_LEVEL = 10


def parse_word(body: bytes, info: SourceInfo) -> Document:
    """The text of a Word file. `info` holds what is known without it. Raises ReadError."""
    if body.startswith(OLD_OFFICE):
        if "EncryptedPackage".encode("utf-16-le") in body:
            raise LastingReadError(
                "The Office file is encrypted. Save a copy without the password."
            )
        raise LastingReadError("It is an old Office file, such as .doc. Save it as .docx or PDF.")
    try:
        package = Package.open(_without_media(body))
        main = package.main_document_part
        if not hasattr(main, "styles"):
            raise LastingReadError("It is an Office file of another kind than .docx.")
        writer = _Writer(Styles(main.styles.element))
        writer.add_all(main.element.find(qn("w:body")))
        for part in package.iter_parts():
            if part.content_type.endswith((".footnotes+xml", ".endnotes+xml")):
                writer.add_notes(
                    etree.fromstring(part.blob, etree.XMLParser(resolve_entities=False))
                )
        # python-docx makes up the title "Word Document" for a file that has no properties.
        stated = one_line(package.core_properties.title)
    except (zipfile.BadZipFile, zlib.error, etree.LxmlError, EOFError, KeyError) as error:
        raise ReadError(_BROKEN) from error
    title = writer.title or (stated if is_real_title(stated) else writer.opening) or info.title
    blocks = writer.finish()
    if not blocks:
        raise LastingReadError("The Word file has no text.")
    return Document(info.model_copy(update={"title": shorten(title, 300)}), blocks)


def _without_media(body: bytes) -> BytesIO:
    """A copy with only the XML, since python-docx unpacks every part into memory."""
    copy = BytesIO()
    with zipfile.ZipFile(BytesIO(body)) as source, zipfile.ZipFile(copy, "w") as target:
        parts = {part.filename: part for part in source.infolist()}
        if "[Content_Types].xml" not in parts:
            raise LastingReadError(
                "It is a ZIP archive, or an office file of another kind than .docx."
            )
        if any(part.flag_bits & 1 for part in parts.values()):
            raise LastingReadError("The file is encrypted. Save a copy without the password.")
        wanted = {name for name in parts if name.endswith((".xml", ".rels"))}
        if len(parts) > _MOST_PARTS or sum(parts[n].file_size for n in wanted) > MOST_XML_BYTES:
            raise LastingReadError(
                f"The file unpacks to more than {MOST_XML_BYTES / 1e6:g} MB of text."
            )
        for name, part in parts.items():
            if name not in wanted:
                target.writestr(name, b"")
            elif part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ReadError(_BROKEN)
            else:
                # The stated size may be false. Only a read of so many bytes stops unpacking there.
                with source.open(part) as packed:
                    target.writestr(name, packed.read(part.file_size))
    return copy


class _Writer:
    """Sets paragraphs and tables down as blocks. `opening` is a heading at the very start."""

    def __init__(self, styles: Styles) -> None:
        self.title = ""
        self.opening = ""
        self._styles = styles
        self._blocks: list[Block] = []
        self._path: list[tuple[int, str]] = []
        self._heads_nothing = False

    def add_all(self, container: Element) -> None:
        for element in children(container, "w:p", "w:tbl"):
            if element.tag == qn("w:p"):
                self._add_paragraph(element)
                for box in _text_boxes(element):
                    self.add_all(box)
            elif len(list(children(element, "w:tr"))) > 1:
                self._add("\n".join(table_rows(element)), "table")
            else:  # One row is a box or a page's layout.
                for row in children(element, "w:tr"):
                    for cell in children(row, "w:tc"):
                        self.add_all(cell)

    def add_notes(self, notes: Element) -> None:
        for note in notes:
            if text := single_spaced(" ".join(map(text_of, children(note, "w:p")))):
                self._close_sections(0)
                self._blocks.append(Block(text, "paragraph", ("Notes",)))

    def finish(self) -> tuple[Block, ...]:
        self._close_sections(0)
        return tuple(self._blocks or ([Block(self.title)] if self.title else []))

    def _add_paragraph(self, paragraph: Element) -> None:
        text = single_spaced(text_of(paragraph))
        style = self._styles.of(paragraph)
        if not text or re.fullmatch(r"toc (?:\d|heading)|table of figures", style.name):
            return
        short = len(text) <= _LONGEST_HEADING
        level = style.level
        if level is None and is_bold(paragraph) and not (style.listed or text[-1] in ".!:。"):
            level = _BOLD_LEVEL
        if style.name == "title" and not self.title:
            self.title = text
        elif level is not None and short:
            if not (self._blocks or self._path or is_section_name(text)):
                self.opening = text
            self._close_sections(level)
            self._path.append((level, text))
            self._heads_nothing = True
        else:
            self._add(text, "list" if style.listed else "paragraph")

    def _close_sections(self, level: int) -> None:
        """A heading with nothing under it is kept as text."""
        while self._path and self._path[-1][0] >= level:
            _, text = self._path.pop()
            if self._heads_nothing:
                self._add(text, "paragraph")

    def _add(self, text: str, kind: BlockKind) -> None:
        if not text:
            return
        self._heads_nothing = False
        path = tuple(name for _, name in self._path)
        last = self._blocks[-1] if self._blocks else None
        if last and kind == last.kind == "list" and last.headings == path:
            text = f"{self._blocks.pop().text}\n{text}"
        self._blocks.append(Block(text, kind, path))


def _text_boxes(paragraph: Element) -> Iterator[Element]:
    """Word stores a box twice, the second time as a fallback for older programs."""
    for box in paragraph.iter(qn("w:txbxContent")):
        around = list(takewhile(lambda element: element is not paragraph, box.iterancestors()))
        if not any(e.tag.endswith(("}Fallback", "}del", "}txbxContent")) for e in around):
            yield box
