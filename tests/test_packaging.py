"""The ways in: the wheel, the pins and ./run."""

import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import PathDistribution
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from scripts.pin import Installed, PinError, pins

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A folder with the wheel unpacked in it, as in site-packages."""
    folder = tmp_path_factory.mktemp("wheel")
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / "site")
    return folder / "site"


def test_the_wheel_holds_one_package(site):
    names = {path.name for path in site.iterdir()}
    assert names == {"footnote", f"footnote-{PROJECT['version']}.dist-info"}


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="not a git checkout")
def test_the_wheel_holds_the_products_files_and_no_others(site):
    # A tracked file that .gitignore matches is listed here, and the builder would leave it out.
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    command += ["main.py", "chat.py", "ui", "tools", "utils"]
    listed = subprocess.check_output(command, cwd=ROOT, text=True).split("\0")
    tracked = {name for name in listed if (ROOT / name).is_file()}
    files = (path for path in (site / "footnote").rglob("*") if path.is_file())
    packed = {path.relative_to(site / "footnote").as_posix() for path in files}
    assert {name for name in packed if "__pycache__" not in name} == tracked
    assert {"tools/export/report.typ", "tools/search/profiles.toml"} <= packed


def test_the_installed_command_runs_from_another_folder(site, tmp_path):
    scripts = PathDistribution(next(site.glob("*.dist-info"))).entry_points
    [entry] = scripts.select(group="console_scripts", name="footnote")
    launcher = (
        f"import sys; sys.path.append({str(site)!r}); "
        f"from {entry.module} import {entry.attr} as main; sys.exit(main())"
    )
    command = [sys.executable, "-I", "-c", launcher, "--help"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "research" in done.stdout


def test_every_dependency_has_an_exact_pin_within_its_range():
    versions = {}
    for name in ("requirements.txt", "requirements-dev.txt"):
        for line in (ROOT / name).read_text().splitlines():
            if not line.startswith(("#", "-r ")):
                pin = Requirement(line)
                [exact] = pin.specifier
                assert exact.operator == "==" and "+" not in exact.version
                versions[pin.name] = exact.version
    for text in PROJECT["dependencies"] + PROJECT["optional-dependencies"]["dev"]:
        wanted = Requirement(text)
        pinned = versions.get(canonicalize_name(wanted.name))
        assert pinned and pinned in wanted.specifier, f"{text}: run python -m scripts.pin"


def test_pins_follow_extras_and_markers(tmp_path, monkeypatch):
    packages = {
        "app-1.0+cpu": ['loop; extra == "fast" and os_name != "nt"', 'no; extra == "other"'],
        "loop-2.0": ['old; python_version < "3.12"'],
        "old-3.0": [],
    }
    for package, requires in packages.items():
        name, version = package.split("-")
        lines = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {r}" for r in requires)]
        (tmp_path / f"{package}.dist-info").mkdir()
        (tmp_path / f"{package}.dist-info/METADATA").write_text("\n".join(lines))
    monkeypatch.syspath_prepend(tmp_path)
    installed = Installed()
    assert pins(["app[fast]"], installed) == [
        "app==1.0",
        'loop==2.0 ; sys_platform != "win32"',
        'old==3.0 ; sys_platform != "win32" and python_version <= "3.11"',
    ]
    for unmet in ("app>1.5", "app[other]"):
        with pytest.raises(PinError, match="is installed"):
            pins([unmet], installed)


@pytest.fixture
def checkout(tmp_path):
    """The real ./run beside a tiny program that needs no package."""
    folder = tmp_path / "a checkout"
    folder.mkdir()
    shutil.copy(ROOT / "run", folder)
    (folder / "requirements.txt").write_text("pip\n")
    (folder / "main.py").write_text(
        "import os, sys; print(os.getcwd(), sys.argv[1:], sys.stdin.read()); sys.exit(7)"
    )
    return folder


def start(script, cwd, python=sys.executable):
    environment = {**os.environ, "PYTHON": python, "PIP_NO_INDEX": "1"}
    command = [script, "two words", "*"]
    return subprocess.run(
        command, cwd=cwd, env=environment, input="piped", capture_output=True, text=True
    )


def test_run_sets_up_once_and_again_after_a_change_or_a_failure(checkout, tmp_path):
    link = tmp_path / "footnote"
    link.symlink_to("a checkout/run")
    expected = (7, f"{tmp_path.resolve()} ['two words', '*'] piped\n")

    first, second = start(link, tmp_path), start(link, tmp_path)
    assert (first.returncode, first.stdout) == (second.returncode, second.stdout) == expected
    assert "Setting up" in first.stderr and second.stderr == ""

    (checkout / "requirements.txt").write_text("not a requirement\n")
    broken = start(link, tmp_path)
    assert (broken.returncode, broken.stdout) == (1, "")
    assert "Installing requirements.txt failed" in broken.stderr

    (checkout / "requirements.txt").write_text("pip\n")
    mended = start(link, tmp_path)
    assert (mended.returncode, mended.stdout) == expected and "Setting up" in mended.stderr


def test_run_names_an_unusable_python(checkout):
    done = start(checkout / "run", checkout, python="false")
    assert (done.returncode, done.stdout) == (1, "")
    assert "Python 3.11 or newer" in done.stderr
    assert not (checkout / ".venv").exists()
