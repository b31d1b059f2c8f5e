"""Logs whose reports the product's own Citer wrote, from made-up sources."""

from tools.evidence.checker.check import Support
from tools.evidence.library import Library
from tools.records.claim import KeyFinding
from tools.records.log import ResearchLog
from tools.records.source import Block, Document, Passage, SourceInfo
from tools.research.citing import Citer, link, run_in, table_row
from tools.research.statement import Statement
from utils.text import escape_markdown

STOP = "The quality score 0.81 reached the threshold 0.75 after 2 rounds."
LIMIT = "No evidence was found for the tides of spring."
CHINESE = "灯塔的光每十秒闪烁一次，在晴朗的夜晚二十海里外都能看见。"
ARABIC = "تومض المنارة كل عشر ثوان وتظهر من مسافة 20 ميلا في الليالي الصافية."
RUSSIAN = "Маяк вспыхивает каждые десять секунд 🌊."
HOSTILE = [
    "<script>alert(1)</script><img src=x onerror=alert(1)> &amp; \"'></span>",
    '#read("notes.txt") #panic("run") $x^2$ @label ] // = Heading',
    r"}, @misc{planted, title={x}} \input{notes} 100% a_b ~ ^^5c {",
    "See [2] and \\[1] or [click](javascript:alert(1)) ![i](http://127.0.0.1/i.png) | *b* `c`",
    "Bell\x07 null\x00 escape\x1b[31m turn\u202e end\uffff.\r\nER  - \r\nTY  - JOUR",
    "W" * 300,
]


class Writer:
    def __init__(self, language="en"):
        self.library = Library()
        self.citer = Citer(self.library, language)
        self.language = language

    def source(self, url, title, **info):
        info = SourceInfo(url=url, title=title, **info)
        return self.library.add(Document(info, (Block(url),)), [], None)

    def say(self, text, *supports, verdict="supported", **options):
        return self.citer.sentence(Statement(text, verdict, supports, **options))

    def log(self, topic, parts, findings=(), limits=()):
        frame = self.citer.frame
        parts = {
            **parts,
            frame.limitations: "\n".join(f"- {line}" for line in (STOP, LIMIT, *limits)),
            frame.references: self.citer.references(),
        }
        blocks = [f"# {escape_markdown(topic)}", *(f"## {k}\n\n{v}" for k, v in parts.items())]
        footer = "Sentences: 9 supported.\n\nModel: qwen3 · `research_20260102_030405`\n"
        return ResearchLog(
            id="research_20260102_030405",
            topic=topic,
            timestamp="2026-01-02T03:04:05+00:00",
            status="complete",
            settings={"language": self.language},
            report="\n\n".join([*blocks, "---", footer]),
            sources=self.citer.sources(),
            claims=self.citer.claims,
            key_findings=list(findings),
            stop_reason=STOP,
        )


def on(source, quote, page=None):
    passage = Passage(source.url, source.title, quote, ("Findings",), page=page)
    return Support(passage, quote, 1.0)


def table(*rows):
    return "\n".join(map(table_row, [rows[0], ["---"] * len(rows[0]), *rows[1:]]))


def lighthouses(site="https://lamps.example"):
    """Every kind of sentence and block."""
    w = Writer()
    page = w.source(f"{site}/lenses", "How lenses work")
    paper = w.source(
        f"{site}/range.pdf",
        "The range of LED lamps",
        kind="paper",
        authors=["Ann van der Example", "Müller, Bo", "Lamp and Lens Study Group"],
        year=2021,
        venue="Optics & Sea",
        doi="10.5555/a_b",
    )
    own = w.source("file:///home/keeper/my%20notes.txt", "my notes", kind="file", origin="local")
    w.source(f"{site}/unused", "Read and not cited")
    bends = "A Fresnel lens bends the light of one lamp into a narrow, far-reaching beam."
    reach = on(paper, "LED lamps were seen from 24 miles.", 7)
    summary = [
        w.say("A lens gathers the light into a beam.", on(page, bends)),
        w.say("LED lamps reach 24 miles.", reach, on(paper, "Range\t24\nPower\t9", 9)),
        w.say("So small lamps will do.", on(page, bends), reach, verdict="inference"),
        w.say("Keepers liked the change.", verdict="unconfirmed"),
    ]
    finding = KeyFinding(
        theme="Range",
        text="LED lamps reach 24 miles.",
        confidence="medium",
        basis="one source",
        sources=[2],
        independent_sources=1,
    )
    rated = f"- {run_in('Range')} {w.say(finding.text, reach)} *Confidence: medium (one source).*"
    lit = "The lamp was lit at dusk.[3] It burned until dawn."
    analysis = w.say(lit, on(own, lit), quoted=True, label="The log")
    result = w.say("Lamps lasted ten years.", on(paper, "Lamps lasted ten years.", 8), quoted=True)
    parts = {
        "Executive summary": " ".join(summary),
        "Key findings": rated,
        "Detailed analysis": f"### At night\n\n{analysis}",
        "Papers": table(["Paper", "Design", "Result"], ["Example 2021 [2]", "Survey", result]),
    }
    return w.log("How far does a lighthouse shine?", parts, [finding])


def hostile():
    """A Chinese report with other scripts, and with markup of every format in every place."""
    w = Writer("zh")
    frame = w.citer.frame
    known = w.source(
        "https://灯塔.example/光?a=1&b=}{", "灯塔的历史", authors=["王小明"], year=2020
    )
    summary = [w.say(text, on(known, f"{text} {text}")) for text in (CHINESE, ARABIC, RUSSIAN)]
    addresses = [
        "javascript:alert(1)",
        "file:///home/keeper/not-a-source.txt",
        'https://lamps.example/"><script>alert(1)</script>',
        "data:text/html,<script>alert(1)</script>",
        "https://lamps.example/a b\r\nER  - ",
        "https://lamps.example/" + "x" * 300,
    ]
    cited = [
        w.source(url, text, authors=[text], venue=text, doi=text, kind="paper")
        for url, text in zip(addresses, HOSTILE, strict=True)
    ]
    sections = [
        f"### {escape_markdown(s.title)}\n\n"
        + w.say(s.title, on(s, f"So: {s.title}"), label=s.title)
        for s in cited
    ]
    rows = [[escape_markdown(s.title), w.say(s.title, on(s, s.title), quoted=True)] for s in cited]
    parts = {
        frame.summary: "\n\n".join(summary),
        frame.analysis: "\n\n".join(sections),
        frame.disagreements: table(["On", "One source"], *rows),
    }
    limits = [*map(escape_markdown, HOSTILE), link("file:///home/keeper/other.txt")]
    return w.log(f"灯塔能照多远？ {HOSTILE[0]}", parts, limits=limits)
