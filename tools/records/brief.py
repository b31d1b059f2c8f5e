"""What a run sets out to answer, and how its report is laid out."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from tools.records.private import Detail
from tools.records.source import Origin

Kind = Literal["fact", "explanation", "survey", "comparison", "contested", "how-to"]
# "topic" and "part" are the user's own question; the rest are ways to get at it.
QuestionKind = Literal["topic", "part", "model", "angle", "lead", "counter", "memory", "user"]
State = Literal["open", "covered", "thin", "disputed"]
# In a comparison with the user's "own" work. If its subject is not named, the published side is
# only what is "related" among their files.
Side = Literal["any", "own", "published", "related"]
Form = Literal["prose", "table", "steps"]


class SubQuestion(BaseModel):
    """Something to find out, the queries for it, and what the latest review made of it.

    One that the user added in words has its `subject`, which can head a section.
    """

    model_config = ConfigDict(frozen=True)

    text: str
    queries: tuple[str, ...] = ()
    kind: QuestionKind = "model"
    state: State = "open"
    subject: str = ""
    side: Side = "any"


class Brief(BaseModel):
    """A question as it is understood. The first of `sub_questions` is the question as a whole.

    `wishes` are the user's own words on form, reader, length and emphasis. `words` is a length
    that was asked for, and `language` the report's. `private` has the details that only the model
    or the conversation shows to be private. `own` is what the user calls the work in their files
    that is to be set against the published evidence.
    """

    model_config = ConfigDict(frozen=True)

    question: str
    sub_questions: tuple[SubQuestion, ...] = Field(min_length=1)
    kind: Kind = "survey"
    sides: tuple[str, ...] = ()
    criteria: tuple[str, ...] = ()
    timely: bool = False
    in_depth: bool = False
    profile: str = "general"
    wishes: tuple[str, ...] = ()
    avoid: tuple[str, ...] = ()
    words: int | None = None
    language: str = "en"
    private: tuple[Detail, ...] = ()
    by_model: bool = False
    approved: bool = False
    own: str = ""

    @property
    def main(self) -> SubQuestion:
        """The question as a whole."""
        return self.sub_questions[0]

    def side_of(self, query: str) -> Side:
        """The side that a query is for."""
        return next((sub.side for sub in self.sub_questions if query in sub.queries), "any")

    def is_sent(self, query: str) -> bool:
        """Whether a query goes to the search services, and not only to the user's files."""
        return self.side_of(query) in ("any", "published")

    def but(self, **changes: object) -> "Brief":
        """A copy with these fields changed."""
        return self.model_copy(update=changes)

    def adding(self, *new: SubQuestion) -> "Brief":
        """A copy with those of these sub-questions that it does not have."""
        known = {sub.text.casefold(): sub for sub in self.sub_questions}
        for sub in new:
            is_free = sub.side != "any" or sub.kind == "user"
            side = sub.side if is_free else self.main.side
            known.setdefault(sub.text.casefold(), sub.model_copy(update={"side": side}))
        return self.but(sub_questions=tuple(known.values()))


class Theme(BaseModel):
    """A section to be written: the `point` that it makes, and its passages by their ids.

    `origin` is that of its heading and point.
    """

    model_config = ConfigDict(frozen=True)

    heading: str
    passages: tuple[str, ...]
    words: int
    point: str = ""
    form: Form = "prose"
    origin: Origin = "public"


class Outline(BaseModel):
    """A report's title and themes. A short answer has one theme, without a heading.

    `caveats` are what the writer tells the reader to doubt, once the themes are written.
    """

    model_config = ConfigDict(frozen=True)

    title: str
    themes: tuple[Theme, ...]
    caveats: tuple[str, ...] = ()

    @property
    def is_short(self) -> bool:
        """Whether the report is its answer and nothing else."""
        return not any(theme.heading for theme in self.themes)
