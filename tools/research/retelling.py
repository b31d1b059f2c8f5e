"""Whether a small model's retelling may stand in for its note.

The checker passes some retellings that shift a note's sense. These rules would be too strict for
a verdict. Here a false alarm only costs a quotation.
"""

import re
from collections.abc import Sequence

from tools.evidence.checker.tokens import tokens
from tools.evidence.headings import heading_of
from tools.evidence.names import mentions
from tools.evidence.notes import Note
from tools.research.statement import Statement
from utils.sentences import split_sentences
from utils.words import coverage, overlap

_SAME_SENTENCE = 0.3


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?i)\b(?:{words})\b")


_HEDGES = (
    "often|usually|typically|generally|sometimes|normally|ordinarily|commonly|mostly|probably"
    "|likely"
)
_LACKS = "lacks?|lacking|without|never|cannot|no longer"
_CAUSES = "because|due to|owing to|thanks to"
# Words that a retelling may not lose, and the words that can take their place.
_NOT_LOST = (
    (
        _any_of(_HEDGES),
        _any_of(
            rf"{_HEDGES}|may|might|can|could|tends?|most|some|common|typical|normal|frequent\w*"
        ),
    ),
    (
        _any_of(_LACKS),
        _any_of(rf"{_LACKS}|no|not|\w+n['’]t|only|instead|rather|ignores?|(?:un|in|non)\w+ble"),
    ),
)
# Words that a retelling may not add, and the words of a note that warrant them.
_NOT_ADDED = (
    (
        _any_of(_CAUSES),
        _any_of(rf"{_CAUSES}|since|as|so|thus|hence|therefore|reasons?|caus\w+|results?|why"),
    ),
    (_any_of("higher|lower"), _any_of(r"(?:high|low|great|larg|small)\w*|more|less|above|below")),
)


def speaks_of_the_prompt(note: Note, sentences: Sequence[str]) -> bool:
    """The prompt speaks of "the user's text", and a small model may take either for its subject."""
    return any(
        mentions(" ".join(sentences), f"the {word}") and not mentions(note.text, word)
        for word in ("text", "user")
    )


def is_faithful(note: Note, statements: Sequence[Statement]) -> bool:
    """Whether checked statements keep a note's point, and neither sharpen it nor add to it."""
    if not statements or statements[0].verdict != "supported":
        return False
    told = [statement.text for statement in statements if statement.verdict == "supported"]
    return _keeps_the_point(note, " ".join(told)) and not shifts(note.text, told)


def shifts(original: str, sentences: Sequence[str]) -> bool:
    """Whether a retelling drops a hedge or a denial, or adds a cause or a rank."""
    whole, given = " ".join(sentences), split_sentences(original)
    if any(added.search(whole) and not warrant.search(original) for added, warrant in _NOT_ADDED):
        return True
    # A sentence that is left out altogether takes its hedge with it, and that does no harm.
    retold = [each for each in given if any(overlap(each, s) >= _SAME_SENTENCE for s in sentences)]
    return any(
        lost.search(each) and not stand_in.search(whole)
        for each in retold
        for lost, stand_in in _NOT_LOST
    )


def _keeps_the_point(note: Note, told: str) -> bool:
    """A retelling can be true and still lose the term, figure or name that its note was about."""
    heading = heading_of(note.passage)
    if mentions(note.text, heading) and coverage(heading, told) < 1:
        return False  # What was said of "fish lifts" is now said of fish.
    said = {token.key for token in tokens(told)}
    opening = tokens(split_sentences(note.text)[0])
    figures = {t.key for t in tokens(note.text) if t.kind == "number" and t.text[0].isdigit()}
    names = {t.key for t in opening if t.kind == "name" and t.text not in note.passage.title}
    kept = (2 * len(wanted & said) >= len(wanted) for wanted in (figures, names))
    return all(kept) and coverage(note.text, told) >= 0.35
