"""Time and memory for a library of papers: python -m bench.library

The papers are generated PDFs of about 8,000 words, with a BibTeX file as Zotero writes it.
"""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from multiprocessing import get_context
from pathlib import Path

from bench.files import NEEDLE, Prose, write_pdf

_MAIN = Path(__file__).parents[1] / "main.py"
_ENTRY = r"""@article{{paper{n},
    title = {{{title}}},
    author = {{M{{\"u}}ller, Jan and Lee, Ann and Okafor, Ben and van Dijk, Eva and Sato, Ken}},
    journal = {{Journal of Trials}},
    year = {{2020}},
    pages = {{1--10}},
    abstract = {{{abstract} It rose by 10\%.}},
    file = {{Full Text PDF:files/{n}/paper {n}.pdf:application/pdf}},
}}
"""


def write_library(folder: Path, prose: Prose, count: int) -> Path:
    """The papers and their bibliography. The first ends in a sentence that no other has."""
    entries = []
    for n in range(count):
        (path := folder / "files" / str(n) / f"paper {n}.pdf").parent.mkdir(parents=True)
        write_pdf(path, prose, 10, "" if n else NEEDLE)
        abstract = f"{prose.paragraph()} {prose.paragraph()}"
        entries.append(_ENTRY.format(n=n, title=prose.sentence(10), abstract=abstract))
    (bibliography := folder / "papers.bib").write_text("\n".join(entries), "utf-8")
    return bibliography


def footnote(home: Path, *arguments: str) -> float:
    """The seconds that a command takes, from the start of its process to its end."""
    started, variables = time.monotonic(), {**os.environ, "FOOTNOTE_HOME": str(home)}
    command = [sys.executable, str(_MAIN), *arguments]
    done = subprocess.run(command, env=variables, input="", capture_output=True, text=True)
    if done.returncode or "0 with a problem" not in done.stderr:
        raise RuntimeError(done.stderr)
    return time.monotonic() - started


def search(home: Path, queries: list[str]) -> tuple[list[float], int]:
    """The seconds of each search, and the peak memory of the process."""
    from tools.parts import Parts
    from tools.records.events import EventStream
    from utils.config import Config
    from utils.control import Control

    seconds = []
    with closing(Parts(Config(home=home), EventStream())) as parts:
        parts.files.use_library("papers", Control())
        for query in queries:
            started = time.monotonic()
            hits = parts.files.search(query, 10)
            seconds.append(time.monotonic() - started)
        if parts.small.problems() or not any(NEEDLE in hit.snippet for hit in hits):
            raise RuntimeError(f"The planted sentence was not found. {parts.small.problems()}")
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def main() -> None:
    """Generate the library, and print the figures."""
    parser = argparse.ArgumentParser(prog="python -m bench.library", description=__doc__)
    parser.add_argument("--papers", type=int, default=1000, help="in the library (1000)")
    if (count := parser.parse_args().papers) < 1:
        parser.error("--papers must be at least 1")
    prose, unit = Prose(), 1e6 if sys.platform == "darwin" else 1e6 / 1024
    with tempfile.TemporaryDirectory() as name:
        bibliography = write_library(Path(name, "papers"), prose, count)
        (home := Path(name, "home")).mkdir()
        seconds = footnote(home, "library", "add", "papers", str(bibliography))
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / unit
        size = sum(path.stat().st_size for path in home.glob("files.sqlite3*")) / 1e6
        print(f"First indexing of {count:,} papers: {seconds:.0f} s, {size:.0f} MB on disk")
        print(f"Memory of its largest process: {peak:.0f} MB", flush=True)
        starts = [footnote(home, "--no-model", "--no-web", "--library", "papers") for _ in range(3)]
        print(f"Unchanged, a chat is ready and has ended in {statistics.median(starts):.2f} s")
        queries = [*(prose.sentence(8) for _ in range(40)), NEEDLE]
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            (first, *rest), memory = process.submit(search, home, queries).result()
        print(
            f"A search: {statistics.median(rest):.2f} s in the median, {max(rest):.2f} s at most; "
            f"the first, which loads the embedder, {first:.2f} s; {memory / unit:.0f} MB"
        )


if __name__ == "__main__":
    main()
