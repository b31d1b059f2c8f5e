"""The HTML file and its fragment, read back by lxml."""

import base64
import hashlib

from lxml.html import fragment_fromstring, fromstring

from tests.export.reports import ARABIC, CODE, HOSTILE, LIMIT, STOP, hostile, lighthouses, manual
from tools.export import html


def page(log):
    return fromstring(html.render(log).content.decode())


def test_a_citation_carries_its_quotes_and_leads_to_their_place():
    root = page(lighthouses())
    first, second = (root.xpath(f"//*[@data-claim='{n}']//a[@class='mark']")[0] for n in (0, 1))
    assert first.get("href").startswith("https://lamps.example/lenses#:~:text=A%20Fresnel")
    assert second.get("href") == "https://lamps.example/range.pdf#page=7"
    card = root.get_element_by_id(second.get("aria-describedby")).text_content()
    assert "seen from 24 miles" in card
    assert "Range | 24\nPower | 9" in card
    assert root.xpath("//a[@class='mark'][@href='#source-3']")  # The user's own file.


def test_nothing_of_the_report_is_lost_and_every_inner_link_lands():
    root = page(lighthouses())
    for text in (STOP, LIMIT, "Confidence: medium (one source).", "(not confirmed)", "qwen3"):
        assert text in root.text_content()
    names = root.xpath("//@id")
    assert len(names) == len(set(names))
    assert {href[1:] for href in root.xpath("//@href[starts-with(., '#')]")} <= set(names)


def test_hostile_text_stays_text():
    root = page(hostile())
    assert not root.xpath("//script | //img | //@src | //@style | //@*[starts-with(name(), 'on')]")
    assert all(href.startswith(("https://", "#")) for href in root.xpath("//@href"))
    assert all(text in root.text_content() for text in HOSTILE[:4])
    assert root.get("lang") == "zh"
    assert root.xpath("//p[@dir='rtl']")[0].text_content().startswith(ARABIC)


def test_the_policy_allows_the_one_style_sheet_and_nothing_else():
    root = page(lighthouses())
    (style,) = root.xpath("//style/text()")
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    (policy,) = root.xpath("//meta[@http-equiv='Content-Security-Policy']/@content")
    assert policy.startswith(f"default-src 'none'; style-src 'sha256-{digest}';")


def test_the_fragment_wraps_each_claim_and_holds_no_quotes():
    root = fragment_fromstring(html.body(lighthouses()), create_parent=True)
    claims = root.xpath("//*[@data-claim]")
    assert [each.get("data-claim") for each in claims] == list("0123456")
    assert claims[0].text_content() == "A lens gathers the light into a beam.\xa0[1]"
    assert "Fresnel" not in root.text_content()


def test_steps_code_and_a_themes_table():
    root = fragment_fromstring(html.body(manual()), create_parent=True)
    assert [(each.get("start"), len(each)) for each in root.xpath("//ol[@start]")] == [
        ("1", 2),
        ("3", 1),
    ]
    assert root.xpath("//pre/code/text()") == [CODE]
    assert root.xpath("//*[@data-claim='0']/code/text()") == ["lampctl --on"]
    assert root.xpath("//strong/text()") == ["Care:", "In short:"]
    assert len(root.xpath("//td/*[@data-claim]")) == 2
    assert root.xpath("//a[@href='#source-2']") and root.xpath("//li[@id='source-2']")
