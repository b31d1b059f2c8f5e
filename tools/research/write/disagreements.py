"""Code finds pairs of sentences that seem to clash. The model says which of them do."""

from collections.abc import Sequence

from tools.evidence.conflicts import Disagreement
from tools.evidence.notes import as_prose
from tools.records.brief import Brief
from tools.records.source import origin_of
from tools.research import prompts
from tools.research.models import Job, Models
from tools.research.replies import DisagreementsReply
from tools.research.write.labels import brings_news


def real_ones(
    pairs: Sequence[Disagreement], brief: Brief, models: Models
) -> dict[Disagreement, str] | None:
    """Those that disagree, each with what about. None without a usable reply."""
    origin = origin_of(note.passage for pair in pairs for note in (pair.first, pair.second))
    entries = [
        f"{n}. {as_prose(pair.first.text)}\nAgainst: {as_prose(pair.second.text)}"
        for n, pair in enumerate(pairs, 1)
    ]
    job = Job(
        "write",
        "the disagreements",
        "They were judged by their words alone",
        lambda room: prompts.fitted(
            room, prompts.DISAGREEMENTS, prompts.about(brief), entries, origin=origin
        ),
        200,
        origin,
    )
    reply = models.fill(job, DisagreementsReply) if pairs else None
    if reply is None:
        return None
    named = [each for each in reply.pairs if 1 <= each.n <= len(pairs)]
    if len(named) < len(reply.pairs):
        models.fault(job, "It named a pair of sentences that it had not been given.")
    passages = [note.passage for pair in pairs for note in (pair.first, pair.second)]
    return {
        pairs[each.n - 1]: "" if brings_news(each.about, passages, brief.question) else each.about
        for each in named
    }
