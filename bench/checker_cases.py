"""The labelled sentences that the checker is measured on, each with its evidence."""

import hashlib
import json
import random
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from bench import dataset
from tools.reading.html_page import parse_html
from tools.reading.passages import cut
from tools.records.source import Block, Document, Passage, SourceInfo
from utils.sentences import split_sentences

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
    cited: tuple[int, ...] = ()  # Places among the passages, from 1.
    own: bool = False
    frame: str = ""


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


def manual_cases(data: Path, manuals: Path, part: str, to_passages: Cut) -> Iterator[Case]:
    """Model-written sentences on manuals, abstracts and Wikipedia, with their passages."""
    for section in tomllib.loads((WRITTEN / f"manuals_{part}.toml").read_text("utf-8"))["section"]:
        passages: list[Passage] = []
        for source, *anchors in section["evidence"]:
            found = to_passages(_document(source, data, manuals))
            for anchor in anchors:
                if not any(anchor in passage.text for passage in found):
                    raise ValueError(f"{source} no longer has the words {anchor!r}")
            passages += [p for p in found if not anchors or any(a in p.text for a in anchors)]
        evidence, topic = tuple(passages), section["topic"]
        for sentence, *changes in section["paraphrases"]:
            yield Case("faithful", sentence, True, evidence, topic=topic)
            for change in changes:
                old, new = change.split(" -> ")
                if old not in sentence:
                    raise ValueError(f"{old!r} is not in {sentence!r}")
                yield Case("changed", sentence.replace(old, new, 1), False, evidence, topic=topic)
        for group in ("spliced", "padded"):
            yield from (Case(group, text, False, evidence, topic=topic) for text in section[group])
        for before, sentence in zip(["", *section["prose"]], section["prose"], strict=False):
            yield Case("prose", sentence, True, evidence, before, topic)


def general_cases(data: Path, part: str) -> Iterator[Case]:
    """Sections that a strong model wrote from the general pages, and their false twins."""
    pages = {page.id: page for page in dataset.web_pages(data)}

    def passage(position: int, page: str, start: int, end: int) -> Passage:
        found = pages[page]
        lines = filter(str.strip, found.text[start:end].splitlines())
        site = f"{found.site}, {(found.date or 'undated')[:10]}"
        title = f"{found.title} ({site})"  # With its record, as a run checks it.
        return Passage(f"https://{found.site}/{page}", title, "\n".join(lines), position=position)

    for section in (s for s in _rows(WRITTEN / "general.jsonl") if s["half"] == part):
        passages = tuple(passage(n, **where) for n, where in enumerate(section["passages"]))
        blank, before = Case("spliced", "", False, passages, topic=section["question"]), ""
        for row in section["sentences"]:
            case = replace(
                blank,
                before="" if "frame" in row else before,
                cited=tuple(row["cited"]),
                own=row.get("own", False),
                frame=row.get("frame", ""),
            )
            if row["label"] != "unfaithful":
                yield replace(case, group=row["label"], sentence=row["text"], true=True)
            yield from (replace(case, group="changed", sentence=t) for t in row.get("changed", ()))
            before = row["text"]
        for row in section["spliced"]:
            yield replace(blank, sentence=row["text"], cited=tuple(row["cited"]))


def verbatim_cases(data: Path, part: str, to_passages: Cut) -> Iterator[Case]:
    """200 sentences as they stand in the general pages, each checked against its whole page."""
    choose = random.Random(part)
    for page in choose.sample(dataset.web_pages(data), 200):
        info = SourceInfo(url=f"https://{page.site}/{page.id}", title=page.title)
        blocks = tuple(map(Block, filter(str.strip, page.text.splitlines())))
        pairs = list(pairwise(["", *split_sentences(page.text)]))
        before, sentence = choose.choice([p for p in pairs if len(p[1].split()) > 5] or pairs)
        yield Case("verbatim", sentence, True, tuple(to_passages(Document(info, blocks))), before)


def language_cases(part: str) -> Iterator[Case]:
    """German, Spanish and Chinese sentences, on invented passages in their language or English."""
    for section in (s for s in _rows(WRITTEN / "languages.jsonl") if s["half"] == part):
        passages = tuple(
            Passage(f"https://example.org/{n}", **row) for n, row in enumerate(section["passages"])
        )
        for row in section["sentences"]:
            label, cited = row["label"], tuple(row["cited"])
            yield Case(label, row["text"], label == "faithful", passages, cited=cited)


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
