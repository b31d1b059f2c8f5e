import pytest

from scripts.stack import index
from scripts.stack.page import read_page
from scripts.stack.sites import Site


@pytest.fixture
def sites(tmp_path):
    folder = tmp_path / "site"
    folder.mkdir()
    pages = {"a": ("Tides", "The sea rises."), "b": ("Sea", "The tides rise.")}
    pages |= {f"other{n}": ("Cats", "The cats purr.") for n in range(4)}
    for name, (title, body) in pages.items():
        (folder / f"{name}.html").write_text(f"<title>{title}</title><p>{body}</p>")
    return {"127.0.0.2": Site("site", folder)}


def test_any_word_matches_and_titles_weigh_more(sites, tmp_path):
    file = index.build(sites, tmp_path)
    hits = index.search(file, 'what is the "tide" NOT (unheard-of*')
    assert [(hit.path, hit.snippet) for hit in hits] == [
        ("a.html", "The sea rises."),
        ("b.html", "The tides rise."),
    ]
    assert index.search(file, "?!") == []


def test_a_changed_page_gets_a_new_index(sites, tmp_path):
    first = index.build(sites, tmp_path)
    assert index.build(sites, tmp_path) == first
    (sites["127.0.0.2"].folder / "a.html").write_text("<p>Moons</p>")
    assert [hit.path for hit in index.search(index.build(sites, tmp_path), "moon")] == ["a.html"]


def test_page_text_keeps_blocks_apart_and_scripts_out():
    page = read_page(b"<title>T</title><script>x()</script><p>a <b>b</b>c &amp; d<li>e")
    assert (page.title, page.text) == ("T", "a bc & d\ne")
