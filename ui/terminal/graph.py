"""/graph: a run's questions and sources as a tree."""

from collections.abc import Sequence

from rich.segment import Segment
from rich.style import Style
from rich.text import Text

from tools.export.graph import OTHER_SOURCES, Leaf, Question, ending, graph_of
from tools.records.log import ResearchLog
from ui.terminal.screen import Channel, labelled

# A branch, the last branch, and the trunk that goes on past a branch.
_LINES, _ASCII = ("├─ ", "└─ ", "│  "), ("|- ", "`- ", "|  ")
_LEAST_ROOM = 20

_Node = tuple[Text, Sequence["_Node"]]


def show_graph(channel: Channel, log: ResearchLog) -> None:
    """The topic, its questions with their sources and follow-ups, and why the run stopped."""
    graph = graph_of(log)
    nodes = [_question(root) for root in graph.roots]
    if graph.others:
        nodes.append((Text(OTHER_SOURCES), [_leaf(leaf) for leaf in graph.others]))
    channel.say(graph.topic, "bold")
    _show(channel, nodes, "")
    channel.say()
    channel.say(f"{graph.totals}. {ending(log)}")


def _question(question: Question) -> _Node:
    label = labelled(f"Round {question.round}:", "bold cyan", question.text)
    if question.remark:
        label.append(f" ({question.remark})", "dim")
    return label, [*map(_leaf, question.leaves), *map(_question, question.children)]


def _leaf(leaf: Leaf) -> _Node:
    style = "cyan" if leaf.cited else "dim"
    label = Text.assemble((f"[{leaf.source.n}] ", style), (leaf.title, "" if leaf.cited else "dim"))
    if remarks := ["cited"] * leaf.cited + leaf.remarks:
        label.append(f" ({'; '.join(remarks)})", "dim")
    return label, []


def _show(channel: Channel, nodes: Sequence[_Node], trunks: str) -> None:
    branch, last_branch, trunk = _LINES if channel.encoding.lower() == "utf-8" else _ASCII
    for place, (label, children) in enumerate(nodes, 1):
        first, later = (last_branch, " " * len(trunk)) if place == len(nodes) else (branch, trunk)
        _show_line(channel, label, trunks + first, trunks + later)
        _show(channel, children, trunks + later)


def _show_line(channel: Channel, label: Text, first: str, later: str) -> None:
    if not channel.fancy:
        channel.say(first + label.plain)
        return
    # Deep in a narrow terminal, the outermost trunks give way to the text.
    kept = max(channel.console.width - _LEAST_ROOM, 3) // 3 * 3
    first, later = first[-kept:], later[-kept:]
    rows = channel.render(label, max(channel.console.width - len(first), 10))
    dim = Style(dim=True)
    channel.print([Segment(later if i else first, dim), *row] for i, row in enumerate(rows))
