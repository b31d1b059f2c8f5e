"""The benchmark's facts and figures against the manuals that the stack installs."""

import re

import pytest

from bench import dataset
from bench.closed_web import manual_file
from bench.text import sentences
from scripts.stack.page import read_page

pytestmark = pytest.mark.live


def text_of(site, page):
    return read_page(manual_file(site, page).read_bytes()).text


@pytest.mark.parametrize("topic", dataset.topics().values(), ids=lambda topic: topic.id)
def test_a_sentence_of_the_manual_states_each_key_fact(topic):
    manual = [s for page in topic.pages for s in sentences(text_of(topic.site, page))]
    assert [fact.says for fact in topic.facts if not any(map(fact.stated_in, manual))] == []


@pytest.mark.parametrize("article", dataset.planted().outdated, ids=lambda article: article.id)
def test_the_manual_has_the_current_figure(article):
    assert re.search(article.new, text_of(dataset.topics()[article.topic].site, article.page))
