"""The list of formats, and writing a file."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.export.reports import lighthouses, manual, one_fact, released
from tools.export.formats import FORMATS, AlreadyExists, format_named, render, write
from tools.records.log import ResearchLog
from utils.errors import StoreError, UsageError
from utils.extras import MissingExtra

MARKDOWN = FORMATS["md"]


def test_formats_go_by_the_names_that_people_use():
    said = "PDF .pdf Word bibtex excel powerpoint slides markdown graph svg"
    meant = "pdf pdf docx bib xlsx pptx pptx md png svg"
    assert [format_named(name).name for name in said.split()] == meant.split()
    with pytest.raises(UsageError, match=r"no format “odt”.*md, json, html"):
        format_named("odt")


def test_the_list_of_formats_imports_no_heavy_library():
    heavy = "{'typst', 'docx', 'pptx', 'openpyxl', 'matplotlib'}"
    code = f"import sys, tools.export.formats; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_a_missing_library_names_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "typst", None)
    with pytest.raises(MissingExtra, match=r"pip install .*typst"):
        render(lighthouses(), FORMATS["pdf"])
    assert render(lighthouses(), FORMATS["docx"]).content.startswith(b"PK")


def test_markdown_and_json_are_what_the_run_saved():
    log = manual()
    assert render(log, MARKDOWN).content.decode() == log.report
    assert ResearchLog.model_validate_json(render(log, FORMATS["json"]).content) == log


@pytest.mark.parametrize("make", [released, manual, one_fact])
@pytest.mark.parametrize("name", ["html", "pdf", "docx", "pptx", "xlsx", "bib", "ris"])
def test_every_shape_of_report_exports(name, make):
    rendered = render(make(), FORMATS[name])
    assert len(rendered.content) > 250
    assert rendered.warnings == ()


def test_a_run_without_a_report_says_what_it_can_be_exported_as(tmp_path):
    log = ResearchLog(id="research_1", topic="Lamps", timestamp="", status="no_evidence")
    with pytest.raises(UsageError, match=r"no report.*no_evidence.*json, png, svg"):
        write(log, MARKDOWN, tmp_path / "a.md", overwrite=False)
    assert not (tmp_path / "a.md").exists()
    assert b"no_evidence" in render(log, FORMATS["json"]).content


def test_a_file_is_replaced_only_when_asked_and_keeps_its_permissions(home):
    log, path = lighthouses(), home / "a.md"
    path.write_text("mine")
    path.chmod(0o640)
    with pytest.raises(AlreadyExists):
        write(log, MARKDOWN, path, overwrite=False)
    assert path.read_text() == "mine"
    assert write(log, MARKDOWN, path, overwrite=True) == ()
    assert (path.read_text("utf-8"), path.stat().st_mode & 0o777) == (log.report, 0o640)
    assert list(home.iterdir()) == [path]


def test_of_many_writers_to_a_new_name_one_succeeds(home):
    log, path = lighthouses(), home / "new" / "a.md"
    with ThreadPoolExecutor(8) as pool:
        tries = [pool.submit(write, log, MARKDOWN, path, False) for _ in range(8)]
    assert sum(isinstance(each.exception(), AlreadyExists) for each in tries) == 7
    assert path.read_text("utf-8") == log.report


def test_a_link_is_written_through(home):
    (home / "link.md").symlink_to(home / "real.md")
    write(lighthouses(), MARKDOWN, home / "link.md", overwrite=False)
    assert (home / "link.md").is_symlink()
    assert (home / "real.md").stat().st_size


def test_a_place_that_takes_no_file_is_named(home):
    (home / "file").touch()
    os.mkfifo(home / "pipe")
    for path, error, cause in (
        (home, UsageError, "is a folder"),
        (home / "pipe", UsageError, "not an ordinary file"),
        (home / "file" / "a.md", StoreError, "file is not a folder"),
        (home / ("a" * 300), StoreError, "too long"),
    ):
        with pytest.raises(error, match=cause):
            write(lighthouses(), MARKDOWN, path, overwrite=True)
    assert len(list(home.iterdir())) == 2
