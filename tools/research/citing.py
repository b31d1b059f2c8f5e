"""Number sources in the order they are cited, and write statements and references as Markdown."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from tools.evidence.checker.check import Support
from tools.evidence.library import Library
from tools.evidence.notes import leans_back
from tools.records.claim import Citation, Claim
from tools.records.frame import frame_for
from tools.records.source import Source, SourceInfo
from tools.research.statement import Statement
from utils.text import escape_inline, escape_markdown

_PARAGRAPH_WORDS = 80
_FOOTNOTE_MARK = re.compile(r"(?:(?<=[.,;:”\"])| )(?:\[\d+(?:[,–-] ?\d+)*\])+")


class Citer:
    """Everything that it writes is recorded in `claims`, so text and log cannot drift apart."""

    def __init__(self, library: Library, language: str, cited: Sequence[str] = ()) -> None:
        """`cited` are the addresses that a report being added to has numbered already."""
        self.frame = frame_for(language)
        self.claims: list[Claim] = []
        self._library = library
        self._numbers = {url: n for n, url in enumerate(cited, 1)}

    @property
    def cited(self) -> list[Source]:
        """The sources cited so far."""
        return self.sources()[: len(self._numbers)]

    def renumbering(self) -> dict[int, int]:
        """From the order of reading to the final numbers: cited sources first, then the rest."""
        urls = dict.fromkeys([*self._numbers, *self._library.entries])
        return {self._library.source(url).n: n for n, url in enumerate(urls, 1)}

    def sources(self) -> list[Source]:
        """All that was read, under the final numbers."""
        new = self.renumbering()
        renumbered = (
            source.model_copy(
                update={"n": new[source.n], "reprint_of": new.get(source.reprint_of or 0)}
            )
            for source in self._library.sources
        )
        return sorted(renumbered, key=lambda source: source.n)

    def citation(self, support: Support) -> Citation:
        """A support under its source's number."""
        passage = support.passage
        number = self._numbers.setdefault(passage.url, len(self._numbers) + 1)
        return Citation(
            source=number, quote=support.quote, context=passage.context, page=passage.page
        )

    def sentence(self, statement: Statement) -> str:
        """One statement with its citations, or with the mark that says it has none."""
        citations = [self.citation(support) for support in statement.supports]
        self.claims.append(
            Claim(
                text=statement.text,
                verdict=statement.verdict,
                citations=citations,
                quoted=statement.quoted,
                original=statement.original,
            )
        )
        text = as_written(statement.text)
        marks = "".join(_mark(n, citations) for n in dict.fromkeys(c.source for c in citations))
        if statement.verdict == "unconfirmed":
            return f"{text} *({self.frame.unconfirmed})*"
        if statement.verdict == "inference":
            return f"{text} *({self.frame.inference} {marks})*"
        label = f"{run_in(statement.label)} " if statement.label else ""
        return f"{label}“{text}” {marks}" if statement.quoted else f"{label}{text} {marks}"

    def paragraphs(self, statements: Sequence[Statement]) -> str:
        """Statements as prose, with a break where the writer made one or the subject changes."""
        paragraphs: list[list[str]] = []
        size = 0
        by_notes = bool(statements) and not any(s.opens_paragraph for s in statements)
        for before, statement in zip([None, *statements], statements, strict=False):
            moves_on = before and _contexts(before) != _contexts(statement) and size > 30
            wants_break = statement.opens_paragraph or moves_on or size > _PARAGRAPH_WORDS
            may_break = size > 20 and not leans_back(statement.text)
            may_break &= statement.opens_note or not by_notes
            if not paragraphs or statement.label or (wants_break and may_break):
                paragraphs.append([])
                size = 0
            paragraphs[-1].append(self.sentence(statement))
            size += len(statement.text.split())
        return "\n\n".join(" ".join(paragraph) for paragraph in paragraphs)

    def references(self) -> str:
        """The list of what was cited."""
        return "\n".join(f"- [{source.n}] {reference(source)}" for source in self.cited)


def as_written(sentence: str) -> str:
    """A claim's text as a report has it. A source's own footnote marks would pass for ours."""
    return escape_markdown(_FOOTNOTE_MARK.sub("", sentence))


def reference(source: Source) -> str:
    """One entry of a reference list."""
    authors, where = authors_of(source), published_in(source)
    doi = f"doi:{source.doi}" if source.doi and source.doi not in source.url else ""
    pmid = f"PMID {source.pmid}" if source.pmid and source.pmid not in source.url else ""
    named = (authors, source.title, where, doi, pmid)
    parts = [escape_inline(part).rstrip(".") for part in named if part.strip(".")]
    text = " ".join(part if part[-1:] in "?!" else f"{part}." for part in parts)
    return f"{text} {link(source.url)}{labels_of(source)}"


def authors_of(info: SourceInfo) -> str:
    """The first three authors."""
    return ", ".join(info.authors[:3]) + (" et al." if len(info.authors) > 3 else "")


def published_in(info: SourceInfo) -> str:
    """The venue and the year, as far as they are known."""
    return ", ".join(str(part) for part in (info.venue, info.year) if part)


def labels_of(source: Source) -> str:
    """What a reader should know before relying on a source, in brackets."""
    labels = ["preprint"] if source.preprint else []
    labels += [f"{source.read_as} only"] if source.read_as != "full" else []
    return f" ({'; '.join(labels)})" if labels else ""


def table_row(cells: Sequence[str]) -> str:
    """One row of a table, from cells that are Markdown already."""
    return f"| {' | '.join(cells)} |"


def run_in(heading: str) -> str:
    """A heading that opens a line of text."""
    return f"**{escape_inline(heading)}{'' if heading.endswith(('?', '!', ':')) else ':'}**"


def link(url: str) -> str:
    """An address as a Markdown autolink that nothing in it can break out of."""
    return "<" + quote(url, safe="%/:?#@!$&'()*+,;=~") + ">"


def _mark(number: int, citations: Sequence[Citation]) -> str:
    pages = sorted({c.page for c in citations if c.source == number and c.page})
    where = f" ({'p' * min(len(pages), 2)}. {', '.join(map(str, pages))})" if pages else ""
    return f"[{number}]{where}"


def _contexts(statement: Statement) -> set[str]:
    return {support.passage.context for support in statement.supports}
