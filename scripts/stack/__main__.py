"""Command line: python -m scripts.stack setup | up | run -- COMMAND."""

import argparse
import os
import signal
import subprocess
import sys
from pathlib import Path

from scripts.stack import install, services
from scripts.stack.layout import CONFIG_VARIABLE, DEFAULT_PORT, Ports, StackError


def _parser() -> argparse.ArgumentParser:
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument(
        "--port", type=int, default=DEFAULT_PORT, help="first of three ports (%(default)s)"
    )
    shared.add_argument(
        "--latency", type=float, default=0, help="seconds added to each page and search (0)"
    )
    shared.add_argument("--sites", type=Path, help="also serve each subfolder of this as a site")
    shared.add_argument(
        "--papers", type=Path, help="also serve this PubMedQA file as six scholarly services"
    )
    parser = argparse.ArgumentParser(
        prog="python -m scripts.stack", description="Ollama, searx and a closed web on loopback."
    )
    actions = parser.add_subparsers(dest="action", required=True)
    actions.add_parser("setup", help="install what is missing")
    actions.add_parser("up", parents=[shared], help="run until interrupted")
    run = actions.add_parser("run", parents=[shared], help="run around one command")
    run.add_argument("command", nargs="+", help=f"after --; it finds ${CONFIG_VARIABLE} set")
    return parser


def _run(command: list[str], config: Path) -> int:
    try:
        return subprocess.call(command, env={**os.environ, CONFIG_VARIABLE: str(config)})
    except OSError as error:
        raise StackError(f"Cannot run {command[0]}: {error.strerror}") from error


def main() -> int:
    """Carry out one action and return the exit code, which for `run` is the command's."""
    parser = _parser()
    options = parser.parse_args()
    if options.action != "setup" and not (0 < options.port < 65534 and options.latency >= 0):
        parser.error("--port must be from 1 to 65533, and --latency cannot be negative")
    services.stop_on_signals()
    try:
        if options.action == "setup":
            install.setup()
            print("The stack is set up.", file=sys.stderr)
            return 0
        ports = Ports(options.port)
        with services.running(ports, options.latency, options.sites, options.papers) as config:
            if options.action == "run":
                return _run(options.command, config)
            print(config, flush=True)
            if options.papers:
                print(config.with_name(services.PAPERS_CONFIG), flush=True)
            signal.pause()
            return 0
    except StackError as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
