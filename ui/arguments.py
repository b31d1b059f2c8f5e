"""The command line. Only the standard library is imported here, so that --help is instant."""

from argparse import SUPPRESS, Action, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from utils.text import printable

DESCRIPTION = (
    "Deep research on local models, with the passage behind every sentence. "
    "Without a command, Footnote chats; with input piped in, each line is one turn."
)
EXIT_CODES = "Exit codes: 0 done, 1 failed or no evidence, 2 bad usage or config, 130 interrupted."
_ID = "a run's id or its end, a log's path, or last"
# Options that stand before or after the command. A default in a command's own parser would
# overwrite what was given before it, so they have theirs here.
SHARED = {
    "config": None,
    "debug": False,
    "model": None,
    "no_model": False,
    "json": False,
    "quiet": False,
    "docs": (),
    "libraries": (),
    "no_web": False,
    "carry_on": False,
}
_WITH_FILES = ("chat", "research", "table", "check", "serve", "mcp")


class _Parser(ArgumentParser):
    def __init__(self, **options: object) -> None:
        super().__init__(allow_abbrev=False, **options)  # type: ignore[arg-type]

    def error(self, message: str) -> NoReturn:
        super().error(printable(message))


class _Version(Action):
    def __call__(self, parser: ArgumentParser, *_: object, **__: object) -> None:
        print(f"footnote {version()}")  # noqa: T201
        parser.exit()


def build_parser() -> ArgumentParser:
    """Every command and option."""
    parser = _Parser(prog="footnote", description=DESCRIPTION, epilog=EXIT_CODES)
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    _add_shared(parser)
    _add_model(parser)
    _add_files(parser)
    _add_continue(parser)
    commands = parser.add_subparsers(dest="command", title="commands", metavar="COMMAND")

    def command(name: str, about: str) -> ArgumentParser:
        sentence = f"{about[0].upper()}{about[1:]}."
        added = commands.add_parser(name, help=about, description=sentence, epilog=EXIT_CODES)
        _add_shared(added)
        return added

    chat = command("chat", "talk with the model, which can search and research (the default)")
    _add_model(chat)
    _add_files(chat)
    _add_continue(chat)

    research = command("research", "research a topic and print a cited report")
    research.add_argument("topic", nargs="+", metavar="TOPIC", help="a question or a subject")
    research.add_argument("--depth", type=int, metavar="N", help="most rounds of searching, 1-5")
    research.add_argument("--breadth", type=int, metavar="N", help="queries a round, 2-6")
    research.add_argument(
        "--quality-threshold", type=float, metavar="X", help="stop early at this score, 0-1"
    )
    research.add_argument(
        "--mode", choices=("speed", "balanced", "quality"), help="how long to keep searching"
    )
    _add_length(research)
    research.add_argument(
        "--review-plan", action="store_true", default=None, help="show the plan before searching"
    )
    research.add_argument(
        "--profile", metavar="NAME", help="general, academic, medical, regulatory or competitive"
    )
    for flag, name, about in (
        ("--site", "sites", "only"),
        ("--exclude-site", "exclude_sites", "never"),
    ):
        research.add_argument(
            flag,
            dest=name,
            action="append",
            metavar="SITE",
            help=f"{about} use this site; may repeat",
        )
    research.add_argument("--since", metavar="DATE", help="no older sources: a year or YYYY-MM-DD")
    research.add_argument("--language", metavar="NAME", help="of the report (the question's)")
    _add_send_private(research)
    _add_files(research)
    _add_model(research)
    _add_json(research)

    table = command("table", "fill a table of evidence, cell by cell")
    table.add_argument("id", nargs="?", default="", metavar="ID", help="a saved table to add to")
    for flag, name, metavar, about in (
        ("--row", "rows", "NAME", "an option, product, paper or address (each of your files)"),
        ("--column", "columns", "QUESTION", 'such as "sample size"'),
    ):
        table.add_argument(
            flag, dest=name, action="extend", nargs="+", default=[], metavar=metavar, help=about
        )
    table.add_argument("--about", metavar="SUBJECT", help="what the rows are, or are for")
    _add_send_private(table)
    _add_files(table)
    _add_model(table)
    _add_json(table)

    library = command("library", "keep named libraries of your own files")
    library.add_argument("action", nargs="?", default="list", choices=("list", "add", "remove"))
    library.add_argument("name", nargs="?", metavar="NAME", help="of the library")
    library.add_argument(
        "path", nargs="?", type=Path, metavar="PATH", help="a folder, or BibTeX, RIS or CSL-JSON"
    )
    library.add_argument("--json", action="store_true", help="print the list as JSON")

    history = command("history", "list the saved runs, or search them")
    history.add_argument("words", nargs="*", metavar="WORD", help="in the topic or the report")
    history.add_argument("--json", action="store_true", help="print the list as JSON")

    show = command("show", "print a saved run's report")
    show.add_argument("id", metavar="ID", help=_ID)
    _add_json(show)

    resume = command("resume", "carry an unfinished run on from its last finished step")
    resume.add_argument(
        "id", nargs="?", default="", metavar="ID", help=f"{_ID} (the latest unfinished)"
    )
    _add_model(resume)
    _add_json(resume)

    revise = command("revise", "edit a report as you say, and save that as its next version")
    revise.add_argument("id", metavar="ID", help=_ID)
    revise.add_argument(
        "request", nargs="*", metavar="REQUEST", help='such as "what about X?" (a rewrite)'
    )
    _add_length(revise)
    _add_send_private(revise)
    _add_model(revise)
    _add_json(revise)

    undo = command("undo", "take back a report's latest edit or update")
    undo.add_argument("id", metavar="ID", help=_ID)
    _add_json(undo)

    diff = command("diff", "show what a version of a report changed")
    diff.add_argument("id", metavar="ID", help=_ID)

    update = command("update", "read a report's sources again, and search for what is newer")
    update.add_argument("id", metavar="ID", help=_ID)
    update.add_argument("--quiet", action="store_true", help="print only changes, as for cron")
    _add_model(update)
    _add_json(update)

    export = command("export", "write a saved run in another format")
    export.add_argument("id", metavar="ID", help=_ID)
    export.add_argument(
        "--format", metavar="F", help="md json html pdf docx pptx xlsx csv bib ris png svg (FILE's)"
    )
    export.add_argument(
        "--output", metavar="FILE", help="a file or a folder (here, named by the id)"
    )
    export.add_argument(
        "--style", metavar="STYLE", help="of citations: apa, chicago, vancouver, ieee, a .csl file"
    )
    export.add_argument(
        "--clean", action="store_true", help="no statistics, appendix or unconfirmed sentences"
    )
    export.add_argument("--force", action="store_true", help="replace the file if it exists")

    check = command("check", "check a draft against the sources it cites")
    check.add_argument("file", type=Path, metavar="FILE", help="Word, PDF, LaTeX or Markdown")
    check.add_argument(
        "--find-sources", action="store_true", help="search for a source for each uncited claim"
    )
    check.add_argument("--output", metavar="FILE", help="for a Word draft's copy with comments")
    _add_files(check)
    _add_model(check)
    check.add_argument("--json", action="store_true", help="print the verdicts as JSON")
    check.add_argument("--strict", action="store_true", help="exit 1 unless all is backed")

    serve = command("serve", "open a local web page and API")
    serve.add_argument("--port", type=int, default=8000, metavar="N", help="(8000)")
    serve.add_argument("--host", default="127.0.0.1", metavar="ADDRESS", help="(127.0.0.1)")
    _add_continue(serve)
    mcp = command("mcp", "offer the tools to other programs, as an MCP server on stdio")
    for server in (serve, mcp):
        _add_model(server)
        _add_files(server)

    _add_model(command("doctor", "check each part, and say how to mend it"))
    return parser


def parse(parser: ArgumentParser, argv: Sequence[str] | None) -> Namespace:
    """The arguments, with every shared option present. Bad usage raises SystemExit."""
    arguments = Namespace(**{**SHARED, **vars(parser.parse_args(argv))})
    arguments.command = arguments.command or "chat"
    if arguments.model and arguments.no_model:
        parser.error("--model and --no-model cannot be used together")
    has_files = arguments.docs or arguments.libraries or arguments.no_web
    if has_files and arguments.command not in _WITH_FILES:
        parser.error(f"--docs, --library and --no-web do not apply to {arguments.command}")
    if arguments.carry_on and arguments.command not in ("chat", "serve"):
        parser.error(f"--continue does not apply to {arguments.command}")
    return arguments


def version() -> str:
    """The version of the checkout, or of the installed package."""
    project = Path(__file__).resolve().parents[1] / "pyproject.toml"
    if project.is_file():
        import tomllib

        return str(tomllib.loads(project.read_text("utf-8"))["project"]["version"])
    from importlib import metadata

    return metadata.version("footnote")


def _add_shared(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--config", type=Path, metavar="FILE", default=SUPPRESS, help="read settings from FILE"
    )
    parser.add_argument(
        "--debug", action="store_true", default=SUPPRESS, help="show the traceback of an error"
    )


def _add_model(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--model", type=_name, metavar="NAME", default=SUPPRESS, help="the model to use"
    )
    parser.add_argument(
        "--no-model",
        action="store_true",
        default=SUPPRESS,
        help="use no chat model: answers quote their sources",
    )


def _add_files(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--docs",
        type=Path,
        action="append",
        metavar="PATH",
        default=SUPPRESS,
        help="also search this file or folder; may repeat",
    )
    parser.add_argument(
        "--library",
        dest="libraries",
        type=_name,
        action="append",
        metavar="NAME",
        default=SUPPRESS,
        help="also search this library; may repeat",
    )
    parser.add_argument(
        "--no-web", action="store_true", default=SUPPRESS, help="search only your own files"
    )


def _add_continue(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--continue",
        dest="carry_on",
        action="store_true",
        default=SUPPRESS,
        help="go on with the latest conversation",
    )


def _add_length(parser: ArgumentParser) -> None:
    parser.add_argument("--length", choices=("brief", "standard", "long"), help="how much to write")


def _add_send_private(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--send-private",
        action="store_true",
        help="let queries carry the request's private details",
    )


def _add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the log, not the report")


def _name(text: str) -> str:
    if not text.strip():
        raise ArgumentTypeError("the name is empty")
    return text.strip()
