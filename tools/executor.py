"""Run the tool calls of one chat turn, and say what the model should read."""

import re
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from tools.conversation.exporting import Export, chosen, export, export_request, under_a_free_name
from tools.conversation.fallback import Request, named_for_saving
from tools.conversation.guard import Guard
from tools.conversation.intent import needs_a_search, speaks_of_research
from tools.conversation.repair import known_name
from tools.conversation.state import SAVED, ChatState, digest_of
from tools.conversation.typed import latest_words, own_words
from tools.definitions import (
    AcademicArgs,
    Arguments,
    AskArgs,
    ExportArgs,
    ExtendArgs,
    PubmedArgs,
    ResearchArgs,
    ReviseArgs,
    SearchArgs,
    TableArgs,
    UndoArgs,
    UpdateArgs,
    parse_arguments,
)
from tools.models.messages import Message, ToolCall
from tools.parts import NOTHING_TO_SEARCH, Parts
from tools.records.cited import Cited
from tools.records.events import AnswerReady, ToolStarted
from tools.records.log import ResearchLog
from tools.records.source import Origin, Source
from tools.search.papers.identifiers import is_address
from tools.search.private.details import details_in, without
from utils.control import Control
from utils.errors import UsageError
from utils.text import shorten

if TYPE_CHECKING:  # The research code is loaded on first use, so that the prompt need not wait.
    from tools.answer.quick_search import QuickSearch

NO_REPORT = (
    "This conversation has no report yet. To take up a saved one, ask about it from its page "
    "under History, or use /show ID in a terminal."
)


@dataclass(frozen=True)
class Outcome:
    """A result that the user has been shown. The conversation keeps only its `digest`."""

    digest: str
    answer: Cited | None = None
    read: list[Source] = field(default_factory=list)  # By an answer's turn.
    log: ResearchLog | None = None

    @property
    def found_nothing(self) -> bool:
        """Whether there was a search, and no evidence came of it."""
        result = self.answer or self.log
        return result is not None and not result.claims

    @property
    def cites(self) -> tuple[str, ...] | None:
        """The addresses behind a short answer. An uncited sentence may be from any of them."""
        if not self.answer:
            return None
        is_any = not (self.answer.claims and all(claim.citations for claim in self.answer.claims))
        return tuple(source.url for source in (self.read if is_any else self.answer.sources))


class ToolExecutor:
    """`outcome` is set once a tool has given the user a result, which ends the turn.

    `slip` is what is wrong with an export. Unless the model mends it, it is the user's to mend.
    """

    def __init__(self, parts: Parts, state: ChatState, asked: Message, control: Control) -> None:
        self.outcome: Outcome | None = None
        self.slip: UsageError | None = None
        self._parts = parts
        self._state = state
        self._said = [*(message for turn in state.history.turns for message in turn), asked]
        self._guard = Guard(parts, self._said)
        self._control = control
        self._search: QuickSearch | None = None
        self._done: list[Arguments] = []
        self._style: str | None = None
        self._saved: list[Export] = []

    @property
    def has_searched(self) -> bool:
        """Whether the model's answer rests on sources, and so has to be checked."""
        return self._search is not None

    @property
    def unanswered(self) -> str | None:
        """What to search for, if a question that stands alone was put to the report in vain."""
        asked = self._done[0] if len(self._done) == 1 else None
        is_open = self._search and not self._search.is_answered
        is_meant = is_open and needs_a_search(self._said[-1].content)
        return asked.question if is_meant and isinstance(asked, AskArgs) else None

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
        if not (tool := self._state.tools.get(name or "")):
            usable = ", ".join(self._state.tools)
            return f"There is no tool {shorten(call.name, 40)!r}. Use one of: {usable}."
        if self.outcome and not (self._saved and tool.arguments is ExportArgs):
            return "Not run: the user already has a report."
        if tool.arguments in (ResearchArgs, ReviseArgs):  # A wrong option is the user's to mend.
            parse_arguments(tool.arguments, {tool.subject: name, **self._guard.message.options})
        try:
            args = self._guard.arguments(tool, call)
            if isinstance(args, TableArgs):
                args = self._guard.checked_table(args, (s.url for s in self._state.sources))
        except UsageError as error:
            return f"{name} was not run: {error}"
        if args in self._done:
            return "This call was already made. Answer from its result."
        self._done.append(args)
        if isinstance(args, AskArgs | SearchArgs | AcademicArgs | PubmedArgs):
            return self._look_up(tool.name, args, budget)
        # Straight after a search, the wish for a run or a file may be a page's and not the user's.
        if isinstance(args, ResearchArgs):
            if self._search and not speaks_of_research(self._said[-1].content):
                return "Not run: the user did not ask for research. Answer from the search."
        elif self._search:
            return "Not run: answer from the search."
        if isinstance(args, ExportArgs):
            if self.slip and self._style and not args.style:  # The style may not just be left out.
                raise self.slip
            self._style = args.style
            try:
                names = re.findall(r"(?i)\b(?!and\b)\w+", args.format) or [args.format]
                first, *rest = (chosen(n, args.file, args.style, args.clean) for n in names)
                wanted = replace(first, also=tuple(rest))
                # A model may mean to save the others later, but an export ends the turn.
                if (plain := export_request(self._said[-1].content)) and plain.also:
                    wanted = replace(plain, copy=wanted.copy)
            except UsageError as error:
                self.slip = self.slip or error
                return f"{name} was not run: {error} Call it again if you know what is meant."
            return self._export(wanted, args.what)
        assert isinstance(args, Request)  # noqa: S101
        return self.carry_out(args)[1]

    def carry_out(self, request: Request | ResearchLog) -> tuple[ToolCall, str]:
        """Do what the user asked for outright. Returns it as a call, and the call's result.

        A log stands for resuming its run.
        """
        if isinstance(request, Export):
            result = self._export(request, named_for_saving(self._said[-1].content))
            return ToolCall("export_report", {"format": request.format.name}), result
        if isinstance(request, ReviseArgs | UpdateArgs | UndoArgs):
            call, log = self._next_version(request)
        elif isinstance(request, TableArgs):
            call, log = self._table(request)
        else:
            call, log = ToolCall("deep_research", {"topic": request.topic}), self._research(request)
        self.outcome = Outcome(digest_of(log), log=log)
        return call, "The user has the report." if log.report else log.stop_reason

    def answer(self, text: str, cut_short: bool = False) -> None:
        """Check the model's answer against this turn's evidence, and show it."""
        if self._search:
            answer = self._search.answer(text, cut_short)
            self._parts.events.emit(AnswerReady(answer.markdown))
            digest = answer.cited.reply or answer.markdown
            self.outcome = Outcome(digest, answer.cited, answer.sources)
            for problem in self._parts.memory.flush():
                self._parts.warn(problem)

    def _look_up(
        self, name: str, args: AskArgs | SearchArgs | AcademicArgs | PubmedArgs, budget: int
    ) -> str:
        parts, reads = self._parts, isinstance(args, SearchArgs)
        if not isinstance(args, AskArgs):
            if reads and (found := self._from_the_report(args.query, budget)):
                return found
            if not (parts.use_web or (reads and parts.files.in_use)):
                return f"Not run: {NOTHING_TO_SEARCH if reads else '--no-web rules it out.'}"
            if not self._guard.may_read(
                args.query, self._search.library.entries if self._search else ()
            ):
                return "Not read: only an address that the user gave, or a source's, may be opened."
        parts.events.emit(ToolStarted(name, args.model_dump(exclude_defaults=True)))
        self._search = search = self._search or self._new_search(getattr(args, "question", ""))
        self._guard.has_read = True
        if isinstance(args, AskArgs):
            return search.recall(args.question, budget)
        if isinstance(args, SearchArgs):
            return search.search(args, budget)
        return search.search_papers(args, budget)

    def _from_the_report(self, query: str, budget: int) -> str | None:
        """Without a model that can tell, a question goes to the report's evidence first."""
        from tools.answer.at_hand import numbers_named

        model, state, asked = self._parts.model, self._state, self._guard.message
        is_meant = state.report or numbers_named(asked.text) & {s.n for s in state.sources}
        is_free = not (self._search or asked.options or is_address(query))
        if not (is_meant and is_free and (model is None or model.is_small)):
            return None
        search = self._new_search(query)
        found = search.recall(query, budget)
        self._search = search if search.is_answered else None
        return found if search.is_answered else None

    def _new_search(self, recalled: str) -> "QuickSearch":
        from tools.lookup import new_search

        typed = own_words(self._said)
        return new_search(self._parts, self._state, self._guard, typed, recalled, self._control)

    def _research(self, args: ResearchArgs | ResearchLog) -> ResearchLog:
        """Run deep research. Its report reaches the user as written, not through the model."""
        from tools.runs.lifecycle import research, resume

        if isinstance(args, ResearchLog):
            return resume(self._parts, args, self._control)
        self._parts.events.emit(
            ToolStarted("deep_research", args.model_dump(exclude_defaults=True, mode="json"))
        )
        latest = latest_words(self._said)
        # A name in the topic may be known as private only from a message long ago.
        older = (m for m in own_words(self._said)[:-1] if without(args.topic, details_in(m))[1])
        conversation = (*(message for message in older if message not in latest), *latest)
        args = args.model_copy(update={"conversation": conversation})
        return research(self._parts, args, self._control)

    def _table(self, args: TableArgs) -> tuple[ToolCall, ResearchLog]:
        from tools.runs.tables import add_to_table, make_table

        parts, log, is_more = self._parts, self._state.report, isinstance(args, ExtendArgs)
        asked = args.model_dump(exclude_defaults=True)
        call = ToolCall("add_to_table" if is_more else "make_table", asked)
        parts.events.emit(ToolStarted(call.name, asked))
        known = {"conversation": tuple(own_words(self._said)), "read": self._state.read_since}
        args = args.model_copy(update=known)
        if not is_more:
            return call, make_table(parts, args, self._control)
        if log is None:
            raise UsageError(NO_REPORT)
        return call, add_to_table(parts, log, args, self._control)

    def _next_version(
        self, args: ReviseArgs | UpdateArgs | UndoArgs
    ) -> tuple[ToolCall, ResearchLog]:
        from tools.runs import lifecycle, updating, versions

        parts, log, control = self._parts, self._state.report, self._control
        if log is None:
            raise UsageError(NO_REPORT)
        if isinstance(args, UndoArgs):
            return ToolCall("undo_edit"), versions.undo(parts, log, control)
        args = args.model_copy(update={"read": self._state.read_since})
        if isinstance(args, UpdateArgs):
            return ToolCall("update_report"), updating.update(parts, log, args, control)
        args = args.model_copy(update={"conversation": tuple(own_words(self._said))})
        call = ToolCall("revise_report", {"request": args.request})
        return call, lifecycle.revise(parts, log, args, control)

    def _export(self, wanted: Export, what: str | None) -> str:
        """Save the report or the answer. If nobody says which, whichever was shown last."""
        parts, state = self._parts, self._state
        if what == "answer" and state.is_about_report:
            what = "report"
        if state.answer and (what != "report" or not state.report):
            what, log = "answer", state.answer.log
        elif state.report and what != "answer":
            what, log = "report", state.report
        else:
            if what == "report":
                raise UsageError(NO_REPORT)
            hint = " For the report, say “save the report”." if state.report else ""
            raise UsageError(f"The last reply cites no source, so it cannot be saved.{hint}")
        folder, errors = parts.export_folder, []
        for each in (each for each in wanted.each if each not in self._saved):
            try:
                free = under_a_free_name(log, each, folder)
                export(log, free, folder, parts.events, self._control)
            except UsageError as error:  # The other formats are still saved.
                errors.append(str(error))
                continue
            self._saved.append(each)
            labels = " and ".join(saved.format.label for saved in self._saved)
            self.outcome = Outcome(f"{SAVED}{what} ({log.id}) as {labels}.")
        if errors:
            raise UsageError(" ".join(errors))
        return "The user has the file."
