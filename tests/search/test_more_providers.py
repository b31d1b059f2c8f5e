import pytest

from tests.fakes import providers
from tests.fakes.providers import hacker_news_item as item
from tests.fakes.server import Reply
from tests.search.world import KEYS
from tools.records.source import Hit, SourceInfo
from utils.control import Control
from utils.errors import ReadError

ARTICLE = "https://en.wikipedia.org/wiki/Barn_owl"
THREAD = "https://news.ycombinator.com/item?id=1"
EXTRACT = (
    "A pale owl.\n"
    "It weighs \n  \n    \n      m\n    \n    {\\displaystyle m^{2}}\n  \n grams.\n\n\n"
    "== Habits ==\n\n\n=== Diet ===\nVoles.\n\n\n== Range ==\nWide.\n\n\n"
    "== References ==\n\n\n=== Books ===\nStrix, A. (1999)."
)


def read(world, url, provider):
    hit = Hit(SourceInfo(url=url, title="As found", year=2024), "", provider)
    return world.searcher.read(hit, Control())


def test_each_key_goes_in_its_own_header_and_limits_are_kept(everyone):
    world = everyone()
    world.search("brave", "tavily", "exa", limit=50)
    brave, tavily, exa = (world.requests(name)[0] for name in ("brave", "tavily", "exa"))
    assert brave.headers["X-Subscription-Token"] == KEYS["brave_api_key"]
    assert tavily.headers["Authorization"] == f"Bearer {KEYS['tavily_api_key']}"
    assert exa.headers["x-api-key"] == KEYS["exa_api_key"]
    sizes = (brave.query["count"], tavily.json["max_results"], exa.json["numResults"])
    assert sizes == ("20", 20, 50)


@pytest.mark.parametrize(
    ("name", "reply", "reason"),
    [
        ("brave", Reply({"error": {"detail": "Bad hunter2-brave"}}, 422), "422: Bad [hidden]"),
        ("tavily", Reply({"detail": {"error": "Over the plan"}}, 432), "no credit left"),
        ("tavily", Reply({"detail": {"error": "Too long"}}, 400), "400: Too long"),
        ("exa", Reply({"error": "Invalid key"}, 401), "refused"),
    ],
)
def test_a_refusal_names_the_key_s_setting(everyone, name, reply, reason):
    world = everyone()
    world.reply(name, reply)
    assert reason in world.search(name).failures[0].reason
    assert f"search.{name}_api_key" in world.warnings[0]


@pytest.mark.parametrize("name", ["brave", "tavily", "exa", "wikipedia", "hacker_news"])
def test_no_hits_is_an_answer_and_other_json_is_not(everyone, name):
    world = everyone()
    world.reply(name, getattr(providers, name)([]))
    found = world.search(name)
    assert found.answered and not (found.hits or found.failures)
    world.reply(name, Reply({"status": "ok"}))
    assert not world.search(name).answered


@pytest.mark.parametrize("name", ["brave", "wikipedia", "hacker_news"])
def test_markup_goes_and_an_odd_record_loses_no_other(everyone, name):
    text = '<span class="m">Owls</span> &amp; <strong>vector&lt;int&gt;</strong><p>p < 1'
    world = everyone()
    pages = [(None, None, [1], "?"), ("https://a.example/", "Owls", text, 2020)]
    world.reply(name, getattr(providers, name)(pages))
    hit = world.search(name).hits[-1]
    assert (hit.snippet, hit.info.year) == ("Owls & vector<int> p < 1", 2020)


@pytest.mark.parametrize(("language", "edition"), [("de", "de"), ("zh-CN", "zh"), ("x.y/", "en")])
def test_the_language_picks_wikipedia_s_edition(everyone, language, edition):
    world = everyone()
    world.reply("wikipedia", providers.wikipedia([("", "Who? & C# (née)", "", 2020)]))
    [hit] = world.search("wikipedia", language=language).hits
    assert hit.info.url == f"https://{edition}.wikipedia.org/wiki/Who%3F_%26_C%23_(n%C3%A9e)"
    assert hit.info.kind == "encyclopedia"


@pytest.mark.parametrize(("name", "field"), [("wikipedia", "srsearch"), ("hacker_news", "query")])
def test_a_question_becomes_ever_fewer_keywords(everyone, name, field):
    world = everyone()
    world.reply(name, getattr(providers, name)([]))
    world.search(name, text='Why is -node.js "slower" than C++ at parsing big files? site:a.org')
    sent = [request.query[field] for request in world.requests(name)]
    assert sent == [
        "node.js slower C++ parsing big files",
        "node.js slower C++ parsing",
        "node.js C++",
    ]


def test_an_article_is_read_under_its_headings(everyone):
    world = everyone()
    world.reply("wikipedia", providers.wikipedia_article("Western barn owl", EXTRACT))
    document = read(world, ARTICLE, "wikipedia")
    assert world.requests("wikipedia")[0].query["titles"] == "Barn_owl"
    assert (document.info.url, document.info.year) == (f"{ARTICLE[:-8]}Western_barn_owl", 2024)
    assert [(block.headings, block.text) for block in document.blocks] == [
        ((), "A pale owl."),
        ((), "It weighs m^{2} grams."),
        (("Habits", "Diet"), "Voles."),
        (("Range",), "Wide."),
    ]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (Reply({"query": {"pages": {"-1": {"missing": ""}}}}), "no article with that title"),
        (Reply({"error": {"info": "Too busy."}}), "Wikipedia at .* reported an error: Too busy.$"),
        (providers.wikipedia_article("Barn owl", ""), "no text"),
        (Reply("", 500), "HTTP 500"),
    ],
)
def test_an_article_that_cannot_be_read_says_why(everyone, reply, reason):
    world = everyone()
    world.reply("wikipedia", reply)
    with pytest.raises(ReadError, match=reason):
        read(world, ARTICLE, "wikipedia")


def test_only_a_provider_s_own_pages_are_read_through_it(everyone):
    world = everyone()
    world.reply("wikipedia", providers.wikipedia_article("Barn owl", "Pale."))
    assert read(world, ARTICLE, "searxng").text == "Pale."  # An endpoint takes all its traffic.
    assert not read(world, "https://en.wikipedia.org.example/wiki/Owl", "wikipedia")
    assert not read(everyone(providers=["searxng"]), ARTICLE, "wikipedia")
    assert not read(everyone(endpoints={}), ARTICLE, "searxng")
    assert len(world.server.requests) == 1


def test_a_discussion_is_cited_by_its_own_address(everyone):
    comment = {"objectID": "5", "title": None, "story_title": "Owls", "comment_text": "Hoo"}
    unanswered = {"objectID": "6", "title": "A link", "url": "https://a.example", "num_comments": 0}
    world = everyone()
    world.reply("hacker_news", Reply({"hits": [comment, unanswered]}))
    [hit] = world.search("hacker_news").hits
    assert (hit.info.url, hit.info.kind) == (f"{THREAD[:-1]}5", "discussion")
    world.server.routes["/hacker_news/api/v1/items/5"] = Reply(item("bubo", "Hoo"))
    assert world.searcher.read(hit, Control()).info.title == "Comment on “Owls”"


def test_a_thread_is_read_in_order_with_each_writer_s_name(everyone):
    reply = item("tyto", "Try:<p><pre><code>  a &lt; b\n  c\n</code></pre>Done.")
    deleted = item(None, None, reply)
    story = item("strix", "One.<p>It&#x27;s <i>two</i>.", deleted, item("bubo", "Last."))
    world = everyone()
    world.server.routes["/hacker_news/api/v1/items/1"] = Reply(story | {"type": "story"})
    blocks = read(world, THREAD, "hacker_news").blocks
    assert [(*block.headings, block.kind, block.text) for block in blocks] == [
        ("Post by strix", "paragraph", "One."),
        ("Post by strix", "paragraph", "It's two."),
        ("Comment by tyto", "paragraph", "Try:"),
        ("Comment by tyto", "code", "  a < b\n  c"),
        ("Comment by tyto", "paragraph", "Done."),
        ("Comment by bubo", "paragraph", "Last."),
    ]


def test_a_huge_thread_is_cut_and_says_so(everyone):
    world = everyone()
    thread = item("strix", "Hoo", *[item("bubo", "Hoo")] * 1000)
    world.server.routes["/hacker_news/api/v1/items/1"] = Reply(thread)
    document = read(world, THREAD, "hacker_news")
    assert (len(document.blocks), document.truncated) == (1000, True)
