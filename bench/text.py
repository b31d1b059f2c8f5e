"""Measures on plain text. They share no code with Footnote, whose output they judge."""

import re
from collections.abc import Iterable, Sequence

COPIED_RUN = 8
REPEAT_OVERLAP = 0.7
# Shorter words are mostly grammar, and make unrelated sentences look alike.
CONTENT_LETTERS = 4


def words(text: str) -> list[str]:
    """Return the words of a text in lower case."""
    return re.findall(r"\w+", text.lower())


def sentences(text: str) -> list[str]:
    """Split at line ends and sentence ends; a `[1]` after the full stop stays with its sentence."""
    marked = re.sub(
        r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)([.!?][\"”)]?(?: ?\[[\d, ]+\])*) +(?![ \[])", "\\1\n", text
    )
    return [line.strip() for line in marked.splitlines() if line.strip()]


def split_references(report: str) -> tuple[str, str]:
    """Return a report's body, and all that follows its last references heading."""
    headings = list(re.finditer(r"(?im)^[#* ]*(references|sources)[:* ]*$", report))
    return (
        (report[: headings[-1].start()], report[headings[-1].end() :]) if headings else (report, "")
    )


def squeeze(text: str) -> str:
    """Remove all whitespace."""
    return "".join(text.split())


def copied_words(written: Iterable[str], sources: Iterable[str]) -> int:
    """Count the words that lie in a run of eight or more that also stands in a source."""
    known = {run for source in sources for run in _runs(words(source))}
    total = 0
    for sentence in written:
        starts = [n for n, run in enumerate(_runs(words(sentence))) if run in known]
        total += len({start + n for start in starts for n in range(COPIED_RUN)})
    return total


def repeats(written: Sequence[str]) -> int:
    """Count the sentences that share most of their content words with one earlier sentence."""
    bags = [content_words(sentence) for sentence in written]
    return sum(
        any(len(bag & other) >= REPEAT_OVERLAP * len(bag | other) for other in bags[:n])
        for n, bag in enumerate(bags)
        if bag
    )


def best_matching(claim: str, page: str, limit: int = 4) -> str:
    """Return the few sentences of a page that together best cover the claim, in page order."""
    candidates = [(sentence, content_words(sentence)) for sentence in sentences(page)]
    wanted = content_words(claim)
    chosen: set[int] = set()
    while candidates and len(chosen) < limit:
        gains = [(len(bag & wanted), -len(sentence)) for sentence, bag in candidates]
        best = gains.index(max(gains))
        if not gains[best][0]:
            break
        chosen.add(best)
        wanted -= candidates[best][1]
    return " ".join(candidates[n][0] for n in sorted(chosen))


def content_words(text: str) -> set[str]:
    """Return a text's numbers and longer words, without a plural's s."""
    return {w.removesuffix("s") for w in words(text) if len(w) >= CONTENT_LETTERS or w.isdigit()}


def _runs(tokens: Sequence[str]) -> list[tuple[str, ...]]:
    return [tuple(tokens[n : n + COPIED_RUN]) for n in range(len(tokens) - COPIED_RUN + 1)]
