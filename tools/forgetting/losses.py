"""A plan of forgetting, in words."""

from collections.abc import Iterator

from tools.forgetting.plan import Plan
from tools.forgetting.prompts import argument_of
from tools.reading.folders import path_of, shown
from tools.uploads import among, upload_in_words
from utils.text import counted, shorten


def losses(plan: Plan, documents: int = 0) -> Iterator[str]:
    """What goes, beside so many `documents` of memory."""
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
        for run, log in plan.logs.items():
            named = f"“{shorten(log.topic, 80)}” ({run})"
            if run not in plan.sentences:
                yield f"what the log of {named} has of it"
            elif log.report:
                sentences = counted(plan.sentences[run], "sentence")
                yield f"{sentences} of the report on {named}, and its mention there"
            else:
                yield f"the report on {named}, which cites nothing else"
        for name, conversation in plan.conversations.items():
            yield f"{'its part of ' if conversation.turns else ''}the conversation {name}"
        if others := [text for text in plan.typed if not argument_of(text, "/forget")]:
            yield counted(len(others), "typed message")
    yield from map(upload_in_words, plan.uploads)
    uploaded = among(plan.libraries, plan.uploads)
    for name in sorted({plan.libraries[root] for root in uploaded}):
        yield f"the uploaded part of the library “{name}”"
    for root, name in plan.libraries.items():
        if root not in uploaded:
            yield f"{shown(path_of(root))} from the library “{name}” (your files stay)"
    yield from (f"the export {path}" for path in plan.exports)
    if documents:
        yield f"{counted(documents, 'document')} in memory"


def leftovers(plan: Plan) -> list[str]:
    """The files that stay and may hold some of it, each with the reason."""
    return [f"{path}: {why}" for path, why in plan.left.items()]
