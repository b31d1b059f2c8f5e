"""Keep the entailment models' answers on disk, so that a change of rules is quick to measure."""

import json
from collections.abc import Sequence
from pathlib import Path

from tools.models.small import Entailment, SmallModels


class RememberingModels(SmallModels):
    """The real models, asked only about pairs that the file does not hold yet."""

    def __init__(self, embedding_model: str, file: Path) -> None:
        super().__init__(embedding_model)
        self._file = file
        lines = file.read_text("utf-8").splitlines() if file.exists() else []
        self._known = {(row[0], row[1]): Entailment(*row[2:]) for row in map(json.loads, lines)}

    def entailment(self, pairs: Sequence[tuple[str, str]]) -> list[Entailment] | None:
        """As the models answer."""
        if new := [pair for pair in pairs if pair not in self._known]:
            answers = super().entailment(new)
            if answers is None:
                return None
            with self._file.open("a", encoding="utf-8") as file:
                for pair, answer in zip(new, answers, strict=True):
                    self._known[pair] = answer
                    file.write(json.dumps([*pair, *answer]) + "\n")
        return [self._known[pair] for pair in pairs]
