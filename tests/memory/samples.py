import zlib

import numpy as np

from tools.records.source import Block, Document, Passage, SourceInfo
from utils.control import Control


def vector(text):
    return np.random.default_rng(zlib.crc32(text.encode())).normal(size=32).astype(np.float32)


class Embedder:
    """Stands in for the downloaded network: each text has a vector of its own."""

    def __init__(self, available=True):
        self.available = available
        self.seen = {}

    def embed(self, texts):
        if not self.available:
            return None
        return np.stack([self.seen.setdefault(text, vector(text)) for text in texts])

    def cached_vector(self, text):
        return self.seen.get(text)


def source(name="reef", **info):
    info = {"url": f"http://site.test/{name}", "year": 2020, "authors": ["Al"], **info}
    blocks = tuple(Block(f"Fact {n} of {name}.", headings=("H",), page=n) for n in range(6))
    document = Document(SourceInfo(title="Phare 灯台", **info), blocks, truncated=True)
    return document, passages_of(document)


def passages_of(document):
    info = document.info
    return [
        Passage(info.url, info.title, block.text, block.headings, n, origin=info.origin)
        for n, block in enumerate(document.blocks)
    ]


def learn(memory, *names, run=None, **info):
    """Keep and index a document and a report under each name."""
    for name in names:
        memory.keep(*source(name, **info))
        memory.keep_report(run or name, f"About {name}", [f"Report on {name}.", f"More on {name}."])
    assert memory.flush() == []


def recalled(memory):
    """The names of all documents, and of all runs, that can be recalled."""
    found = memory.recall("anything", 500)
    return {p.url.rpartition("/")[2] for p in found.passages}, {run.id for run in found.runs}


def rebuild(memory, *runs, progress=lambda *_: None, control=None):
    reports = ((run, f"About {run}", [f"Report on {run}."]) for run in runs)
    return memory.rebuild(passages_of, reports, control or Control(), progress)


def files_with(word, folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return [file.name for file in files if word.encode() in file.read_bytes()]


def chroma_at(folder):
    """Chroma, as another program opens it."""
    import chromadb

    return chromadb.PersistentClient(folder, chromadb.Settings(anonymized_telemetry=False))
