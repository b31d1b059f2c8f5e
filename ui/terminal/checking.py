"""The command `check`."""

from pathlib import Path

from tools.drafts.check import BACKED, check_draft
from tools.research.write.repair import JUDGE_BILLIONS
from ui.terminal.context import Context, open_files, open_model
from ui.terminal.evidence import show_check


def check_command(context: Context) -> int:
    """Check a draft, and print each sentence's verdict."""
    given, parts, screen = context.arguments, context.parts, context.screen
    path, output = given.file.expanduser(), given.output and Path(given.output).expanduser()
    if given.model:
        open_model(context)
    if parts.model and (parts.model.billions or 0) < JUDGE_BILLIONS:
        screen.warn(f"{given.model} is not used: a judge needs {JUDGE_BILLIONS}B parameters.")
    if given.find_sources and given.no_web:
        screen.warn("With --no-web, sources are sought only among your files.")
    open_files(context)
    checked = context.worker.run(
        lambda control: check_draft(parts, path, control, given.find_sources, output),
        "Checking the draft",
    )
    if given.json:
        screen.out.write_json(checked.model_dump_json(indent=2))
    else:
        show_check(screen.out, checked)
    backed = all(claim.verdict in BACKED for claim in checked.claims)
    return 1 if given.strict and not backed else 0
