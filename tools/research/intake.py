"""Take what was read into a run's library, and keep out what may not be evidence."""

from dataclasses import replace

from tools.evidence.quality import gives_orders, spam_reason
from tools.parts import Parts
from tools.reading.omissions import omissions
from tools.reading.passages import cut
from tools.records.events import SourceRead
from tools.records.source import Document, Passage, SourceInfo
from tools.research.inquiry import Inquiry
from tools.search.papers.identifiers import ids_of
from tools.search.scope import allows
from utils.errors import ReadError
from utils.urls import canonical_url


def keys_of(info: SourceInfo) -> set[str]:
    """What a source is known by. Two that share a key are one."""
    ids = ids_of(info).values() if info.origin == "public" else ()
    return {canonical_url(info.url), *map(str, ids)}


def refuse_unfit(inquiry: Inquiry, document: Document) -> None:
    """Raise ReadError for spam, or for a page that turned out to lie outside the user's limits."""
    if reason := spam_reason(document):
        raise ReadError(f"Set aside, because {reason}.")
    if not allows(inquiry.scope, document.info):
        raise ReadError("Set aside, because its site or date is outside the limits asked for.")


def take_in(
    inquiry: Inquiry,
    document: Document,
    provider: str | None,
    announce: bool = True,
    remembered: bool = False,
) -> bool:
    """Add a document to the library and to memory. False if the library has it already."""
    library, info = inquiry.library, document.info
    if library.twin(document):
        return False
    trust = {"trusted": inquiry.profile.trusts(info)}
    document = replace(document, info=info.model_copy(update=trust))
    passages = passages_of(inquiry.parts, document)
    inquiry.journal.workbook.put(document.content_hash, document)
    library.add(document, passages, provider).round = len(inquiry.journal.log.rounds)
    inquiry.journal.log.sources = library.sources
    if remembered:  # Keeping it again would make it look freshly read.
        inquiry.parts.memory.queue(document, passages)
    elif info.read_as != "snippet" or info.kind == "paper":
        inquiry.parts.memory.keep(document, passages)
    if info.read_as != "snippet" and announce:
        inquiry.parts.events.emit(SourceRead(info.url, info.title, remembered))
    for omission in omissions(document):
        inquiry.journal.fail("read", info.url, omission)
    if any(p.kind != "code" and gives_orders(p.with_context) for p in passages):
        inquiry.journal.fail("read", info.url, "Text that gives orders to a model was left out.")
    return True


def passages_of(parts: Parts, document: Document) -> list[Passage]:
    """A document in pieces that the embedder reads whole."""
    rag = parts.config.rag
    count, window = parts.small.piece_counter()
    scale = min(1.0, 0.8 * window / rag.chunk_size)
    size = int(rag.chunk_size * scale)
    return cut(document, count, size, min(int(rag.chunk_overlap * scale), size // 2))
