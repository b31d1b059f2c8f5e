"""Whoever passes a copy on must know which of their files it shows, and if those are stale."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from tools.evidence.own_work import is_own
from tools.export.formats import Format
from tools.export.styles import Copy
from tools.reading.folders import path_of
from tools.records.file_names import is_file_url, listed
from tools.records.log import ResearchLog
from tools.records.report import sources_in, spans_in

_WITH_ALL_THAT_WAS_READ = ("json", "xlsx", "png", "svg")
_NAMED = 20


def on_own_files(log: ResearchLog, format: Format, copy: Copy) -> Iterator[str]:
    """The warnings for an export that shows the title or the words of a file of the user's."""
    sections = log.tree.sections if log.tree else ()
    cited = set(sources_in(spans_in(b for each in sections for b in each.blocks), log.claims))
    shows_all = format.name in _WITH_ALL_THAT_WAS_READ and not copy.clean
    sources = (source for source in log.sources if shows_all or source.n in cited)
    own = [source.url for source in sources if is_file_url(source.url) and is_own(source)]
    changed = []
    for url in own:
        with suppress(OSError, ValueError):  # A timestamp is cut to whole seconds.
            if path_of(url).stat().st_mtime > datetime.fromisoformat(log.timestamp).timestamp() + 1:
                changed.append(url)
    if own:
        has_appendix = format.has_styles and format.name != "md" and not copy.clean
        yield (
            f"This copy names your own files, and may quote them: {listed(own, _NAMED)}. Read it "
            f"before you pass it on.{' A clean copy has no appendix of quotes.' * has_appendix}"
        )
    if changed:
        names = listed(changed, _NAMED)
        yield f"Changed since this was written, so it may be out of date: {names}."
