"""Time and memory for making the user's files searchable: python -m bench.files

It generates a two-column PDF and a folder of mixed files, and adds each in a fresh process.
Memory is the sum of the peaks of that process and its parsers, so it is an upper bound.
"""

import argparse
import random
import resource
import sys
import tempfile
import textwrap
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from itertools import accumulate
from multiprocessing import get_context
from pathlib import Path

NEEDLE = "The zeppelin moored at the lighthouse."
_SYLLABLES = [c + v for c in "bdfghklmnprstvw" for v in ("a", "e", "i", "o", "un", "ar")]
_LINES = 56  # In each of a page's two columns, which gives about 800 words a page.


class Prose:
    """Made-up words, of which a few are common and most are rare, as in real text."""

    def __init__(self) -> None:
        self._random = random.Random(0)
        lengths = (min(1 + rank // 30, 2 + rank % 3) for rank in range(30_000))
        self._words = ["".join(self._random.choices(_SYLLABLES, k=n)) for n in lengths]
        self._weights = list(accumulate(1 / rank for rank in range(1, len(self._words) + 1)))

    def sentence(self, words: int = 16) -> str:
        """A sentence of so many words."""
        chosen = self._random.choices(self._words, cum_weights=self._weights, k=words)
        return f"{' '.join(chosen).capitalize()}."

    def paragraph(self) -> str:
        """A paragraph of about 100 words."""
        return " ".join(self.sentence() for _ in range(6))


def write_pdf(path: Path, prose: Prose, pages: int, ending: str = "") -> None:
    """Two full columns a page, under a running head."""
    from reportlab.pdfgen.canvas import Canvas  # type: ignore[import-untyped]

    canvas = Canvas(str(path))
    for page in range(1, pages + 1):
        canvas.setFont("Times-Roman", 10)
        canvas.drawString(50, 800, f"Proceedings, page {page}")
        for left in (50, 310):
            lines: list[str] = []
            while len(lines) < _LINES:
                lines += [*textwrap.wrap(prose.paragraph(), 50), ""]
            for number, line in enumerate(lines[:_LINES]):
                canvas.drawString(left, 760 - 12 * number, line)
        if page == pages:
            canvas.drawString(310, 70, ending)
        canvas.showPage()
    canvas.save()


def write_folder(folder: Path, prose: Prose, count: int) -> None:
    """The five formats in equal shares, with about 3,000 words a file."""
    import docx

    for number in range(count):
        suffix = ("txt", "pdf", "docx", "html", "md")[number % 5]
        path = folder / f"part {number // 100}" / f"file {number}.{suffix}"
        path.parent.mkdir(parents=True, exist_ok=True)
        paragraphs = [prose.paragraph() for _ in range(30)] + [NEEDLE] * (number == 0)
        if suffix == "pdf":
            write_pdf(path, prose, 4)
        elif suffix == "docx":
            document = docx.Document()
            for paragraph in paragraphs:
                document.add_paragraph(paragraph)
            document.save(str(path))
        elif suffix == "html":
            path.write_text(f"<h1>{prose.sentence(4)}</h1><p>" + "<p>".join(paragraphs))
        else:
            path.write_text("\n\n".join(paragraphs))


def measure(path: Path, home: Path) -> str:
    """Add a path and search it, and say what that cost. Imports and starting the parsers count."""
    started = time.monotonic()
    from tools.local_files import LocalFiles
    from tools.reading.pool import WORKERS
    from tools.reading.reader import Reader
    from tools.records.events import EventStream
    from utils.config import Config
    from utils.control import Control

    config = Config(home=home)
    with (
        closing(Reader(config)) as reader,
        closing(LocalFiles(config, reader, EventStream())) as files,
    ):
        added = files.add([path], Control())
        hits = files.search(NEEDLE, 5)
        seconds = time.monotonic() - started
    if added.skipped or not hits or NEEDLE not in hits[0].snippet:
        raise RuntimeError(f"The planted sentence was not found, or files were skipped: {added}")
    own, parsers = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    cpu = sum(usage.ru_utime + usage.ru_stime for usage in (own, parsers))
    # For children, the system reports the peak of the largest. macOS counts bytes, Linux KiB.
    peak = (own.ru_maxrss + WORKERS * parsers.ru_maxrss) * (1 if sys.platform == "darwin" else 1024)
    return (
        f"{added.read} read, {added.unchanged} unchanged: searchable in {seconds:.1f} s, "
        f"{cpu:.1f} CPU seconds, at most {peak / 1e6:.0f} MB"
    )


def main() -> None:
    """Generate the files, and print a line for each case."""
    parser = argparse.ArgumentParser(prog="python -m bench.files", description=__doc__)
    parser.add_argument("--pages", type=int, default=300, help="pages of the PDF (300)")
    parser.add_argument("--files", type=int, default=1000, help="files in the folder (1000)")
    options = parser.parse_args()
    if min(options.pages, options.files) < 1:
        parser.error("--pages and --files must be at least 1")
    prose = Prose()
    with tempfile.TemporaryDirectory() as scratch:
        book, folder, home = (Path(scratch, name) for name in ("book.pdf", "folder", "home"))
        write_pdf(book, prose, options.pages, NEEDLE)
        write_folder(folder, prose, options.files)
        cases = {
            f"PDF of {options.pages:,} pages": book,
            f"Folder of {options.files:,} files": folder,
            "The same folder again": folder,
        }
        for name, path in cases.items():
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                print(f"{name}: {process.submit(measure, path, home).result()}", flush=True)


if __name__ == "__main__":
    main()
