"""Each tool once. The schema that the model reads and the check of its arguments come from here.

Ollama drops `default`, `minimum` and `maximum` from a schema, so descriptions carry them. Keep
them short: a small model reads them on every turn.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
)

from tools.records.log import Edit
from tools.records.source import Source
from tools.search.query import Scope
from tools.search.scope import parse_site
from utils.errors import UsageError
from utils.language import language_code
from utils.text import one_line, shorten

LONGEST_TOPIC = 2000
_LONGEST_LABEL = 300  # Of a table's row or column.

Mode = Literal["speed", "balanced", "quality"]
Length = Literal["brief", "standard", "long"]

_FOCUS = re.compile(
    r"[,;]?\s*\(?\b(?:(?:and |with a )?focus(?:s?ing|ed)? on|using|based on|prefer(?:ring)?)"
    r" (?:only |mainly )?(?:the )?(?:(?P<academic>academic|scholarly|scientific|peer[- ]reviewed)"
    r"|(?P<medical>medical|clinical)|(?P<regulatory>regulatory|legal))"
    r" (?:sources|papers|literature|journals|studies)\b(?: only)?\)?",
    re.IGNORECASE,
)


def _subject(value: object) -> str:
    text = one_line("" if value is None else str(value))
    if not re.search(r"\w", text):
        raise ValueError("is empty. Say in words what to look for")
    if len(text) > LONGEST_TOPIC:
        raise ValueError(f"has {len(text):,} characters, and the limit is {LONGEST_TOPIC:,}")
    return text


def _names(value: object) -> object:
    listed = [value] if isinstance(value, str) else value
    if not isinstance(listed, list):
        return value
    parts = (part.strip(" []\"'") for item in listed for part in str(item).split(","))
    return [part for part in parts if part]


def _labels(value: object) -> list[str]:
    """Rows or columns. A model may give its list as one text."""
    given = value if isinstance(value, list | tuple) else re.split(r"[,;] |\n", str(value))
    labels: dict[str, str] = {}
    for label in (one_line(str(each)) for each in given):
        named = f"“{shorten(label, 40)}”"
        if not re.search(r"\w", label):
            raise ValueError(f"has an entry without words: {named}")
        if len(label) > _LONGEST_LABEL:
            raise ValueError(f"has {named}, which is longer than {_LONGEST_LABEL} characters")
        if label.casefold() in labels:
            raise ValueError(f"has {named} twice")
        labels[label.casefold()] = label
    return list(labels.values())


def _sites(sites: list[str]) -> list[str]:
    if wrong := [site for site in sites if not parse_site(site)]:
        raise ValueError(f"has {shorten(wrong[0], 40)!r}, which is not a site such as example.org")
    return sites


def _date(value: object) -> date:
    text = str(value).strip()
    try:
        start = date.fromisoformat(text + {4: "-01-01", 7: "-01"}.get(len(text), ""))
    except ValueError:
        shown = shorten(text, 40)
        raise ValueError(f"should be a year or a date such as 2024-06-30 (found {shown})") from None
    if start > date.today():
        raise ValueError(f"lies in the future ({text})")
    return start


def _years(value: object) -> str:
    text = re.sub(r"\s*(?:[–—:]|to|\.\.)\s*|\s*-\s*", "-", str(value).strip())
    if not re.fullmatch(r"\d{4}|\d{4}-(\d{4})?|-\d{4}", text):
        raise ValueError("should be a year or a range such as 2020-2024 or 2023-")
    return "-".join(sorted(text.split("-"))) if len(text) == 9 else text


Subject = Annotated[str, BeforeValidator(_subject)]
Names = Annotated[list[str], BeforeValidator(_names)]
Labels = Annotated[list[str], BeforeValidator(_labels)]
Sites = Annotated[Names, AfterValidator(_sites)]
Start = Annotated[date, BeforeValidator(_date)]
Years = Annotated[str, BeforeValidator(_years)]
Language = Annotated[str, AfterValidator(language_code)]


class Arguments(BaseModel):
    """The arguments of a tool. None means not set, and leaves the choice to the config.

    A field with `exclude` is set by code from the user's words, and never offered to the model.
    """

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Searching(Arguments):
    """The arguments of a tool that may send queries."""

    send_private: bool = Field(False, exclude=True)


class Filters(Searching):
    """The sites and dates that the user allows."""

    sites: Sites | None = None
    exclude_sites: Sites | None = Field(None, exclude=True)
    since: Start | None = Field(None, description="Year")

    @property
    def scope(self) -> Scope:
        """The same, as searches take it."""
        sites, excluded = tuple(self.sites or ()), tuple(self.exclude_sites or ())
        return Scope(sites, excluded, self.since, send_private=self.send_private)


class ResearchArgs(Filters):
    """Arguments of deep_research. `thorough` stands for "in depth".

    `conversation` has the user's latest messages as typed, ending in the one that asked for this.
    """

    topic: Subject = Field(description="The whole question and every wish, in the user's words")
    depth: int | None = Field(None, ge=1, le=5, description="Rounds, 1-5 (3)")
    breadth: int | None = Field(None, ge=2, le=6, description="Queries a round, 2-6 (4)")
    quality_threshold: float | None = Field(None, ge=0, le=1, description="0-1 (0.75)")
    mode: Mode | None = None
    length: Length | None = None
    profile: str | None = Field(None, description="academic, medical, regulatory, competitive")
    language: Language | None = Field(None, exclude=True)
    thorough: bool = Field(False, exclude=True)
    review_plan: bool | None = Field(None, exclude=True)
    conversation: tuple[str, ...] = Field((), exclude=True)


class Following(Searching):
    """The arguments of a tool that makes a report's next version.

    `read` are the sources that the conversation has read since, numbered on from the report's.
    """

    read: tuple[Source, ...] = Field((), exclude=True)


class TableArgs(Following):
    """Arguments of make_table. Without `rows`, each of the user's files is one."""

    columns: Labels = Field(description="What to find out for each row")
    rows: Labels = Field([], description="Options or papers. Empty for the user's files")
    about: Subject | None = Field(None, description="Their subject")
    files: tuple[str, ...] = Field((), exclude=True)  # The addresses of files that are rows.
    conversation: tuple[str, ...] = Field((), exclude=True)


class ExtendArgs(TableArgs):
    """Arguments of add_to_table."""

    columns: Labels = Field([], description="New ones only")
    rows: Labels = Field([], description="New ones only")
    about: Subject | None = Field(None, exclude=True)


class UpdateArgs(Following):
    """Arguments of update_report."""


class UndoArgs(Arguments):
    """Arguments of undo_edit."""


class AskArgs(Arguments):
    """Arguments of ask_report."""

    question: Subject = Field(description="What is asked, with its subject named")


class ReviseArgs(Following):
    """Arguments of revise_report. What the user has `pointed` at needs no reading of `request`."""

    request: Subject = Field(description="The user's message, as typed")
    length: Length | None = None
    conversation: tuple[str, ...] = Field((), exclude=True)
    pointed: Edit | None = Field(None, exclude=True)


class ExportArgs(Arguments):
    """Arguments of export_report."""

    format: Subject = Field(
        description="One or more: md html pdf docx pptx xlsx csv bib ris json png svg"
    )
    file: str | None = Field(None, description="Only a path that the user typed")
    what: Literal["report", "answer"] | None = Field(None, description="answer: your last reply")
    style: str | None = Field(None, description="Only a citation style that the user named")
    clean: bool = Field(False, description="true for a copy that is ready to send")


class SearchArgs(Searching):
    """Arguments of search_and_fetch."""

    query: Subject = Field(description="Search words, or a URL or DOI to read")
    max_search_results: int | None = Field(None, ge=1, le=100, description="(20)")
    max_fetch_pages: int = Field(3, ge=1, le=10, description="1-10 (3)")
    similarity_threshold: float | None = Field(None, ge=0, le=1, description="0-1 (0.6)")
    auto_fetch: bool = Field(True, description="false for snippets only")
    iterations: int = Field(1, ge=1, le=5, description="1-5 (1)")
    searxng_engines: Names | None = None


class AcademicArgs(Searching):
    """Arguments of search_academic."""

    query: Subject
    limit: int = Field(10, ge=1, le=100, description="1-100 (10)")
    year_filter: Years | None = Field(None, description="2020-2024 or 2023-")
    fields_of_study: Names | None = None


class PubmedArgs(Searching):
    """Arguments of search_pubmed."""

    query: Subject = Field(description="Keywords, MeSH or Boolean")
    limit: int = Field(10, ge=1, le=50, description="1-50 (10)")
    sort: Literal["relevance", "date", "citations"] = "relevance"


def without_focus(text: str) -> tuple[str, str | None]:
    """A request without words such as "focusing on academic sources", and the profile meant."""
    match = _FOCUS.search(text)
    return (_FOCUS.sub("", text, 1), match.lastgroup) if match else (text, None)


@dataclass(frozen=True)
class Tool:
    """A tool as the model sees it."""

    name: str
    description: str
    arguments: type[Arguments]

    @property
    def subject(self) -> str:
        """The name of the one argument that is required, if any is."""
        fields = self.arguments.model_fields
        return next((name for name, field in fields.items() if field.is_required()), "")

    @property
    def parameters(self) -> dict[str, dict[str, Any]]:
        """Each argument's JSON schema, without the alternative of null."""
        properties = self.arguments.model_json_schema()["properties"]
        return {
            name: {**spec, **spec.get("anyOf", [{}])[0]}
            for name, spec in {self.subject: {}, **properties}.items()
            if name and not self.arguments.model_fields[name].exclude
        }

    @property
    def schema(self) -> dict[str, Any]:
        """The definition that is sent to the model."""
        shown = ("type", "description", "enum", "items")
        properties = {
            name: {key: spec[key] for key in shown if key in spec}
            for name, spec in self.parameters.items()
        }
        required = [self.subject] if self.subject else []
        parameters = {"type": "object", "required": required, "properties": properties}
        function = {"name": self.name, "description": self.description, "parameters": parameters}
        return {"type": "function", "function": function}


TOOLS = {
    tool.name: tool
    for tool in (
        Tool("search_and_fetch", "Search the web to answer a factual question.", SearchArgs),
        Tool(
            "deep_research",
            "Write a long cited report. Slow. Only when the user asks for research or a report.",
            ResearchArgs,
        ),
        Tool("search_academic", "List scholarly papers, when asked for papers.", AcademicArgs),
        Tool("search_pubmed", "List medical papers from PubMed.", PubmedArgs),
        Tool("make_table", "Research a new table, when asked for one. Slow.", TableArgs),
    )
}

# Takes the first one's place once the user has added files. It must say nothing of what they are.
SEARCH_WITH_FILES = Tool(
    "search_and_fetch", "Search the user's own files and the web to answer a question.", SearchArgs
)

# Offered once the conversation has cited anything.
ANSWER_TOOLS = {
    tool.name: tool
    for tool in (
        Tool(
            "ask_report",
            "Answer a question about this chat's report or evidence, or reshape the last answer.",
            AskArgs,
        ),
        Tool("export_report", "Save the report or the last answer as a file.", ExportArgs),
    )
}
# Offered once it has a report.
REPORT_TOOLS = {
    tool.name: tool
    for tool in (
        Tool(
            "revise_report",
            "Edit the report: rewrite, shorten, change or add a section, drop a source, add a URL.",
            ReviseArgs,
        ),
        Tool("update_report", "Check what is new or has changed since the report.", UpdateArgs),
        Tool("undo_edit", "Undo the last edit: back to the report's earlier version.", UndoArgs),
    )
}
# Offered in their place if that is an evidence table.
TABLE_TOOLS = {
    "add_to_table": Tool("add_to_table", "Add rows or columns to this chat's table.", ExtendArgs),
    "undo_edit": REPORT_TOOLS["undo_edit"],
}
ALL_TOOLS = TOOLS | ANSWER_TOOLS | REPORT_TOOLS | TABLE_TOOLS

A = TypeVar("A", bound=Arguments)


def parse_arguments(shape: type[A], values: Mapping[str, object]) -> A:
    """Checked arguments. Raises UsageError, naming each one that is wrong."""
    try:
        return shape.model_validate({k: v for k, v in values.items() if v is not None})
    except ValidationError as error:
        raise UsageError(" ".join(_describe(problem) for problem in error.errors())) from error


def _describe(problem: Any) -> str:
    name = problem["loc"][0]
    if problem["type"] == "missing":
        return f"{name} is missing."
    if problem["type"] == "value_error":
        return f"{name} {problem['msg'].removeprefix('Value error, ')}."
    reason = problem["msg"].removeprefix("Input ")
    return f"{name} {reason} (found {shorten(str(problem['input']), 40)})."
