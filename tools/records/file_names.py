"""What the user's files are called wherever their paths may not stand."""

from collections.abc import Iterable, Sequence
from itertools import count
from unicodedata import normalize
from urllib.parse import unquote

from tools.records.source import Source
from utils.text import one_line


def is_file_url(url: str) -> bool:
    """Whether an address is that of a file on this machine."""
    return url[:5].lower() == "file:"


def file_name(url: str) -> str:
    """The last part of a file's address."""
    return normalize("NFC", one_line(unquote(url.rstrip("/").rpartition("/")[2])))


def names_of(urls: Iterable[str]) -> dict[str, str]:
    """A name for each file among these addresses. A second "notes.md" is "notes.md (2)"."""
    names: dict[str, str] = {}
    for url in filter(is_file_url, dict.fromkeys(urls)):
        name, taken = file_name(url), set(names.values())
        choices = (f"{name} ({n})" if n > 1 else name for n in count(1))
        names[url] = next(choice for choice in choices if choice not in taken)
    return names


def by_name(sources: Sequence[Source]) -> list[Source]:
    """The sources, each file with its name for a `url`, and for a title if it has no other."""
    names = names_of(source.url for source in sources)

    def named(source: Source) -> Source:
        name = names[source.url]
        title = name if source.title in ("", file_name(source.url)) else source.title
        return source.model_copy(update={"url": name, "title": title})

    return [named(source) if source.url in names else source for source in sources]
