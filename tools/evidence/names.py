"""Names in text, told by their capitals."""

import re

from utils.sentences import split_sentences
from utils.words import STOP_WORDS, words

_CAPITALISED = r"[A-ZÀ-ÖØ-Þ](?:\.|[\w'’&-]*)"
_LINK = r"(?:of the|of|the|for|de|del|la|van|von|der|du|da|&)"
_NAME = re.compile(rf"(?<![\w.-]){_CAPITALISED}(?:(?: {_LINK})? (?:{_CAPITALISED}|\d+\b))*")
_CODE_NAME = re.compile(r"(?<![\w./])[a-z]{2,}(?:[._][a-z]{2,})+(?![\w(/])")
_QUOTED = re.compile(r"[\"“]([A-Z0-9][^\"“”]{2,60}?)[,.]?[\"”]")
_NOT_NAMES = frozenset(
    """january february march april may june july august september october november december
    monday tuesday wednesday thursday friday saturday sunday section chapter table figure note
    appendix example part""".split()  # noqa: SIM905
)


def names_in(text: str) -> list[str]:
    """Quoted titles and runs of capitalised words, in order, each once."""
    found: list[str] = []
    for sentence in split_sentences(text):
        found += _QUOTED.findall(sentence)
        for match in _NAME.finditer(_QUOTED.sub(lambda m: "," * len(m[0]), sentence)):
            parts = re.sub(r"['’]s?$", "", match[0]).split()
            opens_sentence = match.start() == 0 and len(parts) == 1 and parts[0].istitle()
            while parts and parts[0].lower() in STOP_WORDS:
                parts.pop(0)
            name = " ".join(parts)
            if len(name) > 2 and not opens_sentence and parts[0].lower() not in _NOT_NAMES:
                found.append(name)
    return list(dict.fromkeys(found))


def code_names_in(text: str) -> list[str]:
    """The names of modules and settings in a text, such as os.path or max_size."""
    return list(dict.fromkeys(_CODE_NAME.findall(text)))


def short_forms(name: str) -> list[str]:
    """What people type for a name that ends in capitals: "mongo" and "mongod" for MongoDB."""
    start = re.match(r"[A-Z][a-z]{3,}(?=[A-Z]{2,}$)", name)
    return [name[:end].lower() for end in range(start.end(), len(name))] if start else []


def subject_of(title: str) -> str:
    """A title without numbering, the site's name or a qualifier in brackets."""
    plain = re.sub(
        r"^(?:(?:Chapter|Appendix|Part) )?(?:[A-Z]?\.?\d+(?:\.\d+)*\.?|[A-Z]\.) ", "", title
    )
    head = re.split(r" [|–—·-] ", plain)[0]
    return re.sub(r"\s*\([^()]*\)$", "", head).strip() or title


def mentions(text: str, name: str) -> bool:
    """Whether a name stands in a text as whole words, whatever the case and punctuation."""
    wanted = words(name)
    return bool(wanted) and f" {' '.join(wanted)} " in f" {' '.join(words(text))} "
