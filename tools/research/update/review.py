"""An update, whole: read again, search again, judge each sentence, and add what is new."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from tools.evidence.notes import Note
from tools.evidence.quality import gives_orders
from tools.records import report as tree
from tools.records.brief import Brief
from tools.records.claim import Claim
from tools.records.log import Change, Failure, Removal, ResearchLog
from tools.records.private import FORGOTTEN
from tools.records.retraction import as_retracted
from tools.records.source import Document, Passage, Source, SourceInfo
from tools.research.draft import Part
from tools.research.follow_up.dropping import recast, take_out
from tools.research.follow_up.sources import heading_for, unsaid, work_in
from tools.research.follow_up.version import Version
from tools.research.gather.collect import Collector
from tools.research.gather.intake import passages_of
from tools.research.settings import RunSettings
from tools.research.steps.desk import Desk
from tools.research.update.account import Account
from tools.research.update.news import Past, Searched, news_in, search_again
from tools.research.update.reread import Rereading, reread
from tools.research.update.standing import Judge, Loss
from tools.research.update.wording import Wording
from tools.search.private.details import details_of
from tools.search.query import Query
from utils.cache import past_caches
from utils.language import detect_language

GONE = "It is no longer there, and is cited as it was last read."


class Review:
    """Makes the desk's log the version after `earlier`: `look`, and then `judge`."""

    def __init__(
        self,
        desk: Desk,
        settings: RunSettings,
        brief: Brief,
        earlier: ResearchLog,
        old: tree.Report,
    ) -> None:
        shown = tuple(section for section in old.sections if section.role != "changes")
        self._report = old.model_copy(update={"sections": shown})
        self._earlier = earlier.model_copy(update={"tree": self._report})
        self._settings = settings
        self.read, self.searched = Rereading(), Searched()
        asked = dict.fromkeys(desk.journal.log.queries)
        self.queries = [query for query in asked if query != FORGOTTEN and brief.is_sent(query)]
        self.kept: list[tuple[Document, list[Passage]]] = []  # For memory, if a version is saved.
        self._desk, self._log, self._brief = desk, desk.journal.log, brief
        self._old: dict[int, Document] = {}
        self._altered: dict[int, Wording] = {}

    def look(self, past: Past) -> None:
        """Ask the sites, the scholarly services and the search engines, and no cache."""
        desk, log, parts, settings = self._desk, self._log, self._desk.parts, self._settings
        for source in (source for source in log.sources if not source.is_snippet):
            copy = parts.memory.document_with(source.content_hash, source.url)
            if copy and not copy.by_older_reader:  # Whose text differs though the page does not.
                self._old[source.n] = copy.document
        quotes: dict[int, list[str]] = defaultdict(list)
        for part in (Part(section, log.claims) for section in self._report.sections):
            for citation in (citation for claim in part.said for citation in claim.citations):
                quotes[citation.source].append(citation.quote)
            spans = tree.spans_in(part.section.blocks)
            quotes |= {s.source: quotes[s.source] for s in spans if isinstance(s, tree.Cite)}
        collector = Collector(parts, desk.bank, desk.journal, settings.scope, desk.control)
        intake = collector.intake(self._brief, len(log.rounds))
        scope = replace(settings.scope, private=details_of(self._brief))
        limit, seconds = parts.config.search.max_search_results, settings.round_seconds / 2
        queries = [
            Query(text, limit, (), scope, detect_language(text), place=place, seconds=seconds)
            for place, text in enumerate(self.queries)
        ]
        with past_caches():
            with desk.journal.stage("read", "Reading the cited sources again"):
                self.read = reread(quotes, log.sources, self._old, intake, desk.control)
            with desk.journal.stage("search", "Searching for what is new"):
                most = settings.max_sources
                self.searched = search_again(queries, past, intake, most, desk.control)

    def judge(self) -> Account | None:
        """Enter what has changed. If every text is as it was, no model is so much as loaded."""
        desk, log, read = self._desk, self._log, self.read
        lost = {
            n: Failure(stage="recall", target=log.sources[n - 1].url, reason=GONE)
            for n in sorted({*read.gone, *read.texts})
        }
        gone = [n for n in lost if n in read.gone and lost[n] not in log.failures]  # Told once.
        fresh = read.texts.items()
        altered = [n for n, text in fresh if text.content_hash != log.sources[n - 1].content_hash]
        if not (altered or read.retracted or self.searched.new or gone):
            return None
        with desk.journal.stage("check", "Comparing the report with its sources"):
            self._stock(altered)
            version = Version(desk, self._settings, self._brief, self._earlier, self._report)
            account = Account(version)
            log.failures = [failure for failure in log.failures if failure not in lost.values()]
            log.failures += (lost[n] for n in sorted(read.gone))
            for n in gone:
                account.tell(self._change("gone", n))
            for n in sorted(read.retracted):
                had = dict.fromkeys(claim.text for claim in version.said)
                take_out(version, [log.sources[n - 1]])
                left = {claim.text for claim in version.said}
                account.tell(
                    self._change("retracted", n, " ".join(t for t in had if t not in left))
                )
            self._mend(account)
            news = self._news(version.said)
        for source, notes in news:
            self._add(account, source, notes)
        return account if log.changes else None

    def _change(
        self, kind: Literal["new", "changed", "retracted", "gone"], n: int, was: str = ""
    ) -> Change:
        return Change(kind=kind, source=n, url=self._log.sources[n - 1].url, was=was)

    def _stock(self, altered: Sequence[int]) -> None:
        """Only what was read today is evidence. Every other source just holds its number."""
        desk, library = self._desk, self._desk.bank.library
        for source in self._log.sources:
            text = self.read.texts.get(source.n)
            info = SourceInfo.model_validate(source.model_dump())
            document = Document(info, text.blocks if text else ())
            library.add(document, passages := passages_of(desk.parts, document), source.provider)
            if text and source.n in altered:
                old = self._old.get(source.n)
                self._altered[source.n] = self._wording(passages, old.text if old else None)
                self.kept.append((replace(text, info=info), passages))
        for source in self._log.sources:
            library.entries[source.url].source = self._as_it_is(source)
        self._log.sources = library.sources

    def _as_it_is(self, source: Source) -> Source:
        read, day = self.read, self._earlier.timestamp[:10]
        if source.n in read.retracted:
            return Source.model_validate(as_retracted(source).model_dump())
        if source.n in read.gone or source.n in read.unchecked:
            return source.model_copy(update={"read_on": source.read_on or day})
        if (text := read.texts.get(source.n)) and not source.is_snippet:
            dated = {"year": text.info.year, "date": text.info.date} if text.info.date else {}
            now = {"content_hash": text.content_hash, **dated} if source.n in self._altered else {}
            return source.model_copy(update={"read_on": None, **now})
        return source

    def _mend(self, account: Account) -> None:
        """Put what the sources say now in the place of what they no longer do."""
        version, log = account.version, self._log
        judge = Judge(version.editor.writer.verifier, self.read.texts, self._altered)
        recast(version, judge.taken_apart)
        claims, heirs = version.said, dict[int, list[Claim]]()
        lost: dict[Loss, list[tuple[Claim, bool, list[Claim]]]] = defaultdict(list)
        for claim, standing in zip(claims, judge.standings(claims, log.origin), strict=True):
            now = standing.heirs
            heirs[id(claim)] = [standing.left, *now] if standing.left else [*now]
            for loss in standing.losses:
                own = [c for c in now if loss.source in (each.source for each in c.citations)]
                said = (own[:1] or [judge.quoted(loss.instead)]) if loss.instead else []
                lost[loss].append((claim, bool(standing.left), said))
            if not standing.left:
                log.removed.append(Removal(text=claim.text, reason="its source no longer backs it"))
        recast(version, lambda claim: heirs[id(claim)])
        for loss, fallen in lost.items():
            claim, is_kept, now = min(fallen, key=lambda f: (f[1], f[0].verdict != "supported"))
            account.tell(self._change("changed", loss.source, claim.text), now, is_kept)

    def _add(self, account: Account, source: Source, notes: Sequence[Note]) -> None:
        """Work news in as a source that the user adds. Failing that, it is quoted."""
        version, had = account.version, account.version.said
        if source.n in self._altered:  # The rest of its passages is no news.
            passages = [replace(note.passage, text=note.text) for note in notes]
        else:
            best = (each.passage for each in unsaid(version, source))
            passages = list(dict.fromkeys([*(note.passage for note in notes), *best]))
        work_in(version, source, passages, "Take in what is new.")
        if all(claim in had or not claim.citations for claim in version.said):
            line = tree.spaced(tree.Sentence(claim=n) for n in range(len(notes)))
            blocks, claims = [tree.Paragraph(line=line)], [*map(self._desk.bank.quoted, notes)]
            version.add(Part.of("theme", heading_for(source), blocks, claims, source.origin))
        account.tell(self._change("new", source.n), [c for c in version.said if c not in had])

    def _news(self, claims: Sequence[Claim]) -> list[tuple[Source, list[Note]]]:
        """What answers the question, and is neither in the report nor in anything read for it."""
        desk, library = self._desk, self._desk.bank.library
        old = {n: passages_of(desk.parts, document) for n, document in self._old.items()}
        said = [text for c in claims for text in (c.text, *(each.quote for each in c.citations))]
        known = [Passage("", "", text) for text in dict.fromkeys(said)]
        known += [passage for passages in old.values() for passage in passages]
        known += [p for e in library.entries.values() if e.source.n not in old for p in e.passages]
        notes: list[Note] = []

        def look_through(
            passages: Sequence[Passage], before: str, *editions: Wording
        ) -> list[Note]:
            told = [Passage("", "", note.text) for note in notes]
            texts = (*editions, everything, self._wording(told, None))

            def is_known(statement: str) -> bool:
                desk.control.check()
                return any(text.has(statement, self._brief.question) for text in texts)

            found = news_in(passages, before, self._brief, desk.bank.ranker, is_known)
            notes.extend(found)
            return found

        everything = self._wording(known, None)
        for n in (n for n in self._altered if n in old):
            passages = library.entries[self._log.sources[n - 1].url].passages
            look_through(
                passages, self._old[n].text, self._wording(old[n], self.read.texts[n].text)
            )
        for document, provider in self.searched.new:
            passages = passages_of(desk.parts, document)
            if look_through([p for p in passages if not gives_orders(p.with_context)], ""):
                source = library.add(document, passages, provider)
                self._log.sources[source.n - 1 : source.n] = [source]  # A chat may have read it.
                self.kept.append((document, passages))
        urls = dict.fromkeys(note.passage.url for note in notes)
        return [(library.source(u), [n for n in notes if n.passage.url == u]) for u in urls]

    def _wording(self, passages: Sequence[Passage], other: str | None) -> Wording:
        return Wording(passages, other, self._desk.parts.small)
