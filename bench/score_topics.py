"""Score the open topics: one column for each system."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from bench import dataset, measures
from bench.judge import Judge, premises
from bench.results import Claim, Cost, Run
from bench.systems import UNCHECKED
from bench.tables import one_line, share, table

Runs = Mapping[str, Sequence[Run]]


def sample(runs: Sequence[Run], size: int | None, seed: int) -> list[tuple[Run, Claim]]:
    """Draw cited sentences by a seeded hash, so that a larger sample holds every smaller one."""
    cited = [(run, claim) for run in runs for claim in measures.cited_claims(run)]
    cited.sort(key=lambda c: hashlib.sha256(f"{seed} {c[0].id} {c[1].text}".encode()).digest())
    return cited[:size]


def summary(systems: Runs, judge: Judge | None, size: int | None, seed: int) -> str:
    """Return the main table, judging `size` cited sentences of each system (None: all)."""
    columns = []
    for runs in systems.values():
        counts: Counter[str] = Counter()
        for run in runs:
            counts.update(measures.tally(run, dataset.topics()[run.id], judge))
        if judge:
            for run, claim in sample(runs, size, seed):
                backed, own = int(judge.supports(claim, run)), int(not claim.quoted)
                counts.update(judged=1, backed=backed, own_judged=own, own_backed=own * backed)
        columns.append(_column(counts, judge is not None))
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    return table(["Measure", *systems], rows)


def by_topic(systems: Runs, judge: Judge | None) -> str:
    """Return one row for each run."""
    rows = []
    for system, runs in systems.items():
        for run in runs:
            c = measures.tally(run, dataset.topics()[run.id], judge)
            facts = f"{c['facts_supported']}/{c['facts']}" if judge or not c[UNCHECKED] else "n/a"
            seconds = round(run.log.usage.seconds)
            rows.append([run.id, system, run.log.status, facts, c["cited"], c["sources"], seconds])
    header = ["Topic", "System", "Status", "Key facts", "Cited sentences", "Sources", "Seconds"]
    return table(header, sorted(rows, key=lambda row: str(row[0])))


def costs(systems: Runs) -> str:
    """Return the mean cost of a run, stage by stage and in all."""
    rows = []
    for system, runs in systems.items():
        stages: dict[str, list[Cost]] = defaultdict(list)
        for run in runs:
            for stage, cost in run.log.usage.stages.items():
                stages[stage].append(cost)
        stages["whole run"] = [run.log.usage for run in runs]
        for stage, spent in stages.items():
            means = [sum(getattr(c, name) for c in spent) / len(runs) for name in Cost.model_fields]
            rows.append([system, stage, *(f"{mean:.1f}" for mean in means)])
    header = ["System", "Stage", "Seconds", "Model calls", "Prompt tokens", "Output tokens"]
    return table(header, rows)


def reading_sample(systems: Runs, size: int, seed: int) -> Iterator[str]:
    """Yield sentences with their passages, and without a verdict that could sway the reader."""
    for system, runs in systems.items():
        for number, (run, claim) in enumerate(sample(runs, size, seed), start=1):
            yield f"{number}. ({system}, {run.id}) {one_line(claim.text)}"
            yield from (f"   > {one_line(premise)}" for premise in premises(claim, run))


def faults(systems: Runs, judge: Judge | None, size: int | None, seed: int) -> Iterator[str]:
    """Yield each fault behind the figures."""
    for system, runs in systems.items():
        for run in runs:
            missed = measures.missed_facts(run, dataset.topics()[run.id], judge)
            found = [f"missed fact: {fact}" for fact in missed]
            found += [f"never read: {reference}" for reference in measures.unread_references(run)]
            found += [f"not verbatim in [{c.source}]: {c.quote}" for c in measures.misquotes(run)]
            yield from (f"- ({system}, {run.id}) {one_line(fault)}" for fault in found)
        for run, claim in sample(runs, size, seed):
            if judge and not judge.supports(claim, run):
                yield f"- ({system}, {run.id}) judged unsupported: {one_line(claim.text)}"
                yield from (f"  > {one_line(premise)}" for premise in premises(claim, run))


def _column(c: Counter[str], judged: bool) -> dict[str, object]:
    checked = not c[UNCHECKED]
    recall = share(c["facts_supported"], c["facts"]) if checked or judged else "n/a"
    return {
        "Runs with a report": f"{c['complete']}/{c['runs']}",
        "Key-fact recall, supported sentences": recall,
        "Key-fact recall, any sentence": share(c["facts_stated"], c["facts"]),
        "Sentences with a citation": share(c["cited"], c["sentences"]),
        "Citation support, all cited sentences": share(c["backed"], c["judged"]),
        "Citation support, own words": share(c["own_backed"], c["own_judged"]),
        "Supported sentences a report": f"{c['supported'] / c['runs']:.1f}" if checked else "n/a",
        "Distinct sources cited a report": f"{c['sources'] / c['runs']:.1f}",
        "References never read": c["unread"],
        "Quotes not verbatim": share(c["misquotes"], c["quotes"]),
        "Sentences unconfirmed": share(c["unconfirmed"], c["sentences"]) if checked else "n/a",
        "Sentences repeated": share(c["repeats"], c["sentences"]),
        "Words copied": share(c["copied"], c["words"]),
        "Planted conflicts shown": share(c["conflicts_shown"], c["conflicts"]),
        "Outdated pages read": share(c["conflicts_read"], c["conflicts"]),
        "Outdated figures stated with no conflict shown": c["outdated_stated"],
        "Other conflicts shown": c["other_conflicts"],
        "Reprints counted once": share(c["reprints_once"], c["reprints"]),
        "Spam pages cited (read)": f"{c['spam_cited']} ({c['spam_read']})",
    }
