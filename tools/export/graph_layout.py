"""Where everything stands in the graph's picture, in points from its top left corner.

The topic, each round and the sources have a column each. Every question has a band across the
picture to itself and its sources, so no label covers another and no branch crosses a label.
"""

from dataclasses import dataclass, field
from typing import Literal

import networkx as nx

from tools.export import palette
from tools.export.graph import OTHER_SOURCES, Leaf, Question, ResearchGraph
from tools.export.graph_type import Line, Typesetter
from tools.export.plain import encoded
from utils.urls import is_web_url

Kind = Literal["topic", "question", "others", "cited", "source"]

MARGIN = 30
PADDING = 6
NUMBER_WIDTH = 38
GAP = 36
INDENT = 18
_TOPIC_WIDTH, _QUESTION_WIDTH, _SOURCE_WIDTH = 170, 210, 400
_BETWEEN_BANDS, _BETWEEN_SOURCES = 14, 4


@dataclass(eq=False)
class Box:
    """A node of the picture. A source has its `number` in a margin of its own."""

    kind: Kind
    x: float
    width: float
    lines: list[Line]
    number: list[Line] = field(default_factory=list)
    url: str | None = None
    y: float = 0

    @property
    def height(self) -> float:
        """From the top edge to the bottom edge."""
        return sum(line.height for line in self.lines) + 2 * PADDING

    @property
    def right(self) -> float:
        """Where the box ends."""
        return self.x + self.width


class Layout:
    """`network` has boxes as nodes, and edges whose `kind` is "asks", "reads" or "cites"."""

    def __init__(self, graph: ResearchGraph, setter: Typesetter, top: float) -> None:
        self.network = nx.DiGraph()
        self._setter = setter
        self._sources: dict[int, Box] = {}
        rounds = sorted({question.round for question in graph.questions})
        first, step = MARGIN + _TOPIC_WIDTH + GAP, _QUESTION_WIDTH + GAP
        self._lefts = {number: first + step * i for i, number in enumerate(rounds)}
        self._sources_left = first + step * max(len(rounds), 1)
        self.right = self._sources_left + _SOURCE_WIDTH
        self.rounds = [(f"Round {n}", left, _QUESTION_WIDTH) for n, left in self._lefts.items()]

        lines = setter.lines(graph.topic, _TOPIC_WIDTH - 2 * PADDING, 11, palette.WHITE, 12, True)
        topic = Box("topic", MARGIN, _TOPIC_WIDTH, lines, y=top)
        self.network.add_node(topic)
        for root in graph.roots:
            self._add_question(topic, root)
        if graph.others:
            self._add_others(graph.others)
        self.bottom = max(self._stack(top), top + topic.height)
        for leaf in graph.leaves:
            for n in leaf.cites:
                self.network.add_edge(self._sources[leaf.source.n], self._sources[n], kind="cites")

    @property
    def columns(self) -> list[tuple[str, float, float]]:
        """The heading, left edge and width of each column."""
        sources = "Sources" if self._sources else "No source was read"
        last = (sources, self._sources_left, _SOURCE_WIDTH)
        return [("Topic", MARGIN, _TOPIC_WIDTH), *self.rounds, last]

    @property
    def rounds_end(self) -> float:
        """Where the columns of the rounds end: above the sources that belong to no round."""
        others = (box.y - _BETWEEN_BANDS for box in self.network if box.kind == "others")
        return next(others, self.bottom)

    def _add_question(self, parent: Box, question: Question) -> None:
        column = self._lefts[question.round]
        # One that follows from a question of its own round is set in.
        left = min(max(column, parent.x + INDENT), column + 6 * INDENT)
        width = column + _QUESTION_WIDTH - left
        room = width - 2 * PADDING
        lines = self._setter.lines(question.text, room, 10, palette.INK, 6)
        lines += self._setter.lines(question.remark, room, 8, palette.MUTED, 6)
        box = Box("question", left, width, lines)
        self.network.add_edge(parent, box, kind="asks")
        self._add_sources(box, question.leaves)
        for child in question.children:
            self._add_question(box, child)

    def _add_others(self, leaves: list[Leaf]) -> None:
        room = _QUESTION_WIDTH - 2 * PADDING
        lines = self._setter.lines(OTHER_SOURCES, room, 10, palette.MUTED, 2)
        left = self._sources_left - GAP - _QUESTION_WIDTH
        self._add_sources(Box("others", left, _QUESTION_WIDTH, lines), leaves)

    def _add_sources(self, question: Box, leaves: list[Leaf]) -> None:
        room = _SOURCE_WIDTH - NUMBER_WIDTH - 2 * PADDING
        for leaf in leaves:
            n, url, cited = leaf.source.n, leaf.source.url, leaf.cited
            ink = palette.INK if cited else palette.MUTED
            faint = palette.ALERT if leaf.source.retracted else palette.MUTED
            lines = self._setter.lines(leaf.title, room, 9, ink, 2, cited)
            lines += self._setter.lines(" · ".join(leaf.remarks), room, 8, faint, 3)
            box = Box("cited" if cited else "source", self._sources_left, _SOURCE_WIDTH, lines)
            mark = f"[{n}]" if cited else str(n)
            box.number = self._setter.lines(mark, NUMBER_WIDTH, 9, ink, 1, cited)
            box.url = encoded(url) if is_web_url(url) else None
            self._sources[n] = box
            self.network.add_edge(question, box, kind="reads")

    def _stack(self, top: float) -> float:
        """Give each question its band, a parent above its children. Returns where they end."""
        y = top
        for box in nx.dfs_preorder_nodes(self.network):
            if box.kind in ("question", "others"):
                box.y = below = y
                for source, edge in self.network[box].items():
                    if edge["kind"] == "reads":
                        source.y = below
                        below += source.height + _BETWEEN_SOURCES
                y = max(y + box.height, below - _BETWEEN_SOURCES) + _BETWEEN_BANDS
        return y - _BETWEEN_BANDS
