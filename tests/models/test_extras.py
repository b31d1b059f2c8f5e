"""The advice for a missing extra, from a checkout and from an installed wheel."""

import shlex
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement

from utils.extras import MissingExtra, require


def advised(message):
    *command, package = shlex.split(message.split("`")[1])
    assert command == [sys.executable, "-m", "pip", "install"]
    return Requirement(package)


def test_a_checkout_and_an_installed_package_name_the_same_range(tmp_path):
    require("openai", "json")
    with pytest.raises(MissingExtra) as raised:
        require("openai", "json", "not_installed")
    wanted = advised(str(raised.value))
    assert wanted.name == "openai" and wanted.specifier

    builder = WheelBuilder(str(Path(__file__).parents[2]))
    [wheel] = builder.build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
    code = "from utils.extras import require; require('openai', 'not_installed')"
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path / "site/footnote", capture_output=True, text=True
    )
    assert advised(done.stderr.splitlines()[-1]) == wanted
