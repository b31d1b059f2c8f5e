"""The manual stays true to the program. tests/settings/test_config.py sees to the settings."""

import re
from pathlib import Path

from tools.records.log import ResearchLog
from ui.arguments import build_parser
from ui.terminal.slash import COMMANDS

ROOT = Path(__file__).parents[1]
MANUAL = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]


def read(name):
    return (ROOT / name).read_text("utf-8")


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", read(page))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken = []
    for page in [*MANUAL, ROOT / "CHANGELOG.md", ROOT / "bench/README.md"]:
        for name, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", read(page)):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, name, anchor))
    assert broken == []


def test_the_code_names_only_pages_that_exist():
    files = (file for top in ("tools", "ui", "utils") for file in (ROOT / top).rglob("*.py"))
    named = {name for file in files for name in re.findall(r"docs/[\w-]+\.md", read(file))}
    assert [name for name in named if not (ROOT / name).exists()] == []


def test_every_command_and_option_is_named():
    parser, page = build_parser(), read("docs/commands.md")
    commands = next(action.choices for action in parser._actions if action.dest == "command")
    actions = [action for each in (parser, *commands.values()) for action in each._actions]
    options = {name for action in actions for name in action.option_strings} - {"-h"}
    assert set(re.findall(r"(?<![\w-])--[a-z][a-z-]+", page)) == options
    assert set(commands) <= set(re.findall(r"`(\w+)", page))
    in_chat = {name for command in COMMANDS for name in (command.name, *command.aliases)}
    assert set(re.findall(r"`(/[\w?]+)", page)) == in_chat


def test_every_field_of_the_log_is_named():
    named = set(re.findall(r"`(\w+)`", read("docs/log-format.md")))
    assert set(ResearchLog.model_fields) - named == set()
