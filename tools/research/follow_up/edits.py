"""Make the edits that a request asks for, one after another. Either all hold, or none."""

from contextlib import nullcontext

from tools.records import report as tree
from tools.records.frame import frame_for
from tools.records.log import Direction, Edit, ResearchLog, Revision
from tools.records.source import Passage
from tools.records.weighing import SUPERSEDING
from tools.research.draft import NotEdited, Part
from tools.research.extract.by_words import is_bare_rewrite, searching
from tools.research.follow_up import sources
from tools.research.follow_up.dropping import recast
from tools.research.follow_up.striking import keep_out, striking, take_back
from tools.research.follow_up.version import Version, with_fields
from tools.research.settings import RunSettings
from tools.research.steps.desk import Desk
from tools.research.steps.planning import Planning
from tools.research.write.rechecking import CAVEATS
from tools.research.write.writer import QUOTED_INSTEAD
from utils.errors import UsageError

_WORDS_A_PASSAGE = 50


def refuse_quotations(log: ResearchLog, earlier: ResearchLog) -> None:
    """Raise NotEdited if a report that a model wrote was written anew, and not by a model."""
    stages = [failure.stage for failure in log.failures if QUOTED_INSTEAD in failure.reason]
    sections = len(log.tree.having("summary", "theme")) if log.tree else 0
    fell_back = log.lost_model or "write" in stages or 2 * len(stages) > sections
    if fell_back and earlier.settings.get("model") and not earlier.lost_model:
        raise NotEdited("The model did not write all of it, and quotations would be worse.")


def make_edits(desk: Desk, settings: RunSettings, revision: Revision, earlier: ResearchLog) -> None:
    """Bring a version to its end. Raises NotEdited."""
    log, brief = desk.journal.log, Planning(desk, settings).brief()
    if not (brief and earlier.tree):
        raise UsageError(f"{earlier.id} has no report to follow up.")
    version = Version(desk, settings, brief, earlier, earlier.tree)
    edits = revision.edits or [_of_old(revision, version)]
    if urls := [edit.subject for edit in edits if edit.action == "drop"]:
        sources.drop(version, urls)
    # A rewrite comes last, and so takes the other edits in.
    for edit in sorted(edits, key=lambda edit: edit.action == "rewrite"):
        desk.control.check()
        if edit.section is not None and edit.section not in version.parts:
            version.nothing(f"“{edit.asks}” concerns a section that is gone.")
        elif edit.action in ("add", "expand"):
            sources.write_more(version, edit)
        elif edit.action == "read":
            sources.read(version, edit)
        elif edit.action == "rewrite":
            _rewrite(version, edit)
        elif edit.action == "rename":
            _rename(version, edit)
        elif edit.sentence is not None:
            with striking(version):
                _strike(version, earlier.claims[edit.sentence].text)
        elif edit.section is not None:
            with striking(version) if edit.action == "remove" else nullcontext():
                _change(version, edit, edit.section)
        (take_back if edit.action == "add" else keep_out)(version)
        if edit.action == "add":
            wish = Direction(text=edit.asks, after_round=len(earlier.rounds), cover=edit.subject)
            log.directions += [wish] * (wish not in log.directions)  # It is there if resumed.
    log.edited |= any(edit.action not in ("drop", "add") for edit in edits)
    version.finish()


def _of_old(revision: Revision, version: Version) -> Edit:
    """An addition that an earlier release left unfinished names only its subject or heading."""
    if revision.kind == "add":
        return Edit(action="add", asks=revision.request, subject=revision.subject)
    same = (n for n, part in version.parts.items() if part.section.heading == revision.subject)
    return Edit(action="expand", asks=revision.request, section=next(same, -1))


def _strike(version: Version, text: str) -> None:
    """A sentence goes wherever it stands, with whatever leans on it."""
    recast(version, lambda claim: [claim] * (claim.text != text))
    if not any(part.is_backed for part in version.parts.values()):
        raise NotEdited("Without that sentence, nothing would be left.", "no_evidence")


def _rename(version: Version, edit: Edit) -> None:
    if not version.label(edit.subject):
        raise NotEdited(f"“{edit.subject}” has a figure or a name that the report does not.")
    if edit.section is None:
        version.title = edit.subject
    else:
        version.put(edit.section, with_fields(version.parts[edit.section], heading=edit.subject))


def _change(version: Version, edit: Edit, place: int) -> None:
    part, parts = version.parts[place], version.parts
    others = [each for each in parts.values() if each is not part]
    if edit.action == "remove":
        if not any(each.is_backed for each in others):
            raise NotEdited("Without that section, nothing would be left.", "no_evidence")
        if part.section.role in CAVEATS:  # An empty one keeps code from drawing them up again.
            version.put(place, Part.of("caveats", "", ()))
            return
        version.log.conflicts = version.log.conflicts * (part.section.role != "disagreements")
        version.arrange(others)
    elif edit.action == "move":
        closing = [n for n, each in enumerate(others) if each.section.role in CAVEATS]
        order = [n for n in parts if n != place]
        to = min([at for at, n in enumerate(order) if n == edit.before] or [*closing, len(order)])
        version.put(place, part)
        version.arrange([parts[n] for n in (*order[:to], place, *order[to:])])
    else:
        asks, more = edit.asks, []
        if edit.words:
            heading = part.section.heading or version.title
            theme = version.writing.theme_on(
                heading, searching(heading, "user"), list(parts.values()), part.origin, part
            )
            more = version.desk.bank.passages(theme.passages)
            asks += f" Add up to {edit.words} words from what the section does not yet use."
        if edit.words and not more:
            version.nothing(f"The sources have no more on “{part.section.heading}”.")
            return
        new = version.editor.section(part, asks, list(parts.values()), more)
        if new.markdown == part.markdown:
            version.nothing(f"The model left “{part.section.heading}” as it was.")
            return
        version.put(place, new)


def _rewrite(version: Version, edit: Edit) -> None:
    old, log, bank = list(version.parts.values()), version.log, version.desk.bank
    shown = [part for part in old if part.section.blocks]
    more: list[Passage] = []
    if (missing := edit.words - sum(part.words for part in old)) > 0:
        used = _behind(version, old)
        unused = (p for p in bank.spread(version.brief.sub_questions) if p not in used)
        more = list(unused)[: missing // _WORDS_A_PASSAGE]
    asks = edit.asks + ". Keep the title and the headings." * is_bare_rewrite(edit.asks)
    version.title, parts = version.editor.whole(version.title, shown, asks, edit.words, more)
    log.removed += [removal for part in parts for removal in part.removed]
    closing = [n for n, part in enumerate(parts) if part.section.role in CAVEATS]
    parts[min(closing, default=len(parts)) : 0] = _lost_disputes(version, old, parts)
    if not closing:  # The model has left the caveats out, so they stay as they were.
        parts += (part for part in old if part.section.role in CAVEATS)
    version.arrange(parts)
    if not is_bare_rewrite(edit.asks):  # What is added later is written for the same reader.
        log.brief = version.brief = version.brief.but(wishes=(edit.asks,))


def _lost_disputes(version: Version, old: list[Part], new: list[Part]) -> list[Part]:
    """The open disagreements of which a rewrite tells only one side, or none."""
    cited = _behind(version, new)
    closed = [
        each.sides[0]
        for each in version.log.conflicts
        if each.settled and each.cause in (*SUPERSEDING, "error")
    ]
    found = []
    for part in (part for part in old if part.section.role == "disagreements"):

        def is_lost(line: tree.Line, part: Part = part) -> bool:
            sides = Part.of("other", "", [tree.Paragraph(line=line)], part.claims).said
            told = (version.desk.bank.holding(side.citations).values() for side in sides)
            is_closed = any(c in closed for side in sides for c in side.citations)
            return not is_closed and any(map(cited.isdisjoint, told))

        if items := tuple(filter(is_lost, tree.lines_in(part.section.blocks))):
            heading = frame_for(version.brief.language).disagreements
            found.append(with_fields(part, heading=heading, blocks=(tree.Items(items=items),)))
            version.tell("The model left out a disagreement, so that stands as it was.")
    return found


def _behind(version: Version, parts: list[Part]) -> set[Passage]:
    citations = (c for part in parts for claim in part.said for c in claim.citations)
    return set(version.desk.bank.holding(citations).values())
