"""Bring a draft of any format to one form: Markdown, beside the places of the file's own text."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from tools.drafts.places import FIRST_NOTE, Manuscript, Place, by_line
from tools.reading.formats import SNIFFED_BYTES, ZIP, by_content, by_name, is_document, is_pdf
from tools.reading.limits import Limits
from tools.reading.omissions import omissions
from tools.reading.pdf_paragraphs import SENTENCE_END
from tools.reading.reader import Reader
from tools.records.source import Block, Document
from utils.control import Control
from utils.encoding import as_text
from utils.errors import ReadError, UsageError
from utils.text import escape_inline, escape_markdown, printable

if TYPE_CHECKING:
    from tools.drafts.word import WordDraft

MOST_BYTES = 2_000_000


def load(path: Path, reader: Reader, control: Control) -> "Manuscript | WordDraft":
    """Read a draft. Raises UsageError or Cancelled."""
    try:
        return _load(path, reader, control)
    except FileNotFoundError:
        reason = "there is no such file"
    except OSError as error:
        reason = (error.strerror or str(error)).lower()
    except (ValueError, ReadError) as error:
        reason = f"{str(error)[:1].lower()}{str(error)[1:].rstrip('.')}"
    raise UsageError(f"Cannot check {path}: {reason}.")


def text_of(raw: bytes) -> str:
    """The text of a draft that is a text file. Raises ValueError."""
    if len(raw) > MOST_BYTES:
        raise ValueError(f"it is larger than {MOST_BYTES / 1e6:g} MB. Check it in parts")
    text = as_text(raw)
    visible = printable(text)
    if len(text) - len(visible) > 3 + len(text) // 10:
        raise ValueError("it holds binary data, not text")
    if not visible.strip():
        raise ValueError("it is empty")
    return text


def _load(path: Path, reader: Reader, control: Control) -> "Manuscript | WordDraft":
    if path.is_dir():
        raise ValueError("it is a folder. Name a Word, PDF, LaTeX or Markdown file")
    with path.open("rb") as file:
        raw = file.read(Limits().local_document_bytes + 1)
    found = by_content(raw) or by_name(path.name)
    kind = found.name if found else ""
    if kind == "Word" and raw.startswith(ZIP):
        from tools.drafts.word import WordDraft

        return WordDraft(raw)
    if is_pdf(raw):
        document = reader.read_file(path.absolute(), control, whole=True)
        pages = [(f"{block.text}\n", Place(page=block.page)) for block in document.blocks]
        return Manuscript("\n\n".join(_markdown(document)), pages, omissions(document))
    if is_document(raw[:SNIFFED_BYTES]) and kind != "picture":
        raise ValueError("it is not text, PDF or .docx, or it has a password. Save it as .docx")
    text = text_of(raw)
    if kind != "LaTeX":
        return Manuscript(text, by_line(text))
    from tools.drafts.latex import MARK, LatexDraft

    draft = LatexDraft(text, path)
    notes = (f"[^{n}]: {escape_inline(entry)}" for n, entry in enumerate(draft.entries, FIRST_NOTE))
    markdown = MARK.sub(r"[^\1]", "\n\n".join([*_markdown(draft.document), "---", *notes]))
    return Manuscript(markdown, draft.stretches, draft.warnings, draft.broken)


def _markdown(document: Document) -> Iterator[str]:
    blocks: list[Block] = []
    for block in document.blocks:  # A PDF's reader may part a sentence where lines lie far apart.
        last = blocks[-1] if blocks and blocks[-1].headings == block.headings else Block("", "code")
        runs_on = (
            block.page and block.text[:1].islower() and not SENTENCE_END.search(last.text[-20:])
        )
        if runs_on and {last.kind, block.kind} <= {"paragraph", "list"} and "://" not in last.text:
            block = replace(blocks.pop(), text=f"{last.text} {block.text}")
        blocks.append(block)
    above: tuple[str, ...] = ()
    for block in blocks:
        for level, heading in enumerate(block.headings, 1):
            if block.headings[:level] != above[:level]:
                yield f"{'#' * min(level, 6)} {escape_inline(heading)}"
        above, lines = block.headings, block.text.split("\n")
        if block.kind == "table" and lines[1:]:
            rows = [list(map(escape_inline, line.split("\t"))) for line in lines]
            rows[0] += [""] * (max(map(len, rows)) - len(rows[0]))
            rows.insert(1, ["-"] * len(rows[0]))
            yield "\n".join(f"| {' | '.join(row)} |" for row in rows)
        elif block.kind != "code":
            yield from (escape_markdown(re.sub(r"^[•◦▪■●○‣∙·–-] ?(?!\d)", "", x)) for x in lines)
