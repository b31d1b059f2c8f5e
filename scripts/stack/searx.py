"""Run Debian's searx with the closed web's index as its only engine."""

import secrets
from contextlib import AbstractContextManager
from pathlib import Path

import yaml

from scripts.stack import process
from scripts.stack.layout import LOOPBACK, Ports

ENGINE = "closedweb"
PROGRAM = Path("/usr/bin/searx-run")
EXAMPLE_SETTINGS = Path("/usr/share/doc/searx/examples/settings.yml")


def serve(ports: Ports) -> AbstractContextManager[None]:
    """Run searx on its loopback port for the length of the block."""
    settings = yaml.safe_load(EXAMPLE_SETTINGS.read_text(encoding="utf-8"))
    settings["server"].update(
        port=ports.searx, bind_address=LOOPBACK, secret_key=secrets.token_hex(16)
    )
    settings["engines"] = [
        {
            "name": ENGINE,
            "shortcut": "cw",
            "engine": "json_engine",
            "categories": "general",
            "enable_http": True,
            "search_url": f"http://{LOOPBACK}:{ports.web}/?q={{query}}",
            "results_query": "hits",
            "url_query": "url",
            "title_query": "title",
            "content_query": "text",
            # The index shares its cores with a language model, so it is slow at times.
            "timeout": 30.0,
        }
    ]
    file = ports.folder / "searx.yml"
    file.write_text(yaml.safe_dump(settings), encoding="utf-8")
    return process.server(
        [str(PROGRAM)], {"SEARX_SETTINGS_PATH": str(file)}, ports.searx, ports.folder / "searx.log"
    )
