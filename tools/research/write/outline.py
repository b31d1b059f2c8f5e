"""The model arranges the best passages into themes. Code sees to it that each has its evidence."""

import re
from collections.abc import Sequence
from datetime import date

from tools.evidence.checker.anchors import figures_in
from tools.evidence.rank import STRONG
from tools.evidence.standing import CURRENT
from tools.models.messages import Message
from tools.records.brief import Brief, Form, Outline, Theme
from tools.records.frame import frame_for
from tools.records.source import Passage, origin_of
from tools.research import prompts
from tools.research.bank import Bank, gist, without_marks
from tools.research.journal import Recorder
from tools.research.length import SHORT, sections_for
from tools.research.models import Job, Models
from tools.research.replies import OutlineReply, PlannedSection
from tools.research.write.disagreements import notes, with_corrections
from utils.language import language_name
from utils.text import counted, shorten

_WORDS_A_PASSAGE, _MOST_WORDS_A_PASSAGE = 28, 32  # of the report
_MOST_A_SECTION, _MOST_FOR_AN_ANSWER = 14, 8
_EXCERPT = 260  # characters
_BODY = 0.85  # The summary and the key findings take the rest.


def outline(
    brief: Brief, bank: Bank, words: int, models: Models, recorder: Recorder, today: date
) -> Outline | None:
    """Themes for a report of so many words. None if the fallback has to find them."""
    offered = bank.spread(brief.sub_questions, brief.avoid)
    title = shorten(brief.main.text if brief.language == "en" else brief.question, 200)
    if (model := models.for_job("write")) is None or not offered:
        return None
    sides = (side for each in bank.weighing.disputes for side in (each.first, each.second))
    # A place for each side, however it ranks.
    disputed = bank.passages(name for side in sides for name in side.passages[:2])
    if words <= SHORT:
        best = _for_an_answer(list(offered), disputed, brief, bank, today)
        ids = tuple(map(bank.id_of, best))
        answer = Theme(heading="", passages=ids, words=words, form=_form_of(brief))
        return Outline(title=title, themes=(answer,))
    may_see = models.may_see_files("write")
    withheld = [p for p in offered if p.origin == "local" and not may_see]
    # The user's findings are the point of a comparison, and a gist would lose some.
    own = bank.own_work(brief, model.window) if may_see else []
    best = [p for p in offered if p not in withheld][: words // _WORDS_A_PASSAGE]
    passages = list(dict.fromkeys([*own, *best, *disputed]))
    asked = {p: offered.get(p, brief.main).text for p in passages}
    texts = {p: gist(asked[p], p, _EXCERPT) for p in passages}
    texts |= {p: " / ".join(without_marks(f"{p.lead}\n{p.text}").strip().splitlines()) for p in own}
    lines = [f"{n}. ({_label(p, bank)}) {texts[p]}" for n, p in enumerate(passages, 1)]
    told = notes(passages, bank, origin_of(passages))
    opening = "\n".join([prompts.about(brief, today), *told])
    reply = _ask(brief, opening, lines, words, models, passages) if passages else None
    planned = _with_evidence(reply.sections, passages, recorder) if reply else []
    if not (reply and planned):
        return None
    _top_up([chosen for _, chosen in planned], passages, brief, bank)

    def fair(label: str, otherwise: str) -> str:
        """A title or heading, unless it has a figure that no passage has."""
        known = " ".join(
            [brief.question, *(f"{p.with_context} {bank.imprint(p)}" for p in passages)]
        )
        if figures_in(re.sub(r"^\W*\d+[.)] ", "", label)) - figures_in(known):
            recorder.fail("write", "the outline", f"“{label}” has a figure that no source has.")
            label = ""
        return shorten(label.strip("#* ") or otherwise, 160)

    origin, share = origin_of(passages), _BODY * words / sum(len(c) + 4 for _, c in planned)
    themes = [
        Theme(
            heading=fair(section.heading, asked[chosen[0]]),
            point=section.point,
            form=section.form,
            passages=tuple(map(bank.id_of, with_corrections(chosen, bank))),
            # A section with little evidence stays short, or the model would pad it.
            words=min(round(share * (len(chosen) + 4)), _MOST_WORDS_A_PASSAGE * len(chosen)),
            origin=origin,
        )
        for section, chosen in planned
    ]
    has_both = not (withheld and brief.own)
    if has_both and _form_of(brief) == "table" and all(theme.form != "table" for theme in themes):
        heading = frame_for(brief.language).comparison
        ids = tuple(map(bank.id_of, (best or passages)[:_MOST_A_SECTION]))
        themes.insert(0, Theme(heading=heading, passages=ids, words=200, form="table"))
    if withheld:  # No model may see them, so they will be quoted.
        ids = tuple(map(bank.id_of, withheld[:_MOST_A_SECTION]))
        themes.append(Theme(heading="From your files", passages=ids, words=250, origin="local"))
    return Outline(title=fair(reply.title, title), themes=tuple(themes))


def _for_an_answer(
    offered: Sequence[Passage], disputed: Sequence[Passage], brief: Brief, bank: Bank, today: date
) -> list[Passage]:
    """A model follows what it reads first: the better side, and where time matters the newest."""
    rest = [p for p in offered if p not in disputed][: max(_MOST_FOR_AN_ANSWER - len(disputed), 4)]
    if brief.timely:
        # An undated page is likelier to be current than one that is known to be old.
        usual = today.year - CURRENT - 0.5
        rest.sort(key=lambda passage: -(bank.library.source(passage.url).year or usual))
    return list(dict.fromkeys([*disputed, *rest]))


def _label(passage: Passage, bank: Bank) -> str:
    source = bank.library.source(passage.url)
    known = (
        f"source {source.n}",
        "Your file" * bank.is_own(source.url),
        bank.genre(source.url),
        source.year,
    )
    return ", ".join(str(each) for each in known if each)


def _form_of(brief: Brief) -> Form:
    return "table" if len(brief.sides) > 1 else "steps" if brief.kind == "how-to" else "prose"


def _ask(
    brief: Brief,
    opening: str,
    lines: Sequence[str],
    words: int,
    models: Models,
    passages: Sequence[Passage],
) -> OutlineReply | None:
    most, origin = sections_for(words), origin_of(passages)
    asks = [
        f"Plan {min(most, 3)} to {most} sections, each from 3 to 14 excerpts, or "
        "fewer sections if the excerpts are few.",
        {"table": "One is the table.", "steps": "One has the steps."}.get(_form_of(brief), ""),
        prompts.BY_OUTCOME.format(brief.own) * bool(brief.own and origin == "local"),
        prompts.DISCREET * (origin == "local"),
        f"Write the title and the headings in {language_name(brief.language)}.",
    ]
    own = [sub.text for sub in brief.sub_questions if sub.kind == "user"]
    asks += [f"The user wants a section on each of: {'; '.join(own)}"] * bool(own)

    def prompt(room: int) -> list[Message]:
        closing = " ".join(filter(None, asks))
        return prompts.fitted(room, prompts.OUTLINE, opening, lines, closing, origin)

    instead = "The passages were grouped by their likeness"
    return models.fill(Job("write", "the outline", instead, prompt, 900, origin), OutlineReply)


def _with_evidence(
    sections: Sequence[PlannedSection], passages: Sequence[Passage], recorder: Recorder
) -> list[tuple[PlannedSection, list[Passage]]]:
    planned: dict[str, tuple[PlannedSection, list[Passage]]] = {}
    for section in sections:
        numbers = list(dict.fromkeys(section.excerpts))
        chosen = [passages[n - 1] for n in numbers if 1 <= n <= len(passages)]
        if wrong := len(numbers) - len(chosen):
            reason = f"It named {counted(wrong, 'passage')} that the model had not been given."
            recorder.fail("write", "the outline", reason)
        if chosen and section.heading.strip("#* "):
            planned.setdefault(section.heading.casefold(), (section, chosen[:_MOST_A_SECTION]))
        else:
            reason = f"The section “{section.heading}” had no evidence, and was left out."
            recorder.fail("write", "the outline", reason)
    return list(planned.values())


def _top_up(
    sections: Sequence[list[Passage]], offered: Sequence[Passage], brief: Brief, bank: Bank
) -> None:
    """Offer the writer the strong sources that were left over, and no section just one source."""
    strong = {p for sub in brief.sub_questions for p in bank.evidence(sub, STRONG)}
    likeness = bank.ranker.likeness([passage.with_context for passage in offered])
    row = {passage: place for place, passage in enumerate(offered)}

    def fit(passage: Passage, section: Sequence[Passage]) -> float:
        return max(likeness[row[passage]][row[other]] for other in section)

    for passage in (p for p in offered if p in strong):
        roomy = [section for section in sections if len(section) < _MOST_A_SECTION]
        if roomy and all(p.url != passage.url for section in sections for p in section):
            max(roomy, key=lambda section: fit(passage, section)).append(passage)
    for section in sections if bank.own else ():  # Nothing is compared from one side alone.
        for side in {True, False} - {bank.is_own(passage.url) for passage in section}:
            lacking = [passage for passage in offered if bank.is_own(passage.url) is side]
            section += sorted(lacking, key=lambda passage: -fit(passage, section))[:2]
    for section in (s for s in sections if len({p.url for p in s}) == 1):
        others = [p for p in offered if p in strong and p.url != section[0].url]
        section += sorted(others, key=lambda passage: -fit(passage, section))[:2]
