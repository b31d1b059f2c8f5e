"""Every format that a run can be exported to, and the one way to render and write it."""

import importlib
from dataclasses import dataclass
from pathlib import Path

from tools.export.cleaning import cleaned
from tools.export.files import AlreadyExists, save
from tools.export.rendered import Rendered
from tools.export.styles import AS_SAVED, Copy
from tools.records.log import ResearchLog
from tools.records.private_paths import without_paths
from utils.errors import UsageError
from utils.imports import import_alone
from utils.text import shorten

__all__ = ["FORMATS", "AlreadyExists", "Format", "format_named", "render", "write"]

_OFFICE = "application/vnd.openxmlformats-officedocument"
_STYLED = ("md", "html", "pdf", "docx", "pptx")


@dataclass(frozen=True)
class Format:
    """`renderer` is a function in this package, whose module is imported when it is first used."""

    name: str
    label: str
    media_type: str
    renderer: str
    aliases: tuple[str, ...] = ()
    needs_report: bool = True

    @property
    def suffix(self) -> str:
        """The end of a file's name, with its dot."""
        return f".{self.name}"

    @property
    def has_styles(self) -> bool:
        """Whether a citation style applies to it."""
        return self.name in _STYLED

    @property
    def has_clean_copy(self) -> bool:
        """Whether it can be had without what is said of the run."""
        return "graph" not in self.renderer


FORMATS: dict[str, Format] = {
    each.name: each
    for each in (
        Format("md", "Markdown", "text/markdown", "markdown.render", ("markdown",)),
        Format("json", "JSON log", "application/json", "formats.render_json", needs_report=False),
        Format("html", "Web page", "text/html", "html.render", ("htm",)),
        Format("pdf", "PDF", "application/pdf", "pdf.render"),
        Format("docx", "Word", f"{_OFFICE}.wordprocessingml.document", "docx.render", ("word",)),
        Format(
            "pptx",
            "PowerPoint",
            f"{_OFFICE}.presentationml.presentation",
            "pptx.render",
            ("powerpoint", "slides"),
        ),
        Format("xlsx", "Excel", f"{_OFFICE}.spreadsheetml.sheet", "xlsx.render", ("excel",)),
        Format("csv", "CSV table", "text/csv", "csv.render"),
        Format("bib", "BibTeX", "application/x-bibtex", "bibtex.render", ("bibtex",)),
        Format("ris", "RIS", "application/x-research-info-systems", "ris.render"),
        Format("png", "Graph (PNG)", "image/png", "graph_picture.render_png", ("graph",), False),
        Format("svg", "Graph (SVG)", "image/svg+xml", "graph_picture.render_svg", (), False),
    )
}


def format_named(text: str) -> Format:
    """The format that people mean by "PDF", ".pdf" or "word". Raises UsageError."""
    name = text.strip().lower().removeprefix(".")
    for each in FORMATS.values():
        if name in (each.name, *each.aliases):
            return each
    raise UsageError(f"There is no format “{shorten(text, 40)}”. Choose from {', '.join(FORMATS)}.")


def render(log: ResearchLog, format: Format, copy: Copy = AS_SAVED) -> Rendered:
    """A run in one format, without the user's paths.

    Raises UsageError if the run has no report and the format needs one.
    """
    if format.needs_report and not log.report.strip():
        possible = ", ".join(name for name, each in FORMATS.items() if not each.needs_report)
        raise UsageError(
            f"The run {shorten(log.id, 60)} has no report (its status is {log.status}), "
            f"so it exports only as {possible}."
        )
    log, remarks = without_paths(log), []
    if copy.style and not format.has_styles:
        remarks.append(
            f"The style {copy.style.name} was not applied: {format.name} has no citation style. "
            f"Styles apply to {', '.join(_STYLED)}."
        )
        copy = Copy(None, copy.clean)
    if copy.clean and not format.has_clean_copy:
        raise UsageError("The graph shows the run itself, so it has no clean copy.")
    if copy.clean:
        log, left_out = cleaned(log)
        remarks += left_out
    import_alone("numpy")  # The formats' libraries use it, and a small model may be loading.
    module, _, function = format.renderer.partition(".")
    renderer = getattr(importlib.import_module(f".{module}", __package__), function)
    rendered: Rendered = renderer(log, copy) if format.needs_report else renderer(log)
    return Rendered(rendered.content, (*rendered.warnings, *remarks))


def render_json(log: ResearchLog) -> Rendered:
    """The log."""
    return Rendered(f"{log.model_dump_json(indent=2)}\n".encode())


def write(
    log: ResearchLog, format: Format, path: Path, overwrite: bool, copy: Copy = AS_SAVED
) -> tuple[str, ...]:
    """Write the whole file or nothing, and return the warnings for its reader.

    Raises AlreadyExists unless `overwrite` is set, and StoreError for the disk.
    """
    rendered = render(log, format, copy)
    save(path, rendered.content, overwrite)
    return rendered.warnings
