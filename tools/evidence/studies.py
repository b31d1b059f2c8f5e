"""What a paper says of its own design, sample and result, in its own words."""

import re
from collections.abc import Iterator, Sequence

from tools.evidence.notes import Note, notes_in
from tools.records.source import Passage, Source
from utils.sentences import split_sentences

_TRAIT = (
    r"(?:prospective|retrospective|(?:non-?|cluster-|quasi-)?randomi[sz]ed|(?:placebo-|un)?controlled"
    r"|(?:double|single)-blind(?:ed)?|open-label|multi-?cent(?:er|re)|single-cent(?:er|re)"
    r"|observational|longitudinal|population-based|cross-?over|cross-sectional|case-control|cohort"
    r"|pilot|qualitative|phase [1-4I]+|simulation)"
)
_DESIGN = re.compile(
    rf"\b(?:(?:{_TRAIT},? (?:and )?)+(?:\w+ ){{0,2}}?"
    r"(?:study|trial|analysis|review|survey|design)"
    r"|systematic review(?: and meta-analysis)?|meta-analysis|case (?:report|series))\b",
    re.IGNORECASE,
)
_HINTS_AT_DESIGN = re.compile(
    r"\b(?:randomly (?:assigned|allocated)"
    r"|(?:retro|pro)spectively (?:review|analy|stud|enrol|evaluat)\w+)",
    re.IGNORECASE,
)
_NUMBER_WORD = (
    r"(?:(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|twenty|thirty"
    r"|forty|fifty|sixty|seventy|eighty|ninety|hundred|thousand)[ -](?:and )?)+"
)
_SAMPLE = re.compile(
    rf"(?<![\w.,%/-])(?:\d+(?:[, ]\d{{3}})* |{_NUMBER_WORD})"
    r"(?:(?!(?:of|in|and|or|to|the|for|with|years?|months?|weeks?|days?|groups?|percent)\b)"
    r"[a-z-]+ ){0,3}?"
    r"(?:patients|participants|subjects|women|men|adults|children|infants|adolescents|individuals"
    r"|people|volunteers|students|respondents|cases|trials|studies|physicians|nurses|rats|mice)\b",
    re.IGNORECASE,
)
_METHODS = re.compile(r"(?i)method|design|participants|patients|subjects|setting|population|sample")
_RESULTS = re.compile(r"(?i)results?\b|findings")
_CONCLUSION = re.compile(r"(?i)conclusion|interpretation")
_OWN_WORK = re.compile(r"\b(?:[Ww]e|[Oo]ur|[Tt]his (?:\S+ ){0,4}(?:study|trial|review|paper))\b")
_A_FINDING = re.compile(
    r"(?i)\b(?:significant\w*|associated|higher|lower|increased?|reduc\w+|improv\w+|found|show\w*"
    r"|outperform\w*|compared (?:with|to)|versus|vs)\b"
)
_OPENING = 12  # passages
_LONGEST_RESULT = 50  # words


def design_of(source: Source, passages: Sequence[Passage]) -> str | None:
    """The words in which a paper names its design, else its database's type for it."""
    texts = [source.title, *_on_its_own_work(passages)]
    found = (p.search(text) for p in (_DESIGN, _HINTS_AT_DESIGN) for text in texts)
    listed = (kind for kind in source.publication_types if _DESIGN.fullmatch(kind))
    return next((match[0] for match in found if match), next(listed, None))


def sample_of(passages: Sequence[Passage]) -> str | None:
    """The first count of people or cases that a paper gives for its own work, in its words."""
    for sentence in _on_its_own_work(passages):
        if counts := _SAMPLE.findall(sentence):
            return "; ".join(counts[:2])
    return None


def results_of(passages: Sequence[Passage]) -> list[Note]:
    """The sentences that report what a paper found, those of its results before its conclusions."""
    notes = []
    for part in (_RESULTS, _CONCLUSION, None):
        for passage in passages:
            heading = " ".join(passage.headings)
            for note in notes_in(passage):
                is_own = part.search(heading) if part else _OWN_WORK.search(note.text)
                if is_own and (part is _CONCLUSION or _A_FINDING.search(note.text)):
                    notes.append(note)
    return [note for note in notes if len(note.text.split()) <= _LONGEST_RESULT]


def _on_its_own_work(passages: Sequence[Passage]) -> Iterator[str]:
    """A paper's background speaks of the trials and patients of others."""
    for passage in passages[:_OPENING]:
        heading = passage.headings[-1] if passage.headings else ""
        is_own = _METHODS.search(heading) or _RESULTS.search(heading)
        yield from (s for s in split_sentences(passage.text) if is_own or _OWN_WORK.search(s))
