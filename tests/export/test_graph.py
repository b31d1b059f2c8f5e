import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import pytest
from lxml import etree
from matplotlib import font_manager, rc_context
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text
from PIL import Image
from rich.text import Text as Styled

from tests.export import stress
from tests.export.reports import CHINESE, STOP
from tools.export.graph import graph_of
from tools.export.graph_picture import Picture, render_png, render_svg
from tools.records.log import CitationEdge, Finding, ResearchLog, Round
from ui.terminal.graph import show_graph
from ui.terminal.screen import Channel

pytestmark = pytest.mark.filterwarnings("error::UserWarning")  # Such as a missing glyph.


@pytest.fixture
def log():
    """A run that broke off in its third round."""
    log = stress.log_of(["Lenses", "Lamps", "Fog", "Tides"], "How far does it shine?", cited=2)
    log.findings = [
        Finding(query="range", depth=0, content="", sources=[1, 2]),
        Finding(query="optics", depth=0, content="", parent="range"),
        Finding(query="LED lamps", depth=1, content="", parent="range", sources=[2, 3, 1]),
    ]
    log.rounds = [Round(plan="", queries=q) for q in (["range", "optics"], ["LED lamps"], ["cost"])]
    first, second, *_ = (source.url for source in log.sources)
    log.citation_edges = [CitationEdge(citing=second, cited=url) for url in (first, "unread")]
    log.sources[3].retracted = True
    return log


def labels(picture):
    return [artist for artist in picture.figure.artists if isinstance(artist, Text)]


def test_the_tree_in_a_pipe(log):
    pipe = io.StringIO()
    show_graph(Channel(pipe), log)
    assert pipe.getvalue().splitlines() == [
        "How far does it shine?",
        "├─ Round 1: range (also drew on 2)",
        "│  ├─ [1] Lenses (cited; example.org)",
        "│  ├─ Round 1: optics (no evidence)",
        "│  └─ Round 2: LED lamps (also drew on 1)",
        "│     ├─ [2] Lamps (cited; cites 1; example.org)",
        "│     └─ [3] Fog (example.org)",
        "├─ Round 3: cost (not finished)",
        "└─ Other sources that were read",
        "   └─ [4] Tides (retracted; example.org)",
        "",
        f"4 questions in 3 rounds, 4 sources read, 2 cited. {STOP}",
    ]


def test_a_deep_tree_fits_a_narrow_ascii_terminal(log, monkeypatch):
    class Terminal(io.TextIOWrapper):
        def isatty(self):
            return True

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "40")
    log.findings += [
        Finding(query=f"step {n}", depth=n, content="", parent=f"step {n - 1}") for n in range(15)
    ]
    log.sources[0].title = "Lenses \x1b]0;title\x07that [bold]bend[/bold] the light of a lamp"
    file = Terminal(io.BytesIO(), encoding="ascii")
    show_graph(Channel(file), log)
    raw = file.buffer.getvalue().decode("ascii")
    lines = Styled.from_ansi(raw).plain.splitlines()
    assert max(map(len, lines)) <= 40
    assert "\x1b]" not in raw
    assert "|  |- [1] Lenses that [bold]bend[/bold]" in lines
    assert any("`- Round 15: step 14" in line for line in lines)
    assert "?" not in "".join(lines[1:])


def test_the_tree_needs_no_drawing_library():
    code = "import sys, ui.terminal.graph; print({'matplotlib', 'networkx'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_parents_that_are_unknown_or_circular_lose_no_question(log):
    log.rounds = []
    log.findings = [
        Finding(query=query, depth=0, content="", parent=parent, sources=[99])
        for query, parent in ("ab", "ba", "cc", "dz")
    ]
    assert [question.text for question in graph_of(log).questions] == list("abcd")


def test_a_large_graph_has_everything_and_nothing_overlaps():
    log = stress.large()
    picture = Picture(log)
    network = picture.layout.network
    kinds = [box.kind for box in network]
    assert [kinds.count(kind) for kind in ("question", "cited", "source")] == [30, 25, 75]
    edges = [(a.kind, kind) for a, _, kind in network.edges(data="kind")]
    assert edges.count(("question", "asks")) == sum(bool(f.parent) for f in log.findings)
    assert sum(kind == "cites" for _, kind in edges) == len(log.citation_edges)
    for a, b in combinations(network, 2):
        assert a.right < b.x or b.right < a.x or a.y + a.height < b.y or b.y + b.height < a.y
    texts = [label.get_text() for label in labels(picture)]
    assert {"[25]", "26", f"Why the research ended: {STOP}"} <= set(texts)
    assert min(label.get_fontsize() for label in labels(picture)) >= 8


def test_labels_stay_inside_their_boxes():
    picture = Picture(stress.log_of([stress.words(90), "W" * 200, CHINESE * 9], stress.words(99)))
    picture.figure.set_dpi(144)
    renderer = FigureCanvasAgg(picture.figure).get_renderer()
    height, inside = picture.figure.bbox.height, 0
    for label in labels(picture):
        x, y = label.get_position()
        extent = label.get_window_extent(renderer)
        assert extent.x1 < picture.figure.bbox.width
        for box in picture.layout.network:
            if box.x < x < box.right and box.y < y < box.y + box.height:
                inside += 1
                assert extent.x1 / 2 < box.right
                assert (height - extent.y0) / 2 < box.y + box.height
    assert inside > 30


def test_hostile_text_stays_text_whatever_the_users_matplotlib_settings():
    log = stress.log_of([r"$\frac{1}{$", "<script>x</script> --> \x00\ufffe", "c"], "$x^$")
    log.sources[0].url = "javascript:alert(1)"
    log.sources[1].url = 'https://example.org/"><script>'
    with rc_context({"text.usetex": True}):
        root = etree.fromstring(render_svg(log).content)
    assert not root.findall(".//{*}script")
    links = {link.get("{http://www.w3.org/1999/xlink}href") for link in root.iter("{*}a")}
    assert links == {"https://example.org/%22%3E%3Cscript%3E", "https://example.org/3"}


def test_a_character_comes_from_any_font_that_has_it_or_is_warned_of(log, monkeypatch):
    log.topic = "Circled Ⓐ"  # DejaVu Sans lacks it, and matplotlib's STIX has it.
    stix = font_manager.findfont("STIXGeneral")
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [stix, __file__])
    picture = Picture(log)
    assert "Circled Ⓐ" in [label.get_text() for label in labels(picture)]
    assert not picture.setter.warnings
    log.topic = "灯塔"
    (warning,) = render_svg(log).warnings
    assert "2 characters" in warning
    assert "U+706F" in warning


def test_a_run_with_nothing_in_it_draws_the_same_in_every_thread():
    log = ResearchLog(id="research_1", topic="Tides", timestamp="2026-01-02")
    with ThreadPoolExecutor(3) as pool:
        (content,) = {rendered.content for rendered in pool.map(render_png, [log] * 3)}
    assert Image.open(io.BytesIO(content)).format == "PNG"
    texts = {label.get_text() for label in labels(Picture(log))}
    assert {"No source was read", "Why the research ended: The run has not finished."} <= texts
