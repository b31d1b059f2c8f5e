"""The chat's commands for what is kept: /save, /load, /memory and /forget."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from rich.filesize import decimal

from tools.conversation.saved import Conversation
from tools.records.log import ResearchLog
from tools.runs import forgetting
from tools.runs.upkeep import rebuild_index
from ui.terminal.prompt import forget_prompts
from ui.terminal.session import Session
from utils.errors import StoreError, UsageError
from utils.text import counted, shorten

_LISTED = 8


def save_command(session: Session, name: str) -> None:
    """/save: write the conversation, under a name if one is given."""
    state = session.chat.state
    if not state.history.turns:
        raise UsageError("There is nothing to save yet.")
    if name:
        state.saved.save_as(name, state.conversation)
    else:
        state.saved.save(state.conversation)
    session.screen.note(f"Saved. To come back to it: /load {state.saved.name}")


def load_command(session: Session, name: str) -> None:
    """/load: list the conversations, or go on with one."""
    saved = session.chat.state.saved
    if name:
        session.carry_on(name)
        return
    if not saved.names():
        session.screen.note("No conversation has been saved yet.")
    for each in saved.names()[:20]:
        try:
            session.screen.out.say(f"{each}  {shorten(saved.read(each).opening, 80)}", hang=2)
        except StoreError as error:
            session.screen.warn(str(error))


def memory_command(session: Session, argument: str) -> None:
    """/memory: show what is held, or rebuild the index."""
    parts, out = session.parts, session.screen.out
    if argument.lower() == "rebuild":
        size = session.worker.run(lambda control: rebuild_index(parts, control), "Rebuilding")
        out.say(f"The index was rebuilt, and has {counted(size, 'entry', 'entries')}.")
        return
    if argument:
        raise UsageError("Use /memory, or /memory rebuild.")
    held = session.worker.run(lambda _: parts.memory.holdings(), "Opening memory")
    runs, chats = len(parts.logs.ids()), len(session.chat.state.saved.names())
    out.say(f"{counted(runs, 'run')} and {counted(chats, 'conversation')}, in {parts.config.home}")
    out.say(
        f"{counted(held.documents, 'document')} ({held.local_documents:,} from your files) and "
        f"{counted(held.passages, 'indexed passage')}, {decimal(held.bytes)} in all"
    )
    _list(session, "Sites", [f"{site}: {counted(n, 'page')}" for site, n in held.sites])
    experience = parts.memory.experience
    rows = sorted(experience.table(), key=lambda row: -row.usefulness)
    _list(
        session,
        "Usefulness, from 0 to 1",
        [f"{r.usefulness:.2f}  {r.name} ({r.domain})" for r in rows],
    )
    failures = [f for f in experience.failures() if experience.known_failure(f.url)]
    _list(session, "Not tried again for now", [f"{f.url}: {f.reason}" for f in failures])
    session.screen.note("/forget takes a run, a conversation, an address, a site, a file or all.")


def forget_command(session: Session, argument: str) -> None:
    """/forget: remove something from every store. Deleting reports has to be confirmed."""
    parts, state = session.parts, session.chat.state
    target = argument.removesuffix("--yes").strip()
    is_sure = target != argument
    if not target:
        raise UsageError("Name a run, a conversation, an address, a site or a file, or say all.")
    if target.lower() == "all":
        if _agrees(session, "every report, every conversation and all of memory", is_sure):
            session.worker.run(lambda _: forgetting.forget_everything(parts), "Forgetting")
            for name in state.saved.names():
                state.saved.remove(name)
            state.clear()
            forget_prompts(parts.config, lambda _: True)
            session.screen.out.say("Everything is forgotten.")
    elif target in state.saved.names():
        with suppress(StoreError):  # A damaged one can be deleted too.
            _forget_typing(session, state.saved.read(target))
        state.saved.remove(target)
        if state.saved.name == target:
            state.clear()
        session.screen.out.say(f"Forgot the conversation {target}. Its reports stay.")
    elif target == "last" or any(i.endswith(target) and len(target) > 3 for i in parts.logs.ids()):
        runs = forgetting.with_follow_ups(parts, parts.logs.find(target))
        versions = f" in its {len(runs)} versions" if len(runs) > 1 else ""
        if _agrees(session, f"the research on “{shorten(runs[0].topic, 80)}”{versions}", is_sure):
            _forget_runs(session, runs)
    else:
        gone = session.worker.run(lambda _: forgetting.forget_sources(parts, target), "Forgetting")
        session.screen.out.say(f"Forgot {counted(gone.documents, 'document')}.")
        quoting = [*gone.still_quoting, *_quoting(session, gone)]
        _list(session, "These may still quote it, until you /forget them", quoting)


def _quoting(session: Session, gone: forgetting.Forgotten) -> Iterator[str]:
    """The conversations that showed forgotten sources, or a report that cites them."""
    saved = session.chat.state.saved
    for name in saved.names():
        with suppress(StoreError):
            text = saved.read(name).model_dump_json()
            if any(mark in text for mark in (*gone.urls, *gone.still_quoting)):
                yield name


def _forget_runs(session: Session, runs: list[ResearchLog]) -> None:
    parts, state = session.parts, session.chat.state
    gone = session.worker.run(lambda _: forgetting.forget_runs(parts, runs), "Forgetting")
    ids, topics = {log.id for log in runs}, {log.topic for log in runs}
    forget_prompts(parts.config, lambda text: any(topic in text for topic in topics))
    for name in state.saved.names():
        try:
            before = state.saved.read(name)
        except StoreError as error:
            session.screen.warn(f"It may still be in a conversation: {error}")
            continue
        if (after := before.without(ids)) != before:
            _forget_typing(
                session, Conversation(turns=[t for t in before.turns if t not in after.turns])
            )
            if after.turns:
                state.saved.write(name, after)
            else:
                state.saved.remove(name)
    state.adopt(state.conversation.without(ids))
    session.screen.out.say(
        f"Forgot {counted(len(runs), 'run')} and {counted(gone.documents, 'document')}."
    )


def _forget_typing(session: Session, conversation: Conversation) -> None:
    typed = {m.content for turn in conversation.turns for m in turn if m.role == "user"}
    forget_prompts(session.parts.config, typed.__contains__)


def _agrees(session: Session, what: str, is_sure: bool) -> bool:
    if is_sure:
        return True
    if not session.screen.interactive:
        raise UsageError(f"This would delete {what}. Add --yes to do that.")
    answer = session.screen.ask(f"Delete {what} for good? [y/N] ") or ""
    if answer.strip().lower() not in ("y", "yes"):
        session.screen.note("Nothing was deleted.")
        return False
    return True


def _list(session: Session, heading: str, lines: Sequence[str]) -> None:
    out = session.screen.out
    if lines:
        out.say(f"{heading}:", "bold")
    for line in lines[:_LISTED]:
        out.say(shorten(line, 200), indent=2, hang=2)
    if len(lines) > _LISTED:
        out.say(f"and {len(lines) - _LISTED:,} more", "dim", indent=2)
