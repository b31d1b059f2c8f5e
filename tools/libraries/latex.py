"""The LaTeX in a bibliography's fields, as plain text."""

import logging
import re
from contextlib import suppress
from unicodedata import normalize

from pylatexenc import latexwalker
from pylatexenc.latex2text import LatexNodes2Text, MacroTextSpec, get_default_latex_context_db

from tools.search.papers.markup import plain

logging.getLogger("pylatexenc").setLevel(logging.CRITICAL)

_SIGNS = {"textless": "<", "textgreater": ">", "textbar": "|", "textsuperscript": "^%s"}
_MACROS = get_default_latex_context_db()
_MACROS.add_context_category(
    "bibliography", [MacroTextSpec(*each) for each in _SIGNS.items()], prepend=True
)
_LATEX, _SYNTAX = LatexNodes2Text(_MACROS), latexwalker.get_default_latex_context_db()


def decoded(latex: str) -> str:
    """The text. Some programs leave %, & and a lone $ as they are, meaning just those signs."""
    latex = latex.replace("---", "—").replace("--", "–")
    if re.search(r"[\\$~]|``", latex):  # Decoding is slow, and most values need none.
        has_math = re.search(r"[\\^_]", latex) and latex.count("$") % 2 == 0
        signs = "[%&#]" if has_math else r"[%&#]|\$(?=\d)"
        escaped = re.sub(rf"(?<!\\)({signs}|~(?=\d))", _literal, latex.replace("$_", "$"))
        with suppress(Exception):  # It raises all kinds on macros that lack their arguments.
            return plain(normalize("NFC", _LATEX.latex_to_text(escaped, latex_context=_SYNTAX)))
    return latex and plain(re.sub("[{}]", "", latex))


def _literal(sign: re.Match[str]) -> str:
    is_tie = sign[0] == "~" and sign.string[: sign.start()][-1:] not in ("", " ", "(")
    return " " if is_tie else r"{\textasciitilde}" if sign[0] == "~" else f"\\{sign[0]}"
