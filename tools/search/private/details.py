"""Find the private details in typed text, and take them out of a query however it spells them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import groupby

from tools.records.brief import Brief
from tools.records.private import Detail
from tools.search.papers.identifiers import paper_ids_in
from tools.search.private import machines, names, numbers, places
from tools.search.private.spans import Span, blotted, matches
from utils.text import one_line, shorten
from utils.words import CJK, STOP_WORDS

_LETTER = rf"[^\W_{CJK}]"
_OF_PEOPLE = ("name", "identifier", "contact", "address", "date")


def details_in(*texts: str) -> tuple[Detail, ...]:
    """The details in these texts, each once."""
    found: dict[str, Detail] = {}
    for text in (one_line(unicodedata.normalize("NFKC", text)) for text in texts):
        spans = _spans(text.replace("’", "'"))
        rest = set(_words(blotted(text, spans, " ")))
        for start, end, kind in sorted(spans):
            shared = tuple(sorted(rest.intersection(_words(text[start:end]))))
            found.setdefault(
                text[start:end], Detail(kind=kind, text=text[start:end], shared=shared)
            )
    return tuple(found.values())


def details_of(brief: Brief) -> tuple[Detail, ...]:
    """The details in all that the user has said to a run: question, wishes and queries."""
    own = (sub.text for sub in brief.sub_questions if sub.kind == "user")
    return brief.private + details_in(brief.question, *brief.wishes, *own)


def taken_up(brief: Brief, known: Iterable[Detail], request: str = "") -> tuple[Detail, ...]:
    """The details that a plan or a request has, and of a name only those words.

    They are saved with the run, which is to keep no more of an earlier message than it needs.
    """
    subs = (text for sub in brief.sub_questions for text in (sub.text, *sub.queries))
    plan = " ".join([brief.question, *brief.wishes, request, *subs])
    said = set(_words(plan))

    def as_said(name: Detail) -> Detail:
        words = (word for word in name.text.split() if said.intersection(_words(word)))
        return Detail(kind="name", text=" ".join(words) or name.text)

    return tuple(as_said(d) if d.kind == "name" else d for d in without(plan, known)[1])


def with_details(brief: Brief, messages: Iterable[str], request: str = "") -> Brief:
    """The Brief, knowing as private what these messages show to be so."""
    found = taken_up(brief, details_in(*messages), request)
    return brief.but(private=tuple(dict.fromkeys(brief.private + found)))


def without(query: str, details: Iterable[Detail]) -> tuple[str, tuple[Detail, ...]]:
    """A query without these details, and those of them that it had."""
    text, had = unicodedata.normalize("NFKC", query), []
    for detail in sorted(dict.fromkeys(details), key=lambda each: -len(each.text)):
        if (rest := _without_pieces(_without_whole(text, detail), detail)) != text:
            text = rest
            had.append(detail)
    if not had:
        return query, ()
    # What stood around a detail goes with it: brackets, quotation marks and one of two commas.
    text = re.sub(r"[(\[<\"'“`/\\~+]*\0(?:[\s,/\\]*\0)*(?:['’]s\b)?[)\]>\"'”`/\\]*", " ", text)
    text = re.sub(r"(?:\s*[,;:])*\s+([,;:.?])(?!\w)", r"\1", text)
    return one_line(text).strip(" ,;:"), tuple(had)


def public_part(text: str) -> str:
    """A text without the details that it shows by itself."""
    return without(text, details_in(text))[0]


def for_ranking(brief: Brief, known: Sequence[Detail], may_be_found: bool) -> Brief:
    """The Brief without the details that no passage will have. Its queries keep them.

    They `may_be_found` in the user's files, or if they are sent. A path never is.
    """
    details = [d for d in (*known, *details_of(brief)) if d.kind == "path" or not may_be_found]
    subs = (
        sub.model_copy(update={"text": without(sub.text, details)[0] or sub.text})
        for sub in brief.sub_questions
    )
    return brief.but(sub_questions=tuple(subs))


def told(details: Sequence[Detail]) -> str:
    """What the user is told. A secret is not repeated, since screens and logs are shown around."""
    shown = (
        f"a secret ({d.text[:2]}…)" if d.kind == "secret" else f"“{shorten(d.text, 60)}”"
        for d in details
    )
    files = " To research files, add them: under Files on the page, or with /add in a terminal."
    return (
        f"Kept out of searches as private: {', '.join(shown)}. To send such details, ask again "
        "with send_private=yes in chat, “Private details” under Options on the page, or "
        f"--send-private in a terminal.{files * any(d.kind == 'path' for d in details)}"
    )


def _spans(text: str) -> list[Span]:
    """Each kind is blotted out before the next is looked for, so none lies within another."""
    spans: list[Span] = []

    def take(found: Iterable[Span], is_private: bool = True) -> None:
        nonlocal text
        for span in list(found):
            if "\0" not in text[span.start : span.end]:
                text = text[: span.start] + "\0" * (span.end - span.start) + text[span.end :]
                spans.extend([span] * is_private)

    take(machines.private_addresses(text))
    take(matches(machines.URL, text, "host"), is_private=False)
    for paper in paper_ids_in(text):
        take(matches(re.escape(paper), text, "identifier"), is_private=False)
    take(machines.paths(text))
    take(numbers.contacts(text))
    take(machines.hosts(text))
    take(matches(numbers.PUBLIC_CODE, text, "identifier"), is_private=False)
    take(machines.secrets(text))
    take(places.postal_addresses(text))
    take(numbers.identifiers(text))
    for find in (names.names, places.addresses, places.dates):
        take(find(text, any(span.kind in _OF_PEOPLE for span in spans)))
    if any(span.kind in _OF_PEOPLE for span in spans):
        take(numbers.further_identifiers(text))
    take(names.names_beside(text, [s for s in spans if s.kind in _OF_PEOPLE and s.kind != "name"]))
    return spans


def _without_whole(text: str, detail: Detail) -> str:
    """A model may write a number with other spaces and dashes, or without its letters."""
    digits = re.sub(r"\D", "", detail.text) if detail.kind in ("identifier", "contact") else ""
    patterns = [re.escape(detail.text)]
    if detail.kind != "path":  # The words of a folder's name may well be the subject.
        patterns.append(r"[\W_]{0,2}".join(re.findall(r"[^\W_]", detail.text)[:100]))
    patterns += [r"[ .()-]{0,2}".join(digits[:100])] * (len(digits) >= 6)
    either = "|".join(filter(None, patterns))
    if re.match(f"[{CJK}]", detail.text):
        return re.sub(either, "\0", text)
    return re.sub(rf"(?i)(?<!{_LETTER})(?:{either})(?!{_LETTER})", "\0", text)


def _without_pieces(text: str, detail: Detail) -> str:
    """Queries are made of a question's words, so a detail may come in pieces, or only in part."""
    own = set(_words(detail.text))
    # A surname alone names the person again. Any other word that was typed twice is the subject.
    telling = own - STOP_WORDS - set(() if detail.kind == "name" else detail.shared)

    def is_piece(token: re.Match[str]) -> bool:
        return own.issuperset(_words(token[0]))

    tokens = re.finditer(rf"{_LETTER}+(?:[-._/\\@+]+{_LETTER}+)*", text)
    gone: list[Span] = []
    for is_run, group in groupby(tokens, is_piece):
        run = list(group)
        said = [word for token in run for word in _words(token[0])]
        # One ordinary word of a path or an address, such as "home" or "road", gives nothing away.
        is_plain = len(said) == 1 and said[0].isalpha() and detail.kind != "name"
        is_telling = any(len(word) > 2 for word in telling.intersection(said))
        if is_run and is_telling and not is_plain:
            kept = (t for t in run if telling.intersection(_words(t[0])))
            gone += (Span(*token.span(), detail.kind) for token in kept)
    return blotted(text, gone)


def _words(text: str) -> list[str]:
    """In lower case and without accents, which a model may drop."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(f"{_LETTER}+", "".join(c for c in letters if not unicodedata.combining(c)))
