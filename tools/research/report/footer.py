"""The lines under a report: what became of its sentences, and what the run took."""

from tools.records.log import ResearchLog
from tools.records.report import Line, Text
from utils.text import counted


def footer(log: ResearchLog, cited: int) -> tuple[Line, ...]:
    """The footer for a run whose report cites so many sources."""
    counts, model = log.counts, log.settings["model"]
    minutes, seconds = divmod(round(log.usage.seconds), 60)
    took = f"{minutes} min {seconds} s" if minutes else f"{seconds} s"
    fallbacks = sum(f.stage not in ("recall", "search", "read", "save") for f in log.failures)
    run = [
        f"Model: {model}" if model else "No-model mode: the sources are quoted",
        counted(len(log.rounds), "round"),
        counted(len(log.findings), "query", "queries"),
        f"{counted(len(log.sources), 'source')} read, {cited} cited",
        f"quality {log.rounds[-1].quality_score:.2f}",
        f"{took} for this version" if log.revision else took,
        *([f"{counted(fallbacks, 'step')} not as planned"] if fallbacks else []),
        log.timestamp[:10],
    ]
    sentences = (
        f"Sentences: {counts.supported} supported, {counts.inference} inferred, "
        f"{counts.unconfirmed} unconfirmed, {counts.removed} removed."
    )
    return (Text(text=sentences),), (
        Text(text=f"{' · '.join(run)} · "),
        Text(text=log.id, style="code"),
    )
