"""What a model may not choose: addresses, paths, limits, and words that would be sent out."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from urllib.parse import unquote_plus

from tools.conversation.fallback import named_for_saving
from tools.conversation.repair import repair_arguments
from tools.conversation.typed import addresses_in, names_file, own_words, typed_options
from tools.definitions import (
    TOOLS,
    Arguments,
    ExportArgs,
    Filters,
    ResearchArgs,
    ReviseArgs,
    TableArgs,
    Tool,
    UpdateArgs,
    parse_arguments,
)
from tools.export.styles import is_style_file
from tools.models.messages import Message, ToolCall
from tools.parts import Parts
from tools.search.papers.identifiers import is_address, paper_id
from tools.search.private.details import details_in, without
from tools.search.query import Scope
from utils.errors import UsageError
from utils.text import shorten
from utils.urls import canonical_url
from utils.words import coverage, terms

# A model that only echoes a default has set nothing, and the config's value should hold.
_ADVERTISED = {
    "depth": 3,
    "breadth": 4,
    "quality_threshold": 0.75,
    "max_search_results": 20,
    "similarity_threshold": 0.6,
}


# Beside the query, these arguments reach a service as the model wrote them.
_FREE_TEXT = ("searxng_engines", "sites")


class Guard:
    """For the turn whose `message` ends `said`. `has_read` says that a tool has given it pages."""

    def __init__(self, parts: Parts, said: Sequence[Message]) -> None:
        self.message = typed_options(said[-1].content)
        self.has_read = False
        self._parts = parts
        self._said = said

    def arguments(self, tool: Tool, call: ToolCall) -> Arguments:
        """A call's arguments, with only what the model may choose. Raises UsageError."""
        values = repair_arguments(tool, call.arguments)
        values = {name: value for name, value in values.items() if _ADVERTISED.get(name) != value}
        typed, message = self.message, self._said[-1].content
        subject = str(values.get(tool.subject) or "")
        if tool.arguments is ExportArgs:
            if not names_file(message, str(values.get("file", ""))):
                values.pop("file", None)
            style = str(values.get("style", ""))
            is_path = is_style_file(style)
            if not (names_file(message, style) if is_path else coverage(style, message)):
                values.pop("style", None)
            values["what"] = named_for_saving(message) or values.get("what")
        elif tool.arguments is UpdateArgs:
            values = typed.options
        elif tool.arguments is ReviseArgs:
            # A request can name a model and become a query, so it is never the model's.
            values |= {"request": typed.text or message, **typed.options}
        elif issubclass(tool.arguments, TableArgs):
            values["send_private"] = typed.options.get("send_private")
        elif tool.name in TOOLS and self._may_leak:
            values = {name: v for name, v in values.items() if name not in _FREE_TEXT}
            is_read = tool.arguments is not ResearchArgs and is_address(subject)  # See may_read.
            if not is_read and coverage(subject, self._typed) < 1:
                values[tool.subject] = subject = typed.text
        if tool.arguments is ResearchArgs:
            values = self._without_made_up_limits(values) | typed.options
            if typed.options:  # The model may have copied them with the question.
                values["topic"] = typed_options(subject).text
        return parse_arguments(tool.arguments, values)

    def checked_table(self, args: TableArgs, sources: Iterable[str]) -> TableArgs:
        """Rows are read or searched for, with the columns and the subject. Raises UsageError."""
        known = list(sources)
        if wrong := [row for row in args.rows if not self.may_read(row, known)]:
            raise UsageError(f"the user has not given the address {shorten(wrong[0], 80)}.")
        if not self._may_leak:
            return args
        named = (text for text in (*args.rows, *args.columns) if not is_address(text))
        if wrong := [text for text in named if not set(terms(text)) <= set(terms(self._typed))]:
            raise UsageError(f"“{shorten(wrong[0], 80)}” is not in the user's words. Use theirs.")
        is_typed = coverage(args.about or "", self._typed) == 1
        return args if is_typed else args.model_copy(update={"about": None})

    def _without_made_up_limits(self, values: dict[str, object]) -> dict[str, object]:
        """A model fills in every argument that it is shown, and a made-up limit hides sources."""
        asked, sites = self._said[-1].content, str(values.get("sites"))
        is_meant = {
            "sites": coverage(sites, asked) >= 0.3 and not self._gives_away(sites),
            "since": bool(re.search(r"(?i)\b(?:\d{4}|recent\w*|last|past|latest)\b", asked)),
            "profile": values.get("profile") in self._parts.profiles,
        }
        return {name: value for name, value in values.items() if is_meant.get(name, True)}

    @property
    def _has_heard(self) -> bool:
        return self.has_read or any(m.role == "tool" for m in self._said)

    @property
    def _typed(self) -> str:
        return "\n".join(own_words(self._said))

    @cached_property
    def scope(self) -> Scope:
        """What this message allows. The model may take a detail from any earlier one."""
        scope = parse_arguments(Filters, self.message.options).scope
        return replace(scope, private=details_in(*own_words(self._said)))

    def _gives_away(self, text: str) -> bool:
        """Whether something that the model wrote, and that is no query, has a private detail."""
        scope = self.scope
        return not scope.send_private and bool(without(unquote_plus(text), scope.private)[1])

    @property
    def _may_leak(self) -> bool:
        """Once the model has read the user's files, only the user's own words go to a service."""
        parts = self._parts
        knows = (self._has_heard and parts.files.in_use) or any(
            m.origin == "local" for m in self._said
        )
        return knows and (parts.use_web or parts.config.privacy_mode == "hybrid")

    def may_read(self, query: str, sources: Iterable[str]) -> bool:
        """A made-up address may carry a private detail or, once a page has spoken, the chat."""
        if not (is_address(query) and (self._has_heard or self._gives_away(query))):
            return True
        allowed = [*addresses_in(self._typed), *sources]
        if paper := paper_id(query):
            # An id goes to a scholarly service, not to an address that a page has chosen.
            return paper in map(paper_id, allowed) or not self._may_leak
        return query in allowed or (
            "?" not in query and canonical_url(query) in map(canonical_url, allowed)
        )
