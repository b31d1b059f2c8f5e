"""Uploads, what is ticked and the last check, as their first format saved them."""

import shutil
from pathlib import Path

from tests.research.web import HEIGHT

SAVED = Path(__file__).parents[1] / "continuity" / "uploads_1"


def test_format_1_opens_whole(site, home):
    for path in Path(shutil.copytree(SAVED, home / ".uploads")).rglob("*.json"):
        path.write_text(path.read_text().replace("/HOME", home.as_posix()))
    api = site.open()
    files = api.settled("files")
    assert [(each["name"], each["in_use"], each["read"]) for each in files["files"]] == [
        ("lift.md", True, ["lift.md"]),
        ("spare.md", False, []),
    ]
    assert (files["use_web"], files["warnings"]) == (False, [])
    (claim,) = api.get("/api/check").json()["result"]["claims"]
    assert (claim["text"], claim["verdict"]) == (HEIGHT, "supported")
