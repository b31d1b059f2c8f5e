"""Each tool once. The schema that the model reads and the check of its arguments come from here.

Ollama drops `default`, `minimum` and `maximum` from a schema, so descriptions carry them. Keep
them short: a small model reads them on every turn.
"""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from utils.errors import UsageError
from utils.text import one_line, shorten

LONGEST_TOPIC = 2000

Mode = Literal["speed", "balanced", "quality"]
Length = Literal["brief", "standard", "long"]


def _subject(value: object) -> str:
    text = one_line(str(value))
    if not re.search(r"\w", text):
        raise ValueError("is empty. Say in words what to look for")
    if len(text) > LONGEST_TOPIC:
        raise ValueError(f"has {len(text):,} characters, and the limit is {LONGEST_TOPIC:,}")
    return text


def _names(value: object) -> object:
    if isinstance(value, str):
        return [name for part in value.split(",") if (name := part.strip(" []\"'"))]
    return value


Subject = Annotated[str, BeforeValidator(_subject)]
Names = Annotated[list[str], BeforeValidator(_names)]


class Arguments(BaseModel):
    """The arguments of a tool. None means not set, and leaves the choice to the config."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class ResearchArgs(Arguments):
    """Arguments of deep_research."""

    topic: Subject = Field(description="What to research")
    depth: int | None = Field(None, ge=1, le=5, description="Rounds, 1-5 (3)")
    breadth: int | None = Field(None, ge=2, le=6, description="Queries a round, 2-6 (4)")
    quality_threshold: float | None = Field(None, ge=0, le=1, description="0-1 (0.75)")
    mode: Mode | None = None
    length: Length | None = None
    # Set by code from the user's words ("in depth"), and never offered to the model.
    thorough: bool = Field(False, exclude=True)


class SearchArgs(Arguments):
    """Arguments of search_and_fetch."""

    query: Subject = Field(description="Search words, or a URL to read")
    max_search_results: int | None = Field(None, ge=1, le=100, description="(20)")
    max_fetch_pages: int = Field(3, ge=1, le=10, description="1-10 (3)")
    similarity_threshold: float | None = Field(None, ge=0, le=1, description="0-1 (0.6)")
    auto_fetch: bool = Field(True, description="false for snippets only")
    iterations: int = Field(1, ge=1, le=5, description="1-5 (1)")
    searxng_engines: Names | None = None


@dataclass(frozen=True)
class Tool:
    """A tool as the model sees it."""

    name: str
    description: str
    arguments: type[Arguments]

    @property
    def subject(self) -> str:
        """The name of the one argument that is required."""
        return next(iter(self.arguments.model_fields))

    @property
    def parameters(self) -> dict[str, dict[str, Any]]:
        """Each argument's JSON schema, without the alternative of null."""
        properties = self.arguments.model_json_schema()["properties"]
        return {
            name: {**spec, **spec.get("anyOf", [{}])[0]}
            for name, spec in properties.items()
            if not self.arguments.model_fields[name].exclude
        }

    @property
    def schema(self) -> dict[str, Any]:
        """The definition that is sent to the model."""
        shown = ("type", "description", "enum", "items")
        properties = {
            name: {key: spec[key] for key in shown if key in spec}
            for name, spec in self.parameters.items()
        }
        parameters = {"type": "object", "required": [self.subject], "properties": properties}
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
    )
}

A = TypeVar("A", bound=Arguments)


def parse_arguments(shape: type[A], values: Mapping[str, object]) -> A:
    """Checked arguments. Raises UsageError, naming each one that is wrong."""
    try:
        return shape.model_validate({k: v for k, v in values.items() if v is not None})
    except ValidationError as error:
        raise UsageError(" ".join(_describe(problem) for problem in error.errors())) from error


def repair_arguments(tool: Tool, values: Mapping[str, object]) -> dict[str, object]:
    """A model's arguments with its usual slips mended, and what cannot be mended left out."""
    parameters = tool.parameters
    repaired = {
        name: mended
        for name, value in values.items()
        if name in parameters and (mended := _mend(value, parameters[name])) is not None
    }
    if tool.subject not in repaired:
        strays = (v for k, v in values.items() if k not in parameters and isinstance(v, str))
        repaired[tool.subject] = next(strays, None)
    return repaired


def _mend(value: object, spec: Mapping[str, Any]) -> object:
    if value is None or value in ("", []):
        return None
    text = " ".join(map(str, value)) if isinstance(value, list) else str(value)
    if "enum" in spec:
        return text.lower() if text.lower() in spec["enum"] else None
    if spec["type"] == "boolean":
        return text.lower() not in ("false", "no", "0")
    if spec["type"] == "array":
        return [str(item) for item in value] if isinstance(value, list) else text
    if spec["type"] == "string":
        return None if isinstance(value, dict) else text
    found = re.search(r"-?\d*\.?\d+(?:e-\d+)?", text)
    if not found:
        return None
    number = float(found[0])
    if spec.get("maximum") == 1 and 10 < number <= 100:
        number /= 100
    number = min(max(number, spec.get("minimum", -math.inf)), spec.get("maximum", math.inf))
    return round(number) if spec["type"] == "integer" else number


def _describe(problem: Any) -> str:
    name = problem["loc"][0]
    if problem["type"] == "missing":
        return f"{name} is missing."
    if problem["type"] == "value_error":
        return f"{name} {problem['msg'].removeprefix('Value error, ')}."
    reason = problem["msg"].removeprefix("Input ")
    return f"{name} {reason} (found {shorten(str(problem['input']), 40)})."
