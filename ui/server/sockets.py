"""What the two kinds of socket share."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from fastapi import WebSocket, WebSocketDisconnect


async def until_one_ends(*work: Coroutine[Any, Any, None]) -> None:
    """Run a socket's sending and receiving side by side. A client that leaves is no error."""
    tasks = [asyncio.create_task(each) for each in work]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    for task in done:
        if (error := task.exception()) and not isinstance(error, WebSocketDisconnect):
            raise error


async def next_text(socket: WebSocket) -> str | bytes:
    """The client's next message. Raises WebSocketDisconnect."""
    message = await socket.receive()
    if message["type"] == "websocket.disconnect":
        raise WebSocketDisconnect
    text: str | bytes = message.get("text") or message.get("bytes") or ""
    return text


async def until_gone(socket: WebSocket) -> None:
    """Pass over whatever the client sends, until it leaves."""
    while True:
        await next_text(socket)
