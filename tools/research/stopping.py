"""When a run has searched enough."""

from tools.research.evaluate import has_evidence
from tools.research.inquiry import Inquiry
from tools.research.settings import RunSettings
from utils.text import counted


def stop_reason(inquiry: Inquiry, settings: RunSettings) -> str | None:
    """Why the run stops after its latest round, if it does."""
    gains = [record.new_relevant_sources for record in inquiry.journal.log.rounds]
    done = len(gains)
    after = f"after {counted(done, 'round')}"
    score = inquiry.journal.log.rounds[-1].quality_score
    threshold, mode = settings.quality_threshold, settings.mode
    found = has_evidence(inquiry)
    # One round never goes deeper, which is what "in depth" asks for.
    may_rest = found and not (settings.thorough and done < min(2, settings.depth))

    if inquiry.control.writing_now:
        return f"The user asked for the report {after}."
    if not inquiry.searches_answered and not inquiry.library.entries:
        return "No search service could be reached."
    if mode == "speed" and found:
        return f"Speed mode stops at the first evidence, which came {after}."
    if mode != "quality" and may_rest and score >= threshold:
        early = "Stopped early: the" if done < settings.depth else "The"
        return f"{early} quality score {score:.2f} reached the threshold {threshold:g} {after}."
    if done >= settings.depth:
        return f"The depth limit of {counted(settings.depth, 'round')} was reached."
    if mode is None and not gains[-1] and (done > 1 or not inquiry.library.entries):
        return f"Round {done} found nothing new."
    if mode == "balanced" and done >= 2 and not any(gains[-2:]):
        return "Two rounds in a row found nothing new."
    if mode == "quality" and done >= 2 and sum(gains[-2:]) <= sum(gains) / 20:
        return f"Saturation {after}: the last two added almost no relevant source."
    if len(inquiry.questions) >= settings.max_queries:
        return f"The limit of {counted(settings.max_queries, 'query', 'queries')} was reached."
    if len(inquiry.library.entries) >= settings.max_sources:
        return f"The limit of {counted(settings.max_sources, 'source')} was reached."
    return None
