"""Read a text as a row of words, names and numbers, so that two texts can be laid side by side."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Literal

from tools.evidence.checker import lexicon
from utils.words import CJK, STOP_WORDS, plain_forms, stem, words

_LETTER = rf"[^\W\d_{CJK}]"
_PART = rf"[^\W{CJK}]"
_SPELLED = "|".join(sorted(lexicon.NUMBER_WORDS, key=len, reverse=True))
_SCALE = "|".join(lexicon.SCALES)
# An ordinal ends its number: "the first six" are not seven.
_TOKEN = re.compile(
    rf"""(?P<fraction>(?i:(?P<top>a|{_SPELLED})(?:[- ](?P<part>third|quarter|fifth|tenth)s?\b
            (?=\ of\b|[,.;]|$)|\ in\ (?P<whole>three|four|five|six|ten|twenty)\b)))
      | (?P<digits>(?:(?<![^\s(=])-)?(?:\d{{1,3}}(?:,\d{{3}})+(?!\d)|\d+|(?<![\w.])(?=\.\d))
            (?:\.\d+)*(?:(?:st|nd|rd|th)\b)?)(?:\s?(?P<scale>(?:{_SCALE})\b|[万亿]))?
      | (?P<spelled>(?i:(?:{_SPELLED})(?:(?<!st|rd|th)[- ](?:{_SPELLED}|{_SCALE}))*)(?!{_PART}))
      | (?P<han>[一二两三四五六七八九十][一二两三四五六七八九十百千万亿零]*)
      | (?P<word>(?:(?<![\w-])--)?(?:{_LETTER}|_){_PART}*(?:\.(?:{_LETTER}|_){_PART}+)*[+#]*)
      | (?P<sign>[{CJK}%])""",
    re.VERBOSE,
)
# The joints inside a spelled number: "a hundred and six", "one thousand, two hundred".
_JOINT = re.compile(
    rf"""\b(?P<article>a\ )?(?P<scale>{_SCALE})(?P<joint>,?\ and|,)?
        (?=\ (?:{_SPELLED})(?:[- ](?:{_SPELLED}))?\b(?:\ (?P<next>{_SCALE})\b)?)""",
    re.VERBOSE | re.IGNORECASE,
)
_CODE = re.compile(r"_|\d|^--|[+#]$|[a-z]\.[a-z]")
_CONTRACTIONS = (
    (re.compile(r"\b(?:cannot|can't)\b", re.I), "can not"),
    (re.compile(r"\bwon't\b", re.I), "will not"),
    (re.compile(r"n't\b"), " not"),
    (re.compile(r"\bnot (?:only|just)\b", re.I), "both"),
    (re.compile(r"\b(?:whether )?or not\b|\bno matter\b|\bNo\.(?= ?\d)"), "whether"),
    (
        re.compile(r"\b(\d{4})-(0[1-9]|1[0-2])-(\d\d)\b"),
        lambda m: f"{m[3]} {lexicon.MONTH_NAMES[int(m[2]) - 1].title()} {m[1]}",
    ),
    (re.compile(r"(?<![^\W\d])mW\b"), "milliwatts"),  # In lower case it would be megawatts.
    (re.compile(r"(?<=[A-Z])\((\d)\)"), r"\1"),  # PubMed's way to write CO₂.
    (re.compile(r"(?i)\bmore than(?= \W?\d)"), "over"),
    (re.compile(r"(?i)\b(?:less|fewer) than(?= \W?\d)"), "under"),
    (re.compile(r"(?<=\d)·(?=\d)"), "."),
    (re.compile(r"\bper cent\b"), "percent"),
    (re.compile(r"\b(?:[A-Z]\.){2,}"), lambda m: m[0].replace(".", "")),
)
FRACTION = "fraction"  # The unit of "a third", whose key is 33. A source may give it as counts.
_MARKS = str.maketrans("’‘−–‐‑", "''----")


@dataclass(frozen=True)
class Token:
    """A word as `text`, and as the `key` that it is compared by.

    A capitalised word that opens a sentence is an `opener`, since it may or may not be a name.
    """

    text: str
    key: str
    kind: Literal["word", "filler", "negation", "name", "opener", "number"]
    unit: str = ""
    after_comma: bool = False

    @property
    def carries_meaning(self) -> bool:
        """Whether this is more than grammar."""
        return self.kind not in ("filler", "negation")

    @property
    def with_unit(self) -> str:
        """The text and its unit, for a message."""
        plural = self.key != "1" and len(self.unit) > 2 and f"{self.unit}s" in lexicon.UNITS
        return f"{self.text} {self.unit}{'s' * plural}".strip()

    @property
    def is_year(self) -> bool:
        """Whether this looks like a year."""
        return not self.unit and bool(re.fullmatch(r"1\d{3}|20\d\d", self.text))

    @property
    def is_month(self) -> bool:
        """Whether this is the name of a month."""
        return self.kind == "name" and self.key in lexicon.MONTHS


Row = Sequence[Token]


@lru_cache(maxsize=20_000)
def tokens(sentence: str) -> tuple[Token, ...]:
    """The tokens of one sentence."""
    text = plain_forms(sentence).translate(_MARKS)
    for pattern, replacement in _CONTRACTIONS:
        text = pattern.sub(replacement, text)
    text = _JOINT.sub(_without_joint, text)
    matches = list(_TOKEN.finditer(text))
    found = []
    for i, match in enumerate(matches):
        gap = text[matches[i - 1].end() : match.start()] if i else ""
        comma = bool(re.search(r"[,;:()—。]", gap))
        if match["fraction"]:
            found.append(Token(match[0], _percent(match), "word", FRACTION, comma))
        elif match["word"] or match["sign"]:
            opens = not i or bool(re.search(r"[.:!?\t\"“]", gap))
            key, kind = _word(match[0], opens)
            called = text.startswith("()", match.end())
            found.append(Token(match[0], key, "name" if called else kind, after_comma=comma))
        else:
            following = matches[i + 1] if i + 1 < len(matches) else None
            touches = following and text[match.end() : following.start()] in ("", " ", "-")
            unit = lexicon.UNITS.get(following[0].lower(), "") if following and touches else ""
            unit = unit or lexicon.UNITS.get(text[match.start() - 1 : match.start()], "")
            found.append(Token(match[0], _value(match), "number", unit, comma))
    return tuple(found)


@lru_cache(maxsize=20_000)
def keys(text: str) -> frozenset[str]:
    """What a text is about: its meaningful words, cut short so that derived forms meet."""
    found = {word for word in words(text) if re.match(f"[{CJK}]", word)}
    for token in tokens(text):
        if token.kind == "number":
            found.add(token.key)
        elif token.carries_meaning and not re.match(f"[{CJK}]", token.text):
            parts = words(_unaccented(token.text))
            found.update(stem(part)[:6] for part in parts if part not in STOP_WORDS)
    return frozenset(found)


def meaning(row: Row) -> set[str]:
    """The keys of the tokens that are more than grammar."""
    return {token.key for token in row if token.carries_meaning}


def _word(
    text: str, opens: bool
) -> tuple[str, Literal["word", "filler", "negation", "name", "opener"]]:
    lower = text.casefold()
    shouted = len(text) > 1 and text.isupper()
    if lower in lexicon.NEGATIONS:
        return lower, "negation"
    if lower in lexicon.MONTHS and text[0].isupper() and not (opens and lower == "may"):
        return lexicon.MONTHS[lower], "name"
    if (lower in STOP_WORDS or lower in lexicon.FILLERS) and not shouted:
        return lower, "filler"
    if lower in lexicon.UNITS and (not text.istitle() or len(text) < 3):
        return lexicon.UNITS[lower], "word"
    if _CODE.search(text):
        return lower.lstrip("-"), "name"
    plain = _unaccented(lower)
    if text[1:] != text[1:].lower():
        return (plain[:-1] if re.fullmatch("[A-Z]+s", text) else stem(plain)), "name"
    if text[0].isupper():
        return stem(plain), "opener" if opens else "name"
    return stem(plain), "word"


def _unaccented(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))


def _without_joint(match: re.Match[str]) -> str:
    """One number as a bare run of words. In a range or a list, the joint parts two numbers."""
    scale, following = (lexicon.SCALES.get((match[g] or "").lower(), 0) for g in ("scale", "next"))
    if match["joint"] == ",":
        is_one = 0 < following < scale
    elif scale == 100 and following > scale:  # "two hundred and fifty thousand"
        is_one = "between" not in match.string[: match.end()].lower().split()[-4:]
    else:
        is_one = following < scale
    return f"{'one ' * bool(match['article'])}{match['scale']}" if is_one else match[0]


def _percent(match: re.Match[str]) -> str:
    numbers = lexicon.NUMBER_WORDS | {"a": 1, "quarter": 4}
    top, bottom = match["top"].casefold(), (match["part"] or match["whole"]).casefold()
    return str(round(100 * numbers.get(top, 1) / numbers.get(bottom, 1)))


def _value(match: re.Match[str]) -> str:
    """A number in one spelling: "1,500", "1.5 thousand" and "1500.0" all give "1500"."""
    if match["han"]:
        return str(_add_up([lexicon.HAN_NUMERALS[sign] for sign in match["han"]]))
    if match["spelled"]:
        parts = re.split("[- ]", match["spelled"].casefold())
        return str(_add_up([(lexicon.NUMBER_WORDS | lexicon.SCALES).get(p, 0) for p in parts]))
    digits = re.sub(r"[a-z,]", "", match["digits"])
    if digits.count(".") > 1 or len(digits) > 24:
        return digits
    scale = lexicon.SCALES.get(match["scale"]) or lexicon.HAN_NUMERALS.get(match["scale"], 1)
    # Version 3.10 is not version 3.1, so only zeros that make up the whole fraction go.
    if scale == 1 and re.search(r"\.0*[1-9]\d*0$", digits) and not digits.startswith(("0", ".")):
        return digits
    return format((Decimal(digits) * scale).normalize(), "f")


def _add_up(parts: list[int]) -> int:
    total = group = last = 0
    for part in parts:
        if part >= 1000:
            total = (
                total * part if total and not group + last else total + (group + last or 1) * part
            )
            group = last = 0
        elif part == 100 or (part == 10 and 0 < last < 10):
            group, last = group + (last or 1) * part, 0
        else:
            last += part
    return total + group + last
