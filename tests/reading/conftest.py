import pytest


@pytest.fixture(autouse=True)
def no_browser(monkeypatch):
    """Only the live tests start a browser, even where one is on PATH."""
    monkeypatch.setattr("tools.reading.browser.PROGRAMS", ())
