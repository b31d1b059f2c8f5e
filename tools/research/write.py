"""Write one part of a report from its own notes, with the model or in the sources' words."""

from collections.abc import Sequence
from dataclasses import replace

from tools.evidence.headings import entry_of
from tools.evidence.notes import Note
from tools.models.chat import ChatModel
from tools.models.messages import Message, Reply
from tools.records.events import SectionChecked
from tools.records.source import Origin, origin_of
from tools.research import prompts
from tools.research.inquiry import Inquiry
from tools.research.model_prose import read_prose
from tools.research.outline import Theme
from tools.research.retelling import speaks_of_the_prompt
from tools.research.statement import Section, Statement
from tools.research.verify import Verifier
from utils.context import estimate_tokens
from utils.words import coverage, words

_FEWEST_TO_RETELL = 14  # words
_INSTEAD = "The sources' wording was used"


class Writer:
    """Writes and checks the parts of one report."""

    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry = inquiry
        self.verifier = Verifier(inquiry)

    def write(self, theme: Theme, findings: Sequence[Statement] | None = None) -> Section:
        """A section of the analysis or, given the report's `findings`, its summary."""
        inquiry, log = self._inquiry, self._inquiry.journal.log
        notes = [pick.note for pick in theme.picks]
        is_local = theme.origin == "local" or origin_of(n.passage for n in notes) == "local"
        origin: Origin = log.origin if findings is not None else "local" if is_local else "public"
        model = inquiry.model_for("write", origin)
        if model is None:
            return Section(theme.heading, tuple(self.verifier.quote(notes)))
        removed = len(log.removed)
        self.verifier.strict = model.is_small
        if model.is_small:
            section = self._retold(theme.heading, notes, origin)
        else:
            section = self._composed(theme.heading, notes, findings, origin)
        if theme.is_fixed:
            section = replace(section, heading=theme.heading)
        kept, dropped = len(section.statements), len(log.removed) - removed
        backed = " ".join(s.text for s in section.statements if s.verdict != "unconfirmed")
        inquiry.parts.events.emit(SectionChecked(section.heading, kept, dropped, backed))
        return section

    def _reply(self, model: ChatModel, messages: Sequence[Message], cap: int) -> Reply:
        """Writing is the slowest step, so a resumed run takes what was written before."""
        workbook = self._inquiry.journal.workbook
        key = "\n".join([model.name, *(message.content for message in messages)])
        reply = workbook.get(Reply, key)
        if reply is None:
            reply = model.write(messages, self._inquiry.control, max_tokens=cap)
            workbook.put(key, reply)
        return reply

    def _retold(self, heading: str, notes: Sequence[Note], origin: Origin) -> Section:
        journal = self._inquiry.journal
        with journal.stage("write", f"Writing “{heading}”"):
            retold = {note: self._retell(heading, note, origin) for note in notes}
        with journal.stage("check", f"Checking “{heading}”"):
            return Section(heading, tuple(self.verifier.verify_retellings(heading, retold)))

    def _retell(self, heading: str, note: Note, origin: Origin) -> list[str]:
        inquiry = self._inquiry
        # In a reference entry or a study each word counts, and a small model blurs them.
        is_exact = entry_of(note.passage) or inquiry.library.entries[note.passage.url].is_study
        if is_exact or len(words(note.text)) < _FEWEST_TO_RETELL:
            return []

        def ask(model: ChatModel) -> Reply:
            cap = int(0.85 * estimate_tokens(note.text)) + 10
            return self._reply(model, prompts.retell(inquiry.topic, note, model.room(cap)), cap)

        reply = inquiry.ask_model("write", heading, _INSTEAD, ask, origin)
        paragraphs = read_prose(reply.content, reply.cut_short)[1] if reply else []
        told = [sentence for paragraph in paragraphs for sentence in paragraph]
        return [] if speaks_of_the_prompt(note, told) else told

    def _composed(
        self,
        heading: str,
        notes: Sequence[Note],
        findings: Sequence[Statement] | None,
        origin: Origin,
    ) -> Section:
        inquiry, journal = self._inquiry, self._inquiry.journal
        behind = [support.passage for finding in findings or () for support in finding.supports]

        def ask(model: ChatModel) -> Reply:
            size = sum(estimate_tokens(note.text) for note in notes)
            cap = min(int(1.3 * size) + 120, model.window // 3)
            if findings is None:
                messages = prompts.section(inquiry.topic, heading, notes, model.room(cap), origin)
            else:
                texts = [finding.text for finding in findings]
                messages = prompts.summary(inquiry.topic, notes, texts, model.room(cap), origin)
            return self._reply(model, messages, cap)

        with journal.stage("write", f"Writing “{heading}”"):
            reply = inquiry.ask_model("write", heading, _INSTEAD, ask, origin)
        title, paragraphs = read_prose(reply.content, reply.cut_short) if reply else (None, [])
        if not paragraphs:
            if reply:
                journal.fail("write", heading, f"The model wrote no sentence. {_INSTEAD}.")
            return Section(heading, tuple(self.verifier.quote(notes)))
        with journal.stage("check", f"Checking “{heading}”"):
            statements = self.verifier.verify(
                heading, paragraphs, notes, behind, "section" if findings is None else "summary"
            )
        is_fair = title and findings is None and _is_fair_heading(title, notes)
        return Section(title if title and is_fair else heading, tuple(statements))


def _is_fair_heading(title: str, notes: Sequence[Note]) -> bool:
    """A heading is not checked like a sentence, so it may only name what the notes speak of."""
    evidence = " ".join(note.passage.with_context for note in notes)
    has_figure = any(character.isdigit() for character in title)
    return len(title) <= 70 and coverage(title, evidence) >= (1 if has_figure else 0.6)
