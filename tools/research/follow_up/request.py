"""What a request asks of a report, as edits: by the model's reading, or else by its words."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from tools.definitions import ReviseArgs
from tools.records.brief import Brief, SubQuestion
from tools.records.log import Edit, ResearchLog, Revision
from tools.records.report import Section
from tools.research.draft import Part
from tools.research.extract import by_words
from tools.research.follow_up.naming import NoSuchSource, sources_named
from tools.research.length import FEWEST, MOST, WORDS
from tools.research.models import Models
from tools.research.plan.wishes import read_edits, read_wish, subject_of
from tools.research.replies import Wanted
from tools.research.steps.finishing import DRAWN
from utils.errors import UsageError
from utils.language import language_code
from utils.text import shorten
from utils.urls import canonical_url
from utils.words import coverage, terms

_WITHOUT_A_MODEL = "“what about X?”, “expand section 2”, “drop source 4” and “add URL”"
_ELSEWHERE = {
    "update": "For that, ask “What has changed since?” in chat, or run `footnote update {}`.",
    "undo": "For that, say “Undo that” in chat, or run `footnote undo {}`.",
}


class NotAnEdit(UsageError):
    """The words ask for an update or an undo."""

    def __init__(self, action: str, run_id: str) -> None:
        super().__init__(_ELSEWHERE[action].format(run_id))
        self.action = action


class NeedsAModel(UsageError):
    """Only a model could make the edit, and there is none that may write."""


def editable(log: ResearchLog) -> dict[int, Section]:
    """The sections that an edit may touch, by their place."""
    return {
        place: section
        for place, section in enumerate(log.tree.sections if log.tree else ())
        if section.blocks and (section.role == "limitations" or section.role not in DRAWN)
    }


def body_of(log: ResearchLog) -> list[int]:
    """The places of the sections that more can be written for."""
    roles = {place: section.role for place, section in editable(log).items()}
    themes = [place for place, role in roles.items() if role == "theme"]
    return themes or [place for place, role in roles.items() if role == "other"]


class Request:
    """One request on the report of `earlier`. `log` is to be its next version."""

    def __init__(
        self, earlier: ResearchLog, log: ResearchLog, brief: Brief, args: ReviseArgs, models: Models
    ) -> None:
        self._earlier, self._log, self._args, self._models = earlier, log, args, models
        # Queries that the run did not need are sent by no follow-up.
        subs = (
            sub.model_copy(update={"queries": tuple(q for q in sub.queries if q in log.queries)})
            for sub in brief.sub_questions
        )
        self.brief = brief.but(sub_questions=tuple(subs))
        self._parts = {n: Part(section, earlier.claims) for n, section in editable(earlier).items()}
        self._body = body_of(earlier)
        self._size = sum(part.words for part in self._parts.values())
        self._has_model = bool(models.for_job("write") or by_words.model_named(args.request))

    def revision(self) -> Revision:
        """The edits. With none, the report is written anew from its sources. Raises UsageError."""
        request = self._args.request
        edits = [self._args.pointed] if self._args.pointed else self._plain()
        if edits is None and (edits := self._by_model()) is None:
            edits = self._by_words()
        actions = {edit.action for edit in edits}
        if not self._has_model and actions - {"add", "expand", "drop", "read", "remove"}:
            raise NeedsAModel(self._needs_a_model())
        revision = Revision(of=self._earlier.id, request=request, kind="edit", edits=edits)
        if not edits or actions & {"rewrite", "translate"}:
            revision.kind = "rewrite"
        elif not edits[1:] and (action := edits[0].action) in ("add", "expand"):
            part = self._parts.get(-1 if edits[0].section is None else edits[0].section)
            revision.kind = "add" if action == "add" else "expand"
            revision.subject = part.section.heading if part else edits[0].subject
        return revision

    def _plain(self) -> list[Edit] | None:
        """What needs no reading: another length or model, or a source that is plainly named."""
        request = self._args.request
        if by_words.is_bare_rewrite(request):
            return self._resized(by_words.plain_wish(request, self.brief, (), self._size).words)
        if named := by_words.source_to_drop(request):
            with suppress(NoSuchSource):  # "Remove the part on the Stanford study" names none.
                return self._dropping(*named, is_sure=False)
        return None

    def _resized(self, words: int) -> list[Edit]:
        earlier, asks, length = self._earlier, self._args.request, self._args.length
        target = WORDS[length] if length else words
        is_written = any(not claim.quoted for claim in earlier.claims) or (
            earlier.edited and earlier.settings.get("model")
        )
        is_worth_keeping = earlier.edited or (is_written and 0 < target < self._size)
        if not (is_worth_keeping if self._has_model else is_written or earlier.struck):
            self._log.outline, self._log.edited = None, False
            if target:
                self._log.settings["length"] = length
                self.brief = self.brief.but(words=words or self.brief.words)
            return []
        if target <= self._size or not self._body:
            return [Edit(action="rewrite", asks=asks, words=target)]
        more = (min(target, MOST) - self._size) // len(self._body)
        return [Edit(action="change", asks=asks, section=n, words=more) for n in self._body]

    def _by_model(self) -> list[Edit] | None:
        origin = self._earlier.origin if self._models.may_see_files("plan") else "public"
        parts, is_hidden = list(self._parts.values()), origin != self._earlier.origin
        title = self._earlier.tree.title if self._earlier.tree else ""
        reply = read_edits(self._args.request, title, parts, origin, is_hidden, self._models)
        if reply is None:
            return None
        is_addition = all(wanted.action in ("add", "expand") for wanted in reply.edits)
        if is_addition and by_words.drops_a_source(self._args.request):
            return None  # Such words are never searched for.
        if any(wanted.action in ("rewrite", "translate") for wanted in reply.edits):
            with suppress(ValueError):
                self.brief = self.brief.but(language=language_code(reply.language))
        found = [list(self._edits(wanted)) for wanted in reply.edits]
        return [edit for edits in found for edit in edits] if all(found) else None

    def _edits(self, wanted: Wanted) -> Iterator[Edit]:
        """Nothing if the reading is of no use. The model may only choose among the user's words."""
        request, action = self._args.request, wanted.action
        asks = wanted.asks if wanted.asks and wanted.asks in request else request
        own = wanted.text if coverage(wanted.text, request) == 1 else ""
        numbered = dict(enumerate(self._parts, 1))
        places = [numbered[n] for n in dict.fromkeys(wanted.sections) if n in numbered]
        if action == "update" or action == "undo":
            raise NotAnEdit(action, self._earlier.id)
        if action == "none":
            why = shorten(wanted.text, 200) or "It names nothing that the report has."
            raise UsageError(f"“{shorten(request, 120)}” was not taken for an edit. {why}")
        if action == "add_source" or (action == "add" and by_words.addresses_named(asks)):
            yield from self._reading(asks)
        elif action == "drop_source":
            plain = by_words.source_to_drop(asks) or ("", False)
            name = by_words.source_to_drop(f"drop {own} source") if own else None
            yield from self._dropping(name[0] if name else plain[0] or asks, plain[1])
        elif action == "add":
            wish = read_wish(asks, self.brief, self._models)
            wish = wish if wish and terms(wish.subject) else None
            yield from self._adding(
                subject_of(wish or by_words.plain_wish(asks, self.brief, (), 0))
            )
        elif action == "rewrite":
            words = WORDS[self._args.length] if self._args.length else wanted.words
            yield Edit(
                action=action, asks=request, words=min(max(words, FEWEST), MOST) * (words > 0)
            )
        elif action == "translate":
            if self._earlier.tree and self.brief.language == self._earlier.tree.language:
                raise UsageError(
                    f"“{shorten(request, 120)}” names no other language that is known."
                )
            yield Edit(action=action, asks=asks)
        elif action == "rename":
            if wanted.text:
                yield Edit(action=action, section=next(iter(places), None), subject=wanted.text)
        else:
            before = numbered.get(wanted.before)
            for place in places:
                kind = "change" if action == "expand" and place not in self._body else action
                subject = own if kind == "expand" else ""
                yield Edit(action=kind, asks=asks, section=place, before=before, subject=subject)

    def _by_words(self) -> list[Edit]:
        request = self._args.request
        if by_words.adds_a_source(request):
            return list(self._reading(request))
        if named := by_words.source_to_drop(request):
            return self._dropping(*named)
        if by_words.is_follow_up(request):
            headings = [self._parts[place].section.heading for place in self._body]
            wish = by_words.plain_wish(request, self.brief, headings, self._size)
            if wish.action == "expand":
                return [Edit(action="expand", asks=request, section=self._body[wish.section - 1])]
            if edits := list(self._adding(subject_of(wish))):
                return edits
        if self._args.length:
            return self._resized(0)
        if not self._has_model:
            raise NeedsAModel(self._needs_a_model())
        raise UsageError(
            f"The model could not say what “{shorten(request, 120)}” asks for, so nothing was "
            "changed. Try other words, and name the section."
        )

    def _adding(self, sub: SubQuestion) -> Iterator[Edit]:
        if terms(sub.subject):
            self.brief = with_subject(sub, self.brief)
            yield Edit(action="add", asks=self._args.request, subject=sub.subject)

    def _reading(self, asks: str) -> Iterator[Edit]:
        typed = (asks, self._args.request, *self._args.conversation[:-3:-1])
        addresses: Sequence[str] = next(filter(None, map(by_words.addresses_named, typed)), [])
        if not addresses:
            raise UsageError("To add a source, give its address: a URL with https://, or a DOI.")
        back = set(map(canonical_url, addresses))  # The user may ask for what they dropped.
        sources, log = self._log.sources, self._log
        log.dropped = [n for n in log.dropped if canonical_url(sources[n - 1].url) not in back]
        return (Edit(action="read", asks=asks, subject=address) for address in addresses)

    def _dropping(self, name: str, means_all: bool, is_sure: bool = True) -> list[Edit]:
        found = sources_named(name, means_all, self._log, self._models if is_sure else None)
        return [Edit(action="drop", subject=source.url) for source in found]

    def _needs_a_model(self) -> str:
        return (
            f"“{shorten(self._args.request, 120)}” takes a model of 3B parameters or more, so "
            f"nothing was changed. Without one there are {_WITHOUT_A_MODEL}, and you can undo "
            "and update. Choose a model under Settings on the page, or with --model in a terminal."
        )


def with_subject(sub: SubQuestion, brief: Brief) -> Brief:
    """The Brief with this sub-question, in the place of any that reads the same."""
    main, *rest = brief.sub_questions
    others = (each for each in rest if each.text.casefold() != sub.text.casefold())
    return brief.but(sub_questions=(main, *others)).adding(sub)
