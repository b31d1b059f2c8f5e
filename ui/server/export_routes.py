"""Download a run in any format."""

import json
import threading
from urllib.parse import quote

from fastapi import APIRouter, Response
from pydantic import BaseModel

from tools.conversation.files_shown import on_own_files
from tools.export.formats import FORMATS, format_named, render
from tools.export.styles import Copy, is_style_file, style_named
from ui.server.runs import Runs
from ui.server.shapes import Body
from utils.errors import UsageError


class ExportRequest(Body):
    """A run, the names of a format and of a citation style, and whether the copy is to be sent."""

    id: str
    format: str
    style: str | None = None
    clean: bool = False


class ExportFormat(BaseModel):
    """A format, and whether `style` and `clean` apply to it."""

    name: str
    label: str
    media_type: str
    needs_report: bool
    has_styles: bool
    has_clean_copy: bool


def export_routes(runs: Runs) -> APIRouter:
    """The routes under /api/export."""
    router = APIRouter(tags=["Export"])
    rendering = threading.Lock()  # Not every library behind the formats is safe across threads.

    @router.post("/api/export", response_class=Response)
    def export_a_run(request: ExportRequest) -> Response:
        """The reply is the file. Read `X-Footnote-Warnings` before you pass it on.

        That JSON list names your own files that the copy shows, what a clean copy has left out,
        and missing fonts. `X-Footnote-Style` has the title of the style that was used, in JSON.
        """
        log, format = runs.log(request.id), format_named(request.format)
        if is_style_file(request.style or ""):
            raise UsageError("The server opens no style file. Give the name of a style.")
        style = None if request.style is None else style_named(request.style)
        copy = Copy(style, request.clean)
        with rendering:
            rendered = render(log, format, copy)
        warnings = [*on_own_files(log, format, copy), *rendered.warnings]
        headers = {
            "Content-Disposition": f'attachment; filename="{quote(log.id)}{format.suffix}"',
            "X-Footnote-Warnings": json.dumps(warnings),
            "X-Footnote-Style": json.dumps(style.title if style and format.has_styles else None),
        }
        return Response(rendered.content, headers=headers, media_type=format.media_type)

    @router.get("/api/export/formats")
    def list_the_formats() -> list[ExportFormat]:
        """Those that do not need a report also serve for an unfinished run."""
        return [ExportFormat.model_validate(f, from_attributes=True) for f in FORMATS.values()]

    return router
