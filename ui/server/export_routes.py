"""Download a run in any format."""

import json
import threading
from urllib.parse import quote

from fastapi import APIRouter, Response

from tools.export.formats import FORMATS, format_named, render
from ui.server.runs import Runs
from ui.server.shapes import ExportFormat, ExportRequest


def export_routes(runs: Runs) -> APIRouter:
    """The routes under /api/export."""
    router = APIRouter(tags=["Export"])
    rendering = threading.Lock()  # Not every library behind the formats is safe across threads.

    @router.post("/api/export", response_class=Response)
    def export_a_run(request: ExportRequest) -> Response:
        """The reply is the file. `X-Footnote-Warnings` is a JSON list, such as of missing fonts."""
        log, format = runs.log(request.id), format_named(request.format)
        with rendering:
            rendered = render(log, format)
        headers = {
            "Content-Disposition": f'attachment; filename="{quote(log.id)}{format.suffix}"',
            "X-Footnote-Warnings": json.dumps(rendered.warnings),
        }
        return Response(rendered.content, headers=headers, media_type=format.media_type)

    @router.get("/api/export/formats")
    def list_the_formats() -> list[ExportFormat]:
        """Those that do not need a report also serve for an unfinished run."""
        return [ExportFormat.model_validate(f, from_attributes=True) for f in FORMATS.values()]

    return router
