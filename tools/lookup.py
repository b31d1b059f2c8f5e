"""Start a chat turn's search with the evidence that the conversation has at hand."""

from contextlib import nullcontext

from tools.answer.at_hand import AtHand
from tools.answer.own_files import OwnFiles
from tools.answer.quick_search import QuickSearch
from tools.conversation.guard import Guard
from tools.conversation.intent import needs_a_search
from tools.conversation.state import ChatState
from tools.evidence.library import Library
from tools.parts import Parts
from tools.records.file_names import listed
from tools.runs.carrying import as_before, as_saved
from utils.control import Control


def new_search(
    parts: Parts, state: ChatState, guard: Guard, typed: list[str], recalled: str, control: Control
) -> QuickSearch:
    """With no `recalled` question, pages are read afresh, and what is at hand joins them."""
    origins = {each.origin for each in (*state.sources, state.report) if each}
    # Only a capable model can weigh it against what is found. Filters rule it out.
    is_able = parts.model and not parts.model.is_small and all(map(parts.model.may_see, origins))
    joins = bool(is_able and state.claims and not guard.message.options)
    files = _own_files(parts, state, recalled, control) if recalled or joins else OwnFiles()
    at_hand = AtHand(
        state.sources,
        state.claims,
        state.report,
        frozenset(source.url for source in state.dropped),
        state.library if recalled else Library(),
        subject="" if needs_a_search(guard.message.text) else state.subject,
        typed=typed,
        joins_a_search=joins,
        files=files,
    )
    return QuickSearch(parts, guard.message.text, guard.scope, control, at_hand)


def _own_files(parts: Parts, state: ChatState, question: str, control: Control) -> OwnFiles:
    """This chat's files and its report's, as they are now."""
    texts = filter(None, (state, state.library, state.report, *state.answers))
    now = {source.url for source in (*state.sources, *state.library.sources)}
    had = [source for text in texts for source in text.sources if source.url in now]
    if parts.model and not parts.model.may_see("local"):
        question = ""  # A new file would shut the model out of a public report.
    log = state.report if state.report and state.report.origin == "local" else None
    # A copy, since `as_before` notes the run's settings and opens the model of its edit.
    log = log and as_saved(parts, log).model_copy(deep=True, update={"revision": None})
    with as_before(parts, log, control) if log else nullcontext(parts) as own:
        files = OwnFiles.read(own.files, had, question, control)
    if files.changed or files.gone:
        state.library = Library()
    if gone := files.gone - {source.url for source in state.dropped}:
        parts.warn(f"Not used, since it is gone, unreadable or no longer added: {listed(gone)}.")
    return files
