"""Put the labelled sentences through a report's whole check, with a model to judge and repair."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from bench.checker_cases import Case
from tools.models.ollama import Ollama
from tools.models.small import SmallModels
from tools.parts import Parts
from tools.records.claim import Claim
from tools.records.events import EventStream
from tools.records.log import ResearchLog
from tools.records.source import Block, Document, SourceInfo
from tools.research.journal import Journal
from tools.research.steps.desk import Desk
from tools.research.write.prose import Written
from utils.config import Config
from utils.control import Control
from utils.words import words


def with_a_writer(
    cases: Sequence[Case], models: SmallModels, ollama: str, model: str, billions: float | None
) -> list[tuple[Case, str]]:
    """Each case with its verdict. A twin is never shown beside its original."""
    config = Config.model_validate({"ollama_host": ollama})
    parts = Parts(config, EventStream())
    parts.small, parts.model = models, Ollama(ollama).open(model, config)
    parts.model.billions = billions or parts.model.billions
    judged: list[tuple[Case, str]] = []
    for _, group in groupby(cases, lambda case: case.passages):
        section = list(group)
        for batch in ([c for c in section if c.true], [c for c in section if not c.true]):
            judged += zip(batch, _verdicts(batch, parts), strict=True)
    return judged


def _verdicts(cases: Sequence[Case], parts: Parts) -> Iterator[str]:
    if not cases:
        return
    journal = Journal(parts, ResearchLog(id="", topic=cases[0].topic, timestamp=""), None)
    desk, passages = Desk.of(parts, journal, Control(), parts.model), cases[0].passages
    for url in dict.fromkeys(passage.url for passage in passages):
        own = [passage for passage in passages if passage.url == url]
        blocks = tuple(Block(passage.text) for passage in own)
        desk.bank.library.add(Document(SourceInfo(url=url, title=own[0].title), blocks), own, None)
    written = [Written(c.sentence, c.cited, c.own, c.frame, c.before) for c in cases]
    verifier = desk.writer(cases[0].topic).verifier
    found = verifier.verdicts("the sentences", written, passages, "public").claims
    for failure in journal.log.failures:
        print(failure.reason, flush=True)
    for case, claim in zip(cases, found, strict=True):
        if isinstance(claim, Claim):
            yield "reworded, " * (words(claim.text) != words(case.sentence)) + claim.verdict
        else:
            yield "link" if claim else "removed"
