"""Keep the entailment models' answers on disk, so that a change of rules is quick to measure."""

import json
from pathlib import Path

from tools.models.small import Reader, SmallModels
from tools.models.small_deberta import Entailment


class RememberingModels(SmallModels):
    """The real models, asked only about pairs that the file does not hold yet."""

    def __init__(self, embedding_model: str, file: Path) -> None:
        super().__init__(embedding_model)
        self._file = file
        lines = file.read_text("utf-8").splitlines() if file.exists() else []
        self._known = {tuple(row[:3]): Entailment(*row[3:]) for row in map(json.loads, lines)}

    def entailment(self, premise: str, statement: str, reader: Reader) -> Entailment | None:
        """As the model answers."""
        key = (premise, statement, reader)
        if key not in self._known and (answer := super().entailment(*key)):
            self._known[key] = answer
            with self._file.open("a", encoding="utf-8") as file:
                file.write(json.dumps([*key, *answer]) + "\n")
        return self._known.get(key)
