"""Take a file from the body of a request."""

import asyncio
from typing import Annotated

from fastapi import HTTPException, Query, Request
from pydantic import BaseModel
from starlette.requests import ClientDisconnect

from tools.uploads import LARGEST_UPLOAD, Uploads, stored_name
from utils.errors import Cancelled, UsageError

Name = Annotated[str, Query(description="Such as notes.pdf, or trial/notes.pdf in a folder")]
RAW_BODY = {"requestBody": {"required": True, "content": {"application/octet-stream": {}}}}


class Uploaded(BaseModel):
    """The name under which the file is kept."""

    name: str


async def receive(request: Request, name: str, uploads: Uploads, is_draft: bool) -> Uploaded:
    """Store all of the body or none of it."""
    path = stored_name(name)
    too_large = HTTPException(413, f"A file may have at most {LARGEST_UPLOAD / 1e6:g} MB.")
    if int(request.headers.get("content-length", 0)) > LARGEST_UPLOAD:
        raise too_large
    if request.headers.get("content-type", "").lower().startswith("multipart/"):
        raise HTTPException(415, "Send the file itself as the body, not a form.")
    with uploads.receiving() as file:
        try:
            async for chunk in request.stream():
                if file.tell() + len(chunk) > LARGEST_UPLOAD:
                    raise too_large
                file.write(chunk)
        except ClientDisconnect:
            raise Cancelled from None
        if not file.tell():
            raise UsageError("The file is empty.")
        return Uploaded(name=await asyncio.to_thread(uploads.keep, file, path, is_draft))
