"""The sites of the closed web: folders of HTML pages."""

from dataclasses import dataclass
from pathlib import Path

from scripts.stack.layout import StackError

DOCS = Path("/usr/share/doc")
MAX_SITES = 250


@dataclass(frozen=True)
class Site:
    """A folder that is served as one host."""

    name: str
    folder: Path

    def pages(self) -> list[Path]:
        """Return every HTML page of the site, in a steady order."""
        return sorted(path for path in self.folder.rglob("*.html") if path.is_file())


# By the Debian package that holds each.
MANUALS = {
    "python3.11-doc": Site("python", DOCS / "python3.11/html"),
    "postgresql-doc-15": Site("postgresql", DOCS / "postgresql-doc-15/html"),
    "sqlite3-doc": Site("sqlite", DOCS / "sqlite3"),
    "git-doc": Site("git", DOCS / "git-doc"),
    "apache2-doc": Site("apache", DOCS / "apache2-doc/manual/en"),
}


def by_address(extra: Path | None) -> dict[str, Site]:
    """Give the manuals, then each subfolder of `extra`, an address from 127.0.0.2 up."""
    sites = list(MANUALS.values())
    if extra is not None:
        if not extra.is_dir():
            raise StackError(f"{extra} is not a folder of sites.")
        sites += [Site(p.name, p.resolve()) for p in sorted(extra.iterdir()) if p.is_dir()]
    if len(sites) > MAX_SITES:
        raise StackError(f"{extra} holds too many sites: the stack has room for {MAX_SITES}.")
    return {f"127.0.0.{number}": site for number, site in enumerate(sites, start=2)}
