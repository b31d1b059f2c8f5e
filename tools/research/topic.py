"""What kind of question was asked: a comparison, several in one, a single fact, or a dispute."""

import re
from dataclasses import dataclass
from datetime import date

from tools.evidence.names import names_in
from utils.language import detect_language
from utils.sentences import split_sentences
from utils.words import STOP_WORDS, terms

# Words that belong to the asking, not to the subject.
ASKING = frozenset(
    """compare compared compares comparing comparison contrast versus vs difference differences
    differ differs different explain describe tell give provide write research investigate analyze
    analyse report overview summary summarize summarise please want need like know help understand
    work works working use using used choose better best handle handles actually really good
    main key various available way ways get gets got big large small people say says said make
    makes happen happens mean means thing things many often long""".split()  # noqa: SIM905
)
_TOKEN = re.compile(r"[\w][\w.+#/'’-]*[\w+#]|\w|[,:;?]")
_COMPARES = re.compile(
    r"\b(?:compar\w+|differ(?:s|ences?)?|contrast|choose|trade-?offs?|should i use)\b"
    r"|\bbetter(?: than\b|\b.* or\b)|\bor\b.* better\b",
    re.I,
)
_VERSUS = ("vs", "versus")
_JOINERS = ("and", "or", "with", "from", "to", "than")
_CHINESE_PAIR = re.compile(r"(?:比较|对比)?(\w{1,12}?)\s*[和与跟]\s*(\w{1,12}?)(?:的|有|之间|在|$)")
_NEXT_QUESTION = re.compile(r",? and (?=(?:how|what|why|when|which|where|who)\b)|; ", re.I)
_OPEN_ENDED = re.compile(
    r"\b(?:why|how(?! (?:many|much|old|long|far|tall|big|large)\b)|explain|compare|differences?"
    r"|should|what (?:are|happens|options|kinds|types|ways|causes|makes|do|does)|which (?:are|ways)"
    r"|pros|benefits|risks|limits|limitations|effects?|best(?![ -](?:known|selling)))\b",
    re.I,
)
_ASKS = re.compile(r"\b(?:who|whom|whose|when|where|which|what|how)\b", re.I)
_YES_OR_NO = re.compile(r"(?:are|were|is|was|did) ", re.I)
_TWO_QUESTIONS = re.compile(r"(?:what|who) (?:is|are) (?:\S+ ){1,4}and (?:how|wh\w+) ", re.I)
_DISPUTED = re.compile(
    r"\b(?:should(?! I\b)|safe(?:ty)?|harm(?:ful|s)?|effective(?:ness)?|efficacy|worth|debate"
    r"|controvers\w+|myths?|pros and cons|good for|bad for|risks?|benefits?|causes?|really"
    r"|ban(?:ned)?)\b|争议|是否|利弊",
    re.I,
)
_CONTESTED = re.compile(rf"{_DISPUTED.pattern}|^(?:does|do|is|are|can) .*\?$", re.I)
_REQUEST = re.compile(r"(?:please )?(?:explain|compare|describe|list|summari[sz]e|tell me)\b", re.I)
_POINTS_BACK = re.compile(r"\b(?:it|this|that|them|they|these|those|one|instead)\b", re.I)
_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|[Ww]e|[Oo]ur)\b")
_TIMELY = re.compile(
    r"\b(?:latest|newest|recent(?:ly)?|current(?:ly)?|today|tonight|yesterday|now|nowadays|news"
    r"|upcoming|so far|still|up[ -]to[ -]date|(?:this|last|next) (?:week|month|quarter|year)"
    r"|prices?|pricing|outages?|recalls|forecasts?|polls?)\b|最新|最近|目前|现在|今天|今年",
    re.I,
)
_LONGEST_QUERY = 25  # words


@dataclass(frozen=True)
class Topic:
    """A question, taken apart. `parts` are its sides as queries, or its separate questions."""

    text: str
    language: str
    query: str
    subject: str
    sides: tuple[str, ...] = ()
    parts: tuple[str, ...] = ()
    is_lookup: bool = False
    is_contested: bool = False

    @property
    def is_timely(self) -> bool:
        """Whether the answer may have changed since yesterday."""
        years = (int(year) for year in re.findall(r"\b20\d\d\b", self.text))
        return bool(_TIMELY.search(self.text)) or any(y >= date.today().year for y in years)


def read_topic(text: str) -> Topic:
    """Take a question apart by its wording alone."""
    whole, is_lookup = text, _is_lookup(text)
    sentences = [text] if is_lookup else _questions_in(text)
    text = " ".join(sentences)
    sides, aspect = ((), "") if is_lookup else _comparison(text)
    pieces = [p for s in sentences for p in _NEXT_QUESTION.split(s) if terms(p)]
    subject = keywords(pieces[0] if pieces else text, 6) or text[:60]
    parts: tuple[str, ...] = ()
    if sides:
        parts = tuple(f"{side} {aspect}".strip() for side in sides)
    elif len(pieces) > 1 and not is_lookup:
        parts = tuple(anchored(_as_query(piece), subject) for piece in pieces[:5])
    return Topic(
        text=whole,
        language=detect_language(whole),
        query=_as_query(text),
        subject=subject,
        sides=sides,
        parts=parts,
        is_lookup=is_lookup,
        is_contested=bool(_CONTESTED.search(text)) and not (is_lookup or sides),
    )


def keywords(text: str, limit: int) -> str:
    """The first words that carry meaning, as they were written."""
    tokens = (re.sub(r"['’]s$", "", token) for token in _TOKEN.findall(text))
    kept = dict.fromkeys(token for token in tokens if _carries_meaning(token))
    return " ".join(list(kept)[:limit])[:160]


def anchored(query: str, subject: str) -> str:
    """A query that makes sense alone: where it says little of the subject, that is put first."""
    said = set(terms(query))
    tokens = subject.split()
    missing = [token for token in tokens if not set(terms(token)) <= said]
    has_a_name = any(not token.islower() and token not in missing for token in tokens)
    if has_a_name or len(missing) <= len(tokens) / 2:
        missing = [token for token in missing if not token.islower()]
    return " ".join([*missing[:4], query])


def _questions_in(text: str) -> list[str]:
    """A text's questions without the story around them. If they need the story, all as one."""
    sentences = split_sentences(text)
    asking = [s for s in sentences if s.endswith(("?", "？")) or _REQUEST.match(s)]
    if len(asking) in (0, len(sentences)):
        return sentences
    stands_alone = len(keywords(asking[0], 6).split()) > 1 and not _POINTS_BACK.search(asking[0])
    # Any other sentence before a question tends to name its subject.
    is_story = all(_FIRST_PERSON.search(s) for s in sentences if s not in asking)
    return asking if stands_alone and is_story else [text]


def _as_query(text: str) -> str:
    too_long = len(text.split()) > _LONGEST_QUERY or len(text) > 200
    return keywords(text, _LONGEST_QUERY) if too_long else text


def _carries_meaning(token: str) -> bool:
    is_acronym = len(token) > 1 and token.isupper()
    return token[0].isalnum() and (is_acronym or token.lower() not in STOP_WORDS | ASKING)


def _is_lookup(text: str) -> bool:
    """Whether one fact about named things would answer the question."""
    defines = re.match(r"(?:what|who) (?:is|was) (?:\S+ ?){1,4}$", text, re.I)
    is_question = "?" in text or len(text.split()) > 7
    if _YES_OR_NO.match(text):
        # With one name, or with a verdict at stake, a yes or a no takes a whole argument.
        asks = len(names_in(text)) > 1 and not _DISPUTED.search(text)
    else:
        asks = bool(_ASKS.search(text) and names_in(text)) and not _TWO_QUESTIONS.match(text)
    return (
        asks
        and is_question
        and not (_OPEN_ENDED.search(re.sub(r'["“][^"”]+["”]', "", text)) or defines)
        and len(text.split()) <= 60
    )


def _comparison(text: str) -> tuple[tuple[str, ...], str]:
    """The things compared, and the words that say in what respect."""
    if re.search("比较|对比|区别|差异", text) and (pair := _CHINESE_PAIR.search(text)):
        return (pair[1], pair[2]), ""
    tokens = [re.sub(r"['’]s$", "", token) for token in _TOKEN.findall(text)]
    lowered = [token.lower() for token in tokens]
    joints = [i for i, token in enumerate(lowered) if token in _VERSUS]
    if _COMPARES.search(text):
        joints += [i for i, token in enumerate(lowered) if token in _JOINERS]
    for joint in joints:
        left, right = _run(tokens, joint, -1), _run(tokens, joint, 1)
        if not (left and right):
            continue
        # Sides are about equally long, which tells a side from the words around it.
        size = min(len(left), len(right), 3)
        spans = [_trim(tokens, left, size), _trim(tokens, right, size)]
        while (edge := spans[0][0] - 1) > 0 and tokens[edge] == "," and len(spans) < 4:
            earlier = _run(tokens, edge, -1)
            if not earlier or tokens[earlier[0]].islower() != tokens[spans[0][0]].islower():
                break
            spans.insert(0, _trim(tokens, earlier, size))
        sides = tuple(" ".join(tokens[i] for i in span) for span in spans)
        used = {i for span in spans for i in span}
        if len(set(sides)) == len(sides):
            return sides, keywords(" ".join(t for i, t in enumerate(tokens) if i not in used), 6)
    return (), ""


def _run(tokens: list[str], joint: int, step: int) -> list[int]:
    """The places of the meaningful words next to a joint, nearest first."""
    skipped = (
        ("the", "a", "an")
        if step > 0
        else (",", "compare", "compared", "differ", "differs", "better")
    )
    place = joint + step
    while 0 <= place < len(tokens) and tokens[place].lower() in skipped:
        place += step
    run = []
    while 0 <= place < len(tokens) and _carries_meaning(tokens[place]):
        run.append(place)
        place += step
    return run


def _trim(tokens: list[str], run: list[int], size: int) -> list[int]:
    """`size` words of a run, in reading order. A name is kept whole, and alone."""
    name = next((n for n, i in enumerate(run) if tokens[i].islower()), len(run))
    return sorted(run[: name if name >= size else size])
