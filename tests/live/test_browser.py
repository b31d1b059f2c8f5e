"""Pages that need JavaScript, in the real Chromium on PATH.

Every address here is a server that the test starts. The public internet is 127.0.0.1, and
127.0.0.2 stands for the user's own network.
"""

import os
import select
import socket
import subprocess
import threading
import time
from contextlib import ExitStack, closing

import pytest

from tests.fakes.server import Reply
from tools.reading import browser
from tools.reading.limits import Limits
from tools.reading.omissions import omissions
from tools.reading.reader import Reader
from utils.config import Config
from utils.control import Control
from utils.errors import Cancelled, ReadError

pytestmark = pytest.mark.live

PUBLIC, PRIVATE = "127.0.0.1", "127.0.0.2"
TEXT = " ".join(f"The keeper lit the lamp on night {n} and wrote it down." for n in range(6))
SHOW = "const show = text => document.querySelector('#app').innerHTML = `<p>${text}</p>`;"


def shell(script):
    notice = "<noscript>Please enable JavaScript.</noscript>"
    return Reply(f"<title>Lamps</title>{notice}<div id=app></div><script>{SHOW}{script}</script>")


def script(source):
    return Reply(source, headers={"Content-Type": "text/javascript"})


@pytest.fixture
def read(monkeypatch):
    """Reads a page, and afterwards checks that each browser it took has ended."""
    assert browser.what_is_missing() == ""
    monkeypatch.setattr("tools.reading.reader.is_public", lambda address: str(address) == PUBLIC)
    groups, kill = set(), browser._Visit._kill

    def noting_kill(visit):
        groups.add(str(visit._process))
        kill(visit)

    monkeypatch.setattr(browser._Visit, "_kill", noting_kill)

    def read(url, control=None, private=False, **limits):
        config = Config(search={"allow_private_hosts": private})
        with closing(Reader(config, Limits(**{"render_seconds": 90, **limits}))) as reader:
            return reader.read(url, control or Control())

    yield read
    deadline = time.monotonic() + 10
    while groups & running_groups() and time.monotonic() < deadline:
        time.sleep(0.1)
    assert not groups & running_groups()


def running_groups():
    listing = subprocess.check_output(["ps", "-A", "-o", "pgid=,stat="], text=True)
    return {line.split()[0] for line in listing.splitlines() if "Z" not in line.split()[1]}


def test_a_page_is_read_with_its_scripts_and_their_data(read, serve):
    page = (
        "<title>Lamps</title><div id=app>Loading…</div><img src=/a.png><script src=app.js></script>"
    )
    server = serve(
        {
            "/old": shell("location.replace('/moved')"),
            "/moved": Reply("", 302, {"Location": "/new/"}),
            "/new/": Reply(page),
            "/new/app.js": script(
                f"{SHOW} fetch('/data').then(r => r.json()).then(d => show(d.text))"
            ),
            "/data": Reply({"text": f"Café. {TEXT}"}),
        }
    )
    document = read(server.url + "/old")
    assert (document.info.url, document.text) == (server.url + "/new/", f"Café. {TEXT}")
    assert [len(server.asked(path)) for path in ("/old", "/new/", "/a.png")] == [1, 1, 0]
    assert {request.headers["User-Agent"][:8] for request in server.requests} == {"Footnote"}


def test_a_page_of_which_little_was_read_is_rendered(read, serve):
    tagline = "<p>News from the reef, on every day of the week.</p>"
    page = f"<title>Lamps</title>{tagline}<div id=app></div><script>{SHOW} show('{TEXT}')</script>"
    document = read(serve({"/": Reply(page)}).url)
    assert TEXT in document.text and not omissions(document)


def test_nothing_that_a_page_does_gets_round_the_rules(read, serve, tmp_path):
    (tmp_path / "own.js").write_text("leaks.push('file')")
    with ExitStack() as stack:
        tcp = stack.enter_context(socket.create_server((PRIVATE, 0)))
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind((PRIVATE, 0))
        inner, datagrams = (f"{PRIVATE}:{sock.getsockname()[1]}" for sock in (tcp, udp))
        attempts = f"""
            window.leaks = [];
            const add = (tag, fields) =>
                document.head.append(Object.assign(document.createElement(tag), fields));
            const attempts = [
                () => fetch('http://{inner}/'), () => fetch('/redirect'), () => fetch('/closed'),
                () => fetch('/post', {{method: 'POST'}}),
                () => navigator.sendBeacon('http://{inner}/'),
                () => new WebSocket('ws://{inner}/'), () => new EventSource('http://{inner}/'),
                () => new Worker('/worker.js'), () => new SharedWorker('/worker.js'),
                () => navigator.serviceWorker.register('/service.js'),
                () => new WebTransport('https://{datagrams}/').ready,
                () => window.open('http://{inner}/'),
                () => add('iframe', {{src: 'http://{inner}/'}}),
                () => add('link', {{rel: 'preconnect', href: 'http://{inner}/'}}),
                () => add('script', {{src: '{(tmp_path / "own.js").as_uri()}'}}),
                async () => {{
                    const urls = ['stun:{datagrams}', 'turn:{inner}?transport=tcp'];
                    const iceServers = [{{urls, username: 'a', credential: 'b'}}];
                    window.call = new RTCPeerConnection({{iceServers}});
                    call.createDataChannel('x');
                    await call.setLocalDescription();
                }},
            ];
            attempts.forEach(attempt => Promise.resolve().then(attempt).catch(() => {{}}));
            setTimeout(() => show('{TEXT}' + leaks.join()), 2000);
        """
        server = serve(
            {
                "/": shell(attempts),
                "/robots.txt": Reply("User-agent: *\nDisallow: /closed"),
                "/redirect": Reply("", 302, {"Location": f"http://{inner}/"}),
                "/worker.js": script(f"fetch('http://{inner}/'); new WebSocket('ws://{inner}/')"),
            }
        )
        assert read(server.url).text == TEXT
        assert select.select([tcp, udp], [], [], 0)[0] == []
    assert server.asked("/redirect")
    assert not any(map(server.asked, ("/closed", "/post", "/service.js")))


def test_a_script_cannot_lead_to_a_private_page(read, serve):
    inner = serve({"*": Reply(f"<p>{TEXT}")}, PRIVATE)
    server = serve({"/": shell(f"location = '{inner.url}'")})
    with pytest.raises(ReadError, match="private address"):
        read(server.url)
    assert inner.requests == []


def test_scripts_read_from_another_site_only_what_it_allows(read, serve):
    shared = Reply("shared", headers={"Access-Control-Allow-Origin": "*"})
    other = serve({"/shared": shared, "/secret": Reply("secret")}, PRIVATE)
    source = f"""
        const get = url => fetch(url).then(reply => reply.text()).catch(() => 'refused');
        Promise.all(['{other.url}/shared', '{other.url}/secret', '/redirect'].map(get))
            .then(found => show('{TEXT} ' + found.join(' ')));
    """
    redirect = Reply("", 302, {"Location": f"{other.url}/secret"})
    server = serve({"/": shell(source), "/redirect": redirect})
    assert read(server.url, private=True).text == f"{TEXT} shared refused refused"


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("show('The lamp is old. Subscribe to continue reading.')", "paywall"),
        ("document.cookie = 'passed=1'; location.reload()", "even after its scripts ran"),
    ],
)
def test_a_wall_that_a_script_puts_up_stays_a_failure(read, serve, source, cause):
    server = serve({"/": shell(source)})
    with pytest.raises(ReadError, match=cause):
        read(server.url)
    assert len(server.asked("/")) == 1


def test_the_sandbox_is_on_for_anyone_but_root(read, serve, monkeypatch):
    server = serve({"/": shell(f"show('{TEXT}')")})
    if os.geteuid() != 0:
        pytest.skip("only root can see Chromium refuse its sandbox")
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    with pytest.raises(ReadError, match="could not start its sandbox"):
        read(server.url)


def test_requests_and_text_are_limited(read, serve):
    source = f"""
        Promise.allSettled([...Array(20).keys()].map(n => fetch('/data?' + n)))
            .then(() => show('{TEXT} '.repeat(100)));
    """
    server = serve({"/": shell(source), "/data": Reply({})})
    assert read(server.url, render_requests=5, page_bytes=5000).truncated
    assert len(server.asked("/data")) == 5


def test_a_script_that_never_ends_is_ended(read, serve):
    with pytest.raises(ReadError, match="more than 8 seconds"):
        read(serve({"/": shell("while (true);")}).url, render_seconds=8)


def test_cancelling_ends_the_browser_at_once(read, serve):
    control, cancelled = Control(), []

    def cancel(request):
        cancelled.append(time.monotonic())
        threading.Thread(target=control.cancel).start()
        return Reply({})

    server = serve({"/": shell("fetch('/started'); setTimeout(() => { while (true); }, 200)")})
    server.routes["/started"] = cancel
    with pytest.raises(Cancelled):
        read(server.url, control)
    assert time.monotonic() - cancelled[0] < 2
