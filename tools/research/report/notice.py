"""What a reader must know before the answer: that much of the web was out of reach."""

from collections.abc import Sequence

from tools.records.log import WebState
from tools.records.source import Source
from utils.text import counted

UNNAMED = (
    "The web was not searched, since the question does not say what “{}” is about, and words from "
    "your files are never sent. Ask again with the subject, as in “… the published evidence on "
    "SUBJECT?”"
)


def notice(web: Sequence[WebState], cited: Sequence[Source]) -> str:
    """Sentences on how the queries fared and what could be read. Empty if all went well."""
    asked = len(web) - web.count("unasked")
    lost, crippled = web.count("lost"), web.count("crippled")
    snippets = sum(source.read_as == "snippet" for source in cited)
    queries = counted(asked, "query", "queries")
    faults = []
    if lost:
        faults += [f"Web search failed for {lost} of {queries}."]
    # An obscure query finds little on the best of days, and some sites always refuse.
    if crippled and 2 * (crippled + lost) >= asked:
        faults += [f"Web search was impaired for {crippled} of {queries}."]
    if 2 * snippets > len(cited):
        sources = counted(len(cited), "cited source")
        faults += [f"Only a search engine's snippet was seen of {snippets} of {sources}."]
    return " ".join([*faults, "Important sources may be missing."]) if faults else ""
