"""Try a real model on single stages: python -m bench.stages --data DIR --ollama URL --model NAME

Unlike the suites, this calls Footnote's stages directly, on a question's own relevant pages.
"""

import argparse
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from bench import dataset
from bench.tables import share, table
from tools.models.ollama import Ollama
from tools.parts import Parts
from tools.records.brief import Brief
from tools.records.events import EventStream
from tools.records.log import ResearchLog
from tools.records.source import Block, Document, SourceInfo
from tools.research.bank import Bank
from tools.research.gather.intake import passages_of
from tools.research.gather.review import review
from tools.research.journal import Journal
from tools.research.plan.brief import write_brief
from tools.research.steps.desk import Desk
from tools.research.write.outline import outline
from tools.research.write.weigh import weigh
from utils.config import Config
from utils.control import Control

_WORDS = 800  # What a slow model is asked for.


def main() -> None:
    """Print how often each stage's reply was usable by the second try, and the kind right."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--ollama", required=True)
    parser.add_argument("--model", required=True)
    parser.add_argument("--split", default="held_out")
    parser.add_argument("--limit", type=int, default=30, help="questions for the Brief")
    parser.add_argument("--later", type=int, default=30, help="of those, for the later stages")
    args = parser.parse_args()
    config = Config.model_validate({"ollama_host": args.ollama})
    parts = Parts(config, EventStream())
    parts.model = Ollama(args.ollama).open(args.model, config)
    pages = {page.id: page for page in dataset.web_pages(args.data)}
    questions = [q for q in dataset.web_questions(args.data) if q.split == args.split]
    tried: Counter[str] = Counter()
    passed: Counter[str] = Counter()
    for question in _spread(questions, args.limit):
        journal = Journal(parts, ResearchLog(id="", topic=question.question, timestamp=""), None)
        desk = Desk.of(parts, journal, Control(), parts.model)
        brief = write_brief(question.question, (), parts.profiles, desk.models)
        results = {"Brief": bool(brief), "Kind": bool(brief and _is_right(brief, question.kind))}
        if brief and brief.kind != "fact" and tried["Review"] < args.later:
            _fill(desk.bank, parts, (pages[name] for name in question.pages))
            tokens = config.deep_research.max_tokens_per_iteration
            results["Review"] = review(brief, desk.bank, (), desk.models, tokens, True).by_model
            results["Weigh"] = bool(weigh(brief, desk.bank, _WORDS, desk.models, desk.today))
            planned = outline(brief, desk.bank, _WORDS, desk.models, journal, desk.today)
            results["Outline"] = bool(planned)
        tried.update(results.keys())
        passed.update(name for name, is_good in results.items() if is_good)
        print(question.question, question.kind, brief and brief.kind, results, flush=True)
    print(table(["Stage", "Usable, or right"], [[n, share(passed[n], tried[n])] for n in tried]))


def _spread(questions: list[dataset.WebQuestion], count: int) -> list[dataset.WebQuestion]:
    count = min(count, len(questions))
    return [questions[n * len(questions) // count] for n in range(count)]


def _is_right(brief: Brief, label: str) -> bool:
    """The data only tells questions with one short answer from those that need a report."""
    return (brief.kind == "fact") == (label not in ("broad", "contested"))


def _fill(bank: Bank, parts: Parts, pages: Iterable[dataset.WebPage]) -> None:
    for page in pages:
        info = SourceInfo(url=f"https://{page.site}/{page.id}", title=page.title)
        document = Document(info, tuple(map(Block, filter(None, page.text.splitlines()))))
        bank.library.add(document, passages_of(parts, document), None)


if __name__ == "__main__":
    main()
