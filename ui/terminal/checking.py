"""The command `check`."""

from tools.drafts.check import check_draft
from ui.terminal.context import Context
from ui.terminal.evidence import BACKED, show_check


def check_command(context: Context) -> int:
    """Check a draft, and print each sentence's verdict."""
    path = context.arguments.file.expanduser()
    checked = context.worker.run(
        lambda control: check_draft(context.parts, path, control), "Checking the draft"
    )
    if context.arguments.json:
        context.screen.out.write_json(checked.model_dump_json(indent=2))
    else:
        show_check(context.screen.out, checked)
    backed = all(claim.verdict in BACKED for claim in checked.claims)
    return 1 if context.arguments.strict and not backed else 0
