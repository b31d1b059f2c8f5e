"""What the user's own words settle, so that it does not depend on a weak model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tools.definitions import ResearchArgs, parse_arguments, without_focus
from tools.models.messages import ToolCall
from tools.search.papers.identifiers import paper_ids_in
from utils.text import one_line
from utils.words import coverage

_WISH = r"i(?:\s+want|['’]d\s+like|\s+would\s+like|\s+need)"
_POLITE = (
    r"(?:(?:please|now|next|also|ok(?:ay)?|hi|hey|hello|thanks|footnote|let['’]s|help\s+me"
    rf"|(?:can|could|would|will)\s+you|{_WISH}\s+(?:you\s+)?to)[,.!]?\s+)*"
)
_KIND = r"(?:(?:an?|some)\s+)?(?:(?:deep|thorough|detailed|full|comprehensive|cited)[_ ,-]+)*"
_ASKS_FOR_RESEARCH = re.compile(
    rf"""{_POLITE}(?:
        (?:use|run|call|start)\s+(?:the\s+)?deep[_ -]research(?:\s+tool)?
            (?:\s+(?:to\s+(?:investigate|research|study|explore|analy[sz]e|find\s+out(?:\s+about)?
            |look\s+into|learn\s+about)|to|on|for|about|into))?
      | (?:do|run|conduct|perform|start|carry\s+out|{_WISH})\s+{_KIND}
            (?:research|dive|investigation)\s+(?:on|into|about|of|regarding)
      | (?:write|give|make|prepare|create|produce|compile|{_WISH})\s+(?:me\s+)?{_KIND}
            (?:\w+\s+)?report\s+(?:on|about)
      | deep[ -]dive(?:\s+(?:on|into))?
      | (?:deep[_ -]|deeply\s+)?(?:research|investigate)
            (?!\s+(?:is|was|has|shows?|says|suggests?|papers?|methods?|can|seems|indicates?)\b)
            (?!\s+(?:on|into)\s[^"“]{{0,60}}\s(?:shows|suggests|indicates|says)\s)
            (?:\s+(?:on|into|about))?
    )(?:\s+(?:this|the\s+following)(?:\s+(?:topic|question))?(?=:))?(?::\s*|\s+)(?P<rest>.+)
    | (?:请|帮我)*(?:深入|深度)?(?:研究|调研)(?!表明|显示|发现|生[^物成态命产]|员|人员|方法)
        (?:一下)?[:：]?\s*(?P<chinese>.+)""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
_JOINT = r"(?:[,;]\s*)?(?:\b(?:with|and|at|using|in|to|set)\s+)?(?:\ban?\s+)?(?:--)?"
_IS = r"\s*(?:=|:|\bof\b|\bto\b)?\s*"
# After "=" anything is meant as the value. In prose, "a depth of 40 fathoms" is the topic.
_ASSIGNED = r"\s*=\s*(-?\w+(?:\.\d+)?)"
_SMALL_COUNT = r"(-?\d)\b(?![.,]\d|\s*(?:[kcm]?m|ft|feet|met(?:re|er)s?|inch(?:es)?|bits?)\b)"
_MODES = "speed|balanced|quality"
_OPTIONS = {
    "depth": rf"\bdepth(?:{_ASSIGNED}|{_IS}{_SMALL_COUNT})",
    "breadth": rf"\bbreadth(?:{_ASSIGNED}|{_IS}{_SMALL_COUNT})",
    "quality_threshold": (
        rf"\b(?:quality[_ -]threshold|threshold(?=\s*=|{_IS}0?[.,]\d))"
        rf"(?:{_IS}(-?\d*[.,]?\d+%?)|{_ASSIGNED})"
    ),
    "mode": rf"\bmode{_IS}({_MODES})\b|\b({_MODES}) mode\b|\bmode=(\w+)",
    "profile": r"\bprofile\s*=\s*(\w+)|(?<=--)profile (\w+)",
    "since": r"(?:\bsince\s*[=:]\s*|(?<=--)since |\b(?:published|sources) since )(\w[\w-]*)",
    "language": r"(?:\blanguage\s*=\s*|(?<=--)language )([\w-]+)"
    r"|\b(?:write|answer|reply)(?: it| the report)? in ((?-i:[A-Z][a-z]+(?:an|ish|ese|ch|ic)))\b",
    "length": rf"\blength{_IS}(brief|standard|long)\b|\blength=(\w+)",
}
_SITE = r"(?:\s*=\s*|:|(?<=--site) |(?<=-exclude-site) )([^\s\"“]*[^\s\"“.,;?!])"
_LISTS = {
    "exclude_sites": rf"(?:(?<!\S)-|\bexclude[-_])sites?{_SITE}",
    "sites": rf"\bsites?{_SITE}",
}
_ASKS_FOR_PAPERS = re.compile(
    rf"{_POLITE}(?:(?:search|query|check|use) (?:search_)?(?:pubmed|academic|the literature)"
    r" (?:for|on|about|to find)(?: (?:papers|studies|articles) (?:on|about))?"
    r"|(?:find|list|show|get|search for)(?: me)? (?:\w+ ){0,2}?(?:papers|publications)"
    r" (?:on|about|regarding)) (?P<rest>.+)",
    re.IGNORECASE,
)
_THOROUGH = re.compile(r",?\s*\b(?:in[ -]depth|thoroughly|in detail)\b", re.IGNORECASE)
_QUOTED = re.compile(r"\"([^\"]+)\"|“([^”]+)”|(?<!\w)'((?:[^']|\b'\b)+)'(?!\w)")
_POINTS_BACK = re.compile(
    r"(?:(?-i:it)|this|that|them|these|those|the (?:same|above|topic))(?: \w+){0,2}\W*",
    re.IGNORECASE,
)
_FACTUAL = re.compile(
    r"(?!.*\b(?:you|your|it|that|this|they|them|he|she|today)\b)"
    r"(?:who|what|when|where|which|why|how|is|are|was|were|does|do|did|can)\b.{6,300}\?",
    re.IGNORECASE,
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
        if match := pattern.search(_unquoted(text)):
            value = next(filter(None, match.groups()), "true").lower().replace(",", ".")
            options[name] = float(value[:-1]) / 100 if value.endswith("%") else value
            text = one_line(text[: match.start()] + " " + text[match.end() :])
    for name, sites in _LISTS.items():
        found = []
        while match := re.search(f"{_JOINT}(?:{sites})", _unquoted(text), re.IGNORECASE):
            found.append(match[1])
            text = one_line(text[: match.start()] + " " + text[match.end() :])
        options |= {name: found} if found else {}
    text, profile = without_focus(text)
    return Typed(text, {"profile": profile, **options} if profile else options)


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
    """Whether a message is only a greeting or thanks. A bare "ok" may agree to a search."""
    agrees = message.lower().strip(" .!") in ("ok", "okay")
    return len(message) < 80 and not agrees and bool(_SMALL_TALK.fullmatch(message.strip()))


def needs_a_search(message: str) -> bool:
    """Whether a message asks for papers, or about the world in a way that makes sense alone."""
    text = typed_options(message).text
    is_arithmetic = not re.search(r"[^\W\d]{4}", text[5:])
    return bool(_FACTUAL.fullmatch(text) or _ASKS_FOR_PAPERS.fullmatch(text)) and not is_arithmetic


def asks_to_look_into(message: str) -> bool:
    """Whether a message opens like a request for research or a comparison."""
    opening = rf"{_POLITE}(?:compare|contrast|(?:deep )?research|investigate|比较|研究)"
    return bool(re.match(opening, message.strip(), re.IGNORECASE))


def speaks_of_research(message: str) -> bool:
    """Whether a message could be asking for more than a short answer."""
    return bool(re.search(r"(?i)research|investigat|report|depth|deep|thorough|研究|调研", message))


def addresses_in(message: str) -> list[str]:
    """The web addresses and papers' ids in a message, without the punctuation after them."""
    found = (url.rstrip(".,;:!?") for url in re.findall(r"https?://[^\s<>\"“”]+", message))
    urls = [url[:-1] if url.count(")") > url.count("(") else url for url in found]
    return urls + paper_ids_in(message)


def plain_search(message: str) -> ToolCall:
    """The search for a message when no model can choose one."""
    text = typed_options(message).text or message
    if addresses := addresses_in(text):
        return ToolCall("search_and_fetch", {"query": addresses[0]})
    if match := _ASKS_FOR_PAPERS.fullmatch(text):
        name = "search_pubmed" if "pubmed" in text.lower() else "search_academic"
        return ToolCall(name, {"query": re.sub(r"(?i) [io]n pubmed\W*$", "", match["rest"])})
    return ToolCall("search_and_fetch", {"query": text})


def keep_the_question(calls: Sequence[ToolCall], message: str) -> bool:
    """Whether any call asks for half of what a message does. A small model may keep only a name."""
    wanted = str(plain_search(message).arguments["query"])
    return any(coverage(wanted, " ".join(map(str, c.arguments.values()))) >= 0.5 for c in calls)


def _unquoted(text: str) -> str:
    """The text with what is quoted blotted out, and every other character in its place."""
    return _QUOTED.sub(lambda match: "\0" * len(match[0]), text)


def _research_args(rest: str, options: dict[str, object]) -> ResearchArgs:
    topic = re.sub(r",?\s+(?:please|for me)\W*$", "", rest.strip(" .,"), flags=re.IGNORECASE)
    if whole := _QUOTED.fullmatch(topic.rstrip(" ?!")):
        topic = next(filter(None, whole.groups()))
    elif (opening := _QUOTED.match(topic)) and not _QUOTED.search(topic, opening.end()):
        topic = next(filter(None, opening.groups())) + topic[opening.end() :]
    return parse_arguments(ResearchArgs, {"topic": topic, **options})
