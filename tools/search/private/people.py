"""What tells who somebody is: numbers, contacts, addresses, dates of birth and names."""

import re
from collections.abc import Iterator, Sequence

from tools.search.private.spans import Span, matches
from utils.words import CJK, STOP_WORDS

# Anybody can look these up, so they are the subject and no secret.
PUBLIC_CODE = (
    r"\b(?:(?:NCT|ISRCTN|ACTRN|ChiCTR|DRKS|UMIN|CRD|EudraCT|CVE|GHSA|RFC|KB|rs|[NX][MPCR]_|ENS[GTP]"
    r"|GS[EM]|CHEMBL|ISBN|ISSN|ISIN|CUSIP|CIK|ORCID|CAS|CELEX|ISO|IEC|IEEE|EN|DIN|ASTM|GB/?T?|NDC"
    r"|OMIM|SNOMED|UNII|US|EP|WO|CN|JP|PMIDs?|PubMed)"
    r"|(?i:patents?|commit|part|model|sku|error|exit|version|build|bug|issue|trial|regulation"
    r"|directive|decree|law|standard|order(?<=executive order))(?= |#))"
    r"(?i: (?:number|no\.?|code|id))?[ :#-]{0,2}[A-Za-z]{0,6}-?\d(?:[\w./:-]| (?=\d))*"
    r"|\b0x[\dA-Fa-f]{1,16}\b|\b\d{2,7}-\d\d-\d\b(?!-)|\b20\d\d-\d{6}-\d\d(?:-\d\d)?\b"
    r"|\b97[89](?:-?\d){10}\b"
)

_EMAIL = (
    r"(?<![\w.+%-])(?!git@)(?:[\w.+%-]|[À-ɏ]){1,64}(?:@| ?[(\[]at[)\]] ?)"
    r"(?:[A-Za-z\d][\w-]*(?:\.| ?[(\[]?dot[)\]]? ?))+[A-Za-z]{2,}"
    r"|(?<![\w.-])[a-z][\w.-]{0,63}@[a-z]+[\d-][\w-]+|(?<![\w.])[\w.]{1,64} at \w+ dot \w+"
)
_CODES = (
    r"((?:[A-Z][A-Z-]{0,5} (?=[A-Z]{0,4}\d)|(?=[\w./-]{0,40}\d))\w(?:[\w/-]|\.(?=\w))*"
    r"(?: (?:[A-Z]{0,3}\d+|[A-Z]{1,4}(?! ?:))\b(?![/.-]\d))*)"
)
_NUMBER_OF = (
    r"mrn|ssn|sin|nhs|nino|ni|tin|itin|ein|utr|tfn|pan|vin|iban|dni|nie|nif|curp|cpf|bsn|pesel"
    r"|aadhaar|social security|insurance|medicare|medicaid|passport|licen[cs]e|plate|reg|record"
    r"|registration|chart|accession|account|acct|card|policy|claim|member(?:ship)?|patient|badge"
    r"|employee|staff|student|customer|invoice|loan|booking|reference|ref|matter|ticket|serial|id"
    r"|sort code|code(?= is|:)|routing|tel|phone|mobile|fax|\w*nummer|kennzeichen"
    r"|aktenzeichen|matrícula|expediente|dossier|immatriculation"
)
_JOIN = r"(?: (?i:number|num|no|nr|id|is|was|ending(?: in)?|ist|es|est))*"
_LABELLED = (
    rf"(?:\b(?i:{_NUMBER_OF}){_JOIN}|号码?|车牌号?.?)(?:\b|(?<!\w))[ .:：#=是为]{{0,4}}{_CODES}"
)
_BARE = (
    r"\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){3,7}(?: ?[A-Z\d]{1,3})?\b"  # an IBAN
    r"|(?i:\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b)"
    r"|\b[A-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]\b"  # National Insurance
)
_RUN = (
    r"(?<![\w$€£¥./-])(?<!\d,)(?:\+|\((?=\d+\)))?(?:[A-Za-z]+-?){0,3}\d(?:[\w./-]|\)? ?\(?(?=\d))*"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th|er|\.)?"
_MONTH = (
    r"(?i:jan|ene|f[eé][bv]|m[aä]r|a[pbv]r|ma[yi]|ju[nli]|a[ugo][goû]|sep|o[ck]t|nov|d[eéi][cz])"
)
_DATE = (
    r"(?:\b\d{1,2}[./-]\d{1,2}[./-](?:\d{4}|\d\d)\b|\b\d{4}[./-]\d\d?[./-]\d\d?\b"
    rf"|\b{_DAY}[ -]?(?:of |de )?{_MONTH}[^\s\d]{{0,8}}[ -]?(?:de )?\d{{2,4}}\b"
    rf"|\b{_MONTH}[a-z.]{{0,7}} {_DAY},? \d{{4}}\b|\d{{4}}年\d\d?月\d\d?日)"
)
_NO_LONGER_ALIVE = r"\b1[0-8]\d\d\b"
_BIRTH = (
    r"(?i:\b(?:dob|d\.o\.b|birth ?da(?:y|te)|date of birth|geb)\b|出生|生日)"
    rf"[^\d]{{0,12}}?({_DATE})"
)
_BORN = rf"(?i:\b(?:born|geboren|née? le|nacid[oa]|nació|nací))[^\d]{{0,8}}?({_DATE})"
# Numbers that are long and still nobody's: dates and years, amounts, decimals and versions.
_ORDINARY = (
    rf"(?:(?:{_DATE}|(?:1[5-9]|2[01])\d\d(?:s|[-/]\d\d?\b)?|\d{{1,3}}\b)[ ./-]*){{1,2}}"
    r"|(?:(?:1[5-9]|2[01])\d\d[ /-]*)+|\d{1,3}(?:[ .]?\d{3})*[ .]?000"
    r"|\d{1,4}\.\d+(?:e-?\d+)?|\d+\.\d\d?"
    r"|v?\d{1,3}\.\d(?:\.\d+)+|\d+x\d+|\d+/\d+(?:/[A-Z]+)?|(?:\d{1,2}[ /-]){1,3}\d{1,2}"
    r"|\d{4}-\d\d-\d\d[T ]\d\d|(?:\d{1,3}\.){3}\d{1,3}(?:/\d+)?"
)

_WORD = r"[A-ZÀ-ÞĀ-ɏ][\wÀ-ɏ'’.-]*"
_STREET = (
    r"(?:St|Street|Rd|Road|Ave|Avenue|Dr|Drive|Ln|Lane|Blvd|Boulevard|Way|Ct|Court|Close|Place|Pl"
    r"|Terrace|Crescent|Gardens|Square|Circle|Parkway|Highway|Trail|Grove|Mews|Row|Wynd|Walk|Loop)"
)
_POSTCODE = r"(?:[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|[A-Z]\d[A-Z] \d[A-Z]\d|[A-Z]{2,3} \d{4,5})\b"
_FLAT = r"(?:(?i:flat|apt|apartment|unit|suite)\.? #?\w{1,5})"
_ADDRESS = (
    rf"(?:{_FLAT},? )?(?:\b\d{{1,5}}[A-Za-z]? (?:(?:{_WORD}|\d+[a-z]{{2}}) ){{1,4}}{_STREET}\b"
    r"|\b\d{1,5} (?:[a-z]+ ){1,2}(?:street|road|avenue|lane)\b"
    rf"|\b(?:{_WORD} ?)?(?i:stra(?:ß|ss)e|str\.|weg|platz|allee|gasse) \d{{1,4}}[a-z]?\b"
    rf"|\b(?i:calle|avenida|plaza|paseo|carrera|via) (?:[a-z]{{2,3}} ){{0,2}}"
    rf"(?:{_WORD},? ){{1,3}}\d+"
    r"|\b\d{1,4}(?:[A-Z]| bis)?,? (?i:rue|avenue|boulevard|chemin|impasse|allée|quai)"
    rf"(?: [a-z]{{2,3}}){{0,2}}(?: {_WORD}){{1,3}}|\bP\.? ?O\.? Box \d+"
    rf"|(?:[{CJK}]{{2,3}}[省市区县]){{0,3}}[{CJK}]{{2,4}}[路街道巷]\d+号(?:\d+[栋幢楼室号]|\d+单元)*)"
    rf"(?:,? {_FLAT})?"
)
_TOWN = rf"(?:,? (?:{_WORD},? ){{0,3}}{_POSTCODE}|,(?: \S{{1,5}},)? \d{{4,5}} {_WORD})"
_ONESELF = (
    r"\b(?:I|(?i:my|our|we|lives?|living|ich|mein\w*|unser\w*|wohn\w+|mis?|viv[oe]|je|mon|ma|j'habite)"
    r")\b|我|住"
)

_TITLE = r"mrs?|ms|mx|miss|herrn?|frau|mme|mlle|madame|monsieur|sra?|señora?|doña"
_ROLE = (
    r"patient(?:in|e)?|pt|paciente|client(?:e|in)?|mandant(?:in)?|employee|mitarbeiter(?:in)?"
    r"|emplead[oa]|salariée?|tenant|mieter(?:in)?|inquilin[oa]|locataire|customer|claimant|applicant"
    r"|student|pupil|passenger|caller|participant|next of kin"
)
_KIN = (
    r"wife|husband|spouse|partner|(?:girl|boy)?friend|fiancée?|\w*son|\w*daughter|child|kid|baby"
    r"|\w*mother|\w*father|mom|mum|dad|sister|brother|aunt|uncle|niece|nephew|cousin|grand[mp]a|ex"
    r"|boss|manager|colleague|co-?worker|landlord|neighbou?r|roommate|doctor|lawyer|therapist"
    r"|mutter|vater|sohn|tochter|mann|madre|padre|hij[oa]|espos[oa]|mère|père|fils|fille|mari"
)
_MY = r"(?:my|our|his|her|mein\w*|unser\w*|mis?|mon|ma)"
_PART = rf"(?:(?:v[ao]n(?: de[rn])?|de la|del?|da|bin|al|el)[ -])?{_WORD}"
_NAME = rf"({_PART}(?:(?:(?<=[A-Z]{{2}})(?:, |/)|(?<![a-z]{{2}}\.) ){_PART}){{0,3}})"
_SOMEBODY = rf"(?:{_ROLE}|{_KIN})"
_WHICH = r"(?:\d+[ -]?(?:\w+[ -]old|y/?o) |(?:ex|late|elderly|new|former|best|little|\w+er)[ -])?"
_DOES = r"(?:has|had|is|was|takes|keeps|needs|wants|reports|presents|at|with)\b"
# Each pattern with the number of words that the name must have.
_INTRODUCED = {
    rf"\b(?=[A-Z][a-z])(?i:{_TITLE})\.? {_NAME}": 1,
    rf"\b(?i:{_MY} {_WHICH}{_SOMEBODY}(?:'s name is| is called)?)[,:]? \(?{_NAME}": 1,
    rf"\b(?i:{_SOMEBODY} (?:named|called)|my name is|I represent|ich heiße|me llamo) {_NAME}": 1,
    rf"\b(?:Grand[mp]a|From:|To:|(?i:name|pt|patient|client):) {_NAME}": 1,
    rf"\b(?:(?:{_ROLE}),?|I(?:'m| am)) {_NAME}": 2,
    # With a capital, the word may begin a title, as in Customer Relationship Management.
    rf"(?:^|[.?!:] )(?i:{_ROLE}|candidate) {_NAME}(?:,| \(| {_DOES})": 2,
    rf"(?<![\w-]){_NAME}(?:,| is| \() ?(?:one of )?{_MY} (?:\w+ )?(?:{_SOMEBODY}|resident)s?\b": 1,
    rf"(?<![\w-]){_NAME}(?:, \d\d?,| \(\d\d?\)|,? \(?(?:aged? \d|\d\d? ?(?:[MF]|y/?o)\b"
    r"|(?:an? |who is |is (?:an? )?)?\d\d?[ -]years?[ -]old))": 2,
}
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
_NEAR = 3  # words between a name and the number that goes with it


def contacts(text: str) -> Iterator[Span]:
    """E-mail addresses, and logins at a host."""
    return matches(_EMAIL, text, "contact")


def identifiers(text: str) -> Iterator[Span]:
    """Numbers that are called somebody's, or are too long to be anything else."""
    yield from matches(_BARE, text, "identifier")
    for span in matches(_LABELLED, text, "identifier"):
        code = text[span.start : span.end]
        is_word = re.fullmatch(r"\d+-?[a-z-]+|[A-Z][A-Za-z]*-?\d{1,3}", code)  # 30-day, COVID-19
        if len(code) > 3 and not is_word and not re.fullmatch(_ORDINARY, code):
            yield span
    for span in matches(_RUN, text, "identifier"):
        code = text[span.start : span.end]
        # Digits that are scattered among letters make the name of a part, as in STM32F103C8T6.
        is_long = re.search(r"(?:\d\W{0,2}){7}|[A-Z]-?\d{6}", code)
        if is_long and not re.fullmatch(_ORDINARY, re.sub(r"[a-z/-]{3,}$", "", code)):
            yield span._replace(kind="contact") if code[0] in "+(" else span


def addresses(text: str, is_about_somebody: bool) -> Iterator[Span]:
    """Famous addresses are asked about too, so one without a postcode needs a person beside it."""
    is_personal = is_about_somebody or re.search(_ONESELF, text, re.ASCII)
    return matches(f"{_ADDRESS}{_TOWN}{'?' if is_personal else ''}", text, "address")


def dates(text: str, is_about_somebody: bool) -> Iterator[Span]:
    """Dates of birth, and any day in the life of a private person."""
    pattern = f"{_BIRTH}|{_BORN}" if re.search(_ONESELF, text, re.ASCII) else _BIRTH
    is_a_record = is_about_somebody or re.search(r"(?i)\bdob\b", text)
    for span in matches(_DATE if is_a_record else pattern, text, "date"):
        if not re.search(_NO_LONGER_ALIVE, text[span.start : span.end]):
            yield span


def names(text: str) -> Iterator[Span]:
    """Names that the sentence shows to be of somebody whom the user knows.

    A name alone tells nothing: it may as well be a public figure's.
    """
    yield from matches(_CHINESE, text, "name")
    for pattern, least in _INTRODUCED.items():
        yield from _trimmed(pattern, text, least)
    for span in matches(_IN_LOWER_CASE, text, "name"):
        first, last = text[span.start : span.end].split()
        if STOP_WORDS.isdisjoint((first, last)) and not first.endswith(("ed", "ing")):
            yield span


def names_beside(text: str, details: Sequence[Span]) -> Iterator[Span]:
    """Full names that stand next to a number, an address or a date of birth."""
    for span in _trimmed(rf"(?<![\w-]){_NAME}", text, 2):
        for detail in details:
            follows = detail.start >= span.end
            gap = text[span.end : detail.start] if follows else text[detail.end : span.start]
            is_near = len(re.findall(r"\w{2,}", gap)) <= (_NEAR if follows else 0)
            if is_near and not re.search("[?]" if follows else "[.?]", gap):
                yield span


def _trimmed(pattern: str, text: str, least: int) -> Iterator[Span]:
    """Runs of so many capitalised words, less the titles, labels and small words at their ends."""
    no_name = (
        rf"(?i:{_TITLE}|{_ROLE}|{_NUMBER_OF}|dr|dob|\w*-?number)(?:\W.?)?|[A-Z]{{2,4}}\W*|.*\d.*"
    )
    for span in matches(pattern, text, "name"):
        found = list(re.finditer(r"[^\s/]+", text[span.start : span.end]))
        is_shouted = all(word[0].isupper() for word in found)
        kept = [
            word
            for word in found
            if word[0].lower() not in STOP_WORDS
            and not re.fullmatch(no_name, word[0].title() if is_shouted and found[1:] else word[0])
        ]
        if len(kept) >= least:
            end = kept[-1].start() + len(re.sub(r"(?:['’]s?|[,.])$", "", kept[-1][0]))
            yield Span(span.start + kept[0].start(), span.start + end, "name")
