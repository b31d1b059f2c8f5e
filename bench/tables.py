"""Figures as Markdown."""

from collections.abc import Iterable, Sequence


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Return a Markdown table."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(_cell(value) for value in line)} |" for line in lines)


def share(part: int, whole: int) -> str:
    """Return a percentage with the counts behind it."""
    return f"{part / whole:.1%} ({part}/{whole})" if whole else "n/a"


def one_line(text: str) -> str:
    """Return text from a page or a model on one line, free of terminal escapes."""
    return "".join(letter for letter in " ".join(text.split()) if letter.isprintable())


def _cell(value: object) -> str:
    return one_line(str(value)).replace("|", "\\|")
