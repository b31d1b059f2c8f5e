"""A stand-in for SearXNG: `server = serve(searxng.routes([searxng.result(url, title, text)]))`.

Set search.searxng_url to `server.url`. For a fault, serve `{"/search": JSON_DISABLED}` or the like.
"""

from tests.fakes.server import Reply

JSON_DISABLED = Reply("<!doctype html><title>403 Forbidden</title><h1>Forbidden</h1>", 403)
RATE_LIMITED = Reply("Too Many Requests", 429, {"Retry-After": "3600"})


def result(url, title="A page", content="", **fields):
    return {
        "url": url,
        "title": title,
        "content": content,
        "engine": "bing",
        "engines": ["bing"],
        "template": "default.html",
        "category": "general",
        "score": 1.0,
        "publishedDate": None,
        **fields,
    }


def reply(results=(), *, infoboxes=(), failed=()):
    """`failed` names the engines that did not answer."""
    return Reply(
        {
            "query": "",
            "results": list(results),
            "answers": [],
            "corrections": [],
            "infoboxes": list(infoboxes),
            "suggestions": [],
            "unresponsive_engines": [[name, "CAPTCHA"] for name in failed],
        }
    )


def routes(results=(), *, failed=(), engines=("google", "bing"), page_size=20):
    """`results` is a list, or a function from the query's text to one."""

    def search(request):
        if request.query.get("format") != "json":
            return Reply("<!doctype html><title>SearXNG</title>")
        if not request.query.get("q"):
            return Reply({"error": "No query"}, 400)
        found = list(results(request.query["q"]) if callable(results) else results)
        start = (int(request.query.get("pageno", 1)) - 1) * page_size
        return reply(found[start : start + page_size], failed=failed)

    installed = [{"name": name, "enabled": True, "categories": ["general"]} for name in engines]
    return {"/search": search, "/config": Reply({"engines": installed})}


def queries(server):
    """The text of each search that a server was asked for."""
    return [request.query.get("q") for request in server.asked("/search")]
