"""Say whose claim a sentence is, or of what time, where the writer has stated it as plain fact."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

from tools.evidence.names import mentions
from tools.evidence.standing import STANDINGS, is_weak
from tools.evidence.time_words import speaks_of_its_day, years_in
from tools.records import report as tree
from tools.records.claim import Claim
from tools.records.source import Source
from tools.research.bank import Bank
from tools.research.draft import Part
from utils.urls import site_of
from utils.words import terms, words

_OURS = "(according to your files)"


def qualified(
    part: Part, bank: Bank, year: int, timely: bool = False, done: Container[tree.Line] = ()
) -> Part:
    """A part with a few words beside each such sentence. Its claims stay as they were checked.

    `year` is the present one. A `timely` part opens with an answer that changes from year to year.
    Lines that are `done` have their words already.
    """
    said, told = part.said, set[str]()

    def qualify(line: tree.Line, in_table: bool) -> Iterator[tree.Span]:
        # Within a paragraph a source is named once, and within a section its kind is.
        around = " ".join(part.claims[s.claim].text for s in line if isinstance(s, tree.Sentence))
        for span in line:
            claim = part.claims[span.claim] if isinstance(span, tree.Sentence) else None
            if claim is None or claim.verdict != "supported":
                yield span
                continue
            earlier = said[: said.index(claim)]
            sources = [bank.library.sources[c.source - 1] for c in claim.citations]
            if part.section.role != "disagreements" and _is_outdated(claim, earlier, bank):
                yield tree.Text(text="Since superseded: ")
            elif then := _past_year(claim, sources, year, timely and not earlier):
                yield tree.Text(text=f"As of {then}: ")
            yield span
            # After the sentence, which may open with words that lean on the one before.
            # A cell has no room for it, and leads to a reference with the genre.
            whose = "" if in_table else _whose(sources, around, told, bank)
            if whose:
                around += f" {whose}"
                told.add(sources[0].url)
                yield from (tree.Text(text=" "), tree.Text(text=whose, style="italic"))

    def qualify_all(block: tree.Block) -> tree.Block:
        in_table = isinstance(block, tree.Table)
        return tree.with_lines(
            block, lambda line: line if line in done else tuple(qualify(line, in_table))
        )

    blocks = tuple(map(qualify_all, part.section.blocks))
    return replace(part, section=part.section.model_copy(update={"blocks": blocks}))


def is_note(span: tree.Span, role: tree.Role) -> bool:
    """Whether code has put a span beside a sentence: a rating, a date, a speaker, an address."""
    if not isinstance(span, tree.Text):
        return not isinstance(span, tree.Sentence)
    is_aside = span.style == "italic" and (role != "disagreements" or span.text.startswith("("))
    return is_aside or (span.style == "plain" and span.text.endswith(": "))


def _is_outdated(claim: Claim, earlier: Sequence[Claim], bank: Bank) -> bool:
    """After the current value, an older one reads as history. Before it, it reads as current."""
    return any(
        bank.side_of(claim, each) == each.second
        and all(bank.side_of(other, each) != each.first for other in earlier)
        for each in bank.weighing.disputes
        if each.supersedes
    )


def _past_year(claim: Claim, sources: Sequence[Source], year: int, changes: bool) -> int:
    """The year of its newest source, if that is over and the sentence would pass for today's."""
    newest, named = max(source.year or 0 for source in sources), years_in(claim.text)
    ages = speaks_of_its_day(claim.text) and "as of" not in claim.text.lower()
    is_undated = newest not in named if ages else changes and not named
    return newest if is_undated and newest < year else 0


def _whose(sources: Sequence[Source], around: str, told: Container[str], bank: Bank) -> str:
    """What the paragraph `around` a claim leaves unsaid of its sources, if all are weak."""
    genres, first = [bank.genre(source.url) for source in sources], sources[0]
    nouns = [STANDINGS[genre].noun for genre in genres if genre and is_weak(genre)]
    if all(bank.is_own(source.url) for source in sources):
        return "" if mentions(around, bank.own) or _OURS in around else _OURS
    before = [word for source in sources for word in _before_name(around, source)]
    is_theirs = len(nouns) == len(sources) and all(s.origin == "public" for s in sources)
    # "The law firm X" has its kind, as "according to X" has not.
    if not is_theirs or any(map(terms, before)) or any(names(around, noun) for noun in nouns):
        return ""
    kind = f"{'an' if nouns[0][0] in 'aeiou' else 'a'} {nouns[0]}"
    if before:
        return "" if first.url in told else f"({kind}’s claim)"
    name, *others = dict.fromkeys(s.venue or s.publisher or site_of(s.url) for s in sources)
    return f"(according to {name}, {kind}{', and others' * bool(others)})"


def _before_name(text: str, source: Source) -> Iterator[str]:
    """The word before each mention of a source: "Adam S. Kutner" is askadamskutner.com."""
    own = (site_of(source.url), source.publisher or "", source.venue or "")
    pieces = (
        *(p for name in own for p in name.split(".")[:-1] or [name]),
        source.title.partition("|")[2],
    )
    spelt, found = ["".join(words(p)) for p in pieces], re.findall(r"\w+(?:\.\w+)*|\.", f". {text}")
    for start, end in ((n, n + k) for n in range(1, len(found)) for k in range(1, 6)):
        run = found[start:end]
        said, is_proper = words(" ".join(run)), run[0][0].isupper() and run[-1][0].isupper()
        fitting = (name for name in spelt if re.search(".*".join(map(re.escape, said)), name))
        is_site = run[0] in own or ("." in run[0] and run[0].lower() in own)
        if is_site or (is_proper and any(2 * len("".join(said)) > len(n) for n in fitting)):
            yield found[start - 1] * found[start - 1].islower()


def names(text: str, name: str) -> bool:
    """Whether a text has a name. A site may lack its ending: "Job Board" for jobboard.com."""
    letters = "".join(words(re.sub(r"\.[a-z.]+$", "", name)))
    return bool(re.search(rf"\b{' ?'.join(map(re.escape, letters))}s?\b", " ".join(words(text))))
