"""Evidence tables, and what an export tells of the user's files, through the API."""

import io
import json
import zipfile

import pytest

from tests.evidence_table.conftest import MELATONIN, NAPS
from tests.server.served import Client
from utils.control import Control

ASKED = {"rows": ["Orrin fish lift"], "columns": ["height"]}


def ended(api, path, **body):
    reply = api.post(path, json=body)
    assert reply.status_code == 200, reply.text
    api.follow(reply.json()["id"])
    return api.status(reply.json()["id"])["id"]


def warnings_of(api, id, format, **copy):
    reply = api.post("/api/export", json={"id": id, "format": format, **copy})
    return " ".join(json.loads(reply.headers["X-Footnote-Warnings"]))


@pytest.fixture
def with_files(site, tmp_path):
    (folder := tmp_path / "papers").mkdir()
    (folder / "melatonin é.md").write_text(MELATONIN)
    (folder / "naps.md").write_text(NAPS)
    parts = site.parts()
    parts.files.add([folder], Control())
    api = Client(parts)
    yield api
    api.shut_down()


def test_a_table_is_made_and_added_to_from_any_of_its_versions(api):
    first = ended(api, "/api/tables", **ASKED)
    ended(api, f"/api/tables/{first}/add", columns=["salmon counted"])
    third = ended(api, f"/api/tables/{first}/add", rows=["Torr lift"])

    table = api.log(third)["table"]
    assert table["columns"] == ["height", "salmon counted"]
    assert [row["name"] for row in table["rows"]] == ["Orrin fish lift", "Torr lift"]
    assert "1,200 salmon" in api.post("/api/export", json={"id": third, "format": "csv"}).text
    assert not any(each["can_change"] for each in api.get(f"/api/research/{third}/sections").json())


def test_a_table_that_cannot_be_made_is_refused_at_once_and_without_flags(api):
    table, report = ended(api, "/api/tables", **ASKED), api.finished()
    for path, body, status, cause in [
        ("/api/tables", {"rows": ["a"]}, 422, "needs a column"),
        ("/api/tables", {"columns": ["a"]}, 422, "needs rows"),
        ("/api/tables", {"rows": ["a", "A"], "columns": ["b"]}, 422, "“A” twice"),
        ("/api/tables", ASKED | {"columns": list("abcdefghijklmnopqrstu")}, 422, "20 columns"),
        (f"/api/tables/{table}/add", {"columns": ["Height"]}, 422, "“Height” already"),
        (f"/api/tables/{table}/add", {}, 422, "lacks no cell"),
        (f"/api/tables/{report}/add", {"columns": ["a"]}, 409, "no evidence table"),
        (f"/api/research/{table}/revise", {"request": "Shorter"}, 409, "Add rows or columns"),
    ]:
        reply = api.post(path, json=body)
        assert (reply.status_code, cause in reply.json()["detail"]) == (status, True), reply.text
        assert "--" not in reply.text


def test_an_export_names_the_own_files_that_it_shows(with_files):
    id = ended(with_files, "/api/tables", columns=["sample size"])

    for format, copy in [("md", {}), ("html", {"clean": True}), ("json", {})]:
        told = warnings_of(with_files, id, format, **copy)
        assert "names your own files, and may quote them: melatonin é.md, naps.md." in told


def test_a_file_that_was_read_and_not_cited_is_named_where_all_sources_are_shown(site, with_files):
    id = ended(with_files, "/api/tables", columns=["sample size"])
    path = site.home / "research_logs" / f"{id}.json"
    unfinished = {"status": "stopped", "report": "", "tree": None, "claims": []}
    path.write_text(json.dumps(json.loads(path.read_text()) | unfinished))

    assert "naps.md" in warnings_of(with_files, id, "json")


def test_an_export_of_public_sources_has_no_warning_and_names_its_style(api):
    id = api.finished()

    reply = api.post("/api/export", json={"id": id, "format": "md", "style": "the lancet"})

    assert json.loads(reply.headers["X-Footnote-Warnings"]) == []
    assert json.loads(reply.headers["X-Footnote-Style"]) == "The Lancet"


@pytest.fixture
def ward(site, tmp_path):
    """Papers with a bibliography, copies of them, and files that have nothing to do with them."""
    (shelf := tmp_path / "shelf").mkdir()
    (loose := tmp_path / "loose").mkdir()
    for folder in (shelf, loose):
        (folder / "sleep.md").write_text(MELATONIN)
        (folder / "naps.md").write_text(NAPS)
    (shelf / "refs.bib").write_text(
        "@article{m, author={Murphy, A. and Lee, B.}, title={Melatonin for shift workers},"
        " journal={Ward Journal}, year={2010}, file={sleep.md}}"
    )
    (loose / "Mrs_Okafor.pdf").write_bytes(b"%PDF-1.4 broken")
    (loose / "handover.md").write_text("# Handover\n\nThe sample size of bed 4's blood was small.")
    parts = site.parts()
    parts.use_web = False
    parts.files.add(sorted(loose.iterdir()), Control())
    parts.files.libraries.add("refs", shelf / "refs.bib", Control())
    parts.files.use_library("refs", Control())
    api = Client(parts)
    yield api
    api.shut_down()


def names_in(api, id, format, clean=False):
    """The files that a copy names, and those that its warning does."""
    reply = api.post("/api/export", json={"id": id, "format": format, "clean": clean})
    text = reply.content
    if zipfile.is_zipfile(packed := io.BytesIO(text)):
        text = b"".join(map((archive := zipfile.ZipFile(packed)).read, archive.namelist()))
    names = ("sleep.md", "naps.md", "Okafor.pdf", "handover.md")
    told = reply.headers["X-Footnote-Warnings"]
    return {name for name in names if name.encode() in text}, {n for n in names if n in told}


def test_the_warning_has_each_file_that_the_copy_names_for_whatever_reason(ward):
    id = ended(ward, "/api/tables", rows=["sleep.md", "night naps"], columns=["sample size"])

    for format in ("md", "json", "html", "docx", "pptx", "xlsx", "csv", "bib", "ris", "svg"):
        named, told = names_in(ward, id, format)
        assert named <= told, format
    assert {"sleep.md", "Okafor.pdf"} <= names_in(ward, id, "md")[1]
    named, told = names_in(ward, id, "md", clean=True)
    assert named == told
    assert "Okafor.pdf" not in told


def rows_of(api, id):
    return [row["name"] for row in api.log(id)["table"]["rows"]]


def test_a_table_of_named_papers_has_their_details_and_names_no_other_file(ward):
    first = ended(ward, "/api/tables", rows=["murphy et al. (2010)", "naps.md"], columns=["dose"])
    second = ended(ward, f"/api/tables/{first}/add", columns=["Setting"])

    log = ward.log(second)
    assert rows_of(ward, second) == ["A. Murphy et al. 2010", "Naps on night shifts"]
    assert log["revision"]["request"] == "Add the column Setting"
    assert log["topic"] == "Evidence table: 2 documents (dose, Setting)"
    for format in ("md", "json", "xlsx", "bib"):
        assert names_in(ward, second, format) == ({"sleep.md", "naps.md"},) * 2, format
    assert "lacks no cell" in ward.post(f"/api/tables/{second}/add", json={}).text


def test_files_are_offered_once_each_and_a_copy_adds_no_row(ward, tmp_path):
    offered = ward.get("/api/tables/files").json()
    assert [each["name"] for each in offered] == ["handover.md", "naps.md", "A. Murphy et al. 2010"]

    copy = (tmp_path / "loose" / "sleep.md").as_uri()
    first = ended(ward, "/api/tables", files=[copy], columns=["dose"])
    assert rows_of(ward, first) == ["A. Murphy et al. 2010"]
    second = ended(ward, f"/api/tables/{first}/add", files=[each["url"] for each in offered[1:]])
    assert rows_of(ward, second) == ["A. Murphy et al. 2010", "Naps on night shifts"]
    assert ward.log(second)["revision"]["request"] == "Add 1 row"


def test_a_file_that_is_not_in_use_is_not_read_as_a_row(ward, tmp_path):
    (other := tmp_path / "other.md").write_text(NAPS.replace("85", "77"))
    files = [other.as_uri(), (tmp_path / "loose" / "sleep.md").as_uri()]
    first = ended(ward, "/api/tables", files=files, columns=["sample size"])
    second = ended(ward, f"/api/tables/{first}/add", columns=["nurses enrolled"])

    assert [source["url"] for source in ward.log(second)["sources"]] == ["sleep.md"]


def test_an_addition_searches_only_what_is_ticked_and_takes_no_further_file(with_files, tmp_path):
    first = ended(with_files, "/api/tables", columns=["sample size"])
    (new := tmp_path / "new.md").write_text("# Coffee\n\nWe enrolled 12 porters.")
    change = {"add": [str(new)], "drop": [str(tmp_path / "papers")]}
    assert with_files.post("/api/files", json=change).status_code == 202
    second = ended(with_files, f"/api/tables/{first}/add", columns=["nurses enrolled"])

    log = with_files.log(second)
    assert rows_of(with_files, second) == rows_of(with_files, first)
    assert str(tmp_path / "papers") not in log["settings"]["docs"]
    assert any("85 nurses" in claim["text"] for claim in log["claims"])
    third = ended(with_files, f"/api/tables/{first}/add")
    assert rows_of(with_files, third)[2:] == ["Coffee"]


def test_a_folder_that_is_put_into_a_library_brings_its_bibliography(api, tmp_path):
    (folder := tmp_path / "ward").mkdir()
    (folder / "naps.md").write_text(NAPS)
    (folder / "refs.bib").write_text("@article{n, author={Lee, B.}, year={2016}, file={naps.md}}")
    api.post("/api/files", json={"add": [str(folder)], "library": "Ward 7"})

    id = ended(api, "/api/tables", rows=["Lee 2016"], columns=["sample size"])
    assert rows_of(api, id) == ["B. Lee 2016"]
