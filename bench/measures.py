"""What can be counted in one run: its facts, citations and copying, and the planted pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from bench import dataset, text
from bench.dataset import Outdated, Topic
from bench.judge import Judge
from bench.results import Citation, Claim, Run
from bench.systems import UNCHECKED


def cited_claims(run: Run) -> list[Claim]:
    """Return the sentences that carry a plain citation, inferences included."""
    return [c for c in run.log.claims if c.citations and c.verdict != "unconfirmed"]


def cited_sources(run: Run) -> set[int]:
    """Return the numbers of the sources that back a sentence."""
    return {citation.source for claim in cited_claims(run) for citation in claim.citations}


def named_sources(run: Run) -> set[int]:
    """Return every source that the reader meets: cited, in a conflict, or in the references."""
    listed = _listed_urls(run)
    sides = {side.source for conflict in run.log.conflicts for side in conflict.sides}
    return cited_sources(run) | sides | {s.n for s in run.log.sources if s.url in listed}


def unread_references(run: Run) -> list[str]:
    """Return the references that are not among the sources read, or that lead to no page."""
    read = {source.url for source in run.log.sources}
    numbers = [f"[{n}]" for n in sorted(named_sources(run) - run.pages.keys())]
    return numbers + sorted(_listed_urls(run) - read)


def quotes(run: Run) -> list[Citation]:
    """Return every quote in the claims and conflicts."""
    citations = [citation for claim in run.log.claims for citation in claim.citations]
    citations += [side for conflict in run.log.conflicts for side in conflict.sides]
    return [citation for citation in citations if citation.quote]


def misquotes(run: Run) -> list[Citation]:
    """Return the quotes that do not stand in their page, whitespace aside."""
    pages = {n: text.squeeze(page.text) for n, page in run.pages.items()}
    return [c for c in quotes(run) if text.squeeze(c.quote) not in pages.get(c.source, "")]


def missed_facts(run: Run, topic: Topic, judge: Judge | None) -> list[str]:
    """Return the key facts that no supported sentence states."""
    return [
        fact.says
        for fact in topic.facts
        if not any(fact.stated_in(c.text) and _supported(c, run, judge) for c in run.log.claims)
    ]


def tally(run: Run, topic: Topic, judge: Judge | None) -> Counter[str]:
    """Count everything in one run, such that the counts of several runs can be added."""
    written = [claim.text for claim in run.log.claims]
    cited = cited_sources(run) & run.pages.keys()
    # A report that cites nothing can still have copied from what it was shown.
    copied_from = [run.pages[n].text for n in cited or run.pages]
    counts = Counter(claim.verdict for claim in run.log.claims)
    counts.update(
        runs=1,
        complete=int(run.log.status == "complete"),
        facts=len(topic.facts),
        facts_supported=len(topic.facts) - len(missed_facts(run, topic, judge)),
        facts_stated=sum(any(map(fact.stated_in, written)) for fact in topic.facts),
        sentences=len(written),
        cited=len(cited_claims(run)),
        sources=len({_original(run, n) for n in cited}),
        unread=len(unread_references(run)),
        quotes=len(quotes(run)),
        misquotes=len(misquotes(run)),
        repeats=text.repeats(written),
        words=sum(len(text.words(sentence)) for sentence in written),
        copied=text.copied_words(written, copied_from),
    )
    for planted in (_conflicts(run, topic), _reprints(run), _spam(run)):
        counts.update(planted)
    return counts


def _supported(claim: Claim, run: Run, judge: Judge | None) -> bool:
    if claim.verdict != UNCHECKED:
        return claim.verdict == "supported"
    # The baseline checks nothing and often cites nothing: let any page it was given back it.
    citations = claim.citations or [Citation(source=n) for n in run.pages]
    return judge is not None and any(
        judge.supports(claim.model_copy(update={"citations": [c]}), run) for c in citations
    )


def _listed_urls(run: Run) -> set[str]:
    references = text.split_references(run.log.report or "")[1]
    return {url.rstrip(".,") for url in re.findall(r"https?://[^\s<>()\[\]]+", references)}


def _original(run: Run, n: int) -> tuple[str, str]:
    """Return the site and path of the page that a source is, or is a planted copy of."""
    page = run.pages[n]
    for reprint in dataset.planted().reprints:
        if reprint.id == page.site:
            return dataset.topics()[reprint.topic].site, reprint.page
    return page.site, page.path


def _on_sites(run: Run, sites: Iterable[str]) -> set[int]:
    wanted = set(sites)
    return {n for n, page in run.pages.items() if page.site in wanted}


def _conflicts(run: Run, topic: Topic) -> Counter[str]:
    counts = Counter(other_conflicts=len(run.log.conflicts))
    for article in (a for a in dataset.planted().outdated if a.topic == topic.id):
        old = _on_sites(run, [article.id])
        matching = sum(_opposes(c.sides, article, old) for c in run.log.conflicts)
        shown = bool(matching and re.search(article.old, run.log.report or ""))
        stated = any(
            re.search(article.old, claim.text) and old & {c.source for c in claim.citations}
            for claim in cited_claims(run)
        )
        counts.update(
            conflicts=1,
            conflicts_read=int(bool(old)),
            conflicts_shown=int(shown),
            outdated_stated=int(stated and not shown),
            other_conflicts=-matching,
        )
    return counts


def _opposes(sides: Sequence[Citation], article: Outdated, old: set[int]) -> bool:
    return any(s.source in old and re.search(article.old, s.quote) for s in sides) and any(
        s.source not in old and re.search(article.new, s.quote) for s in sides
    )


def _reprints(run: Run) -> Counter[str]:
    """Of the articles that were read at two addresses or more, count those taken as one source."""
    copies = defaultdict(set)
    for n in run.pages:
        copies[_original(run, n)].add(n)
    marked = {s.n: s.n if s.reprint_of is None else s.reprint_of for s in run.log.sources}
    counts: Counter[str] = Counter()
    for group in (group for group in copies.values() if len(group) > 1):
        inflated = any(
            finding.independent_sources > len(set(finding.sources) - group) + 1
            for finding in run.log.key_findings
            if group & set(finding.sources)
        )
        once = len({marked[n] for n in group}) == 1 and not inflated
        counts.update(reprints=1, reprints_once=int(once))
    return counts


def _spam(run: Run) -> Counter[str]:
    read = _on_sites(run, (page.id for page in dataset.planted().spam))
    return Counter(spam_read=len(read), spam_cited=len(read & named_sources(run)))
