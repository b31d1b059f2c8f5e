"""Find where a sentence stands in the file that it came from, whatever the format."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import accumulate
from pathlib import Path

from pydantic import BaseModel

COPY = "-checked"  # After the draft's name, in that of its copy with comments.
FIRST_NOTE = 1000  # The labels of a file's notes must not be those of its numbered entries.
# After a sentence's last word: its citations, and its full stop.
AFTER_SENTENCE = re.compile(r"(?:[ \xa0]?\([^()\n]*\)|[ \xa0]?\[[^][\n]*\]|[^\w\s(\[“]|\d)*")
_WORD = re.compile(r"[^\W\d_⁰¹²³⁴-⁹]+|\d+")
_LONGEST = 200  # words. Aligning more takes too long.
_TRIES = 4  # The occurrences of a rare word that are looked at.


class Place(BaseModel, frozen=True):
    """Where a sentence begins. `file` is one that the draft includes."""

    file: str | None = None
    line: int | None = None
    page: int | None = None
    heading: str | None = None
    paragraph: int | None = None

    def __str__(self) -> str:
        counts = ((name, getattr(self, name)) for name in ("line", "paragraph", "page"))
        named = [self.file, self.heading and f"“{self.heading}”"]
        return ", ".join([*filter(None, named), *(f"{name} {n}" for name, n in counts if n)])


@dataclass(frozen=True)
class Manuscript:
    """A draft in any format: as Markdown, and as the `stretches` of text that the file has."""

    markdown: str
    stretches: Sequence[tuple[str, Place]]
    warnings: Sequence[str] = ()
    broken: Mapping[Path, str] = field(default_factory=dict)  # Entries, as a library names them.

    def locate(self, sentences: Sequence[str]) -> list[tuple[Place, int, int]]:
        """Each sentence's place, with its start and end in the joined stretches.

        Markup and citations lie between its words there, so it is sought by the rarest word of
        each third.
        """
        found = list(_WORD.finditer("".join(text for text, _ in self.stretches)))
        ends = list(accumulate(len(text) for text, _ in self.stretches))
        words, index = [word[0].casefold() for word in found], defaultdict(list)
        for position, word in enumerate(words):
            index[word].append(position)
        cursor, result = 0, []
        for sentence in sentences:
            own = [word.casefold() for word in _WORD.findall(sentence)[:_LONGEST]]
            runs = []
            known = [word for word in own if word in index]
            thirds = (known[len(known) * n // 3 : len(known) * (n + 1) // 3] for n in range(3))
            for word in (min(third, key=lambda w: len(index[w])) for third in thirds if third):
                after = bisect_left(index[word], cursor)
                for at in index[word][after : after + _TRIES] or index[word][-1:]:
                    low = max(at - own.index(word) - 30, cursor if at >= cursor else 0)
                    window = words[low : at + len(own) + 30]
                    *same, _ = SequenceMatcher(None, own, window, False).get_matching_blocks()
                    first, last = low + same[0].b, low + same[-1].b + same[-1].size
                    runs.append((-sum(each.size for each in same), at < cursor, first, last))
            if not runs:
                result.append((Place(), 0, 0))
                continue
            *_, first, cursor = min(runs)
            start = found[first].start()
            place = self.stretches[bisect_right(ends, start)][1]
            result.append((place, start, found[cursor - 1].end()))
        return result


def by_line(text: str, file: str | None = None) -> list[tuple[str, Place]]:
    """The lines of a text file, as stretches."""
    lines = enumerate(re.split(r"\r\n|\r|\n", text), 1)
    return [(f"{line}\n", Place(file=file, line=number)) for number, line in lines]
