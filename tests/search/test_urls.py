import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from tools.records.source import Hit, SourceInfo
from tools.search.merge import merge_hits
from utils.urls import canonical_url, clean_url, site_of

PAGES = st.tuples(
    st.sampled_from(["a.example", "b.a.example", "a.example:8080"]),
    st.sampled_from(["", "/x", "/X", "/x/y", "/x%2Fy", "/myindex.html"]),
    st.sampled_from([(), ("id=1",), ("id=2",), ("id=1", "ref=main")]),
)


@st.composite
def spelled(draw):
    """A page, and one of the ways to write its address."""
    page = host, path, pairs = draw(PAGES)

    def one_of(*choices):
        return draw(st.sampled_from(choices))

    scheme, port = one_of(("http", ":80"), ("https", ":443"))
    host = one_of("", "www.") + one_of(host, host.upper()) + one_of("", port * (":" not in host))
    tracking = one_of((), ("utm_source=x",), ("fbclid=1", "GCLID=2"))
    query = "&".join(draw(st.permutations([*pairs, *tracking])))
    tail = one_of("", "/", "/index.html") + ("?" + query if query else "") + one_of("", "#a?b=1")
    return page, f"{scheme}://{host}{path}{tail}"


@seed(1)
@settings(deadline=None, database=None)
@given(st.lists(spelled(), max_size=12))
def test_merging_leaves_one_hit_for_each_page_in_order(addresses):
    hits = [Hit(SourceInfo(url=url, title=str(page)), "", "test") for page, url in addresses]
    merged = merge_hits(hits)
    assert [hit.info.title for hit in merged] == list(dict.fromkeys(h.info.title for h in hits))
    assert merge_hits(merged) == merged


@seed(2)
@settings(deadline=None, database=None, max_examples=300)
@given(
    st.sampled_from(["", "http://", "https://a.example"]),
    st.text("[]:/?#@%&=.9a \x00\ud800é℀", max_size=20),
)
def test_junk_never_raises(start, junk):
    assert all(isinstance(tidy(start + junk), str) for tidy in (canonical_url, clean_url, site_of))


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("/café", "/caf%c3%a9", True),
        ("/~me", "/%7Eme", True),
        ("/?a=1&a=2", "/?a=2&a=1", False),
        ("/?q=a%26b", "/?q=a&b", False),
    ],
)
def test_encodings(one, other, same):
    keys = {canonical_url(f"http://a.example{path}") for path in (one, other)}
    assert (len(keys) == 1) == same


def test_a_clean_url_is_otherwise_as_it_was():
    url = "http://WWW.a.example:80/A%20b/index.html?z=%2f&utm_medium=m&flag#part"
    assert clean_url(url) == "http://WWW.a.example:80/A%20b/index.html?z=%2f&flag"
    assert site_of(url) == "a.example"
