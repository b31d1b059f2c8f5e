"""A follow-up: a new Brief over the old bank and report. It does only what it must."""

from collections.abc import Mapping, Sequence

from tools.records import report as tree
from tools.records.brief import Brief, SubQuestion
from tools.records.log import Direction, ResearchLog, Revision
from tools.records.markdown import Markdown
from tools.research.draft import Part
from tools.research.extract.by_words import anchored, model_named, plain_brief, plain_wish
from tools.research.extract.digest import as_heading
from tools.research.models import Models
from tools.research.plan.wishes import heeding, read_wish, subject_of
from tools.research.report.limitations import failure_lines
from tools.research.settings import RunSettings
from tools.research.steps.desk import Desk
from tools.research.steps.finishing import enter_report
from tools.research.steps.gathering import Gathering
from tools.research.steps.writing import Writing
from tools.search.profiles import Profile
from utils.errors import UsageError
from utils.text import shorten
from utils.words import keywords, words

_ENOUGH = 4  # With fewer fresh passages on a subject, it is searched for.
_DRAWN_ANEW = ("analysis", "limitations", "references", "methods")


def understand(
    earlier: ResearchLog, request: str, profiles: Mapping[str, Profile], models: Models
) -> tuple[Revision, Brief]:
    """The change that a request means, and the Brief for it. Raises UsageError."""
    brief = earlier.brief or plain_brief(earlier.topic, profiles, earlier.settings.get("profile"))
    brief = brief.but(language=earlier.tree.language) if earlier.tree else brief
    headings = [section.heading for section in earlier.tree.having("theme")] if earlier.tree else []
    size = sum(len(words(claim.text)) for claim in earlier.claims)
    # The reading of a wish holds a query, and a heading may come from the user's files.
    shown = headings if earlier.origin == "public" else ["(withheld)"] * len(headings)
    wish = None if model_named(request) else read_wish(request, brief, shown, size, models)
    if not wish or (wish.action == "expand" and not 1 <= wish.section <= len(headings)):
        wish = plain_wish(request, brief, headings, size)
    if wish.action == "rewrite":
        revision = Revision(of=earlier.id, request=request, kind="rewrite")
        return revision, heeding(brief, request, wish)
    subject = headings[wish.section - 1] if wish.action == "expand" else wish.subject
    if not subject:
        raise UsageError("Say what to change, as in “what about X?” or “make it shorter”.")
    if wish.action == "expand":
        wish.subject, wish.question = subject, anchored(subject, keywords(brief.main.text, 6))
        wish.query = wish.question
        if earlier.origin == "local":
            return Revision(of=earlier.id, request=request, kind="expand", subject=subject), brief
    revision = Revision(of=earlier.id, request=request, kind=wish.action, subject=subject)
    return revision, brief.adding(subject_of(wish))


def add_to_report(desk: Desk, settings: RunSettings, earlier: ResearchLog) -> str:
    """Add a section, or add to one. The rest and its numbers stay. Returns what is new."""
    log = desk.journal.log
    brief, revision, old = log.brief, log.revision, earlier.tree
    if not (brief and revision and old):
        raise UsageError(f"{log.id} cannot be carried on. Ask for the follow-up again.")
    gathering, writing = Gathering(desk, settings), Writing(desk, settings, brief)
    gathering.recall(brief)
    parts = [
        Part(section, earlier.claims, earlier.origin)
        for section in old.sections
        if section.role not in _DRAWN_ANEW
    ]
    is_new = revision.kind == "add"
    heading = shorten(as_heading(revision.subject), 120) if is_new else revision.subject
    subs = (sub for sub in brief.sub_questions if sub.subject == revision.subject)
    sub = next(subs, SubQuestion(text=heading))
    origin = "public" if is_new else earlier.origin
    with desk.journal.stage("rank", "Choosing the evidence"):
        theme = writing.theme_on(heading, sub, parts, origin)
    if len(theme.passages) < _ENOUGH:
        gathering.gather_wishes(brief)
        theme = writing.theme_on(heading, sub, parts, origin)
    log.removed = list(earlier.removed)
    (new,) = writing.translated(brief, [writing.section(brief, theme, (), parts)])
    problems = [failure for failure in log.failures if failure not in earlier.failures]
    if not new.is_backed:
        failed = (failure.reason for failure in problems if failure.stage == "search")
        nothing = f"Nothing more was found on “{revision.subject}”, so the report stays as it was."
        log.status, log.stop_reason = "no_evidence", " ".join([nothing, *failed])
        return ""
    if is_new:
        after = len(earlier.rounds)
        log.directions.append(
            Direction(text=revision.request, after_round=after, cover=sub.subject)
        )
    places = (
        i for i, p in enumerate(parts) if (p.section.role, p.section.heading) == ("theme", heading)
    )
    if (place := next(places, None)) is None:
        parts.append(new)
    else:
        parts[place] = parts[place].followed_by(new)
    log.conflicts, log.papers = earlier.conflicts, earlier.papers
    references = (b for s in old.sections for b in s.blocks if isinstance(b, tree.References))
    kept = max((n for block in references for n in block.sources), default=0)
    enter_report(desk, settings, brief, old.title, parts, kept)
    return _news(log, heading, [tree.Paragraph(line=line) for line in failure_lines(problems)])


def _news(log: ResearchLog, heading: str, remarks: Sequence[tree.Block]) -> str:
    """The section that has changed, with its own references."""
    themes = log.tree.having("theme") if log.tree else []
    section = next(theme for theme in themes if theme.heading == heading)
    cited = {c.source for claim in Part(section, log.claims).said for c in claim.citations}
    cited |= {s.source for s in tree.spans_in(section.blocks) if isinstance(s, tree.Cite)}
    blocks = (*section.blocks, tree.References(sources=tuple(cited)), *remarks)
    markdown = Markdown(log.claims, log.sources, str(log.settings.get("language", "en")))
    return markdown.section(section.model_copy(update={"blocks": blocks})) + "\n"
