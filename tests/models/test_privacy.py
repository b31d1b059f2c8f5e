"""What reaches a hosted model, seen from its side of the wire. Every server is on loopback."""

import socket
from dataclasses import replace

import pytest

from tests.fakes.server import Reply
from tools.models import privacy
from tools.models.catalog import ollama_server, open_model
from tools.models.messages import Message
from tools.search.private.details import details_in
from utils.control import Control
from utils.errors import ModelError, Withheld

PUBLIC = Message("user", "What do the pages say?")
LOCAL = Message("user", "My diary says: zebra.", origin="local")
WAYS = [
    "cloud tag",
    "renamed",
    "public ollama",
    "declared",
    "public url",
    "tag at v1",
    "renamed at v1",
]


@pytest.fixture(params=WAYS)
def hosted(request, ollama, served, settings, monkeypatch):
    """Opens a model that is hosted in one of the ways there are."""
    way = request.param
    name = "big:120b-Cloud" if "tag" in way else "big"
    ollama.models = served.models = [name]
    if "renamed" in way:
        ollama.shown = {"remote_host": "https://cloud.example"}
    if "public" in way:
        monkeypatch.setattr(privacy, "OWN_NETWORKS", ())
    if "v1" in way:
        served.server.routes |= ollama.server.routes
    prefix = "" if way in WAYS[:3] else "openai:"

    def open_in(mode):
        config = settings(privacy_mode=mode, openai={"hosted": way == "declared"})
        return open_model(prefix + name, config)

    open_in.way = way
    return open_in


@pytest.fixture
def wire(ollama, served):
    return lambda: [*ollama.server.requests, *served.server.requests]


def test_local_only_sends_a_hosted_model_nothing(hosted, wire):
    with pytest.raises(Withheld, match=r"local_only.*set privacy_mode to hybrid"):
        hosted("local_only")
    # Only the user's own Ollama can tell that a name stands for a cloud model.
    asks = {"/api/show", "/api/version", "/v1/models"} if "renamed" in hosted.way else set()
    assert {request.path for request in wire()} <= asks

    model = replace(hosted("cloud_allowed"), privacy_mode="local_only")
    before = len(wire())
    with pytest.raises(Withheld):
        model.chat([PUBLIC], Control(), max_tokens=10)
    assert len(wire()) == before


def test_hybrid_sends_public_text_only_and_cloud_allowed_all(hosted, wire):
    model = hosted("hybrid")
    assert model.is_hosted and model.write([PUBLIC], Control(), max_tokens=10).content == "Hello."
    before = len(wire())
    for role in ("system", "user", "assistant", "tool"):
        with pytest.raises(Withheld, match="hybrid"):
            model.write([replace(LOCAL, role=role), PUBLIC], Control(), max_tokens=10)
    assert len(wire()) == before and model.spent.model_calls == 1
    hosted("cloud_allowed").write([LOCAL], Control(), max_tokens=10)
    assert sum(b"zebra" in request.body for request in wire()) == 1


@pytest.mark.parametrize("name", ["qwen3", "openai:big"])
@pytest.mark.parametrize("mode", ["local_only", "hybrid"])
def test_a_local_model_sees_everything(settings, name, mode):
    model = open_model(name, settings(privacy_mode=mode))
    assert not model.is_hosted and model.write([LOCAL], Control(), max_tokens=10).content


def test_a_hosted_ollama_is_not_even_listed(settings, monkeypatch):
    monkeypatch.setattr(privacy, "OWN_NETWORKS", ())
    with pytest.raises(Withheld, match="outside your own network"):
        ollama_server(settings())
    assert ollama_server(settings(privacy_mode="hybrid")).installed() == ["qwen3"]


def test_an_ollama_that_cannot_say_where_a_model_runs_is_not_used(settings, served, ollama):
    served.server.routes |= {**ollama.server.routes, "/api/show": Reply({"error": "busy"}, 500)}
    with pytest.raises(ModelError, match="busy"):
        open_model("openai:big", settings())


def test_which_addresses_are_the_users_own():
    own = "127.0.0.2 ::1 0.0.0.0 10.1.2.3 172.31.0.1 192.168.1.9 100.101.1.2 fd7a::1 fe80::1%2"
    other = "203.0.113.5 172.32.0.1 100.128.0.1 198.18.0.1 2001:db8::1 ::ffff:203.0.113.5"
    assert all(map(privacy.is_own_address, [*own.split(), "169.254.3.4", "::ffff:10.0.0.1"]))
    assert not any(map(privacy.is_own_address, other.split()))


def test_a_name_is_local_only_if_all_its_addresses_are(monkeypatch):
    names = {"box.test": ["10.0.0.5", "fd00::5"], "both.test": ["10.0.0.5", "203.0.113.5"]}

    def look_up(host, *_, **__):
        if host not in names:
            raise socket.gaierror
        return [(0, 0, 0, "", (address, 0)) for address in names[host]]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    assert privacy.why_outside("http://box.test:8000/v1") == ""
    assert "outside" in privacy.why_outside("http://box.test@both.test/v1")
    assert "could not be looked up" in privacy.why_outside("http://gone.test")


@pytest.mark.parametrize(
    ("question", "field", "finding"),
    [
        ("Anticoagulation for a 67-year-old man with AF", "medical", "patient"),
        ("MRN: 4471920, options after a second relapse", "general", "identify"),
        ("Who is behind ada@example.org?", "general", "identify"),
        ("Why is api_key=abc123 rejected?", "general", "password or key"),
        ("Rivals for our planned acquisition", "competitive", "confidential"),
        ("Schools that suit my autistic son", "general", "personal"),
        ("Should I stop statins?", "medical", "your own health"),
        ("Statins and dementia in patients over 65", "medical", None),
        ("What is confidential computing?", "general", None),
        ("How do I hash a password in my app?", "general", None),
        ("Phase I trials of 2020-2024, as of 2025-01-02", "medical", None),
    ],
)
def test_the_advice(question, field, finding):
    details = details_in(question)
    alone, with_files = (
        privacy.recommend(question, details, uses_files=f, field=field) for f in (0, 1)
    )
    if finding:
        assert alone == with_files and alone.mode == "local_only" and finding in alone.reason
    else:
        assert (alone.mode, with_files.mode) == ("cloud_allowed", "hybrid")
