"""Start the whole stack and write a Footnote config that points at it."""

import contextlib
import json
import signal
from collections.abc import Iterator
from pathlib import Path

from scripts.stack import index, install, ollama, process, searx, sites, web
from scripts.stack.layout import LOOPBACK, Ports, StackError, state_folder

SITES_FILE = "sites.json"


def stop_on_signals() -> None:
    """Treat a kill or a closed terminal like Ctrl-C, so that the services are stopped too."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)


@contextlib.contextmanager
def running(ports: Ports, latency: float = 0, extra_sites: Path | None = None) -> Iterator[Path]:
    """Run Ollama, the closed web and searx for the length of the block; yield the config's path.

    Beside the config, `sites.json` maps each site's name to its base URL.
    """
    if install.missing_packages() or not ollama.program() or not ollama.has_model():
        raise StackError("The stack is not set up. Run `python -m scripts.stack setup` first.")
    for port in (ports.ollama, ports.searx, ports.web):
        if process.listening(port):
            raise StackError(f"Port {port} is in use. Move this stack with --port.")
    hosts = sites.by_address(extra_sites)
    index_file = index.build(hosts, state_folder() / "indexes")
    ports.folder.mkdir(parents=True, exist_ok=True)
    with (
        ollama.serve(ports.ollama, ports.folder / "ollama.log"),
        web.serve(hosts, index_file, ports.web, latency),
        searx.serve(ports),
    ):
        urls = {site.name: f"http://{address}:{ports.web}/" for address, site in hosts.items()}
        (ports.folder / SITES_FILE).write_text(json.dumps(urls, indent=2), encoding="utf-8")
        config = ports.folder / "config.json"
        config.write_text(json.dumps(_config(ports), indent=2), encoding="utf-8")
        yield config


def _config(ports: Ports) -> dict[str, object]:
    return {
        "model": ollama.MODEL,
        "ollama_host": f"http://{LOOPBACK}:{ports.ollama}",
        "search": {
            "providers": ["searxng"],
            "searxng_url": f"http://{LOOPBACK}:{ports.searx}",
            "searxng_engines": [searx.ENGINE],
            "allow_private_hosts": True,
            # Pacing protects real search engines from bursts, and there is none behind this searx.
            "pace_seconds": 0,
        },
    }
