"""How much a report says."""

from dataclasses import asdict, dataclass

from tools.definitions import Length, ReviseArgs
from tools.records.log import ResearchLog
from tools.research.follow_ups import change_of_length
from tools.research.hops import MOST_PAGES
from tools.research.inquiry import Inquiry
from tools.research.settings import RunSettings
from utils.words import words


@dataclass(frozen=True)
class Size:
    """The words of evidence for the summary and the body, and the sections and sources aimed at."""

    summary: int
    body: int
    sections: int
    sources: int


SIZES: dict[Length, Size] = {
    "brief": Size(80, 240, 3, 0),
    "standard": Size(110, 820, 6, 10),
    "long": Size(150, 1700, 11, 20),
}
_ROOMY = Size(200, 3000, 16, 30)
_ONE_ROUND = Size(80, 400, 4, 7)
_ONE_FACT = Size(60, 120, 2, MOST_PAGES)
_FAST, _SLOW = 30, 4  # tokens a second


def size_for(inquiry: Inquiry, settings: RunSettings) -> Size:
    """The size of a run's report. It goes on record, so that a resumed run writes the same one."""
    recorded = inquiry.journal.log.settings
    recorded["size"] = recorded.get("size") or asdict(_suitable(inquiry, settings))
    return Size(**recorded["size"])


def size_of_rewrite(earlier: ResearchLog, args: ReviseArgs) -> dict[str, int] | None:
    """The length named, else about half or twice what the report has, else the same again."""
    if args.length:
        return asdict(SIZES[args.length])
    said = sum(len(words(claim.text)) for claim in earlier.claims)
    match change_of_length(args.request):
        case -1:
            body = said // 3
            return asdict(Size(min(80, said // 5), body, min(max(body // 90, 1), 5), 0))
        case 1:
            body = min(max(2 * said, SIZES["standard"].body), 2 * SIZES["long"].body)
            return asdict(Size(150, body, body // 150, min(body // 80, 20)))
    return earlier.settings.get("size")


def _suitable(inquiry: Inquiry, settings: RunSettings) -> Size:
    """The length asked for, else what suits the question and the model's window and speed."""
    model = inquiry.model
    if settings.length:
        return SIZES[settings.length]
    if inquiry.topic.is_lookup:
        return _ONE_FACT
    speed = model.speed if model and model.speed else None
    is_fast = bool(model and speed and speed >= _FAST and model.window >= 8192)
    if settings.depth == 1 or settings.mode == "speed" or (speed and speed < _SLOW):
        return SIZES["standard"] if is_fast or model is None else _ONE_ROUND
    if is_fast and model and model.window >= 32768:
        return _ROOMY
    return SIZES["long" if is_fast else "standard"]
