"""A run's log without forgotten sources, and without what derives from them."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Set
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from tools.forgetting.reports import Loss, Pruner
from tools.forgetting.traces import Traces
from tools.reading.folders import narrowed, path_of
from tools.records import report as tree
from tools.records.frame import frame_for
from tools.records.log import Counts, ResearchLog
from tools.records.log_store import in_time
from tools.records.markdown import Markdown
from tools.records.numbers import numbers_of
from tools.records.private_paths import without_paths
from tools.records.source import Source
from tools.research.report.footer import footer
from tools.research.table.layout import TABLE_WORDS
from utils.text import counted
from utils.words import terms

_MODEL_SAYS = " The model says: "
# The fields under which a query, or a heading that became one, stands in the record of the search.
_ASKED = {"text", "subject", "serves", "parent", "query", "queries", "gaps"}
_SEARCH = {"brief", "rounds", "findings", "searches", "revision"}
_OTHERS_WORDS = {"sources", "claims", "conflicts", "papers", "report"}


def without_sources(
    log: ResearchLog, traces: Traces, text_of: Callable[[Source], str], files_left: Set[Path]
) -> ResearchLog:
    """The log as it is to be. `text_of` gives the text of a source that stays, if it is at hand."""
    log = log.model_copy(deep=True)
    gone = traces.texts.keys()
    log.failures = [failure for failure in log.failures if failure.target not in gone]
    log.listed = [url for url in log.listed if url not in gone]
    if log.table:
        log.table.rows = [row for row in log.table.rows if row.url not in gone]
    log.citation_edges = [e for e in log.citation_edges if not {e.citing, e.cited} & gone]
    if recall := log.recalled:
        for urls in (recall.sources, recall.stale, recall.reused):
            urls[:] = [url for url in urls if url not in gone]
    if docs := log.settings.get("docs"):  # Or a follow-up would read them again.
        files = {*traces.target.paths, *(path_of(url) for url in gone if url.startswith("file:"))}
        log.settings["docs"] = list(map(str, narrowed(map(Path, docs), files, files_left)))
    if any(source.url in gone for source in log.sources):
        log = _without_what_they_gave(log, traces, text_of)
    rest = set(ResearchLog.model_fields) - _OTHERS_WORDS
    unnamed = _with_texts(log, rest, lambda _, text: traces.unnamed(text))
    if unnamed.tree and (unnamed.tree != log.tree or not log.report):
        markdown = Markdown(unnamed.claims, unnamed.sources, unnamed.tree.language)
        unnamed.report = markdown.report(unnamed.tree)
        unnamed.report = without_paths(unnamed).report
    return unnamed


def relinked(
    spared: list[ResearchLog], gone: Mapping[str, ResearchLog | None]
) -> dict[str, ResearchLog]:
    """The versions that must change to stay one line, and to keep their numbers.

    They come the oldest first, and that one takes the place of a first version.
    """
    parents = {id: log.revision.of if log and log.revision else None for id, log in gone.items()}
    line = [log for log in (*spared, *gone.values()) if log and (log.report or not log.revision)]
    line.sort(key=lambda log: in_time(log.id))
    was, now = numbers_of(line), numbers_of(log for log in line if log.id not in gone)
    changed = {}
    for log in spared:
        if was.get(log.id) != now.get(log.id):
            changed[log.id] = log = log.model_copy(update={"number": was[log.id]})
        if (old := log.revision) and gone.keys() & {old.of, old.restores}:
            of = parents.get(old.of, old.of)
            restores = None if old.restores in gone else old.restores
            new = old.model_copy(update={"of": of, "restores": restores}) if of else None
            changed[log.id] = log.model_copy(update={"revision": new})
            parents[old.of] = of or log.id
    return changed


def _without_what_they_gave(
    log: ResearchLog, traces: Traces, text_of: Callable[[Source], str]
) -> ResearchLog:
    """Its `report` is left to be drawn."""
    gone = [source for source in log.sources if source.url in traces.texts]
    left = [source for source in log.sources if source not in gone]
    numbers = {source.n: n for n, source in enumerate(left, 1)}
    known = set(terms("\n".join([*_own_words(log), *_texts(log, left, text_of)])))
    theirs = set(terms("\n".join(_texts(log, gone, lambda source: traces.texts[source.url]))))
    loss = Loss(traces, numbers, theirs - known)

    log.sources = [
        s.model_copy(update={"n": numbers[s.n], "reprint_of": numbers.get(s.reprint_of or 0)})
        for s in left
    ]
    log.dropped = [numbers[n] for n in log.dropped if n in numbers]
    log.changes = [
        each.model_copy(update={"source": numbers[each.source]})
        for each in log.changes
        if each.source in numbers and not loss.tells(f"{each.was} {each.now}")
    ]
    for finding in log.findings:
        if not numbers.keys() >= {*finding.sources}:
            lines = (t for t in finding.content.split("\n") if known.issuperset(terms(t)))
            finding.content = "\n".join(line for line in lines if not traces.is_quoted_in(line))
        finding.sources = [numbers[n] for n in finding.sources if n in numbers]
    for record in log.rounds:
        measured, _, said = record.reasoning.partition(_MODEL_SAYS)
        record.reasoning = measured if loss.tells(said) else record.reasoning
    if log.brief:
        main, *subs = log.brief.sub_questions
        subs = [sub for sub in subs if not loss.tells(sub.text)]
        log.brief = log.brief.but(
            sub_questions=tuple(
                sub.model_copy(
                    update={"queries": tuple(q for q in sub.queries if not loss.tells(q))}
                )
                for sub in (main, *subs)
            )
        )
    _prune_writing(log, loss, gone)
    return _with_texts(log, _SEARCH, lambda key, text: loss.clean(text) if key in _ASKED else text)


def _prune_writing(log: ResearchLog, loss: Loss, gone: list[Source]) -> None:
    def has_any(passages: tuple[str, ...]) -> bool:
        return any(name.startswith(f"{s.content_hash[:12]}-") for name in passages for s in gone)

    themes = log.outline.themes if log.outline else ()
    shown = {theme.heading for theme in themes if has_any(theme.passages)}
    written = log.tree.having("theme") if log.tree else []
    for section in written:
        if any(loss.is_behind(span, log.claims) for span in tree.spans_in(section.blocks)):
            shown.add(section.heading)
    headings = {each.heading for each in themes} | {each.heading for each in written}
    loss = replace(loss, spared={text for text in headings - shown if not loss.names(text)})
    was_used = bool(shown) or any(loss.claim(claim) is None for claim in log.claims)
    caveats = {c for c in (log.outline.caveats if log.outline else ()) if was_used or loss.tells(c)}
    log.removed = [each for each in log.removed if not (was_used or loss.tells(each.text))]
    # These name the heading that was being written.
    for failure in (each for each in log.failures if each.stage in ("write", "check")):
        failure.target = loss.clean(failure.target)
    if log.outline:
        kept = (
            theme.model_copy(
                update={
                    "heading": loss.clean(theme.heading),
                    "point": "" if theme.heading in shown else loss.clean(theme.point),
                    "passages": tuple(name for name in theme.passages if not has_any((name,))),
                }
            )
            for theme in themes
        )
        log.outline = log.outline.model_copy(
            update={
                "title": log.topic if loss.tells(log.outline.title) else log.outline.title,
                "themes": tuple(theme for theme in kept if theme.passages),
                "caveats": tuple(c for c in log.outline.caveats if c not in caveats),
            }
        )
        log.outline = log.outline if log.outline.themes else None
    if old := log.weighing:
        disputes = (
            each
            for each in old.disputes
            if not has_any(each.first.passages + each.second.passages)
            and not loss.tells(f"{each.about} {each.first.says} {each.second.says} {each.reason}")
        )
        log.weighing = old.model_copy(
            update={
                "genres": {u: g for u, g in old.genres.items() if u not in loss.traces.texts},
                "disputes": tuple(disputes),
                "dismissed": tuple(t for t in old.dismissed if not (was_used or loss.tells(t))),
            }
        )
    before = len(log.claims)
    if log.tree:
        pruner = Pruner(loss, log.claims, caveats, log.tree.language)
        sections = [
            pruner.section(s, s.heading in shown if s.role == "theme" else was_used)
            for s in log.tree.sections
        ]
        title = log.topic if loss.tells(log.tree.title) else log.tree.title
        log.tree = log.tree.model_copy(update={"title": title, "sections": tuple(sections)})
        log.claims = pruner.claims
    _prune_tables(log, loss)
    _close_report(log, len(gone), before - len(log.claims))


def _prune_tables(log: ResearchLog, loss: Loss) -> None:
    numbers, said = loss.numbers, {claim.text for claim in log.claims}
    log.key_findings = [each for each in log.key_findings if each.text in said]
    for finding in log.key_findings:
        finding.theme = loss.clean(finding.theme)
        finding.sources = [numbers[n] for n in finding.sources if n in numbers]
    log.conflicts = [
        each
        for each in log.conflicts
        if all(side.source in numbers for side in each.sides)
        and not loss.tells(f"{each.about} {each.reason}")
    ]
    for conflict in log.conflicts:
        conflict.sides = [
            s.model_copy(update={"source": numbers[s.source]}) for s in conflict.sides
        ]
    log.papers = [row for row in log.papers if row.source in numbers]
    for row in log.papers:
        row.source = numbers[row.source]
    verdicts = Counter(claim.verdict for claim in log.claims)
    log.counts = Counts.model_validate({**verdicts, "removed": log.counts.removed})


def _close_report(log: ResearchLog, sources: int, sentences: int) -> None:
    """Say in the report what it has lost. One that cites nothing any more is no report."""
    if not (report := log.tree):
        return
    log.report = ""
    if not any(claim.citations for claim in log.claims):
        log.tree, log.claims, log.counts, log.lost_model = None, [], Counts(), False
        log.status, log.stop_reason = "no_evidence", "All that its report cited has been forgotten."
        return
    has_themes = any(section.blocks for section in report.having("theme"))
    stay = ("caveats", "analysis") if has_themes else ("caveats",)
    sections = [s for s in report.sections if s.blocks or s.role in stay]
    lost = f"{counted(sources, 'source')} and {counted(sentences, 'sentence')}"
    note = f"Forgotten on {date.today()}: {lost}. Confidence and limitations were judged before."
    roles = [section.role for section in sections]
    if "limitations" not in roles:
        place = roles.index("references") if "references" in roles else len(roles)
        heading = frame_for(report.language).limitations
        sections.insert(place, tree.Section(role="limitations", heading=heading))
    told = tree.Paragraph(line=(tree.Text(text=note),))
    sections = [
        s.model_copy(update={"blocks": (*s.blocks, told)}) if s.role == "limitations" else s
        for s in sections
    ]
    cited = {citation.source for claim in log.claims for citation in claim.citations}
    is_counted = log.rounds and "model" in log.settings and not log.table
    lines = footer(log, len(cited)) if is_counted else report.footer
    log.tree = report.model_copy(update={"sections": tuple(sections), "footer": lines})


def _own_words(log: ResearchLog) -> Iterator[str]:
    """What was said before anything was read, or by the user."""
    yield from (log.topic, log.reading, log.brief.question if log.brief else "")
    yield from (direction.text for direction in log.directions)
    yield from (each.answer or "" for each in log.clarifications)
    yield log.revision.request if log.revision else ""
    yield from (*TABLE_WORDS, *(row.name for row in log.table.rows)) if log.table else ()
    for record in log.rounds[:1]:
        yield from (*record.queries, *(question.serves for question in record.questions))


def _texts(
    log: ResearchLog, sources: list[Source], text_of: Callable[[Source], str]
) -> Iterator[str]:
    """The log has quotations even of a source that memory does not."""
    numbers = {source.n for source in sources}
    yield from (f"{s.title} {' '.join(s.authors)} {text_of(s)}" for s in sources)
    citations = (citation for claim in log.claims for citation in claim.citations)
    yield from (f"{c.context} {c.quote}" for c in citations if c.source in numbers)


def _with_texts(
    log: ResearchLog, fields: set[str], change: Callable[[str, str], str]
) -> ResearchLog:
    """The log with every text in these fields changed. `change` also gets the text's key."""

    def walk(key: str, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: walk(name, each) for name, each in value.items()}
        if isinstance(value, list | tuple):
            return [walk(key, each) for each in value]
        return change(key, value) if isinstance(value, str) else value

    values = log.model_dump()
    return ResearchLog.model_validate(values | {key: walk(key, values[key]) for key in fields})
