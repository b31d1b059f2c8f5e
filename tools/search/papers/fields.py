"""Fields of study: Semantic Scholar's names, and what is nearest at OpenAlex and arXiv."""

from collections.abc import Iterable
from dataclasses import dataclass

from utils.text import shorten


@dataclass(frozen=True)
class Field:
    """A field of study, with the numbers of OpenAlex's fields and arXiv's categories."""

    name: str
    openalex: tuple[int, ...]
    arxiv: tuple[str, ...] = ()


_PHYSICS = ("physics.*", "astro-ph*", "cond-mat*", "hep-*", "nucl-*", "gr-qc", "quant-ph")
FIELDS = (
    Field("Agricultural and Food Sciences", (11,)),
    Field("Art", (12,)),
    Field("Biology", (11, 13, 24, 28), ("q-bio.*",)),
    Field("Business", (14,), ("q-fin.*", "econ.*")),
    Field("Chemistry", (15, 16), ("physics.chem-ph",)),
    Field("Computer Science", (17,), ("cs.*",)),
    Field("Economics", (20,), ("econ.*", "q-fin.*")),
    Field("Education", (33,), ("physics.ed-ph", "cs.CY")),
    Field("Engineering", (15, 21, 22), ("eess.*", "cs.RO", "cs.CE")),
    Field("Environmental Science", (23,), ("physics.ao-ph",)),
    Field("Geography", (19, 33)),
    Field("Geology", (19,), ("physics.geo-ph",)),
    Field("History", (12,)),
    Field("Law", (33,)),
    Field("Linguistics", (12, 33), ("cs.CL",)),
    Field("Materials Science", (25,), ("cond-mat*",)),
    Field("Mathematics", (26,), ("math.*", "stat.*")),
    Field("Medicine", (27, 29, 30, 35, 36), ("q-bio.*", "physics.med-ph")),
    Field("Philosophy", (12,)),
    Field("Physics", (31,), _PHYSICS),
    Field("Political Science", (33,)),
    Field("Psychology", (32,)),
    Field("Sociology", (33,), ("physics.soc-ph", "cs.SI")),
)
_BY_NAME = {field.name.casefold(): field for field in FIELDS}


def known_fields(names: Iterable[str]) -> tuple[list[Field], tuple[str, ...]]:
    """The fields with these names, in any case, and a shortfall if some name is none."""
    given = {" ".join(name.replace("_", " ").replace("-", " ").split()): name for name in names}
    known = [_BY_NAME[name.casefold()] for name in given if name.casefold() in _BY_NAME]
    unknown = [
        shorten(given[name], 40) for name in given if name and name.casefold() not in _BY_NAME
    ]
    shortfall = f"did not filter by {', '.join(unknown)}: the fields of study are " + ", ".join(
        field.name for field in FIELDS
    )
    return list(dict.fromkeys(known)), (shortfall,) if unknown else ()
