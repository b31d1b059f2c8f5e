import threading
from contextlib import closing

import pytest

from tests.fakes.server import Reply
from tools.drafts.check import check_draft
from tools.drafts.manuscript import MOST_BYTES
from tools.parts import Parts
from tools.records.events import EventStream, Notice, SourceRead, StepFailed
from utils.config import Config
from utils.control import Control
from utils.errors import Cancelled, UsageError

BUILT = "The Skerry lighthouse was built in 1844 by Alan Stevenson."
TALL = "The tower is 48 metres tall."
GERMAN = "Der Leuchtturm wurde im Jahr 1844 auf einem Riff gebaut und ist nicht mehr bewohnt."
PAGE = f"<html><title>Skerry lighthouse</title><p>{BUILT} {TALL}</p><p>{GERMAN}</p></html>"


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FOOTNOTE_HOME", str(tmp_path_factory.mktemp("home")))
        with closing(Parts(Config(search={"allow_private_hosts": True}), EventStream())) as parts:
            yield parts


@pytest.fixture
def check(parts, tmp_path):
    def run(draft, control=None, parts=parts):
        path, events = tmp_path / "draft.md", []
        path.write_bytes(draft if isinstance(draft, bytes) else draft.encode())
        with parts.events.listening(events.append):
            return check_draft(parts, path, control or Control()).claims, events

    return run


def test_every_verdict_from_one_reading_of_each_source(check, serve):
    site = serve({"/light": Reply(PAGE), "/old": Reply("", 301, {"Location": "/light"})})
    claims, events = check(
        f"{BUILT} Puffins nest there. {TALL} [1]\n\n"
        "Alan Stevenson built the Skerry lighthouse in 1844 [1][2]. "
        "The tower is 84 metres tall [1]. Napoleon sold bananas in Peru [1]. "
        f"It is white [2]. It is round [3].\n\n[1] {site.url}/old#top\n[2] {site.url}/gone"
    )
    assert [claim.verdict for claim in claims] == [
        *("supported", "uncited", "supported", "supported"),
        *("contradicted", "unconfirmed", "unreachable", "unreachable"),
    ]
    assert claims[2].model_dump()["citations"] == [
        {"url": f"{site.url}/old#top", "quote": TALL, "place": "", "title": "Skerry lighthouse"}
    ]
    assert "no citation of its own" in claims[0].reason
    assert "404" in claims[3].reason and "other sources" in claims[3].reason
    assert "404" in claims[6].reason and "[3] has no entry" in claims[7].reason
    assert len(site.asked("/light")) == len(site.asked("/gone")) == 1
    assert [e.title for e in events if isinstance(e, SourceRead)] == ["Skerry lighthouse"]
    assert [e.failure.target for e in events if isinstance(e, StepFailed)] == [f"{site.url}/gone"]


def test_a_german_draft_in_utf_16_is_checked_like_any(check, serve):
    claims, events = check(f"{GERMAN} <{serve({'/': Reply(PAGE)}).url}/>\r\n".encode("utf-16"))
    assert [claim.verdict for claim in claims] == ["supported"]
    assert not [event for event in events if isinstance(event, Notice)]


def test_files_and_private_addresses_are_not_read(check, serve, tmp_path):
    site, file = serve({"/": Reply(PAGE)}), tmp_path / "page.html"
    file.write_text(PAGE)
    draft = " ".join(f"{TALL} ([Page]({to}))" for to in (file.as_uri(), file, file.name, site.url))
    with closing(Parts(Config(), EventStream())) as guarded:
        guarded.small = check.__defaults__[1].small  # Spares loading the models twice.
        claims, _ = check(draft, parts=guarded)
    assert [claim.verdict for claim in claims] == ["unreachable"] * 4
    assert all("not a web address" in claim.reason for claim in claims[:3])
    assert not site.requests


def test_cancelling_does_not_wait_for_a_source(check, serve):
    control, release = Control(), threading.Event()

    def stall(request):
        control.cancel()
        release.wait(30)
        return Reply(PAGE)

    with pytest.raises(Cancelled):
        check(f"{TALL} <{serve({'/': stall}).url}/>", control)
    release.set()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \n", "empty"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not text"),
        (b"%PDF-1.7", "PDF"),
        pytest.param(b"a" * (MOST_BYTES + 1), "larger than 2 MB", id="huge"),
    ],
)
def test_a_file_that_is_no_draft(check, content, cause):
    with pytest.raises(UsageError, match=rf"draft\.md: .*{cause}"):
        check(content)


@pytest.mark.parametrize(("name", "cause"), [("", "is a folder"), ("gone.md", "no such file")])
def test_a_path_that_is_no_file(parts, tmp_path, name, cause):
    with pytest.raises(UsageError, match=cause):
        check_draft(parts, tmp_path / name, Control())
