"""Decide which figures of a table can be compared. A wrong chart is worse than none."""

import re
from collections.abc import Callable, Sequence

from tools.export.figures import PEOPLE, Figure, figures_in
from tools.export.grid import Cell, Grid
from tools.export.tree import Bar, Chart
from tools.records.log import ResearchLog
from utils.text import shorten
from utils.words import terms

_FEWEST_BARS, _MOST_CHARTS, _MOST_NAMED = 3, 2, 8
# A bare number or a percentage does not say what it measures, so its heading has to.
_MEASURE = re.compile(
    r"(?i)[%$€£¥]|^n$|\b(?:how (?:many|much)|number of|sample|participant|patient|population|count"
    r"|total|cost|price|fee|revenue|age|rate|share|percent(?:age)?|proportion|prevalence|accuracy"
    r"|effic(?:acy|iency)|effectiveness|mortality|survival|growth|inflation|unemployment|yield"
    r"|height|length|weight|capacity|speed|duration|power|area|distance|dose)s?\b"
)
# Under these, each row speaks of something else, or its number is a name.
_NO_MEASURE = re.compile(
    r"(?i)\b(?:r[eé]sult(?:at|ado)?|ergebnis|outcome|finding|effect|conclusion|note|version|id"
    r"|code|rank(?:ing)?|date|release|edition|phase|stage|grade)s?\b|結果|结果"
)
_PERIOD = r"(?: [^\W\d]+)?(?: ?/ ?| per | an? )(hour|day|week|month|year)"


def charts_of(grid: Grid, log: ResearchLog, name_of: Callable[[int], str]) -> list[Chart]:
    """The charts of a table's fullest columns, or of its rows if they are the criteria."""
    lines = [grid.header, *grid.rows]
    names, *series = columns = [list(column) for column in zip(*lines, strict=True)]
    is_turned = _as_criteria(columns[0][1:], log) > _as_criteria(grid.header[1:], log)
    if is_turned and grid.section.role != "evidence":
        names, *series = lines
    charts = (_chart(names[1:], each, log, name_of) for each in series)
    return sorted(filter(None, charts), key=lambda chart: -len(chart.bars))[:_MOST_CHARTS]


def numbers_of(grid: Grid, log: ResearchLog) -> dict[str, dict[int, float]]:
    """A further column for each of comparable figures, to sort by. A range is no number."""
    columns = list(zip(grid.header, *grid.rows, strict=True))[1:]
    read = ((h.text, _comparable(h.text, cells, log).items()) for h, *cells in columns)
    single = {f"{h}: number": {n: f.low for n, f in each if f.low == f.high} for h, each in read}
    return {heading: numbers for heading, numbers in single.items() if numbers}


def _comparable(heading: str, cells: Sequence[Cell], log: ResearchLog) -> dict[int, Figure]:
    """The checked figures that share a unit and a period, by their place. Empty if they are few."""
    read = figures_in([cell.text for cell in cells], log.tree.language if log.tree else "en")
    found = {n: f for n, f in enumerate(read) if f and cells[n].verdict == "supported"}
    if any(figure.unit == PEOPLE for figure in found.values()):
        found = {n: f._replace(unit=f.unit or PEOPLE) for n, f in found.items()}
    # "35 league titles", "27" and "11 league wins" all count what "League titles" asks for.
    worded = [figure.unit for figure in found.values() if figure.unit]
    is_counted = all(re.fullmatch(r"[^\W\d]+(?: (?!per )[^\W\d]+)*", unit) for unit in worded)
    if worded and is_counted and set(terms(heading)).intersection(*map(terms, worded)):
        found = {n: figure._replace(unit=worded[0]) for n, figure in found.items()}
    units = [figure.unit for figure in found.values()]
    unit = max(units, key=units.count, default="")
    found = {n: figure for n, figure in found.items() if figure.unit == unit}
    is_amount = any(re.search(r"\d,\d{3}|illion", cells[n].text) for n in found)
    is_unnamed = not (unit or is_amount) or unit.startswith("%")
    years = [re.match(r"(?:1\d|20)\d\d(?![\d.,])", cells[n].text) for n in found]
    # A cell may leave out the "a month" that its source has.
    periods = {
        period
        for n in found
        for digits in re.findall(r"\d[\d.,]*\d|\d", cells[n].text)
        for citation in cells[n].citations
        for period in re.findall(rf"(?<![\d.,]){re.escape(digits)}{_PERIOD}", citation.quote)
    }
    is_refused = (
        len(found) < _FEWEST_BARS
        or 1.5 * len(found) < sum(cell.verdict == "supported" for cell in cells)
        or _NO_MEASURE.search(heading)
        or (is_unnamed and not _MEASURE.search(heading))
        or (all(years) and not (unit == PEOPLE or (_MEASURE.search(heading) and unit)))
        or (len(periods) > 1 and "per " not in unit)
    )
    return {} if is_refused else found


def _as_criteria(names: Sequence[Cell], log: ResearchLog) -> float:
    """The share of these names that are of criteria, less that of the things compared."""
    asked = (log.brief.criteria, log.brief.sides) if log.brief else ((), ())
    criteria, sides = ({each.casefold() for each in listed} for listed in asked)
    texts = [name.text.casefold() for name in names]
    marks = [bool(t in criteria or _MEASURE.search(t)) - (t in sides) for t in texts]
    return sum(marks) / (len(marks) or 1)


def _chart(
    names: list[Cell], series: list[Cell], log: ResearchLog, name_of: Callable[[int], str]
) -> Chart | None:
    heading, *cells = series
    figures = _comparable(heading.text, cells, log)
    if len(set(figures.values())) < 2 or len({names[n].text for n in figures}) < len(figures):
        return None
    ends = [0.0, *(end for figure in figures.values() for end in figure[:2])]
    least, width = min(ends), max(ends) - min(ends)
    bars, left_out = [], dict[str, list[str]]()
    for place, (name, cell) in enumerate(zip(names, cells, strict=True)):
        if place in figures:
            low, high, _ = figures[place]
            edges = (min(low, 0), min(high, 0), max(low, 0), max(high, 0), 0)
            cited = "; ".join(map(name_of, cell.sources)).replace("]; [", "][")
            figure = f"{cell.text} {cited if cited.startswith('[') else f'({cited})'}"
            shares = (round((edge - least) / width, 4) for edge in edges)
            bars.append(Bar(shorten(name.text, 60), figure, *shares))
        else:
            why = "no comparable figure" if cell.verdict == "supported" else cell.standing
            left_out.setdefault(why, []).append(shorten(name.text, 40))
    notes = ["Checked cells only."]
    notes += ["The faint part of a bar is a range."] * any(f.low < f.high for f in figures.values())
    for why, named in left_out.items():
        more = f" and {len(named) - _MOST_NAMED} more" * (len(named) > _MOST_NAMED)
        notes.append(f"Left out ({why}): {'; '.join(named[:_MOST_NAMED])}{more}.")
    return Chart(heading.text, tuple(bars), " ".join(notes))
