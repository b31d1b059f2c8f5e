"""What counts as private, and that no provider is sent it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.properties.seeded import seeded
from tests.search.world import LABELS
from tools.search.private.details import details_in, public_part, told, without
from utils.words import keywords


@pytest.mark.parametrize(
    ("question", "private"),
    [
        ("My patient Ada Quill (MRN 4471920) has gout", ["Ada Quill", "4471920"]),
        ("QUILL, Ada DOB 14-Mar-1951, gout", ["QUILL, Ada", "14-Mar-1951"]),
        ("Ada Quill, 67, has gout", ["Ada Quill"]),
        ("Can Mrs van der Quill take colchicine?", ["van der Quill"]),
        ("What can I give my son Arlo for a cough?", ["Arlo"]),
        ("Can I give my patient Ada Quill colchicine?", ["Ada Quill"]),
        ("my mum ada quill keeps falling", ["ada quill"]),
        ("Ada Quill's biopsy (accession S24-018832)", ["Ada Quill", "S24-018832"]),
        (
            "Call (614) 555-0187 or ada.q+x@mail.example.",
            ["(614) 555-0187", "ada.q+x@mail.example"],
        ),
        ("Refund to DE44 5001 0517 5407 3249 32?", ["DE44 5001 0517 5407 3249 32"]),
        ("A car with plate LK19 XRP hit mine", ["LK19 XRP"]),
        ("I live at 18 Lark Close, Swindon SN3 4QT.", ["18 Lark Close, Swindon SN3 4QT"]),
        ("患者王秀兰，电话１３８５５５０１９２７", ["王秀兰", "13855501927"]),
        ("Why is sk-proj-Zq81vTn4LmXw refused?", ["sk-proj-Zq81vTn4LmXw"]),
        ("I pushed kP9/vX2mQe7Lr+Tz41bNwYh8sD0", ["kP9/vX2mQe7Lr+Tz41bNwYh8sD0"]),
        ("DB_PASSWORD=r7$Kp#veL0 is cut off", ["r7$Kp#veL0"]),
        ('Is the passphrase "red horse lamp" strong?', ["red horse lamp"]),
        ("redis://:hollyhock@cache:6379 fails", ["redis://:hollyhock@cache:6379"]),
        ("Open https://a.example/x?token=abc now", ["https://a.example/x?token=abc"]),
        ("Is ci.corp.acme.example at 10.42.7.19 up?", ["ci.corp.acme.example", "10.42.7.19"]),
        ("Use my files in /home/ada/heron, please", ["/home/ada/heron"]),
        ("Use ~/Heron Trial/site notes.pdf and more", ["~/Heron Trial/site notes.pdf"]),
        (r"Open C:\Users\Ada Quill\gout.xlsx in Excel", [r"C:\Users\Ada Quill\gout.xlsx"]),
        (r"Read \\files\Payroll 2024\bonus", [r"\\files\Payroll 2024\bonus"]),
        ("Use '/srv/board and staff' too", ["/srv/board and staff"]),
    ],
)
def test_a_detail_is_found_whole_and_nothing_beside_it(question, private):
    assert [detail.text for detail in details_in(question)] == private


@pytest.mark.parametrize(
    "question",
    [
        "What did Dr. Anthony Fauci tell President Trump on 16 March 2020?",
        "Who was Ignaz Semmelweis, born 1 July 1818?",
        "Compare NCT04368728, ISRCTN50189673, 10.1056/NEJMoa2034577 and PMID 32678530",
        "CVE-2021-44228, RFC 9110, ISO 10993-10, CAS 7664-93-9 and ISBN 978-0-262-03384-8",
        "Growth 2019-2024, in 2019 2020 2021, of $1,250,000 or 3000000 or 3.14159265",
        "Error 0x80070005 in Chrome 120.0.6099.109 on STM32F103C8T6",
        "Is Li7La3Zr2O12 stable, and does Wav2Vec2ForCTC load?",
        "Why are /etc/hosts, ~/.ssh/config and C:\\Windows\\System32 odd in TCP/IP and/or CI/CD?",
        "Explain https://example.org/news/2024/03/18/story-68571234 and 192.168.0.0/16",
        "What password length is safe, and is token rotation or key AES-256 needed?",
        "My patient took ibuprofen. My patient has Lyme Disease. My mail client Thunderbird hangs.",
        "Customer Relationship Management for a 67-year-old man with COVID-19",
        "Did Pinterest2024 or the secretome2 use sort_key=name?",
        "Can I give my baby Calpol? I gave my mother Eliquis.",
        "Why do counters stop at 2147483647 or 4294967296?",
        "Who has lived at 10 Downing Street?",
    ],
)
def test_what_is_public_stays_word_for_word(question):
    assert details_in(question) == ()


@pytest.mark.parametrize(
    ("query", "sent"),
    [
        ("quill's gout dosing", "gout dosing"),
        ("Zoe QUILL gout", "gout"),
        ("gout 447 1920 dosing", "gout dosing"),
        ("gout rx4471920", "gout"),
        ("zoe.q mail.example gout", "gout"),
        ("home/zq/heron trial gout", "trial gout"),
        ("Heron trial home care", "Heron trial home care"),
        ("quillwort 1920", "quillwort 1920"),
    ],
)
def test_a_detail_is_taken_out_in_any_spelling_and_the_subject_stays(query, sent):
    typed = (
        "The Heron trial for my patient Zoë Quill, RX-4471920, zoe.q@mail.example /home/zq/heron"
    )
    assert without(query, details_in(typed))[0] == sent


def test_a_windows_path_is_taken_out_of_a_question_that_was_cut_into_words():
    typed = r"Heron trial results in C:\Users\zquill\Merger\notes.docx"
    assert without(keywords(typed, 25), details_in(typed))[0] == "Heron trial results"


def test_a_folder_with_spaces_ends_where_the_disk_says(tmp_path):
    (folder := tmp_path / "heron and egret notes").mkdir()
    assert public_part(f"Use {folder} for nesting sites") == "Use for nesting sites"


def test_a_relative_path_is_known_by_the_disk(tmp_path, monkeypatch):
    (tmp_path / "clients/Heron Ltd").mkdir(parents=True)
    monkeypatch.chdir(tmp_path)
    assert public_part("Use clients/Heron Ltd for clients/servers") == "Use for clients/servers"


def test_the_notice_does_not_repeat_a_secret():
    notice = told(details_in("My password is Marmalade!2291, mail ada@mail.example"))
    assert "ada@mail.example" in notice and "secret" in notice and "armalade" not in notice


@seeded(200)
@given(st.lists(st.sampled_from(["my patient ", "Ada ", "/", "\\", "4471920", "@", "a.b", " ", "("])
       | st.text(max_size=4), max_size=15).map("".join))  # fmt: skip
def test_any_text_is_either_left_alone_or_loses_what_was_found(text):
    details = details_in(text)
    assert details or public_part(text) == text
    assert not [d for d in details if d.kind != "name" and f" {d.text} " in public_part(text)]


@pytest.mark.parametrize("provider", LABELS)
def test_no_provider_is_sent_a_detail_unless_the_user_chose_so(everyone, provider):
    world, text = everyone(), "owls 44719208 quill"
    private = details_in("my patient Ada Quill")
    results = world.search(provider, text=text, scope={"private": private})
    sent = str([vars(request) for request in world.requests(provider)])
    assert "owls" in sent and "44719208" not in sent and "quill" not in sent
    assert (results.sent, len(results.held)) == ("owls", 2)

    results = world.search(provider, text=text, scope={"private": private, "send_private": True})
    assert "44719208" in str([vars(request) for request in world.requests(provider)])
    assert (results.sent, results.held) == (None, ())


def test_a_query_of_nothing_but_details_is_not_sent(everyone):
    world = everyone()
    results = world.search(text="ada@mail.example")
    assert world.asked() == [] and [detail.kind for detail in results.held] == ["contact"]


@pytest.mark.parametrize("piece", ["a", "Aa.", "1 ", "/a b", "Ab Cd 12345678 "])
def test_a_long_paste_is_read_to_its_end(piece):
    assert "ada@mail" not in public_part(f"{piece * (5000 // len(piece))}, ada@mail.example")
