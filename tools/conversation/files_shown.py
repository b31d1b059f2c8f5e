"""Whoever passes a copy on must know which of their files it shows, and if those are stale."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from tools.export.cleaning import cleaned
from tools.export.formats import Format
from tools.export.styles import Copy
from tools.reading.folders import path_of
from tools.records.file_names import file_name, is_file_url, listed
from tools.records.log import ResearchLog
from tools.records.private_paths import without_paths
from tools.records.report import sources_in, spans_in

_WITH_ALL_THAT_WAS_READ = ("json", "xlsx", "png", "svg")
_NAMED = 200  # A warning must fit into an HTTP header.


def on_own_files(log: ResearchLog, format: Format, copy: Copy) -> Iterator[str]:
    """The warnings for an export that shows the title or the words of a file of the user's."""
    sections = log.tree.sections if log.tree else ()
    cited = set(sources_in(spans_in(b for each in sections for b in each.blocks), log.claims))
    shows_all = format.name in _WITH_ALL_THAT_WAS_READ and not copy.clean
    shown = (source for source in log.sources if shows_all or source.n in cited)
    own = [source.url for source in shown if is_file_url(source.url)]
    changed = []
    for url in own:
        with suppress(OSError, ValueError):  # A timestamp is cut to whole seconds.
            if path_of(url).stat().st_mtime > datetime.fromisoformat(log.timestamp).timestamp() + 1:
                changed.append(url)
    if own := list(dict.fromkeys([*own, *_mentioned(log, format, copy, own)])):
        has_appendix = format.has_styles and format.name != "md" and not copy.clean
        yield (
            f"This copy names your own files, and may quote them: {listed(own, _NAMED)}. Read it "
            f"before you pass it on.{' A clean copy has no appendix of quotes.' * has_appendix}"
        )
    if changed:
        names = listed(changed, _NAMED)
        yield f"Changed since this was written, so it may be out of date: {names}."


def _mentioned(log: ResearchLog, format: Format, copy: Copy, told: list[str]) -> list[str]:
    """The further files whose names stand anywhere in the copy, as under its limitations."""
    added = map(Path, log.settings.get("docs") or ())
    urls = [
        *(source.url for source in log.sources),
        *(failure.target for failure in log.failures),
        *(row.url for row in (log.table.rows if log.table else ())),
        *(path.absolute().as_uri() for path in added if not os.path.isdir(path)),  # noqa: PTH112
    ]
    files = {file_name(url): url for url in urls if is_file_url(url)}
    if not files:
        return []
    shown = cleaned(without_paths(log))[0] if copy.clean else without_paths(log)
    part = shown if format.name == "json" else shown.tree
    text, names = part.model_dump_json() if part else shown.report, set(map(file_name, told))
    return [
        url
        for name, url in files.items()
        if name not in names and _is_in(json.dumps(name, ensure_ascii=False)[1:-1], text)
    ]


def _is_in(name: str, text: str) -> bool:
    return name in text and bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text))
