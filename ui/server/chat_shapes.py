"""The bodies and socket messages of the chat."""

from typing import Any, Literal

from pydantic import AliasChoices, BaseModel, Field

from ui.server.shapes import Body, now

LONGEST_MESSAGE = 20_000

ChatType = Literal["user", "assistant", "token", "done", "error"]


class ChatRequest(Body):
    """A message. `about` is the id of a report to follow up."""

    type: Literal["user"] = "user"
    content: str = Field(
        min_length=1,
        max_length=LONGEST_MESSAGE,
        validation_alias=AliasChoices("content", "message"),
    )
    timestamp: str | float | None = Field(default=None, description="Ignored")
    about: str | None = None
    ask_questions: bool = Field(
        default=False, description="Let a run ask what a topic means, or show its plan"
    )


class ChatMessage(BaseModel):
    """A message of the conversation."""

    type: ChatType
    content: str
    timestamp: str = Field(default_factory=now)
    details: dict[str, Any] = Field(default={}, exclude=True)


class ChatHistory(BaseModel):
    """The conversation, the oldest message first."""

    messages: list[ChatMessage]


class Taken(BaseModel):
    """The number that a turn's messages have as `details.turn`, and its conversation's name."""

    turn: int
    conversation: str | None


class SavedChat(BaseModel):
    """A saved conversation. `opening` is its first message, unless a `problem` keeps it shut."""

    name: str
    timestamp: str
    opening: str = ""
    turns: int = 0
    problem: str | None = None


class SavedChats(BaseModel):
    """Saved conversations, the latest first."""

    conversations: list[SavedChat]
    has_more: bool
    open: str | None = Field(description="The name of the present one, once it has any")
    is_untouched: bool = Field(description="Nothing was said, opened or cleared since the start")
    is_answering: bool = Field(description="While it is, no other can be opened")
    saves: bool = Field(description="The setting save_prompt_history")
