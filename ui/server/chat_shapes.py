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
