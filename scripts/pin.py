"""Write requirements.txt and requirements-dev.txt from pyproject.toml and what is installed.

Install or upgrade a package in .venv, then run `.venv/bin/python -m scripts.pin`.
"""

import sys
import tomllib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import metadata
from itertools import chain
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

ROOT = Path(__file__).resolve().parent.parent
HEADER = "# Written by `python -m scripts.pin` from pyproject.toml. Do not edit.\n"
PYTHONS = ("3.11", "3.12", "3.13", "3.14")
# sys_platform, with its os_name, platform_system and platform_machine.
PLATFORMS = {
    "linux": ("posix", "Linux", "x86_64"),
    "darwin": ("posix", "Darwin", "arm64"),
    "win32": ("nt", "Windows", "AMD64"),
}


class PinError(Exception):
    """What is installed cannot be written down as pins."""


@dataclass(frozen=True)
class Target:
    """A kind of machine that the pins must suit."""

    platform: str
    python: str

    def needs(self, requirement: Requirement, extra: str) -> bool:
        """Whether a requirement applies here."""
        os_name, system, machine = PLATFORMS[self.platform]
        environment = {
            "sys_platform": self.platform,
            "os_name": os_name,
            "platform_system": system,
            "platform_machine": machine,
            "python_version": self.python,
            "python_full_version": f"{self.python}.0",
            "extra": extra,
        }
        return requirement.marker is None or requirement.marker.evaluate(environment)


TARGETS = [Target(platform, python) for platform in PLATFORMS for python in PYTHONS]


class Installed:
    """The packages of this environment."""

    def __init__(self) -> None:
        self.versions: dict[str, Version] = {}
        self._requires: dict[str, list[str]] = {}
        # Reversed, so that the one that `import` would find comes out on top.
        for package in reversed(list(metadata.distributions())):
            name = canonicalize_name(package.name)
            self.versions[name] = Version(package.version)
            self._requires[name] = package.requires or []

    def closure(self, roots: Iterable[str], target: Target) -> set[str]:
        """The names of all packages that `roots` need on a target."""
        pending = [(text, "") for text in roots]
        seen: set[tuple[str, str]] = set()
        while pending:
            text, under_extra = pending.pop()
            requirement = Requirement(text)
            if not target.needs(requirement, under_extra) or not self._has(requirement, target):
                continue
            name = canonicalize_name(requirement.name)
            for extra in ("", *requirement.extras):
                if (name, extra) not in seen:
                    seen.add((name, extra))
                    pending += [(needed, extra) for needed in self._requires[name]]
        return {name for name, _ in seen}

    def _has(self, requirement: Requirement, target: Target) -> bool:
        version = self.versions.get(canonicalize_name(requirement.name))
        # ./run is not for Windows. What only Windows needs is left to pip.
        if version is None and target.platform == "win32":
            return False
        if version is None or not requirement.specifier.contains(version, prereleases=True):
            raise PinError(
                f"{requirement} is needed on {target.platform} with Python {target.python}, "
                f"but {version or 'no version'} is installed."
            )
        return True


def pins(roots: list[str], installed: Installed) -> list[str]:
    """One exact requirement for each package that `roots` need on any target."""
    needed: dict[str, set[Target]] = defaultdict(set)
    for target in TARGETS:
        for name in installed.closure(roots, target):
            needed[name].add(target)
    # `public` leaves out a local label such as +cpu, which other machines cannot get.
    return [
        f"{name}=={installed.versions[name].public}{_marker(targets)}"
        for name, targets in sorted(needed.items())
    ]


def _marker(targets: set[Target]) -> str:
    """A marker that holds on all these targets. It leans towards installing."""
    platforms = {target.platform for target in targets}
    pythons = sorted(PYTHONS.index(target.python) for target in targets)
    tests = [f'sys_platform != "{name}"' for name in PLATFORMS if name not in platforms]
    if len(platforms) == 1:
        tests = [f'sys_platform == "{min(platforms)}"']
    if pythons[0] > 0:
        tests.append(f'python_version >= "{PYTHONS[pythons[0]]}"')
    if pythons[-1] < len(PYTHONS) - 1:
        tests.append(f'python_version <= "{PYTHONS[pythons[-1]]}"')
    return f" ; {' and '.join(tests)}" if tests else ""


def main() -> None:
    """Write both files, or neither."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    installed = Installed()
    try:
        # ./run installs every optional extra, so that a checkout can do all that the docs say.
        extras = [v for name, v in project["optional-dependencies"].items() if name != "dev"]
        runtime = pins([*project["dependencies"], *chain(*extras)], installed)
        tools = pins(project["optional-dependencies"]["dev"], installed)
    except PinError as error:
        sys.exit(f"Cannot pin: {error}")
    dev = ["-r requirements.txt", *(line for line in tools if line not in runtime)]
    for name, lines in (("requirements.txt", runtime), ("requirements-dev.txt", dev)):
        (ROOT / name).write_text(HEADER + "\n".join(lines) + "\n", encoding="utf-8")
        print(f"Wrote {name}")


if __name__ == "__main__":
    main()
