"""Text and addresses from a log, made fit for any file."""

import re
from urllib.parse import quote, unquote, urlsplit

from tools.records.claim import Citation
from tools.records.source import Source
from utils.text import one_line, printable
from utils.urls import is_web_url

_NOT_IN_XML = re.compile("[\ufffe\uffff]")
_BEYOND_ASCII = re.compile(r"(?:%[89a-f][0-9a-f])+", re.IGNORECASE)
_PDF = re.compile(r"\.pdf$|/pdf/", re.IGNORECASE)
# The report adds quotation marks to a claim's text, and drops the source's own footnote marks.
_NOT_COMPARED = re.compile(r"\[\d+(?:[,–-] ?\d+)*\]|[\s“”]")
_FRAGMENT_WORDS = 5
_FRAGMENT_CHARACTERS = 60


def clean(text: str) -> str:
    """The text without the characters that XML forbids or that hide other text."""
    return _NOT_IN_XML.sub("", printable(text))


def clean_line(text: str) -> str:
    """As `clean`, on one line."""
    return one_line(_NOT_IN_XML.sub("", text))


def same_words(one: str, other: str) -> bool:
    """Whether two texts differ only in spacing, quotation marks and footnote marks."""
    first, second = (_NOT_COMPARED.sub("", " ".join(clean(t).split())) for t in (one, other))
    return first == second


def encoded(url: str) -> str:
    """An address in ASCII, without spaces, quotation marks, braces or backslashes."""
    return quote(url, safe="%/:?#@!$&'()*+,;=~[]", errors="replace")


def readable(url: str) -> str:
    """An address for people, with letters beyond ASCII as themselves."""

    def letters(escapes: re.Match[str]) -> str:
        text = unquote(escapes[0])
        return text if text.isalnum() else escapes[0]

    return _BEYOND_ASCII.sub(letters, encoded(url))


def address_of(source: Source) -> str | None:
    """Where a link to a source may lead, which is only to the web."""
    return encoded(source.url) if is_web_url(source.url) else None


def place_of(source: Source, citation: Citation) -> str | None:
    """The address of a quote: its page in a PDF, or else its words as a text fragment."""
    address = address_of(source)
    if address is None:
        return None
    page = address.partition("#")[0]
    if citation.page:
        # A paper goes by its landing page, but page numbers are those of its PDF.
        pdf = source.pdf_url or ""
        if is_web_url(pdf) and not _PDF.search(urlsplit(page).path):
            page = encoded(pdf).partition("#")[0]
        return f"{page}#page={citation.page}"
    fragment = _text_fragment(citation.quote)
    return f"{page}#:~:text={fragment}" if fragment else address


def _text_fragment(text: str) -> str:
    """A quote's first and last words. Each end must lie within one block of the page."""
    blocks = [words for block in re.split(r"[\n\t]", clean(text)) if (words := block.split())]
    if not blocks:
        return ""
    if len(blocks) == 1 and len(blocks[0]) <= 2 * _FRAGMENT_WORDS:
        ends = [" ".join(blocks[0])]
    else:
        ends = [" ".join(blocks[0][:_FRAGMENT_WORDS]), " ".join(blocks[-1][-_FRAGMENT_WORDS:])]
    if len(ends[0]) > _FRAGMENT_CHARACTERS:
        # Scripts without spaces have long "words". Browsers match whole words, so cut at clauses.
        clauses = [
            clause for clause in re.split("[，。；！？、]", " ".join(ends)) if clause.strip()
        ]
        ends = [clauses[0].strip(), clauses[-1].strip()] if len(clauses) > 1 else ends
    return ",".join(quote(end, safe="").replace("-", "%2D") for end in ends)
