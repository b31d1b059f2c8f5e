"""Logs that strain a layout: very large, very wordy, or full of formulas."""

import random

from tests.export.reports import (
    ARABIC,
    CHINESE,
    HOSTILE,
    Writer,
    items,
    label,
    line,
    on,
    paragraph,
    table,
)
from tools.records.claim import Conflict, KeyFinding
from tools.records.log import CitationEdge, Finding, Round, Search
from tools.records.report import Link, Rating, Text

VOCABULARY = (
    "statin therapy cohort dementia risk randomized trial cognitive decline older adults "
    "cholesterol outcomes of the in and with follow-up cardiovascular prevention"
)
FORMULAS = ['=HYPERLINK("http://127.0.0.1/","x")', "+1+1", "-2+3", "@SUM(A1)", " \t=1+1", "＝1+1"]
LONG = [
    " ".join(f"Sentence {n} of a very long finding goes on." for n in range(50)),
    CHINESE * 30,
    "W" * 700,
    "Широкомасштабные исследования подтверждают эффективность. " * 22 + "Да.",
    f"{ARABIC} " * 20 + ARABIC,
    "மருந்துகள் நோயின் அபாயத்தைக் குறைக்கின்றன. " * 20 + "ஆம்.",
]


def words(count, seed=0):
    return " ".join(random.Random(seed).choices(VOCABULARY.split(), k=count)).capitalize()


def log_of(texts, topic="Do statins change the risk of dementia?", cited=None, limits=()):
    """A finished run in which each text is a query, a source's title and a key finding."""
    w = Writer()
    sources = [w.source(f"https://example.org/{n}", t[:300]) for n, t in enumerate(texts, 1)]
    said = [(t, on(s, f"{t} (in the source)")) for t, s in zip(texts, sources, strict=True)][:cited]
    findings, lines = [], []
    for n, (text, support) in enumerate(said, 1):
        level, theme = ("high", "medium", "low")[(n - 1) % 3], text[:60]
        rating = {"confidence": level, "basis": "one source", "independent_sources": 1}
        findings.append(KeyFinding(theme=theme, text=text, sources=[n], **rating))
        lines.append(
            line(label(theme), w.say(text, support), Rating(confidence=level, basis="one"))
        )
    sides = [w.say(*said[0]), w.say(*said[-1])]
    sections = [
        w.part("summary", paragraph(w.say("Nobody knows why.", verdict="unconfirmed"))),
        w.part("findings", items(*lines)),
        w.part("disagreements", table(["On", "One source", "Another"], ["Dose", *sides])),
    ]
    log = w.log(topic, sections, findings, limits)
    log.conflicts = [Conflict(about="Dose", sides=[c.citations[0] for c in log.claims[-3:-1]])]
    log.rounds = [Round(plan="Survey", queries=list(texts), quality_score=0.81)]
    for n, text in enumerate(texts, 1):
        log.findings.append(Finding(query=text, depth=0, content=text, sources=[n]))
        log.searches.append(Search(query=text, service="SearXNG", hits=7))
    return log


def formulas():
    log = log_of([*FORMULAS, "#N/A", "_x003D_1+1", r"$\frac{1}{$ or $5", *HOSTILE], "=1+1 $x^$")
    log.sources[0].url = "javascript:alert(1)"
    log.sources[1].url = "file:///home/keeper/notes.md"
    log.sources[2].url = "https://example.org/" + "x" * 3000
    return log


def wordy():
    """Findings that are each longer than a slide, in scripts of different widths."""
    return log_of(LONG, topic=CHINESE * 6)


def large():
    """30 questions in three rounds, and 100 papers of which some cite others."""
    chance = random.Random(1)
    log = log_of([words(chance.randint(5, 20), n) for n in range(100)], cited=25)
    queries = [f"{words(chance.randint(4, 12), -n)} {n}?" for n in range(30)]
    log.rounds = [Round(plan="", queries=queries[i : i + 10]) for i in (0, 10, 20)]
    log.findings = [
        Finding(
            query=query,
            depth=i // 10,
            content="Found.",
            parent=chance.choice(queries[:i]) if i % 4 else None,
            sources=chance.sample(range(1, 101), 7),
        )
        for i, query in enumerate(queries)
    ]
    pairs = (chance.sample(log.sources, 2) for _ in range(33))
    log.citation_edges = [CitationEdge(citing=a.url, cited=b.url) for a, b in pairs]
    log.sources[-1].retracted = True
    return log


def long_links():
    """Limitations that fill several slides, each with an address that is longer than a line."""
    links = (Link(url=f"https://example.org/{n}/{'long-name-' * 9}") for n in range(12))
    limits = [(Text(text="Not used ("), link, Text(text="): Gone.")) for link in links]
    return log_of(["Statins lower cholesterol."], limits=limits)
