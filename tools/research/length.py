"""How much a report says."""

from tools.definitions import Length
from tools.records.brief import Brief
from tools.research.settings import RunSettings

WORDS: dict[Length, int] = {"brief": 450, "standard": 1100, "long": 2000}
SHORT = 300  # Up to here, a report is its answer and has no themes.
ONE_FACT = 120
FEWEST, MOST = 50, 5000
_FLOOR = 800  # However slow the model, a report is still a report.


def words_for(brief: Brief, settings: RunSettings, pace: float) -> int:
    """The length asked for, else what suits the question, the depth and the model's `pace`."""
    if settings.length:
        return WORDS[settings.length]
    if brief.words:
        return min(max(brief.words, FEWEST), MOST)
    if brief.kind == "fact":
        return ONE_FACT
    is_quick = settings.depth == 1 or settings.mode == "speed"
    return max(int(WORDS["standard" if is_quick else "long"] * pace), _FLOOR)


def sections_for(words: int) -> int:
    """The most themes that so many words can carry."""
    return min(max(round(words / 250), 2), 7)
