import json
import time

import pytest

from tests.fakes.openai import FakeOpenAi
from utils.config_file import ENVIRONMENT, load_config, setting_names
from utils.config_update import HIDDEN, update
from utils.errors import UsageError


def test_secrets_are_never_returned_and_survive_a_round_trip(site, home, monkeypatch):
    address = site.ollama.url.replace("://", "://me:hush@")
    site.configure(
        ollama_host=address,
        cache={"ttl": 0, "redis_url": "redis://:hush@127.0.0.1:1"},
        search={"brave_api_key": "hush", "endpoints": {"arxiv": f"{address}?key=hush"}},
    )
    monkeypatch.setenv("EXA_API_KEY", "hush-hush")
    monkeypatch.setenv("PUBMED_EMAIL", "from@environment.example")
    api = site.open()
    before = json.loads((home / "config.json").read_text())
    shown = api.get("/api/settings")
    settings = shown.json() | {"temperature": 0.2}
    settings["search"]["endpoints"]["crossref"] = site.ollama.url
    saved = api.put("/api/settings", json=settings)
    assert saved.json() == settings
    assert "hush" not in shown.text + saved.text
    assert load_config()[0].search.endpoints == {
        "arxiv": f"{address}?key=hush",
        "crossref": site.ollama.url,
    }
    before["search"]["endpoints"] = None  # It holds a secret, so it has moved.
    assert json.loads((home / "config.json").read_text()) == before | {"temperature": 0.2}

    keys = {each["key"]: each for each in api.get("/api/settings/keys").json()}
    assert set(keys) == set(setting_names()) - {"format_version"}
    assert keys["search.exa_api_key"]["secret"]
    assert keys["search.exa_api_key"]["variable"] == "EXA_API_KEY"

    written = (home / "config.json").read_text()
    for body, fault in [
        ({"temperature": 9, "model": "other"}, "temperature"),
        ({"tools_enabled": "perhaps"}, "tools_enabled"),
        ({"modle": "x"}, "modle"),
        ({"home": "elsewhere"}, "home"),
        ({"search": 1}, "section"),
        ({"format_version": 2}, "format_version"),
        ({"search": {"exa_api_key": "new"}}, "EXA_API_KEY"),
        ({"search": {"tavily_api_key": "hush hush"}}, "tavily_api_key"),
        ({"ollama_host": "http://********@127.0.0.2:1"}, "hidden part"),
    ]:
        refused = api.put("/api/settings", json=body)
        assert (refused.status_code, fault in refused.text) == (422, True), refused.text
        assert "hush" not in refused.text
    assert (home / "config.json").read_text() == written


@pytest.mark.parametrize("key", [key for key in setting_names() if key.endswith("api_key")])
def test_a_hidden_key_does_not_follow_its_service_to_another_address(home, monkeypatch, key):
    service, elsewhere = key.split(".")[1].removesuffix("_api_key"), "http://127.0.0.2:1"
    moved = {"search.endpoints": {service: elsewhere}}
    if key == "openai.api_key":
        moved = {"openai.base_url": elsewhere}
    config = update(load_config()[0], {key: "hush"})
    for sent in (moved, moved | {key: HIDDEN}):
        with pytest.raises(UsageError, match=f"would be sent {key}. Type the key again"):
            update(config, sent)
    assert load_config()[0].model_dump() == config.model_dump()

    config = update(config, moved | {key: "typed-again"})
    assert elsewhere in (home / "config.json").read_text()
    update(config, dict.fromkeys(moved))  # Back to the service's own address.

    variable = next(name for name, sets in ENVIRONMENT.items() if sets == key)
    monkeypatch.setenv(variable, "hush")
    with pytest.raises(UsageError, match=f"set by {variable}, so change the address in the file"):
        update(load_config()[0], moved)


def test_a_change_holds_from_the_next_job_and_keeps_the_conversation(site):
    site.ollama.models.append("other")
    api = site.open(model=True)
    api.post("/api/chat/message", json={"content": "Hello"})
    api.put("/api/settings", json={"model": "other", "deep_research": {"default_breadth": 5}})
    api.post("/api/chat/message", json={"content": "Thanks"})
    asked = site.ollama.chats[-1]
    assert (asked["model"], asked["messages"][1]["content"]) == ("other", "Hello")
    assert api.log(api.start(review_plan=True))["settings"]["breadth"] == 5


def test_the_file_is_edited_in_place(home):
    file = home / "config.json"
    file.write_text(
        '# Mine {\n{"model": "a", // "model": "b"\n "mine": [1, {"model": "}"}],\n'
        ' "use_searxng": false, "rag": null, "cache": { /* empty */ },}'
    )
    changes = {"model": "c", "search.use_searxng": True, "rag.chunk_size": 300, "cache.ttl": 5}
    changed = update(load_config()[0], changes)
    assert load_config()[0] == changed
    assert (changed.model, changed.search.use_searxng, changed.cache.ttl) == ("c", True, 5)
    for kept in ("# Mine {", '// "model": "b"', '"mine": [1, {"model": "}"}]', "/* empty */"):
        assert kept in file.read_text()
    assert update(changed, {"model": None}).model == load_config()[0].model == "qwen3"

    file.write_text("{broken")
    with pytest.raises(UsageError, match="not valid JSON"):
        update(changed, {"model": "d"})
    file.unlink()
    update(changed, {"cache": {"ttl": 7}})
    assert file.read_text() == '{\n  "cache": {\n    "ttl": 7\n  }\n}\n'


def refusal(api, settings, keep=()):
    reply = api.put("/api/settings", params={"test": True, "keep": list(keep)}, json=settings)
    return reply.json() if reply.status_code == 422 else None


@pytest.mark.parametrize(
    ("key", "typed", "wanted"),
    [
        ("temperature", "0,5", "a number from 0 to 2, such as 0.7"),
        ("num_ctx", 12, "a whole number from 2048, such as 2048"),
        ("deep_research.default_depth", 1.5, "a whole number from 1 to 5, such as 3"),
        ("deep_research.timeout_per_iteration", 0, "a number above 0, such as 120"),
    ],
)
def test_a_bad_number_is_told_what_would_do(api, key, typed, wanted):
    assert refusal(api, {key: typed})["reasons"] == {key: f"should be {wanted}."}


def test_a_model_is_tested_when_that_is_asked_for(site, home):
    site.ollama.models += ["second:latest", "big:cloud"]
    api = site.open(model=True)
    assert api.get("/api/models").json() == {"names": ["qwen3", "second"], "problems": []}
    written = (home / "config.json").read_text()
    sent = {"model": "secnod", "writing_model": "big:cloud", "temperature": 0.1}
    refused = refusal(api, sent, keep=sent)
    assert refused["reasons"]["model"].endswith("Did you mean second?")
    assert "privacy_mode is local_only" in refused["reasons"]["writing_model"]
    assert (refused["unproven"], (home / "config.json").read_text()) == ([], written)

    assert refusal(api, {"model": "second"}) is None
    assert api.get("/api/model").json()["model"] == "second"
    assert api.get("/api/health").json()["model"] == "second"
    assert refusal(api, {"model": "big:cloud", "privacy_mode": "hybrid"}) is None
    assert api.put("/api/settings", json={"model": "not-pulled-yet"}).status_code == 200


@pytest.mark.parametrize(
    "key",
    ["ollama_host", "openai.base_url", "search.searxng_url", "rag.chroma_url", "cache.redis_url"],
)
def test_an_address_that_is_down_can_be_kept_and_a_mere_word_cannot(site, serve, key):
    api, gone = site.open(), serve({})
    gone.close()
    refused = refusal(api, {key: "banana"}, keep=[key])
    assert "No computer named “banana”" in refused["reasons"][key]
    address = gone.url.replace("http://", "redis://:hush@" if "redis" in key else "http://:hush@")
    refused = refusal(api, {key: address})
    assert (refused["unproven"], "hush" in str(refused)) == ([key], False)
    assert refused["reasons"][key].startswith("Check the address. ")
    assert refusal(api, {key: address}, keep=[key]) is None


def test_a_trial_obeys_the_privacy_mode_and_keeps_keys_in_place(site, serve):
    api, first, second = site.open(), FakeOpenAi(serve, ["big", "small"]), FakeOpenAi(serve)
    hosted = {"openai.base_url": first.url, "openai.hosted": True}
    assert "local_only" in refusal(api, hosted, keep=hosted)["reasons"]["openai.base_url"]
    assert first.server.asked("/v1/models") == []
    assert refusal(api, {"openai.base_url": first.url, "openai.api_key": "hush"}) is None
    assert api.get("/api/models").json()["names"] == ["qwen3", "openai:big", "openai:small"]
    refused = refusal(api, {"model": "openai:smal"})
    assert (refused["unproven"], "mean openai:small?" in refused["detail"]) == (["model"], True)
    assert "Type the key again" in refusal(api, {"openai.base_url": second.url})["detail"]
    assert second.server.asked("/v1/models") == []

    assert refusal(api, {"search.searxng_url": f"{site.web.search.url}/search"}) is None
    refused = refusal(api, {"search.endpoints": {"arxiv": second.server.url}})
    assert "set not to contact" in refused["reasons"]["search.endpoints.arxiv"]


def test_the_model_is_named_only_while_it_can_be_used(site):
    def once(state):
        for _ in range(150):
            if (found := api.get("/api/model").json())["state"] == state:
                break
            time.sleep(0.1)
        assert found["state"] == state
        assert api.get("/api/health").json()["model"] == found["model"]
        return found

    site.ollama.models.clear()
    api = site.open(model=True)
    assert once("missing")["problem"] == "qwen3 is not installed"
    assert api.post("/api/model/download").status_code == 204
    assert once("ready")["model"] == "qwen3"
    assert api.post("/api/model/download").status_code == 409
    site.ollama.server.close()
    down = once("unusable")
    assert (down["model"], down["problem"]) == (None, "Ollama does not answer")
    assert "`ollama serve`" in down["advice"]
