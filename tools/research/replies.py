"""The shapes of the model's replies. A server that honours a schema keeps to the bounds in it."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field
from pydantic.json_schema import SkipJsonSchema

from tools.records.brief import Form, Kind
from tools.records.source import Genre
from tools.records.weighing import Cause
from utils.text import shorten
from utils.urls import without_addresses

# Only code writes an address, and a query with one in it would choose where to go.
Words = Annotated[str, AfterValidator(lambda text: shorten(without_addresses(text), 300))]
Mark = Annotated[
    int,
    AfterValidator(lambda n: min(max(n, 1), 5)),
    Field(json_schema_extra={"enum": [1, 2, 3, 4, 5]}),
]


def _at_most(count: int) -> Any:
    """A list that the model should keep short. A longer one is still read."""
    return Field([], json_schema_extra={"maxItems": count})


def _ask_for_all(schema: dict[str, Any]) -> None:
    """Every key is asked for, or a small model skips it. One with a default may be missing."""
    schema["required"] = list(schema["properties"])
    for part in (schema, *schema["properties"].values()):
        part.pop("description", None)
        part.pop("default", None)
    for part in schema["properties"].values():
        part.pop("title", None)


class Shape(BaseModel):
    """Any reply, or part of one."""

    model_config = ConfigDict(json_schema_extra=_ask_for_all)


class Lookup(Shape):
    """Something to find out, and how to search for it."""

    question: Words
    query: Words = ""


class BriefReply(Shape):
    """How the model understands a request."""

    question: Words = Field(min_length=1)
    kind: Kind
    sides: list[Words] = _at_most(6)
    criteria: list[Words] = _at_most(6)
    timely: bool = False
    field: str = ""
    wishes: str = ""
    words: int = 0
    language: str = ""
    in_depth: bool = False
    private_names: list[Words] = _at_most(6)
    query: Words = ""
    sub_questions: list[Lookup] = _at_most(7)


class FilesBriefReply(BriefReply):
    """How it understands a request that comes with files."""

    model_config = ConfigDict(title="BriefReply")

    own_work: Words = ""
    subject: Words = ""
    own_questions: list[Words] = _at_most(4)


class WishReply(Shape):
    """What a direction or a follow-up asks for."""

    action: Literal["add", "expand", "rewrite"]
    section: SkipJsonSchema[int] = 0  # Only a wish that is read by its words names one.
    subject: Words = ""
    question: Words = ""
    query: Words = ""
    avoid: Words = ""
    words: int = 0


class Wanted(Shape):
    """One change that a request asks of a report."""

    action: Literal[
        "rewrite", "translate", "change", "expand", "add", "remove", "move", "rename",
        "drop_source", "add_source", "update", "undo", "none",
    ]  # fmt: skip
    asks: str = ""
    sections: list[int] = _at_most(12)
    before: int = 0
    text: Words = ""
    words: int = 0


class EditReply(Shape):
    """All that a request asks of a report."""

    edits: list[Wanted] = Field(min_length=1, json_schema_extra={"maxItems": 5})
    language: str = ""


class Place(Shape):
    """Where some excerpts of a new source belong."""

    section: int
    heading: Words = ""
    excerpts: list[int] = _at_most(8)
    contradicts: bool = False


class PlaceReply(Shape):
    """What a new source is, and what it adds."""

    genre: Genre
    places: list[Place] = _at_most(3)


class Standing(Shape):
    """How far one sub-question is answered."""

    n: int
    state: Literal["covered", "thin", "disputed"]
    query: Words = ""


class ReviewReply(Shape):
    """The model's view of the evidence."""

    sub_questions: list[Standing] = _at_most(12)
    new: list[Lookup] = _at_most(2)
    coverage: Mark
    depth: Mark
    credibility: Mark
    coherence: Mark
    reasoning: Words = ""


class Classed(Shape):
    """What one source is."""

    n: int
    genre: Genre


class Stance(Shape):
    """One side of a conflict, with the numbers of its excerpts."""

    excerpts: list[int] = _at_most(4)
    says: Words


class Clash(Shape):
    """One question with two answers. The model may still find, as it goes, that both hold."""

    about: Words
    first: Stance
    second: Stance
    cause: Literal["both can be true", Cause]
    reason: Words = ""
    settled: bool = False


class WeighReply(Shape):
    """What the sources are, and where they disagree."""

    sources: list[Classed] = _at_most(34)
    conflicts: list[Clash] = _at_most(3)


class PlannedSection(Shape):
    """One theme, with the numbers of its excerpts."""

    heading: Words
    point: Words = ""
    form: Form = "prose"
    excerpts: list[int] = _at_most(20)


class OutlineReply(Shape):
    """A report's plan."""

    title: Words = ""
    sections: list[PlannedSection] = Field(min_length=1, json_schema_extra={"maxItems": 7})


class Headline(Shape):
    """A key finding."""

    label: str
    text: str


class SummaryReply(Shape):
    """A report's opening."""

    answer: str = Field(min_length=1)
    findings: list[Headline] = _at_most(6)
    verdict: str = ""
    caveats: list[Words] = _at_most(3)


class Mended(Shape):
    """What the writer makes of a sentence that the checker doubts."""

    n: int
    verdict: Literal["reworded", "sources", "gap", "own", "link", "withdrawn"]
    text: str = ""


class RepairReply(Shape):
    """The writer's second try."""

    sentences: list[Mended]


class OverstatedReply(RepairReply):
    """The sentences of an edit that say more than what they cite."""


class Judged(Shape):
    """As `Mended`, from a model that may also point to the words that back a sentence."""

    n: int
    verdict: Literal["backed", "reworded", "sources", "gap", "own", "link", "withdrawn"]
    text: str = ""
    quotes: list[str] = _at_most(5)


class JudgeReply(Shape):
    """The writer's second try, with its evidence."""

    sentences: list[Judged]


class TranslationReply(Shape):
    """Lines in another language."""

    lines: list[str]
