"""Give a cell's value its verdict.

The checker tells whether a quote says what the value does. That it answers this very question is
taken on trust only from a model that may judge. Any other model's value must show it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from tools.evidence.checker.anchors import anchors, figures_in, lacking, lacking_digits
from tools.evidence.checker.arithmetic import is_computed
from tools.evidence.checker.check import Checker, Support
from tools.evidence.checker.lexicon import UNITS
from tools.evidence.checker.tokens import Token, keys, tokens
from tools.evidence.names import names_in
from tools.evidence.notes import Note, as_prose
from tools.evidence.studies import design_of, role_of
from tools.models.small import SmallModels
from tools.records.claim import Claim
from tools.records.log import Grid, Removal, Row
from tools.records.source import Passage, Source
from tools.research.bank import Bank, without_marks
from tools.research.write.quoting import quote_in
from utils.sentences import split_sentences
from utils.words import coverage, terms, words

# A paper gives these without using their names, so they are known by the question's words.
RESULT, DESIGN, SAMPLE = {"result", "find", "conclus"}, {"design"}, {"sampl"}
_SURE = 0.9
_NEAR = 3  # tokens


@dataclass(frozen=True)
class CellCheck:
    """Checks the answers that a model gave for one cell, having seen `passages`."""

    bank: Bank
    small: SmallModels
    grid: Grid
    row: Row
    column: str
    passages: Sequence[Passage]
    is_judge: bool

    def verdict(self, value: str, quotes: Sequence[str]) -> Claim | Removal:
        """The value as a claim, unless nothing that the model saw has its figures or its words."""
        supports = self.located(quotes)
        quoted = anchors(tokens(" ".join(support.quote for support in supports)))
        seen = "\n".join(self.bank.with_record(p).with_context for p in self.passages)
        new = _figures_beyond(value, seen)
        if lacking_digits(value, seen) and not all(is_computed(t, quoted) for t in new):
            return Removal(text=value, reason=f"no source mentions {new[0].text}")
        holds = bool(supports) and self._holds(value, supports)
        if not holds and (copied := self._copied(value)) and self._holds(value, copied):
            holds, supports = True, copied
        if not (holds or coverage(value, seen)) and words(value)[1:] and not new:
            return Removal(text=value, reason="nothing in the sources is about this")
        citations = list(map(self.bank.citation, supports))
        return Claim(
            text=value, verdict="supported" if holds else "unconfirmed", citations=citations
        )

    def located(self, quotes: Sequence[str]) -> list[Support]:
        """The model's quotes, as far as they stand in the passages."""
        return list(dict.fromkeys(filter(None, map(self._found, quotes))))

    def _copied(self, value: str) -> list[Support]:
        """A model may copy a statement rightly, and quote another. A few words stand anywhere."""
        return self.located([value.rstrip(".")]) if len(terms(value)) > 2 * _NEAR else []

    def _found(self, quote: str) -> Support | None:
        """A model cuts a quote short, and leaves out its footnote marks."""
        own = sorted(self.passages, key=lambda p: not names(p.with_context, self.row, self.grid))
        longest = max(quote.replace("…", "...").split("..."), key=len)
        sentences = ((p, text) for p in own for text in split_sentences(p.text))
        whole = (
            Support(p, s, 0.5) for p, s in sentences if words(without_marks(s)) == words(quote)
        )
        return quote_in(longest, own) or next(whole, None)

    def _holds(self, value: str, supports: Sequence[Support]) -> bool:
        option = "" if self.row.url else self.row.name
        if option and not all(map(self.is_on_the_row, supports)):
            return False
        checker, frame = Checker(self.small), ", ".join(filter(None, (option, self.column)))
        given = [replace(self.bank.with_record(s.passage), text=s.quote) for s in supports]
        # A page names its subject once, further back than the checker sees.
        given = [replace(p, lead=f"{option}\n{p.lead}".strip()) for p in given]
        # A name may stand anywhere in the source. A figure has to stand in the quotes.
        seen = "\n".join(p.with_context for p in self.passages if p.url in {g.url for g in given})
        quoted = "\n".join([frame, *(p.with_context for p in given)])
        if _figures_beyond(value, quoted) or (figures_in(value) and _units(value) - _units(quoted)):
            return False
        known = f"{frame}\n{seen}"
        check = checker.check(f"{frame}: {value}", given, topic=known)
        if check.is_final and any(token.kind == "number" for token in tokens(frame)):
            alone = checker.check(value, given, topic=known)  # "30-day mortality" need not recur.
            check = replace(check, is_final=alone.is_final)
        if check.is_final or check.verdict == "contradicted":
            return False
        if self.is_judge:
            return coverage(value, seen) >= 0.5 or not terms(value)[1:]
        said = " ".join(f"{' '.join(p.headings[-1:])}: {as_prose(p.text)}" for p in given)
        # The checker doubts a value of a word or two for being so short.
        is_said = check.verdict == "supported" or (
            coverage(value, said) == 1 and self._entails(said, value) >= _SURE
        )
        return is_said and self._is_the_part(value, supports) and self._is_the_count(value, said)

    def _entails(self, premise: str, value: str) -> float:
        asked = self.column if self.column.endswith("?") else f"The {self.column} was:"
        option = "" if self.row.url else f"{self.row.name}. "
        answer = self.small.entailment(premise, f"{option}{asked} {value}.", "careful")
        return answer.entailed if answer else 0.0

    def is_on_the_row(self, support: Support) -> bool:
        """Whether the nearest words that name any of the options name this one."""
        passage, options = support.passage, [row for row in self.grid.rows if not row.url]
        before = split_sentences(passage.text.partition(support.quote)[0])[::-1]
        around = [*before, passage.lead, *reversed(passage.headings), passage.title]
        scopes = [support.quote, *around]
        if self.is_judge:  # Under a heading, it can follow "Unlike the other, it ...".
            scopes[0] = " ".join([support.quote, *passage.headings[-1:]])
        for scope in scopes:
            if named := [row for row in options if names(scope, row, self.grid)]:
                return self.row in named
        return self.is_judge or self.bank.library.is_devoted_to(passage.url, self.row.name)

    def _is_the_part(self, value: str, supports: Sequence[Support]) -> bool:
        """A paper's background tells of others' work, its aims no count, its methods no result."""
        if not self.row.url:
            return True
        asked, entry = set(terms(self.column)), self.bank.library.entries[self.row.url]
        roles = {role_of(Note(s.passage, s.quote, 0)) for s in supports}
        if asked & RESULT:
            return roles.isdisjoint(("background", "aim", "method"))
        headings = " ".join(h for support in supports for h in support.passage.headings[-1:])
        if asked & DESIGN and entry.is_study and not coverage(self.column, headings):
            named = keys(design_of(entry.source, entry.passages) or "") & keys(value)
            return bool(named or design_of(Source(url="", title=value, n=0), ()))
        unfit = {"background", "aim"} if any(_counts_in(value)) else {"background"}
        return roles.isdisjoint(unfit) or bool(coverage(self.column, supports[0].quote))

    def _is_the_count(self, value: str, said: str) -> bool:
        """Whether a count is the one asked for, and not that of one arm or of those screened."""
        own = [t for t in tokens(value)[:2] if _is_count(t) and (words(value)[1:] or not t.is_year)]
        if not own or len(terms(value)) > 2 * _NEAR:
            return True
        size, row = float(own[0].key), tokens(said)
        given = [token.key for token in tokens(value)]

        def rivals(text: str) -> list[float]:
            counts = [token.key for token in _counts_in(text)]
            for key in (key for key in given if key in counts):
                counts.remove(key)
            return list(map(float, counts))

        places = (n for n, token in enumerate(row) if token.key == own[0].key)
        beside = " ".join(t.text for n in places for t in row[n + 1 : n + 1 + _NEAR])
        if (keys(self.column) - keys(value)) & keys(beside):  # "120 were randomised"
            return True
        sentences = [s for p in self.passages for s in split_sentences(p.text)]
        others = [s for s in sentences if rivals(s) and as_prose(s) not in said]
        is_a_part = any(2 * n >= size for n in rivals(said)) or any(
            n > size for sentence in others for n in rivals(sentence)
        )
        if is_a_part or not (others or rivals(said)):
            return not is_a_part
        return self._entails(" ".join([said, *others[:_NEAR]]), value) >= _SURE


def names(text: str, row: Row, grid: Grid) -> bool:
    """Whether a text has most of the words that tell a row from the others, or its short name."""
    others = keys(" ".join(other.name for other in grid.rows if other is not row and not other.url))
    own = (keys(row.name) - others) or keys(row.name)
    # "Hydro" is short for "hydropower".
    found = [key for key in own if key in keys(text) or key[:5] in keys(text)]
    short = (keys(name) for name in names_in(text))  # "Nicklaus", and not "Jack Smith".
    return 2 * len(found) > len(own) - (len(own) > 2) or any(
        name & own and name <= keys(row.name) for name in short
    )


def _figures_beyond(value: str, text: str) -> list[Token]:
    return [t for t in lacking(tokens(value), [tokens(text)]) if t.kind == "number"]


def _units(text: str) -> set[str]:
    named = {UNITS.get(word, "") for word in words(text) if len(word) > 1}
    return {*named, *(token.unit for token in tokens(text))} - {""}


def _is_count(token: Token) -> bool:
    return token.kind == "number" and token.key.isdigit() and not token.unit


def _counts_in(text: str) -> Iterator[Token]:
    """The figures that count something: "120 adults", "n = 120"."""
    row = tokens(text)
    for n, token in enumerate(row):
        after = takewhile(lambda t: t.carries_meaning and not t.after_comma, row[n + 1 : n + 3])
        is_named = any(t.kind == "word" and len(t.text) > 3 for t in after)
        if _is_count(token) and (is_named or (n and row[n - 1].text.lower() == "n")):
            yield token
