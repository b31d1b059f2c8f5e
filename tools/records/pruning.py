"""Take sentences out of a section, with all that would be left hanging."""

from collections.abc import Callable, Iterator, Sequence

from tools.records import report as tree

_EMPTY_CELL = (tree.Text(text="–"),)
_GAPS = (tree.Text(text=" "), tree.Text(text="; "))


def pruned(section: tree.Section, is_gone: Callable[[tree.Span], bool]) -> tree.Section:
    """A section without the spans that are gone. What stays points at the same claims.

    A paragraph, an item or a row goes whole with its last sentence, and with any span that is no
    sentence. Code goes with the paragraph that says where it is from. References stay.
    """

    def is_spent(spans: Sequence[tree.Span]) -> bool:
        """Labels and ratings go with their sentences, and one side is no disagreement."""
        if any(is_gone(span) for span in spans if not isinstance(span, tree.Sentence)):
            return True
        lost = [is_gone(span) for span in spans if isinstance(span, tree.Sentence)]
        return any(lost) and (section.role == "disagreements" or all(lost))

    def left_of(line: tree.Line) -> tree.Line:
        if is_spent(line):
            return ()
        spans: list[tree.Span] = []
        for span in line:
            if not is_gone(span) and (span not in _GAPS or (spans and spans[-1] != span)):
                spans.append(span)
        return tuple(spans[:-1] if spans and spans[-1] in _GAPS else spans)

    def cells(row: Sequence[tree.Line]) -> tuple[tree.Line, ...]:
        return tuple(cell and (left_of(cell) or _EMPTY_CELL) for cell in row)

    def blocks() -> Iterator[tree.Block]:
        for place, block in enumerate(section.blocks):
            match block:
                case tree.Paragraph() if line := left_of(block.line):
                    yield tree.Paragraph(line=line)
                case tree.Items() if items := tuple(filter(None, map(left_of, block.items))):
                    yield tree.Items(items=items, start=block.start)
                case tree.Table():
                    end = 1 if section.role == "evidence" else None  # The user chose those rows.
                    rows = [r for r in block.rows if not is_spent([s for c in r[:end] for s in c])]
                    if rows:
                        yield tree.Table(header=cells(block.header), rows=tuple(map(cells, rows)))
                case tree.Code():
                    if not is_spent([*tree.spans_in(section.blocks[place + 1 : place + 2])]):
                        yield block
                case tree.References():
                    yield block

    return section.model_copy(update={"blocks": tuple(blocks())})
