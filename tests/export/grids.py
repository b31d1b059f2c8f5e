"""Logs of evidence tables, and of comparisons with figures."""

from tests.export.reports import Writer, line, on, paragraph, table
from tools.records.markdown import Markdown
from tools.records.report import Cite, Section

MISSING = "Not found"


def grid_log(header, rows, role="evidence", language="en", title="Lamps compared"):
    """Each row has a source. A cell that ends in "?" is not confirmed; a pair has its quote."""
    w = Writer(language)

    def cell(text, source):
        text, quote = text if isinstance(text, tuple) else (text, f"The study gives {text} here.")
        if text == MISSING:
            return text
        if text.endswith("?"):
            return w.say(text[:-1], verdict="unconfirmed")
        return w.say(text, on(source, quote, page=source.n % 3 or None))

    lines = []
    for n, (name, *cells) in enumerate(rows, 1):
        source = w.source(f"https://lamps.example/{n}", f"On {name}", authors=[f"A. Row{n}"])
        named = line(name, Cite(source=n)) if role == "evidence" else name
        lines.append([named, *(cell(text, source) for text in cells)])
    sections = [Section(role=role, heading="", blocks=(table(header, *lines),))]
    if role != "evidence":
        said = w.say("Lamps differ.", on(w.sources[0], "Lamps differ."))
        sections.insert(0, w.part("summary", paragraph(said)))
    log = w.log(title, sections)
    log.report = Markdown(w.claims, w.sources, language).report(log.tree)
    return log


def trials():
    """30 rows by 4 columns."""
    designs = ("Randomised controlled trial", "Prospective cohort study", "Case-control study")
    rows = []
    for n in range(30):
        size = f"{(n * 37 % 29 + 1) ** 2 * 7:,} {('patients', 'participants', 'women')[n % 3]}"
        size = {4: MISSING, 9: "9,999 patients?", 17: "12 trials", 22: MISSING}.get(n, size)
        result = f"Falls were {10 + n}% less frequent with night lights than with usual care"
        name = f"Keeper{n + 1} et al. {1995 + n}" + ": night lights and falls on wards" * (
            n % 4 == 0
        )
        months = MISSING if n % 7 == 3 else f"{6 + n % 5 * 6} {'weeks' if n % 2 else 'months'}"
        rows.append([name, designs[n % 3], size, months, result + "?" * (n == 2)])
    header = ["Paper", "Design", "Sample size", "Follow-up", "Main result"]
    return grid_log(header, rows, title="Night lights and falls in hospital")


def lamps():
    """3 rows by 8 columns."""
    header = "Lamp|Cost|Life|Efficiency|First sold|Range|Upkeep|Who makes it?|Main drawback"
    rows = (
        "LED array|$1.2 million|50,000 hours|40–50%|1999|24 nautical miles|Cleaned once a year"
        "|Several makers in Europe and Asia|Ice does not melt on the cold lens in winter",
        "Metal halide|$450,000|15,000 hours|24%|1964|22 nautical miles?|New bulb every two years"
        "|Not found|Takes several minutes to reach full brightness",
        "Halogen|about $80,000|2,000 hours|3.5%|1959|18 nautical miles|Bulb changed each quarter"
        "|Two specialist manufacturers|Most of the power is lost as heat?",
    )
    return grid_log(header.split("|"), [row.split("|") for row in rows])
