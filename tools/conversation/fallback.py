"""The run, follow-up or export that a message asks for, when no capable model says."""

import re
from dataclasses import replace

from tools.conversation import intent
from tools.conversation.exporting import Export, chosen, export_request
from tools.conversation.state import ChatState
from tools.conversation.typed import research_args, typed_options
from tools.definitions import (
    ExtendArgs,
    ResearchArgs,
    ReviseArgs,
    TableArgs,
    UndoArgs,
    UpdateArgs,
    parse_arguments,
)
from tools.export.formats import FORMATS

Request = ResearchArgs | ReviseArgs | TableArgs | UpdateArgs | UndoArgs | Export

FORMAT_NAMES = {name for each in FORMATS.values() for name in (each.name, *each.aliases)}
_IT = r"(?:it|th(?:at|is)|th(?:e|is|at) report)"
_PLAINLY = re.compile(
    r"(?:(?:please|now|can you|could you)[, ]+)*(?:"
    rf"(?P<undo>(?:undo|revert)(?: {_IT}| (?:the|that|my) (?:last )?(?:edit|change))?)"
    rf"|(?P<update>(?:update|refresh) {_IT}|bring {_IT} up to date"
    rf"|(?:what(?: has| is|['’]s)?|has anything) (?:changed|new)(?: since (?:{_IT}|then))?)"
    r")(?:,? please)?[.!?]*",
    re.IGNORECASE,
)
_MORE_CELLS = re.compile(
    r"(?i)(?:please |now )*add (?:an? |another |the )?(row|column)s?(?: for| on| about|:)? (.+?)\.?"
)

_CLEAN = re.compile(r"(?i),? (?:and )?(?:--clean|clean|send-ready|ready to send)(?=[ ,]|$)")
_STYLE = re.compile(
    r"(?i),? (?:--style[ =]|style=|(?:in|with|using) )(?P<style>[a-z][\w-]*)"
    r"(?: (?:style|citations|references))?(?=[ ,]|$)"
)
_A_COPY = re.compile(
    r"(?i)^(?:(?:give|make|send) me |make |i (?:need|want) |export )?(?:an? )?(\w+) copy\b"
)


def plain_request(text: str, state: ChatState) -> Request | None:
    """What the words ask for plainly enough for a pattern. Raises UsageError for a wrong option."""
    # The research code is loaded on first use, so that the prompt need not wait.
    from tools.research.extract.by_words import adds_a_source, drops_a_source, is_follow_up
    from tools.research.plan.clarify import is_blocked

    typed = typed_options(text)
    asked = match.lastgroup if (match := _PLAINLY.fullmatch(typed.text)) else None
    is_meant = state.is_about_report or state.answer or named_for_saving(text)
    if (is_meant or (state.report and "the report" in text.lower())) and (wanted := _export(text)):
        return wanted
    if state.report and asked:
        return UndoArgs() if asked == "undo" else parse_arguments(UpdateArgs, typed.options)
    if state.report and state.report.table and (more := _MORE_CELLS.fullmatch(typed.text)):
        return parse_arguments(ExtendArgs, {**typed.options, f"{more[1].lower()}s": more[2]})
    # A bare address is read for an answer, as it is without a report.
    is_of_a_source = drops_a_source(typed.text) or (" " in typed.text and adds_a_source(typed.text))
    if (state.report and is_of_a_source) or (state.is_about_report and is_follow_up(typed.text)):
        return parse_arguments(ReviseArgs, {**typed.options, "request": typed.text})
    if not state.history.turns and intent.asks_to_look_into(text) and is_blocked(typed.text):
        return research_args(typed)  # The run asks what is meant.
    return intent.research_request(text)


def _export(text: str) -> Export | None:
    """The export that is asked for, once the words for its style and subject are taken out."""
    words, is_clean = _CLEAN.subn("", f" {text.strip().rstrip('.!?')}")
    style = next(
        (m for m in _STYLE.finditer(words) if m["style"].lower() not in FORMAT_NAMES), None
    )
    words = _A_COPY.sub(r"export as \1", words.replace(style[0] if style else "", "").strip())
    words = re.sub(r"(?i)\bth(?:e|is|at) (?:answer|report)\b", "it", words, count=1)
    wanted = export_request(words) or export_request(f"{words} as {'docx' if style else 'md'}")
    copy = wanted and chosen("md", None, style and style["style"], bool(is_clean)).copy
    return replace(wanted, copy=copy) if wanted and copy else None


def named_for_saving(text: str) -> str | None:
    """Whether a request for a file plainly speaks of the "report" or of the "answer"."""
    found = re.search(
        r"(?i)\b(?:save|export) (?:(?:the|this|that|your) (report|answer)|that)\b", text
    )
    return (found[1] or "answer").lower() if found else None
