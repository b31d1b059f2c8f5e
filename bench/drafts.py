"""Check Word drafts with planted errors: `python -m bench.drafts --data DIR`."""

import argparse
import tempfile
import tomllib
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import docx

from bench import dataset, open_web
from bench.papers import FILE
from bench.tables import table
from scripts.stack import scholar
from scripts.stack.scholar_papers import Paper, read_pubmedqa
from tools.drafts.check import check_draft
from tools.parts import Parts
from tools.records.events import EventStream
from utils.config import Config
from utils.control import Control

DRAFTS = Path(__file__).with_name("data") / "drafts.toml"
HEADER = ["Draft", "Errors flagged", "False alarms", "Sources found", "Searched needlessly"]


def write(path: Path, text: str, cited: Sequence[Paper], with_doi: Sequence[str]) -> list[str]:
    """Save a draft with an APA reference list, and return its labelled sentences."""
    file, labelled = docx.Document(), []
    for block in text.strip().split("\n\n"):
        lines = block.split("\n")
        if lines[0].startswith("#"):
            file.add_heading(lines.pop(0)[2:])
        file.add_paragraph(" ".join(line[2:] for line in lines))
        labelled += lines
    file.add_heading("References")
    for paper in cited:
        names = ", ".join(f"{name.split(' ', 1)[1]}, {name[0]}." for name in paper.authors)
        doi = f" https://doi.org/{paper.doi}" * (paper.pmid in with_doi)
        file.add_paragraph(f"{names} ({paper.year}). {paper.title}. {paper.venue}, 1, 1–9.{doi}")
    file.save(str(path))
    return labelled


def main() -> None:
    """Print each sentence that went wrong, and then the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="folder of the public data")
    parser.add_argument("--drafts", type=Path, default=DRAFTS, help="labelled drafts")
    options = parser.parse_args()
    drafts = tomllib.loads(options.drafts.read_text("utf-8"))
    authors = {pmid: tuple(by) for d in drafts.values() for pmid, by in d["authors"].items()}
    papers = {
        paper.pmid: replace(paper, authors=authors.get(paper.pmid or "", paper.authors))
        for paper in read_pubmedqa(options.data / FILE)
    }
    rows = []
    with (
        scholar.serve(papers.values()) as services,
        open_web.serve(open_web.Web(dataset.web_pages(options.data), 0)) as web,
        tempfile.TemporaryDirectory() as folder,
    ):
        search = services.settings() | {"searxng_url": web.url, "allow_private_hosts": True}
        search["providers"] = [*scholar.SERVICES, "searxng"]
        config = Config.model_validate({"search": search, "home": folder})
        with closing(Parts(config, EventStream())) as parts:
            for name, draft in drafts.items():
                path, cited = Path(folder, f"{name}.docx"), [papers[n] for n in draft["authors"]]
                labelled = write(path, draft["text"], cited, draft["with_doi"])
                claims = check_draft(parts, path, Control(), True, Path(folder)).claims
                counts: dict[str, list[bool]] = {label: [] for label in "!+?-"}
                for line, claim in zip(labelled, claims, strict=True):
                    is_found = any(each.verdict == "supported" for each in claim.found)
                    hit = {"?": is_found, "-": bool(claim.query)}.get(
                        line[0], claim.needs_attention
                    )
                    counts[line[0]].append(hit)
                    if hit != (line[0] in "!?"):
                        print(f"{line}\n    {claim.verdict}: {claim.reason}", flush=True)
                rows.append([name, *(f"{sum(each)} of {len(each)}" for each in counts.values())])
    print(table(HEADER, rows))


if __name__ == "__main__":
    main()
