"""JSON, notebooks, mail, subtitles and source code."""

import json
from contextlib import closing
from email.message import EmailMessage

import pytest

from tests.fakes.server import Reply
from tests.reading.samples import simple_pdf
from tests.tables.sheets import HERE, lines, read
from tools.reading.limits import Limits
from tools.reading.omissions import omissions
from tools.reading.parse import parse
from tools.reading.reader import Reader
from utils.config import Config
from utils.control import Control
from utils.errors import ReadError


def test_an_object_is_a_row_under_those_above_and_numbers_stay_as_written():
    text = '{"site": "Velmar", "counts": [{"year": 2022, "mass": 1.50, "ok": true, "x": null}]}'
    row = read("a.json", text).blocks[-1]
    assert (row.text, row.place) == ("year: 2022\tmass: 1.50\tok: True", "counts, item 1")
    assert row.headings == ("site: Velmar", "counts")


def test_json_lines_are_numbered_and_a_broken_one_is_named():
    assert lines("a.jsonl", '{"n": 1}\n{"n": 2}\n') == [("item 1", "n: 1"), ("item 2", "n: 2")]
    with pytest.raises(ReadError, match="line 2"):
        read("a.jsonl", '{"n": 1}\n{"n": }\n')


def test_a_notebook_gives_its_text_code_and_output_but_no_picture():
    notebook = json.loads((HERE / "notebook.ipynb").read_text())
    outputs = [{"output_type": "stream", "text": ["Mean: 4.5\n"]}, {"traceback": ["Oops"]}]
    notebook["cells"] += [
        {"cell_type": "markdown", "source": "## Means"},
        {"cell_type": "code", "source": "mean()", "outputs": outputs},
    ]
    document = read("a.ipynb", json.dumps(notebook))
    assert document.info.title == "Heron chicks"
    assert [(b.place, b.text) for b in document.blocks] == [
        ("cell 1", "Herons at Velmar marsh fledged 88 chicks in 2022."),
        ("cell 2", "plot(chicks)"),
        ("cell 4", "mean()"),
        ("cell 4", "Mean: 4.5"),
    ]
    assert document.blocks[-1].headings == ("Means",)


def test_mail_is_decoded_and_has_its_subject_sender_and_day():
    document = read("a.eml", (HERE / "quoted-printable.eml").read_bytes())
    assert "to the Grün brook, cost €4,300 in all." in document.text
    info = document.info
    assert (info.title, info.authors, info.date) == ("Fence", ["Warden"], "2023-03-06")


def test_attachments_are_read_or_named():
    mail, earlier = EmailMessage(), EmailMessage()
    mail.set_content("The toll is 4 6 euros.")
    mail.add_alternative("<p>The toll is <s>4</s> 6 euros.</p>", subtype="html")
    earlier.set_content("> The dose is\n> 50 µg.", charset="iso-8859-1", cte="8bit")
    mail.add_attachment(earlier)
    files = {"n.csv": b"site,n\nA,3", "a.pdf": simple_pdf("It is old."), "b.bin": bytes(99)}
    for name, content in files.items():
        mail.add_attachment(content, "application", "octet-stream", filename=name)
    assert lines("a.eml", mail.as_bytes()) == [
        ("", "The toll is 6 euros."),
        ("", "The dose is 50 µg."),
        ("n.csv, row 2", "site: A | n: 3"),
        ("a.pdf, p. 1", "It is old."),
    ]
    [omission] = omissions(read("a.eml", mail.as_bytes()))
    assert omission.startswith("In the attachment b.bin: It holds binary data")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "a.srt",
            "1\r\n00:00:01,000 --> 00:00:02,000\r\nWe saw\r\n<i>57</i>\r\n\r\n"
            "2\r\n00:00:03,000 --> 00:00:04,000\r\n{\\an8}spoonbills.\r\n"
            "3\r\n00:01:05,000 --> 00:01:06,000\r\nThey left.\r\n",
        ),
        (
            "a.vtt",
            "WEBVTT\n\nNOTE not said\n\n00:00:01.000 --> 00:00:02.000 line:0\nWe saw 57\n\n"
            "id\n00:00:03.000 --> 00:00:04.000\nWe saw 57\n<00:00:03.500><c>spoonbills.</c>\n\n"
            "00:01:05.000 --> 00:01:06.000\nThey left.",
        ),
    ],
)
def test_cues_are_joined_into_sentences(name, text):
    said = [("at 00:00:01", "We saw 57 spoonbills."), ("at 00:01:05", "They left.")]
    assert lines(name, text) == said


def test_code_keeps_its_lines_and_its_comments_can_be_quoted():
    code = "# A colony has at most\n# 40 nests.\ndef full(n):\n    return n > 40"
    assert lines("a.py", "x = 1\n" * 60 + code)[1:] == [
        ("lines 61–64", code),
        ("lines 61–64", "A colony has at most 40 nests."),
    ]


@pytest.mark.parametrize(
    ("address", "declared", "body", "text"),
    [
        ("export?id=1", "text/csv; charset=windows-1251", "site;n\nЮг;3".encode("cp1251"), "Юг"),
        ("counts.csv", "text/plain", b"site,n\nA,3", "n: 3"),
        ("api", "application/json", b'[{"n": 3}]', "n: 3"),
        ("download", "text/html", (HERE / "counts.xlsx").read_bytes(), "herons: 436"),
        ("a.ipynb", "application/json", (HERE / "notebook.ipynb").read_bytes(), "plot(chicks)"),
        ("a.py", "text/html", b"<html><p>" + b"This page tells of a program. " * 20, "program."),
    ],
    ids=lambda value: str(value)[:12],
)
def test_downloads_are_told_by_content_then_name_or_type(address, declared, body, text):
    document = parse(body, declared, f"https://example.org/{address}")
    assert text in document.text
    assert "<" not in document.text


def test_a_download_that_is_cut_off_loses_its_last_row_whole(serve):
    site = serve({"/a.csv": Reply("site,n\nA,375\nB,412\n", 200, {"Content-Type": "text/csv"})})
    config = Config(search={"allow_private_hosts": True})
    with closing(Reader(config, Limits(page_bytes=17))) as reader:
        document = reader.read(f"{site.url}/a.csv", Control())
    assert (document.text, document.truncated) == ("site: A\tn: 375", True)
