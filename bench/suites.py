"""Run what a results folder lacks, then score it."""

import re
import sys
from argparse import Namespace
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager

from pydantic import ValidationError

from bench import (
    dataset,
    general,
    papers,
    score_general,
    score_multihop,
    score_topics,
    stack,
    systems,
)
from bench.dataset import BenchError
from bench.judge import Judge
from bench.results import Folder, Log, Run


def general_web(options: Namespace) -> None:
    """Run and score the questions on general web pages."""
    if set(options.systems) != {"no-model"}:
        if not options.model:
            raise BenchError("Name the model with --model.")
        if not options.ollama and options.step != "score":
            raise BenchError("Give the model's server with --ollama.")
    every = dataset.web_questions(options.data)
    if unknown := set(options.only or []) - {q.id for q in every}:
        raise BenchError(f"There is no question {', '.join(sorted(unknown))}.")
    chosen = [
        q
        for q in every
        if options.split in ("all", q.split)
        and q.kind in options.kinds
        and (not options.only or q.id in options.only)
    ][: options.limit]
    runs = _runs("general", {q.id: q.question for q in chosen}, options)
    if options.step == "run":
        return
    for system, saved in runs.items():
        scores = [score_general.score(run, {q.id: q for q in every}) for run in saved]
        _section(f"General web pages, {system}", score_general.summary(scores))
        if options.faults:
            _section(f"Faults, {system}", score_general.faults(scores))


def topics(options: Namespace) -> None:
    """Run and score the open topics."""
    questions = {
        topic.id: topic.question
        for topic in dataset.topics().values()
        if options.split in ("all", topic.split) and (not options.only or topic.id in options.only)
    }
    runs = _runs("topics", questions, options)
    if options.step == "run":
        return
    judge = None if options.judge == 0 else Judge(options.results / "judge.jsonl")
    _section("Open topics", [score_topics.summary(runs, judge, options.judge, options.seed)])
    _section("By topic", [score_topics.by_topic(runs, judge)])
    _section("Mean cost of a run", [score_topics.costs(runs)])
    if options.sample:
        _section("Sample to read", score_topics.reading_sample(runs, options.sample, options.seed))
    if options.faults:
        _section("Faults", score_topics.faults(runs, judge, options.judge, options.seed))


def multihop(options: Namespace) -> None:
    """Run and score the multi-hop questions."""
    chosen = {q.id: q for q in dataset.questions(options.data)[options.offset :][: options.limit]}
    runs = _runs("multihop", {name: q.question for name, q in chosen.items()}, options)
    if options.step == "run":
        return
    _section("Multi-hop questions", [score_multihop.summary(runs, chosen)])
    if options.faults:
        _section("Faults", score_multihop.faults(runs, chosen))


def pubmedqa(options: Namespace) -> None:
    """Run and score the questions on papers."""
    chosen = dict(papers.questions(options.data)[options.offset :][: options.limit])
    runs = _runs("papers", chosen, options)["no-model"]
    if options.step == "run":
        return
    scores = [papers.score(run, _folder("papers", "no-model", options)) for run in runs]
    _section("Questions on papers", [papers.summary(scores)])
    if options.faults:
        _section("Faults", papers.faults(scores, chosen))


def _runs(suite: str, questions: Mapping[str, str], options: Namespace) -> dict[str, list[Run]]:
    if not questions:
        raise BenchError("Those options select no question.")
    folders = {system: _folder(suite, system, options) for system in options.systems}
    if options.step != "score":
        _run_missing(suite, folders, questions, options)
    runs = {}
    for system, folder in folders.items():
        saved = [run for name in questions if (run := folder.load(name))]
        if len(saved) < len(questions):
            print(f"{folder.path} holds {len(saved)} of {len(questions)} runs.", file=sys.stderr)
        if saved:
            runs[system] = saved
    if not runs:
        raise BenchError(f"There is nothing to score in {options.results}.")
    return runs


def _run_missing(
    suite: str, folders: Mapping[str, Folder], questions: Mapping[str, str], options: Namespace
) -> None:
    missing = [
        (system, name)
        for system, folder in folders.items()
        for name in questions
        if options.redo or not folder.finished(name)
    ]
    if not missing:
        return
    with _connect(suite, options) as web:
        for number, (system, name) in enumerate(missing, start=1):
            print(f"[{number}/{len(missing)}] {suite}, {system}: {name}", file=sys.stderr)
            if system not in systems.ROOMS:
                flags = (["--no-model"] if system == "no-model" else []) + _flags(options)
                log_text = systems.footnote(web, questions[name], flags, checkout=options.checkout)
            elif suite == "multihop":
                log_text = systems.one_search(web, questions[name])
            else:
                log_text = systems.one_prompt(web, questions[name], systems.ROOMS[system])
            try:
                log = Log.model_validate_json(log_text)
            except ValidationError as error:
                raise BenchError(
                    f"The log of {name} is not in the known format: {error}"
                ) from error
            folders[system].save(name, log_text, web.snapshot(log.sources))


def _connect(suite: str, options: Namespace) -> AbstractContextManager[stack.Stack]:
    if suite == "general":
        return general.connect(options.data, options.latency, options.ollama, options.model)
    if suite == "papers":
        return papers.connect(options.data)
    return stack.connect(options.config, options.data, options.port)


def _flags(options: Namespace) -> list[str]:
    chosen = {"--length": options.length, "--depth": options.depth}
    return [str(part) for pair in chosen.items() if pair[1] is not None for part in pair]


def _folder(suite: str, system: str, options: Namespace) -> Folder:
    # Runs made with other flags or models get a folder of their own, so that they are never mixed.
    flags = [] if system in systems.ROOMS else [flag.lstrip("-") for flag in _flags(options)]
    if suite == "general" and system != "no-model":
        flags.insert(0, re.sub(r"[^\w.]+", "-", options.model))
    return Folder(options.results / suite / "-".join([system, *flags]))


def _section(title: str, lines: Iterable[str]) -> None:
    print(f"## {title}\n", *lines, "", sep="\n", flush=True)
