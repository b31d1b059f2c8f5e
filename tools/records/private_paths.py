"""Take the user's paths out of whatever is made to be passed on: reports, exports, MCP results.

Only paths that are known to be the user's go. A manual's "/etc/fstab" is the subject, and stays.
"""

# ruff: noqa: PTH111, PTH113 - Path's own raise on text that is no path.

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import Any, TypeVar, cast
from urllib.parse import quote, unquote

from pydantic import BaseModel

from tools.records.file_names import by_name, file_name, is_file_url, names_of
from tools.records.log import ResearchLog
from tools.records.markdown import Markdown
from utils.text import one_line
from utils.words import keywords

T = TypeVar("T")

FOLDER = "(a local folder)"
_SLASH = r"[/\\]"
_LETTER = r"""[^\s"“”‘’<>`|，。；！？、（）]"""
_REST = rf"(?:{_LETTER}*(?![.,;:!?')\]]){_LETTER})?"  # Up to the punctuation after a path.
_EDGE = r"(?<![A-Za-z0-9_./\\~-])"  # So that a web address keeps its own path.
_START = rf"(?:file:/*|~|\.\.?|[A-Za-z]:)?{_SLASH}"
_PATH = re.compile(rf"{_EDGE}{_START}(?!{_SLASH}){_LETTER}{_REST}")
_PERSONAL = re.compile(r"(?:~|/(?:home|Users|root|media|mnt|Volumes))/.|[A-Za-z]:.Users.")
# These are the same on everybody's machine.
_SYSTEM = re.compile(
    r"/(?:s?bin|boot|dev|etc|lib\d*|opt|proc|run(?!/media)|sys|usr|var(?!/folders|/tmp)"
    r"|Applications|Library|System)(?:/|$)|/tmp$|~/(?:\.|Library\b)"
)
_DOCUMENT = re.compile(r"(?i)\.(?:pdf|docx?|x?html?|md|markdown|te?xt)$")


class PrivatePaths:
    """The paths of some files and folders, in each way that they may be written."""

    def __init__(
        self, urls: Iterable[str], roots: Sequence[str], typed: str, public: str = ""
    ) -> None:
        """`roots` are what the user added, and `typed` their and Footnote's own words.

        A typed path that `public` text has too is no secret.
        """
        self._done: dict[str, str] = {}
        self._names = names_of(urls)
        files = {_path_of(url): name for url, name in self._names.items()}
        folders = {file.rpartition("/")[0] for file in files} - {""}
        roots = [root for root in roots if root.strip("/")]
        known = folders | set(map(one_line, roots))
        said = {path for path in paths_in(typed) if path not in public}
        said.update(*(_parts_in(typed, path) for path in known))
        self._folders = {folder.rpartition("/")[2] for folder in folders}
        self._whole = {root: self._end_of(root) for root in roots} | self._names
        self._names |= {path: name for path, name in files.items() if not _SYSTEM.match(path)}
        self._paths = {*(path for path in known if not _SYSTEM.match(path)), *said}
        self._paths |= {quote(path, errors="replace") for path in self._paths}
        # Queries are made of a question's keywords, which cut a path at its start and its spaces.
        cut = (keywords(path, n) for path in said for n in range(1, 13))
        self._paths |= {words for words in cut if re.match(r"\S+/|[A-Z] \w", words)}
        self._pattern = re.compile(
            rf"{_EDGE}(?:(?=file:|/)(?P<file>{_any(self._names)})(?![\w/])"
            rf"|(?:{_START})?(?:{_either_slash(_any(self._paths))})(?:{_SLASH}{_REST}|(?![A-Za-z0-9_-]))"
            rf"|(?P<cut>[\w~./]{_LETTER}{{3,200}})…)",
            re.IGNORECASE,
        )

    def hidden(self, value: T) -> T:
        """A copy of a text, or of any record, with each path as a file's name or as FOLDER."""
        return cast(T, self._hidden(value)) if self._paths or self._whole else value

    def _hidden(self, value: Any) -> Any:
        match value:
            case str():
                if value not in self._done:
                    self._done[value] = self._whole.get(value) or self._pattern.sub(
                        self._instead, value
                    )
                return self._done[value]
            case BaseModel():
                changed = {name: new for name, old in value if (new := self._hidden(old)) != old}
                return value.model_copy(update=changed)
            case dict():
                return {self._hidden(key): self._hidden(each) for key, each in value.items()}
            case list() | tuple():
                return type(value)(map(self._hidden, value))
        return value

    def _instead(self, found: re.Match[str]) -> str:
        if cut := found["cut"]:  # A long line was shortened in the middle of a path.
            is_ours = re.search(_SLASH, cut) and any(p.startswith(cut) for p in self._paths)
            return "…" if is_ours else found[0]
        return self._names.get(found["file"]) or self._end_of(found[0])

    def _end_of(self, path: str) -> str:
        name = file_name(path.replace("\\", "/"))
        is_file = _DOCUMENT.search(name) or os.path.isfile(_expanded(path))
        return name if is_file and name not in self._folders else FOLDER


def without_paths(log: ResearchLog) -> ResearchLog:
    """A log as others may see it. Its report is drawn anew if that had anything to hide."""
    revision, settings = log.revision, log.settings
    typed = [
        log.topic,
        revision.request if revision else "",
        *(direction.text for direction in log.directions),
        *(each.answer or "" for each in log.clarifications),
        *((log.brief.question, *log.brief.wishes) if log.brief else ()),
        *(
            query.text
            for record in log.rounds
            for query in record.questions
            if query.kind == "user"
        ),
        # There may be thousands of files, and their addresses are among the urls.
        *(failure.target for failure in log.failures if not is_file_url(failure.target)),
        *dict.fromkeys(failure.reason for failure in log.failures),
        *(str(settings.get(name)) for name in ("model", "planning_model")),
        log.stop_reason,
    ]
    urls = [*(source.url for source in log.sources), *(f.target for f in log.failures)]
    on_the_web = {source.n for source in log.sources if source.origin == "public"}
    quotes = (c.quote for claim in log.claims for c in claim.citations if c.source in on_the_web)
    roots = list(map(str, settings.get("docs") or ()))
    paths = PrivatePaths(urls, roots, "\n".join(typed), "\n".join(quotes))
    brief = log.brief and log.brief.but(private=())
    # What else the user has researched is nobody's business either.
    recalled = log.recalled and log.recalled.model_copy(update={"runs": []})
    changes: dict[str, Any] = {
        "sources": by_name(log.sources),
        "brief": brief,
        "recalled": recalled,
    }
    if "libraries" in settings:  # A library may be named after a client, as a folder may.
        changes["settings"] = settings | {"libraries": ["(a library)"] * len(settings["libraries"])}
    shown = paths.hidden(log.model_copy(update=changes))
    if shown.tree and shown != log:
        shown.report = Markdown(shown.claims, shown.sources, shown.tree.language).report(shown.tree)
    return shown


def paths_in(text: str) -> Iterator[str]:
    """The paths in a text that lie among somebody's own files, or are on this machine."""
    for found in _PATH.finditer(text):
        line = text[found.start() :].partition("\n")[0][:400]
        # A path may have spaces. The disk knows, or else a slash in the next word tells.
        ends = (line[: gap.start()] for gap in re.finditer(r"\W|$", line))
        has_parent = _exists(found[0].replace("\\", "/").rpartition("/")[0])
        there = [end for end in ends if has_parent and len(end) > len(found[0]) and _exists(end)]
        spaced = re.match(rf"{_LETTER}+?(?: (?!{_START})\w+{_SLASH}{_REST})+", line)
        path = there[-1] if there else spaced[0] if spaced else found[0]
        names = re.split(_SLASH, path)
        is_here = len(names) > 2 and _exists("/".join(names[:3]))
        if (_PERSONAL.match(path) or is_here) and not _SYSTEM.match(path):
            yield path.rstrip("/\\")
    yield from re.findall(rf"(?i)\bfile:/{_LETTER}{_REST}", text)


def _parts_in(text: str, path: str) -> Iterator[str]:
    """The stretches of a path that a text has, such as "clients/heron" or "./heron"."""
    names, plain = re.split(_SLASH, path.strip("/\\")), text.replace("\\", "/")
    for start, end in combinations(range(len(names) + 1), 2):
        part = "/".join(names[start:end])
        if part and part in plain:
            opening = rf"(?:{_START})?" if "/" in part else rf"(?:~|\.\.?){_SLASH}"
            written = _either_slash(re.escape(part))
            yield from re.findall(rf"{_EDGE}{opening}{written}(?![A-Za-z0-9_-])", text)


def _exists(path: str) -> bool:
    return os.path.lexists(_expanded(path))


def _expanded(path: str) -> str:
    return os.path.expanduser("~") + path[1:] if path.startswith("~") else path


def _path_of(url: str) -> str:
    return one_line(unquote(re.sub("^//(/(?=[A-Za-z]:))?", "", url[len("file:") :])))


def _either_slash(escaped: str) -> str:
    """Windows takes both."""
    return re.sub(r"/|\\\\", lambda _: _SLASH, escaped)


def _any(texts: Iterable[str]) -> str:
    """A pattern for the longest of these that fits."""
    return "|".join(map(re.escape, sorted(texts, key=len, reverse=True))) or "(?!)"
