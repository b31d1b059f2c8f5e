"""What the user's own words settle, so that it does not depend on a weak model."""

import re
from dataclasses import dataclass

from tools.definitions import TOOLS, ResearchArgs, parse_arguments
from tools.models.messages import ToolCall
from utils.text import one_line

_POLITE = (
    r"(?:(?:please|now|ok(?:ay)?|hi|hello|(?:can|could|would)\s+you"
    r"|i(?:\s+want|['’]d\s+like|\s+would\s+like|\s+need)\s+you\s+to),?\s+)*"
)
_ASKS_FOR_RESEARCH = re.compile(
    rf"""{_POLITE}(?:
        (?:use|run|call|start)\s+(?:the\s+)?deep[_ -]research(?:\s+tool)?
            (?:\s+(?:to\s+(?:investigate|research|study|explore|analy[sz]e|find\s+out(?:\s+about)?
            |look\s+into|learn\s+about)|to|on|for|about|into))?
      | (?:do|run|conduct|perform|start)\s+(?:an?\s+|some\s+)?(?:(?:deep|thorough|in-depth)[_ -])?
            (?:research|dive)\s+(?:on|into|about)
      | write\s+(?:me\s+)?an?\s+(?:\w+\s+)?report\s+(?:on|about)
      | (?:deep[_ -]|thoroughly\s+)?(?:research|investigate)(?:\s+(?:on|into|about))?
            (?!\s+(?:is|was|has|shows?|says|suggests?|papers?|methods?|can|seems|indicates?)\b)
    )(?::\s*|\s+)(?P<rest>.+)
    | (?:请|帮我)*(?:深入|深度)?(?:研究|调研)(?:一下)?[:：]?\s*(?P<chinese>.+)""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
_JOINT = r"(?:[,;]\s*)?(?:\b(?:with|and|at|using|in|to|set)\s+)?(?:\ban?\s+)?(?:--)?"
_IS = r"\s*(?:=|:|\bof\b|\bto\b)?\s*"
_MODES = "speed|balanced|quality"
_OPTIONS = {
    "depth": rf"\bdepth{_IS}(-?\d+)\b(?!\s*(?:k?m|ft|feet|met))",
    "breadth": rf"\bbreadth{_IS}(-?\d+)\b",
    "quality_threshold": (
        rf"\b(?:quality[_ -]threshold|threshold(?=\s*=|{_IS}0?\.\d)){_IS}(-?\d*\.?\d+%?)"
    ),
    "mode": rf"\bmode{_IS}({_MODES})\b|\b({_MODES}) mode\b|\bmode=(\w+)",
    "length": rf"\blength{_IS}(brief|standard|long)\b|\blength=(\w+)",
}
_THOROUGH = re.compile(r",?\s*\b(?:in[ -]depth|thoroughly|in detail)\b", re.IGNORECASE)
_QUOTED = re.compile(r"\"([^\"]+)\"|“([^”]+)”|'(.+)'(?!\w)")
_POINTS_BACK = re.compile(
    r"(?:it|this|that|them|these|those|the (?:same|above|topic))(?: \w+){0,2}\W*", re.IGNORECASE
)
_SMALL_TALK = re.compile(
    r"(?:(?:hi|hello|hey|hiya|howdy|greetings|good (?:morning|afternoon|evening|night)|thanks?"
    r"|thank you|cheers|bye|goodbye|ok(?:ay)?|great|cool|nice|there|again|a lot|(?:so|very) much"
    r"|footnote|how are you(?: doing)?(?: today)?|how['’]s it going|what['’]s up|who are you"
    r"|what can you do|你好|谢谢)\W*)+",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Typed:
    """A message without the options that were typed in it, and those options."""

    text: str
    options: dict[str, object]


def typed_options(message: str) -> Typed:
    """Find `depth=2`, "with a breadth of 3" and the like, outside quotation marks."""
    text = one_line(message)
    options: dict[str, object] = {}
    patterns = {name: re.compile(f"{_JOINT}(?:{p})", re.I) for name, p in _OPTIONS.items()}
    for name, pattern in {**patterns, "thorough": _THOROUGH}.items():
        outside = _QUOTED.sub(lambda m: "\0" * len(m[0]), text)
        if match := pattern.search(outside):
            value = next(filter(None, match.groups()), "true").lower()
            options[name] = float(value[:-1]) / 100 if value.endswith("%") else value
            text = one_line(text[: match.start()] + " " + text[match.end() :])
    return Typed(text, options)


def research_request(message: str) -> ResearchArgs | None:
    """The run that a message plainly asks for. Raises UsageError for an option out of range."""
    typed = typed_options(message)
    match = _ASKS_FOR_RESEARCH.fullmatch(typed.text)
    rest = match and (match["rest"] or match["chinese"])
    if not rest or _POINTS_BACK.fullmatch(rest):
        return None  # Only the model knows what "that" is.
    return _research_args(rest, typed.options)


def research_command(text: str) -> ResearchArgs:
    """The run for a topic that may have options in it."""
    typed = typed_options(text)
    return _research_args(typed.text, typed.options)


def is_small_talk(message: str) -> bool:
    """Whether a message is only a greeting or thanks."""
    return len(message) < 80 and bool(_SMALL_TALK.fullmatch(message.strip()))


def urls_in(message: str) -> list[str]:
    """The web addresses in a message, without the punctuation after them."""
    found = (url.rstrip(".,;:!?") for url in re.findall(r"https?://[^\s<>\"“”]+", message))
    return [url[:-1] if url.count(")") > url.count("(") else url for url in found]


def plain_search(message: str) -> ToolCall:
    """The search for a message when no model can choose one."""
    tool = TOOLS["search_and_fetch"]
    return ToolCall(tool.name, {tool.subject: next(iter(urls_in(message)), message)})


def _research_args(rest: str, options: dict[str, object]) -> ResearchArgs:
    topic = re.sub(r",?\s+(?:please|for me)\W*$", "", rest.strip(" .,"), flags=re.IGNORECASE)
    if whole := _QUOTED.fullmatch(topic.rstrip(" ?!")):
        topic = next(filter(None, whole.groups()))
    elif opening := _QUOTED.match(topic):
        topic = next(filter(None, opening.groups())) + topic[opening.end() :]
    return parse_arguments(ResearchArgs, {"topic": topic, **options})
