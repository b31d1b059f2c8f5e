"""From the characters that a PDF gives to those that a reader sees."""

import re
from unicodedata import normalize

from utils.text import RAISED, printable
from utils.words import STOP_WORDS

UNKNOWN = "\ufffd"
_LETTERS = "\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_LATIN = "A-Za-zÀ-ÖØ-öø-ԯ"
RIGHT_TO_LEFT = re.compile(f"[{_LETTERS}]")
_STRETCH = re.compile(rf"[{_LETTERS}](?:[^{_LATIN}]*[{_LETTERS}])?")
# TeX's older fonts give their ligatures as control codes, and put an accent before its letter.
_TEX_LIGATURE = re.compile(r"[\x0b\x0c\x0e\x1b-\x1f](?=[a-z])|(?<=[a-z])[\x0b\x1b]")
_TEX_LIGATURES = str.maketrans("\x0b\x0c\x0e\x1b\x1c\x1d\x1e\x1f", "ﬀﬁﬃﬀﬁﬂﬃﬄ")
_ACCENTS = dict(zip("´¨ˆ˜ˇ˚¸", "\u0301\u0308\u0302\u0303\u030c\u030a\u0327", strict=True))
_LOOSE_ACCENT = re.compile(f"([{''.join(_ACCENTS)}])([aceinorsuyzACEINORSUZı])(?<!´s)")
_SMALL = {
    1: str.maketrans("0123456789+-−=()abcdefgn", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍⁿ"),
    -1: str.maketrans("0123456789+-−=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎"),
}


def clean(text: str) -> str:
    """Plain letters in place of ligatures, loose accents and the shaped forms of Arabic."""
    if text.isascii() and text.isprintable():
        return text.strip()
    # PDFium gives a character beyond 16 bits as two surrogates.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = _TEX_LIGATURE.sub(lambda code: code[0].translate(_TEX_LIGATURES), text)
    text = _LOOSE_ACCENT.sub(lambda pair: pair[2].replace("ı", "i") + _ACCENTS[pair[1]], text)
    text = re.sub("[\ufb00-\ufdff\ufe70-\ufefc]", lambda form: normalize("NFKC", form[0]), text)
    text = re.sub("[\ufffe\uffff]", "", re.sub("[\x02\u2010]|\xad$", "-", text))
    return RAISED.join(" ".join(normalize("NFC", printable(t)).split()) for t in text.split(RAISED))


def off_the_line(before: str, text: str, level: int) -> str:
    """Text that is raised (1) or lowered (-1), so written that 10⁶ is never 106."""
    after_number = re.search(r"\d[.,]?$", before[-2:])
    if level > 0 and after_number and re.fullmatch(r"[-−+]?[0-9]+", text):
        return RAISED + text
    if text in ("st", "nd", "rd", "th"):
        return text
    if all(ord(sign) in _SMALL[level] or sign in " ,–*∗†‡" for sign in text):
        return text.translate(_SMALL[level])
    if after_number and text[0] != " ":
        return "_^"[level > 0] + (text if text.isalnum() else f"({text})")
    return text


def are_glyph_numbers(text: str, unmapped: bool) -> bool:
    """Whether a font's text is only the numbers of its glyphs, taken for letters."""
    if unmapped:  # Old TeX files have no map either, but number their glyphs as ASCII does.
        words = re.findall(r"\b[a-z]{2,}\b", text)
        return sum(len(word) for word in words if word in STOP_WORDS) <= len(text) / 30
    # Glyphs that are numbered by first use begin with these signs.
    first = re.findall(r'[!"#$%&]', text)
    private = len(re.findall("[\ue000-\uf8ff]", text))
    return (len(set(first)) > 4 and len(first) > len(text) / 7) or private > max(len(text) / 2, 20)


def in_reading_order(shown: str, from_right: bool) -> str:
    """Text that is given as it stands from left to right. Numbers and Latin words run that way."""
    if not from_right:
        return _STRETCH.sub(lambda stretch: in_reading_order(stretch[0], True), shown)
    dash = "" if re.search("[\u0620-\u064a\ufb50-\ufefc]", shown) else "-"  # Arabic turns a range.
    number = rf"[$€£₪]?\d+(?:[.,:/٫٬{RAISED}{dash}]\d+)*[%⁰¹²³⁴-⁹]*"
    latin = rf"\d*[{_LATIN}](?:[^{_LETTERS}]*[{_LATIN}\d])?"
    text = "".join(reversed(re.findall(f"{latin}|{number}|.", shown)))
    # Some files name a bracket by its shape and some by its meaning, so its place decides.
    text = re.sub(r"(?<!\S)\)(?=\w)", "(", re.sub(r"(?<=\S)\((?!\w)", ")", text))
    return re.sub(r"(?<!\S)\](?=\w)", "[", re.sub(r"(?<=\S)\[(?!\w)", "]", text))
