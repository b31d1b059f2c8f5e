"""Show the writer the sentences that the checker doubts, and take its second try."""

from collections.abc import Mapping, Sequence

from tools.evidence.checker.check import Check
from tools.models.messages import Message
from tools.records.source import Origin, Passage, origin_of
from tools.research import prompts
from tools.research.bank import Bank
from tools.research.draft import origin_among
from tools.research.models import Job, Models
from tools.research.replies import Judged, JudgeReply, Mended, RepairReply
from tools.research.write.prose import Written

# A small judge is worse than none, and no model between 3B and this size has been measured.
JUDGE_BILLIONS = 30


def may_judge(models: Models, origin: Origin) -> bool:
    """Whether the model that would see a text of this origin may clear doubts about it."""
    model = models.for_job("check", origin)
    return model is not None and (model.billions or 0) >= JUDGE_BILLIONS


def doubt_about(check: Check) -> str:
    """Why the writer is asked about a sentence."""
    is_refused = check.verdict not in ("supported", "inference")
    return check.reason if is_refused else "the passages may not say all of this"


def repairs(
    target: str,
    doubts: Mapping[int, tuple[Written, Check]],
    passages: Sequence[Passage],
    origin: Origin,
    bank: Bank,
    models: Models,
) -> Sequence[Mended | Judged]:
    """What the writer makes of each doubt, by its number. It sees the passages that they touch."""
    origin = origin_among(origin, origin_of(passages))
    model = models.for_job("check", origin)
    if model is None or not doubts:
        return ()
    is_judge = may_judge(models, origin)
    places = {(p.url, p.position): n for n, p in enumerate(passages, 1)}
    wanted: set[int] = set()
    lines = []
    for n, (sentence, check) in doubts.items():
        near = (places.get((s.passage.url, s.passage.position)) for s in check.supports)
        cited = [number for number in sentence.cited if 1 <= number <= len(passages)]
        wanted.update(cited or filter(None, near))
        marks = "".join(f"[{number}]" for number in cited)
        cell = f" (a table cell, on {sentence.frame.rstrip(': ')})" if sentence.frame else ""
        reason = doubt_about(check)
        if is_judge and check.is_final and check.verdict != "inference":
            reason += '. "backed" cannot clear that'
            if check.verdict == "baseless" or not sentence.own:
                reason += ', and "own" only if the sentence has the figures that it computes from'
        lines.append(f"Sentence {n}{cell}: {sentence.text} {marks}\nDoubt: {reason}")
    shown = [bank.shown(n, passages[n - 1]) for n in sorted(wanted or places.values())]

    def prompt(room: int) -> list[Message]:
        system = prompts.JUDGE if is_judge else prompts.REPAIR
        return prompts.fitted(room, system, "Passages:", shown, "\n\n".join(lines), origin)

    instead = "The sentences in doubt were marked or left out"
    job = Job("check", target, instead, prompt, 110 * len(doubts) + 40, origin)
    reply = models.fill(job, JudgeReply) if is_judge else models.fill(job, RepairReply)
    return reply.sentences if reply else ()
