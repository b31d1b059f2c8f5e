"""Markdown and JSON: the report and the log as they are."""

from tools.export.rendered import Rendered
from tools.records.log import ResearchLog


def render_markdown(log: ResearchLog) -> Rendered:
    """The report."""
    return Rendered(log.report.encode(errors="replace"))


def render_json(log: ResearchLog) -> Rendered:
    """The log."""
    return Rendered(f"{log.model_dump_json(indent=2)}\n".encode())
