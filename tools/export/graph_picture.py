"""The research graph as a PNG or SVG picture."""

import io
import logging
import math
import threading

from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch, PathPatch
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D

from tools.export import palette
from tools.export.graph import ending, graph_of
from tools.export.graph_layout import GAP, INDENT, MARGIN, NUMBER_WIDTH, PADDING, Box, Layout
from tools.export.graph_type import Line, Typesetter
from tools.export.plain import clean_line
from tools.export.rendered import Rendered
from tools.records.log import ResearchLog

_DPI = 144
_MOST_PIXELS, _LONGEST_SIDE = 60_000_000, 32_000  # Picture viewers refuse much more.
_HEADINGS = 30  # The height of the row that names the columns.
_PORT = 13  # Lines meet a box this far below its top.
_WIDEST_ARC = 170
# The fill, the outline and its thickness.
_LOOKS = {
    "topic": (palette.ACCENT, palette.ACCENT, 1.0),
    "question": (palette.WHITE, palette.ACCENT, 1.0),
    "others": (palette.WHITE, palette.RULE, 0.8),
    "cited": (palette.CAUTION_WASH, palette.CAUTION, 1.1),
    "source": (palette.WHITE, palette.RULE, 0.6),
}
# matplotlib's list of fonts and its caches are shared by all threads.
_DRAWING = threading.Lock()


def render_png(log: ResearchLog) -> Rendered:
    """The graph in pixels."""
    return _render(log, "png")


def render_svg(log: ResearchLog) -> Rendered:
    """The graph in outlines, which look the same without the fonts. Sources are links."""
    return _render(log, "svg")


def _render(log: ResearchLog, form: str) -> Rendered:
    logging.getLogger("matplotlib.font_manager").addFilter(_is_worth_saying)
    file = io.BytesIO()
    with _DRAWING:
        picture = Picture(log)
        width, height = picture.figure.get_size_inches()
        dpi = min(_DPI, math.sqrt(_MOST_PIXELS / width / height), _LONGEST_SIDE / height)
        picture.figure.savefig(file, format=form, dpi=dpi, facecolor=palette.WHITE)
    warnings = picture.setter.warnings
    if form == "png" and dpi < _DPI / 2:
        warnings += ("The graph is too large for a sharp PNG. Export it as SVG.",)
    return Rendered(file.getvalue(), warnings)


def _is_worth_saying(record: logging.LogRecord) -> bool:
    """That a fallback font is a little bolder than was asked for would go to standard error."""
    return "Failed to find font weight" not in str(record.msg)


class Picture:
    """A run's graph on a figure of its own, which is as large as it needs to be."""

    def __init__(self, log: ResearchLog) -> None:
        self.setter = Typesetter()
        graph = graph_of(log)
        heading = self._heading(log, graph.totals, any(leaf.cites for leaf in graph.leaves))
        top = MARGIN + sum(line.height for line in heading) + 14
        self.layout = layout = Layout(graph, self.setter, top + _HEADINGS)
        edges = list(layout.network.edges(data="kind"))
        arcs = max((_bulge(a, b) for a, b, kind in edges if kind == "cites"), default=0)
        width, height = layout.right + arcs + MARGIN, layout.bottom + PADDING + MARGIN
        self.figure = Figure(figsize=(width / 72, height / 72))
        downwards = Affine2D().scale(1 / width, -1 / height).translate(0, 1)
        self._points = downwards + self.figure.transFigure

        self._write(heading, MARGIN, MARGIN)
        for name, left, breadth in layout.columns:
            if (name, left, breadth) in layout.rounds:
                tall = layout.rounds_end - top + 8
                self._panel((left - 8, top, breadth + 16, tall), (palette.WASH, "none", 0), layer=0)
            label = self.setter.lines(name, breadth, 10, palette.ACCENT, 1, bold=True)
            self._write(label, left + PADDING, top + 8)
        for start, end, kind in edges:
            (self._arc if kind == "cites" else self._branch)(start, end)
        for box in layout.network:
            self._panel((box.x, box.y, box.width, box.height), _LOOKS[box.kind], 2, box.url)
            left, y = box.x + PADDING, box.y + PADDING
            self._write(box.number, left, y, box.url)
            self._write(box.lines, left + NUMBER_WIDTH * bool(box.number), y, box.url)

    def _heading(self, log: ResearchLog, totals: str, has_arcs: bool) -> list[Line]:
        room, lines = 800, self.setter.lines
        key = "A source that the report cites is shaded, with its [number]. " * bool(log.claims)
        key += "An arrow leads from a paper to one that it cites." * has_arcs
        return [
            *lines("Research graph", room, 18, palette.INK, 1, bold=True),
            *lines(f"{clean_line(log.timestamp[:10])} · {totals}", room, 10, palette.INK, 1),
            *lines(f"Why the research ended: {ending(log)}", room, 10, palette.INK, 12),
            *lines(key, room, 9, palette.MUTED, 2),
        ]

    def _write(self, lines: list[Line], x: float, y: float, url: str | None = None) -> None:
        for line in lines:
            text = Text(x, y + 0.75 * line.height, line.text, color=line.colour, usetex=False)
            text.set(fontproperties=line.font, parse_math=False, transform=self._points)
            text.set(zorder=3, url=url)
            self.figure.add_artist(text)
            y += line.height

    def _panel(
        self,
        place: tuple[float, float, float, float],
        look: tuple[str, str, float],
        layer: int,
        url: str | None = None,
    ) -> None:
        (x, y, width, height), (fill, outline, thickness) = place, look
        panel = FancyBboxPatch((x, y), width, height, "round,pad=0,rounding_size=4")
        panel.set(facecolor=fill, edgecolor=outline, linewidth=thickness)
        panel.set(transform=self._points, zorder=layer, url=url)
        self.figure.add_artist(panel)

    def _branch(self, start: Box, end: Box) -> None:
        """A follow-up hangs from its parent's underside, clear of the line to the sources."""
        asks, level = end.kind == "question", end.y + _PORT
        if asks and start.kind == "question":
            trunk = start.x + INDENT / 2
            points = [(trunk, start.y + start.height)]
        else:
            trunk = start.right + GAP / 2 if asks else end.x - GAP / 2
            points = [(start.right, start.y + _PORT), (trunk, start.y + _PORT)]
        line = PathPatch(Path([*points, (trunk, level), (end.x, level)]), fill=False)
        line.set(edgecolor=palette.ACCENT if asks else "#9AA5B1", linewidth=1.2 if asks else 0.8)
        line.set(transform=self._points, zorder=1)
        self.figure.add_artist(line)

    def _arc(self, citing: Box, cited: Box) -> None:
        """Arrows leave a box low and arrive high, so that the two are told apart."""
        x, leaves, arrives = citing.right + 1, citing.y + citing.height - 8, cited.y + 9
        far = x + _bulge(citing, cited) * 4 / 3
        points = [(x, leaves), (far, leaves), (far, arrives), (x, arrives)]
        curve = Path(points, [Path.MOVETO, Path.CURVE4, Path.CURVE4, Path.CURVE4])
        arrow = FancyArrowPatch(path=curve, arrowstyle="-|>", mutation_scale=10)
        arrow.set(color=palette.CITATION, alpha=0.65, linewidth=0.8, transform=self._points)
        self.figure.add_artist(arrow)


def _bulge(citing: Box, cited: Box) -> float:
    """Longer arcs swing out further, so that they pass around shorter ones."""
    return min(10 + 2.6 * math.sqrt(abs(citing.y - cited.y)), _WIDEST_ARC)
