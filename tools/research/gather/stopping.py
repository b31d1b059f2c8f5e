"""What the next round asks, and when a run has searched enough."""

from collections.abc import Collection, Sequence

from tools.records.brief import Brief
from tools.records.log import Asked, Round
from tools.research.settings import RunSettings
from utils.text import counted


def pending(brief: Brief, asked: Collection[str], count: int) -> list[Asked]:
    """Up to `count` queries that are still to be asked. The user's own are never held back."""
    done = {query.casefold() for query in asked}
    # What is lacking comes first, and of that, what has had the fewest tries.
    subs = sorted(
        brief.sub_questions,
        key=lambda sub: (sub.state == "covered", sum(q.casefold() in done for q in sub.queries)),
    )
    whole = next(iter(brief.main.queries), None)
    waiting: dict[str, Asked] = {}
    for sub in subs:
        for before, query in zip([whole, *sub.queries], sub.queries, strict=False):
            if query.casefold() not in done:
                parent = before if before != query else None
                # Only the first query for the whole question is read at length.
                kind = "model" if sub.kind == "topic" and asked else sub.kind
                kind = "topic" if sub.side == "own" else kind
                each = Asked(text=query, kind=kind, parent=parent, serves=sub.text)
                waiting.setdefault(query.casefold(), each)
    # The user's own work is read first, so that no limit on sources keeps it out.
    queries = sorted(waiting.values(), key=lambda query: brief.side_of(query.text) != "own")
    if brief.approved and not asked:
        return queries
    own = sum(query.kind == "user" or query.kind == "topic" for query in queries)
    queries.sort(key=lambda query: query.kind not in ("topic", "user"))
    return queries[: max(count, own)]


def stop_reason(
    rounds: Sequence[Round], brief: Brief, sources: int, found: bool, settings: RunSettings
) -> str | None:
    """Why a run with so many sources stops after its latest round, if it does."""
    gains = [record.new_relevant_sources for record in rounds]
    done, score = len(rounds), rounds[-1].quality_score
    after = f"after {counted(done, 'round')}"
    threshold, mode = settings.quality_threshold, settings.mode
    # One round never goes deeper, which is what "in depth" asks for.
    is_shallow = (settings.thorough or brief.in_depth) and done < min(2, settings.depth)
    if mode == "speed" and found:
        return f"Speed mode stops at the first evidence, which came {after}."
    if mode != "quality" and found and not is_shallow and score >= threshold:
        early = "Stopped early: the" if done < settings.depth else "The"
        return f"{early} quality score {score:.2f} reached the threshold {threshold:g} {after}."
    if done >= settings.depth:
        return f"The depth limit of {counted(settings.depth, 'round')} was reached."
    if mode is None and not gains[-1] and done > 1:
        return f"Round {done} found nothing new."
    if mode == "balanced" and done >= 2 and not any(gains[-2:]):
        return "Two rounds in a row found nothing new."
    if mode == "quality" and done >= 2 and sum(gains[-2:]) <= sum(gains) / 20:
        return f"Saturation {after}: the last two added almost no relevant source."
    if sum(len(record.queries) for record in rounds) >= settings.max_queries:
        return f"The limit of {counted(settings.max_queries, 'query', 'queries')} was reached."
    if sources >= settings.max_sources:
        return f"The limit of {counted(settings.max_sources, 'source')} was reached."
    return None
