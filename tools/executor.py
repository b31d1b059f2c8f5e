"""Run the tool calls of one chat turn, and say what the model should read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING
from urllib.parse import unquote_plus

from tools.conversation.exporting import Export, chosen, export, under_a_free_name
from tools.conversation.intent import speaks_of_research
from tools.conversation.repair import known_name, repair_arguments
from tools.conversation.state import digest_of
from tools.conversation.typed import (
    addresses_in,
    latest_words,
    names_file,
    own_words,
    typed_options,
)
from tools.definitions import (
    ALL_TOOLS,
    TOOLS,
    AcademicArgs,
    Arguments,
    ExportArgs,
    Filters,
    PubmedArgs,
    ResearchArgs,
    ReviseArgs,
    SearchArgs,
    Tool,
    parse_arguments,
)
from tools.models.messages import Message, ToolCall
from tools.parts import NOTHING_TO_SEARCH, Parts
from tools.records.claim import Claim
from tools.records.events import AnswerReady, ToolStarted
from tools.records.log import ResearchLog
from tools.records.source import Origin, Source
from tools.search.papers.identifiers import is_address, paper_id
from tools.search.private.details import details_in, without
from tools.search.query import Scope
from utils.control import Control
from utils.errors import UsageError
from utils.text import shorten
from utils.urls import canonical_url
from utils.words import coverage

if TYPE_CHECKING:  # The research code is loaded on first use, so that the prompt need not wait.
    from tools.answer.quick_search import QuickSearch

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

# A log stands for resuming its run.
Request = ResearchArgs | ReviseArgs | Export | ResearchLog


@dataclass(frozen=True)
class Outcome:
    """A result that the user has been shown. The conversation keeps only its `digest`."""

    digest: str
    sources: list[Source] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    log: ResearchLog | None = None
    has_searched: bool = True

    @property
    def cites(self) -> tuple[str, ...] | None:
        """The addresses behind a short answer. An uncited sentence may be from any of them."""
        if self.log or not self.has_searched:
            return None
        cited = {citation.source for claim in self.claims for citation in claim.citations}
        is_any = not all(claim.citations for claim in self.claims)
        return tuple(source.url for source in self.sources if is_any or source.n in cited)


class ToolExecutor:
    """`outcome` is set once a tool has given the user a result, which ends the turn."""

    def __init__(
        self,
        parts: Parts,
        said: Sequence[Message],
        control: Control,
        report: ResearchLog | None = None,
    ) -> None:
        """`said` is the conversation, ending in this turn's message, and `report` its latest."""
        self._report = report
        self.outcome: Outcome | None = None
        self._parts = parts
        self._said = said
        self._message = typed_options(said[-1].content)
        self._control = control
        self._search: QuickSearch | None = None
        self._done: list[Arguments] = []

    @property
    def has_searched(self) -> bool:
        """Whether the model's answer rests on sources, and so has to be checked."""
        return self._search is not None

    @property
    def origin(self) -> Origin:
        """The origin of what this turn's tools have given."""
        log = self.outcome.log if self.outcome else None
        is_local = (log and log.origin == "local") or (
            self._search and self._search.origin == "local"
        )
        return "local" if is_local else "public"

    def execute(self, call: ToolCall, budget: int) -> str:
        """Run a call. The result fits `budget` tokens.

        A slip of the model gets a reply that names it. What it cannot mend raises UsageError.
        """
        name = known_name(call.name)
        if name is None or not (name in TOOLS or self._report):
            return f"There is no tool {shorten(call.name, 40)!r}. Use one of: {', '.join(TOOLS)}."
        if self.outcome:
            return "Not run: the user already has a report."
        tool = ALL_TOOLS[name]
        if tool.arguments in (ResearchArgs, ReviseArgs):  # A wrong option is the user's to mend.
            parse_arguments(tool.arguments, {tool.subject: name, **self._message.options})
        try:
            args = self._arguments(tool, call)
            wanted = chosen(args.format, args.file) if isinstance(args, ExportArgs) else args
        except UsageError as error:
            return f"{name} was not run: {error}"
        if args in self._done:
            return "This call was already made. Answer from its result."
        self._done.append(args)
        if isinstance(args, ResearchArgs):
            # Straight after a search, the wish for a long run may be a page's and not the user's.
            if self._search and not speaks_of_research(self._said[-1].content):
                return "Not run: the user did not ask for research. Answer from the search."
            return self._research(args)
        if isinstance(wanted, ReviseArgs | Export):
            if self._search:  # As above.
                return "Not run: answer from the search."
            return self.carry_out(wanted)[1]
        assert isinstance(args, SearchArgs | AcademicArgs | PubmedArgs)  # noqa: S101
        reads = isinstance(args, SearchArgs)
        if not (self._parts.use_web or (reads and self._parts.files.in_use)):
            return f"Not run: {NOTHING_TO_SEARCH if reads else '--no-web rules it out.'}"
        if not self._may_read(args.query):
            return "Not read: only an address that the user gave, or a source's, may be opened."
        self._parts.events.emit(ToolStarted(name, args.model_dump(exclude_defaults=True)))
        if not self._search:
            from tools.answer.quick_search import QuickSearch

            self._search = QuickSearch(self._parts, self._message.text, self._scope, self._control)
        if isinstance(args, SearchArgs):
            return self._search.search(args, budget)
        return self._search.search_papers(args, budget)

    def carry_out(self, request: Request) -> tuple[ToolCall, str]:
        """Do what the user asked for outright. Returns it as a call, and the call's result."""
        if isinstance(request, Export):
            return ToolCall("export_report", {"format": request.format.name}), self._export(request)
        if isinstance(request, ReviseArgs):
            return ToolCall("revise_report", {"request": request.request}), self._revise(request)
        result = (
            self._resume(request) if isinstance(request, ResearchLog) else self._research(request)
        )
        return ToolCall("deep_research", {"topic": request.topic}), result

    def _research(self, args: ResearchArgs) -> str:
        """Run deep research. Its report reaches the user as written, not through the model."""
        from tools.runs.lifecycle import research

        self._parts.events.emit(
            ToolStarted("deep_research", args.model_dump(exclude_defaults=True, mode="json"))
        )
        latest = latest_words(self._said)
        # A name in the topic may be known as private only from a message long ago.
        older = (m for m in own_words(self._said)[:-1] if without(args.topic, details_in(m))[1])
        conversation = (*(message for message in older if message not in latest), *latest)
        args = args.model_copy(update={"conversation": conversation})
        return self._ended(research(self._parts, args, self._control))

    def _revise(self, args: ReviseArgs) -> str:
        """Follow the conversation's report up. Raises UsageError."""
        from tools.runs.lifecycle import revise

        if self._report is None:
            raise UsageError("There is no report to follow up yet.")
        args = args.model_copy(update={"conversation": tuple(own_words(self._said))})
        return self._ended(revise(self._parts, self._report, args, self._control))

    def _export(self, wanted: Export) -> str:
        parts, log = self._parts, self._report
        if log is None:
            raise UsageError("There is no report to export yet.")
        wanted = under_a_free_name(log, wanted, parts.export_folder)
        export(log, wanted, parts.export_folder, parts.events, self._control)
        self.outcome = Outcome(
            f"I saved the report ({log.id}) as {wanted.format.label}.", has_searched=False
        )
        return "The user has the file."

    def _resume(self, log: ResearchLog) -> str:
        """Carry an unfinished run on. Raises UsageError."""
        from tools.runs.lifecycle import resume

        return self._ended(resume(self._parts, log, self._control))

    def answer(self, text: str, cut_short: bool = False) -> None:
        """Check the model's answer against this turn's searches, and show it."""
        if self._search:
            answer = self._search.answer(text, cut_short)
            self._parts.events.emit(AnswerReady(answer.markdown))
            digest = " ".join(claim.text for claim in answer.claims) or answer.markdown
            self.outcome = Outcome(digest, answer.sources, answer.claims)
            for problem in self._parts.memory.flush():
                self._parts.warn(problem)

    def _ended(self, log: ResearchLog) -> str:
        self.outcome = Outcome(digest_of(log), log.sources, log.claims, log)
        return "The user has the report." if log.report else log.stop_reason

    def _arguments(self, tool: Tool, call: ToolCall) -> Arguments:
        values = repair_arguments(tool, call.arguments)
        values = {name: value for name, value in values.items() if _ADVERTISED.get(name) != value}
        typed, message = self._message, self._said[-1].content
        subject = str(values.get(tool.subject) or "")
        if tool.arguments is ExportArgs:
            if not names_file(message, str(values.get("file", ""))):
                values.pop("file", None)
        elif tool.arguments is ReviseArgs:
            # A request can name a model and become a query, so it is never the model's.
            values |= {"request": typed.text or message, **typed.options}
        elif self._may_leak:
            values = {name: v for name, v in values.items() if name not in _FREE_TEXT}
            is_read = tool.arguments is not ResearchArgs and is_address(subject)  # See _may_read.
            if not is_read and coverage(subject, self._typed) < 1:
                values[tool.subject] = subject = typed.text
        if tool.arguments is ResearchArgs:
            values = self._without_made_up_limits(values) | typed.options
            if typed.options:  # The model may have copied them with the question.
                values["topic"] = typed_options(subject).text
        return parse_arguments(tool.arguments, values)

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
    def _has_read(self) -> bool:
        return self._search is not None or any(m.role == "tool" for m in self._said)

    @property
    def _typed(self) -> str:
        return "\n".join(own_words(self._said))

    @cached_property
    def _scope(self) -> Scope:
        """What this message allows. The model may take a detail from any earlier one."""
        scope = parse_arguments(Filters, self._message.options).scope
        return replace(scope, private=details_in(*own_words(self._said)))

    def _gives_away(self, text: str) -> bool:
        """Whether something that the model wrote, and that is no query, has a private detail."""
        scope = self._scope
        return not scope.send_private and bool(without(unquote_plus(text), scope.private)[1])

    @property
    def _may_leak(self) -> bool:
        """Once the model has read the user's files, only the user's own words go to a service."""
        parts = self._parts
        knows = (self._has_read and parts.files.in_use) or any(
            m.origin == "local" for m in self._said
        )
        return knows and (parts.use_web or parts.config.privacy_mode == "hybrid")

    def _may_read(self, query: str) -> bool:
        """A made-up address may carry a private detail or, once a page has spoken, the chat."""
        if not (is_address(query) and (self._has_read or self._gives_away(query))):
            return True
        allowed = addresses_in(self._typed)
        allowed += self._search.library.entries if self._search else []
        if paper := paper_id(query):
            # An id goes to a scholarly service, not to an address that a page has chosen.
            return paper in map(paper_id, allowed) or not self._may_leak
        return query in allowed or (
            "?" not in query and canonical_url(query) in map(canonical_url, allowed)
        )
