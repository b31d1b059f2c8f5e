"""What a document lacks of its source, so that nobody takes it for the whole."""

from dataclasses import replace

from tools.records.source import Block, Document

_MOST_NAMED = 8


def partly_read(document: Document, reason: str) -> Document:
    """Mark what is missing, in a sentence with its cure. The log and the report will give it."""
    return replace(document, blocks=(*document.blocks, Block("", unread=reason)))


def scanned_page(number: int) -> Block:
    """The mark of a page that is only a picture. Stores keep it, and it makes no passage."""
    return Block("", page=number)


def omissions(document: Document) -> list[str]:
    """A sentence for each kind of thing that was not read."""
    found = ["Only its start was read, because it is huge."] if document.truncated else []
    found += dict.fromkeys(block.unread for block in document.blocks if block.unread)
    pages = [str(block.page) for block in document.blocks if block.page and not block.text]
    if len(pages) == 1:
        found.append(f"Page {pages[0]} is a picture or a scan, and was not read.")
    elif pages:
        more = f" and {len(pages) - _MOST_NAMED} more" if len(pages) > _MOST_NAMED else ""
        named = ", ".join(pages[:_MOST_NAMED]) + more
        found.append(f"Pages {named} are pictures or scans, and were not read.")
    return found
