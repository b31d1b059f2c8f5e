"""Where somebody lives, and when they were born."""

import re
from collections.abc import Iterator

from tools.search.private.spans import CAPITALISED, Span, matches, speaks_of_oneself
from utils.words import CJK

_DAY = r"\d{1,2}(?:st|nd|rd|th|er|\.)?"
_MONTH = (
    r"(?i:jan|ene|f[eé][bv]|m[aä]r|a[pbv]r|ma[yi]|ju[nli]|a[ugo][goû]|sep|o[ck]t|nov|d[eéi][cz])"
)
DATE = (
    r"(?:\b\d{1,2}[./-]\d{1,2}[./-](?:\d{4}|\d\d)\b|\b\d{4}[./-]\d\d?[./-]\d\d?\b"
    rf"|\b{_DAY}[ /-]?(?:of |de )?{_MONTH}[^\s\d]{{0,8}}[ /-]?(?:de )?\d{{2,4}}\b"
    rf"|\b{_MONTH}[a-z.]{{0,7}} {_DAY},? \d{{4}}\b|\d{{4}}年\d\d?月\d\d?日)"
)
_NO_LONGER_ALIVE = r"\b1[0-8]\d\d\b"
_BIRTH = (
    r"(?i:\b(?:dob|d\.o\.b|birth ?da(?:y|te)|date of birth|geb)\b|\(b\.|出生|生日)"
    rf"[^\d]{{0,12}}?({DATE})"
)
_BORN = rf"(?i:\b(?:born|geboren|née? le|nacid[oa]|nació|nací))[^\d]{{0,8}}?({DATE})"

_STREET = (
    r"(?:St|Street|Rd|Road|Ave|Avenue|Dr|Drive|Ln|Lane|Blvd|Boulevard|Way|Ct|Court|Close|Place|Pl"
    r"|Terrace|Crescent|Gardens|Square|Circle|Parkway|Highway|Trail|Grove|Mews|Row|Wynd|Walk|Loop)"
)
_LETTERED_POSTCODE = r"\b(?:[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|[A-Z]\d[A-Z] \d[A-Z]\d)\b"
_POSTCODE = rf"(?:{_LETTERED_POSTCODE}|(?:[A-Z]{{2,3}} )?\d{{4,6}}(?:-\d{{4}})?\b)"
_FLAT = r"(?:(?i:flat|apt|apartment|unit|suite)\.? #?\w{1,5})"
_ADDRESS = (
    rf"(?:{_FLAT},? )?(?:\b\d[\d/-]{{0,6}}[A-Za-z]? "
    rf"(?:(?:{CAPITALISED}|\d+[a-z]{{2}}) ){{1,4}}{_STREET}\b"
    r"|\b\d{1,5} (?:[a-z]+ ){1,2}(?:street|road|avenue|lane|ave|rd|blvd)\b"
    rf"|\b(?:{CAPITALISED} ?)?(?i:stra(?:ß|ss)e|str\.|weg|platz|allee|gasse) \d{{1,4}}[a-z]?\b"
    rf"|\b(?i:calle|avenida|plaza|paseo|carrera|via) (?:[a-z]{{2,3}} ){{0,2}}"
    rf"(?:{CAPITALISED},? ){{1,3}}\d+"
    r"|\b\d{1,4}(?:[A-Z]| bis)?,? (?i:rue|avenue|boulevard|chemin|impasse|allée|quai)"
    rf"(?: [a-z]{{2,3}}){{0,2}}(?: {CAPITALISED}){{1,3}}|\bP\.? ?O\.? Box \d+"
    rf"|(?:[{CJK}]{{2,3}}[省市区县]){{0,3}}[{CJK}]{{2,4}}[路街道巷]\d+号(?:\d+[栋幢楼室号]|\d+单元)*)"
    rf"(?:,? {_FLAT})?"
)
_TOWN = rf"(?:,(?: \S{{1,5}},)? \d{{4,5}} {CAPITALISED}|,? (?:{CAPITALISED},? ){{0,3}}{_POSTCODE})"
# A house may have no number, and a street no word that says so.
_BY_POSTCODE = (
    rf"\b(?:{CAPITALISED},? ){{0,7}}"
    rf"(?:{_LETTERED_POSTCODE}|\d{{1,3}}[a-z]?, \d{{5}} {CAPITALISED})"
)


def postal_addresses(text: str) -> Iterator[Span]:
    """Addresses with their postcode or flat."""
    return matches(rf"{_ADDRESS}(?:{_TOWN}|,? {_FLAT})", text, "address")


def addresses(text: str, is_about_somebody: bool) -> Iterator[Span]:
    """Famous addresses are asked about too, so one without a postcode needs a person beside it."""
    if is_about_somebody or speaks_of_oneself(text):
        yield from matches(_BY_POSTCODE, text, "address")
        yield from matches(rf"{_ADDRESS}(?:, {CAPITALISED})?", text, "address")


def dates(text: str, is_about_somebody: bool) -> Iterator[Span]:
    """Dates of birth, and any day in the life of a private person."""
    pattern = f"{_BIRTH}|{_BORN}" if speaks_of_oneself(text) else _BIRTH
    is_a_record = is_about_somebody or re.search(r"(?i)\bdob\b", text)
    for span in matches(DATE if is_a_record else pattern, text, "date"):
        if not re.search(_NO_LONGER_ALIVE, text[span.start : span.end]):
            yield span
