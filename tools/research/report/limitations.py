"""What the reader should doubt: what was not found, what rests on little, and what went wrong."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tools.evidence.library import Library
from tools.evidence.own_work import is_own
from tools.records import report as tree
from tools.records.brief import Brief, SubQuestion
from tools.records.log import Failure, Search, Stage, WebState
from tools.records.source import Source
from tools.research.draft import Part
from tools.search.query import Scope
from tools.search.scope import may_be_too_old
from utils.language import language_name
from utils.text import counted, shorten
from utils.urls import is_web_url, site_of
from utils.words import coverage

_MOST_LISTED = 4
_MOST_FILES = 30
_LEAD_INS: dict[Stage, str] = {
    "recall": "Memory",
    "plan": "While planning",
    "search": "Search",
    "read": "Not used",
    "rank": "While choosing the evidence",
    "evaluate": "While judging the evidence",
    "write": "While writing",
    "check": "While checking",
    "save": "Not saved",
}


@dataclass(frozen=True)
class Circumstances:
    """How the evidence came about. The writer's `caveats` and our `remarks` are whole sentences.

    `covers` is what the field usually reports on.
    """

    date: str
    scope: Scope
    searches: Sequence[Search] = ()
    web: Sequence[WebState] = ()
    links: int = 0
    failures: Sequence[Failure] = ()
    covers: Sequence[str] = ()
    caveats: Sequence[str] = ()
    remarks: Sequence[str] = ()
    unsearched: str = ""  # Why the web was not asked, although it was allowed.
    use_web: bool = True


def limitations(
    brief: Brief,
    parts: Sequence[Part],
    cited: Sequence[Source],
    library: Library,
    how: Circumstances,
) -> Iterator[tree.Line]:
    """The lines of the section."""
    for each in _on_the_evidence(brief, parts, cited, library, how):
        yield each if isinstance(each, tuple) else _line(each)
    for paper in (source for source in library.sources if source.retracted):
        yield _line(f"Retracted, and not used: “{paper.title}” ", tree.Link(url=paper.url), ".")
    yield from map(_line, _on_the_wording(brief, parts))
    yield from ((_remark(text),) for text in how.remarks)
    yield from failure_lines(how.failures)


def failure_lines(failures: Sequence[Failure]) -> Iterator[tree.Line]:
    """What went wrong, one line for each cause."""
    targets: dict[tuple[Stage, str], list[str]] = {}
    for failure in failures:
        targets.setdefault((failure.stage, failure.reason), []).append(failure.target)
    for (stage, reason), named in targets.items():
        where = list(dict.fromkeys(named))
        most = _MOST_FILES if stage == "read" and not is_web_url(where[0]) else _MOST_LISTED
        # Every site is named, by one of its pages at least, so that the reader can go there.
        firsts = {site_of(url): url for url in reversed(where) if is_web_url(url)}.values()
        chosen = sorted(where, key=lambda target: target not in firsts)[: max(most, len(firsts))]
        shown = (tree.Link(url=t) if is_web_url(t) else f"“{t}”" for t in where if t in chosen)
        more = f" and {len(where) - len(chosen)} more" if where[len(chosen) :] else ""
        listed = [piece for target in shown for piece in (", ", target)][1:]
        opening = _remark(f"{_LEAD_INS[stage]} (")
        yield _line(opening, *listed, f"{more}): {reason.rstrip('.')}.")


def since_unproven(scope: Scope, cited: Sequence[Source]) -> str:
    """A sentence on the cited sources that may be older than the user allowed, if there are any."""
    if not (titles := [source.title for source in cited if may_be_too_old(scope, source)]):
        return ""
    return (
        f"Sources since {scope.since} were asked for, but these are undated, or give only the "
        f"year, and may be older: {_listed(titles)}"
    )


def methods(
    brief: Brief, read: Sequence[Source], cited: Sequence[Source], how: Circumstances
) -> str:
    """When and within what limits the literature was searched, and what became of the results."""
    scope, papers = how.scope, [source for source in read if source.kind == "paper"]
    limits = [
        f"published since {scope.since.year}" if scope.since else "",
        f"only {', '.join(scope.sites)}" if scope.sites else "",
        f"without {', '.join(scope.excluded_sites)}" if scope.excluded_sites else "",
    ]
    where = f"with the {brief.profile} profile" if how.use_web else "in your files alone"
    return (
        f"Searched on {how.date} {where}. "
        f"Limits: {'; '.join(filter(None, limits)) or 'none'}. "
        f"Papers read: {len(papers)} ({sum(p.read_as == 'full' for p in papers)} in full). "
        f"Excluded as retracted: {sum(paper.retracted for paper in papers)}. "
        f"Cited: {sum(source.kind == 'paper' for source in cited)}. "
        f"Citation links between the papers: {how.links}. "
        f"Other sources read: {len(read) - len(papers)}. "
        "Results were chosen by their similarity to the question, so this is no systematic review."
    )


def _on_the_evidence(
    brief: Brief,
    parts: Sequence[Part],
    cited: Sequence[Source],
    library: Library,
    how: Circumstances,
) -> Iterator[str | tree.Text | tree.Line]:
    asked = [sub for sub in brief.sub_questions if sub.kind not in ("lead", "angle")]
    yield from how.caveats
    # A review sees a few excerpts, and calls much thin that the writer then finds answered.
    judged = [sub for sub in asked[1:] if sub.kind == "user" or not how.caveats]
    done = {search.query.casefold() for search in how.searches}
    doubted = [sub for sub in judged if sub.state in ("thin", "open")]
    left = [s for s in doubted if done.isdisjoint(map(str.casefold, s.queries))]
    for opening, subs in (
        (
            "The evidence is thin or missing on",
            [sub for sub in doubted if sub.state == "thin" and sub not in left],
        ),
        ("Raised, but not searched for", left),
        ("The sources contradict one another on", [s for s in judged if s.state == "disputed"]),
    ):
        if subs:
            yield _on_questions(opening, subs)
    said = [
        " ".join([claim.text, *(f"{c.context} {c.quote}" for c in claim.citations)])
        for part in parts
        for claim in part.said
    ]
    told = [*said, *(part.section.heading for part in parts)]
    wished = (s.subject for s in asked if s.subject and s.state != "thin" and s not in left)
    if missed := [w for w in wished if not any(coverage(w, text) >= 0.5 for text in told)]:
        yield _remark(f"Asked for, but nothing more was found to write from: {_listed(missed)}")
    themes = (part.section for part in parts if part.section.role in ("summary", "theme"))
    if brief.own and len({is_own(source) for source in cited}) < 2:
        yield f"Only one side was found, so “{brief.own}” is not compared with anything."
    elif brief.own and all(c.quoted for part in parts if part.origin == "local" for c in part.said):
        yield "Your files are only quoted, so the two sides are given, but not compared."
    elif brief.sides[1:] and not any(isinstance(b, tree.Table) for s in themes for b in s.blocks):
        yield _remark("No table that compares the sides could be backed by the sources.")
    unmet = [m for m in how.covers if not any(coverage(m, text) >= 0.5 for text in said)]
    if unmet and brief.kind != "fact":
        yield f"Usual in this field, but in no cited passage: {', '.join(unmet)}."
    if library.independent([source.url for source in cited]) == 1:
        yield "All cited sources have one publisher, so nothing here is confirmed independently."
    elif lone := [p.section.heading for p in parts if _rests_on_one(p)]:
        yield f"Resting on one source alone: {_listed(lone)}"
    if reprints := sum(source.reprint_of is not None for source in library.sources):
        pages = counted(reprints, "page")
        yield _remark(f"{pages} repeated another and did not count as a further source.")
    years = [source.year for source in cited if source.year]
    if brief.timely and len(years) < len(cited):
        newest = f", and the newest of the rest is from {max(years)}" if years else ""
        undated = f"{len(cited) - len(years)} of {len(cited)} cited sources are undated"
        yield f"The answer may have changed: {undated}{newest}."
    if partly := sum(source.read_as != "full" for source in cited):
        yield f"Sources read only as an abstract or a snippet: {partly} of {len(cited)}."
    if doubt := since_unproven(how.scope, cited):
        yield doubt
    if brief.avoid:
        yield _remark(f"Left out, as asked: {_listed(brief.avoid)}")


def _on_questions(opening: str, subs: Sequence[SubQuestion]) -> tree.Line:
    """One that is only a search string is for the user, and means nothing to another reader."""
    searches = [sub.text for sub in subs if sub.text in sub.queries and sub.text[-1:] not in "?？"]
    if not (questions := [sub.text for sub in subs if sub.text not in searches]):
        return (_remark(f"{opening}: {_listed(searches)}"),)
    also = [_remark(f" Likewise: {_listed(searches)}")] if searches else []
    return _line(f"{opening}: {_listed(questions)}", *also)


def _on_the_wording(brief: Brief, parts: Sequence[Part]) -> Iterator[str | tree.Text]:
    claims = [claim for part in parts for claim in part.said]
    if unsure := sum(claim.verdict == "unconfirmed" for claim in claims):
        yield _remark(
            f"No passage was found for {counted(unsure, 'sentence')}, marked as not confirmed. "
            "Such a sentence may still be true."
        )
    if any(claim.original for claim in claims):
        yield on_translation(brief.language)


def on_translation(language: str) -> str:
    """What the reader of a translated report should know."""
    return (
        "Sentences were checked in their sources' language, and then translated into "
        f"{language_name(language)} by the model. Each was compared with its original."
    )


def _rests_on_one(part: Part) -> bool:
    sources = {citation.source for claim in part.said for citation in claim.citations}
    return part.section.role == "theme" and len(sources) == 1


def _listed(items: Sequence[str]) -> str:
    shown = ", ".join(f"“{shorten(item, 160)}”" for item in items[:_MOST_LISTED])
    return shown + (f" and {len(items) - _MOST_LISTED} more." if items[_MOST_LISTED:] else ".")


def _remark(text: str) -> tree.Text:
    return tree.Text(text=text, remark=True)


def _line(*pieces: str | tree.Span) -> tree.Line:
    return tuple(tree.Text(text=piece) if isinstance(piece, str) else piece for piece in pieces)
