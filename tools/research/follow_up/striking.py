"""What the user has taken out of a report stays out of its later versions.

The log keeps hashes, so that a version holds none of the words that were to go.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256

from tools.records.claim import Claim
from tools.research.follow_up.dropping import recast
from tools.research.follow_up.version import Version


@contextmanager
def striking(version: Version) -> Iterator[None]:
    """Note all that leaves the version meanwhile."""
    before = _marks(version)
    yield
    version.log.struck = sorted({*version.log.struck, *(before - _marks(version))})


def take_back(version: Version) -> None:
    """What the user has asked for anew counts as struck no more."""
    version.log.struck = sorted({*version.log.struck} - _marks(version))


def keep_out(version: Version) -> None:
    """Take out what has come back, word for word or as another sentence on the same quotes."""
    struck = set(version.log.struck)

    def is_back(claim: Claim) -> bool:
        quotes = {_mark(citation.quote) for citation in claim.citations}
        return _mark(claim.original or claim.text) in struck or bool(quotes and quotes <= struck)

    if any(map(is_back, version.said)):
        recast(version, lambda claim: [claim] * (not is_back(claim)))
        version.nothing("What you had removed was left out again.")


def _marks(version: Version) -> set[str]:
    texts = [part.markdown for part in version.parts.values()]
    for claim in version.said:
        texts += [claim.original or claim.text, *(each.quote for each in claim.citations)]
    return set(map(_mark, texts))


def _mark(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:16]
