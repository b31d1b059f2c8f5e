"""Read a cell as one figure or one range. What could be read in two ways is not read."""

import re
from typing import NamedTuple

PEOPLE = "people"
_SCALES = {"thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
_MONEY_SCALES = {"k": 1e3, "m": 1e6, "b": 1e9, "bn": 1e9, "tn": 1e12}  # Elsewhere, m is metres.
_GROUPING = dict.fromkeys(("en", "ja", "zh"), ",") | dict.fromkeys(("de", "es", "it", "pt"), ".")
_NUMBER = r"\d+(?:[.,]\d+|[ '’]\d{3}(?!\d))*"
_FIGURE = re.compile(
    rf"""(?:(?i:about|around|approx\.|approximately|roughly)\ |[~≈]\ ?)?
    (?P<count>[nN]\ ?=\ ?)?(?P<money>[A-Z]{{0,2}}[$€£¥₹]\ ?|(?:USD|EUR|GBP|CHF)\ ?)?
    (?P<low>[-−]?{_NUMBER})
    (?:(?:%(?=[^%]+%))?(?:\ ?[-–]\ ?|\ to\ )(?P=money)?(?P<high>{_NUMBER}))?
    (?P<unit>(?:\ ?(?:[^\W\d]|[%°$€£¥₹]|/\ ?[^\W\d]).*?)?)\.?""",
    re.VERBOSE,
)
# An ordinal, a name such as "5G", a date, a time of day, or a bound.
_NO_UNIT = re.compile(
    r"(?:st|nd|rd|th|[a-z])\b| ?(?:[ap]\.?m|ad|bce?|ce|jan|feb|mar|apr|may|june?|july?|aug|sept?"
    r"|oct|nov|dec|\w+uary|march|april|august|\w+[mo]ber|年.+|年$)\b"
    r"|.*(?:\+|\b(?:or|and|at least|at most|vs|versus)\b)"
)
# Studies call those whom they count by many names.
_PEOPLE = re.compile(
    r"(?:(?!of |per )[A-Za-z-]+ ){0,3}(?:participants|patients|people|persons|subjects"
    r"|individuals|respondents|volunteers|adults|women|men|children|infants|adolescents|students)"
    r"(?: (?:with|who|\w+ing) \D+)?"
)


class Figure(NamedTuple):
    """`unit` has the currency, and all the words after the number, its period among them."""

    low: float
    high: float
    unit: str


def figures_in(texts: list[str], language: str) -> list[Figure | None]:
    """The figure of each cell in a column. The others help to tell what a comma is."""
    grouping = _GROUPING.get(language, "")
    if grouping and any(re.search(rf"\d[{grouping}]\d\d?(?!\d)", text) for text in texts):
        grouping = ""
    return [_figure(" ".join(text.split()), language, grouping) for text in texts]


def _figure(text: str, language: str, grouping: str) -> Figure | None:
    if not (found := _FIGURE.fullmatch(text)):
        return None
    money, unit, scale = (found["money"] or "").strip(), found["unit"], 1.0
    # A billion is not the same in all languages. There it stays a part of the unit.
    scales = (_SCALES | _MONEY_SCALES if money else _SCALES) if language == "en" else {}
    if (word := re.match(r" ?([A-Za-z]+)\b", unit)) and word[1].lower() in scales:
        scale, unit = scales[word[1].lower()], unit[word.end() :]
    low, high = (_number(n, grouping) for n in (found["low"], found["high"] or found["low"]))
    if low is None or high is None or low > high or _NO_UNIT.match(unit.lower()):
        return None
    unit = re.sub(r"^ per ?cent\b", "%", unit)
    unit = re.sub(r" ?/ ?| an? ", " per ", unit).strip()
    if _PEOPLE.fullmatch(unit) or (found["count"] and not unit):
        unit = PEOPLE
    # Only a plural's ending goes, since "ms" is not "m", nor "Mb" "MB".
    return Figure(low * scale, high * scale, money + re.sub(r"(?<=[a-z]{3})s\b", "", unit))


def _number(text: str, grouping: str) -> float | None:
    text = text.replace("−", "-")
    grouped = re.fullmatch(r"(-?[1-9]\d{0,2}([ '’.,])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?", text)
    if grouped and (grouped[2] not in ".," or grouped[2] == grouping or grouped[3]):
        return float(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}")
    is_plain = not grouped and re.fullmatch(r"-?(?:0|[1-9]\d{0,17})(?:[.,]\d+)?", text)
    return float(text.replace(",", ".")) if is_plain else None
