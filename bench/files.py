"""Time and memory for making the user's files searchable: python -m bench.files

It generates a two-column PDF, a folder of mixed files and large sheets,
and adds each in a fresh process. The folder and the sheets are compared with a tenth of them.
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
from itertools import accumulate, cycle
from multiprocessing import get_context
from pathlib import Path

from bench.file_writers import WRITERS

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
    """The formats in equal shares, with about 3,000 words a file."""
    for number, suffix in zip(range(count), cycle([*WRITERS, "pdf"])):
        path = folder / f"part {number // 100}" / f"file {number}.{suffix}"
        path.parent.mkdir(parents=True, exist_ok=True)
        if suffix == "pdf":
            write_pdf(path, prose, 4)
        else:
            write(path, [prose.paragraph() for _ in range(30)] + [NEEDLE] * (number == 0))


def write(path: Path, paragraphs: list[str]) -> None:
    """Write a file in the format that its name says. A sheet gets a row for each sentence."""
    content = WRITERS[path.suffix[1:]](paragraphs)
    path.write_bytes(content.encode() if isinstance(content, str) else content)


def measure(path: Path, home: Path) -> tuple[str, float]:
    """Add a path and search it, and say what that cost, in words and in CPU seconds.

    Imports and starting the parsers count.
    """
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
    ), cpu


def main() -> None:
    """Generate the files, and print a line for each case."""
    parser = argparse.ArgumentParser(prog="python -m bench.files", description=__doc__)
    parser.add_argument("--pages", type=int, default=300, help="pages of the PDF (300)")
    parser.add_argument("--files", type=int, default=1000, help="files in the folder (1000)")
    parser.add_argument("--rows", type=int, default=50_000, help="rows of each sheet (50000)")
    options = parser.parse_args()
    if min(options.pages * 10, options.files, options.rows) < 10:
        parser.error("--pages must be at least 1, and --files and --rows at least 10")
    prose = Prose()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        write_pdf(book := scratch / "book.pdf", prose, options.pages, NEEDLE)
        _report(f"PDF of {options.pages:,} pages", book)
        cost = 0.0
        for count in (options.files // 10, options.files):
            write_folder(folder := scratch / f"folder {count}", prose, count)
            cost = _report(f"Folder of {count:,} files", folder, cost)
        _report("The same folder again", folder)
        for suffix in ("csv", "xlsx", "ods"):
            cost = 0.0
            for count in (options.rows // 10, options.rows):
                sheet = scratch / f"sheet {count}.{suffix}"
                write(sheet, [*(prose.sentence(4) for _ in range(count - 1)), NEEDLE])
                cost = _report(f"{suffix} of {count:,} rows", sheet, cost)


def _report(name: str, path: Path, tenth: float = 0) -> float:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        told, cpu = process.submit(measure, path, path.with_name(f"home of {path.name}")).result()
    scaling = f"; {cpu / tenth:.1f} times the CPU seconds of a tenth" if tenth else ""
    print(f"{name}: {told}{scaling}", flush=True)
    return cpu


if __name__ == "__main__":
    main()
