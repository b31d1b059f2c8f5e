"""A copy of a Word draft with a comment on each sentence that needs attention."""

from bisect import bisect_right
from copy import deepcopy
from io import BytesIO
from itertools import accumulate, count
from pathlib import Path
from typing import Any

from docx.oxml.ns import qn
from docx.text.run import Run

from tools.drafts.places import AFTER_SENTENCE, COPY
from tools.drafts.word import WordDraft
from tools.export.files import save
from tools.export.plain import clean_line
from utils.errors import UsageError


def path_for_copy(draft: Path, output: Path | None) -> Path:
    """`output`, or a free name in that folder or the current one. Raises UsageError."""
    if output and not output.is_dir():
        if output.exists():
            what = "the draft itself" if output.samefile(draft) else "a file that exists already"
            raise UsageError(f"--output names {what}: {output}. Choose another name for the copy.")
        return output
    names = (f"{draft.stem}{COPY}{f'-{n}' * (n > 1)}.docx" for n in count(1))
    return next(path for name in names if not (path := (output or Path()) / name).exists())


def save_with_comments(
    draft: WordDraft, comments: dict[tuple[int, int], list[str]], path: Path
) -> None:
    """Write the copy, with these lines at each span. Raises StoreError or UsageError."""
    texts = [text for text, _ in draft.manuscript.stretches]
    whole, starts = "".join(texts), [0, *accumulate(map(len, texts))]
    marked = []
    # From the end, since a run that is cut keeps its first part and so its offset.
    for (start, end), lines in sorted(comments.items(), reverse=True):
        end += len(rest[0]) if (rest := AFTER_SENTENCE.match(whole, end)) else 0
        within = range(bisect_right(starts, start) - 1, bisect_right(starts, end - 1))
        if own := [n for n in within if draft.texts[n] is not None]:
            _cut(draft.texts[own[-1]], end - starts[own[-1]])
            first = _cut(draft.texts[own[0]], max(start - starts[own[0]], 0))
            marked.append((lines, first, draft.texts[own[-1]].getparent() if own[1:] else first))
    for lines, *ends in reversed(marked):
        runs = [Run(run, draft.file) for run in ends]
        draft.file.add_comment(
            runs, "\n".join(map(clean_line, lines)), author="Footnote", initials="FN"
        )
    draft.file.save(content := BytesIO())
    save(path, content.getvalue(), overwrite=False)


def _cut(text: Any, at: int) -> Any:
    """Part a run before this character of its text, and return the new second run."""
    run, words = text.getparent(), text.text or ""
    run.addnext(second := deepcopy(run))
    place = run.index(text)
    for part, kept in ((text, words[:at]), (second[place], words[at:])):
        part.text = kept
        part.set(qn("xml:space"), "preserve")
    del run[place + 1 :]
    del second[int(second.rPr is not None) : place]
    return second
