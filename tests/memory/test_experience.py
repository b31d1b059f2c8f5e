import sqlite3
from contextlib import closing

import pytest

from tools.memory.experience import EXPERIENCE_FILE

PAGE = "http://site.test/page"


def test_usefulness_is_a_moving_average_in_each_domain(remember):
    remember().experience.record("medical", {"pubmed": True, "exa": False}, {"pubmed": False})
    experience = remember().experience
    experience.record("medical", {"pubmed": True}, {})
    known = experience.usefulness("medical")
    found = [known.provider("pubmed"), known.provider("exa"), known.site("pubmed"), known.site("x")]
    assert found == pytest.approx([0.68, 0.4, 0.4, 0.5])
    assert experience.usefulness("legal").provider("pubmed") == 0.5
    assert [(row.kind, row.name, row.runs) for row in experience.table()] == [
        ("provider", "pubmed", 2),
        ("provider", "exa", 1),
        ("site", "pubmed", 1),
    ]


def test_only_a_lasting_failure_bans_a_page_and_only_for_thirty_days(remember, home):
    experience = remember().experience
    experience.note_failure(PAGE, "Timed out.", lasting=False)
    assert experience.known_failure(PAGE) is None
    assert [(f.url, f.lasting) for f in experience.failures()] == [(PAGE, False)]
    experience.note_failure(PAGE, "Gone.", lasting=True)
    for days, banned in [(29, True), (2, False)]:
        with closing(sqlite3.connect(home / EXPERIENCE_FILE)) as database, database:
            database.execute("UPDATE failures SET at = at - ? * 86400", [days])
        assert bool(experience.known_failure("https://www.site.test/page/")) is banned
    assert [failure.reason for failure in experience.failures()] == ["Gone."]
    experience.clear_failure(PAGE + "#top")
    assert experience.failures() == []


def test_a_damaged_file_is_one_warning(remember, home, warnings):
    (home / EXPERIENCE_FILE).write_bytes(b"not a database" * 100)
    experience = remember().experience
    experience.record("general", {"exa": True}, {})
    experience.note_failure(PAGE, "Gone.", lasting=True)
    experience.clear_failure(PAGE)
    assert experience.usefulness("general").provider("exa") == 0.5
    assert experience.known_failure(PAGE) is None
    [warning] = warnings
    assert "experience.sqlite3 is damaged" in warning
