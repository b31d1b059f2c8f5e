"""All of memory's stores at once: what they hold, and forgetting it."""

from collections import Counter
from collections.abc import Collection, Iterator

from tools.memory.documents import DOCUMENTS_FILE, DocumentStore
from tools.memory.experience import EXPERIENCE_FILE, Experience
from tools.memory.files import FILES_FILE, FileStore
from tools.memory.index import VectorIndex
from tools.memory.problems import Problems
from tools.memory.recollection import Holdings
from utils.config import Config
from utils.urls import canonical_url, site_of


class Stores:
    """Every failure is a StoreError."""

    def __init__(self, config: Config, problems: Problems) -> None:
        enabled = config.search.web_search_rag_enabled
        self.documents = DocumentStore(config.path(DOCUMENTS_FILE))
        self.index = VectorIndex(config)
        self.experience = Experience(config.path(EXPERIENCE_FILE), problems, enabled)
        self._files = FileStore(config.path(FILES_FILE))

    def holdings(self) -> Holdings:
        """What is kept, in numbers."""
        held = self.documents.held()
        public = [each for each in held if not each.is_local]
        local = {each.url for each in held if each.is_local} | set(self._files.urls(read=True))
        sites = Counter(site_of(url) for url in {each.url for each in public})
        sections = self.index.ids("report")
        stores = (self.documents, self.index, self.experience, self._files)
        return Holdings(
            documents=len({each.content_hash for each in public}) + len(local),
            local_documents=len(local),
            passages=self.index.count() - len(sections),
            reports=len({section.rpartition(":")[0] for section in sections}),
            sites=sorted(sites.items(), key=lambda site: (-site[1], site[0])),
            bytes=sum(store.size() for store in stores),
        )

    def urls(self) -> list[str]:
        """Every address that anything is kept about."""
        read = (each.url for each in self.documents.held())
        failed = (failure.url for failure in self.experience.failures())
        return sorted({*read, *self._files.urls(), *failed})

    def with_copies(self, urls: Collection[str]) -> set[str]:
        """These addresses, and all others at which the same text was read."""
        pages, held = {canonical_url(url) for url in urls}, self.documents.held()
        hashes = {each.content_hash for each in held if canonical_url(each.url) in pages}
        return {*urls, *(each.url for each in held if each.content_hash in hashes)}

    def texts_at(self, url: str) -> Iterator[str]:
        """The title, and then the headings and text, of all that is kept from an address."""
        documents = list(map(self.documents.get, self.documents.hashes_at(url)))
        for document in filter(None, [*documents, self._files.get(url)]):
            yield document.info.title
            yield from dict.fromkeys(name for block in document.blocks for name in block.headings)
            yield document.text

    def forget(self, urls: Collection[str], run_ids: Collection[str]) -> int:
        """Erase these addresses' documents and these runs' reports. Returns how many documents.

        The documents go last, so that after a failure the same request finds them again.
        """
        with self.index.locked():
            pages, held = {canonical_url(url) for url in urls}, self.documents.held()
            hashes = {each.content_hash for each in held if canonical_url(each.url) in pages}
            gone = self.with_copies(urls)
            sites_left = {site_of(each.url) for each in held if each.content_hash not in hashes}
            files = set(urls).intersection(self._files.urls(read=True))
            count = len(hashes) + len(files - {each.url for each in held})
            self.index.forget({"content_hash": hashes, "url": gone, "run_id": run_ids})
            self.experience.forget(gone, set(map(site_of, gone)) - sites_left)
            self._files.erase(gone)
            self.documents.erase(hashes)
        return count

    def forget_all(self) -> None:
        """Erase everything, also in stores that are damaged."""
        with self.index.locked():
            self.index.forget(None)
            self.experience.forget_all()
            self._files.erase_all()
            self.documents.erase_all()

    def close(self) -> None:
        """Close the stores. A later call opens them again."""
        for store in (self.documents, self.index, self.experience, self._files):
            store.close()
