"""Tell which typed messages belong to what is forgotten."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress

from tools.conversation.intent import research_request
from tools.conversation.saved import Conversation
from tools.conversation.typed import research_args, typed_options
from tools.forgetting.traces import Target, Traces, names_in_words
from utils.errors import UsageError
from utils.text import one_line


def said_in(conversations: Iterable[Conversation]) -> set[str]:
    """The user's messages, as `as_said` gives them."""
    return {as_said(turn[0].content) for each in conversations for turn in each.turns if turn}


def as_said(typed: str) -> str:
    """A typed message as a conversation has it, white space and a block's quotes aside."""
    text = one_line(typed).removeprefix('"""').removesuffix('"""').strip()
    topic = argument_of(text, "/research", "/plan")
    return f"Research {topic}" if topic else text


def argument_of(typed: str, *commands: str) -> str:
    """What one of these slash commands was given, however it was shortened. Else empty."""
    match = re.fullmatch(r"(?s)(/\w+)\s+(.*)", typed.strip())
    if match and any(command.startswith(match[1].lower()) for command in commands):
        return match[2].removesuffix("--yes").strip()
    return ""


def names_source(typed: str, traces: Traces) -> bool:
    """Whether a message has a forgotten address or path, also a relative one."""
    given = argument_of(typed, "/add", "/forget").strip("\"'")
    paths = Target(given).paths if given else ()
    is_within = any(path.is_relative_to(place) for path in paths for place in traces.target.paths)
    return is_within or given == traces.target.text or traces.is_named_in(typed)


def holds_topic(typed: str, topics: Collection[str]) -> bool:
    """Whether a message has one of these topics. One word is a topic only where it is asked for."""
    asked = {argument_of(typed, "/history", "/forget").strip("\"'“”")}
    with suppress(UsageError):
        if args := research_request(as_said(typed)):
            asked.add(args.topic)
        asked.add(research_args(typed_options(typed)).topic)
    if not {topic.casefold() for topic in topics}.isdisjoint(map(str.casefold, asked)):
        return True
    return names_in_words(one_line(typed), [topic for topic in topics if " " in topic])
