"""Write one part of a report from its own notes, with the model or in the sources' words."""

from collections.abc import Sequence

from tools.evidence.notes import Note
from tools.models.chat import ChatModel
from tools.models.messages import Reply
from tools.records.events import SectionChecked
from tools.records.source import origin_of
from tools.research import prompts
from tools.research.inquiry import Inquiry
from tools.research.model_prose import read_prose
from tools.research.outline import Theme
from tools.research.statement import Section, Statement
from tools.research.verify import Verifier
from utils.context import estimate_tokens
from utils.words import coverage

# Below this size a model retells notes well enough, and invents when it is asked to explain.
SMALL_MODEL_BILLIONS = 3


def is_small(model: ChatModel | None) -> bool:
    """Whether a model needs to be kept close to its notes."""
    return model is not None and (model.billions or SMALL_MODEL_BILLIONS) < SMALL_MODEL_BILLIONS


class Writer:
    """Writes and checks the parts of one report."""

    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry = inquiry
        self._small = is_small(inquiry.model)
        self.verifier = Verifier(inquiry, strict=self._small)

    def section(self, theme: Theme) -> Section:
        """A section of the analysis."""
        return self._write(theme, None)

    def summary(self, theme: Theme, findings: Sequence[Statement]) -> Section:
        """The answer. A capable model may also conclude from the checked `findings`."""
        return self._write(theme, [] if self._small else findings)

    def _write(self, theme: Theme, findings: Sequence[Statement] | None) -> Section:
        inquiry, journal = self._inquiry, self._inquiry.journal
        notes = [pick.note for pick in theme.picks]
        removed = len(journal.log.removed)
        with journal.stage("write", f"Writing “{theme.heading}”" if inquiry.model else ""):
            reply = inquiry.ask_model(
                "write",
                theme.heading,
                "The sources' wording was used",
                lambda model: self._ask(model, theme.heading, notes, findings),
            )
        title, paragraphs = read_prose(reply.content, reply.cut_short) if reply else (None, [])
        with journal.stage("check", f"Checking “{theme.heading}”" if paragraphs else ""):
            if paragraphs:
                passages = [s.passage for finding in findings or () for s in finding.supports]
                needed = notes if self._small else []
                statements = self.verifier.verify(
                    theme.heading, paragraphs, notes, needed, passages
                )
            else:
                statements = self.verifier.quote(notes)
                if reply:
                    reason = "The model wrote no sentence. The sources' wording was used."
                    journal.fail("write", theme.heading, reason)
        heading = title if title and _is_fair_heading(title, notes) else theme.heading
        dropped = len(journal.log.removed) - removed
        inquiry.parts.events.emit(SectionChecked(heading, len(statements), dropped))
        return Section(heading, tuple(statements))

    def _ask(
        self,
        model: ChatModel,
        heading: str,
        notes: Sequence[Note],
        findings: Sequence[Statement] | None,
    ) -> Reply:
        topic = self._inquiry.topic
        size = sum(estimate_tokens(note.text) for note in notes)
        cap = min(int(size * (0.9 if self._small else 1.6)) + 40, model.window // 3)
        room = model.room(cap)
        if self._small:
            messages = prompts.retell(topic, heading, notes, room)
        elif findings is None:
            messages = prompts.section(topic, heading, notes, room)
        else:
            passages = [n.passage for n in notes] + [
                s.passage for f in findings for s in f.supports
            ]
            texts = [finding.text for finding in findings]
            messages = prompts.summary(topic, notes, texts, room, origin_of(passages))
        return model.write(messages, self._inquiry.control, max_tokens=cap)


def _is_fair_heading(title: str, notes: Sequence[Note]) -> bool:
    """A heading is not checked like a sentence, so it may only name what the notes speak of."""
    evidence = " ".join(note.passage.with_context for note in notes)
    has_figure = any(character.isdigit() for character in title)
    return len(title) <= 70 and coverage(title, evidence) >= (1 if has_figure else 0.6)
