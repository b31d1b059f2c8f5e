"""Judge citations with an entailment model of another family than Footnote's own checker."""

import hashlib
import json
from collections.abc import Callable
from functools import cache
from pathlib import Path

from bench import dataset, text
from bench.results import Claim, Run

MODEL = "facebook/bart-large-mnli"
THRESHOLD = 0.5

Entailment = Callable[[str, str], float]


class Judge:
    """Decides whether cited passages back a sentence, and keeps each score in a file."""

    def __init__(self, file: Path, entailment: Entailment | None = None) -> None:
        self._file = file
        self._entailment = entailment or _bart_entailment
        kept = dataset.rows(file) if file.exists() else []
        self._scores = {row["key"]: float(row["score"]) for row in kept}

    def supports(self, claim: Claim, run: Run) -> bool:
        """Say whether the claim follows from its passages together, or from any one of them."""
        each = premises(claim, run)
        candidates = dict.fromkeys(["\n".join(each), *each]) if each else {}
        return any(self._score(premise, claim.text) >= THRESHOLD for premise in candidates)

    def _score(self, premise: str, sentence: str) -> float:
        key = hashlib.sha256(json.dumps([MODEL, premise, sentence]).encode()).hexdigest()
        if key not in self._scores:
            self._scores[key] = self._entailment(premise, sentence)
            self._file.parent.mkdir(parents=True, exist_ok=True)
            with self._file.open("a", encoding="utf-8") as lines:
                lines.write(json.dumps({"key": key, "score": self._scores[key]}) + "\n")
        return self._scores[key]


def premises(claim: Claim, run: Run) -> list[str]:
    """Return each citation's context and quote; without a quote, its page's nearest sentences."""
    found = []
    for citation in claim.citations:
        context, passage = citation.context, citation.quote
        if not passage and (page := run.pages.get(citation.source)):
            context, passage = page.title, text.best_matching(claim.text, page.text)
        if passage:
            found.append(f"{context}: {passage}" if context else passage)
    return found


def _bart_entailment(premise: str, sentence: str) -> float:
    return _load()(premise, sentence)


@cache
def _load() -> Entailment:
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForSequenceClassification.from_pretrained(MODEL)

    def entailment(premise: str, sentence: str) -> float:
        # BART finds its answer at the last end-of-text token, so text must not be able to add one.
        pair = tokenizer(
            premise, sentence, truncation=True, split_special_tokens=True, return_tensors="pt"
        )
        with torch.inference_mode():
            return float(model(**pair).logits.softmax(-1)[0, model.config.label2id["entailment"]])

    return entailment
