"""Installed from a wheel or from a git URL, the main job runs outside the checkout.

Needs git, and no part of the stack. The git URL gives the last commit, not the working tree.
"""

import json
import shlex
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement

from tests.research.web import CYCLE, HEIGHT, TOPIC

pytestmark = pytest.mark.live

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


@pytest.fixture(scope="module", params=["wheel", "git"])
def venv(request, tmp_path_factory):
    """A fresh environment with Footnote in it. It borrows the dependencies of this one."""
    folder = tmp_path_factory.mktemp(request.param)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    borrowed = folder / "borrowed"
    borrowed.mkdir()
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if not entry.name.startswith(("footnote", "mcp", "torch", "transformers", "sentence_tr")):
            (borrowed / entry.name).symlink_to(entry)
    [site] = folder.glob("lib/*/site-packages")
    (site / "borrowed.pth").write_text(f"{borrowed}\n")
    source = f"git+{ROOT.as_uri()}"
    if request.param == "wheel":
        [source] = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    options = ["--no-deps", "--no-build-isolation", "--no-index", "--no-compile", "--no-cache-dir"]
    pip = [folder / "bin/python", "-m", "pip", "install", "--quiet", *options, source]
    subprocess.run(pip, cwd=folder, check=True)
    return folder


@pytest.fixture
def footnote(venv, tmp_path, ollama):
    """Run the installed command, on a machine with neither torch nor the `mcp` extra."""
    data = tmp_path / ("Library/Application Support" if sys.platform == "darwin" else "data")
    home = data / "footnote"
    home.mkdir(parents=True)
    search = {"providers": ["searxng"], "searxng_url": ollama.url}
    (home / "config.json").write_text(json.dumps({"ollama_host": ollama.url, "search": search}))
    env = {"HOME": str(tmp_path), "XDG_DATA_HOME": str(data), "HF_HUB_OFFLINE": "1"}

    def run(*arguments):
        command = [venv / "bin/footnote", *arguments]
        return subprocess.run(
            command, cwd=tmp_path, env=env, input="", capture_output=True, text=True, timeout=120
        )

    run.home = home
    return run


def test_research_and_export_run_with_the_home_in_the_data_folder(footnote, tmp_path):
    (tmp_path / "notes.md").write_text(f"# {TOPIC}\n\n{HEIGHT}\n\n{CYCLE}\n")
    done = footnote("research", TOPIC, "--docs", "notes.md", "--no-web", "--no-model")
    assert done.returncode == 0, done.stderr
    assert "42 metres" in done.stdout
    [log] = footnote.home.glob("research_logs/*.json")
    assert json.loads(log.read_text())["status"] == "complete"

    done = footnote("export", "last", "--format", "html")
    assert done.returncode == 0, done.stderr
    [page] = tmp_path.glob("*.html")
    assert "42 metres" in page.read_text() and "<style>" in page.read_text()
    assert PROJECT["version"] in footnote("--version").stdout


def test_a_missing_extra_gives_the_exact_install_command(footnote, venv):
    done = footnote("mcp", "--no-model")
    assert (done.returncode, done.stdout) == (1, "")
    python, *arguments = shlex.split(done.stderr.split("`")[1])
    assert Path(python).parent == venv / "bin"
    assert arguments[:3] == ["-m", "pip", "install"]
    wanted = PROJECT["optional-dependencies"]["mcp"]
    assert list(map(Requirement, arguments[3:])) == list(map(Requirement, wanted))
