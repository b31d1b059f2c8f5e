"""The evidence of a run: all passages that were read, ranked for each sub-question."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import permutations, zip_longest
from statistics import mode

from tools.evidence.checker.check import Support
from tools.evidence.library import Library
from tools.evidence.notes import Note, as_prose
from tools.evidence.own_work import is_own, subject_of_files
from tools.evidence.rank import RELEVANT, STRONG, Ranked, Ranker
from tools.evidence.standing import genre_on_record
from tools.models.small import SmallModels
from tools.records.brief import Brief, SubQuestion
from tools.records.claim import Citation, Claim
from tools.records.source import SNIPPET, Genre, Passage
from tools.records.weighing import Dispute, Side, Weighing
from tools.records.wording import citation_of, imprint_of
from utils.context import fitting
from utils.language import detect_language, language_name
from utils.sentences import split_sentences
from utils.text import shorten
from utils.words import coverage, terms

# The cross-encoder is hard on a passage that adds to an answer without being one.
_WORTH_A_LOOK = RELEVANT / 2
_RANKED, _RANKED_FOR_THE_WHOLE, _RANKED_OF_OWN = 14, 24, 40
_ALIKE, _AKIN = 0.55, 0.3
_SAME_POINT = 0.5  # The share of a side's words that a sentence on that side has.
_OPENING = 6  # passages
_OWN_TOKENS = 2000  # Of the user's own work, so much is shown whole.


class Bank:
    """A library with its rankings. Those follow the library as it grows.

    `weighing` is what the model made of it, once it has been asked. `own` is that of the Brief.
    """

    def __init__(self, small: SmallModels) -> None:
        self.library = Library()
        self.ranker = Ranker(small)
        self.weighing = Weighing()
        self.own = ""
        self._rankings: dict[tuple[object, ...], list[Ranked]] = {}

    def ranked(self, sub: SubQuestion) -> list[Ranked]:
        """The best passages for a sub-question. For the whole question, some of every source."""
        # The ranking models cannot match across languages.
        texts = {detect_language(text): text for text in (*sub.queries, self.text_of(sub))}.values()
        key = (*texts, sub.kind, sub.side, *(s.retracted for s in self.library.sources))
        own = self._own_passages() if sub.side != "any" else []
        if key not in self._rankings and sub.side == "own":
            self._rankings[key] = self._of_own_work(sub.text, own)
        elif key not in self._rankings:
            limit, each = (_RANKED_FOR_THE_WHOLE, 2) if sub.kind == "topic" else (_RANKED, 0)
            found = (r for t in texts for r in self.ranker.search(t, self.library, limit, each))
            best = {r.passage: r for r in sorted(found, key=lambda ranked: ranked.score)}
            kept = (ranked for ranked in best.values() if ranked.passage not in own)
            self._rankings[key] = sorted(kept, key=lambda ranked: -ranked.score)
        return self._rankings[key]

    def text_of(self, sub: SubQuestion) -> str:
        """What to rank by. If the user named no subject, it is local text, so never send it."""
        if sub.side != "related":
            return sub.text
        return subject_of_files(passage.text for passage in self._own_passages()) or sub.text

    def _own_passages(self) -> list[Passage]:
        return [p for e in self.library.entries.values() if is_own(e.source) for p in e.passages]

    def _of_own_work(self, question: str, own: Sequence[Passage]) -> list[Ranked]:
        """It counts whatever words it uses. A file that is unlike the best passage is not of it."""
        likely = sorted(own, key=lambda p: -coverage(question, p.with_context))[:_RANKED_OF_OWN]
        ranked = self.ranker.rank(question, likely, self.library)
        texts = [each.passage.with_context for each in ranked]
        alike = self.ranker.similarity(" ".join(texts[:2]), texts)
        urls = {r.passage.url for r, fit in zip(ranked, alike, strict=True) if fit >= _AKIN}
        kept = enumerate(each for each in ranked if each.passage.url in urls)
        return [Ranked(r.passage, max(r.score, STRONG + 0.1 - 0.05 * n)) for n, r in kept]

    def own_work(self, brief: Brief, window: int) -> list[Passage]:
        """All of the user's work in its order, or the best that a quarter of a `window` holds."""
        rankings = (self.ranked(sub) for sub in brief.sub_questions if sub.side == "own")
        best = [ranked.passage for turn in zip_longest(*rankings) for ranked in turn if ranked]
        urls = {passage.url for passage in best}
        whole = [p for p in self._own_passages() if p.url in urls]
        wanted = (p for p in dict.fromkeys([*best, *whole]) if not is_about(brief.avoid, p))
        kept = fitting(wanted, min(_OWN_TOKENS, window // 4), lambda p: self.shown(0, p))
        return [passage for passage in whole if passage in kept]

    def evidence(self, sub: SubQuestion, level: float = RELEVANT) -> list[Passage]:
        """The passages that are relevant enough to count, best first."""
        return [ranked.passage for ranked in self.ranked(sub) if ranked.score >= level]

    def sources(self, subs: Iterable[SubQuestion], level: float = RELEVANT) -> set[str]:
        """The addresses of the sources with evidence for any of these."""
        return {passage.url for sub in subs for passage in self.evidence(sub, level)}

    def answers(self, brief: Brief) -> bool:
        """Whether anything read bears on what was asked. Only a fact is found by way of a lead."""
        subs = brief.sub_questions
        is_aside = brief.kind != "fact" and not brief.by_model
        if any(self.evidence(s) for s in subs if not (is_aside and s.kind in ("lead", "angle"))):
            return True
        # A slip of the pen misleads the cross-encoder more than the embedder.
        texts = [ranked.passage.with_context for ranked in self.ranked(brief.main)]
        return max(self.ranker.similarity(brief.main.text, texts), default=0) >= _ALIKE

    def spread(
        self, subs: Sequence[SubQuestion], avoid: Sequence[str] = ()
    ) -> dict[Passage, SubQuestion]:
        """The passages worth a look, each with what it answers, in the order to offer them.

        Sub-questions take turns, and a source loses for each of its passages that went before.
        """
        left = {sub: [r for r in self.ranked(sub) if r.score >= _WORTH_A_LOOK] for sub in subs}
        # What matters often stands at the top of a good page, in words that no query had.
        good = self.sources(subs, STRONG)
        left[subs[0]] += (Ranked(p, 0.0) for p in self.library.openings(_OPENING) if p.url in good)
        left = {sub: [r for r in left[sub] if not is_about(avoid, r.passage)] for sub in left}
        offered: dict[Passage, SubQuestion] = {}
        heard: Counter[str] = Counter()
        turns: Counter[SubQuestion] = Counter()

        def worth(pair: tuple[SubQuestion, Ranked]) -> float:
            sub, ranked = pair
            earlier = heard[ranked.passage.url]
            return ranked.score + 0.2 * (not earlier) - 0.03 * earlier - 0.02 * turns[sub]

        while pairs := [(s, r) for s in left for r in left[s] if r.passage not in offered]:
            sub, ranked = max(pairs, key=worth)
            offered[ranked.passage] = sub
            heard[ranked.passage.url] += 1
            turns[sub] += 1
        ours, theirs = (
            [p for p in offered if self.is_own(p.url) is side] for side in (True, False)
        )
        # However few are taken from the start, a third are of the user's own work.
        rows = zip_longest(ours, theirs[::2], theirs[1::2])
        return {passage: offered[passage] for row in rows for passage in row if passage}

    def is_own(self, url: str) -> bool:
        """Whether a source is the work of the user's that is being compared."""
        return bool(self.own) and url in self.library.entries and is_own(self.library.source(url))

    def id_of(self, passage: Passage) -> str:
        """The name of a passage in the log: its source's text, and its place in that."""
        return f"{self.library.source(passage.url).content_hash[:12]}-{passage.position}"

    def passages(self, ids: Iterable[str]) -> list[Passage]:
        """The passages of these ids, as far as their text is still to be had."""
        known = {self.id_of(p): p for e in self.library.entries.values() for p in e.passages}
        return [known[name] for name in ids if name in known]

    def genre(self, url: str) -> Genre | None:
        """What a source is. Its record wins over the model."""
        entry, judged = self.library.entries[url], self.weighing.genres.get(url)
        return genre_on_record(entry.source, entry.passages) or (
            None if self.is_own(url) else judged
        )

    def imprint(self, passage: Passage) -> str:
        """Who published a passage and when, and what its source is."""
        url = passage.url
        source = self.library.source(url)
        who = f"Your file on {self.own}" if self.is_own(url) else imprint_of(source)
        if source.origin == "local" and source.kind == "paper" and source.authors:
            who = f"{source.authors[0]}{' et al.' * bool(source.authors[1:])}, {who}"
        known = (who, self.genre(url), SNIPPET * source.is_snippet)
        return ", ".join(filter(None, known))

    def side_of(self, claim: Claim, dispute: Dispute) -> Side | None:
        """The side whose answer a sentence gives, from one of that side's passages."""
        text, cited = claim.original or claim.text, self.behind(claim.citations).values()
        for side, other in permutations((dispute.first, dispute.second)):
            # Two answers to one question share most words. What tells them apart has to be there.
            own = set(terms(side.says)) - set(terms(other.says))
            telling = {term for term in own if term[0].isdigit()} or own
            if (
                any(self.id_of(passage) in side.passages for passage in cited)
                and coverage(side.says, text) >= _SAME_POINT
                and not (telling and telling.isdisjoint(terms(text)))
            ):
                return side
        return None

    def shown(self, number: int, passage: Passage) -> str:
        """A passage as a model is given it: with its number, its source and its date."""
        text = "\n".join(filter(None, (passage.lead, passage.text)))
        text = text if passage.kind == "code" else without_marks(text)
        return f"[{number}] {shorten(passage.context, 120)} ({self.imprint(passage)})\n{text}"

    def with_record(self, passage: Passage) -> Passage:
        """A passage as it is checked. Its source's record can back an attribution."""
        source = self.library.source(passage.url)
        authors = ", ".join(source.authors[:3])
        # A site is also named without its ending: "Healthline" for healthline.com.
        imprint = self.imprint(passage)
        # The name stands in the page's masthead, far from the quote that an attribution is for.
        name = _site_name(imprint, tuple(self.library.entries[passage.url].passages))
        record = ", ".join(
            filter(None, dict.fromkeys((authors, name, imprint, imprint.replace(".", " "))))
        )
        return replace(passage, title=f"{passage.title} ({record})")

    def citation(self, support: Support) -> Citation:
        """A quote, under the number that its source was read as."""
        entry = self.library.entries[support.passage.url]
        passage = replace(support.passage, title=entry.source.title)
        if all(other.page == 1 for other in entry.passages):  # Its only page needs no number.
            passage = replace(passage, page=None)
        return citation_of(entry.source.n, passage, support.quote)

    def quoted(self, note: Note) -> Claim:
        """A note as a claim, word for word."""
        citation = self.citation(Support(note.passage, note.text, 1.0))
        return Claim(
            text=as_prose(note.text), verdict="supported", citations=[citation], quoted=True
        )

    def behind(self, citations: Iterable[Citation]) -> dict[tuple[int, str], Passage]:
        """The passage that holds each quote, by the quote's source and text."""
        entries = list(self.library.entries.values())
        return {
            (citation.source, citation.quote): passage
            for citation in citations
            for passage in reversed(entries[citation.source - 1].passages)
            if citation.quote in passage.text
        }

    def holding(self, citations: Iterable[Citation]) -> dict[tuple[int, str], Passage]:
        """As `behind`, but where a page is no longer to be had, its quote stands in for it."""
        found = {}
        for citation in citations:
            source, key = (
                self.library.sources[citation.source - 1],
                (citation.source, citation.quote),
            )
            quote = Passage(source.url, source.title, citation.quote, origin=source.origin)
            found[key] = self.behind([citation]).get(key, quote)
        return found


@lru_cache(maxsize=64)
def _site_name(imprint: str, passages: tuple[Passage, ...]) -> str:
    """The name that a host spells, as its page writes it: "Harbour Medicine" for harbourmed.com."""
    labels = re.findall(r"(\w+)\.(?=\w)", imprint.lower().replace("-", ""))
    row = re.findall(r"\w+|[^\w ]", "\n".join(passage.text for passage in passages))
    runs = (row[i : i + n] for i, word in enumerate(row) if word[0].isupper() for n in (2, 3, 4))
    names = Counter(
        " ".join(run)
        for run in runs
        for label in labels
        if run[-1][0].isupper()
        and "".join(run).lower().startswith(label)
        # Only the last word may be cut short, and not to a letter or two.
        and len(label) >= len("".join(run[:-1])) + min(len(run[-1]), 3)
    )
    return max(names, key=names.__getitem__, default="")


def is_about(subjects: Iterable[str], passage: Passage) -> bool:
    """Whether a passage has every word of any of these subjects."""
    return any(coverage(subject, passage.with_context) == 1 for subject in subjects)


def without_marks(text: str) -> str:
    """A text without footnote marks, which would be taken for our numbers."""
    return re.sub(r" ?(?<!\w)\[\d+\]", "", text)


def language_of(passages: Iterable[Passage]) -> str:
    """The language to write in. A sentence is checked in its source's, and translated after."""
    return language_name(mode(detect_language(passage.text) for passage in passages))


def gist(question: str, passage: Passage, characters: int) -> str:
    """The stretch of a passage that says most about a question, on one line."""
    sentences = split_sentences(passage.text) or [""]
    start = max(range(len(sentences)), key=lambda i: coverage(question, sentences[i]))
    while start and sum(map(len, sentences[start - 1 :])) <= characters:
        start -= 1
    text = as_prose(sentences[start])
    for sentence in map(as_prose, sentences[start + 1 :]):
        if len(text) + len(sentence) > characters:
            break
        text += f" {sentence}"
    return shorten(without_marks(text), characters + characters // 2)
