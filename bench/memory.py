"""How fast memory recalls and indexes: python -m bench.memory

Recall is timed with the index open, and includes embedding a new query with the real model. The
stored passages are made-up words, and their vectors are synthetic: clusters around the real
embeddings of phrases, each of 250 passages and a report of 8 sections. Indexing is timed on
200-word stretches of the manual as abstracts, and includes storing, cutting and embedding.
"""

import argparse
import random
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

from bench.files import Prose
from tools.memory.entries import Entry, of_document, of_report
from tools.memory.index import VectorIndex
from tools.memory.memory import Memory
from tools.models.small import SmallModels
from tools.reading.passages import cut
from tools.records.source import Block, Document, Passage, SourceInfo
from utils.config import Config

_ABSTRACT_WORDS = 200
_PER_DOCUMENT, _PER_RUN, _SECTIONS = 10, 250, 8
_QUERIES, _LIMIT = 40, 40
# Two passages of one cluster then have a cosine of about 0.5, as real ones on one topic do.
_SPREAD = 1.0


def english(words: int, seed: int) -> Iterator[str]:
    """Stretches of the manual, without end. Numbered, so that no embedding is used twice."""
    pages = sorted((Path(__file__).parents[1] / "docs").glob("*.md"))
    text = [word for page in pages for word in page.read_text("utf-8").split() if word.isalpha()]
    choose = random.Random(seed)
    for number in range(10**9):
        start = choose.randrange(len(text) - words)
        yield f"{' '.join(text[start : start + words])} {number}"


def fill(config: Config, models: SmallModels, start: int, end: int) -> None:
    """Add the passages from number `start` to `end`, a run at a time."""
    prose, noise, topics = Prose(), np.random.default_rng(start), english(12, start)
    with closing(VectorIndex(config)) as index:
        for first in range(start, end, _PER_RUN):
            topic, last = next(topics), min(first + _PER_RUN, end)
            report = of_report(f"run{first}", topic, [prose.paragraph()] * _SECTIONS, remote=False)
            entries = [each.entry for each in report]
            for number in range(first, last, _PER_DOCUMENT):
                entries += _page(prose, number, min(_PER_DOCUMENT, last - number))
            centre = models.embed([topic])
            if centre is None:
                raise SystemExit(models.problems()["embedder"])
            width = centre.shape[1]
            vectors = centre + noise.normal(0, _SPREAD / width**0.5, (len(entries), width))
            index.add(entries, list(vectors.astype(np.float32)))


def time_recall(config: Config, models: SmallModels, seed: int) -> str:
    """Open the index as a new process would, and ask it."""
    queries, seconds = english(10, -seed), []
    with closing(Memory(config, models, _stop)) as memory:
        for _ in range(1 + _QUERIES):
            started = time.perf_counter()
            found = memory.recall(next(queries), _LIMIT)
            seconds.append(time.perf_counter() - started)
            if not (found.passages and found.runs):
                _stop("Nothing was recalled.")
        size = memory.holdings().bytes
    opening, *later = (1000 * each for each in seconds)
    return (
        f"median {statistics.median(later):.0f} ms, slowest of {_QUERIES} {max(later):.0f} ms; "
        f"{opening:.0f} ms with opening the index; {size / 1e6:.0f} MB"
    )


def time_indexing(config: Config, models: SmallModels, abstracts: int) -> str:
    """Keep and index abstracts, as a run does."""
    count, window = models.piece_counter()
    texts = english(_ABSTRACT_WORDS, 0)
    with closing(Memory(config, models, _stop)) as memory:
        started = time.perf_counter()
        for n in range(abstracts):
            info = SourceInfo(url=f"https://papers.test/{n}", title=f"No. {n}", read_as="abstract")
            document = Document(info, (Block(next(texts)),))
            memory.keep(document, cut(document, count, int(0.8 * window), int(0.16 * window)))
        for problem in memory.flush():
            _stop(problem)
        seconds = time.perf_counter() - started
        passages = memory.holdings().passages
    return f"{abstracts / seconds:.1f} a second, as {passages:,} passages"


def main() -> None:
    """Print a line for each size, and one for indexing."""
    parser = argparse.ArgumentParser(prog="python -m bench.memory", description=__doc__)
    parser.add_argument("--passages", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--abstracts", type=int, default=200)
    options = parser.parse_args()
    if min(*options.passages, options.abstracts) < 1:
        parser.error("--passages and --abstracts must be at least 1")
    with tempfile.TemporaryDirectory() as scratch:
        config, held = Config(home=Path(scratch, "recall")), 0
        models = SmallModels(config.rag.embedding_model)
        for size in sorted(set(options.passages)):
            fill(config, models, held, size)
            held = size
            result = time_recall(config, models, size)
            print(f"Recall from {size:,} passages (synthetic vectors): {result}", flush=True)
        result = time_indexing(Config(home=Path(scratch, "indexing")), models, options.abstracts)
        print(f"Indexing {options.abstracts:,} abstracts of {_ABSTRACT_WORDS} words: {result}")


def _page(prose: Prose, number: int, passages: int) -> list[Entry]:
    info = SourceInfo(url=f"https://site{number % 997}.test/{number}", title=prose.sentence(6))
    # Prose starts alike for each size, and the number keeps the documents apart.
    texts = [f"{prose.paragraph()} {number}" for _ in range(passages)]
    cuts = [Passage(info.url, info.title, text, position=n) for n, text in enumerate(texts)]
    document = Document(info, tuple(map(Block, texts)))
    return [each.entry for each in of_document(document, cuts, remote=False)]


def _stop(problem: str) -> None:
    raise SystemExit(problem)


if __name__ == "__main__":
    main()
