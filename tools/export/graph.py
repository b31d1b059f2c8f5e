"""A run as a tree of questions and sources, which the picture and the terminal both show."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from tools.export.plain import clean_line
from tools.records.log import Finding, ResearchLog
from tools.records.report import References
from tools.records.source import Source
from utils.text import counted
from utils.urls import site_of

OTHER_SOURCES = "Other sources that were read"


@dataclass(frozen=True)
class Leaf:
    """A source, whether the report cites it, and the numbers of the papers that it cites."""

    source: Source
    cited: bool
    cites: tuple[int, ...]

    @property
    def title(self) -> str:
        """What the source is called."""
        return clean_line(self.source.title) or clean_line(self.source.url)

    @property
    def remarks(self) -> list[str]:
        """What there is to say beside the title, the gravest first."""
        source = self.source
        site = "your file" if source.origin == "local" else clean_line(site_of(source.url))
        remarks = (
            "retracted" if source.retracted else "",
            f"cites {_listed(self.cites)}" if self.cites else "",
            f"repeats {source.reprint_of}" if source.reprint_of else "",
            site,
            str(source.year or ""),
        )
        return [remark for remark in remarks if remark]


@dataclass
class Question:
    """A query. `round` counts from 1, and `also` numbers its sources that stand elsewhere."""

    text: str
    round: int
    finished: bool
    leaves: list[Leaf] = field(default_factory=list)
    also: list[int] = field(default_factory=list)
    children: list["Question"] = field(default_factory=list)

    @property
    def remark(self) -> str:
        """What the question's own leaves do not show."""
        if self.also:
            return f"{'also ' if self.leaves else ''}drew on {_listed(self.also)}"
        if self.leaves:
            return ""
        return "no evidence" if self.finished else "not finished"

    def with_descendants(self) -> Iterator["Question"]:
        """This question, then all that it led to."""
        yield self
        for child in self.children:
            yield from child.with_descendants()


@dataclass(frozen=True)
class ResearchGraph:
    """`roots` follow from the topic itself. `others` are the sources of no question."""

    topic: str
    roots: list[Question]
    others: list[Leaf]

    @property
    def questions(self) -> list[Question]:
        """Every question, each parent before its children."""
        return [question for root in self.roots for question in root.with_descendants()]

    @property
    def leaves(self) -> list[Leaf]:
        """Every source, once."""
        return [leaf for question in self.questions for leaf in question.leaves] + self.others

    @property
    def totals(self) -> str:
        """The size of the run in one line."""
        questions, leaves = self.questions, self.leaves
        return (
            f"{counted(len(questions), 'question')} in "
            f"{counted(len({question.round for question in questions}), 'round')}, "
            f"{counted(len(leaves), 'source')} read, {sum(leaf.cited for leaf in leaves)} cited"
        )


def graph_of(log: ResearchLog) -> ResearchGraph:
    """The tree of a run, finished or not. A source stands under the question it answered best."""
    leaves = _leaves(log)
    findings = sorted([*log.findings, *unfinished(log)], key=lambda finding: finding.depth)
    places = [(rank, i, n) for i, f in enumerate(findings) for rank, n in enumerate(f.sources)]
    homes = {n: i for _, i, n in sorted(places, reverse=True)}
    roots: list[Question] = []
    by_query: dict[str | None, Question] = {}
    for i, finding in enumerate(findings):
        question = Question(clean_line(finding.query), finding.depth + 1, finding in log.findings)
        numbers = sorted(leaves.keys() & finding.sources)
        question.leaves = [leaves[n] for n in numbers if homes[n] == i]
        question.also = [n for n in numbers if homes[n] != i]
        parent = by_query.get(finding.parent)
        (parent.children if parent else roots).append(question)
        by_query.setdefault(finding.query, question)
    others = [leaves[n] for n in sorted(leaves.keys() - homes.keys())]
    return ResearchGraph(clean_line(log.topic), roots, others)


def unfinished(log: ResearchLog) -> list[Finding]:
    """Empty findings for the queries that were planned when the run broke off."""
    answered = {finding.query for finding in log.findings}
    return [
        Finding(query=query, depth=depth, content="")
        for depth, record in enumerate(log.rounds)
        for query in record.queries
        if query not in answered
    ]


def ending(log: ResearchLog) -> str:
    """Why the run stopped. One that was killed, or still goes on, has no reason in its log."""
    return clean_line(log.stop_reason) or "The run has not finished."


def _leaves(log: ResearchLog) -> dict[int, Leaf]:
    cited = {citation.source for claim in log.claims for citation in claim.citations}
    cited |= {paper.source for paper in log.papers}
    blocks = (b for s in (log.tree.having("references") if log.tree else ()) for b in s.blocks)
    cited.update(*(block.sources for block in blocks if isinstance(block, References)))
    numbers = {source.url: source.n for source in log.sources}
    cites: dict[str, set[int]] = {}
    for edge in log.citation_edges:
        if edge.cited in numbers and edge.cited != edge.citing:
            cites.setdefault(edge.citing, set()).add(numbers[edge.cited])
    return {
        source.n: Leaf(source, source.n in cited, tuple(sorted(cites.get(source.url, ()))))
        for source in log.sources
    }


def _listed(numbers: Iterable[int]) -> str:
    return ", ".join(map(str, numbers))
