"""A process that runs one checkout's command line again and again, so that its models load once.

It reads `[home, argv]` and writes `[exit code, output, errors]`, as one line of JSON each. It runs
as a script and imports nothing from `bench`, so no other checkout's code gets in.
"""

import contextlib
import importlib
import io
import json
import os
import sys
import traceback


def serve(checkout: str) -> None:
    """Answer each line of the standard input, until it ends."""
    asked, answers = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    # Footnote and its children must neither read the next request nor write among the answers.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.path.insert(0, checkout)
    for line in asked:
        os.environ["FOOTNOTE_HOME"], argv = json.loads(line)
        output, errors = io.StringIO(), io.StringIO()
        with contextlib.redirect_stdout(output), contextlib.redirect_stderr(errors):
            try:
                code = importlib.import_module("main").main(argv)
            except (Exception, SystemExit):
                traceback.print_exc()
                code = 1
        print(json.dumps([code, output.getvalue(), errors.getvalue()]), file=answers, flush=True)


if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt, BrokenPipeError):
        serve(sys.argv[1])
    os._exit(0)  # Python's shutdown can abort inside a thread that still loads a model.
