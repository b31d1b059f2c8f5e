"""Words as the ranking and checking code compares them."""

import re
import threading
import unicodedata
from functools import lru_cache

import snowballstemmer

CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
_WORD = re.compile(rf"[{CJK}]+|\d+(?:[.,]\d+)+|[^\W_{CJK}]+")
_TOKEN = re.compile(r"\w[\w.+#/'’-]*[\w+#]|\w")
_CJK_START = re.compile(f"[{CJK}]")
_JOINS_A_NUMBER = re.compile(r"(?:(?<=\d)|(?<=\d[.,]))(?=[⁰¹²³⁴-⁻₀-₉¼-¾⅐-⅞])")
# Also Thai, Lao, Tibetan, Burmese and Khmer.
_UNSPACED = f"{CJK}\u0e00-\u109f\u1780-\u17ff"
# The vowel signs of Indic scripts are no letters to Python.
_WHOLE_WORD = re.compile(rf"[{_UNSPACED}]+|(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+")
_ACCENT = re.compile("[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f]")
_STROKED = str.maketrans("øłđħı", "oldhi")  # Unicode does not take these apart.

STOP_WORDS = frozenset(
    """a about above after again against all also am an and any are as at be because been before
    being below between both but by can could did do does doing down during each either else etc
    for from further had has have having he her here hers him his how however i if in into is it
    its itself just may me might more most much must my no nor not of off on once only or other
    our out over own s same shall she should so some such t than that the their them then there
    therefore these they this those through thus to too under until up upon us very via was we
    were what when where whereas whether which while who whom whose why will with within would
    you your""".split()  # noqa: SIM905
)

_stemmer = snowballstemmer.stemmer("english")
_stemmer_lock = threading.Lock()


def plain_forms(text: str) -> str:
    """Wide, raised and joined characters as ordinary ones. 10⁶ becomes "10 6", never "106"."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFKC", _JOINS_A_NUMBER.sub(" ", text))


def words(text: str) -> list[str]:
    """Lower-case words in order. Scripts without spaces give overlapping character pairs."""
    found: list[str] = []
    for word in _WORD.findall(plain_forms(text).casefold()):
        if len(word) > 2 and _CJK_START.match(word):
            found.extend(word[i : i + 2] for i in range(len(word) - 1))
        else:
            found.append(word)
    return found


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """The English stem of a lower-case word."""
    with _stemmer_lock:  # The stemmer keeps its state on the instance.
        return str(_stemmer.stemWord(word))


def terms(text: str) -> list[str]:
    """The stems of the words that carry meaning, in order."""
    return [stem(word) for word in words(text) if word not in STOP_WORDS]


def keywords(text: str, limit: int) -> str:
    """The first words that carry meaning, as they were written."""
    tokens = (re.sub(r"['’]s$", "", token) for token in _TOKEN.findall(text))
    kept = (t for t in tokens if t.lower() not in STOP_WORDS or (len(t) > 1 and t.isupper()))
    return " ".join(list(dict.fromkeys(kept))[:limit])[:200]


def coverage(text: str, by: str) -> float:
    """The share of the distinct terms of `text` that also stand in `by`."""
    wanted = set(terms(text))
    return len(wanted & set(terms(by))) / len(wanted) if wanted else 0.0


def has_words(text: str, wanted: str) -> bool:
    """Whether a text has all these words, whatever their case, accents and English endings.

    Only in a script without spaces may one stand inside another.
    """
    text, wanted = _unaccented(text), _unaccented(wanted)
    stems = set(map(stem, set(_WHOLE_WORD.findall(text))))
    return all(
        word in text if re.match(rf"[{_UNSPACED}]|\W", word) else stem(word) in stems
        for word in _WHOLE_WORD.findall(wanted) or wanted.split()
    )


def _unaccented(text: str) -> str:
    apart = unicodedata.normalize("NFD", plain_forms(text).casefold())
    return unicodedata.normalize("NFC", _ACCENT.sub("", apart)).translate(_STROKED)


def overlap(first: str, second: str) -> float:
    """The Jaccard similarity of two texts' terms."""
    a, b = set(terms(first)), set(terms(second))
    return len(a & b) / len(a | b) if a or b else 0.0


def shingles(text: str, size: int) -> set[tuple[str, ...]]:
    """Every run of `size` words."""
    found = words(text)
    return {tuple(found[i : i + size]) for i in range(len(found) - size + 1)}
