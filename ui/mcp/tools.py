"""The tools that an MCP client is offered: their schemas, and the research code that each calls.

The caller is itself a model, so a search gives it the evidence and writes no answer.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

from pydantic import Field

from tools.answer.paper_list import describe, find_papers
from tools.answer.quick_search import QuickSearch
from tools.definitions import (
    REPORT_TOOLS,
    TOOLS,
    AcademicArgs,
    Arguments,
    PubmedArgs,
    ResearchArgs,
    ReviseArgs,
    SearchArgs,
    Searching,
    TableArgs,
    Tool,
    UpdateArgs,
    parse_arguments,
)
from tools.drafts.check import check_text
from tools.evidence.notes import as_prose
from tools.parts import NOTHING_TO_SEARCH, Parts
from tools.records.file_names import names_of
from tools.records.log import ResearchLog
from tools.records.private_paths import without_paths
from tools.records.source import Hit
from tools.runs.lifecycle import research, revise
from tools.runs.tables import make_table
from tools.runs.updating import update
from tools.search.papers.identifiers import is_address
from tools.search.private.details import told
from tools.search.query import Scope
from ui.mcp.results import FoundPassage, Paper, Papers, Passages, Report, Result, Verdicts
from utils.control import Control
from utils.errors import FootnoteError, ServiceError, UsageError
from utils.text import one_line, shorten

_SEND_PRIVATE = {
    "type": "boolean",
    "default": False,
    "description": "Let queries carry private names, numbers and paths. Only if the user says so",
}
# A client may change only the report that it had made. The user's others are not its business.
_LATEST: WeakKeyDictionary[Parts, ResearchLog] = WeakKeyDictionary()


class DraftArgs(Arguments):
    """Arguments of check_draft. It takes no path, so that a client cannot choose a file to read."""

    text: str = Field(description="The draft itself, in Markdown, with its links or references")


@dataclass(frozen=True)
class Offer:
    """A tool, the work behind it, and the type of its result."""

    tool: Tool
    work: Callable[[Parts, Any, Control], Result]
    result: type[Result]

    @property
    def parameters(self) -> dict[str, dict[str, Any]]:
        """A client speaks for the user, so it may pass their choice to send private details."""
        searches = issubclass(self.tool.arguments, Searching)
        return self.tool.parameters | ({"send_private": _SEND_PRIVATE} if searches else {})

    @property
    def input_schema(self) -> dict[str, Any]:
        """The JSON schema of the arguments, with the bounds and defaults that Ollama drops."""
        # `format` would make a client refuse a bare year, which `since` takes.
        left_out = ("anyOf", "title", "format")
        properties = {
            name: {k: v for k, v in spec.items() if k not in left_out and v is not None}
            for name, spec in self.parameters.items()
        }
        return {
            "type": "object",
            "properties": properties,
            "required": [self.tool.subject] if self.tool.subject else [],
            "additionalProperties": False,
        }

    def arguments(self, values: Mapping[str, object]) -> Arguments:
        """Checked arguments. Raises UsageError, for an unknown one too."""
        known = self.parameters
        if unknown := [name for name in values if name not in known]:
            raise UsageError(
                f"{self.tool.name} has no argument {shorten(unknown[0], 40)!r}. "
                f"It takes: {', '.join(known)}."
            )
        return parse_arguments(self.tool.arguments, values)


def _search(parts: Parts, args: SearchArgs, control: Control) -> Passages:
    if not (parts.use_web or parts.files.in_use):
        raise UsageError(NOTHING_TO_SEARCH)
    search = QuickSearch(parts, args.query, Scope(send_private=args.send_private), control)
    # What this returns is cut to suit a local model. Without passages, it says why there are none.
    why_none = search.search(args, budget=0)
    if not search.passages:
        if is_address(args.query) or search.has_failed:
            raise ServiceError(why_none)
        return Passages(passages=[], notes=[why_none])
    names = names_of(passage.url for passage in search.passages)
    passages = [
        FoundPassage(
            url=names.get(passage.url, passage.url),
            context=passage.context,
            text="\n".join(map(as_prose, filter(None, (passage.lead, passage.text)))),
            page=passage.page,
            place=passage.place,
            recognised=passage.recognised,
            read_as=search.library.source(passage.url).read_as,
        )
        for passage in search.passages
    ]
    return Passages(passages=passages)


def _papers(parts: Parts, args: AcademicArgs | PubmedArgs, control: Control) -> Papers:
    if not parts.use_web:
        raise UsageError("--no-web rules a search for papers out.")
    found = find_papers(parts, args, Scope(send_private=args.send_private), control)
    if found.held:
        parts.warn(told(found.held))
    if not (found.hits or found.answered):
        raise ServiceError(" ".join(["The search failed.", *(f.reason for f in found.failures)]))
    return Papers(
        papers=[_paper(hit) for hit in found.hits],
        notes=[f"{f.target}: {f.reason}" for f in found.failures],
    )


def _paper(hit: Hit) -> Paper:
    parts = (one_line(part.replace("\t", ": ")) for part in hit.snippet.split("\n"))
    return Paper(**dict(hit.info), description=describe(hit), abstract="\n".join(parts))


def _research(parts: Parts, args: ResearchArgs | TableArgs, control: Control) -> Report:
    parts.open_missing_models()
    if isinstance(args, TableArgs):
        return _report(make_table(parts, args, control))
    return _kept(parts, research(parts, args, control))


def _next_version(parts: Parts, args: ReviseArgs | UpdateArgs, control: Control) -> Report:
    if not (log := _LATEST.get(parts)):
        raise UsageError("There is no report yet. Call deep_research first.")
    parts.open_missing_models()
    if isinstance(args, ReviseArgs):
        return _kept(parts, revise(parts, log, args, control))
    report = _kept(parts, new := update(parts, log, args, control))
    report.notes = [] if new.changes else ["Nothing has changed."]
    return report


def _kept(parts: Parts, log: ResearchLog) -> Report:
    report = _report(log)
    _LATEST[parts] = log
    return report


def _report(log: ResearchLog) -> Report:
    log = without_paths(log)
    if log.status != "complete":
        cure = f" To carry on: `footnote resume {log.id}`." if log.is_unfinished else ""
        raise FootnoteError(f"The run {log.id} gave no report. {log.stop_reason}{cure}")
    return Report(
        id=log.id,
        report=log.report,
        stop_reason=log.stop_reason,
        claims=log.claims,
        sources=log.sources,
    )


def _check(parts: Parts, args: DraftArgs, control: Control) -> Verdicts:
    return Verdicts(claims=check_text(parts, args.text, control).claims)


_CHECK_DRAFT = Tool(
    "check_draft",
    "Check each sentence of a draft against the web pages and papers that it cites. "
    "Gives a verdict and the source's words for each.",
    DraftArgs,
)
OFFERS = {
    offer.tool.name: offer
    for offer in (
        Offer(TOOLS["search_and_fetch"], _search, Passages),
        Offer(TOOLS["deep_research"], _research, Report),
        Offer(TOOLS["search_academic"], _papers, Papers),
        Offer(TOOLS["search_pubmed"], _papers, Papers),
        Offer(TOOLS["make_table"], _research, Report),
        Offer(_CHECK_DRAFT, _check, Verdicts),
        Offer(REPORT_TOOLS["revise_report"], _next_version, Report),
        Offer(REPORT_TOOLS["update_report"], _next_version, Report),
    )
}
