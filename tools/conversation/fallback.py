"""The run, follow-up or export that a message asks for, when no capable model says."""

from tools.conversation import intent
from tools.conversation.exporting import Export, export_request
from tools.conversation.state import ChatState
from tools.conversation.typed import research_args, typed_options
from tools.definitions import ResearchArgs, ReviseArgs, parse_arguments


def plain_request(text: str, state: ChatState) -> ResearchArgs | ReviseArgs | Export | None:
    """What the words ask for plainly enough for a pattern. Raises UsageError for a wrong option."""
    # The research code is loaded on first use, so that the prompt need not wait.
    from tools.research.extract.by_words import is_follow_up
    from tools.research.plan.clarify import is_blocked

    means_report = state.is_about_report or "the report" in text.lower()
    if state.report and means_report and (wanted := export_request(text)):
        return wanted
    typed = typed_options(text)
    if state.is_about_report and is_follow_up(typed.text):
        return parse_arguments(ReviseArgs, {**typed.options, "request": typed.text})
    if not state.history.turns and intent.asks_to_look_into(text) and is_blocked(typed.text):
        return research_args(typed)  # The run asks what is meant.
    return intent.research_request(text)
