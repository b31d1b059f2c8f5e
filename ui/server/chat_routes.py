"""Chat over HTTP and over a socket."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query, WebSocket
from pydantic import ValidationError

from ui.server.chat_shapes import ChatHistory, ChatMessage, ChatRequest
from ui.server.conversation import Conversation, Turn
from ui.server.problems import explain_invalid
from ui.server.sockets import next_text, until_one_ends
from utils.errors import FootnoteError


def chat_routes(conversation: Conversation) -> APIRouter:
    """The routes under /api/chat, and /ws/chat."""
    router = APIRouter(tags=["Chat"])

    @router.post("/api/chat/message")
    async def send_a_message(request: ChatRequest) -> ChatMessage:
        """Waits for the whole reply. /ws/chat streams it."""
        turn = await asyncio.to_thread(conversation.say, request)
        replies = [message async for message in turn.feed.follow(0) if message.type == "assistant"]
        if turn.error:
            raise turn.error
        return replies[0] if replies else ChatMessage(type="assistant", content="")

    @router.get("/api/chat/history")
    def read_the_conversation() -> ChatHistory:
        """The messages of the present conversation."""
        return ChatHistory(messages=conversation.history())

    @router.delete("/api/chat/history", status_code=204)
    def begin_a_new_conversation() -> None:
        """The old one stays in conversations/."""
        conversation.clear()

    @router.post("/api/chat/stop", status_code=204)
    def stop_replying() -> None:
        """Stops the reply in hand, and drops the messages that wait."""
        conversation.stop()

    @router.websocket("/ws/chat")
    async def chat(socket: WebSocket, after: Annotated[int | None, Query(ge=0)] = None) -> None:
        own: asyncio.Queue[Turn] = asyncio.Queue()

        async def listen() -> None:
            while True:
                try:
                    request = ChatRequest.model_validate_json(await next_text(socket))
                    turn = await asyncio.to_thread(conversation.say, request)
                except ValidationError as error:
                    await refuse(explain_invalid(error.errors()))
                except FootnoteError as error:
                    await refuse(str(error))
                else:
                    if after is None:
                        own.put_nowait(turn)

        async def refuse(reason: str) -> None:
            await socket.send_json(ChatMessage(type="error", content=reason).model_dump())

        async def send_own_turns() -> None:
            while True:
                async for message in (await own.get()).feed.follow(0):
                    await socket.send_json(message.model_dump())

        async def send_everything(after: int) -> None:
            async for message in conversation.feed.follow(after):
                await socket.send_json({**message.model_dump(), "details": message.details})

        await socket.accept()
        await asyncio.to_thread(conversation.drop_forgotten)
        await until_one_ends(
            listen(), send_own_turns() if after is None else send_everything(after)
        )

    return router
