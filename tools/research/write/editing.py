"""The model changes a checked text as the user asks. Only what it words anew is checked."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from markdown_it import MarkdownIt

from tools.models.messages import Message
from tools.records import report as tree
from tools.records.brief import Brief
from tools.records.events import Notice
from tools.records.pruning import pruned
from tools.records.source import Passage, origin_of
from tools.research import prompts
from tools.research.bank import language_of
from tools.research.draft import NotEdited, Part, numbered, origin_among
from tools.research.models import Job
from tools.research.replies import PlaceReply
from tools.research.write.rechecking import CAVEATS, Before
from tools.research.write.writer import TOKENS_A_WORD, Writer, key_to
from utils.context import clip, estimate_tokens
from utils.text import counted, printable

_TOO_LONG = 1.25  # times the length asked for
_WORDS_A_HEADING, _WORDS_A_PARAGRAPH = 90, 30  # More of either fills a page before its words do.
_TAG = "[caveats]"
_FOR_MORE = " A rewrite does not search. For more, ask “what about X?”, or to expand a section."


@dataclass(frozen=True)
class Editor:
    """Whatever it gives is checked. It raises NotEdited rather than give something worse."""

    writer: Writer
    brief: Brief

    def section(
        self, part: Part, asks: str, report: Sequence[Part], more: Sequence[Passage] = ()
    ) -> Part:
        """A section as changed. It may draw on `more` passages, which are numbered first."""
        # A summary speaks for the whole, and so its editor sees the whole.
        others = [p for p in report if p is not part and part.section.role != "theme"]
        before = Before([part, *others], more, self.writer, asks)
        name = part.section.heading or "the opening"
        closing = f"The section to edit:\n\n{before.shown(part)}\n\nInstruction: {asks}"
        rest = [f"Another section, for reference only:\n{before.shown(p)}" for p in others]
        words = part.words + 80 * len(more) + 150
        text = self._reply(name, prompts.EDIT_SECTION, before, rest, closing, words)
        new = before.checked(text, part.section.role, part.section.heading, self.brief.timely)
        before.refuse_if_poor([new], part.is_backed)
        return new

    def whole(
        self, title: str, report: Sequence[Part], asks: str, words: int, more: Sequence[Passage]
    ) -> tuple[str, list[Part]]:
        """The title and sections of the report in another form, of so many `words` unless 0."""
        before, size = Before(report, more, self.writer, asks), sum(p.words for p in report)
        model = self.writer.models.for_job("write", before.origin)
        most = round(int(model.window // 3 / TOKENS_A_WORD), -1) if model else size
        if (words or size) > most:
            self._tell(f"The model's window has room for about {most:,} words in one reply.")
        words = min(words, most)
        length = f"about {words}" if words else f"as suits the form, and at most {min(size, most)}"
        texts = [
            before.shown(_confirmed(p), f" {_TAG}" * (p.section.role in CAVEATS)) for p in report
        ]
        texts[0] = f"The report:\n\n# {title}\n\n{texts[0]}"
        headings = max(words // _WORDS_A_HEADING, 1)
        closing = f"Instruction: {asks}\nLength in words: {length}."
        if words:
            lines = max(words // _WORDS_A_PARAGRAPH, 2)
            closing += f" There is room for {counted(headings, 'heading')} and {lines} paragraphs."
        if is_longer := words > _TOO_LONG * size:
            closing += f" The report has {size}, so keep all that it says and add what it left out."
        room = int(1.5 * (words or size))
        text = self._reply("the report", prompts.REWRITE, before, texts, closing, room)

        def space(text: str) -> int:
            """Its length in words, a heading too many being worth a paragraph."""
            extra = len(list(_split(text))) - 2 - headings
            return _words_in(text) + _WORDS_A_PARAGRAPH * max(extra, 0)

        if words and space(text) > _TOO_LONG * words:
            closing += " Your last try took too much room, so leave out more, and exceed nothing."
            again = self._reply("the report", prompts.REWRITE, before, texts, closing, room)
            text = min(text, again, key=space)
        elif is_longer and space(text) <= size:
            closing += f" Your last try had only {space(text)} words, and so was no longer."
            again = self._reply("the report", prompts.REWRITE, before, texts, closing, room)
            text = max(text, again, key=space)
        least = max(0.5 * words, (size + 1) * is_longer)
        if words and not least <= (count := space(text)) <= _TOO_LONG * words:
            told = f"The text takes the room of {count:,} words, where {words:,} were wanted."
            self._tell(told + _FOR_MORE * (is_longer and count < words))

        named, *sections = _split(text)
        roles = {part.section.heading: part.section.role for part in report}
        # A text that keeps the summary's heading has kept our layout, and any other has its own.
        is_ours = any(roles.get(heading) == "summary" for heading, _ in sections)
        parts: list[Part] = []
        for tagged, body in sections:
            heading = tagged.removesuffix(_TAG).strip()
            role: tree.Role = roles.get(heading, "theme" if heading else "other")
            role = role if is_ours else "other"
            if tagged != heading or roles.get(heading) in CAVEATS:
                role = role if role in CAVEATS else "caveats"
            timely = self.brief.timely and not any(part.said for part in parts)
            parts.append(before.checked(body, role, before.label(heading), timely))
        before.refuse_if_poor(parts, True)
        return before.label(named[0]) or title, [part for part in parts if part.section.blocks]

    def places(
        self, report: Sequence[Part], passages: Sequence[Passage], asks: str
    ) -> PlaceReply | None:
        """Where a new source's passages belong. None without a usable reply."""
        origin = origin_among(origin_of(passages), *(part.origin for part in report))
        entries = [self.writer.bank.shown(n, passage) for n, passage in enumerate(passages, 1)]

        def prompt(room: int) -> list[Message]:
            texts = numbered(report, room // 2)
            opening = f"{prompts.about(self.brief)}\nThe user asks: {asks}"
            shown = [*texts, "The new source's excerpts:", *entries]
            return prompts.fitted(room, prompts.PLACE, opening, shown, origin=origin)

        job = Job("write", "the new source", "It gets a section of its own", prompt, 400, origin)
        with self.writer.recorder.stage("write", "Placing the source"):
            return self.writer.models.fill(job, PlaceReply) if passages else None

    def _reply(
        self, name: str, system: str, before: Before, texts: Sequence[str], closing: str, words: int
    ) -> str:
        bank, origin = self.writer.bank, before.origin
        about = prompts.about(self.brief, self.writer.today)
        closing += f"\n{prompts.DISCREET}" * (origin == "local")
        if before.passages:
            closing += f"\nWrite in {language_of(before.passages)}: any translation is made later."

        def prompt(room: int) -> list[Message]:
            key = clip(key_to(before.passages, bank), room // 8)
            spare = room - sum(map(estimate_tokens, (system, about, closing, key))) - 100
            shown = list(texts)
            if sum(map(estimate_tokens, texts)) > spare:  # Every section gets its say.
                shown = [clip(text, max(spare // len(texts), 40)) for text in texts]
                if system == prompts.REWRITE:
                    reason = "Only the start of each section fitted the model's window."
                    self.writer.recorder.fail("write", name, reason)
            spare -= sum(estimate_tokens(text) + 4 for text in shown)
            entries = [*shown, key, *before.evidence(spare, system == prompts.REWRITE)]
            messages = prompts.fitted(room, system, about, entries, closing, origin)
            if closing not in messages[-1].content:  # What it did not see would be lost.
                raise NotEdited(f"“{name}” is too long to edit in the model's window.")
            return messages

        job = Job("write", name, "Nothing was changed", prompt, int(TOKENS_A_WORD * words), origin)
        with self.writer.recorder.stage("write", f"Editing “{name}”"):
            reply = self.writer.models.write(replace(job, cap=job.cap + 300))
        if reply is None or reply.cut_short:
            raise NotEdited(f"The model's reply for “{name}” was missing or cut short.")
        text = printable(reply.content).strip()
        return re.sub(r"(?s)^```(?:markdown|md)\n(.*)\n```$", r"\1", text)

    def _tell(self, text: str) -> None:
        self.writer.recorder.emit(Notice(text))


def _confirmed(part: Part) -> Part:
    """A new text is not built on sentences that no passage was found for."""

    def is_doubted(span: tree.Span) -> bool:
        return isinstance(span, tree.Sentence) and not part.claims[span.claim].citations

    return replace(part, section=pruned(part.section, is_doubted))


def _words_in(markdown: str) -> int:
    return sum(any(map(str.isalpha, word)) and word[0] != "[" for word in markdown.split())


def _split(markdown: str) -> Iterator[tuple[str, str]]:
    """The title, and then each section's heading and text. What precedes them has no heading."""
    lines, tokens = markdown.split("\n"), MarkdownIt().disable("lheading").parse(markdown)
    found = [
        (token.map[0], token.tag, tokens[place + 1].content.strip("* "))
        for place, token in enumerate(tokens)
        if token.type == "heading_open" and token.map and not token.level
    ]
    has_title = bool(found) and found[0][:2] == (0, "h1")
    yield found.pop(0)[2] if has_title else "", ""
    top = min((tag for _, tag, _ in found), default="")
    starts = [
        (has_title - 1, ""),
        *((n, text) for n, tag, text in found if tag == top or _TAG in text),
    ]
    for (start, heading), (end, _) in zip(starts, [*starts[1:], (len(lines), "")], strict=True):
        yield heading, "\n".join(lines[start + 1 : end])
