"""Names that a sentence shows to be of somebody whom the user knows.

A name alone tells nothing: it may as well be a public figure's. Only a model can judge that.
"""

import re
from collections.abc import Iterator, Sequence

from tools.search.private.numbers import NUMBER_OF
from tools.search.private.spans import CAPITALISED, Span, matches, speaks_of_oneself
from utils.words import CJK, STOP_WORDS

_TITLE = r"mrs?|ms|mx|miss|herrn?|frau|mme|mlle|madame|monsieur|sra?|señora?|doña"
_ROLE = (
    r"patient(?:in|e)?|pt|paciente|client(?:e|in)?|mandant(?:in)?|employee|worker|mitarbeiter(?:in)?"
    r"|emplead[oa]|salariée?|tenant|mieter(?:in)?|inquilin[oa]|locataire|customer|claimant|applicant"
    r"|debtor|defendant|student|pupil|passenger|caller|participant|next of kin"
)
_KIN = (
    r"wife|husband|spouse|partner|(?:girl|boy)?friend|fiancée?|child|kid|baby"
    r"|(?:grand|step)?(?:son|daughter|mother|father)"
    r"|mom|mum|dad|sister|brother|aunt|uncle|niece|nephew|cousin|grand[mp]a|ex"
    r"|boss|manager|colleague|co-?worker|landlord|neighbou?r|roommate|doctor|lawyer|therapist"
    r"|mutter|vater|sohn|tochter|mann|madre|padre|hij[oa]|espos[oa]|mère|père|fils|fille|mari"
)
_MY = r"(?:my|our|his|her|mein\w*|unser\w*|mis?|mon|ma)"
_PART = rf"(?:(?:v[ao]n(?: de[rn])?|de la|del?|da|bin|al|el)[ -])?{CAPITALISED}"
_NAME = rf"({_PART}(?:(?:(?<=[A-Z]{{2}})(?:, |/)|(?<![a-z]{{2}}\.) ){_PART}){{0,3}})"
_SOMEBODY = rf"(?:{_ROLE}|{_KIN})"
_WHICH = r"(?:\d+[ -]?(?:\w+[ -]old|y/?o) |(?:ex|late|elderly|new|former|best|little|\w+er)[ -])?"
_DOES = r"(?:has|had|is|was|takes|keeps|needs|wants|reports|presents|at|with)\b"
_TITLED = rf"\b(?=[A-Z][a-z])(?i:{_TITLE})\.? {_NAME}"
# "Why did Mrs Thatcher resign?" asks about the world. "What can I give Mrs Quill?" does not.
_OF_THE_WORLD = (
    r"(?i)¿?(?:wh\w+|how|w(?:er|as|ie|arum|elche\w?)|qu\w+|pourquoi|por qué)\b"
    r"(?!.*\b(?:for|to|should|can|could|give)\b)"
)
# Each pattern with the number of words that the name must have.
_INTRODUCED = {
    rf"\b(?i:{_MY} {_WHICH}{_SOMEBODY}(?:-in-law|'s name is| is called)?)[,:]? \(?{_NAME}": 1,
    rf"\b(?i:(?:{_SOMEBODY}|\w*man) (?:named|called)"
    rf"|my name is|(?:I|we) represent|(?:client|patient) is|the deceased,"
    rf"|ich heiße|me llamo) {_NAME}": 1,
    rf"\b(?:Grand[mp]a|From:|To:|(?i:name|pt|patient|client):) {_NAME}": 1,
    rf"\b(?:(?:{_ROLE}),?|I(?:'m| am)) {_NAME}": 2,
    # With a capital, the word may begin a title, as in Customer Relationship Management.
    rf"(?:^|[.?!:] )(?i:{_ROLE}|candidate) {_NAME}(?:,| \(| {_DOES})": 2,
    rf"(?<![\w-]){_NAME}(?:,| is| \() ?(?:one of )?{_MY} (?:\w+ )?(?:{_SOMEBODY}|resident)s?\b": 1,
    rf"(?<![\w-]){_NAME}(?:, \d\d?,| is \d\d and| \(\d\d?\)"
    r"|,? \(?(?:aged? \d|\d\d? ?(?:[MF]|y/?o)\b"
    r"|(?:an? |who is |is (?:an? )?)?\d\d?[ -]years?[ -]old))": 2,
}
# In "Can I give my baby Calpol?" the word is the medicine. In "What can I give…" it is a name.
_GIVEN = (
    rf"\b(?i:(?:g[ia]ve|giving|feed(?:ing)?) {_MY} {_WHICH}{_SOMEBODY}) ({CAPITALISED})"
    r"(?:(?<=\.)|(?=[?,]|$| (?:and|or|with|for|if|when|while|at|after|before|every)\b))"
)
_IN_LOWER_CASE = (
    rf"\b(?:[Mm]y (?:patient|client|{_KIN})|[Pp]t|mrs?) ([a-z]{{3,}} [a-z]{{3,}})"
    rf" (?:{_DOES}|\(|dob|mrn)"
    r"|\b[Mm]y name is ([a-z]+ [a-z]+)"
)
_SURNAME = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭林罗郑梁谢宋唐韩冯邓曹彭肖田董袁潘蒋蔡杜叶苏魏吕丁沈姚卢姜崔"
)
_CHINESE = (
    r"(?:患者|病人|员工|客户|当事人|同事|租客|我叫|姓名[:：]?|我的?(?:母亲|父亲|妈妈|爸爸|儿子|女儿|丈夫|妻子))"
    rf"([{_SURNAME}][{CJK}]{{1,2}})"
)
_NO_NAME = (
    rf"(?i:{_TITLE}|{_ROLE}|{NUMBER_OF}|dr|prof|dob|\w*-?number)(?:\W.?)?|[A-Z]{{2,4}}\W*|.*\d.*"
)
_NEAR = 3  # words between a name and the number that goes with it


def names(text: str, is_about_somebody: bool) -> Iterator[Span]:
    """Names with a role, a relation, an age or a title."""
    if is_about_somebody or speaks_of_oneself(text) or not re.match(_OF_THE_WORLD, text):
        yield from _trimmed(_TITLED, text, 1)
    yield from matches(_CHINESE, text, "name")
    given = set(_trimmed(_GIVEN, text, 1)) if not re.search(r"(?i)\bwh(?:at|ich)\b", text) else ()
    for pattern, least in _INTRODUCED.items():
        yield from (span for span in _trimmed(pattern, text, least) if span not in given)
    for span in matches(_IN_LOWER_CASE, text, "name"):
        first, last = text[span.start : span.end].split()
        if STOP_WORDS.isdisjoint((first, last)) and not first.endswith(("ed", "ing")):
            yield span


def names_beside(text: str, details: Sequence[Span]) -> Iterator[Span]:
    """Full names that stand next to a number, an address or a date of birth."""
    for span in _trimmed(rf"(?<![\w-]){_NAME}", text, 2):
        for detail in (d for d in details if abs(d.start - span.start) < 150):
            follows = detail.start >= span.end
            gap = text[span.end : detail.start] if follows else text[detail.end : span.start]
            is_near = len(re.findall(r"\w{2,}", gap)) <= (_NEAR if follows else 0)
            # In "State Farm policy 123", the name is that of whoever gave the number out.
            ends = r"\?|^ (?!at |of |born |lives )[a-z]" if follows else "[.?]"
            if is_near and not re.search(ends, gap):
                yield span


def _trimmed(pattern: str, text: str, least: int) -> Iterator[Span]:
    """Runs of so many capitalised words, less the titles, labels and small words at their ends."""
    for span in matches(pattern, text, "name"):
        found = list(re.finditer(r"[^\s/]+", text[span.start : span.end]))
        is_shouted = all(word[0].isupper() for word in found)
        kept = [
            word
            for word in found
            if word[0].lower() not in STOP_WORDS
            and not re.fullmatch(_NO_NAME, word[0].title() if is_shouted and found[1:] else word[0])
        ]
        if len(kept) >= least:
            end = kept[-1].start() + len(re.sub(r"(?:['’]s?|[,.])$", "", kept[-1][0]))
            yield Span(span.start + kept[0].start(), span.start + end, "name")
