"""Edit RTF to hold only what a reader sees, as office_xml.py does for XML."""

import re

from tools.reading.office_html import as_shown

# A run of text, a brace, or a control word with its number.
_TOKEN = re.compile(r"((?:\\u-?\d+ ?|\\['\\{}~_-]|[^\\{}])++)|([{}])|\\([a-zA-Z]+)(-?\d*) ?|\\\W")
_CHARACTER = re.compile(r"\\u(-?\d+) ?(?:\\'\w\w|\?)?|\\'(\w\w)|\\?([^\r\n])")
_FONT = re.compile(r"\\f(\d+)(?:\\\w+ ?|\s|\{\\\*[^{}]*\})*+([^\\{};]+)[;{]")
_SYMBOL_FIELD = re.compile(r'\{\\field\s*\{\\\*\\fldinst[^"]{0,200}SYMBOL (\d+) \\\\f "([\w ]+)"')
_NO_TEXT = ("fonttbl", "stylesheet", "fldinst", "pict")
_HEIGHTS = {"super": 1, "sub": -1, "nosupersub": 0, "up": 1, "dn": -1}


def edit_rtf(body: bytes) -> bytes:
    """The file without its hidden, struck and deleted text, and with its symbols spelled out."""
    if body.decode(errors="ignore").encode() == body:  # Scripts write UTF-8, whatever they declare.
        body = re.sub(r"[^\0-\x7f]+", lambda text: _escaped(text[0]), body.decode()).encode()
    rtf = body.decode("latin-1").replace(r"\shptxt", r"\shptxt\par")
    rtf = _SYMBOL_FIELD.sub(lambda m: _escaped(as_shown(chr(int(m[1])), m[2])) + m[0], rtf)
    fonts = dict(reversed(_FONT.findall(rtf)))
    looks: list[dict[str, int]] = [{}]

    def edit(token: re.Match[str]) -> str:
        (text, brace, word, number), look = token.groups(), looks[-1]
        if brace:
            looks[-1:] = [look, dict(look)] if brace == "{" else [{}] * (len(looks) == 1)
        elif word in _HEIGHTS:  # Less than 5 half points only nudge text into line.
            look["height"] = _HEIGHTS[word] * (int(number or 6) >= 5)
        elif word in ("plain", "footnote"):
            looks[-1] = {"gone": look.get("gone") or (word == "footnote" and _is_out(look))}
        elif word:
            look[word] = int(number.rstrip("-") or 1)
        elif text and text.strip("\r\n") and look.keys().isdisjoint(_NO_TEXT):
            font, height = fonts.get(str(look.get("f")), ""), look.get("height", 0)
            if _is_out(look):
                return ""
            if as_shown("a", font) != "a":
                found = _CHARACTER.findall(text)
                codes = (int(u) % 65536 if u else int(x, 16) if x else ord(c) for u, x, c in found)
                text = _escaped(as_shown("".join(map(chr, codes)), font))
            start, _, end = as_shown(" ", "", height).partition(" ")
            return _escaped(start) + text + _escaped(end)
        return token[0]

    return _TOKEN.sub(edit, rtf).encode("latin-1")


def _is_out(look: dict[str, int]) -> bool:
    return any(map(look.get, ("v", "strike", "striked", "deleted", "gone")))


def _escaped(text: str) -> str:
    units = memoryview(text.encode("utf-16", "surrogatepass")).cast("h")[1:]
    return "".join(f"{{\\uc0\\u{unit} }}" for unit in units)
