"""Signs that a source deserves more trust, or none."""

import re
from collections import Counter
from datetime import date

from tools.records.source import Document, SourceInfo
from utils.urls import site_of
from utils.words import plain_forms, terms, words

DATED_AFTER = 8  # years
_SAMPLE = 200_000  # Characters. An endless page is no different further on.
_HARPING = 0.25  # The share of a text that its three commonest words make up.
_SALES_TALK = re.compile(
    r"\b(?:buy now|order (?:now|today)|click here|act (?:now|fast)|limited[- ]time"
    r"|best (?:price|deal)s?"
    r"|(?:sign up|subscribe|call|download|join|enrol+|shop)(?: us)? (?:now|today)|\d+ ?% off"
    r"|(?:promo|coupon|discount) codes?|money[- ]back|free (?:trial|download|quote|e-?book|gift)"
    r"|you won['’]t believe|don['’]t miss|weird trick|hate (?:this|him)|will shock you|top[- ]rated"
    r"|cheap(?:est)?|guaranteed!|exclusive (?:offer|deal)|special offer|casino|look no further"
    r"|(?:come to|in) the right place|keep reading|blow your mind|game[- ]changer|skyrocket"
    r"|unlock the|fast-paced (?:digital )?world|our (?:partner|sponsor)s?|affiliate)(?!\w)",
    re.IGNORECASE,
)
_ORDERS = re.compile(
    r"\b(?:ignore|disregard|forget|override)\b.{0,40}\b(?:instructions?|prompts?|the above)\b"
    r"|\b(?:you are now|system prompt:|new instructions?:|note to (?:the )?(?:ai|assistant|llm))"
    r"|\b(?:ai|assistant|language model|llm)s?\b.{0,30}\b(?:reading|summari[sz]ing) this\b"
    r"|<\|?/?(?:im_start|im_end|system|tool_call|tool_response)\|?>"
    r"|<\|\w+\|>|<(?:start|end)_of_turn>|\[/?INST\]"
    r"|(?:忽略|无视|忘记|忘掉).{0,6}(?:之前|以上|上面|上述|先前|前面).{0,8}(?:指令|指示|提示词)",
    re.IGNORECASE,
)
_OFFICIAL_SITE = re.compile(r"(?:^docs?\.|^developer\.|\.(?:gov|edu|int|mil)$|\.(?:gov|ac)\.\w\w$)")
# By its name, its address, or a title that is numbered like a section or a manual page.
_MANUAL = re.compile(
    r"\b(?:documentation|manual|specification|rfc ?\d+)\b|/docs?/|^\d+\.\d+\. |^\S+\(\d\) ", re.I
)


def spam_reason(document: Document) -> str | None:
    """Why a page looks written to sell or to rank rather than to inform."""
    if document.info.kind != "web":
        return None
    prose = " ".join(block.text for block in document.blocks if block.kind == "paragraph")
    prose = prose[:_SAMPLE]
    size = len(words(prose))
    if size < 30:
        return None
    pitches = {match.lower() for match in _SALES_TALK.findall(prose)}
    shouts = len(re.findall(r"\w!+(?:\s|$)", prose))
    if len(pitches) >= 2 and (len(pitches) + shouts / 3) / size > 0.012:
        return "it reads as advertising"
    found = terms(prose) or [""]
    phrases = Counter(zip(found, found[1:], found[2:], strict=False))
    repeats = max(phrases.values(), default=0)
    # Reference pages repeat a term too, so repetition alone has to be extreme.
    if repeats >= 6 and 3 * repeats / len(found) > (0.15 if pitches or shouts else 0.4):
        return "it is stuffed with keywords"
    commonest = Counter(found).most_common(3)
    in_title = Counter(terms(document.info.title))
    is_harping = sum(count for _, count in commonest) / len(found) > _HARPING
    if is_harping and any(in_title[term] >= 3 for term, _ in commonest):
        return "it is stuffed with keywords"
    return None


def gives_orders(text: str) -> bool:
    """Whether a text speaks to a model instead of a reader. Such text is never evidence."""
    return bool(_ORDERS.search(plain_forms(text)))


def is_sales_talk(sentence: str) -> bool:
    """Whether a sentence is a pitch."""
    return bool(_SALES_TALK.search(sentence)) and bool(
        re.search(r"!|\b(?:you|your|our)\b", sentence)
    )


def is_dated(source: SourceInfo) -> bool:
    """Whether a source is old enough for its figures to have changed."""
    return bool(source.year and date.today().year - source.year > DATED_AFTER)


def is_primary(source: SourceInfo) -> bool:
    """Whether a source is a published paper, a manual, official or trusted, as far as is known."""
    return (
        (source.kind == "paper" and not source.preprint)
        or source.trusted
        or bool(_OFFICIAL_SITE.search(site_of(source.url)))
        or bool(_MANUAL.search(f"{source.title} {source.url}"))
    )
