"""Start the whole stack and write a Footnote config that points at it."""

import contextlib
import json
import signal
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from scripts.stack import index, install, ollama, process, scholar, searx, sites, web
from scripts.stack.layout import LOOPBACK, Ports, StackError, state_folder
from scripts.stack.scholar_papers import read_pubmedqa

SITES_FILE = "sites.json"
PAPERS_CONFIG = "config-papers.json"
# Beyond the last site's address, so that the stand-ins can share the closed web's port.
SCHOLAR_ADDRESS = "127.0.0.254"


def stop_on_signals() -> None:
    """Treat a kill or a closed terminal like Ctrl-C, so that the services are stopped too."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)


@contextlib.contextmanager
def running(
    ports: Ports, latency: float = 0, extra_sites: Path | None = None, papers: Path | None = None
) -> Iterator[Path]:
    """Run Ollama, the closed web and searx for the length of the block; yield the config's path.

    Beside the config, `sites.json` maps each site's name to its base URL. With `papers`, the
    scholarly stand-ins serve that PubMedQA file, and `config-papers.json` adds them to searx.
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
        serving_papers(papers, ports, latency) if papers else contextlib.nullcontext(),
        ollama.serve(ports.ollama, ports.folder / "ollama.log"),
        web.serve(hosts, index_file, ports.web, latency),
        searx.serve(ports),
    ):
        urls = {site.name: f"http://{address}:{ports.web}/" for address, site in hosts.items()}
        (ports.folder / SITES_FILE).write_text(json.dumps(urls, indent=2), encoding="utf-8")
        config = ports.folder / "config.json"
        config.write_text(json.dumps(_config(ports), indent=2), encoding="utf-8")
        yield config


@contextlib.contextmanager
def serving_papers(file: Path, ports: Ports, latency: float) -> Iterator[None]:
    """Run the scholarly stand-ins for the length of the block. Their config lasts as long."""
    with scholar.serve(read_pubmedqa(file), latency, SCHOLAR_ADDRESS, ports.web) as stand_ins:
        settings, added = _config(ports), stand_ins.settings()
        added["providers"] += settings["search"]["providers"]
        settings["search"] |= added
        config = ports.folder / PAPERS_CONFIG
        config.write_text(json.dumps(settings, indent=2), encoding="utf-8")
        try:
            yield
        finally:
            config.unlink(missing_ok=True)


def _config(ports: Ports) -> dict[str, Any]:
    return {
        "model": ollama.MODEL,
        "ollama_host": f"http://{LOOPBACK}:{ports.ollama}",
        "search": {
            "providers": ["searxng"],
            "searxng_url": f"http://{LOOPBACK}:{ports.searx}",
            "searxng_engines": [searx.ENGINE],
            "allow_private_hosts": True,  # For the closed web only: never copy it to a real config.
            # Pacing protects real search engines from bursts, and there is none behind this searx.
            "pace_seconds": 0,
        },
    }
