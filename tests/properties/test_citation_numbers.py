import re

from hypothesis import given
from hypothesis import strategies as st
from tools.research.citing import Citer
from tools.research.statement import Statement

from tests.properties.seeded import seeded
from tools.evidence.checker.check import Support
from tools.evidence.library import Library
from tools.records.source import Block, Document, Passage, SourceInfo

URLS = [f"http://site{n}.test/" for n in range(6)]
MARK = re.compile(r"(?<!\\)\[(\d+)\]")
# A source's own marks and Markdown, which must never pass for a citation.
texts = st.lists(
    st.sampled_from(["Lamps burn", " oil.", "[2]", " [1, 3]", "a[4]", "\\", "\n", "灯", "]", "[9"]),
    max_size=5,
).map(lambda pieces: "It " + "".join(pieces))
supports = st.builds(
    lambda url, page: Support(Passage(url, "Lamps", "Text.", page=page), f"From {url}", 1.0),
    st.sampled_from(URLS),
    st.none() | st.integers(1, 3),
)
statements = st.builds(Statement, texts, st.just("unconfirmed")) | st.builds(
    Statement,
    texts,
    st.sampled_from(["supported", "inference"]),
    st.lists(supports, min_size=1, max_size=3).map(tuple),
    quoted=st.booleans(),
    label=st.just("") | texts,
)


def library_of(urls):
    """The last two of URLS have the same text, so that one is a reprint."""
    library = Library()
    for url in urls:
        text = " ".join(f"w{min(URLS.index(url), 4)}x{n}" for n in range(40))
        library.add(Document(SourceInfo(url=url, title="Lamps [7]"), (Block(text),)), [], None)
    return library


@seeded(60)
@given(st.permutations(URLS), st.lists(st.lists(statements, max_size=3), max_size=3))
def test_text_claims_and_references_agree_on_numbers_in_order_of_first_use(read, sections):
    citer = Citer(library_of(read), "en")
    text = "\n\n".join(map(citer.paragraphs, sections))
    written = [statement for section in sections for statement in section]
    used = [url for statement in written for url in statement.urls]
    first_used = list(dict.fromkeys(used))
    sources = citer.sources()
    url_of = {source.n: source.url for source in sources}

    assert list(url_of) == list(range(1, len(URLS) + 1))
    assert list(url_of.values()) == list(dict.fromkeys([*used, *read]))
    assert [url_of[int(n)] for n in MARK.findall(text)] == used
    assert [claim.text for claim in citer.claims] == [statement.text for statement in written]
    assert all(c.quote == f"From {url_of[c.source]}" for s in citer.claims for c in s.citations)
    lines = citer.references().splitlines()
    listed = [(MARK.findall(line), re.findall("<(.*)>", line)) for line in lines]
    assert listed == [([str(n)], [url]) for n, url in enumerate(first_used, 1)]
    assert {read[old - 1]: new for old, new in citer.renumbering().items()} == {
        url: n for n, url in url_of.items()
    }
    (reprint,) = (source for source in sources if source.reprint_of)
    assert {reprint.url, url_of[reprint.reprint_of]} == set(URLS[4:])
