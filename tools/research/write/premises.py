"""What backs a sentence that no passage says: a conclusion, or a word about the sources."""

import re
from collections.abc import Sequence

from tools.evidence.checker.check import Support
from tools.records.claim import Citation, Claim
from tools.records.source import Passage
from tools.records.wording import imprint_of
from tools.research.bank import Bank
from tools.research.write.labels import IN_A_SITE
from tools.research.write.prose import Written
from utils.sentences import split_sentences
from utils.urls import site_of
from utils.words import coverage, overlap, terms, words

_MOST_PREMISES = 2
_NEARBY = 0.2  # What the sentence before a conclusion gains, beside the share of words in common.


def premises_of(
    conclusion: str, cited: Sequence[Passage], claims: Sequence[Claim], bank: Bank
) -> list[Citation]:
    """The quotes behind the confirmed sentences that a conclusion is closest to, one a source.

    The passages that it `cited` are kept to where they can be, and show what those quotes do not.
    """
    backed = [claim for claim in claims if claim.verdict == "supported"]
    closeness = {
        place: overlap(conclusion, claim.text) + _NEARBY / (place + 1)
        for place, claim in enumerate(backed)
    }
    closest = sorted(closeness, key=lambda place: -closeness[place])
    citations = [citation for place in closest for citation in backed[place].citations]
    drawn_on = {bank.library.source(passage.url).n for passage in cited}
    citations.sort(key=lambda c: not any(c.quote in passage.text for passage in cited))
    firsts: dict[int, Citation] = {}
    for citation in [c for c in citations if c.source in drawn_on] or citations[:_MOST_PREMISES]:
        firsts.setdefault(citation.source, citation)
    found = list(firsts.values())[: max(_MOST_PREMISES, len(drawn_on))]
    # A mark shows the row or page, so it has to be each of those that the writer named.
    placed = [passage for passage in cited if found and (passage.place or passage.page)]
    exact = [
        next((c for c in citations if c.source == own.source and c.quote in passage.text), own)
        for passage in placed
        for own in _quotes(conclusion, [passage], bank)[:1]
    ]
    found = [*exact, *(c for c in found if all(c.source != other.source for other in exact))]
    for quote in _quotes(conclusion, cited, bank)[:_MOST_PREMISES] if found else ():
        shown = set(terms(" ".join(citation.quote for citation in found)))
        if len(set(terms(conclusion)) & set(terms(quote.quote)) - shown) > 1:
            found.append(quote)
    return found


def naming(cell: Written, passages: Sequence[Passage], bank: Bank) -> Claim | None:
    """The claim for a table cell that holds only the name of the source that it cites."""
    # By its capitals or its dot, as "Flint Rehab" and "flintrehab.com". "Cancer" is no cancer.gov.
    letters = "".join(words(cell.text))
    is_name = (
        cell.frame and len(letters) >= IN_A_SITE and re.search(r"\w.*(?:[A-Z]|\.\w)", cell.text)
    )
    for passage in (p for n, p in enumerate(passages, 1) if is_name and n in cell.cited):
        source = bank.library.source(passage.url)
        known = (site_of(source.url), source.publisher, source.venue, *source.authors)
        if any("".join(words(name or "")).startswith(letters) for name in known):
            quotes = _quotes(cell.frame, [passage], bank)
            return Claim(text=cell.text, verdict="supported", citations=quotes[:1])
    return None


def records_of(bank: Bank, limitations: str) -> Passage:
    """What is on record about the sources, as a passage to check against."""
    lines = (
        f"The source {imprint_of(source)}, is of this kind: {bank.genre(source.url) or 'unknown'}."
        for source in bank.library.sources
    )
    return Passage("", "", "\n".join([limitations, *lines]).strip())


def _quotes(text: str, passages: Sequence[Passage], bank: Bank) -> list[Citation]:
    """The passages' sentences, first those with most of a text's words."""
    lines = ((passage, line) for passage in passages for line in passage.text.splitlines())
    found = (Support(passage, each, 0) for passage, line in lines for each in split_sentences(line))
    return [bank.citation(s) for s in sorted(found, key=lambda s: -coverage(text, s.quote))]
