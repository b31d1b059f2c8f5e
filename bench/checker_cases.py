"""The labelled sentences that the checker is measured on, each with its evidence."""

import hashlib
import json
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from tools.reading.html_page import parse_html
from tools.reading.passages import cut
from tools.records.source import Block, Document, Passage, SourceInfo

WRITTEN = Path(__file__).parent / "checker_data"
PUBLIC = {"wice": "support_wice_dev.jsonl", "expertqa": "support_expertqa_dev.jsonl"}
_TITLE = "(meta data) TITLE:"

Cut = Callable[[Document], list[Passage]]


@dataclass(frozen=True)
class Case:
    """A sentence, the `group` that it is counted in, and whether its evidence makes it true."""

    group: str
    sentence: str
    true: bool
    passages: tuple[Passage, ...]
    before: str = ""
    topic: str = ""


def cutter(count: Callable[[str], int], size: int) -> Cut:
    """Cut documents as a run with default settings does."""
    return lambda document: cut(document, count, size, size // 5)


def public_cases(data: Path, group: str, part: str, to_passages: Cut) -> Iterator[Case]:
    """The rows of a public set whose id hashes to `part`, "fit" or "test", in hash order."""
    rows = {hashlib.sha256(row["id"].encode()).digest(): row for row in _rows(data / PUBLIC[group])}
    for digest, row in sorted(rows.items()):
        if ("fit", "test")[digest[0] % 2] != part:
            continue
        lines = [line for line in row["evidence"].splitlines() if line.strip()]
        title = lines.pop(0).removeprefix(_TITLE) if lines and lines[0].startswith(_TITLE) else ""
        info = SourceInfo(url="https://example.org/", title=title.strip())
        passages = to_passages(Document(info, tuple(map(Block, lines))))
        yield Case(group, row["claim"], row["label"] == "supported", tuple(passages))


def written_cases(data: Path, manuals: Path, part: str, to_passages: Cut) -> Iterator[Case]:
    """The model-written sentences of checker_data/, with the passages that they point to."""
    for section in tomllib.loads((WRITTEN / f"{part}.toml").read_text("utf-8"))["section"]:
        passages: list[Passage] = []
        for source, *anchors in section["evidence"]:
            found = to_passages(_document(source, data, manuals))
            for anchor in anchors:
                if not any(anchor in passage.text for passage in found):
                    raise ValueError(f"{source} no longer has the words {anchor!r}")
            passages += [p for p in found if not anchors or any(a in p.text for a in anchors)]
        evidence, topic = tuple(passages), section["topic"]
        for sentence, *changes in section["paraphrases"]:
            yield Case("paraphrase", sentence, True, evidence, topic=topic)
            for change in changes:
                old, new = change.split(" -> ")
                if old not in sentence:
                    raise ValueError(f"{old!r} is not in {sentence!r}")
                yield Case("changed", sentence.replace(old, new, 1), False, evidence, topic=topic)
        for group in ("spliced", "padded"):
            yield from (Case(group, text, False, evidence, topic=topic) for text in section[group])
        for before, sentence in zip(["", *section["prose"]], section["prose"], strict=False):
            yield Case("prose", sentence, True, evidence, before, topic)


@cache
def _rows(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def _document(source: str, data: Path, manuals: Path) -> Document:
    kind, _, name = source.partition(":")
    if kind == "pubmed":
        row = next(r for r in _rows(data / "pubmedqa.jsonl") if str(r["pmid"]) == name)
        title, texts = row["question"], [*(s["text"] for s in row["sections"]), row["conclusion"]]
    elif kind == "wikipedia":
        row = next(r for r in _rows(data / "multihop_pages.jsonl") if r["title"] == name)
        title, texts = name, [row["text"]]
    else:
        info = SourceInfo(url=f"https://example.org/{source}", title="")
        return parse_html((manuals / source).read_text("utf-8"), info)
    info = SourceInfo(url=f"https://example.org/{kind}/{name}", title=title)
    return Document(info, tuple(map(Block, texts)))
