"""A scripted model for research runs. It knows each job by the schema that is asked for."""

import re

PRAISE = {"coverage": 5, "depth": 5, "credibility": 5, "coherence": 5, "reasoning": "Superb."}


def job_of(body):
    """The name of the reply's shape, such as "Brief" or "Outline". Prose goes by its task."""
    if body.get("format"):
        return body["format"]["title"].removesuffix("Reply")
    verb = body["messages"][0]["content"].split()[1]
    return {"rewrite": "Rewrite", "edit": "Change"}.get(verb, "Section")


def task_of(body):
    return body["messages"][-1]["content"]


def passages_in(body):
    """The text of each passage that a prompt shows, by its number."""
    found = re.findall(r"(?ms)^\[(\d+)\] [^\n]*\n(.*?)(?=\n\n|\Z)", task_of(body))
    return {int(number): text for number, text in found}


def excerpts_in(body):
    """Each numbered line of a prompt, by its number."""
    return {int(n): text for n, text in re.findall(r"(?m)^(\d+)\. (.*)", task_of(body))}


def brief(question, *lookups, **fields):
    subs = [{"question": text, "query": text} for text in lookups]
    return {
        "question": question,
        "kind": "survey",
        "query": question,
        "sub_questions": subs,
    } | fields


def _brief(body):
    return brief(re.search(r"(?m)^Request: (.*)", task_of(body))[1])


def _review(body):
    states = [{"n": n, "state": "covered", "query": ""} for n in excerpts_in(body)]
    return {"sub_questions": states, "new": [], **PRAISE}


def _outline(body):
    numbers = list(excerpts_in(body))
    halves = {"How it works": numbers[::2], "How well it works": numbers[1::2]}
    sections = [{"heading": h, "excerpts": chosen} for h, chosen in halves.items() if chosen]
    return {"title": "A scripted report", "sections": sections}


def _section(body):
    """The first sentence of each passage, cited."""
    firsts = ((n, re.split(r"(?<=\.)\s", text)[0]) for n, text in passages_in(body).items())
    return " ".join(f"{sentence} [{n}]" for n, sentence in firsts)


def _summary(body):
    said = re.findall(r"“?([^“”\n]+?)”? (\[\d+\])", task_of(body).partition("\nSources: ")[0])
    first, *rest = (f"{text.strip()} {mark}" for text, mark in said)
    return {"answer": first, "findings": [{"label": "Finding", "text": text} for text in rest[:2]]}


def section_in(body):
    """The section that is to be edited, as the model is shown it."""
    return task_of(body).partition("The section to edit:\n\n")[2].partition("\n\nInstruction: ")[0]


def _rewrite(body):
    """The report's title and first section."""
    report = task_of(body).partition("The report:\n\n")[2].partition("\n\nSources: ")[0]
    return "\n## ".join(report.split("\n## ")[:2])


USUAL = {
    "Brief": _brief,
    "Review": _review,
    "Weigh": {"sources": [], "conflicts": []},
    "Outline": _outline,
    "Section": _section,
    "Summary": _summary,
    "Repair": {"sentences": []},
    "Judge": {"sentences": []},
    "Overstated": {"sentences": []},
    "Cell": {"stated": False, "answers": []},
    "Align": {},
    "Choice": {},
    "Edit": "No reply is scripted.",
    "Place": "No reply is scripted.",
    "Rewrite": _rewrite,
    "Change": section_in,
    "Wish": "No reply is scripted.",
    "Translation": "No reply is scripted.",
}


def researcher(**replies):
    """A `respond` for FakeOllama. A reply is one of its script's entries, given by the job."""

    def respond(body):
        reply = (USUAL | replies)[job_of(body)]
        return reply(body) if callable(reply) else reply

    return respond
