"""Find a clause's names and numbers in a text, however they are spelled there."""

import re
from collections.abc import Sequence

from tools.evidence.checker import lexicon
from tools.evidence.checker.tokens import Row, Token, tokens

_FIGURE = re.compile(r"\d+(?:[.,]\d+|\s\d{3}\b)*")
LONGEST_NUMBER = 24  # digits. A longer one is a code, and is neither rounded nor computed with.


def anchors(claim: Row) -> list[Token]:
    """The names and numbers of a clause, which its source must have too."""
    return [
        token
        for token in claim
        if (token.kind == "name" and len(token.text) > 1)
        or (
            token.kind == "number"
            and (token.unit or token.text.lower() not in lexicon.LOOSE_NUMBERS)
        )
    ]


def lacking(claim: Row, source: Sequence[Row]) -> list[Token]:
    """The names and numbers of a clause that a text does not have in any spelling."""
    return [token for token in anchors(claim) if not has(source, token, claim)]


def figures_in(text: str) -> set[str]:
    """The whole numbers of a text, whichever marks its language groups and divides them by."""
    ungrouped = (re.sub(r"[.,\s](?=\d{3}(?!\d))", "", n) for n in _FIGURE.findall(text))
    return {number.replace(",", ".") for number in ungrouped}


def lacking_digits(text: str, source: str) -> list[str]:
    """The figures of a text that a source lacks, whatever their languages.

    Those group, divide and scale numbers in their own ways (1.250,5; 3万), so beside a number of a
    thousand or more only the significant digits are compared.
    """
    spelled = (
        str(lexicon.MONTH_NAMES.index(token.key) + 1) if token.is_month else token.key
        for token in tokens(source)
        if token.is_month or token.kind == "number"
    )
    known = {*figures_in(source), *spelled}
    scaled = {_significant(t.key) for t in tokens(text) if t.kind == "number" and _is_large(t.key)}

    def is_known(figure: str) -> bool:
        alike = [each for each in known if _significant(each) == _significant(figure)]
        is_scaled = _significant(figure) in scaled or _is_large(figure)
        return any(is_scaled or _is_large(each) or _bare(each) == _bare(figure) for each in alike)

    return [figure for figure in sorted(figures_in(text)) if not is_known(figure)]


def has(source: Sequence[Row], token: Token, claim: Row = ()) -> bool:
    """Whether a text has this name or number, be it rounded, abbreviated or spelled out."""
    i = claim.index(token) if token in claim else 0
    if token.kind == "number":
        qualifier = claim[i - 1].text.lower() if i else ""
        return any(same_number(token, other, qualifier) for row in source for other in row)
    forms = lexicon.SHORT_FORMS.get(token.key, ())
    if any(same_name(token, other) or other.text in forms for row in source for other in row):
        return True
    # A site's address runs its name together: "The Daily Post" is thedailypost.com.
    runs = (claim[a:b] for a in range(max(i - 3, 0), i + 1) for b in range(i + 1, i + 5))
    joined = {"".join(t.text for t in run).lower() for run in runs if token in run and run[1:]}
    if any(other.text.lower() in joined for row in source for other in row):
        return True
    if token.text.rstrip("s").isupper() and len(short := token.text.rstrip("s").lower()) > 1:
        return any(short in _initials(row, len(short) < 3) for row in source)
    # The clause may spell out what the source abbreviates.
    shorts = {t.text.lower() for row in source for t in row if t.text.isupper() and t.text[1:]}
    initials = _initials(claim, True)
    return any(token.text[0].lower() in short and short in initials for short in shorts)


def same_name(a: Token, b: Token) -> bool:
    """Whether two tokens name one thing, as "Ghana" and "Ghanaian" do."""
    if a.key == b.key or a.text.lower() == b.text.lower():
        return True
    short, long = sorted((a.key, b.key), key=len)
    if not long.isalpha():  # sqlite3 and os.path name SQLite and os too.
        return a.key == short and short in long.rstrip("0123456789").replace(".", "_").split("_")
    return len(short) > 3 and long.startswith(short.rstrip("aeiy")) and len(long) - len(short) < 4


def same_number(claimed: Token, given: Token, qualifier: str = "") -> bool:
    """Whether a number is the given one. After a `qualifier` such as "about" it may be rounded."""
    if given.kind != "number" or (claimed.unit and given.unit and claimed.unit != given.unit):
        return False
    if claimed.key.lstrip("-") == given.key or claimed.key == given.key:
        return True
    if claimed.key.count(".") > 1 or given.key.count(".") > 1:
        return given.key.startswith(f"{claimed.key}.") or claimed.key == f"{given.key}.0"
    if len(claimed.key) > LONGEST_NUMBER:
        return False
    value, exact = float(claimed.key), float(given.key)
    if qualifier in lexicon.APPROXIMATELY and not claimed.is_year:
        step = 10 ** (len(claimed.key) - len(claimed.key.rstrip("0")))
        return abs(value - exact) <= min(step / 2, abs(exact) * 0.06)
    if claimed.is_year:
        return False
    if claimed.unit == given.unit == "percent" and value >= 10 and value == round(exact):
        return True
    # A bound is rounder than the figure that it stands for, and near it.
    is_rounder = len(_significant(claimed.key)) < len(_significant(given.key))
    if qualifier in ("under", "within"):
        return is_rounder and value * 0.9 < exact < value
    return qualifier == "over" and is_rounder and value < exact < value * 1.1


def _is_large(figure: str) -> bool:
    return len(figure.partition(".")[0]) > 3


def _bare(figure: str) -> str:
    return (figure.rstrip("0").rstrip(".") if "." in figure else figure).lstrip("0")


def _significant(figure: str) -> str:
    return re.sub(r"\D", "", figure).strip("0")


def _initials(row: Row, capitals_only: bool) -> str:
    return "".join(
        " " if capitals_only and t.text[0].islower() else t.text[0].lower()
        for t in row
        if t.kind != "filler"
    )
