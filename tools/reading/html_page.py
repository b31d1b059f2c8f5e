"""Read a web page: what it says of itself, its content, and whether that is all of it."""

import re

from tools.reading.dates import as_fields
from tools.reading.html_blocks import find_pieces, to_blocks
from tools.reading.html_content import content_of
from tools.reading.html_date import date_of
from tools.reading.html_lines import lines_of, opening
from tools.reading.html_metadata import describe
from tools.reading.html_shown import show
from tools.reading.html_tree import load, remove_furniture
from tools.reading.omissions import partly_read
from tools.reading.retractions import says_retracted
from tools.reading.walls import LITTLE_READ, is_little, refuse_walls
from tools.records.source import Document, SourceInfo

_FOOTERS = "(//footer|//div[@id='footer' or @class='footer'])[last()]|//article[.//h1]/footer"
_TO_FILL = (
    "(//main|//app-root|//div[@id = 'app' or @id = 'root' or @id = 'content' or @id = '__next'"
    " or @id = '__nuxt'])[not(normalize-space())]"
)
_FORUM = re.compile(r"DiscussionForumPosting|QAPage|class=.(?:thread|forum|discussion)[\"' ]")
_FORUM_NAME = re.compile(r"(?i)\b(?:forums?|(?:show)?threads?|viewtopic|discuss(?:ions)?)\b")


def parse_html(text: str, info: SourceInfo) -> Document:
    """The content of a page. `info` holds what is known without it. Raises ReadError."""
    root, truncated = load(text)
    info, paid = describe(root, info)
    notices = root.xpath("string(//noscript)")
    in_scripts = re.findall(r'"([^"\n]{60,})', "\n".join(root.xpath("//script/text()")))
    is_scripted = bool(root.xpath("//script[not(contains(@type, 'json'))]"))
    hidden = show(root)
    whole_page = " ".join(root.itertext())
    footer = [line for part in root.xpath(_FOOTERS) for line in lines_of(part)]
    is_forum = bool(_FORUM.search(text) or _FORUM_NAME.search(f"{info.url} {info.title}"))
    remove_furniture(root, is_forum)
    # Dates and notices often stand outside the main content, so all of the page is looked at.
    lines = lines_of(root.find("body"))
    top = (line.text for line in opening(lines, info.title))
    retracted = info.retracted or says_retracted([info.title], top, info.kind == "paper")
    when = as_fields(date_of(info, lines, footer))
    info = info.model_copy(update={**when, "retracted": retracted})
    everything = find_pieces(root)
    pieces = content_of(root, everything, is_forum) or everything * (info.origin == "local")
    document = Document(info, to_blocks(pieces, info.title), truncated)
    if info.origin == "public":
        title = f"{info.title} | {' '.join(root.xpath('string(//h1)').split())}"
        refuse_walls(title, document.text, f"{notices} {whole_page}", paid, text)
    others = [*hidden, *in_scripts, *(piece.text for piece in everything if not piece.is_links)]
    is_shell = is_scripted and bool(root.xpath(_TO_FILL) and not root.xpath("//@without-scripts"))
    is_partial = is_little(document.text, others, is_shell)
    return partly_read(document, LITTLE_READ) if is_partial else document
