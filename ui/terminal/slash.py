"""The chat's commands. One table drives dispatch, completion and help."""

import difflib
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module

from rich.table import Column, Table
from rich.text import Text

from tools.export.formats import FORMATS
from tools.models.catalog import chat_models, is_ollamas, ollama_server
from ui.terminal.files import add_files, typed_paths
from ui.terminal.first_run import choose_model, describe_model
from ui.terminal.session import Session
from utils.errors import ModelError, StoreError, UsageError
from utils.text import shorten

KEYS = (
    ("Alt-Enter, Ctrl-J", 'Add a line; """ opens and closes a block'),
    ("Ctrl-G", "Write the message in $EDITOR"),
    ("Up, Down, Ctrl-R", "Recall and search earlier messages"),
    ("Tab", "Complete a command"),
    ("Ctrl-C", "Stop the reply, or clear the line"),
    ("Ctrl-D", "Leave"),
)
# Scripts may use any prefix that once was unique, so a later command never takes one from these.
_FIRST_CLAIM = ("/help", "/model", "/research", "/sources", "/bye", "/load")


@dataclass(frozen=True)
class Command:
    """A command. `argument` is as help shows it, and `choices` is what Tab offers for it."""

    name: str
    argument: str
    about: str
    run: Callable[[Session, str], None]
    aliases: tuple[str, ...] = ()
    choices: Callable[[Session], Iterable[str]] = lambda _: ()
    many_lines: bool = False


def find(text: str) -> tuple[Command, str] | None:
    """The command in a message and its argument, or None if the message is for the model."""
    match = re.fullmatch(r"(/[\w?-]*)(?:\s+(.*))?", text.strip(), re.DOTALL)
    if not match:  # Not every leading slash is a command: /etc/hosts is none.
        return None
    word, argument = match[1].lower(), match[2] or ""
    found = _matching(word)
    if "\n" in text.strip():  # A paste is a message, whatever it starts with.
        return (found[0], argument) if len(found) == 1 and found[0].many_lines else None
    if not found:
        nearest = difflib.get_close_matches(word, _BY_NAME, 1)
        hint = f"Did you mean {nearest[0]}?" if nearest else "/help lists them."
        raise UsageError(f"There is no command {shorten(word, 40)}. {hint}")
    if len(found) > 1:
        raise UsageError(f"{word} could be {' or '.join(command.name for command in found)}.")
    if argument and not found[0].argument:
        raise UsageError(f"{found[0].name} takes no argument.")
    return found[0], argument


def suggest(session: Session, typed: str) -> Iterator[tuple[str, str]]:
    """What could complete the last word of `typed`, each with a description."""
    word, space, argument = typed.partition(" ")
    if not word.startswith("/"):
        return
    if not space:
        names = {c.name: c for c in COMMANDS} if word == "/" else _BY_NAME
        yield from ((name, c.about) for name, c in names.items() if name.startswith(word.lower()))
    elif len(found := _matching(word.lower())) == 1:
        with suppress(ModelError, StoreError):  # Running the command will say what is wrong.
            yield from ((c, "") for c in found[0].choices(session) if c.startswith(argument))


def _matching(word: str) -> list[Command]:
    if exact := _BY_NAME.get("/help" if word == "/" else word):
        return [exact]
    found = [c for c in COMMANDS if any(name.startswith(word) for name in (c.name, *c.aliases))]
    return [command for command in found if command.name in _FIRST_CLAIM] or found


def _help(session: Session, _: str) -> None:
    out = session.screen.out
    commands = [
        (f"{c.name} {c.argument}", c.about + (f" (or {', '.join(c.aliases)})" if c.aliases else ""))
        for c in COMMANDS
    ]
    keys = (("", ""), *KEYS) if session.screen.interactive else ()
    table = Table.grid(Column(style="bold"), Column(overflow="fold"), padding=(0, 2))
    for name, about in (*commands, *keys):
        table.add_row(Text(name), Text(about))
    out.print(out.render(table))


def _model(session: Session, name: str) -> None:
    parts = session.parts
    if name:
        parts.model = choose_model(name, parts.config, session.screen, required=True)
        parts.planner = parts.writer = None
        session.model_changed()
    out, model = session.screen.out, parts.model
    if model:
        out.say(f"Model: {describe_model(model)}")
    else:
        out.say("No model: answers and reports quote their sources.")
    for job, other in (("Planning", parts.planner), ("Writing", parts.writer)):
        if other:
            out.say(f"{job}: {describe_model(other)}")
    if not name:
        try:
            names = [m.name for m in chat_models(ollama_server(parts.config), parts.config)]
        except ModelError as error:
            if model is None or is_ollamas(model.name):
                raise
            session.screen.note(str(error))
            return
        out.say(f"Installed: {', '.join(names) or 'none'}. Switch with /model NAME.")


def _think(session: Session, argument: str) -> None:
    chat, model = session.chat, session.parts.model
    chat.thinking = _switch("/think", argument, chat.thinking)
    unable = f", but {model.name} cannot think" if model and not model.can_think else ""
    session.screen.out.say(f"Thinking is on{unable}." if chat.thinking else "Thinking is off.")


def _tools(session: Session, argument: str) -> None:
    chat, out = session.chat, session.screen.out
    if argument:
        chat.tools_enabled = _switch("/tools", argument, chat.tools_enabled)
    else:
        for tool in chat.state.tools.values():
            out.say(Text.assemble((tool.name, "bold"), f": {tool.description}"), hang=2)
    state, other = ("on", "off") if chat.tools_enabled else ("off", "on")
    out.say(f"Tools are {state}. /tools {other} turns them {other}.")


def _switch(name: str, argument: str, now: bool) -> bool:
    if argument.lower() not in ("", "on", "off"):
        raise UsageError(f"Use {name} on or {name} off.")
    return argument.lower() == "on" if argument else not now


def _research(session: Session, text: str) -> None:
    if not text:
        raise UsageError("Say what to research, as in /research PostgreSQL index types depth=2")
    session.worker.run(lambda control: session.chat.research(text, control), "Starting")


def _plan(session: Session, text: str) -> None:
    if not text:
        raise UsageError("Say what to plan, as in /plan PostgreSQL index types")
    if not session.screen.interactive:
        raise UsageError("/plan needs a keyboard to review the plan at. Use /research in a script.")
    session.worker.run(lambda control: session.chat.research(text, control, True), "Starting")


def _later(module: str, name: str) -> Callable[[Session, str], None]:
    """A command whose code is loaded when it is first used, so that the prompt need not wait."""
    return lambda *given: getattr(import_module(f"ui.terminal.{module}"), name)(*given)


def _runs(session: Session) -> list[str]:
    return ["last", *session.parts.logs.ids()[:20]]


def _conversations(session: Session) -> list[str]:
    return session.chat.state.saved.names()[:20]


def _add(session: Session, text: str) -> None:
    if not text:
        raise UsageError("Name a file or a folder, as in /add ~/papers")
    add_files(session.parts, session.screen, session.worker, typed_paths(text))


def _cited(session: Session) -> list[str]:
    return [str(number) for number in session.chat.state.numbers]


def _clear(session: Session, _: str) -> None:
    session.chat.state.clear()
    session.screen.note("The conversation is cleared. /load lists the saved ones.")


def _bye(session: Session, _: str) -> None:
    session.leaving = True


def _installed(session: Session) -> list[str]:
    return ollama_server(session.parts.config).installed()


def _on_off(_: Session) -> tuple[str, str]:
    return "on", "off"


COMMANDS = (
    Command("/help", "", "Show commands and keys", _help, aliases=("/?",)),
    Command("/model", "[NAME]", "Show the models, or switch", _model, choices=_installed),
    Command("/think", "[on|off]", "Turn thinking on or off", _think, choices=_on_off),
    Command("/tools", "[on|off]", "List the tools, or turn them on or off", _tools, (), _on_off),
    Command(
        "/research", "TOPIC", "Research a topic and write a report", _research, many_lines=True
    ),
    Command("/plan", "TOPIC", "The same, once you have reviewed the plan", _plan),
    Command(
        "/table",
        "--row … --column …",
        "Fill an evidence table, or add to it",
        _later("tables", "table_in_chat"),
    ),
    Command(
        "/resume",
        "[ID]",
        "Finish an interrupted run",
        _later("run_commands", "resume_command"),
        choices=_runs,
    ),
    Command(
        "/history",
        "[WORDS]",
        "List or search saved runs",
        _later("run_commands", "history_command"),
    ),
    Command(
        "/show",
        "[ID]",
        "Open a saved run, to follow it up",
        _later("run_commands", "show_command"),
        choices=_runs,
    ),
    Command("/add", "PATH", "Search this file or folder too", _add),
    Command(
        "/library",
        "[NAME]",
        "List libraries, or search one too. Also: add NAME PATH, remove NAME",
        _later("libraries", "library_in_chat"),
        choices=lambda session: session.parts.files.libraries.catalog.roots(),
    ),
    Command("/sources", "", "List the sources of this conversation", _later("cited", "sources")),
    Command("/why", "N", "Show the passages behind citation N", _later("cited", "why"), (), _cited),
    Command("/diff", "[ID]", "Show what the last edit changed", _later("cited", "diff"), (), _runs),
    Command("/undo", "[ID]", "Take the last edit back", _later("cited", "undo"), (), _runs),
    Command("/update", "[ID]", "Bring the report up to date", _later("cited", "update"), (), _runs),
    Command(
        "/graph",
        "[ID]",
        "Show how the questions led to the sources",
        _later("run_commands", "graph_command"),
        choices=_runs,
    ),
    Command(
        "/export",
        "FORMAT [FILE]",
        "Write the report to a file. Takes --style STYLE and --clean",
        _later("run_commands", "export_command"),
        choices=lambda _: FORMATS,
    ),
    Command("/save", "[NAME]", "Name the conversation", _later("remembering", "save_command")),
    Command(
        "/load",
        "[NAME]",
        "List saved conversations, or go on with one",
        _later("remembering", "load_command"),
        choices=_conversations,
    ),
    Command(
        "/memory",
        "[rebuild]",
        "Show what is remembered, or rebuild its index",
        _later("remembering", "memory_command"),
    ),
    Command(
        "/forget",
        "WHAT",
        "Delete a run, conversation, site, file or all",
        _later("forgetting", "forget_command"),
        choices=_runs,
    ),
    Command("/clear", "", "Begin a new conversation", _clear),
    Command("/bye", "", "Leave", _bye, aliases=("/exit", "/quit")),
)
_BY_NAME = {name: command for command in COMMANDS for name in (command.name, *command.aliases)}
