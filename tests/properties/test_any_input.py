"""Input without the shape that tests/text, tests/search and tests/settings give theirs."""

import json

from hypothesis import example, given
from hypothesis import strategies as st

from tests.properties.seeded import seeded
from tools.reading.passages import cut
from tools.records.source import Block, Document, SourceInfo
from utils.config import Config
from utils.config_file import ENVIRONMENT, TOP_LEVEL_ALIASES, load_config, setting_names
from utils.context import estimate_tokens
from utils.errors import ConfigError
from utils.sentences import split_sentences
from utils.text import RAISED, printable
from utils.urls import canonical_url, clean_url, is_web_url


def made_of(*pieces, most=25):
    return st.lists(st.sampled_from(pieces) | st.characters(), max_size=most).map("".join)


def squash(text):
    return "".join(text.split())


prose = made_of(
    *("Dr.", "e.g.", "3.14", "The", "lamp", "U.S.", "灯塔", "[1]", "x" * 40, RAISED),
    *" \n\t.!?。”:\r\x85\u2028\xa0",
)


@seeded(100)
@given(prose)
def test_sentences_hold_all_of_a_text(text):
    sentences = split_sentences(text)
    assert squash("".join(sentences)) == squash(text)
    assert all(sentence and sentence == sentence.strip() for sentence in sentences)


blocks = st.builds(
    Block,
    prose.map(printable),
    st.sampled_from(["paragraph", "list", "table", "code"]),
    st.sampled_from([(), ("A long heading",)]),
    st.sampled_from([None, 2]),
)


@seeded(80)
@given(st.lists(blocks, max_size=5), st.integers(1, 80), st.sampled_from([len, estimate_tokens]))
def test_passages_hold_all_of_a_document_once_and_in_order(parts, size, count):
    document = Document(SourceInfo(url="http://site.test/", title="T"), tuple(parts))
    passages = cut(document, count, size, 0)
    assert squash("".join(passage.text for passage in passages)) == squash(document.text)
    assert all(passage.text.strip() for passage in passages)
    assert [passage.position for passage in passages] == list(range(len(passages)))


addresses = st.builds(
    "{}://{}{}".format,
    st.sampled_from(["http", "HTTPS"]),
    st.sampled_from(["a.example", "WWW.a.example.", "a.example:8080", "[::1]", "bücher.example"]),
    made_of(*"/?&=#% ", "/a", "%2f", "%7E", "%41", "utm_source=x", "/index.html", most=8).map(
        lambda rest: f"/{rest}"
    ),
).filter(is_web_url)


@seeded(150)
@given(addresses)
@example("http://a.example/ ?")
def test_an_address_keeps_its_key_when_it_is_cleaned_or_gains_a_fragment_or_tracking(url):
    key, clean = canonical_url(url), clean_url(url)
    assert clean_url(clean) == clean
    tracked = clean + ("&" if "?" in clean else "?") + "utm_medium=mail"
    assert {canonical_url(each) for each in (clean, f"{clean}#top", tracked)} == {key}


def loads_or_is_refused(home):
    try:
        config, warnings = load_config()
    except ConfigError as error:
        warnings = str(error).split("\n")
    else:
        assert isinstance(config, Config) and config.home == home
    assert all(line and line == printable(line) for line in warnings)


values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.just(10**400)
    | made_of("http://", "[", ":", "..", "\ud800", "\x1b[2J", "\x00", "searxng", most=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(made_of("\x1b", most=2), inner),
    max_leaves=3,
)
names = st.sampled_from([*setting_names(), *TOP_LEVEL_ALIASES, "search", "\x1b[2J", "\ud800", ""])
files = (
    st.binary(max_size=30)
    | made_of(*'{}[]",:/*#\n\\1', '"model"', '"search"', "NaN").map(
        lambda text: text.encode(errors="surrogatepass")
    )
    | st.dictionaries(names, values, max_size=3).map(lambda each: json.dumps(each).encode())
)


@seeded(120)
@given(content=files)
@example(content=rb'{"search.endpoints": {"\u001b[2J": null}}')
def test_any_file_gives_settings_or_a_printable_error(home, content):
    (home / "config.json").write_bytes(content)
    loads_or_is_refused(home)


@seeded(40)
@given(
    variable=st.sampled_from(list(ENVIRONMENT)),
    value=st.text("a1:/[]@. é\n\x1b") | st.just("caf\udce9"),
)
def test_any_environment_gives_settings_or_a_printable_error(home, monkeypatch, variable, value):
    with monkeypatch.context() as patch:
        patch.setenv(variable, value)
        loads_or_is_refused(home)
