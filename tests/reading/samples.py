"""PDFs and Word files, made for the test that needs them."""

import zlib
from io import BytesIO
from pathlib import Path

import docx
import reportlab
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader, simpleSplit
from reportlab.pdfgen.canvas import Canvas

WIDTH, HEIGHT = 600, 800
_SUBJECTS = ("The keeper", "A pilot", "Her crew", "The harbour master", "One engineer")
_DEEDS = ("cleaned the lens", "counted the ships", "measured the tide", "mended the long ladder")


def sentences(first, count):
    """Running text in which no sentence is like another."""
    return " ".join(
        f"{_SUBJECTS[n % 5]} {_DEEDS[n % 4]} on night {n} and wrote it down."
        for n in range(first, first + count)
    )


class Pdf:
    """Places are measured from the top left. `rows` draws across the columns, line by line."""

    def __init__(self, rows=False, title="untitled", author="anonymous", **options):
        self._file = BytesIO()
        self.canvas = Canvas(self._file, (WIDTH, HEIGHT), **options)
        self.canvas.setTitle(title)
        self.canvas.setAuthor(author)
        self._rows = rows
        self._lines = []

    def line(self, text, x=50, y=100, size=10, font="Times-Roman"):
        self._lines.append((y, x, text, font, size))
        return self

    def text(self, text, x=50, y=100, width=500, size=10, font="Times-Roman"):
        """Set a paragraph, and return where the next one can begin."""
        for line in simpleSplit(text, font, size, width):
            self.line(line, x, y, size, font)
            y += 1.2 * size
        return y + size

    def picture(self, text=""):
        """Cover the page with a picture of this text."""
        picture = picture_of(text, (WIDTH, HEIGHT)) if text else Image.new("L", (8, 8), 200)
        self.canvas.drawImage(ImageReader(picture), 0, 0, WIDTH, HEIGHT)
        return self

    def page(self):
        for y, x, text, font, size in sorted(self._lines) if self._rows else self._lines:
            self.canvas.setFont(font, size)
            self.canvas.drawString(x, HEIGHT - y, text)
        self._lines = []
        self.canvas.showPage()
        return self

    def save(self):
        if self._lines:
            self.page()
        self.canvas.save()
        return self._file.getvalue()


def simple_pdf(text, **options):
    pdf = Pdf(**options)
    pdf.text(text)
    return pdf.save()


def blank_scan():
    return Pdf().picture().page().save()


def picture_of(text, size=(700, 200), **drawing):
    """Print on paper, as a scanner would see it."""
    picture = Image.new(drawing.pop("mode", "L"), size, drawing.pop("ground", "white"))
    font = ImageFont.truetype(Path(reportlab.__file__).parent / "fonts" / "Vera.ttf", 22)
    ImageDraw.Draw(picture).text((30, 40), text, "black", font, spacing=6)
    return picture


def file_of(picture, kind="PNG", **options):
    file = BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def saved(document):
    file = BytesIO()
    document.save(file)
    return file.getvalue()


def simple_docx(text):
    document = docx.Document()
    document.add_paragraph(text)
    return saved(document)


def packed_spaces(megabytes, window_bits=15, start=b""):
    """A compressed stream without an end. After a full flush, a stretch can simply be repeated."""
    packer = zlib.compressobj(wbits=window_bits)
    first = packer.compress(start) + packer.flush(zlib.Z_FULL_FLUSH)
    return first + megabytes * (packer.compress(b" " * 1_000_000) + packer.flush(zlib.Z_FULL_FLUSH))


def pdf_bomb():
    """A few kilobytes, with a page of three gigabytes."""
    stream = zlib.compress(packed_spaces(1000))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents[4 0 R 4 0 R 4 0 R]>>",
        b"<</Filter[/FlateDecode/FlateDecode]/Length %d>>stream\n%s\nendstream"
        % (len(stream), stream),
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate(objects, 1))
    return b"%PDF-1.7\n" + body + b"trailer<</Root 1 0 R>>\n%%EOF"
