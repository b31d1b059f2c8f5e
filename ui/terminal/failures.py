"""The one place where an exception becomes text and an exit code."""

import traceback
from collections.abc import Callable

from ui.terminal.screen import Screen, labelled
from utils.errors import INTERRUPTED, Cancelled, FootnoteError
from utils.text import printable, shorten


def run_guarded(command: Callable[[], int], screen: Screen, debug: bool) -> int:
    """Run a command, and return its exit code whatever happens."""
    try:
        code = command()
    except (Exception, KeyboardInterrupt) as error:
        code = explain(error, screen, debug)
    lost = screen.out.error
    # A closed pipe is its reader's choice. A full disk is not.
    if lost and not isinstance(lost, BrokenPipeError):
        problem = FootnoteError(f"Cannot write to standard output: {lost.strerror}.")
        return code or explain(problem, screen, debug=False)
    return code


def explain(error: BaseException, screen: Screen, debug: bool) -> int:
    """Tell the user what went wrong, and return the exit code that goes with it."""
    if isinstance(error, Cancelled | KeyboardInterrupt):
        screen.note("Stopped.")
        return INTERRUPTED
    if debug:
        screen.err.write(printable("".join(traceback.format_exception(error))))
    if isinstance(error, FootnoteError):
        screen.err.say(labelled("Error:", "bold red", str(error)))
        return error.exit_code
    advice = "" if debug else " Run with --debug to see where."
    what = shorten(f"{type(error).__name__}: {error}", 400).rstrip(".: ")
    screen.err.say(labelled("Error:", "bold red", f"Unexpected {what}.{advice}"))
    return 1
