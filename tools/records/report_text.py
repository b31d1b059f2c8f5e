"""A finished report's Markdown, taken apart at its headings and put together again.

Text from pages and the model is escaped in a report, so only code's own lines start with "#".
"""

import re
from dataclasses import dataclass
from itertools import chain, count

from tools.records.frame import Frame, frame_for
from tools.records.log import ResearchLog

_FOOTER = "\n\n---\n\n"


@dataclass
class ReportText:
    """All values are Markdown. `parts` are by their headings, which `frame` names, in order."""

    frame: Frame
    title: str
    parts: dict[str, str]
    footer: str

    @classmethod
    def of(cls, log: ResearchLog) -> "ReportText":
        """The report of a run."""
        body, _, footer = log.report.rstrip("\n").partition(_FOOTER)
        title = body.partition("\n")[0].removeprefix("# ")
        frame = frame_for(str(log.settings.get("language", "en")))
        return cls(frame, title, _under("##", body), footer)

    @property
    def sections(self) -> dict[str, str]:
        """The sections of the detailed analysis, by their headings."""
        return _under("###", self.parts.get(self.frame.analysis, ""))

    @sections.setter
    def sections(self, sections: dict[str, str]) -> None:
        blocks = (f"### {heading}\n\n{text}" for heading, text in sections.items())
        self.parts[self.frame.analysis] = "\n\n".join(blocks)

    @property
    def markdown(self) -> str:
        """The whole report. Parts stand in the frame's order, and empty ones are left out."""
        frame = self.frame
        order = (
            *(frame.summary, frame.findings, frame.comparison, frame.analysis, frame.related),
            *(frame.disagreements, frame.papers, frame.limitations, frame.references),
            frame.methods,
        )
        blocks = [f"## {name}\n\n{self.parts[name]}" for name in order if self.parts.get(name)]
        return "\n\n".join([f"# {self.title}", *blocks]) + f"{_FOOTER}{self.footer}\n"


def _under(mark: str, text: str) -> dict[str, str]:
    pieces = re.split(rf"(?m)^{mark} (.*)$", text)[1:]
    found: dict[str, str] = {}
    for name, body in zip(pieces[::2], pieces[1::2], strict=True):
        names = chain([name], (f"{name} ({n})" for n in count(2)))  # A heading may stand twice.
        found[next(each for each in names if each not in found)] = body.strip("\n")
    return found
