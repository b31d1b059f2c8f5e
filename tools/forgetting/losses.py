"""A plan of forgetting, in words."""

from collections import Counter
from collections.abc import Iterator

from tools.forgetting.plan import Plan
from tools.forgetting.prompts import argument_of
from tools.reading.folders import path_of, shown
from tools.records.log import ResearchLog
from tools.uploads import among, upload_in_words
from utils.text import counted, shorten


def losses(plan: Plan, documents: int = 0, with_paths: bool = True) -> Iterator[str]:
    """What goes, beside so many `documents` of memory. Without paths, exports are counted."""
    if plan.everything:
        yield counted(len(plan.runs), "run")
        yield counted(len(plan.conversations), "conversation")
        yield "the prompt history and all of memory"
    else:
        topics = [log.topic if log else run for run, log in plan.runs.items()]
        for topic in dict.fromkeys(topics):
            named = f"the research on “{shorten(topic, 80)}”"
            versions = f" in its {n} versions" if (n := topics.count(topic)) > 1 else ""
            yield f"one version of {named}" if plan.spared else named + versions
        yield from dict.fromkeys(_changes(plan))
        for name, conversation in plan.conversations.items():
            yield "its part of " * bool(conversation.turns) + _conversation(plan, name)
        if others := [text for text in plan.typed if not argument_of(text, "/forget")]:
            yield f"{counted(len(others), 'message')} typed in the terminal"
    yield from map(upload_in_words, plan.uploads)
    uploaded = among(plan.libraries, plan.uploads)
    for name in sorted({plan.libraries[root] for root in uploaded}):
        yield f"the uploaded part of the library “{name}”"
    for root, name in plan.libraries.items():
        if root not in uploaded:
            yield f"{shown(path_of(root))} from the library “{name}” (your files stay)"
    if with_paths:
        yield from (f"the export {path}" for path in plan.exports)
    elif plan.exports:
        yield f"{counted(len(plan.exports), 'export')} in Footnote’s folder (your downloads stay)"
    if documents:
        yield f"the text that Footnote has kept of {counted(documents, 'source')}"


def leftovers(plan: Plan, with_paths: bool = True) -> list[str]:
    """The files that stay and may hold some of it, each with the reason.

    Without paths, those that have a title go by it.
    """
    titles = {f"{name}.json": _conversation(plan, name) for name in plan.titles}
    titles |= {f"{run}.json": _work(log) for run, log in plan.logs.items()}
    return [
        f"{path if with_paths else titles.get(path.name, path)}: {why}"
        for path, why in plan.left.items()
    ]


def _changes(plan: Plan) -> Iterator[str]:
    """What the reports and tables lose. The versions of one are told in the same words."""
    most: Counter[str] = Counter()
    for run, count in plan.sentences.items():
        named = _work(log := plan.logs[run])
        most[named] = max(most[named], count if log.report else 0)
    spared = {_work(log) for log in plan.logs.values() if log.report}
    for run, log in plan.logs.items():
        if (named := _work(log)) not in most:
            yield f"its mention in the records of {named}"
        elif run in plan.sentences and not log.report:
            yield "a version of " * (named in spared) + f"{named}, which cites nothing else"
        elif run in plan.sentences and (log.table or not most[named]):
            yield f"its part of {named}"
        elif run in plan.sentences:
            yield f"{counted(most[named], 'sentence')} of {named}"


def _work(log: ResearchLog) -> str:
    return f"the {'table' if log.table else 'report on'} “{shorten(log.topic, 80)}”"


def _conversation(plan: Plan, name: str) -> str:
    return f"the conversation “{shorten(plan.titles.get(name) or name, 80)}”"
