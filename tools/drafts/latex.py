"""A LaTeX draft: its files joined, and its citations turned into footnotes that hold entries."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from tools.drafts.places import FIRST_NOTE, Place, by_line
from tools.evidence.works import entry_of, work_in
from tools.libraries.bibtex import read_bibtex
from tools.reading.folders import may_reach
from tools.reading.markup import parse_latex
from tools.records.source import Document, SourceInfo
from tools.search.papers.identifiers import ids_of
from utils.encoding import as_text

_GROUP = r"\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}"
_OPTIONS = r"(?:\s*\[[^]]*\]){0,2}\s*"
_CITE = re.compile(
    rf"\\(?!nocite|citestyle|setcite)([a-zA-Z]*[cC]ite(?:s\b|[a-zA-Z]*))\*?((?:{_OPTIONS}\{{[^{{}}]*\}})+)"
)
_INPUT = re.compile(r"\\(?:input|include|subfile)\b\s*(?:\{([^{}]+)\}|([\w./-]+))")
_COMMENT = re.compile(r"(\\(?:url|href)\{[^{}]*\}|\\.)|%.*")
_UNSEEN = re.compile(r"(?s)\\begin\{comment\}.*?\\end\{comment\}|\\iffalse\b.*?\\(?:fi|else)\b")
_LIST = re.compile(r"(?s)\\begin\{thebibliography\}.*?\\end\{thebibliography\}")
# Letters and digits pass through pandoc untouched.
MARK = re.compile(r" ?FNMARK(\d+)X")
_INFO = SourceInfo(url="", title="")


class LatexDraft:
    """In `document`, each `MARK` has the number of one of the `entries`, from `FIRST_NOTE`."""

    def __init__(self, text: str, path: Path) -> None:
        self.warnings: list[str] = []
        self.broken: dict[Path, str] = {}
        self.entries: list[str] = []
        self._draft, self._folder, self._open = path, path.parent, {path.resolve()}
        self.stretches = list(self._lines(text, None))
        text = "".join(line for line, _ in self.stretches)

        self._works = self._bibliography(text, path)
        text = _CITE.sub(self._cite, _LIST.sub("", text))
        text = re.sub(rf"\\href\{{([^{{}}]*)\}}{_GROUP}", r"\2\\footnote{\\url{\1}}", text)
        text = re.sub(rf"\\footnote{_OPTIONS}{_GROUP}", self._footnote, text)
        self.document: Document = parse_latex(text, _INFO)

    def _lines(self, text: str, file: str | None) -> Iterator[tuple[str, Place]]:
        """A comment leaves its sign, which tells TeX that the line's end is no break."""
        text = _COMMENT.sub(lambda match: match[1] or "%", text)
        for line, place in by_line(_UNSEEN.sub(lambda m: "%\n" * m[0].count("\n"), text), file):
            while named := _INPUT.search(line):
                yield line[: named.start()], place
                name, line = (named[1] or named[2]).strip(), line[named.end() :]
                path = self._folder / f"{name.removesuffix('.tex')}.tex"
                if path.resolve() not in self._open:
                    self._open.add(path.resolve())
                    yield from self._lines(
                        self._read(path).rstrip("\r\n"), f"{name.removesuffix('.tex')}.tex"
                    )
            yield line, place

    def _read(self, path: Path) -> str:
        """Only ever a .tex, .bib or .bbl file, as the draft may be a stranger's."""
        try:
            if may_reach(self._draft, path) and path.is_file():
                return as_text(path.read_bytes())
            reason = "there is no such file"
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or "it is not text"
        name = str(path).removeprefix(f"{self._folder}{os.sep}")
        self.warnings.append(f"The draft needs {name}, which was left out: {reason}.")
        return ""

    def _bibliography(self, text: str, path: Path) -> dict[str, str]:
        works: dict[str, str] = {}
        named = re.findall(rf"\\(?:bibliography|addbibresource){_OPTIONS}\{{([^{{}}]+)\}}", text)
        for name in filter(None, map(str.strip, ",".join(named).split(","))):
            file = self._folder / f"{name.removesuffix('.bib')}.bib"
            if not file.exists() and path.with_suffix(".bbl").exists():  # As arXiv has it.
                text += self._read(path.with_suffix(".bbl"))
            else:
                works |= self._bib(file)
        listed = "".join(_LIST.findall(text)).replace(r"\end{thebibliography}", "")
        _, *pieces = re.split(rf"\\bibitem{_OPTIONS}\{{([^{{}}]+)\}}", listed)
        return works | dict(zip(pieces[::2], _printed(pieces[1::2]), strict=True))

    def _bib(self, file: Path) -> dict[str, str]:
        works = {}
        for entry in read_bibtex(self._read(file)):
            if isinstance(entry, tuple):
                place = file.parent.resolve() / file.name / entry[0].replace("/", "-")
                self.broken[place] = f"{file.name}, {entry[0]}, was left out. {entry[1]}"
                continue
            info, bodies = entry.over(_INFO), entry.details.get("organisations", ())
            names = [name if name in bodies else name.split()[-1] for name in info.authors]
            address = next((paper.url for paper in ids_of(info).values()), entry.url)
            works[entry.key] = entry_of(names, info.year, info.title, address)
        return works

    def _cite(self, match: re.Match[str]) -> str:
        command, groups = match[1].lower(), re.findall(r"\{([^{}]*)\}", match[2])
        keys = [key.strip() for key in ",".join(groups).split(",") if key.strip()]
        entries = [self._works.get(key, f"\\{key}") for key in keys]
        told = ""
        if entries and command in ("citet", "textcite", "citeauthor", "citealt", "citeasnoun"):
            work = work_in(entries[0])
            first, *others = re.findall(r"[^\W\d]{2}[^,]*", work.authors) or ["Anon"]
            told = re.sub(r"[^\w '’-]", "", first) + " et al." * bool(others)
            told += f" ({work.year})" * bool(work.year)
        return told + "".join(map(self._mark, entries))

    def _footnote(self, match: re.Match[str]) -> str:
        marks = "".join(mark[0] for mark in MARK.finditer(match[1]))
        address = re.fullmatch(r"\\url\{([^{}]*)\}", match[1])
        return marks or self._mark(
            address[1].replace("\\", "") if address else _printed([match[1]])[0]
        )

    def _mark(self, entry: str) -> str:
        self.entries.append(entry)
        return f"FNMARK{FIRST_NOTE + len(self.entries) - 1}X"


def _printed(entries: list[str]) -> list[str]:
    """Entries as they would be printed."""
    text = "FNNEXTX ".join(" ".join(entry.replace("%\n", "").split()) for entry in entries)
    text = re.sub(r"\\newblock\b|\\href(?=\{)", " ", text).replace("\\doi{", "doi:{")
    return parse_latex(text, _INFO).text.split("FNNEXTX") if entries else []
