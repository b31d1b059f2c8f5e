"""Show what a model copied from a source as the quotation that it is."""

import re
from dataclasses import replace
from difflib import SequenceMatcher

from tools.evidence.notes import as_prose, sentences_in
from tools.research.statement import Statement
from utils.words import STOP_WORDS, plain_forms

# So many words in a row are a source's wording, and get quotation marks.
_QUOTED_RUN = 12


def with_quotation_marks(statement: Statement) -> Statement:
    """The statement as a quotation if it is a source's sentence, else with long runs marked."""
    own, whole = statement.text.split(), _bare(statement.text)
    for support in statement.supports:
        copies = [support.quote, *(note.text for note in sentences_in(support.passage))]
        if quote := next((text for text in copies if _bare(text) == whole), None):
            supports = (replace(support, quote=quote),)
            return replace(statement, text=as_prose(quote), supports=supports, quoted=True)
        theirs = [word.rstrip(".,;:") for word in support.quote.split()]
        ours = [word.rstrip(".,;:") for word in own]
        run = SequenceMatcher(None, ours, theirs, autojunk=False).find_longest_match()
        if run.size >= _QUOTED_RUN and not re.search("[“”]", statement.text):
            return replace(statement, text=_marked(own, run.a, run.a + run.size))
    return statement


def _marked(words: list[str], start: int, end: int) -> str:
    while end > start + 1 and words[end - 1].lower() in STOP_WORDS:
        end -= 1
    copied = " ".join(words[start:end])
    inner = copied.rstrip(".,;:")
    return " ".join([*words[:start], f"“{inner}”{copied[len(inner) :]}", *words[end:]])


def _bare(text: str) -> str:
    return re.sub(r"\W", "", plain_forms(text)).casefold()
