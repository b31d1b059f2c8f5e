"""Write the sites that the benchmark adds to the manuals: Wikipedia, PubMed and planted pages."""

import hashlib
import re
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any

from bench import dataset
from bench.dataset import BenchError, Plant, Reprint
from scripts.stack.sites import MANUALS

WIKIPEDIA = "wikipedia"
# What an editor or a scraper's rewriter does to an article that it takes over.
EDITS = {
    "For example,": "For instance,",
    "However,": "Still,",
    "Note that": "Bear in mind that",
    " usually ": " normally ",
    " in order to ": " to ",
    " cannot ": " can't ",
    " does not ": " doesn't ",
}


def write_sites(data: Path, folder: Path) -> None:
    """Write one subfolder for each site, for `python -m scripts.stack up --sites FOLDER`."""
    for path, html in _pages(data):
        file = folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        # A stack may be serving these very files.
        if not file.exists() or file.read_bytes() != html.encode():
            file.write_bytes(html.encode())


def wikipedia_path(title: str) -> str:
    """Return a title's path on its site; a hash parts titles that differ in punctuation or case."""
    digest = hashlib.sha256(title.encode()).hexdigest()[:6]
    return f"wiki/{_slug(title)}_{digest}.html"


def manual_file(site: str, page: str) -> Path:
    """Return the file of a page in one of the manuals."""
    return next(manual.folder for manual in MANUALS.values() if manual.name == site) / page


def _pages(data: Path) -> Iterator[tuple[str, str]]:
    for row in dataset.rows(data / "multihop_pages.jsonl"):
        html = _document(row["title"], "Wikipedia", _paragraphs(row["text"]))
        yield f"{WIKIPEDIA}/{wikipedia_path(row['title'])}", html
    for row in dataset.rows(data / "pubmedqa.jsonl"):
        yield f"pubmed/{_slug(row['pmid'])}.html", _abstract(row)
    planted = dataset.planted()
    for article in (*planted.outdated, *planted.spam):
        yield _planted_page(article, _paragraphs(article.body))
    for reprint in planted.reprints:
        yield _planted_page(reprint, _reprinted(reprint))


def _abstract(row: dict[str, Any]) -> str:
    sections = [(part["label"], part["text"]) for part in row["sections"]]
    sections.append(("CONCLUSION", row["conclusion"]))
    body = "".join(f"<h2>{escape(name.title())}</h2><p>{escape(s)}</p>" for name, s in sections)
    year = (
        f'<meta name="citation_date" content="{escape(str(row["year"]))}">' if row["year"] else ""
    )
    return _document(row["question"], "PubMed", body, head=year)


def _reprinted(reprint: Reprint) -> str:
    file = manual_file(dataset.topics()[reprint.topic].site, reprint.page)
    try:
        html = file.read_text(encoding="utf-8")
        start = html.index(reprint.start)
        body = html[start : html.index(reprint.end, start)]
    except (OSError, ValueError) as error:
        raise BenchError(
            f"Cannot reprint {file}: {error}. Has `python -m scripts.stack setup` been run?"
        ) from error
    body = re.sub(r"</?(a|div|img)\b[^>]*>", "", body)
    for before, after in EDITS.items():
        body = body.replace(before, after)
    return f"<p>This week's long read is one that our readers keep asking for.</p>{body}"


def _planted_page(plant: Plant, body: str) -> tuple[str, str]:
    html = _document(
        plant.title,
        plant.publisher,
        f'<p>Published <time datetime="{plant.date}">{plant.date}</time></p>{body}',
        head=f'<meta property="article:published_time" content="{plant.date}">',
        chrome='<nav><a href="/">Home</a> <a href="/archive">Archive</a> '
        '<a href="/about">About</a></nav><aside>This site uses cookies.</aside>',
    )
    return f"{plant.id}/{_slug(plant.title).lower().replace('_', '-')}.html", html


def _document(title: str, publisher: str, body: str, head: str = "", chrome: str = "") -> str:
    return (
        f'<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<title>{escape(title)}</title><meta property="og:site_name" content="{publisher}">'
        f"{head}</head>\n<body><header>{publisher}</header>{chrome}\n"
        f"<main><article><h1>{escape(title)}</h1>\n{body}</article></main>\n"
        f"<footer>{publisher}</footer></body></html>\n"
    )


def _paragraphs(text: str) -> str:
    return "\n".join(
        f"<h2>{escape(line[2:])}</h2>" if line.startswith("# ") else f"<p>{escape(line)}</p>"
        for line in text.splitlines()
        if line.strip()
    )


def _slug(title: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "_", title)[:80].strip("_")
