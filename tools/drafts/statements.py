"""What a sentence of a draft states, apart from who said so, and whose statement it is.

Most of this is patterns, since a draft is checked without a chat model. It knows only English.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from tools.evidence.checker.anchors import anchors
from tools.evidence.checker.clauses import split_clauses
from tools.evidence.checker.tokens import tokens
from tools.evidence.works import AUTHORS, OTHERS, SURNAME, YEAR
from tools.models.small import SmallModels
from utils.language import detect_language
from utils.words import coverage, terms

_STUDY = (
    r"(?:authors|researchers|investigators|team|study|trial|survey|paper|analysis|cohort|series)"
)
_SAME = rf"(?:[Tt]hey|(?:[Tt]he(?: same)?|[Tt]hat|[Tt]h[eo]se|[Tt]heir)(?: \w+)? {_STUDY})"
_WHO = rf"(?:(?:[Tt]he )?{AUTHORS}(?:['’]s?)? \({YEAR}[^()]{{0,24}}\)|{SURNAME}{OTHERS}|{_SAME})"
_SAY = (
    r"(?:(?:also|further|later|have|has|had|\w+ly) ){0,2}(?:found|finds?|show(?:ed|n|s)?|saw"
    r"|report(?:ed|s)?|(?:observ|not|conclud|demonstrat|argu|estimat|stat|indicat)e[ds]?|wrote"
    r"|(?:suggest|reveal|confirm|explain|add|warn|caution)(?:ed|s)?|point(?:ed|s)? out)"
)
_REPORTED = re.compile(rf"(?:^|(?<=, )|(?<=\band )){_WHO}(?:, [^,]{{3,30}},)? {_SAY} that,? ")
_ACCORDING = re.compile(rf"(?:^|, )(?:[Aa]ccording to|[Aa]s \w+ by) {_WHO}(?:,|(?=\.$))")
_TOLD = re.compile(
    rf"(?:\w+ \w+, |\w+, )?(?:[Aa]ccording to ([^,\d]{{3,60}}),"
    rf"|([^,\d]{{3,40}}) (?:{_SAY}|says|claims) that) (?=\S)"
)
_NAMED = re.compile(rf"{_WHO}(?<!hey)(?<![a-z])")
_GOES_ON = re.compile(
    rf"(?:[^,]{{0,60}}, )?(?:{_SAME} {_SAY}|(?![Tt]hey){_SAME})\b|In (?:the same|that"
    rf"|their) {_STUDY}"
)
_JOINT = re.compile(r"[,;]? (?:and|but|whereas|while|although|yet) |[,;] ")
_OWN = re.compile(
    r"\b(?:[Ww]e|[Oo]urs?|[Mm]y|Table|Fig|Figure|Section|Appendix)\b|(?:^|, |[a-z] )(?<!type )"
    r"(?<!stage )(?<!phase )(?<!grade )(?<!group )(?<!War )I [a-z]"
    r"|\b(?:[Tt]his|[Tt]he (?:present|current|next|following)) (?:\w+ )?(?:study|paper|article"
    r"|review|report|thesis|chapter|section|essay|work|memo|note|proposal|project|draft)s?\b"
)
_OWN_WORK = re.compile(
    rf"(?i)\b(?:we|I) (?:\w+ )?(?:\w+ed|found|ran|saw|took|gave|had)\b"
    rf"|\bour (?:\w+ )?(?:{_STUDY}|data|results|findings|sample|pilot|experiments?|patients)\b"
)
OWN_SECTION = re.compile(
    r"(?i)\W*[\d. ]*(?:.*\bmethod(?:s|ology)?\b|results\b|experiments?\b|participants$|procedure$"
    r"|limitations$|acknowledg|funding$|.*\binterests?$|author contrib|data availab"
    r"|ethic\w* (?:app|st))"
)
# What prose says between its claims. A sentence is compared with these in meaning, not in words.
_REMARKS = (
    "The next part turns to another topic.",
    "The evidence on this question deserves a closer look.",
    "Practice in this field is shaped by habit and opinion.",
    "Many questions remain open, and more research is needed.",
    "The matter is less simple than it seems.",
)
_LIKE_A_REMARK = 0.23
_STRONG = re.compile(
    r"(?i)\b(?:(strong)ly|(always|invariabl|definitiv|conclusiv|guarante|dramatic|universal)\w*"
    r"|(prov)(?:e[sd]? that|en)|(cur)e[sd]|(caus)e[sd](?! of))\b"
)


def stated(sentence: str, record: str = "") -> str:
    """A sentence without "Smith (2019) found that", which its source cannot say of itself.

    "According to a Forbes piece" goes too, if the source's `record` has those names.
    """
    told = _TOLD.match(sentence)
    names = re.findall(r"\b[A-Z]\w+", told[1] or told[2]) if told else []
    if told and coverage(" ".join(names), record) == 1:
        return sentence[told.end()].upper() + sentence[told.end() + 1 :]
    text = _ACCORDING.sub("", _REPORTED.sub("", sentence)).strip()
    text = _NAMED.sub("the authors", text)
    return text[:1].upper() + text[1:] if text != sentence else sentence


def overstatement(sentence: str, quote: str, passage: str) -> str:
    """A strong word that the source does without. The entailment models read past such a word."""
    for found in _STRONG.finditer(sentence):
        root = found[found.lastindex or 0].lower()
        is_strong = root != "caus" or re.search("associat|correlat|linked", quote)
        if is_strong and not re.search(rf"(?i)\b{root}(?!id|ren)", passage):
            return found[0]
    return ""


def goes_on(sentence: str) -> bool:
    """Whether a sentence tells more of the work that was cited before it, as "They also found"."""
    return bool(_GOES_ON.match(sentence))


def clause_ends(sentence: str, marks: Sequence[int]) -> Iterator[tuple[int, int]]:
    """The joints that part the citations at these offsets, each with its start and end."""
    for mark, following in pairwise(sorted(set(marks))):
        joints = [j.span() for j in _JOINT.finditer(sentence, mark, following)]
        worded = [(start, end) for start, end in joints if sentence[start:end] != ", "]
        # After "Smith (2019)", its clause is still to come.
        is_told = re.search(rf"(?:{YEAR}\)|{OTHERS})$", sentence[:mark])
        yield from worded[-1:] if is_told else [j for j in joints if j[0] == mark] or worded[:1]


def is_own(sentence: str) -> bool:
    """Whether the authors speak of themselves or their text."""
    return bool(_OWN.search(sentence))


def is_own_work(sentence: str) -> bool:
    """Whether the authors tell what they did, as the rest of the paragraph will too."""
    return bool(_OWN_WORK.search(sentence))


def is_claim(sentence: str) -> bool:
    """Whether a sentence is a whole statement, and does not just ask or conclude."""
    concludes = split_clauses(sentence)[0].concludes
    return len(terms(sentence)) >= 3 and sentence[-1] in '.!。”")' and not concludes


def leads_on(sentence: str, small: SmallModels) -> bool:
    """Whether a sentence has no figure or name, and means much the same as a passing remark."""
    if anchors(tokens(sentence)) or detect_language(sentence) != "en":
        return False
    return max(small.similarity(sentence, _REMARKS, True) or [0.0]) >= _LIKE_A_REMARK
