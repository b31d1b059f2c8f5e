"""What a sentence says of the time that it holds for."""

import re
from datetime import date

_YEAR = re.compile(r"(?<![\w.,$€£])(?:19|20)\d\d(?!\w|[.,]\d)")
_ITS_OWN_DAY = re.compile(
    r"(?i)\b(?:currently|presently|at present|nowadays|today|right now|so far|to date|recently"
    r"|(?:is|are|has|have) now|the (?:current|latest|newest) \w+ (?:is|are)"
    r"|(?:this|last|next) (?:week|month|season|year)|(?:days|weeks|months|years) ago)\b"
)


def years_in(text: str) -> list[int]:
    """The years that a text names. A number beyond next year is taken for a quantity."""
    return [year for year in map(int, _YEAR.findall(text)) if year <= date.today().year + 1]


def speaks_of_its_day(text: str) -> bool:
    """Whether an English text has a word such as "currently", which ages with it."""
    return bool(_ITS_OWN_DAY.search(text))
