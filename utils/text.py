"""Keep text from users, pages and the model as plain text."""

import re

_ESCAPE_SEQUENCE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))")
# Control characters, lone surrogates, and the invisible marks that reorder or hide text.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff"
    "\U000e0000-\U000e007f]"
)
# An underscore inside a word is no markup, and identifiers read better without backslashes.
_MARKUP = re.compile(r"[\\`*\[\]<|~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_START = re.compile(r"^(?:[#>+=-]|\d+(?=[.)](?: |$)))")

# A source's text may gain only white space, or quotes from it would not be verbatim. So it is a
# space of its own kind, which NFC text never holds, that says "the next number is raised".
RAISED = "\u2000"
_WHOLE_NUMBER = "[-−+]?[0-9]+"
_RAISED_NUMBER = re.compile(f"(?<=[0-9.,]){RAISED}({_WHOLE_NUMBER})")
_SUPERSCRIPTS = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")


def printable(text: str) -> str:
    """Remove terminal escapes and control characters. Newlines and tabs stay."""
    return _UNPRINTABLE.sub("", _ESCAPE_SEQUENCE.sub("", text))


def one_line(text: str) -> str:
    """Printable text with every run of white space as one space, and raised numbers shown so."""
    shown = _RAISED_NUMBER.sub(lambda number: number[1].translate(_SUPERSCRIPTS), text)
    return " ".join(printable(shown.replace("\r", " ")).split())


def single_spaced(text: str) -> str:
    """As `one_line`, for a source's own text: RAISED stays as it is."""
    text = printable(text.replace("\r", " "))
    if RAISED not in text:
        return " ".join(text.split())
    return re.sub(r"\s+", lambda gap: RAISED if gap[0] == RAISED else " ", text.strip())


def gap_before_raised(raised: str) -> str:
    """What sets raised text off from a number before it. Only whole numbers can be shown raised."""
    return RAISED if re.fullmatch(_WHOLE_NUMBER, raised.rstrip()) else " "


def shorten(text: str, limit: int) -> str:
    """One line of at most `limit` characters, cut at a space where there is one."""
    line = one_line(text)
    if len(line) <= limit:
        return line
    head = line[: limit - 1]
    return (head.rsplit(" ", 1)[0] if " " in head[limit // 2 :] else head).rstrip(" ,;:") + "…"


def escape_inline(text: str) -> str:
    """As `escape_markdown`, for a text that never starts a line."""
    return _MARKUP.sub(r"\\\g<0>", one_line(text))


def escape_markdown(text: str) -> str:
    """One line that a Markdown reader shows exactly as given."""
    escaped = escape_inline(text)
    return _BLOCK_START.sub(lambda m: m[0] + "\\" if m[0].isdigit() else "\\" + m[0], escaped)


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """A number with its noun: "1 source", "2 sources"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
