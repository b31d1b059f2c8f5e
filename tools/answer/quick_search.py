"""The evidence of a chat turn, recalled or searched for, and the check of the answer."""

import re
from itertools import zip_longest

from tools.answer.answer import Answer, answer_of
from tools.answer.at_hand import AtHand
from tools.answer.form import SAY_SO, SEARCH, citing_passages, in_turn, rule, title_and_rest
from tools.answer.paper_list import describe, find_papers, paper_list
from tools.definitions import AcademicArgs, PubmedArgs, SearchArgs, parse_arguments
from tools.evidence.checker.check import Checker
from tools.evidence.rank import RELEVANT, STRONG, Ranked
from tools.local_files import PROVIDER
from tools.parts import Parts
from tools.records import report as tree
from tools.records.brief import Brief
from tools.records.claim import Claim
from tools.records.events import AnswerReady
from tools.records.file_names import listed
from tools.records.log import Removal, ResearchLog, Search, WebState
from tools.records.source import Origin, Passage, Source
from tools.research.draft import Part, origin_among
from tools.research.extract.answer import answers
from tools.research.extract.by_words import plain_brief
from tools.research.extract.choice import on_topic, own_findings
from tools.research.extract.dating import may_change
from tools.research.extract.digest import quoting
from tools.research.extract.phrases import leads
from tools.research.gather.collect import Collector, Reach, why_nothing_was_read
from tools.research.gather.stopping import pending
from tools.research.gather.supply import own_subject
from tools.research.journal import Journal
from tools.research.plan.own_work import ask_subject, comparing, own_work_in, subject_in
from tools.research.prompts import COMPARING
from tools.research.report.limitations import failure_lines, since_unproven
from tools.research.report.notice import UNNAMED, notice
from tools.research.steps.desk import Desk
from tools.research.write.verify import tells_of_a_gap
from tools.search.papers.identifiers import is_address
from tools.search.papers.literature import abstract_document
from tools.search.private.details import details_in, for_ranking
from tools.search.query import Scope
from utils.context import estimate_tokens, fitting
from utils.control import Control
from utils.errors import ReadError
from utils.text import escape_markdown
from utils.urls import canonical_url
from utils.words import coverage, keywords

_SHOWN, _KEPT = 6, 12  # passages of each search
_MOST_SOURCES = 100
_QUOTED = "The model's answer could not be confirmed. These are only the nearest passages."
_CHANGED = "Changed since it was cited, and read as it is now: {}."


class QuickSearch:
    """The searches of one chat turn. They share their sources, and end in one answer.

    A source that is `at_hand` keeps its number. `has_failed` tells of the latest search, and
    `is_answered` whether what was recalled bears plainly on the question.
    """

    def __init__(
        self,
        parts: Parts,
        question: str,
        scope: Scope,
        control: Control,
        at_hand: AtHand | None = None,
    ) -> None:
        parts.warm_up()
        self._at_hand = at_hand = at_hand or AtHand()
        self._journal = Journal(parts, ResearchLog(id="", topic=question, timestamp=""), None)
        self._desk = Desk.of(parts, self._journal, control, parts.model)
        self.library = self._desk.bank.library = at_hand.library
        self._collector = Collector(parts, self._desk.bank, self._journal, scope, control)
        self._collector.pass_over(at_hand.dropped)
        self._asked = self._brief = plain_brief(question, parts.profiles, None)
        self._scope = scope
        self._held = details_in(question) if parts.use_web and not scope.send_private else ()
        self._found: dict[Passage, Ranked] = {}
        self._searches: list[Search] = []
        self._web: list[WebState] = []
        self._problem = self._in_vain = ""  # The second if the latest search found nothing.
        self._numbers = {source.url: source.n for source in at_hand.sources}
        self._recalled: list[Source] = []
        self._said: list[Claim] = []
        self._is_open = False
        self._subject: str | None = None  # Of the user's own work, once that is settled.
        self._given: list[Passage] = []  # What the model may cite, beside what was found.
        self.has_failed = self.is_answered = False

    @property
    def passages(self) -> list[Passage]:
        """The best passages of each search so far."""
        return list(self._found)

    @property
    def origin(self) -> Origin:
        """The origin of what the model is given to read, and of its answer."""
        report = self._at_hand.report if self._is_open else None  # It may have dropped a file.
        return origin_among(*(each.origin for each in (*self.library.sources, report) if each))

    def recall(self, question: str, budget: int) -> str:
        """Open the conversation's evidence. Returns what the model should read of it."""
        self._look_for(question)
        best, is_named = self._open(may_fetch=True)
        level = RELEVANT / 2 if is_named else RELEVANT
        self._found |= {ranked.passage: ranked for ranked in best[:_KEPT] if ranked.score >= level}
        self.is_answered = is_named or any(ranked.score >= STRONG for ranked in best)
        self._problem = "No answer to that could be confirmed in what this conversation has read."
        if is_named and not best:
            self._problem = "That source was dropped from the report, or has no text to read."
        return self._shown([], SEARCH, budget, best)

    def search(self, args: SearchArgs, budget: int) -> str:
        """Search and read. Returns what the model should read, within `budget` tokens."""
        with self._journal.stage("search", "Searching and reading"):
            if re.match(r"(?i)file:/", args.query):  # A path is private, and no search words.
                self._problem = "A file is not read by its address. Add it to your files first."
                found = []
            elif is_address(args.query):
                found = self._read_directly(args.query)
            else:
                found = self._search_the_web(args)
        return self._for_model(found, budget)

    def search_papers(self, args: AcademicArgs | PubmedArgs, budget: int) -> str:
        """Show the user a list of papers. Returns what the model should read of them."""
        desk, journal = self._desk, self._journal
        if desk.parts.files.in_use and own_work_in(self._asked.question):  # A list has one side.
            return self.search(parse_arguments(SearchArgs, {"query": args.query}), budget)
        with journal.stage("search", "Searching the literature"):
            results = find_papers(desk.parts, args, self._scope, desk.control)
            journal.fail_all(results.failures)
        journal.tell_held_back(self._held + results.held)
        if not results.hits:
            reasons = " ".join(failure.reason for failure in results.failures)
            opening = "The search found no paper." if results.answered else "The search failed."
            self._problem = f"{opening} {reasons}".strip()
            return self._problem
        journal.emit(AnswerReady(paper_list(results.sent or args.query, results)))
        with journal.stage("rank", "Reading the abstracts"):
            self._collector.wait_for_embedder()
            self._look_for(keywords(args.query, 25) or args.query)
            intake = self._collector.intake(self._brief, 1)
            for hit in (h for h in results.hits if h.info.url not in self._at_hand.dropped):
                intake.take(abstract_document(hit), hit.provider, announce=False)
            found = self._best()
        self._problem = "No usable abstract of these papers answers the question."
        titles = fitting([f"{h.info.title} ({describe(h)})" for h in results.hits], budget // 3)
        papers = "\n".join(["The user has been shown these papers:", *titles])
        return f"{papers}\n\n{self._for_model(found, budget - estimate_tokens(papers))}"

    def answer(self, text: str, cut_short: bool = False) -> Answer:
        """The model's text, checked and cited. Without any, the best sentences, quoted."""
        desk, at_hand, part, removed = self._desk, self._at_hand, None, []
        given, asked = list(dict.fromkeys([*self._found, *self._given])), self._asked.question
        title, text = title_and_rest(text, given, asked)
        # "Put that in a table" is about what was said before it.
        title = title or (not self._searches and at_hand.subject) or asked
        if text.strip() and given:
            text = citing_passages(text, [self._number(passage) for passage in given])
            writer = desk.writer(asked)
            timely = may_change(self._asked) and bool(self._searches or not self._said)
            part = writer.checked(
                "", text, cut_short, given, self.origin, (), timely, self._said, at_hand.limitations
            )
            removed = list(part.removed)
        is_refused = part is not None and not (part.is_backed or tells_of_a_gap(part))
        if part is None or is_refused:
            with self._journal.stage("check", "Choosing what to quote"):
                theirs = [r for r in self._found.values() if not desk.bank.is_own(r.passage.url)]
                picks = answers(self._brief, theirs, desk.bank)
                ours = [pick.note for pick in own_findings(self._brief, desk.bank)[:2]]
            notes = [p.note for p in picks[:2] if p is picks[0] or p.directness >= RELEVANT]
            part = quoting("summary", "", [ours, notes], desk.bank, self._brief)
            if not part.is_backed:
                return Answer(escape_markdown(self._problem or "Nothing quotable was found."))
        why = _QUOTED if is_refused else self._in_vain
        for source in self.library.sources:
            source.genre = desk.bank.genre(source.url)
        # A source that was only recalled keeps the record that the conversation has of it.
        read = [source for source in self.library.sources if source not in self._recalled]
        return answer_of(
            self._asked.but(question=title),
            part,
            self.library.sources,
            at_hand.sources,
            {source.url for source in read},
            lambda cited: self._remarks(part, cited, removed, read, why),
        )

    def _open(self, may_fetch: bool) -> tuple[list[Ranked], bool]:
        """Take in what is at hand: its best passages, and whether the user named their sources."""
        at_hand, bank = self._at_hand, self._desk.bank
        read = set(self.library.entries) if not may_fetch else set()
        with self._journal.stage("rank", "Reading this conversation's sources"):
            self._collector.wait_for_embedder()
            self._said, self._is_open = at_hand.take_in(self._desk, may_fetch), True
            for document in at_hand.files.new:
                self._collector.intake(self._brief, 1).take(document, PROVIDER)
            best, is_named = at_hand.best(self._brief.main.text, self._asked.question, bank)
        known = {source.url for source in at_hand.sources} - read - at_hand.files.changed
        self._recalled = [source for source in self.library.sources if source.url in known]
        behind = bank.behind(c for claim in self._said for c in claim.citations)
        self._given += [*(ranked.passage for ranked in best[:_KEPT]), *behind.values()]
        return best, is_named

    def _for_model(self, found: list[Ranked], budget: int) -> str:
        """Keep the passages for the answer, and give the best under their numbers."""
        self._journal.note_missing_models()
        self._found |= {ranked.passage: ranked for ranked in found}
        self._in_vain = "" if found else self._problem
        joins = self._at_hand.joins_a_search and not self._is_open
        near = self._open(may_fetch=False)[0][: _SHOWN // 2] if joins else None
        if not (found or joins):  # Without a budget, it is no model that reads this.
            return f"{self._problem} {SAY_SO}" if budget else self._problem
        return self._shown(found, f"{self._in_vain} {SAY_SO}".strip(), budget, near)

    def _shown(
        self, found: list[Ranked], lacking: str, budget: int, near: list[Ranked] | None
    ) -> str:
        """The rule and the passages. Those that are `near` at hand come with the report."""
        report, desk = self._at_hand.report if self._is_open else None, self._desk
        opening = rule(report, desk.today, lacking)
        opening += f"\n- {COMPARING.format(desk.bank.own)}" * bool(desk.bank.own)
        if near is not None:
            room = (budget - estimate_tokens(opening)) * (1 if found else 2) // 3
            opening += f"\n\n{self._at_hand.overview(room)}"
        passages = in_turn(found, near or [], _KEPT if desk.bank.own else _SHOWN)
        entries = [f"{desk.bank.shown(self._number(p), p)}\n({p.url})" for p in passages]
        return "\n\n".join([opening, *fitting(entries, budget - estimate_tokens(opening))])

    def _number(self, passage: Passage) -> int:
        """What the model cites a passage's source as. A new one may get another in the answer."""
        return self._numbers.setdefault(passage.url, max(self._numbers.values(), default=0) + 1)

    def _remarks(
        self, part: Part, cited: list[Source], removed: list[Removal], read: list[Source], why: str
    ) -> tree.Line:
        retracted = (source.title for source in read if source.retracted)
        own = " ".join(claim.text for claim in part.said if not claim.quoted)
        failures = [failure for failure in self._journal.log.failures if failure.stage == "rank"]
        lines = (span for line in failure_lines(failures) for span in (*line, tree.Text(text=" ")))
        concerned = cited if self._searches else self.library.sources
        changed = self._at_hand.files.changed & {source.url for source in concerned}
        remarks = [
            why,
            _CHANGED.format(listed(changed)) if changed else "",
            UNNAMED.format(self._brief.own) * (self._subject == "" and self._desk.parts.use_web),
            "" if (impaired := notice(self._web, ())) in why else impaired,
            "This rests on only one source." if len(cited) == 1 else "",
            since_unproven(self._scope, cited),
            f"Removed or reworded: {len(removed)} of the model's sentences." if removed else "",
            *(f"Retracted, and not used: “{title}”." for title in retracted),
            Checker(self._desk.parts.small).limits(own) if own else "",
            "".join(span.text for span in lines if isinstance(span, tree.Text)).strip(),
        ]
        return (tree.Text(text=" ".join(filter(None, remarks)), style="italic"),)

    def _look_for(self, query: str) -> Brief:
        brief = plain_brief(query, self._desk.parts.profiles, self._asked.profile)
        may_be_found = self._desk.parts.files.in_use or self._scope.send_private
        brief = for_ranking(brief, self._scope.private, may_be_found)
        # A model's search words seldom keep the tense of the question.
        timely = brief.timely or may_change(self._asked)
        self._brief = brief.but(sub_questions=(brief.main,), timely=timely)
        return self._brief

    def _with_own_work(self, query: str) -> Brief:
        """The Brief for a query, with both sides if the user sets their work against others'."""
        parts, control, asked = self._desk.parts, self._desk.control, self._asked.question
        own = self._desk.bank.own = own_work_in(asked) * parts.files.in_use
        if not own:
            return self._look_for(query)
        # The model may have the subject from an earlier message, or may have guessed.
        is_typed = coverage(subject_in(query), " ".join([asked, *self._at_hand.typed])) >= 0.5
        subject = subject_in(query if is_typed else asked) or self._subject
        if subject is None and parts.use_web:
            offer = own_subject(parts, self._asked.but(own=own), control)
            subject = ask_subject(own, offer, control).answer
        self._subject = subject or ""
        self._brief = comparing(self._look_for(subject or asked), own, bool(subject))
        return self._brief

    def _best(self) -> list[Ranked]:
        bank, brief = self._desk.bank, self._brief
        ours = {p.note.passage: Ranked(p.note.passage, p.score) for p in own_findings(brief, bank)}
        theirs = on_topic(brief, bank)[:_KEPT] if bank.answers(brief) else []
        pairs = zip_longest([*ours.values()][:_SHOWN], theirs)
        return [ranked for pair in pairs for ranked in pair if ranked]

    def _search_the_web(self, args: SearchArgs) -> list[Ranked]:
        parts, brief = self._desk.parts, self._with_own_work(args.query)
        self._journal.tell_held_back(self._held)
        threshold = args.similarity_threshold
        reach = Reach(
            pages=args.max_fetch_pages,
            results=args.max_search_results or parts.config.search.max_search_results,
            threshold=parts.config.search.auto_fetch_threshold if threshold is None else threshold,
            seconds=parts.config.deep_research.timeout_per_iteration,
            max_sources=_MOST_SOURCES,
            engines=tuple(args.searxng_engines or ()),
            fetch=args.auto_fetch,
        )
        asked: list[str] = []
        had = sum(not source.is_snippet for source in self._recalled)
        for _ in range(args.iterations):
            if asked:
                brief = brief.adding(*leads(brief, self._desk.bank, not parts.use_web, 1))
            queries = pending(brief, asked, 1)
            asked += [query.text for query in queries]
            haul = self._collector.collect(brief, queries, reach)
            self._searches += haul.searches
            self._web += haul.web
        self._brief = brief
        failed = why_nothing_was_read(self._searches, self._web, self._journal.log.failures)
        found = self._best()
        self.has_failed = bool(failed and not (found or self.library.pages_read > had))
        nothing = f"The search found nothing relevant. {notice(self._web, ())}".strip()
        self._problem = f"The search failed. {failed}" if self.has_failed else nothing
        return found

    def _read_directly(self, url: str) -> list[Ranked]:
        if canonical_url(url) in map(canonical_url, self._at_hand.dropped):
            self._problem = f"{url} was dropped from the report. Undo that edit to use it again."
            return []
        try:
            source = self._collector.read(self._asked, url)
        except ReadError as error:
            self._problem = f"Reading {url} failed: {error}"
            return []
        fault = "has been retracted, so it is not used" if source.retracted else "holds no text"
        self._problem = f"{url} {fault}."
        asked = re.sub(rf"(?i)\S+://\S+|{re.escape(url)}", " ", self._asked.question).strip(" .?")
        ranked = self._desk.bank.ranked(self._look_for(asked or source.title).main)
        scores = {r.passage: r.score for r in ranked if r.passage.url == source.url}
        # "Summarise this page" matches nothing, and is best served by the page's opening.
        for place, passage in enumerate(self.library.entries[source.url].passages[:_SHOWN]):
            scores[passage] = max(RELEVANT - 0.01 * place, scores.get(passage, 0))
        return sorted((Ranked(*pair) for pair in scores.items()), key=lambda r: -r.score)[:_KEPT]
