"""What a document lacks of its source, so that nobody takes it for the whole."""

from dataclasses import replace

from tools.records.source import Block, Document


def partly_read(document: Document, reason: str) -> Document:
    """Mark what is missing, in a sentence with its cure. The log and the report will give it."""
    return replace(document, blocks=(*document.blocks, Block("", unread=reason)))


def omissions(document: Document) -> list[str]:
    """A sentence for each kind of thing that was not read."""
    found = ["Only its start was read, because it is huge."] if document.truncated else []
    found += dict.fromkeys(block.unread for block in document.blocks if block.unread)
    return found
