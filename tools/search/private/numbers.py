"""Numbers and contacts that belong to somebody, and the codes that belong to everybody."""

import re
from collections.abc import Iterator

from tools.search.private.places import DATE
from tools.search.private.spans import Span, matches

# Anybody can look these up, so they are the subject and no secret.
PUBLIC_CODE = (
    r"\b(?:(?:NCT|ISRCTN|ACTRN|ChiCTR|DRKS|UMIN|CRD|EudraCT|CVE|GHSA|RFC|KB|rs|[NX][MPCR]_|ENS[GTP]"
    r"|GS[EM]|CHEMBL|ISBN|ISSN|ISIN|CUSIP|CIK|ORCID|CAS|CELEX|ISO|IEC|IEEE|EN|DIN|ASTM|GB/T|NDC"
    r"|OMIM|SNOMED|UNII|US|EP|WO|CN|JP|PMIDs?|PubMed)"
    r"|(?i:patents?|commit|part|model|sku|error|exit|version|build|bug|issue|trial|regulation"
    r"|directive|decree|law|standard|form|order(?<=executive order))(?= |#))"
    r"(?i: (?:number|no\.?|code|id))?[ :#-]{0,2}[A-Za-z]{0,4}-?\d(?:[\w./:-]| (?=\d))*"
    r"|\b0x[\dA-Fa-f]{1,16}\b|\b\d{2,7}-\d\d-\d\b(?!-)|\b20\d\d-\d{6}-\d\d(?:-\d\d)?\b"
    r"|\b97[89](?:-?\d){10}\b"
)

_EMAIL = (
    r"(?<![\w.+%-])(?!git@)(?:[\w.+%-]|[À-ɏ]){1,64}(?:@| ?[(\[]at[)\]] ?)"
    r"(?:[A-Za-z\d][\w-]*(?:\.| ?[(\[]?dot[)\]]? ?))+[A-Za-z]{2,}"
    r"|(?<![\w.-])[a-z][\w.-]{0,63}@[a-z]+[\d-][\w-]+"
    r"|\b\w{1,64}(?:(?:\.| dot )\w+){0,3} at \w+ dot [a-z]{2,3}\b"
)
_CODES = (
    r"((?:[A-Z][A-Z-]{0,5} (?=[A-Z]{0,4}\d)|(?=[\w./-]{0,40}\d))\w(?:[\w/-]|[.:](?=\w))*"
    r"(?: (?:[A-Z]{0,3}\d+|[A-Z]{1,4}(?! ?:))\b(?![/.-]\d))*)"
)
NUMBER_OF = (
    r"mrn|ssn|sin|nhs|nino|ni|tin|itin|ein|utr|tfn|pan|vin|iban|dni|nie|nif|curp|cpf|bsn|pesel"
    r"|aadhaar|social security|insurance|medicare|medicaid|passport|licen[cs]e|plate|reg|record"
    r"|registration|chart|accession|account|acct|card|policy|claim|member(?:ship)?|patient|badge"
    r"|employee|staff|student|customer|invoice|loan|booking|reference|ref|matter|ticket|serial|id"
    r"|sort code|code(?= is|:)|cv[vc]|routing|tel"
    r"|phone|mobile|fax|\w*nummer|kennzeichen"
    r"|aktenzeichen|az|our case|docket|matrícula|expediente|dossier|immatriculation"
)
_JOIN = r"(?: (?i:number|num|no|nr|id|is|was|ending(?: in)?|ist|es|est))*"
_LABELLED = (
    rf"(?:\b(?i:{NUMBER_OF}){_JOIN}|号码?|车牌号?.?)(?:\b|(?<!\w))[ .:：#=是为]{{0,4}}{_CODES}"
)
_BARE = (
    r"\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){3,7}(?: ?[A-Z\d]{1,3})?\b"  # an IBAN
    r"|(?i:\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b)"
    r"|\b[A-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]\b"  # National Insurance
)
_RUN = (
    r"(?<![\w$€£¥./-])(?!(?<=\d,)\d{3}\b)(?:\+|\((?=\d+\)))?[A-Za-z_-]{0,24}"
    r"\d(?:[\w./-]|\)? ?\(?(?=\d))*"
)
# Numbers that are long and still nobody's: dates and years, amounts, decimals and versions.
_ORDINARY = (
    rf"(?:(?:{DATE}|(?:1[5-9]|2[01])\d\d(?:s|[-/]\d\d?\b)?|\d{{1,3}}\b)[ ./-]*){{1,2}}"
    r"|(?:(?:1[5-9]|2[01])\d\d[ /-]*)+|\d{1,3}(?:[ .]?\d{3})*[ .]?000"
    r"|\d{1,4}\.\d+(?:e-?\d+)?|\d+\.\d\d?"
    r"|v?\d{1,3}\.\d(?:\.\d+)+|\d+x\d+|\d+/\d+(?:/[A-Z]+)?|(?:\d{1,2}[ /-]){1,3}\d{1,2}"
    r"|\d{4}-\d\d-\d\d[T ]\d\d|(?:\d{1,3}\.){3}\d{1,3}(?:/\d+)?"
)

# Beside a private person, a number is theirs unless it is a year, an amount or a measurement.
_ANY_NUMBER = (
    r"(?<![\w$€£¥.,/-])(?!(?:19|20)\d\d\b|\d+00\b)(?:\d{5,}|[A-Z]{1,4}-?\d{4,}[A-Z]?)"
    r"(?![\w%/-]|[.,]\d| ?(?i:[mµn]?[glu]|iu|euros?|dollars|pounds|miles|km)\b)"
)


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
        is_long = re.search(r"(?:\d\W{0,2}){7}|[A-Z]-?\d{6}|^0\d{4}", code)
        # A power of two, or one less, is a limit of computers.
        if (
            code.isdigit()
            and len(code) < 21
            and 1 in (int(code).bit_count(), (int(code) + 1).bit_count())
        ):
            continue
        if is_long and not re.fullmatch(_ORDINARY, re.sub(r"[a-z/-]{3,}$", "", code)):
            yield span._replace(kind="contact") if code[0] in "+(" else span


def further_identifiers(text: str) -> Iterator[Span]:
    """The shorter numbers of a text that is known to be about a private person."""
    return matches(_ANY_NUMBER, text, "identifier")
