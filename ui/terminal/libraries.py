"""The command `library`, and /library in chat."""

import json
import re
from pathlib import Path

from tools.parts import Parts
from ui.terminal.context import Context
from ui.terminal.files import tell_added, typed_paths, use_library
from ui.terminal.screen import Screen
from ui.terminal.session import Session
from ui.terminal.worker import Worker
from utils.errors import UsageError
from utils.text import counted


def library_command(context: Context) -> int:
    """List the libraries, or add or remove one."""
    given, parts, screen = context.arguments, context.parts, context.screen
    if given.action == "add":
        _add(parts, screen, context.worker, given.name, given.path)
    elif given.action == "remove":
        _remove(parts, screen, context.worker, given.name, given.path)
    else:
        _list(parts, screen, context.worker, given.name, given.json)
    return 0


def library_in_chat(session: Session, text: str) -> None:
    """/library: as the command, or with a name alone, search that library too."""
    parts, screen, worker = session.parts, session.screen, session.worker
    found = re.fullmatch(r"""(add|remove)(?:\s+(?:(["'])(.+?)\2|(\S+))\s*(.*))?""", text)
    if text.partition(" ")[0] in ("", "list"):
        _list(parts, screen, worker, text.partition(" ")[2].strip(" \"'") or None, False)
    elif not found:
        use_library(parts, screen, worker, text.strip("\"'"))
    else:
        name = found[3] or found[4]
        for path in typed_paths(found[5]) if found[5] else (None,):
            (_add if found[1] == "add" else _remove)(parts, screen, worker, name, path)
        if found[1] == "add":
            worker.run(lambda control: parts.files.use_library(name, control), "Opening it")
            screen.note("It is searched in this chat from now on.")


def _add(parts: Parts, screen: Screen, worker: Worker, name: str | None, path: Path | None) -> None:
    if not (name and path):
        raise UsageError("Give a name and a folder or bibliography: library add papers ~/refs.bib")
    done = worker.run(lambda c: parts.files.libraries.add(name, path, c), "Looking for files")
    tell_added(screen, done.added, done.name)
    for problem in parts.small.problems().values():
        screen.warn(f"{problem}.")
    if done.was_there:
        screen.note("It had that path already, and is now up to date.")
    for old in done.replaced:
        screen.note(f"That takes the place of {old}, which has moved there.")
    for each in done.bibliographies:
        screen.note(f"For its titles, authors and abstracts, add {each} to the library too.")
    if done.others:
        screen.note(f"It also holds {', '.join(done.others)}.")


def _remove(
    parts: Parts, screen: Screen, worker: Worker, name: str | None, path: Path | None
) -> None:
    if not name:
        raise UsageError("Name the library: library remove papers")
    kept = worker.run(lambda _: parts.files.libraries.remove(name, path), "Removing it")
    what = "that path from " if parts.files.libraries.catalog.find(kept) else ""
    screen.note(f"Removed {what}the library “{kept}”. Your files are as they were.")


def _list(parts: Parts, screen: Screen, worker: Worker, name: str | None, as_json: bool) -> None:
    libraries, in_use = parts.files.libraries, parts.files.recorded().get("libraries", ())
    only = name and libraries.catalog.named(name)
    places = [place for place in libraries.places() if only in (None, place.library)]
    if as_json:
        listed = [place.model_dump() for place in places]
        screen.out.write_json(json.dumps(listed, ensure_ascii=False, indent=2))
        return
    if not places:
        screen.note("There is no library yet. Make one with `library add NAME PATH`.")
    for each in dict.fromkeys(place.library for place in places):
        screen.out.say(each + " (in use)" * (each in in_use), "bold")
        for place in (place for place in places if place.library == each):
            held = [counted(place.entries, "entry", "entries")] * bool(place.entries)
            held += [counted(place.files, "file"), *["not there now"] * (not place.is_there)]
            screen.out.say_whole(f"{place.path}: {', '.join(held)}", indent=2)
    if only:
        for failure in worker.run(lambda c: libraries.problems(only, c), "Looking for files"):
            screen.out.say_whole(f"{failure.target}: {failure.reason}", indent=4)
