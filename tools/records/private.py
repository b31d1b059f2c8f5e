"""A private detail, which no search query may carry, and the mark of a forgotten one."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

FORGOTTEN = "(forgotten)"  # Stands in a log where text was forgotten.
DetailKind = Literal["name", "identifier", "contact", "address", "date", "secret", "path", "host"]


class Detail(BaseModel):
    """Something private that the user typed. Its `shared` words were also typed outside it."""

    model_config = ConfigDict(frozen=True)

    kind: DetailKind
    text: str
    shared: tuple[str, ...] = ()
