"""import-linter takes packages only, so main.py and chat.py get their places here."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
LAYERS = ["main", "ui", "chat", "tools", "utils"]


def imported(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


@pytest.mark.parametrize("layer", LAYERS[1:])
def test_imports_point_down(layer):
    files = [*ROOT.glob(f"{layer}.py"), *ROOT.glob(f"{layer}/**/*.py")]
    above = LAYERS[: LAYERS.index(layer)]
    assert files
    assert [(file, name) for file in files for name in imported(file) if name in above] == []
