"""Cut a sentence into the parts that can be checked one at a time."""

import re
from dataclasses import dataclass

from tools.evidence.checker.tokens import keys
from utils.text import one_line

_MARKUP = re.compile(r"\s*\[\^?\d+(?:\s*[,–-]\s*\d+)*\](?=[\s.,;:\[。]|$)|`|\*\*")
_LEAD_IN = re.compile(
    r"""^(?:(?:however|additionally|furthermore|moreover|also|meanwhile|similarly|likewise|finally
        |conversely|instead|still|notably|importantly|specifically|nevertheless|first|second|third
        |(?:in|by)\ (?:contrast|addition|comparison|particular|fact|practice|other\ words)
        |on\ the\ other\ hand|for\ (?:example|instance)|that\ said
        |according\ to\ the\ (?:documentation|manual|sources?|notes|text)),|but|and|yet)\s+""",
    re.I | re.X,
)
_ASIDE = re.compile(r", (?:however|(?:by|in) contrast|on the other hand|for (?:example|instance)),")
_CONCLUSION = re.compile(
    r"""^(?:so|overall|together|taken\ together|ultimately|on\ balance|as\ a\ result
        |in\ (?:short|summary|sum|conclusion|effect|essence)|for\ (?:this|these|that)\ reasons?
        |making|meaning|suggesting|the\ (?:two|choice|result|upshot|net\ effect))\b
    |\b(?:therefore|thus|hence|consequently|accordingly|trade-?offs?|(?:comes?|boils?)\ down\ to
        |(?:this|that|which|these|those)(?:\ \w+){0,2}\ (?:makes?|means?|suggests?|impl(?:y|ies)
            |explains?|indicates?|points?\ to|is\ why)
        |(?:better|best|well|less|more|poorly)[- ]suit(?:ed|able)|suits|preferable
        |(?:better|best|good|safer|natural|right|poor)\ (?:choice|fit|option)
        |(?:main|key|practical|central|chief)\ (?:difference|lesson|consequence))\b
    |因此|所以|总之|总体而言|综上|这意味着|这表明|更适合""",
    re.I | re.X,
)
# After ", and" these begin a clause of its own, where a list would go on with a bare noun.
_NEW_SUBJECT = (
    r"(?:it|they|he|she|this|there)\b|(?:[^\s,]+ ){1,5}"
    r"(?:is|are|was|were|has|have|had|can|cannot|may|must|will|does|do|did|should)\b"
)
_JOINT = re.compile(
    rf""";\s+|；|,?\s+whereas\s+|,\s+(?:while|although|though)\s+
    |,\s+(?:but|yet)\s+(?=(?-x:{_NEW_SUBJECT})|[A-Z]|(?:the|a|an|its|their)\b)
    |(?P<list>,\s+and\s+)(?=(?-x:{_NEW_SUBJECT}))
    |,\s+(?=so\s(?!that|long|.*\b(?:it|them)\.?$)|making\s|which\s(?:makes|means|suggests|is\swhy)\s)
    |，(?=而|但|因此|所以)""",
    re.X,
)
_CONCESSION = re.compile(r"(?:While|Whereas|Although|Though) ([^,]+), (?!and |or )([^,]+)$")
# What follows these holds only as they frame it, so the sentence must stay whole.
_FRAME = re.compile(r"^(?:if|when|unless|once)\b", re.I)
_PRONOUN = re.compile(r"(?:it|its|they|their|he|his|she|her)\b", re.I)
_POINTS_BACK = re.compile(
    r"(?:[^,]{0,30}, )?(?:it|its|they|their|he|his|she|her|this|these|that|those|such|otherwise"
    r"|the (?:default|latter|former))\b|[它这该其他她]",
    re.I,
)


@dataclass(frozen=True)
class Clause:
    """A statement, what came just `before` it, and whether it is worded as a conclusion."""

    text: str
    before: str = ""
    concludes: bool = False

    @property
    def opens_on_pronoun(self) -> bool:
        """Whether its subject is named in `before`."""
        return bool(_PRONOUN.match(self.text))


def plain(sentence: str) -> str:
    """A sentence without citation marks and Markdown emphasis."""
    return _MARKUP.sub("", one_line(sentence))


def split_clauses(sentence: str, before: str = "") -> list[Clause]:
    """The statements that a sentence joins, each with a subject of its own."""
    text = _ASIDE.sub("", _LEAD_IN.sub("", sentence))
    clauses: list[Clause] = []
    for part in _parts(text):
        concludes = bool(_CONCLUSION.search(part)) or bool(clauses and clauses[-1].concludes)
        statement = re.sub(r"^which\b", "This", _LEAD_IN.sub("", part))
        statement = re.sub(r"^making\b", "This makes", statement)
        statement = re.sub(
            r"^(?:so|therefore|thus|overall|as a result),? ", "", statement, flags=re.I
        )
        clauses.append(Clause(statement, clauses[-1].text if clauses else before, concludes))
    return clauses


def points_back(sentence: str) -> bool:
    """Whether a sentence leans on the one before it to say what it is about."""
    return bool(_POINTS_BACK.match(sentence))


def _parts(text: str) -> list[str]:
    if concession := _CONCESSION.match(text):
        first, second = concession.groups()
        if len(keys(first)) > 2 and not first.split()[0].endswith("ing"):
            return [first, *_parts(second)]
    for joint in _JOINT.finditer(text):
        left, right = text[: joint.start()], text[joint.end() :]
        in_list = joint["list"] and len(left.rpartition(",")[2].split()) < 4
        in_brackets = left.count("(") > left.count(")")
        framed = joint["list"] and _FRAME.match(left)
        if min(len(keys(left)), len(keys(right))) > 1 and not (in_list or in_brackets or framed):
            return [left, *_parts(right)]
    return [text]
