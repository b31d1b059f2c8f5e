"""Put a style's citations into a document, where a writer would put them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count, groupby

from tools.export.bibliography import works_of
from tools.export.citeproc import Cluster, worded
from tools.export.plain import clean_line
from tools.export.styles import Style
from tools.export.tree import Document, Inline, Line, Mark, References, Run, text_of, with_lines
from tools.records.log import ResearchLog
from utils.sentences import ends_in_short_form

_STOP = re.compile(r"(?P<stop>(?<!\.)[.。]|\s?[?!？！:;](?![”\"’»]))?(?P<quotes>[”\"’»]*)$")
_ACCORDING = "according to "
_SPEAKER = re.compile(rf"^{_ACCORDING}.+, (?=an? )")


def restyled(document: Document, log: ResearchLog, style: Style) -> Document:
    """The document with the style's citations, notes and bibliography. Raises UsageError."""
    clusters: list[Cluster] = []

    def collect(cluster: Cluster) -> Line:
        clusters.append(cluster)
        return ()

    # What a citation says depends on all the others, so they are first only collected.
    _Placer(document, log, style, collect).placed(References())
    cited = {mark.source.n: mark.source for cluster in clusters for mark in cluster.marks}
    works = works_of(log, document, list(cited.values()))
    lines, listed = worded(clusters, works, style, document.language)
    waiting, notes = iter(lines), count(1)

    def cite(cluster: Cluster) -> Line:
        line, (first, *others) = next(waiting), cluster.marks
        # "See" says that the sources lead to the sentence, and do not state it.
        is_inference = first.claim is not None and log.claims[first.claim].verdict == "inference"
        see = document.frame.see * is_inference
        if not style.has_notes:
            return _after(see, _linked(line, cluster.marks))
        note = tuple(replace(i, url=None) if _target(i) and isinstance(i, Run) else i for i in line)
        note = (Run(f"{see.capitalize()} "), *note) if see else note
        return (replace(first, text=str(next(notes)), raised=True, note=note, also=tuple(others)),)

    names = {work.source.n: work.short_name for work in works}
    names |= {s.n: f"[{n}]" for label, s, _ in listed.entries for n in re.findall(r"\d+", label)}
    placed = _Placer(document, log, style, cite).placed(listed)
    return replace(placed, names=names, is_styled=True)


class _Placer:
    def __init__(
        self, document: Document, log: ResearchLog, style: Style, cite: Callable[[Cluster], Line]
    ) -> None:
        self._document, self._claims, self._cite = document, log.claims, cite
        self._has_names = not (style.has_notes or style.is_numeric)

    def placed(self, references: References) -> Document:
        sections = []
        for section in self._document.sections:
            change = self._paper if section.role == "papers" else self._line
            blocks = tuple(
                references if isinstance(block, References) else with_lines(block, change)
                for block in section.blocks
            )
            if references.entries or section.role != "references":
                sections.append(replace(section, blocks=blocks))
        return replace(self._document, sections=tuple(sections))

    def _paper(self, cell: Line) -> Line:
        """The table names each paper before its mark, and the style would do so again."""
        start = next((n for n, inline in enumerate(cell) if _is_bare(inline)), 0)
        return self._line(cell[start:] if self._has_names else cell, is_named=True)

    def _line(self, line: Line, is_named: bool = False) -> Line:
        parts = [tuple(part) for _, part in groupby(line, lambda i: (i.claim, _is_bare(i)))]
        result: list[Inline] = []
        held: list[Mark] = []
        for place, part in enumerate(parts):
            marks = [inline for inline in part if isinstance(inline, Mark)]
            if not marks:
                result += part
            elif marks[0].claim is None:
                cited = self._cite(Cluster(_merged(marks), named=self._has_names))
                is_raised = cited and cited[0].raised
                if is_raised and place == len(parts) - 1 and not is_named:
                    # "From [2]" reads well, but a raised number cannot end a phrase.
                    result.append(Run(f"“{clean_line(marks[0].source.title)}”"))
                elif is_raised and result:
                    result[-1] = replace(result[-1], text=result[-1].text.rstrip())
                result += cited
            else:
                # Without the space before the marks, and the italics around an inference's.
                words = [run for run in part if isinstance(run, Run) and not run.italic][:-1]
                if aside := _aside(parts[place + 1] if parts[place + 1 :] else ()):
                    parts[place + 1] = parts[place + 1][2:]
                held, cited = held + marks, ()
                if not self._runs_on(part, parts[place + 1 : place + 3]):
                    held, cited = [], self._cite(Cluster(_merged(held)))
                sentence = self._sentence(words, aside, cited)
                result += (replace(inline, claim=marks[0].claim) for inline in sentence)
        return tuple(inline for inline in result if inline.text)

    def _runs_on(self, sentence: Line, after: Sequence[Line]) -> bool:
        """Whether the next sentence's citation says all that this one's would."""
        if len(after) < 2 or text_of(after[0]).strip():
            return False
        first, second = sentence[0].claim, after[1][0].claim
        if first is None or second is None:
            return False
        claims = self._claims[first], self._claims[second]
        ours, theirs = ({(c.source, c.page, c.place) for c in each.citations} for each in claims)
        return ours == theirs and all(c.verdict == "supported" and not c.quoted for c in claims)

    def _sentence(self, words: list[Run], aside: str, cited: Line) -> Line:
        """Brackets stand before the full stop, and raised numbers after it."""
        space = Run("" if self._document.language in ("zh", "ja") else " ")
        added: list[Inline] = []
        if aside and self._has_names and text_of(cited).startswith("("):
            # The citation names the source, so only its kind is left to say.
            cited = _after(f"{_SPEAKER.sub('', aside)};", cited)
        elif aside:
            added = [Run(f", {aside}" if aside.startswith(_ACCORDING) else f" ({aside})")]
        if cited and not cited[0].raised:
            added, cited = [*added, space, *cited], ()
        stop = ""
        if added and words and not words[-1].code and (end := _STOP.search(text := words[-1].text)):
            # A question in quotation marks keeps its mark, and the sentence gains a stop.
            stop = end["stop"] or "." * text.endswith(("?”", "!”"))
            if not ends_in_short_form(text):
                words[-1] = replace(words[-1], text=text[: end.start()] + end["quotes"])
        return (*words, *added, Run(stop), *cited)


def _after(see: str, cited: Line) -> Line:
    if see and text_of(cited).startswith("("):
        return (Run(f"({see} "), replace(cited[0], text=cited[0].text[1:]), *cited[1:])
    return (Run(f"({see} "), *cited, Run(")")) if see else cited


def _aside(between: Line) -> str:
    """Such as "according to a vendor", which the report has in brackets after its sentence."""
    is_aside = between[1:] and between[0] == Run(" ") and between[1].italic
    found = re.fullmatch(r"\((.+)\)", between[1].text) if is_aside else None
    return found[1] if found else ""


def _is_bare(inline: Inline) -> bool:
    return isinstance(inline, Mark) and inline.claim is None


def _target(inline: Inline) -> int | None:
    url = (inline.url or "") if isinstance(inline, Run) else ""
    return int(url.removeprefix("#ref-")) if url.startswith("#ref-") else None


def _merged(marks: Sequence[Mark]) -> list[Mark]:
    """One mark for each source, with all of its quotes."""
    return [
        replace(mark, citations=tuple(c for m in marks if m.source.n == n for c in m.citations))
        for n, mark in {mark.source.n: mark for mark in marks}.items()
    ]


def _linked(line: Line, marks: Sequence[Mark]) -> Line:
    """With a mark wherever a source is named. The first has those that a range passes over."""
    named = {mark.source.n: mark for mark in marks}
    hidden = tuple(mark for n, mark in named.items() if n not in map(_target, line))
    result: list[Inline] = []
    for run in line:
        if mark := named.get(_target(run) or 0):
            run = replace(mark, text=run.text, italic=run.italic, raised=run.raised, also=hidden)
            hidden = ()
        result.append(run)
    return tuple(result)
