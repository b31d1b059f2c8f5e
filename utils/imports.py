"""Import heavy libraries in one thread at a time.

When two threads enter the same package by different modules, Python breaks the deadlock by handing
one of them a module that is half made. NumPy then stays broken for the rest of the process.
"""

import importlib
import threading
from functools import cache

alone = threading.RLock()  # For code that imports more as it goes, such as loading a model.


@cache
def import_alone(name: str) -> None:
    """Import a library once no other thread is loading one. Later calls do not wait."""
    with alone:
        importlib.import_module(name)
