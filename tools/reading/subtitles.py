"""SubRip and WebVTT subtitles."""

import re
from html import unescape

from tools.records.source import Block, Document, SourceInfo
from utils.text import one_line

_CUE = re.compile(r"^ *(\d[\d:]+)[.,]\d+ *-->.*((?:\n(?! *\d+ *\n.*-->|.*-->).+)*)", re.MULTILINE)


def parse_subtitles(text: str, info: SourceInfo) -> Document:
    """Cues are joined into sentences, whose place is the time at which they begin."""
    said: list[tuple[str, str]] = []
    before: list[str] = []
    for time, cue in _CUE.findall(text):
        cue = re.sub(
            r"</?[a-z][^<>]*>|<[\d:.]+>|\{\\[^{}]*\}", "", re.sub(r"<v ([^<>]+)>", r"\1: ", cue)
        )
        lines = [one_line(unescape(line)) for line in cue.split("\n")]
        # Rolling captions repeat the line before.
        new, before = " ".join(line for line in lines if line and line not in before), lines
        if (
            said
            and len(said[-1][1]) < 400
            and not re.search(r"(?<!\.)[.!?。！？]\W*$", said[-1][1])
        ):
            said[-1] = (said[-1][0], f"{said[-1][1]} {new}".strip())
        elif new:
            said.append((time, new))
    return Document(info, tuple(Block(words, place=f"at {time}") for time, words in said))
