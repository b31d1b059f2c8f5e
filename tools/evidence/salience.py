"""How much a stretch of text matters, beyond matching the question.

A ranker finds text on the subject, and on a page about the subject that is all of it. What tells
the point from the detail is where a writer put it and how it is worded.
"""

import re

from tools.evidence.headings import entry_of, heading_of, introduces_page, is_side_note
from tools.evidence.notes import Note
from tools.evidence.studies import Role, role_of
from tools.records.source import Passage
from utils.words import coverage, words

_ASIDE = re.compile(
    r"^(?:\S+ ){0,4}(?:also|further|other|another|too|then|therefore|however)\b"
    r"|^(?:Prior to|Before|As of|Historically|Originally|Previously|Note|Notice|Some of)\b"
    r"|\b(?:here|above|below|(?:earlier|older|previous|prior) (?:versions?|releases?))\b|\w/\w+/\w"
    r"|\bdeprecated\b"
)
_ANECDOTE = re.compile(r"\b(?:[Ww]e|[Oo]ur|[Mm]y)\b|\bI\b(?![/.-])")
_OF_A_STUDY = re.compile(r"(?i)\b(?:study|found|trial|patients|results|data|conclude|recommend)")
_CODE_WORD = re.compile(r"\w(?:_\w|\(|\.[a-z]\w)")
_DEFINES = re.compile(
    r"^(?:\S+ ){1,8}(?:is an?|are|provides?|offers?|supports?|allows?|lets|consists?|refers to)\b"
)
_ADVICE = re.compile(
    r"\b(?:recommend\w*|advis\w+|should|appropriate|suit(?:s|ed|able)|prefer\w*|better|best|ideal"
    r"|useful|advantages?|benefits?|instead of|unlike|whereas|(?:fast|slow)er|more efficient)\b",
    re.I,
)
_REASON = re.compile(
    r"\b(?:because|reasons?|due to|purpose|so that|in order to|causes?|results? in|thus|therefore"
    r"|to (?:avoid|prevent|protect|ensure))\b",
    re.I,
)
_FIGURE = re.compile(r"(?<![\w.])\d[\d,]+(?![\w.]\d)|\b\d+(?:\.\d+)? ?(?:%|[a-z]{4,})")
_ANNOUNCES = re.compile(r"\b(?:several|a number of|certain|many|various|\w+-fold)\b[^:]*$")
_FURTHER_READING = re.compile(
    r"(?i)\b(?:books|tutorials|links to|mailing[- ]lists?|newsgroups?|reference manual)\b"
)
_RELEASE_NOTES = re.compile(
    r"(?i)\bwhat['’]s new\b|\brelease \d|\bchange ?(?:log|history)\b|\brelease (?:notes|history)"
)
_ASKS_FOR_NEWS = re.compile(r"(?i)\b(?:new|releases?|changes?|changed|versions?|recent|history)\b")
_ROLES: dict[Role | None, float] = {
    "conclusion": 0.3,
    "result": 0.08,
    "background": -0.15,
    "method": -0.35,
    "aim": -0.35,
}
# The parts that say what was found, and those that only say what was done.
_FOUND = re.compile(r"(?i)(?:conclusions?|interpretation|(?:main )?(?:results|findings))\W*")
_DONE = re.compile(r"(?i)(?:\w+ and |study )?(?:methods?|design|setting|objectives?|aims?)\W*")
# A kind of question, and the words that an answer to it tends to have.
_ANSWER_CUES = (
    (re.compile(r"(?i)\bwhy\b"), _REASON),
    (
        re.compile(r"(?i)\bwhen\b"),
        re.compile(r"(?i)\b(?:when(?:ever)?|once|exceeds?|trigger\w*)\b"),
    ),
    (
        re.compile(r"(?i)\bhow (?:many|much|big|large|long|often)\b|\b(?:limits?|maximum)\b"),
        _FIGURE,
    ),
    (re.compile(r"(?i)\b(?:should|choose|better|best|vs|versus|compar\w+|differ\w*)\b"), _ADVICE),
    (
        re.compile(
            r"(?i)\b(?:safe\w*|risks?|effective\w*|benefits?|associated)\b|^(?:does|is|can) "
        ),
        re.compile(
            r"(?i)\b(?:conclu\w+|suggest\w*|found|showed|significant\w*|safe\w*|effective)\b"
        ),
    ),
)


def standing(passage: Passage, question: str) -> float:
    """What a passage gains or loses by its place: openings lead, and reference entries trail."""
    if entry := entry_of(passage):
        return -0.15 * (1 - coverage(entry, question))
    if _RELEASE_NOTES.search(passage.title) and not _ASKS_FOR_NEWS.search(question):
        return -0.15
    heading = passage.headings[-1] if passage.headings else ""
    if _FOUND.fullmatch(heading):
        return 0.07
    if is_side_note(passage) or _DONE.fullmatch(heading):
        return -0.05
    return 0.07 * introduces_page(passage)


def in_its_study(note: Note) -> float:
    """What a note of a study gains or loses by its role there."""
    return _ROLES.get(role_of(note), 0.0)


def form(note: Note, question: str) -> float:
    """What a note gains or loses by its wording."""
    text, passage = note.text, note.passage
    size = len(words(text))
    cues = [answer for asks, answer in _ANSWER_CUES if asks.search(question)]
    goes_on = not note.opens_paragraph and re.match(r"The [a-z]", text)
    is_anecdote = bool(_ANECDOTE.search(text)) and not _OF_A_STUDY.search(text)
    return (
        0.04 * note.opens_paragraph
        + 0.03 * bool(_DEFINES.match(text))
        + 0.06 * any(cue.search(text) for cue in cues)
        - 0.008 * max(14 - size, 0)
        - 0.2 * bool(size < 28 and _ANNOUNCES.search(text))
        - 0.06 * (coverage(f"{question} {heading_of(passage)}", text) == 0)
        - 0.07 * bool(goes_on or _ASIDE.search(text))
        - 0.5 * is_anecdote
        - 0.2 * any(coverage(name, question) < 1 for name in _FURTHER_READING.findall(text))
        - min(len(_CODE_WORD.findall(text)) / size, 0.12)
    )
