"""Run the tool calls of one chat turn, and say what the model should read."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from tools.conversation.intent import speaks_of_research, typed_options, urls_in
from tools.conversation.repair import known_name
from tools.definitions import (
    TOOLS,
    Arguments,
    ResearchArgs,
    SearchArgs,
    Tool,
    parse_arguments,
    repair_arguments,
)
from tools.models.messages import Message, ToolCall
from tools.records.claim import Claim
from tools.records.events import AnswerReady, ToolStarted
from tools.records.log import ResearchLog
from tools.records.source import Source
from tools.research.parts import Parts
from tools.research.quick_search import QuickSearch
from tools.research.run import research
from utils.control import Control
from utils.errors import UsageError
from utils.text import shorten
from utils.urls import canonical_url, is_web_url

# A model that only echoes a default has set nothing, and the config's value should hold.
_ADVERTISED = {
    "depth": 3,
    "breadth": 4,
    "quality_threshold": 0.75,
    "max_search_results": 20,
    "similarity_threshold": 0.6,
}


@dataclass(frozen=True)
class Outcome:
    """A result that the user has been shown. The conversation keeps only its `digest`."""

    digest: str
    sources: list[Source] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)


class ToolExecutor:
    """`outcome` is set once a tool has given the user a result, which ends the turn."""

    def __init__(self, parts: Parts, said: Sequence[Message], control: Control) -> None:
        """`said` is the conversation, ending in the user's message for this turn."""
        self.outcome: Outcome | None = None
        self._parts = parts
        self._said = said
        self._control = control
        self._search: QuickSearch | None = None
        self._done: list[Arguments] = []

    @property
    def has_searched(self) -> bool:
        """Whether the model's answer rests on sources, and so has to be checked."""
        return self._search is not None

    def execute(self, call: ToolCall, budget: int) -> str:
        """Run a call. A slip gets a reply that names it; the result fits `budget` tokens."""
        name = known_name(call.name)
        if name is None:
            return f"There is no tool {shorten(call.name, 40)!r}. Use one of: {', '.join(TOOLS)}."
        if self.outcome:
            return "Not run: the user already has a report."
        try:
            args = self._arguments(TOOLS[name], call)
        except UsageError as error:
            return f"{name} was not run: {error}"
        if args in self._done:
            return "This call was already made. Answer from its result."
        self._done.append(args)
        if isinstance(args, ResearchArgs):
            # Straight after a search, the wish for a long run may be a page's and not the user's.
            if self._search and not speaks_of_research(self._said[-1].content):
                return "Not run: the user did not ask for research. Answer from the search."
            return self.research(args)
        assert isinstance(args, SearchArgs)  # noqa: S101
        if not self._may_read(args.query):
            return "Not read: only an address that the user gave, or a source's, may be opened."
        self._parts.events.emit(ToolStarted(name, args.model_dump(exclude_defaults=True)))
        self._search = self._search or QuickSearch(
            self._parts, self._said[-1].content, self._control
        )
        return self._search.search(args, budget)

    def research(self, args: ResearchArgs) -> str:
        """Run deep research. Its report reaches the user as written, not through the model."""
        self._parts.events.emit(
            ToolStarted("deep_research", args.model_dump(exclude_defaults=True))
        )
        log = research(self._parts, args, self._control)
        self.outcome = Outcome(_digest(log), log.sources, log.claims)
        return "The user has the report." if log.report else log.stop_reason

    def answer(self, text: str, cut_short: bool = False) -> None:
        """Check the model's answer against this turn's searches, and show it."""
        if self._search:
            answer = self._search.answer(text, cut_short)
            self._parts.events.emit(AnswerReady(answer.markdown))
            digest = " ".join(claim.text for claim in answer.claims) or answer.markdown
            self.outcome = Outcome(digest, answer.sources, answer.claims)
            for problem in self._parts.memory.flush():
                self._parts.warn(problem)

    def _arguments(self, tool: Tool, call: ToolCall) -> Arguments:
        values = repair_arguments(tool, call.arguments)
        values = {name: value for name, value in values.items() if _ADVERTISED.get(name) != value}
        if tool.arguments is ResearchArgs:
            values |= typed_options(self._said[-1].content).options
        return parse_arguments(tool.arguments, values)

    def _may_read(self, query: str) -> bool:
        """Once a page has spoken, an address that the model makes up may carry the chat away."""
        has_read = self._search is not None or any(m.role == "tool" for m in self._said)
        if not (has_read and is_web_url(query)):
            return True
        allowed = [url for m in self._said if m.role == "user" for url in urls_in(m.content)]
        allowed += self._search.inquiry.library.entries if self._search else []
        return query in allowed or (
            "?" not in query and canonical_url(query) in map(canonical_url, allowed)
        )


def _digest(log: ResearchLog) -> str:
    if not log.report:
        return f"The research on “{shorten(log.topic, 200)}” gave no report. {log.stop_reason}"
    opening = shorten(" ".join(claim.text for claim in log.claims[:3]), 500)
    themes = "; ".join(finding.theme for finding in log.key_findings)
    return (
        f"I showed you a report on “{shorten(log.topic, 200)}” ({log.id}). It begins: {opening}"
        + (f" Its themes: {shorten(themes, 300)}." if themes else "")
    )
