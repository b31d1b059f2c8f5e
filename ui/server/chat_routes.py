"""Chat over HTTP and over a socket."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query, WebSocket
from pydantic import ValidationError

from ui.server.chat_shapes import ChatHistory, ChatMessage, ChatRequest, SavedChats, Taken
from ui.server.conversation import Conversation
from ui.server.eraser import Eraser, Losses
from ui.server.problems import explain_invalid
from ui.server.sockets import next_text, until_gone, until_one_ends
from ui.server.turn import Turn
from utils.errors import FootnoteError


def chat_routes(conversation: Conversation, eraser: Eraser) -> APIRouter:
    """The routes under /api/chat, /ws/chat, and /ws/conversation, which the page follows."""
    router = APIRouter(tags=["Chat"])

    @router.post("/api/chat/message")
    async def send_a_message(request: ChatRequest) -> ChatMessage:
        """Waits for the whole reply. /ws/chat streams it."""
        turn = await asyncio.to_thread(conversation.say, request)
        replies = [message async for message in turn.feed.follow(0) if message.type == "assistant"]
        if turn.error:
            raise turn.error
        return replies[0] if replies else ChatMessage(type="assistant", content="")

    @router.post("/api/chat/turns", status_code=202)
    def queue_a_message(request: ChatRequest) -> Taken:
        """Returns at once. The reply comes on /ws/chat?after=0."""
        return Taken(turn=conversation.say(request).number, conversation=conversation.name)

    @router.get("/api/chat/conversations")
    def list_the_conversations(limit: Annotated[int, Query(ge=0)] = 20) -> SavedChats:
        """Those of the terminal too."""
        return conversation.listing(limit)

    @router.post("/api/chat/conversations/{name}/open", status_code=204)
    def reopen_a_conversation(name: str) -> None:
        """It becomes the present one, for all clients. 409 while a message is being answered."""
        conversation.reopen(name)

    @router.get("/api/chat/conversations/{name}/deletion")
    def preview_deleting_a_conversation(name: str) -> Losses:
        """What deleting it would take. Nothing is changed."""
        return eraser.preview(lambda planner: planner.conversation(conversation.known(name)))

    @router.delete("/api/chat/conversations/{name}")
    def delete_a_conversation(name: str) -> Losses:
        """With the exports of its answers. Its reports stay. If it is open, a new one begins.
        409 while anything is at work."""
        return eraser.erase(lambda planner: planner.conversation(conversation.known(name)))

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

        await socket.accept()
        send = send_own_turns() if after is None else send_everything(socket, after, least_turn=1)
        await until_one_ends(listen(), send)

    @router.websocket("/ws/conversation")
    async def follow(socket: WebSocket) -> None:
        """As /ws/chat?after=0, and it also tells when turns have left the conversation."""
        await socket.accept()
        await until_one_ends(until_gone(socket), send_everything(socket, 0, least_turn=0))

    async def send_everything(socket: WebSocket, after: int, least_turn: int) -> None:
        await asyncio.to_thread(conversation.drop_forgotten)
        async for message in conversation.feed.follow(after):
            if message.details["turn"] >= least_turn:
                await socket.send_json({**message.model_dump(), "details": message.details})

    return router
