"""The keyboard while a job runs: held back for the next prompt, or asked how to go on."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from ui.terminal.screen import Screen
from utils.control import Control

Ask = Callable[[str], str | None]

MENU = "[w]rite now, add a [d]irection, [s]top and keep it for later, or Enter to go on: "


def offer_choices(screen: Screen, ask: Ask, control: Control) -> bool:
    """Ask what a Ctrl-C in a run means, and pass it on. False if the run is to stop."""
    screen.err.say()
    while (answer := ask(MENU)) is not None:
        word, _, rest = answer.strip().partition(" ")
        match word.lower():
            case "":
                return True
            case "w" | "write":
                control.write_now()
                screen.note("Writing from what the search has found.")
                return True
            case "s" | "stop":
                return False
            case "d" | "direction":
                if direction := (rest or ask("What should it cover, or leave out? ") or "").strip():
                    screen.note(
                        "That is saved, and taken up after the present step."
                        if control.direct(direction)
                        else "The run has finished meanwhile. Ask for that as a follow-up."
                    )
                return True
    return False


@contextmanager
def keys_held_back(screen: Screen) -> Iterator[None]:
    """Keep what is typed or pasted during a job for the next prompt, unechoed and unchanged."""
    if sys.platform == "win32" or not (screen.keyboard and screen.out.fancy and _in_foreground()):
        yield
        return
    import termios

    before = termios.tcgetattr(sys.stdin)
    quiet = termios.tcgetattr(sys.stdin)
    quiet[0] &= ~termios.ICRNL  # Or Enter would reach the prompt as Ctrl-J.
    quiet[3] &= ~(termios.ECHO | termios.ICANON)
    termios.tcsetattr(sys.stdin, termios.TCSANOW, quiet)
    screen.out.write("\x1b[?2004h")  # Bracketed paste.
    try:
        yield
    finally:
        screen.out.write("\x1b[?2004l")
        if _in_foreground():
            with suppress(termios.error):
                termios.tcsetattr(sys.stdin, termios.TCSANOW, before)


def _in_foreground() -> bool:
    """A background job that touches the terminal's settings is stopped by the system."""
    try:
        return sys.platform != "win32" and os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()
    except OSError:
        return False
