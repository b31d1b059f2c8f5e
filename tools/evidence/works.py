"""Works as people name them: by author and year in the text, and in full in a reference list."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from tools.records.file_names import file_name
from tools.records.source import SourceInfo
from utils.words import STOP_WORDS, overlap

# A site may stand in the place of an author.
SURNAME = (
    r"(?:(?:van|von|de[rnl]?|d[aiu]|l[ae]) )*"
    r"(?:[^\W\d_a-z][\w'’-]+|[a-z][\w-]{1,40}(?:\.[a-z]{2,20}){1,3})"
)
YEAR = r"(?:(?:1[5-9]|20)\d\d[a-z]?\b|n\. ?d\.|no date|in press|forthcoming)"
OTHERS = r",? (?:et\.? al\.?|and (?:colleagues|co-?workers|others))"
_JOINT = r"(?:,? (?:and|&) |, | (?:of|for|on) (?:the )?| )"
AUTHORS = rf"\b{SURNAME}(?:{_JOINT}{SURNAME}){{0,7}}(?:{OTHERS})?"
_QUOTED = re.compile(r"""(?:^|(?<=[.,)] ))(?:“(.+?)”|"(.+?)"|[‘'](.+?)[’'](?=[.,]|(?<=[.,?].) ))""")
_DATED = re.compile(rf"(.{{2,600}}?)[ (]+{YEAR}(?:[,/] ?[\w ]{{3,14}})?\)?[.,:]? (.*)")
_END_OF_NAMES = re.compile(rf"[.?] (?![A-Z]\.|&|and |{SURNAME}(?:\.| et al|(?:,|,? and| &) [A-Z]))")
_STOP = re.compile(r"(?<!\bvs)(?<!\b[A-Z]\.[A-Z])(?<!\b[a-z])\.(?: |$)|(?<=[?!]) (?=[A-Z])")


@dataclass(frozen=True)
class Work:
    """An entry's `text`, and what could be told apart in it. A part may be empty."""

    text: str
    authors: str = ""
    year: str = ""
    title: str = ""

    def is_by(self, names: str) -> bool:
        """Whether the first of these names is its first author's, or that body's initials."""
        cited, own = _first(names), _first(self.authors)
        initials = "".join(word[0] for word in folded(self.authors) if word not in STOP_WORDS)
        is_short_form = names.isupper() and len(names) > 1 and initials.startswith(names.lower())
        return bool(cited) and (set(cited) <= set(own) or is_short_form)

    def fits(self, names: str) -> bool:
        """Whether it also has the other names of a citation, and about as many authors."""
        count = len(re.findall(r"[^\W\d]{3,}[^,&]*", re.sub(r"\band\b", "&", self.authors)))
        if re.search(OTHERS, names):
            return count > 2 or bool(re.search(OTHERS, self.authors))
        named = [word for word in folded(names) if word != "and"]
        return set(named) <= set(folded(self.authors)) and count <= len(named) + 1

    def has_title_of(self, info: SourceInfo) -> bool:
        """Whether a record has its title, but for a slip of the pen or a subtitle."""
        ours, theirs, whole = (" ".join(folded(t)) for t in (self.title, info.title, self.text))
        main = " ".join(folded(info.title.partition(":")[0]))
        is_within = theirs in whole and len(theirs) > max(len(ours) / 2, 12)
        return bool(ours) and (is_within or ours == main or overlap(ours, theirs) >= 0.8)

    def has_author_and_year_of(self, info: SourceInfo) -> bool:
        """Whether a record has its first author and its year."""
        theirs = folded(info.authors[0] if info.authors else "")
        is_same = any(len(word) > 1 and word in theirs for word in _first(self.authors))
        return is_same and str(info.year) == self.year[:4]

    def may_be(self, file: SourceInfo) -> bool:
        """By a file's record, unless the titles differ, or by a name such as smith2020.pdf."""
        name = re.findall(r"\d+|\D+", " ".join(folded(file_name(file.url))))
        by_name = {*folded(self.authors)[:1], self.year[:4]} <= {*" ".join(name).split()}
        is_alike = not self.title or overlap(self.title, file.title) >= 0.3
        return bool(self.authors) and (by_name or (self.has_author_and_year_of(file) and is_alike))


def work_in(text: str) -> Work:
    """An entry in APA, Harvard, Chicago, MLA or Vancouver style, or near enough."""
    year = re.search(rf"(?<![\w/.-]){YEAR}", text)
    quoted, dated = _QUOTED.search(text), _DATED.match(text)
    if dated and not re.search(r" [a-z]{5,}|[“\"]", dated[1]) and not re.search(r";\d", dated[2]):
        authors, title = dated[1], _STOP.split(dated[2])[0]
        quoted = _QUOTED.match(dated[2])
    elif quoted:
        authors = text[: quoted.start()]
    else:
        first, *rest = _END_OF_NAMES.split(text, maxsplit=1)
        is_title = re.search(r"\b[a-z]{4,}", first) or not rest
        authors, title = ("", first) if is_title else (first, _STOP.split(rest[0])[0])
    title = quoted[quoted.lastindex or 0] if quoted else title
    return Work(text, authors.strip(" ,"), year[0] if year else "", title.strip(" .,"))


def entry_of(authors: Sequence[str], year: object, title: str, address: str) -> str:
    """A reference manager's record, written as an entry that `work_in` reads."""
    return f"{', '.join(authors) or 'Anon.'} ({year or 'n.d.'}). “{title}”. {address}".strip()


def folded(text: str) -> list[str]:
    """Words in lower case and without accents, which people leave out."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))


def _first(names: str) -> list[str]:
    return folded(re.split(rf"{OTHERS}|,| and | & ", names)[0])
