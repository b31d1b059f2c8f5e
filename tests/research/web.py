"""A small web about a made-up fish lift, and a search engine over it."""

from tests.fakes import searxng
from tests.fakes.server import Reply
from utils.words import terms

TOPIC = "Orrin fish lift"
HEIGHT = "The Orrin fish lift raises salmon 42 metres from the river to the reservoir."
CYCLE = "One cycle of the Orrin fish lift takes four hours from the first gate to the last."
COUNT = "Wardens counted 1,200 salmon at the Orrin fish lift during the autumn run of 2019."
PAGES = {
    "/overview": {
        "Orrin fish lift": [
            f"{HEIGHT} Engineers built the lift inside the concrete dam in 1959.",
            "The Orrin fish lift is a flooded shaft that lets migrating fish pass a high dam.",
        ],
        "Chambers": [
            "The lower chamber of the Orrin fish lift attracts fish with a steady current.",
            "A sloping shaft joins the lower chamber of the fish lift to the upper chamber.",
            "The upper chamber of the Orrin fish lift opens straight into the reservoir.",
        ],
    },
    "/operation": {
        "Operating the Orrin fish lift": [
            CYCLE,
            "An operator closes the lower sluice of the Orrin fish lift so that the shaft fills.",
            "Rising water carries the salmon up the Orrin fish lift without any pump or basket.",
        ],
    },
    "/counts": {
        "Salmon counts at the Orrin fish lift": [
            COUNT,
            "An infrared counter records the length of every fish that leaves the Orrin lift.",
            "Most salmon enter the Orrin fish lift at dusk, after heavy rain in the glen.",
        ],
    },
    "/limits": {
        "Limitations of the Orrin fish lift": [
            "Young smolts rarely find the entrance of the Orrin fish lift on their way down.",
            "Ice keeps the Orrin fish lift closed from December until the end of February.",
            "Eels cannot use the Orrin fish lift because its entrance current is too strong.",
        ],
    },
    "/bread": {
        "Baking rye bread": ["Rye dough needs a sour starter and a long rest in a warm kitchen."]
    },
}


def html(sections, head=""):
    title = next(iter(sections))
    body = "".join(
        f"<h{1 + bool(i)}>{heading}</h{1 + bool(i)}>" + "".join(f"<p>{p}</p>" for p in paragraphs)
        for i, (heading, paragraphs) in enumerate(sections.items())
    )
    return Reply(f"<html><head><title>{title}</title>{head}</head><body>{body}</body></html>")


def text_of(sections):
    return " ".join(paragraph for paragraphs in sections.values() for paragraph in paragraphs)


class Web:
    """Pages on hosts of their own. A search finds those that share a word with the query."""

    def __init__(self, serve):
        self._serve = serve
        self.pages, self.replies, self.downloads = {}, {}, []
        self.search = serve(searxng.routes(self._hits))

    def add(self, path, sections, reply=None):
        def answer(request):
            self.downloads.append(site.url + path)
            given = self.replies[site.url + path]
            return given(request) if callable(given) else given

        site = self._serve({path: answer}, f"127.0.0.{len(self.pages) + 2}")
        self.replies[site.url + path] = reply or html(sections)
        self.pages[site.url + path] = sections
        return site.url + path

    def add_all(self, pages):
        return [self.add(path, sections) for path, sections in pages.items()]

    @property
    def queries(self):
        return list(dict.fromkeys(searxng.queries(self.search)))

    def _hits(self, query):
        def shared(url):
            sections = self.pages[url]
            return len(set(terms(query)) & set(terms(f"{' '.join(sections)} {text_of(sections)}")))

        return [
            searxng.result(url, next(iter(self.pages[url])), text_of(self.pages[url])[:200])
            for url in sorted(filter(shared, self.pages), key=shared, reverse=True)
        ]
