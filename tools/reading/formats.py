"""The formats that are read, and how each is recognised. A new one is a module and a line here."""

import re
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from zipfile import ZipFile

SNIFFED_BYTES = 2048
WHOLE_PDF = "application/pdf; bibliography=kept"  # The type of a draft.
ZIP = b"PK\x03\x04"
# The container of .doc files, and of any Office file that has a password.
OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_PDF = rb"[^<]{0,1024}%PDF-\d\.\d[\r\n%\s]+(?:%|\d+ \d+ obj)|\s*%PDF-"
_PICTURE = rb"\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*|GIF8[79]a|(?s:RIFF....WEBP)"
_CODE = """.py .js .mjs .jsx .ts .tsx .java .kt .scala .c .h .cc .cpp .hpp .cs .go .rs .swift .rb
.php .pl .lua .r .jl .m .f90 .hs .ex .dart .sh .ps1 .sql .css .toml .yaml .yml .ini"""


@dataclass(frozen=True)
class Format:
    """`parser` is "module.function" in this package, and takes the content and a `SourceInfo`.

    A format with `starts` or `holds` is told by its content alone, and its parser gets bytes.
    Any other is told by its `endings` or declared `types`, and its parser gets text.
    """

    name: str
    parser: str
    endings: str
    types: str = ""
    starts: bytes = b""  # A pattern for the first bytes.
    holds: str = ""  # A pattern for a ZIP archive's part, or for the text of its part "mimetype".
    is_raw: bool = False  # It is text, but its parser takes the bytes.

    @property
    def is_text(self) -> bool:
        """Whether it is a kind of text, which its content does not tell from others."""
        return not (self.starts or self.holds)


HTML = Format("HTML", "html_page.parse_html", ".html .htm .xhtml")
MARKDOWN = Format("Markdown", "plain_text.parse_markdown", ".md .markdown", "markdown x-markdown")
TEXT = Format("text", "plain_text.parse_text", ".txt .text")
FORMATS = (
    Format("PDF", "pdf.parse_pdf", ".pdf", starts=_PDF),
    Format("picture", "pdf.parse_picture", ".png .jpg .jpeg .tif .tiff .webp", starts=_PICTURE),
    Format("Word", "office.parse_office", ".docx .docm", holds=r"word/document\d*\.xml"),
    Format("PowerPoint", "office.parse_office", ".pptx .pptm .ppsx", holds="ppt/presentation.xml"),
    Format("OpenDocument", "office.parse_office", ".odt .odp", holds=r".*opendocument\.[tp].*"),
    Format("RTF", "office.parse_office", ".rtf", starts=rb"\{\\rtf"),
    Format("EPUB", "epub.parse_epub", ".epub", holds=r"application/epub\+zip"),
    Format("LaTeX", "markup.parse_latex", ".tex .latex .ltx", "x-tex x-latex"),
    Format("reStructuredText", "markup.parse_rst", ".rst", "x-rst prs.fallenstein.rst"),
    Format("Excel", "excel.parse_excel", ".xlsx .xlsm", holds="xl/workbook.xml"),
    Format("ODS", "open_sheets.parse_open_sheets", ".ods", holds=".*opendocument.spreadsheet"),
    Format("CSV", "delimited.parse_csv", ".csv .tsv .tab", "csv tab-separated-values"),
    Format("notebooks", "notebook.parse_notebook", ".ipynb", "x-ipynb+json"),
    Format("JSON", "json_data.parse_json", ".json .jsonl .ndjson", "json jsonl x-ndjson"),
    Format("mail", "mail.parse_mail", ".eml", "rfc822", is_raw=True),
    Format("subtitles", "subtitles.parse_subtitles", ".srt .vtt", "x-subrip vtt"),
    Format("source code", "source_code.parse_code", _CODE),
    HTML,
    MARKDOWN,
    TEXT,
)


def by_content(body: bytes) -> Format | None:
    """The format that a body's first bytes, or the parts of its archive, show."""
    parts: list[str] = []
    if body.startswith(ZIP):
        with suppress(Exception), ZipFile(BytesIO(body)) as archive:  # A broken one shows nothing.
            parts = archive.namelist()
            if archive.getinfo("mimetype").compress_size < 200:
                parts.append(archive.open("mimetype").read(200).decode().strip())
    for each in FORMATS:
        if each.starts and re.match(each.starts, body[:SNIFFED_BYTES]):
            return each
        if each.holds and any(re.fullmatch(each.holds, part) for part in parts):
            return each
    return None


def by_name(name: str) -> Format | None:
    """The format that a file's ending promises."""
    ending = "".join(name.lower().rpartition(".")[1:])
    return next((each for each in FORMATS if ending in each.endings.split()), None)


def by_type(content_type: str) -> Format | None:
    """The format that a server declares. `types` are written without their "text/" and such."""
    declared = content_type.partition(";")[0].rpartition("/")[2].strip().lower()
    return next((each for each in FORMATS if declared in each.types.split()), None)


def is_pdf(body: bytes) -> bool:
    """Whether a body is a PDF. Some have stray bytes before their header."""
    return bool(re.match(_PDF, body[:SNIFFED_BYTES]))


def is_document(start: bytes) -> bool:
    """Whether a body that starts so is not text, and so of use only when whole."""
    return start.startswith((ZIP, OLD_OFFICE)) or by_content(start) is not None
