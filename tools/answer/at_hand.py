"""A conversation's report and evidence, as the model reads them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from tools.answer.own_files import OwnFiles
from tools.evidence.library import Library
from tools.evidence.rank import Ranked
from tools.records.cited import cited_by, renumbered
from tools.records.claim import Claim
from tools.records.log import ResearchLog
from tools.records.markdown import Markdown
from tools.records.report import Text, spans_in
from tools.records.source import Block, Document, Source, SourceInfo
from tools.records.wording import imprint_of, labels_of
from tools.research.bank import Bank
from tools.research.gather.intake import passages_of
from tools.research.gather.restore import restore
from tools.research.steps.desk import Desk
from utils.context import clip, estimate_tokens, fitting
from utils.text import shorten
from utils.words import coverage

_RANKED = 16
_CHANGED = "has changed. What the report or this chat says of it is out of date: use its passages."
_UNCONFIRMED = """The mark “not confirmed” means that a model wrote this, and Footnote's check \
found no passage that plainly says so. It may be right or wrong."""


@dataclass(frozen=True)
class AtHand:
    """What a conversation has read, and its `claims` that cite it. `dropped` are addresses.

    `library` may hold some of the texts already, from an earlier turn. `subject` is what a message
    that does not stand alone is about, and `typed` all that the user has said.
    """

    sources: Sequence[Source] = ()
    claims: Sequence[Claim] = ()
    report: ResearchLog | None = None
    dropped: frozenset[str] = frozenset()
    library: Library = field(default_factory=Library)
    subject: str = ""
    joins_a_search: bool = False
    typed: Sequence[str] = ()
    files: OwnFiles = field(default_factory=OwnFiles)

    @property
    def usable(self) -> list[Source]:
        """The sources that may be evidence, the cited ones first."""
        cited, unfit = cited_by(self.claims, self.sources), self.dropped | self.files.gone
        kept = (source for source in self.sources if source.url not in unfit)
        return sorted(kept, key=lambda source: source not in cited)

    @property
    def limitations(self) -> str:
        """What the report says of its own evidence."""
        log = self.report
        sections = log.tree.having("limitations", "caveats") if log and log.tree else ()
        spans = spans_in(block for section in sections for block in section.blocks)
        return "\n".join([*(span.text for span in spans if isinstance(span, Text)), *self._legend])

    @property
    def _legend(self) -> list[str]:
        claims = self.report.claims if self.report else ()
        return [_UNCONFIRMED] * any(claim.verdict == "unconfirmed" for claim in claims)

    def take_in(self, desk: Desk, may_fetch: bool) -> list[Claim]:
        """Fill the bank, and return the claims under its numbers.

        Where a page is not to be had any more, what was quoted from it stands in. A file is taken
        as it is now, and a claim goes if a file no longer has its quote.
        """
        library, parts = desk.bank.library, desk.parts
        for source in self.usable:
            if (text := self.files.texts.get(source.url)) and source.url not in library.entries:
                document = Document(SourceInfo.model_validate(source.model_dump()), text.blocks)
                library.add(document, passages_of(parts, document), source.provider)
        missing = [source for source in self.usable if source.url not in library.entries]
        held = [
            s for s in missing if may_fetch or parts.memory.document_with(s.content_hash, s.url)
        ]
        restore(held, library, parts, desk.journal, desk.control, index=False)
        for source in missing:
            entry = library.entries.get(source.url)
            cited = (c for claim in self.claims for c in claim.citations if c.source == source.n)
            quotes = tuple(dict.fromkeys(Block(c.quote, page=c.page, place=c.place) for c in cited))
            if quotes and not (entry and (entry.passages or entry.source.retracted)):
                document = Document(SourceInfo.model_validate(source.model_dump()), quotes)
                library.add(document, passages_of(parts, document), source.provider)
        if self.report and self.report.weighing:
            desk.bank.weighing = self.report.weighing
        claims = renumbered(self.claims, self.sources, library.sources)
        changed = {source.n for source in library.sources if source.url in self.files.changed}
        held_up = desk.bank.behind(c for k in claims for c in k.citations if c.source in changed)
        return [
            claim
            for claim in claims
            if claim.citations
            and all((c.source, c.quote) in held_up for c in claim.citations if c.source in changed)
        ]

    def best(self, question: str, asked: str, bank: Bank) -> tuple[list[Ranked], bool]:
        """The passages for a question, and whether they are of sources that the user named."""
        library, named = bank.library, numbers_named(asked)
        if named.isdisjoint(source.n for source in self.sources):
            return bank.ranker.search(question, library, _RANKED), False
        entries = (library.entries.get(source.url) for source in self.usable if source.n in named)
        pages = (entry.passages for entry in entries if entry)
        likely = (sorted(page, key=lambda p: -coverage(question, p.text)) for page in pages)
        pool = [passage for page in likely for passage in page[:_RANKED]]
        return bank.ranker.rank(question, pool, library), True

    def overview(self, budget: int) -> str:
        """The report, and a line for each source with whose it is and of what kind."""
        lines = (
            f"- [{s.n}] {shorten(s.title, 80)} ({imprint_of(s)}){labels_of(s)}" for s in self.usable
        )
        news = dict.fromkeys(self.files.changed, _CHANGED)
        news |= dict.fromkeys(self.files.gone, "cannot be read now, so say nothing from it.")
        news |= dict.fromkeys(self.dropped, "was dropped by the user.")
        told = (f"- [{s.n}] {news[s.url]}" for s in self.sources if s.url in news)
        listed = "\n".join([*self._legend, "Sources:", *fitting([*told, *lines], budget // 4)])
        room = budget - estimate_tokens(listed)
        return f"{_report_within(self.report, room) if self.report else ''}\n\n{listed}".strip()


def _report_within(log: ResearchLog, budget: int) -> str:
    """A report with its marks, ratings and disputes. The longest sections are cut to fit."""
    markdown = Markdown(log.claims, log.sources)
    sections = (s for s in (log.tree.sections if log.tree else ()) if s.blocks)
    texts = [markdown.section(s) for s in sections if s.role not in ("references", "methods")]
    by_size = sorted(range(len(texts)), key=lambda place: len(texts[place]))
    for done, place in enumerate(by_size):
        texts[place] = clip(texts[place], budget // (len(texts) - done) - 4)
        budget -= estimate_tokens(texts[place]) + 4
    return "\n\n".join(filter(None, texts))


def numbers_named(question: str) -> set[int]:
    """The sources that a question names by their numbers."""
    lists = re.findall(r"(?i)(?:\b(?:source|reference)s? |\[)(\d+(?:(?:, | and )\d+)*)", question)
    return {int(number) for number in re.findall(r"\b\d{1,3}\b", " ".join(lists))}
