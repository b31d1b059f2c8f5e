"""The services of one run. The steps share them, and hand each stage the few that it uses."""

from dataclasses import dataclass
from datetime import date

from tools.evidence.checker.check import Checker
from tools.models.chat import ChatModel
from tools.parts import Parts
from tools.research.bank import Bank
from tools.research.journal import Journal
from tools.research.models import Models
from tools.research.write.verify import Verifier
from tools.research.write.writer import Writer
from utils.control import Control


@dataclass(frozen=True)
class Desk:
    """No stage is ever given this."""

    parts: Parts
    journal: Journal
    control: Control
    bank: Bank
    models: Models

    @classmethod
    def of(
        cls, parts: Parts, journal: Journal, control: Control, writer: ChatModel | None
    ) -> "Desk":
        """An empty bank, and the models in the order in which each job turns to them."""
        planners = [parts.planner or parts.model, *parts.models]
        models = Models(planners, [writer, *parts.models], journal, control)
        return cls(parts, journal, control, Bank(parts.small), models)

    @property
    def today(self) -> date:
        """The day that the run began, so that its prompts are the same when it is resumed."""
        started = self.journal.log.timestamp
        return date.fromisoformat(started[:10]) if started else date.today()

    def writer(self, question: str) -> Writer:
        """The writer, with its checks, for one question. The present year is no invention."""
        checker, known = Checker(self.parts.small), f"{question} ({self.today.year})"
        verifier = Verifier(known, self.bank, checker, self.models, self.journal, self.control)
        return Writer(self.bank, self.models, verifier, self.journal, self.today)
