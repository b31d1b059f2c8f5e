"""Work out what forgetting will delete and change. Nothing is touched here."""

import re
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from tools.conversation.saved import Conversation
from tools.export.formats import FORMATS
from tools.forgetting import conversations, logs, prompts
from tools.forgetting.inventory import Inventory, cited_in
from tools.forgetting.traces import Target, Traces, names_in_words
from tools.memory.exports import Exports
from tools.parts import Parts
from tools.reading.folders import path_of
from tools.records.log import ResearchLog
from tools.runs.history import first_version
from tools.uploads import Uploads
from utils.database import Damaged
from utils.urls import canonical_url

_OWN_ID = re.compile(r"research_\d{8}_\d{6}(?:_\d+)?")


@dataclass
class Plan:
    """`runs` go whole, and have None if their log cannot be read. `logs` replace their old selves.

    A conversation with no turn left is deleted. `prune` does the same to one that is not saved.
    `left` are the files that stay although they may hold what is forgotten, each with the reason.
    """

    prune: Callable[[Conversation], Conversation] = field(compare=False)
    everything: bool = False
    runs: dict[str, ResearchLog | None] = field(default_factory=dict)
    logs: dict[str, ResearchLog] = field(default_factory=dict)
    spared: set[str] = field(default_factory=set)  # Other versions of the runs that go.
    relinked: dict[str, ResearchLog] = field(default_factory=dict)  # Made from one that goes.
    sentences: dict[str, int] = field(default_factory=dict)  # That each changed report loses.
    workbooks: set[str] = field(default_factory=set)
    urls: set[str] = field(default_factory=set)
    addresses: set[str] = field(default_factory=set)  # To erase in case anything is left of them.
    libraries: dict[str, str] = field(default_factory=dict)  # Their paths that go, with the name.
    left_out: set[str] = field(default_factory=set)  # That libraries must not read again.
    conversations: dict[str, Conversation] = field(default_factory=dict)
    typed: set[str] = field(default_factory=set)
    exports: list[Path] = field(default_factory=list)
    uploads: list[Path] = field(default_factory=list)
    left: dict[Path, str] = field(default_factory=dict)
    titles: dict[str, str] = field(default_factory=dict, compare=False)  # Of the conversations.


class Planner:
    """Reads the home once. Its methods raise StoreError if a store cannot be read.

    The conversation `in_hand` may have answers that were exported and never saved.
    """

    def __init__(self, parts: Parts, in_hand: Conversation | None = None) -> None:
        self._parts, self._home = parts, parts.config.home
        self._uploads, self._held = Uploads(self._home), Inventory(parts)
        self._in_hand = in_hand or Conversation()
        self.logs, self._chats = self._held.logs, self._held.chats

    def everything(self) -> Plan:
        """All runs, conversations, typed messages and exports, and all of memory."""
        store, plan = self._parts.logs, Plan(lambda _: Conversation(), everything=True)
        stems = {
            path.stem
            for path in store.folder.glob("research_*.*")
            if path.suffix in (".json", ".md")
        }
        plan.runs = {
            run: self.logs.get(run) for run in stems if run in self.logs or _OWN_ID.fullmatch(run)
        }
        plan.workbooks = {folder.name for folder in store.work.glob("research_*")}
        plan.conversations = dict.fromkeys(self._held.saved.names(), Conversation())
        plan.typed = set(self._held.typed)
        plan.uploads = [self._uploads.folder] * self._uploads.folder.exists()
        with suppress(Damaged):
            roots = self._parts.files.libraries.catalog.roots()
            plan.libraries = {root: name for name in roots for root in roots[name]}
        self._add_exports(plan, lambda run, path: True)
        ours = {
            *plan.exports,
            *(store.path(run).with_suffix(end) for run in plan.runs for end in (".json", ".md")),
            *map(self._held.saved.path, plan.conversations),
        }
        for path in (*store.folder.glob("[!.]*"), *self._held.saved.folder.glob("[!.]*")):
            if path not in ours:
                plan.left.setdefault(path, "Footnote did not write it")
        return plan

    def runs(self, ids: Collection[str], all_versions: bool = True) -> Plan:
        """These runs, with the sources that nothing else has read."""
        parents = {log.id: log.revision.of for log in self.logs.values() if log.revision}
        firsts = {first_version(run, parents) for run in ids}
        versions = {run for run in self.logs if first_version(run, parents) in firsts}
        # An edit without a report is nothing without the version that it was begun from.
        drafts = {run for run in versions if parents.get(run) in ids and not self.logs[run].report}
        gone_runs = {*ids, *(versions if all_versions else drafts)}
        runs = {run: self.logs.get(run) for run in sorted(gone_runs)}
        plan = Plan(partial(conversations.without_runs, runs=runs), runs=runs)
        plan.spared = versions - gone_runs
        others = [log for log in self.logs.values() if log.id not in runs]
        for log in others:
            if log.recalled and any(run.id in runs for run in log.recalled.runs):
                kept = [run for run in log.recalled.runs if run.id not in runs]
                recalled = log.recalled.model_copy(update={"runs": kept})
                plan.logs[log.id] = log.model_copy(update={"recalled": recalled})
                # The first release planned with the queries of the runs that it recalled.
                if any(q.kind == "memory" for record in log.rounds for q in record.questions):
                    plan.left[self._parts.logs.path(log.id)] = "it took queries over from memory"
        spared = [plan.logs.get(run, self.logs[run]) for run in sorted(plan.spared)]
        plan.relinked = logs.relinked(spared, runs)
        topics = {log.topic for log in runs.values() if log} - {log.topic for log in spared}
        asked = {log.revision.request for log in runs.values() if log and log.revision}

        def is_meant(typed: str) -> bool:
            named = prompts.argument_of(typed, "/show", "/resume", "/graph", "/history", "/forget")
            if len(named) > 3 and any(run.endswith(named) for run in runs):
                return True
            if prompts.holds_topic(typed, {log.topic for log in others} - topics):
                return False
            return typed.strip() in asked or prompts.holds_topic(typed, topics)

        chats = self._add_conversations(plan, is_meant)
        shared = {url for log in others for url in self._held.addresses(log.id)}
        shared |= cited_in(chats.values())
        shared = set(map(canonical_url, self._parts.memory.with_copies(shared)))
        read = (url for run in runs for url in self._held.addresses(run))
        plan.urls = {url for url in read if canonical_url(url) not in shared}
        plan.urls -= self._uploads.among_those_in_use(plan.urls, self._parts.files.roots)
        # Only the JSON of a run says what it recalled.
        self._add_exports(
            plan, lambda run, p: run in runs or (run in plan.logs and p.suffix == ".json")
        )
        for name, chat in chats.items():
            if any(names_in_words(m.content, topics) for turn in chat.turns for m in turn):
                plan.left[self._held.saved.path(name)] = "other turns speak of the topic"
        gone = set(map(self._parts.logs.path, runs))
        plan.left |= {path: "it cannot be read" for path in self._held.unread if path not in gone}
        return plan

    def conversation(self, name: str) -> Plan:
        """A conversation, with what was typed in it."""
        plan = Plan(lambda same: same, conversations={name: Conversation()})
        naming = ("/save", "/load", "/forget")
        self._add_conversations(plan, lambda typed: prompts.argument_of(typed, *naming) == name)
        self._add_exports(plan, lambda run, path: False)
        return plan

    def sources(self, target: Target) -> Plan:
        """What was read at an address, on a site or in a file or folder, and all that it gave."""
        memory, store = self._parts.memory, self._parts.logs
        runs = {*self.logs, *(folder.name for folder in store.work.glob("research_*"))}
        read = {run: self._held.addresses(run) for run in runs}
        sources = [s for each in self._held.citing for s in each.sources]
        cited = cited_in(self._chats.values())
        known = {*memory.urls(), *cited, *(s.url for s in sources)}.union(*read.values())
        catalog = self._parts.files.libraries.catalog
        roots, members = catalog.roots(), catalog.members()
        # A library's name stands for its paths, and a bibliography for the files that it names.
        target.paths.update(map(path_of, roots.get(catalog.find(target.text) or "", ())))
        libraries = {root: name for name in roots for root in roots[name] if target.means(root)}
        urls = {url for url in known if target.means(url)}
        urls |= {m.url for m in members if m.root in libraries or target.means(m.url)}
        urls = memory.with_copies(urls)
        hashes = {source.content_hash for source in sources if source.url in urls} - {""}
        urls |= {source.url for source in sources if source.content_hash in hashes}
        entries = {m.entry for m in members if m.entry and m.url in urls}
        urls |= {m.url for m in members if m.entry in entries}
        traces = Traces(target, dict(self._held.texts(urls)))

        files_left = {path_of(url) for url in known - urls if url.startswith("file:")}
        changed = {}
        for log in self.logs.values() if urls or target.is_a_place else ():
            if (new := logs.without_sources(log, traces, self._held.text_of, files_left)) != log:
                changed[log.id] = new
        prune = partial(
            conversations.without_sources, traces=traces, before=self.logs, after=changed
        )
        plan = Plan(prune, logs=changed, urls=urls, addresses=target.addresses)
        plan.libraries, plan.left_out = libraries, urls & {member.url for member in members}
        plan.uploads = self._uploads.meant(target.means, urls)
        plan.sentences = {
            run: len(self.logs[run].claims) - len(log.claims)
            for run, log in changed.items()
            if log.report != self.logs[run].report
        }
        plan.workbooks = {
            run
            for run in runs
            if read[run] & urls or any(map(traces.is_named_in, self._held.workbook(run)))
        }
        self._add_conversations(plan, partial(prompts.names_source, traces=traces))

        def is_stale(run: str, path: Path) -> bool:
            if run not in changed:
                return False
            is_shown = run in plan.sentences or changed[run].sources != self.logs[run].sources
            return (
                is_shown
                or changed[run].failures != self.logs[run].failures
                or path.suffix == ".json"
            )

        self._add_exports(plan, is_stale)
        plan.left |= dict.fromkeys(self._held.unread, "it cannot be read")
        return plan

    def _add_conversations(
        self, plan: Plan, is_meant: Callable[[str], bool]
    ) -> dict[str, Conversation]:
        """Enter the conversations that change and the typed messages that go. Returns what stays.

        A typed message stays as long as a conversation has it.
        """
        for name, chat in self._chats.items():
            plan.titles[name] = chat.opening if name.startswith("chat_") else name
            if name not in plan.conversations and (pruned := plan.prune(chat)) != chat:
                plan.conversations[name] = pruned
        chats = {n: chat for n, chat in (self._chats | plan.conversations).items() if chat.turns}
        before, after = prompts.said_in(self._chats.values()), prompts.said_in(chats.values())
        for typed in self._held.typed:
            if (said := prompts.as_said(typed)) not in after and (
                said in before or is_meant(typed)
            ):
                plan.typed.add(typed)
        return chats

    def _add_exports(self, plan: Plan, is_meant: Callable[[str, Path], bool]) -> None:
        record, suffixes = Exports(self._home), [each.suffix for each in FORMATS.values()]
        try:
            exports, others = record.find(suffixes)
        except Damaged:
            if not plan.everything:
                raise
            record.erase_all()
            exports, others = record.find(suffixes)
        lost = _answers(self._chats.values())
        lost -= _answers((self._chats | plan.conversations).values())
        lost |= _answers([self._in_hand]) - _answers([plan.prune(self._in_hand)])
        plan.exports = [path for path, run in exports.items() if run in lost or is_meant(run, path)]
        has_reports = plan.everything or plan.runs or plan.sentences
        for path, run in others.items():
            if run and (run in lost or is_meant(run, path)):
                plan.left[path] = "it was changed after Footnote wrote it"
            elif not run and has_reports and not path.name.startswith("."):
                plan.left[path] = "Footnote has no record of writing it"


def _answers(chats: Iterable[Conversation]) -> set[str]:
    return {answer.id for chat in chats for answer in chat.answers if answer.blocks}
