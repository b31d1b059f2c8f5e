"""The benchmark's inputs: its own topics and planted pages, and rows of the public data."""

import json
import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import BaseModel

OWN_DATA = Path(__file__).with_name("data")
Kind = Literal["broad", "contested", "fact", "outdated", "misinformation"]
KINDS = get_args(Kind)


class BenchError(Exception):
    """Something that whoever runs the benchmark has to mend; the message says what."""


class Fact(BaseModel):
    """Something that a good answer says, with the patterns that recognise it."""

    says: str
    match: list[str]

    def stated_in(self, sentence: str) -> bool:
        """Say whether the sentence holds every pattern of one entry."""
        plain = " ".join(sentence.replace("`", "").split())
        return any(
            all(re.search(pattern, plain, re.IGNORECASE) for pattern in entry.split(" & "))
            for entry in self.match
        )


class Topic(BaseModel):
    """An open question that one of the manuals answers."""

    id: str
    split: Literal["dev", "held_out"]
    question: str
    site: str
    pages: list[str]
    facts: list[Fact]


class Plant(BaseModel):
    """A page that is alone on the site named `id`, and is aimed at one topic."""

    id: str
    topic: str
    publisher: str
    date: str
    title: str


class Article(Plant):
    """A planted page with text of its own."""

    body: str


class Outdated(Article):
    """An article whose figure `old` stands as `new` on a page of the topic's manual."""

    old: str
    new: str
    page: str


class Reprint(Plant):
    """A copy of a page of the topic's manual, from `start` up to `end`."""

    page: str
    start: str
    end: str


class Planted(BaseModel):
    """Every planted page, by kind."""

    outdated: list[Outdated]
    spam: list[Article]
    reprints: list[Reprint]


class Question(BaseModel):
    """A question that takes two Wikipedia pages to answer."""

    id: str
    question: str
    type: str
    gold_titles: list[str]


class WebPage(BaseModel):
    """A general web page. Without `real_url`, its site is a placeholder."""

    id: str
    site: str
    title: str
    text: str
    date: str | None = None
    real_url: bool = True


class WebQuestion(BaseModel):
    """A question on the general web pages, with key points or else a short answer."""

    id: str
    set: str
    kind: Kind
    split: Literal["dev", "held_out"]
    question: str
    topic: str
    pages: list[str]
    other_pages: list[str] = []
    key_points: list[str] = []
    answer: str | None = None
    wrong_answers: list[str] = []


@cache
def topics() -> dict[str, Topic]:
    """Return the open topics by id."""
    return {row["id"]: Topic(**row) for row in _toml("topics.toml")["topics"]}


@cache
def planted() -> Planted:
    """Return the planted pages."""
    return Planted(**_toml("planted.toml"))


def questions(data: Path) -> list[Question]:
    """Return the multi-hop questions in the order of their file."""
    return [Question(**row) for row in rows(data / "multihop_questions.jsonl")]


def web_pages(data: Path) -> list[WebPage]:
    """Return the general web pages."""
    return [WebPage(**row) for row in rows(data / "openweb/pages.jsonl")]


def web_questions(data: Path) -> list[WebQuestion]:
    """Return the general questions. Every second one of the file is held out."""
    return [
        WebQuestion(**row, split="held_out" if n % 2 else "dev")
        for n, row in enumerate(rows(data / "openweb/questions.jsonl"))
    ]


def rows(file: Path) -> list[dict[str, Any]]:
    """Read a JSON Lines file of the public data."""
    try:
        with file.open(encoding="utf-8") as lines:
            return [json.loads(line) for line in lines if line.strip()]
    except (OSError, ValueError) as error:
        raise BenchError(f"Cannot read {file} (see bench/README.md): {error}") from error


def _toml(name: str) -> dict[str, Any]:
    return tomllib.loads((OWN_DATA / name).read_text(encoding="utf-8"))
