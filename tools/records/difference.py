"""What one version of a report changed, sentence by sentence, as Markdown."""

from collections.abc import Iterator, Set
from difflib import SequenceMatcher, get_close_matches

from tools.records import report as tree
from tools.records.claim import Claim
from tools.records.log import ResearchLog
from tools.records.markdown import Markdown
from tools.records.private_paths import without_paths
from utils.text import counted, escape_inline
from utils.words import coverage

_LITTLE_LEFT = 0.25  # With a smaller share of its old sentences, a text is shown whole.
_ALIKE = 0.45  # From this share in common, one sentence is a rewording of another.
_UNHEADED = "Text without a heading"


class _Version:
    def __init__(self, log: ResearchLog) -> None:
        self.log = log = without_paths(log)
        self.tree = report = log.tree or tree.Report(title="", sections=())
        self.markdown = Markdown(log.claims, log.sources, report.language)
        self.sections = [s for s in report.sections if s.blocks and s.role != "references"]
        lists = (b for s in report.sections for b in s.blocks if isinstance(b, tree.References))
        self.cited = {n for block in lists for n in block.sources}

    def units(
        self, section: tree.Section | None, labels: Set[tree.Span] = frozenset()
    ) -> list[str]:
        """A section's sentences, rows and code, without Footnote's notes and these `labels`."""
        found = []
        for block in section.blocks if section else ():
            if isinstance(block, tree.Table) and section and section.role == "evidence":
                line, columns = self.markdown.line, block.header[1:]
                found += [
                    f"{line(name)} · {line(column)}: {line(cell)}"
                    for name, *cells in block.rows
                    for column, cell in zip(columns, cells, strict=True)
                ]
            elif isinstance(block, tree.Table):
                found += [
                    " · ".join(map(self.markdown.line, r)) for r in (block.header, *block.rows)
                ]
            elif isinstance(block, tree.Code):
                found.append(self.markdown.line((tree.Text(text=block.text, style="code"),)))
            else:
                found += filter(None, map(self.markdown.line, _sentences(block, labels)))
        return found

    def claims(self, *sections: tree.Section) -> list[Claim]:
        spans = tree.spans_in(block for section in sections for block in section.blocks)
        return [self.log.claims[span.claim] for span in spans if isinstance(span, tree.Sentence)]

    def words(self, *sections: tree.Section) -> int:
        """How much there is to read: headings and labels as well as sentences."""
        spans = tree.spans_in(block for section in sections for block in section.blocks)
        texts = [span.text for span in spans if isinstance(span, tree.Text)]
        texts += [s.heading for s in sections] + [c.text for c in self.claims(*sections)]
        return len(" ".join(texts).split())

    def untold(self, claims: list[Claim], *sections: tree.Section) -> list[Claim]:
        """Those of some claims that these sections have neither in their words nor in a quote."""
        said = self.claims(*sections)
        text = " ".join(f"{c.text} {' '.join(q.quote for q in c.citations)}" for c in said)
        return [c for c in claims if coverage(c.original or c.text, text) < _ALIKE]

    def references(self, label: str, numbers: set[int]) -> list[str]:
        listed = self.markdown.blocks([tree.References(sources=tuple(numbers))])
        return [f"**{label}**", listed] if listed else []


def between(earlier: ResearchLog, later: ResearchLog) -> str:
    """What is new to a reader of the earlier version. What was written again is shown whole."""
    old, new = _Version(earlier), _Version(later)
    if _is_rewritten(earlier, later):
        return f"{new.log.report}\n{_left_out(old, new, 'the version before')}\n"
    return _by_section(old, new, whole=True)


def compared(earlier: ResearchLog, later: ResearchLog) -> str:
    """What came and went, for a reader who has both versions. A rewrite opens with its sizes."""
    old, new = _Version(earlier), _Version(later)
    sizes = f"{_left_out(old, new, 'the earlier version')}\n\n" * _is_rewritten(earlier, later)
    return sizes + _by_section(old, new, whole=False)


def _is_rewritten(earlier: ResearchLog, later: ResearchLog) -> bool:
    kept = {claim.text for claim in earlier.claims} & {claim.text for claim in later.claims}
    is_rewrite = later.revision is not None and later.revision.kind == "rewrite"
    return is_rewrite or len(kept) < _LITTLE_LEFT * min(len(earlier.claims), len(later.claims))


def _by_section(old: _Version, new: _Version, whole: bool) -> str:
    told = []
    if old.tree.title != new.tree.title:
        told.append(f"**Title:** {_named(new.tree.title)}, in place of {_named(old.tree.title)}")
    left, pairs = list(old.sections), {}
    for is_same in (
        lambda a, b: a.heading == b.heading,
        lambda a, b: set(old.units(a)) & set(new.units(b)),
    ):
        for place, section in enumerate(new.sections):
            if place not in pairs and (was := next((s for s in left if is_same(s, section)), None)):
                pairs[place] = left.pop(left.index(was))
    order = [pairs[place] for place in sorted(pairs)]
    stayed = SequenceMatcher(None, [s for s in old.sections if s not in left], order, False)
    unmoved = [s for _, at, n in stayed.get_matching_blocks() for s in order[at : at + n]]
    for place, section in enumerate(new.sections):
        was = pairs.get(place)
        notes = list(filter(None, _changes(old, was, new, section, whole)))
        if was and was.heading != section.heading:
            had = f"Its heading was {_named(was.heading)}" if was.heading else "It had no heading"
            notes.insert(0, f"*{had}.*")
        if was and was not in unmoved:
            where = f"after {_named(new.sections[place - 1].heading)}" if place else "to the start"
            notes.insert(0, f"*Moved {where}.*")
        heading = section.heading or ("The table" if section.role == "evidence" else _UNHEADED)
        told += [f"### {escape_inline(heading)}", *notes] if notes else []
    for section in left:
        gone = (f"- **Removed:** {unit}" for unit in old.units(section))
        told += [f"### {escape_inline(section.heading or _UNHEADED)} (removed)", "\n".join(gone)]
    told += new.references("Newly cited", new.cited - old.cited)
    told += old.references("No longer cited", old.cited - new.cited)
    return "\n\n".join(told or ["The text is the same."]) + "\n"


def _changes(
    old: _Version, was: tree.Section | None, new: _Version, section: tree.Section, whole: bool
) -> Iterator[str]:
    spans = (set(tree.spans_in(each.blocks if each else ())) for each in (was, section))
    labels = {s for s in set.intersection(*spans) if isinstance(s, tree.Text) and s.style == "bold"}
    before, after = old.units(was, labels), new.units(section, labels)
    text, fresh = new.markdown.blocks(section.blocks), sum(unit not in before for unit in after)
    if not was:
        yield from ("*A new section:*", text if whole else _by_sentence([], after))
    elif before == after:
        if list(map(type, was.blocks)) != list(map(type, section.blocks)):
            yield from ("*The same sentences, laid out anew:*", text)
    elif whole and section.role != "evidence" and fresh > max((1 - _LITTLE_LEFT) * len(after), 2):
        yield from (f"*Written anew, {_sizes(old.words(was), new.words(section))}:*", text)
        gone = new.untold(old.claims(was), section)
        yield "\n".join(f"- **Left out:** {escape_inline(claim.text)}" for claim in gone)
    else:
        yield _by_sentence(before, after)


def _by_sentence(before: list[str], after: list[str]) -> str:
    lines = []
    for step, a, a_end, b, b_end in SequenceMatcher(None, before, after, False).get_opcodes():
        gone, come = (before[a:a_end], after[b:b_end]) if step != "equal" else ([], [])
        for unit in come:
            if alike := get_close_matches(unit, gone, 1, _ALIKE):
                place = gone.index(alike[0])
                lines += [f"- **Removed:** {each}" for each in gone[:place]]
                lines.append(f"- **Was:** {alike[0]}")
                gone = gone[place + 1 :]
            lines.append(f"- **{'Now' if alike else 'Added'}:** {unit}")
        lines += [f"- **Removed:** {unit}" for unit in gone]
    return "\n".join(lines)


def _sentences(block: tree.Block, labels: Set[tree.Span]) -> Iterator[tree.Line]:
    """A sentence takes the words before it, and its rating. A line without one is a whole."""
    for line in tree.lines_in([block]):
        if not any(isinstance(span, tree.Sentence) for span in line):
            yield line
            continue
        shown = [s for s in line if s not in labels and getattr(s, "style", "") != "italic"]
        ends = [n for n, span in enumerate(shown, 1) if isinstance(span, tree.Sentence)][:-1]
        yield from (tuple(shown[a:b]) for a, b in zip([0, *ends], [*ends, None], strict=True))


def _left_out(old: _Version, new: _Version, other: str) -> str:
    untold = new.untold(old.log.claims, *new.sections)
    gone = [s for s in old.sections if (said := old.claims(s)) and all(c in untold for c in said)]
    urls, still = ({s.url for s in v.log.sources if s.n in v.cited} for v in (old, new))
    lost = [f"{len(urls - still)} of {counted(len(urls), 'source')}"] if urls - still else []
    lost += [f"all of {_named(section.heading)}" for section in gone]
    rest = "; ".join(lost) or "no section and no source"
    sizes = _sizes(old.words(*old.sections), new.words(*new.sections))
    return f"*Against {other}: {sizes}. Left out: {rest}.*"


def _sizes(was: int, now: int) -> str:
    return f"{now:,} words in place of {was:,}"


def _named(text: str) -> str:
    return f"“{escape_inline(text)}”" if text else f"the {_UNHEADED.lower()}"
