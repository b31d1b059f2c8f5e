"""A paper that is read only as its abstract."""

from tools.records.source import Block, Document, Hit


def abstract_document(hit: Hit) -> Document:
    """A block for each part of the abstract, under its label. No blocks if there is no text."""
    if hit.info.read_as != "abstract":
        info = hit.info.model_copy(update={"read_as": "snippet"})
        return Document(info, (Block(hit.snippet),) if hit.snippet.strip() else ())
    parts = (line.rpartition("\t") for line in hit.snippet.split("\n"))
    blocks = (Block(text, headings=(label or "Abstract",)) for label, _, text in parts if text)
    return Document(hit.info, tuple(blocks))
