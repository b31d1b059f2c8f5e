"""Sentences of a report, and what stands behind them."""

from typing import Literal

from pydantic import BaseModel

from tools.records.weighing import Cause

Verdict = Literal["supported", "inference", "unconfirmed", "contradicted", "unreachable", "uncited"]
Confidence = Literal["high", "medium", "low"]


class Citation(BaseModel):
    """A stretch of a source's text, with the title and heading path above it as `context`."""

    source: int
    quote: str
    context: str = ""
    page: int | None = None
    place: str = ""  # Where there are no pages: "Counts, row 4", "slide 3".
    recognised: bool = False  # By OCR, which may have misread it.


class Claim(BaseModel):
    """One factual sentence. `quoted` marks the source's own wording.

    `original` is the sentence as it was checked, if `text` is a translation of it.
    """

    text: str
    verdict: Verdict
    citations: list[Citation] = []
    quoted: bool = False
    original: str | None = None


class KeyFinding(BaseModel):
    """A theme's main claim, with how far its sources carry it."""

    theme: str
    text: str
    confidence: Confidence
    basis: str
    sources: list[int]
    independent_sources: int


class Conflict(BaseModel):
    """Sources that disagree. If it is `settled`, the first side has the better evidence."""

    about: str
    sides: list[Citation]
    cause: Cause | None = None
    settled: bool = False
    reason: str = ""
