"""Reword a query for services that want every word to match."""

import re
from collections.abc import Iterator
from itertools import chain, combinations

from utils.text import one_line
from utils.words import STOP_WORDS, stem

_FIELD_TAG = re.compile(r"(?<=\S) ?\[[A-Za-z]{2}[\w /:~-]*\](?!\w)")
_OPERATOR = re.compile(r"(?<=[\s)])(?:AND|OR|NOT|ANDNOT)(?=[\s(])")
_EXCLUDED = re.compile(r'\b(?:AND)?NOT\s*(?:\([^)]*\)|"[^"]*"|\S+)')
_SITE = re.compile(r"(?<!\S)-?site:\S+")
_WORD = r"[^\W_]+(?:(?:[-'’]|(?<=\d)\.(?=\d))[^\W_]+)*"
_PHRASE = r'"[^"\w]*\w[^"]*"'
_TERM = re.compile(rf"{_PHRASE}|{_WORD}")
_BOOLEAN_TOKEN = re.compile(rf"[()]|{_PHRASE}|{_WORD}")
_LETTERED = ("vitamin", "hepatitis", "influenza", "type", "group", "class", "phase", "stage")
_MOST_WORDS = 10
_FEWER = (4, 3, 2)


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


_ASKING = frozenset(
    """actually always among amongst anything aren't can't cannot describe doesn't don't ever
    explain give isn't know known latest many please really regarding say says something still
    summarise summarize tell truly versus vs without yet""".split()  # noqa: SIM905
)
# Words that frame a question. A paper that answers it may well put them otherwise.
_FRAMING = _stems(
    """able acceptable advantageous affect alter appropriate article associated association
    beneficial benefit best better cause compared comparison confer consequence contribute correlate
    decrease determine difference different effect effective efficacious efficacy enhance enough
    exist feasible good help helpful impact important improve increase influence justified make
    necessary need new offer option overview possible predict promote provide raise reasonable
    recent reduce related relation relationship relevant reliable require research result role seen
    show significant study sufficient take use useful valid way worse worsen worth worthwhile"""
)
# Words that may be the subject, but which a large share of all papers holds.
_COMMON = _stems(
    """accuracy accurate adult analysis application approach assessment based care case change
    characteristic characterize clinical common condition context control current data development
    diagnosis disease early evaluation evidence experience factor find following function general
    group health high human identify information lead level link literature long look low lower
    major management matter mean measure measurement medical method model multiple normal old older
    one outcome paper patient people performance perspective play population potential practice
    predictor presence prevent primary prior problem procedure process prognosis program quality
    rate report response review risk routine safe sample setting short success system technique term
    test therapy time tool treat treatment true two type undergoing value whole work year young"""
)


def has_syntax(text: str) -> bool:
    """Whether a query is written with Boolean operators or PubMed's field tags."""
    is_question = text.rstrip().endswith("?")
    return bool(_FIELD_TAG.search(text) or (_OPERATOR.search(text) and not is_question))


def without_field_tags(text: str) -> str:
    """A query without the tags that only PubMed knows, such as [MeSH]."""
    return _FIELD_TAG.sub("", text)


def boolean_tokens(text: str) -> list[str]:
    """The brackets, operators, phrases and words of a Boolean query."""
    return _BOOLEAN_TOKEN.findall(without_field_tags(text))


def plain_words(text: str) -> str:
    """All the words that a query asks for, without operators, marks and hyphens."""
    if has_syntax(text):
        text = _OPERATOR.sub(" ", _EXCLUDED.sub(" ", without_field_tags(text)))
    return " ".join(re.findall(_WORD, _SITE.sub(" ", text))).replace("-", " ")


def keyword_searches(text: str) -> Iterator[list[str]]:
    """The tokens of ever looser searches for a question. Terms side by side must all match.

    The first has all keywords. The others ask for four, three and two of the most specific, with
    one to spare, since any one word may be missing from the right paper. A phrase in quotation
    marks is one keyword, and keeps the marks.
    """
    terms = _keywords(text)
    ranked = sorted(terms, key=_specificity, reverse=True)[:_MOST_WORDS]
    telling = [term for term in ranked if _specificity(term) > 0]
    # In a list of keywords each was chosen. Only a sentence has words that merely frame it.
    is_sentence = "?" in text or len(terms) < len(_TERM.findall(text))
    if is_sentence and len(telling) > min(_FEWER):
        ranked = telling
    if ranked:
        yield [term for term in terms if term in ranked]
    for size in (size for size in _FEWER if size < len(ranked)):
        choices = combinations([term for term in terms if term in ranked[: size + 1]], size)
        groups = (["OR", "(", *choice, ")"] for choice in choices)
        yield list(chain.from_iterable(groups))[1:]


def spelled_out(tokens: list[str]) -> str:
    """A query in the Boolean syntax that PubMed, Europe PMC and OpenAlex share."""
    return " ".join(tokens).replace("( ", "(").replace(" )", ")")


def _keywords(text: str) -> list[str]:
    text = one_line(_SITE.sub(" ", text)).replace("“", '"').replace("”", '"').replace("’", "'")
    terms = [re.sub(r"(?i)'s$", "", term) for term in _TERM.findall(text)]
    # Capitals tell the WHO from "who", and vitamin A from "a", unless all is in capitals.
    cased = not text.isupper()
    kept = [
        term
        for place, term in enumerate(terms)
        if (term.lower() not in STOP_WORDS and term.lower() not in _ASKING)
        or (cased and _is_a_name(term, terms[place - 1] if place else ""))
    ]
    # In capitals, a service would take these for operators.
    safe = (term.lower() if _OPERATOR.search(f" {term} ") else term for term in kept or terms)
    return list({term.lower(): term for term in safe}.values())


def _is_a_name(word: str, before: str) -> bool:
    if len(word) == 1:
        return word in "ST" or (word.isupper() and before.lower() in _LETTERED)
    return word.isupper() and not _OPERATOR.search(f" {word} ")


def _specificity(term: str) -> float:
    """A guess at how rare a term is and how surely a paper would spell it so, from its looks."""
    if term.startswith('"'):
        return 30
    if sum(map(str.isupper, term)) > 1 and "-" not in term:
        return 9
    root = stem(term.lower())
    if root in _FRAMING:
        return 0
    if root in _COMMON or not any(map(str.isalpha, term)):
        return 1
    # Long words are rare, but compounds and adverbs have other spellings.
    longest = max(map(len, root.split("-")))
    return 2 + longest - 3 * ("-" in term) * (longest > 3) - 2 * term.endswith(("ly", "ed", "ing"))
