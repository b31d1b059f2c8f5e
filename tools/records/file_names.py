"""What the user's files are called wherever their paths may not stand."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from unicodedata import normalize
from urllib.parse import unquote

from tools.records.source import Source
from utils.text import one_line, shorten


def is_file_url(url: str) -> bool:
    """Whether an address is that of a file on this machine."""
    return url[:5].lower() == "file:"


def file_name(url: str) -> str:
    """The last part of a file's address."""
    return normalize("NFC", one_line(unquote(url.rstrip("/").rpartition("/")[2])))


def listed(urls: Iterable[str], most: int = 3) -> str:
    """Some files in a few words."""
    names = sorted(shorten(file_name(url), 80) for url in urls)
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)


def names_of(urls: Iterable[str]) -> dict[str, str]:
    """A name for each file among these addresses. A second "notes.md" is "notes.md (2)"."""
    names: dict[str, str] = {}
    taken: set[str] = set()
    numbers: defaultdict[str, Iterator[int]] = defaultdict(lambda: count(1))
    for url in filter(is_file_url, dict.fromkeys(urls)):
        name = file_name(url)
        choices = (f"{name} ({n})" if n > 1 else name for n in numbers[name])
        names[url] = next(choice for choice in choices if choice not in taken)
        taken.add(names[url])
    return names


def by_name(sources: Sequence[Source]) -> list[Source]:
    """The sources, each file with its name for a `url`, and for a title if it has no other."""
    names = names_of(source.url for source in sources)

    def named(source: Source) -> Source:
        name = names[source.url]
        title = name if source.title in ("", file_name(source.url)) else source.title
        return source.model_copy(update={"url": name, "title": title})

    return [named(source) if source.url in names else source for source in sources]
