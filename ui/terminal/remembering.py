"""The chat's commands for what is kept: /save, /load and /memory."""

from collections.abc import Sequence

from rich.filesize import decimal

from tools.runs.upkeep import rebuild_index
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
    show_list(session, "Sites", [f"{site}: {counted(n, 'page')}" for site, n in held.sites])
    experience = parts.memory.experience
    rows = sorted(experience.table(), key=lambda row: -row.usefulness)
    show_list(
        session,
        "Usefulness, from 0 to 1",
        [f"{r.usefulness:.2f}  {r.name} ({r.domain})" for r in rows],
    )
    failures = [f for f in experience.failures() if experience.known_failure(f.url)]
    show_list(session, "Not tried again for now", [f"{f.url}: {f.reason}" for f in failures])
    session.screen.note("/forget takes a run, a conversation, an address, a site, a file or all.")


def show_list(session: Session, heading: str, lines: Sequence[str], most: int = _LISTED) -> None:
    """Some lines under a heading, if there are any."""
    out = session.screen.out
    if lines:
        out.say(f"{heading}:", "bold")
    for line in lines[:most]:
        out.say(shorten(line, 400), indent=2, hang=2)
    if len(lines) > most:
        out.say(f"and {len(lines) - most:,} more", "dim", indent=2)
