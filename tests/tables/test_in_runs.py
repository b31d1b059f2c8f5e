"""Rows are found and cited, and files that were not read are named."""

import shutil
from email.message import EmailMessage

import pytest

from tests.tables.sheets import HERE
from tools.export.appendix import whereabouts
from tools.records.claim import Citation
from tools.records.wording import marks_of


@pytest.mark.parametrize(
    ("name", "question", "answer", "place"),
    [
        ("counts.csv", "How many herons were in the north in 2022?", "herons: 412", "row 3"),
        ("counts.xlsx", "How many herons were in the north in 2024?", "436", "counts, row 3"),
        ("notebook.ipynb", "How many chicks fledged?", "88 chicks", "cell 1"),
        ("quoted-printable.eml", "What did the fence cost?", "€4,300", ""),
        ("base64.eml", "How many spoonbills were there?", "57 spoonbills", ""),
    ],
)
def test_the_answer_is_quoted_with_its_place(run, name, question, answer, place):
    log = run(question, docs=[HERE / name], use_web=False, depth=1)
    citation = log.claims[0].citations[0]
    assert answer in citation.quote
    assert citation.place == place
    assert f"[1] ({place})" in log.report or not place
    assert whereabouts(log.sources[0], citation).endswith(place)


def test_each_file_that_is_not_read_is_in_the_log_and_the_report(run, tmp_path):
    (folder := tmp_path / "client").mkdir()
    for name in ("counts.csv", "broken.pdf"):
        shutil.copy(HERE / name, folder)
    mail = EmailMessage()
    mail.set_content("See inside.")
    mail.add_attachment(bytes(99), "application", "octet-stream", filename="plan.dwg")
    (folder / "letter.eml").write_bytes(mail.as_bytes())
    names = [f"song {number}.mp3" for number in range(6)]
    for name in names:
        (folder / name).write_bytes(b"ID3")
    for _ in ("read", "from the cache"):
        log = run("How many herons were in the north?", docs=[folder], use_web=False, depth=1)
        assert len([failure for failure in log.failures if failure.stage == "read"]) == 8
        named = [*names, "broken.pdf", "letter.eml", "plan.dwg"]
        assert [name for name in named if name not in log.report] == []
        assert "client" not in log.report
    log = run("Zeppelin?", docs=[folder], use_web=False, depth=1)
    assert (log.status, log.stop_reason[-8:]) == ("no_evidence", "8 files.")


def test_a_mark_names_pages_places_and_recognised_text():
    citations = [
        Citation(source=1, quote="", page=2, recognised=True),
        Citation(source=2, quote="", place="Counts, row 4"),
        Citation(source=2, quote="", place="Fees, row 2"),
    ]
    assert [*marks_of(citations).values()] == [
        "[1] (p. 2; recognised text)",
        "[2] (Counts, row 4; Fees, row 2)",
    ]
