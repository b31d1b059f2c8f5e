"""Take a model's text apart into plain sentences. Its links and references are thrown away."""

import re

from utils.sentences import split_sentences
from utils.text import one_line, printable

_REFERENCE_LIST = re.compile(
    r"^[#*_\s]*(?:references?|sources?|bibliography|citations|works cited|further reading|参考文献)"
    r"[*_\s]*(?:[:：].*)?$|^\s*(?:[-*] )?\[\^?\d+\]:? .*(?:https?:|www\.|doi|\(\d{4}\)).*$",
    re.IGNORECASE | re.MULTILINE,
)
_ADDRESS = (
    r"(?:(?:[a-z][a-z0-9+]{1,9}://|www\.|doi:\s*|\b10\.\d{4,9}/|arxiv:\s*|pmid:?\s*(?=\d)"
    r"|\b[\w-]+(?:\.[\w-]+)*\.(?:com|org|net|edu|gov|io)/)[^\s<>()\]]*[^\s<>()\].,;:!?])"
)
_LINK = re.compile(r"!?\[([^\]]*)\]\([^)]*\)")
_ASIDE_WITH_ADDRESS = re.compile(rf"\s*[(\[<][^()\[\]<>]*{_ADDRESS}[^()\[\]<>]*[)\]>]", re.I)
_BARE_ADDRESS = re.compile(rf"(?:,?\s+(?:see|at|from|via|source:))?\s*{_ADDRESS}", re.I)
_CITATION = re.compile(
    r"\s*(?:\[\^?(?:(?:source|note|ref\w*):? ?)?\d+(?:\s*[,–-]\s*\d+)*\](?!\w)|【[^】]*】"
    r"|[(\[](?:source|note|ref)s?[: ][^()\[\]]{1,60}[)\]]"
    r"|\([A-Z][\w-]+(?: et al\.?| (?:and|&) [A-Z][\w-]+)?, (?:19|20)\d\d\))",
    re.IGNORECASE,
)
_HEADING = re.compile(r"#{1,6}\s+(.*)|\*\*([^*]{1,80})\*\*:?")
_BULLET = re.compile(r"^(?:[-*•>]|\d+[.)])\s+")
_EMPHASIS = re.compile(r"\*\*(.+?)\*\*|(?<![\w*])\*(\w[^*]*?)\*(?![\w*])|`([^`]+)`")
_CHATTER = re.compile(
    r"(?:sure|certainly|of course|okay)\b|here(?: is| are|['’]s)\b.*:$|i (?:hope|can|will|have)\b"
    r"|the (?:text|passage) (?:discusses|describes|explains|suggests|says|provides|is about"
    r"|mentions|states|notes|highlights|outlines|refers)"
    r"|(?:the|this) (?:user|author|writer)(?:['’]s (?:text|question|message)"
    r"| (?:is (?:ask|discuss|describ|explain|talk)ing|asks|mentions|discusses|describes)\b)"
    r"|let me know|(?:topic|section|question|notes?):",
    re.IGNORECASE,
)
_REPORTED = re.compile(
    r"(?i)^(?:(?:the|this) (?:\w+['’]s )?(?:text|note|passage|author|user) \w+(?: us)? that"
    r"|according to the (?:text|notes?|passage|evidence),|in (?:simple|plain)r? (?:terms|words),) "
)
_ENDED = re.compile(r"[.!?。！？][\"'”’)]*$")


def without_links(text: str) -> str:
    """One line without addresses, DOIs or citation marks."""
    text = _LINK.sub(r"\1", one_line(text))
    for pattern in (_ASIDE_WITH_ADDRESS, _BARE_ADDRESS, _CITATION):
        text = pattern.sub("", text)
    return text.strip()


def read_prose(text: str, cut_short: bool = False) -> tuple[str | None, list[list[str]]]:
    """The heading that a text opens with, if any, and its paragraphs as sentences."""
    body = _REFERENCE_LIST.split(printable(text))[0]
    body = re.sub(r"(?s)```.*?(?:```|$)", "", body)
    heading: str | None = None
    paragraphs: list[list[str]] = []
    blocks = [block for block in re.split(r"\n\s*\n", body) if block.strip()]
    for block in blocks:
        sentences: list[str] = []
        # A line that goes on in lower case was only wrapped.
        for line in re.sub(r"(?<=[\w,])\n(?=[a-z])", " ", block.strip()).split("\n"):
            if titled := _HEADING.fullmatch(line.strip()):
                if not (heading or paragraphs or sentences):
                    heading = _plain(titled[1] or titled[2])
            elif not line.lstrip().startswith("|"):
                sentences += split_sentences(_plain(_BULLET.sub("", line.strip())))
        if cut_short and block is blocks[-1] and sentences and not _ENDED.search(sentences[-1]):
            sentences.pop()
        kept = [
            s
            for s in map(_direct, sentences)
            if re.search(r"\w", s) and not (_CHATTER.match(s) or s[-1] == ":")
        ]
        if kept:
            paragraphs.append([s if _ENDED.search(s) else f"{s}." for s in kept])
    return heading, paragraphs


def _direct(sentence: str) -> str:
    """A sentence without "The text says that"."""
    sentence = re.sub(r"(?<=\w)' s\b", "'s", sentence)  # A slip of small models' tokenizers.
    rest = _REPORTED.sub("", sentence)
    if rest != sentence:  # The second half of "says that A and that B".
        rest = rest.replace(" and that ", " and ")
    is_plain_word = rest != sentence and re.match(r"[a-z]+[ ,'’]", rest)
    return rest[0].upper() + rest[1:] if is_plain_word else rest


def _plain(line: str) -> str:
    return _EMPHASIS.sub(lambda match: match[1] or match[2] or match[3], without_links(line))
