"""Score the questions on general web pages: key points, sources, sections and short answers."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import mean, median

from bench import measures, reading
from bench.dataset import WebQuestion
from bench.results import Run
from bench.tables import one_line, share, table

OPEN_KINDS = ("broad", "contested")
# The key points of other sets are paraphrases, which word overlap cannot score.
WORDED_SETS = ("crowdrag", "conflicts")
OPENING = 2
# Each row's name, with the counts that are its part and its whole.
OPEN_SHARES = {
    "Key points covered": ("covered", "points"),
    "Relevant sources cited": ("relevant cited", "relevant"),
    "Relevant sources read": ("relevant read", "relevant"),
    "Cited sources on topic": ("on topic", "cited"),
    "Cited sources on topic, strictly": ("relevant cited", "cited"),
    "Sections that cite one source only": ("one source", "sections"),
}
SHORT_SHARES = {
    "Answer in the first two sentences, fact": ("fact right", "fact"),
    "The same, outdated": ("outdated right", "outdated"),
    "The same, misinformation": ("misinformation right", "misinformation"),
    "The same, all but yes-or-no questions": ("worded right", "worded"),
    "A known wrong answer in its place": ("wrong", "has wrong"),
}


@dataclass(frozen=True)
class Score:
    """One run's counts, which can be added to another's, and what it missed."""

    run: Run
    question: WebQuestion
    counts: Counter[str]
    misses: list[str]


def score(run: Run, questions: Mapping[str, WebQuestion]) -> Score:
    """Score a run. `questions` are all in the data, since they say which pages share a topic."""
    question = questions[run.id]
    if question.kind not in OPEN_KINDS:
        return _short(run, question)
    related = [q for q in questions.values() if q.topic == question.topic]
    return _open(run, question, {page for q in related for page in q.pages + q.other_pages})


def summary(scores: Sequence[Score]) -> Iterator[str]:
    """Yield a table on the open questions and one on the short ones, in all and for each set."""
    for title, is_open, shares in (
        ("Broad and contested", True, OPEN_SHARES),
        ("One fact", False, SHORT_SHARES),
    ):
        if chosen := [s for s in scores if (s.question.kind in OPEN_KINDS) == is_open]:
            sets = sorted({s.question.set for s in chosen})
            groups = [chosen, *([s for s in chosen if s.question.set == name] for name in sets)]
            columns = [_column(group, shares) for group in groups]
            rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
            yield table([title, "All", *sets], rows) + "\n"


def faults(scores: Sequence[Score]) -> Iterator[str]:
    """Yield each miss behind the figures."""
    return (one_line(f"- ({s.run.id}) {miss}") for s in scores for miss in s.misses)


def _open(run: Run, question: WebQuestion, on_topic: set[str]) -> Score:
    report, relevant = run.log.report or "", set(question.pages)
    points = question.key_points if question.set in WORDED_SETS else []
    missed = reading.missed_points(points, reading.sentences(report))
    read = {page.path for page in run.pages.values()}
    cited = {run.pages[n].path if n in run.pages else f"[{n}]" for n in measures.cited_sources(run)}
    sections = reading.section_sources(report)
    counts = {
        "points": len(points),
        "covered": len(points) - len(missed),
        "relevant": len(relevant),
        "relevant read": len(relevant & read),
        "relevant cited": len(relevant & cited),
        "cited": len(cited),
        "on topic": len(cited & on_topic),
        "sections": len(sections),
        "one source": sum(len(sources) == 1 for sources in sections),
    }
    pages = {
        "Not read": relevant - read,
        "Read, but not cited": (relevant & read) - cited,
        "Cited, but off topic": cited - on_topic,
    }
    misses = [f"{fault}: {', '.join(sorted(ids))}" for fault, ids in pages.items() if ids]
    return Score(run, question, Counter(counts), misses + [f"Key point: {p}" for p in missed])


def _short(run: Run, question: WebQuestion) -> Score:
    opening, answer = reading.sentences(run.log.report or "")[:OPENING], question.answer or ""
    right = reading.states(opening, answer, question.question)
    wrong = any(reading.states(opening, w, question.question) for w in question.wrong_answers)
    worded = not reading.is_yes_or_no(answer)
    counts = {
        question.kind: 1,
        f"{question.kind} right": int(right),
        "worded": int(worded),
        "worded right": int(worded and right),
        "has wrong": int(bool(question.wrong_answers)),
        "wrong": int(wrong and not right),
    }
    miss = f"{question.question} Expected: {answer}; opens with: {' '.join(opening)}"
    return Score(run, question, Counter(counts), [] if right else [miss])


def _column(scores: Sequence[Score], shares: Mapping[str, tuple[str, str]]) -> dict[str, str]:
    counts = sum((s.counts for s in scores), Counter[str]())
    logs = [s.run.log for s in scores]
    words = [sum(len(claim.text.split()) for claim in log.claims) for log in logs]
    return {
        "Questions": str(len(logs)),
        "Median words": f"{median(words):,.0f}",
        **{name: share(counts[part], counts[whole]) for name, (part, whole) in shares.items()},
        "Tokens read, mean (most)": _spread([log.usage.prompt_tokens for log in logs]),
        "Tokens written, mean (most)": _spread([log.usage.output_tokens for log in logs]),
        "Seconds, mean (most)": _spread([log.usage.seconds for log in logs]),
        "Failed runs": str(sum(log.status == "failed" for log in logs)),
    }


def _spread(values: Sequence[float]) -> str:
    return f"{mean(values):,.0f} ({max(values):,.0f})"
