import pytest

from tests.server.served import open_site


@pytest.fixture
def site(serve, home, ollama, shared_reader, absent_small_models, monkeypatch):
    monkeypatch.delenv("FOOTNOTE_TOKEN", raising=False)
    yield from open_site(serve, home, ollama, shared_reader, absent_small_models)


@pytest.fixture
def api(site):
    return site.open()
