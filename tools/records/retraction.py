"""The warning that publishers put into the title of a retracted work."""

import re

from tools.records.source import SourceInfo

_WORD = r"(?:retracted|withdrawn)(?: (?:article|chapter|paper|publication|manuscript))?"
# A headline may begin with "Retracted:" too, but not in capitals or brackets.
_WARNING = re.compile(
    rf"^(?=RETRACTED|WITHDRAWN)(?i:{_WORD}) ?(?:[:–—-] *|$)"
    r"| [|–—-] (?:RETRACTED|WITHDRAWN)$"
    rf"|(?i:^[\[(]{_WORD}[\])]:? *| *[\[(]{_WORD}(?:\. see [^\])]*)?[\])](?=$| [|–—-] ))"
)
_PAPERS_WARNING = re.compile(rf"{_WARNING.pattern}|(?i:^{_WORD} ?: *)")


def warns(title: str, is_paper: bool) -> bool:
    """Whether a title says that its own work was retracted or withdrawn."""
    return bool((_PAPERS_WARNING if is_paper else _WARNING).search(title))


def without_warning(title: str) -> str:
    """A paper's title as it was first published."""
    return _PAPERS_WARNING.sub("", title)


def as_retracted(info: SourceInfo) -> SourceInfo:
    """A source that is marked as retracted, in its title too."""
    title = info.title if warns(info.title, True) else f"RETRACTED: {info.title}"
    return info.model_copy(update={"retracted": True, "title": title})
