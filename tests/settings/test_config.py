import json
import re
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

from utils.config import Config
from utils.config_file import ENVIRONMENT, TOP_LEVEL_ALIASES, load_config, setting_names
from utils.errors import ConfigError, StoreError
from utils.home import find_home, write_atomically

ROOT = Path(__file__).resolve().parents[2]
SHIPPED = ROOT / "config.json"
# Each example writes the file anew, so they can share a home.
PROPERTY = settings(
    deadline=None, database=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)


@pytest.fixture
def load(home):
    def write_and_load(content):
        text = json.dumps(content) if isinstance(content, dict) else content
        (home / "config.json").write_bytes(text.encode() if isinstance(text, str) else text)
        return load_config()

    return write_and_load


def test_the_shipped_file_holds_every_default():
    config, warnings = load_config(SHIPPED)
    assert warnings == []
    assert json.loads(SHIPPED.read_text()) == Config().model_dump(mode="json")
    assert config.model_dump() == Config().model_dump()
    assert not config.deep_research.changed("max_total_queries")


def test_the_docs_list_every_key_with_its_default():
    page = (ROOT / "docs" / "settings.md").read_text()
    rows = re.findall(r"^\| `([\w.]+)` \| `(.+?)` \|", page, re.MULTILINE)
    listed = dict(rows)
    assert set(listed) == set(setting_names())
    defaults = Config().model_dump(mode="json")
    for key, value in listed.items():
        section, _, name = key.rpartition(".")
        assert json.loads(value) == (defaults[section] if section else defaults)[name]
    assert all(re.search(rf"`{key}` .*`{name}`", page) for name, key in ENVIRONMENT.items())
    assert all(f"`{alias}`" in page for alias in TOP_LEVEL_ALIASES)


@seed(1)
@PROPERTY
@given(
    name=st.text('a#/*,}]"\\é中', min_size=1),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    comment=st.sampled_from(["", ' # a "quote', " // it's, }", " /* x\n # y */"]),
    comma=st.sampled_from(["", ","]),
)
def test_a_file_loads_however_it_was_saved(load, name, encoding, newline, comment, comma):
    lines = [
        "{",
        f'"model": {json.dumps(name, ensure_ascii=False)},',
        f'"search": {{"searxng_url": "http://127.0.0.1:9/x", "providers": ["searxng"{comma}',
        f"]{comma}}}{comma}",
        "}",
    ]
    text = "".join(f"{line}{comment}\n" for line in lines).replace("\n", newline)
    config, warnings = load(text.encode(encoding))
    assert (config.model, config.search.searxng_url) == (name, "http://127.0.0.1:9/x")
    assert (config.search.providers, warnings) == (("searxng",), [])


@seed(1)
@PROPERTY
@given(
    st.dictionaries(
        st.sampled_from([*setting_names(), *TOP_LEVEL_ALIASES, "search", "rag", "home", "x"]),
        st.recursive(
            st.none() | st.booleans() | st.integers() | st.floats() | st.text("a1:/[@. é\n"),
            lambda inner: st.lists(inner) | st.dictionaries(st.text("a."), inner),
            max_leaves=3,
        ),
        max_size=3,
    )
)
def test_any_values_load_or_name_a_key(load, home, values):
    try:
        assert load(values)[0].home == home
    except ConfigError as error:
        keys = [TOP_LEVEL_ALIASES.get(key, key).rpartition(".")[2] for key in values]
        message = str(error).replace(str(home), "").replace("has format", "format_version")
        assert any(key in message for key in keys)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"deep_research": {"default_depth": 9}}, r"deep_research.default_depth: .* 5 \(found 9\)"),
        ({"temperature": "warm"}, "temperature: .*number"),
        ({"temperature": True}, "temperature: should not be true or false"),
        ({"model": " "}, "model: "),
        ({"search": [], "use_searxng": False}, "search: should be a section"),
        ({"search": {"providers": ["google"]}}, "search.providers.0: .*'searxng'"),
        ({"search": {"exa_api_key": "“pasted”"}}, r"exa_api_key: should hold only .*spaces\.$"),
        ({"ollama_host": "a..b"}, "ollama_host: should be an address"),
        ({"searxng_url": "localhost:http"}, "searxng_url: should be an address"),
        ({"rag": {"chunk_overlap": 600}}, "chunk_overlap should be less"),
        ({"format_version": 2, "temperature": "new"}, "newer Footnote"),
        ({"format_version": "2"}, "newer Footnote"),
        ('// a note\n{"model": qwen3}', "line 2, column 11"),
        ("[]", "one JSON object"),
        pytest.param("[" * 200_000, "config.json", id="deep"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not text"),
    ],
)
def test_a_fault_is_named(load, content, cause):
    with pytest.raises(ConfigError, match=cause):
        load(content)


def test_a_wrong_secret_is_not_repeated(load):
    with pytest.raises(ConfigError, match=r"(?s)searxng_url.*api_key") as raised:
        load({"semantic_scholar_api_key": ["hunter2"], "searxng_url": "ftp://a:hunter2@localhost"})
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        ({"search": {"searx_url": "x"}}, "Did you mean 'search.searxng_url'"),
        ({"default_depth": 2}, "Did you mean 'deep_research.default_depth'"),
        ('{"rag": {"chunk_size": 50}, "rag": {}}', "'rag' is repeated"),
        ({"searxng_url": "a", "search": {"searxng_url": "b"}}, "'searxng_url' is ignored"),
    ],
)
def test_what_is_ignored_gets_a_warning(load, content, warning):
    (only,) = load(content)[1]
    assert warning in only


def test_a_top_level_key_beats_a_value_left_as_shipped(load):
    added = {
        "searxng_url": "localhost:9",
        "use_searxng": False,
        "searxng_default_engines": "a, b c",
    }
    config, warnings = load(json.loads(SHIPPED.read_text()) | added)
    assert (config.search.searxng_url, config.search.use_searxng) == ("http://localhost:9", False)
    assert (config.search.searxng_engines, warnings) == (("a", "b c"), [])


@pytest.mark.parametrize(
    ("variable", "address"),
    [
        ("box", "http://box:11434"),
        (":9", "http://127.0.0.1:9"),
        ("[::1]", "http://[::1]:11434"),
        ("box:9/llm/", "http://box:9/llm"),
        ("http://box", "http://box"),
        ("", "http://file:11434"),
    ],
)
def test_the_environment_beats_the_file(load, monkeypatch, variable, address):
    monkeypatch.setenv("OLLAMA_HOST", variable)
    assert load({"ollama_host": "file"})[0].ollama_host == address


def test_a_key_comes_from_the_environment_and_stays_hidden(monkeypatch):
    monkeypatch.setenv("BRAVE_API_KEY", " hunter2\n")
    config, _ = load_config()
    assert config.search.brave_api_key.get_secret_value() == "hunter2"
    assert "hunter2" not in repr(config) + config.model_dump_json()


def test_a_wrong_variable_is_named(monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", "box:port")
    with pytest.raises(ConfigError, match=r"^OLLAMA_HOST: "):
        load_config()


def test_paths_lie_in_the_home(home, tmp_path, monkeypatch):
    config, _ = load_config(SHIPPED)
    assert config.path("./db") == home / "db"
    assert config.path(str(tmp_path)) == tmp_path
    assert config.path("~no-such-user/db") == home / "~no-such-user" / "db"
    monkeypatch.delenv("FOOTNOTE_HOME")
    assert find_home() == ROOT


def test_a_failed_write_leaves_nothing_behind(home):
    (home / "taken").mkdir()
    with pytest.raises(StoreError, match="taken"):
        write_atomically(home / "taken", "text")
    assert [path.name for path in home.iterdir()] == ["taken"]
