"""Logs that strain a layout: very large, in many scripts, or full of hostile strings."""

import random

from tools.records.claim import Citation, Claim, Conflict, KeyFinding
from tools.records.log import CitationEdge, Finding, ResearchLog, Round, Search
from tools.records.source import Source
from tools.research.citing import reference, run_in, table_row
from utils.text import escape_markdown

STOP = "The quality score 0.81 reached the threshold 0.75 after 3 rounds."
LIMITATION = "All cited sources have one publisher."
WORDS = (
    "statin therapy cohort dementia risk randomized trial cognitive decline older adults "
    "cholesterol outcomes of the in and with follow-up cardiovascular prevention"
).split()  # fmt: skip  # noqa: SIM905
CHINESE = "预写式日志在修改数据文件之前，先把变更写入WAL日志，因此崩溃之后可以恢复。"
HOSTILE = (
    '=HYPERLINK("http://127.0.0.1/","x")',
    "+1+1",
    "-2+3",
    "@SUM(A1)",
    " \t=1+1",
    "#N/A",
    "_x003D_1+1",
    r"$\frac{1}{$ costs $5 and $6",
    "<script>alert(1)</script> --> ]]> &amp;",
    "nul\x00 bell\x07 \x1b[31mred \ufffe\u202eend",
)


def words(count, seed=0):
    return " ".join(random.Random(seed).choices(WORDS, k=count)).capitalize()


def log_of(texts, topic="Do statins change the risk of dementia?", quote=None, cited=None):
    """A finished run in which each text is a query, a source's title and a key finding."""
    log = ResearchLog(id="research_1", topic=topic, timestamp="2026-01-02T03:04:05")
    log.status, log.stop_reason = "complete", STOP
    log.rounds = [Round(plan="Survey", queries=list(texts), quality_score=0.81)]
    findings, sentences = [], []
    for n, text in enumerate(texts, 1):
        log.sources.append(Source(n=n, url=f"https://example.org/{n}", title=text[:300]))
        log.findings.append(Finding(query=text, depth=0, content=text, sources=[n]))
        log.searches.append(Search(query=text, service="SearXNG", hits=7))
    for n, text in enumerate(texts[:cited], 1):
        citation = Citation(source=n, quote=quote or f"{text} (passage {n})", context="Results")
        log.claims.append(Claim(text=text, verdict="supported", citations=[citation]))
        level, theme = ("high", "medium", "low")[(n - 1) % 3], text[:60]
        rating = {"confidence": level, "basis": "one source", "independent_sources": 1}
        log.key_findings.append(KeyFinding(theme=theme, text=text, sources=[n], **rating))
        sentences.append(f"{escape_markdown(text)} [{n}]")
        findings.append(f"- {run_in(theme)} {sentences[-1]} *Confidence: {level} (one source).*")
    log.claims.append(Claim(text="Nobody knows why.", verdict="unconfirmed"))
    log.conflicts = [Conflict(about="Dose", sides=[log.claims[0].citations[0]] * 2)]
    rows = (["On", "One source", "Another"], ["---"] * 3, ["Dose", sentences[0], sentences[-1]])
    parts = {
        "Executive summary": "Nobody knows why. *(not confirmed)*",
        "Key findings": "\n".join(findings),
        "Detailed analysis": f"### Background\n\n{' '.join(sentences)}",
        "Where sources disagree": "\n".join(map(table_row, rows)),
        "Limitations and open questions": f"- {STOP}\n- {LIMITATION}",
        "References": "\n".join(f"- [{s.n}] {reference(s)}" for s in log.sources[:cited]),
    }
    body = "\n\n".join(f"## {heading}\n\n{text}" for heading, text in parts.items())
    log.report = f"# {escape_markdown(topic[:200])}\n\n{body}\n\n---\n\nModel: qwen3\n"
    return log


def hostile():
    log = log_of([*HOSTILE, CHINESE], topic="=预写式日志 $x^$ <b>WAL</b>\x00")
    log.sources[0].url = "javascript:alert(1)"
    log.sources[1].url = "file:///home/notes.md"
    log.sources[2].url = 'https://example.org/a b"><script>'
    return log


def wordy():
    """Findings that are each longer than a slide, in scripts of different widths."""
    texts = [
        words(330),
        CHINESE * 30,
        "W" * 700,
        "Широкомасштабные исследования подтверждают эффективность. " * 22,
        "تشير الدراسات إلى أن العلاج يقلل من خطر الإصابة. " * 25,
        "மருந்துகள் நோயின் அபாயத்தைக் குறைக்கின்றன. " * 20,
    ]
    return log_of([text.strip() for text in texts], topic=CHINESE * 5)


def large(questions=30, sources=100):
    """Three rounds with follow-ups, and papers that cite each other."""
    chance = random.Random(1)
    log = log_of([words(chance.randint(5, 20), n) for n in range(sources)], cited=sources // 4)
    queries = [f"{words(chance.randint(4, 12), -n)} {n}?" for n in range(questions)]
    size = questions // 3
    log.rounds = [Round(plan="", queries=queries[i * size :][:size]) for i in range(3)]
    log.findings = [
        Finding(
            query=query,
            depth=i // size,
            content="Found.",
            parent=chance.choice(queries[: i // size * size]) if i >= size and i % 4 else None,
            sources=chance.sample(range(1, sources + 1), 7),
        )
        for i, query in enumerate(queries)
    ]
    pairs = (chance.sample(log.sources, 2) for _ in range(sources // 3))
    log.citation_edges = [CitationEdge(citing=a.url, cited=b.url) for a, b in pairs]
    log.sources[-1].retracted = True
    return log
