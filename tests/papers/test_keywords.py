import pytest

from tools.search.papers.keywords import has_syntax, keyword_searches, plain_words, spelled_out


def searches(text):
    return [spelled_out(tokens) for tokens in keyword_searches(text)]


def test_a_question_loses_its_least_specific_words_first_and_may_miss_any_one():
    assert searches("Does melatonin improve the insomnia of ICU patients?") == [
        "melatonin insomnia ICU patients",
        "(melatonin insomnia ICU) OR (melatonin insomnia patients) OR (melatonin ICU patients) OR "
        "(insomnia ICU patients)",
        "(melatonin insomnia) OR (melatonin ICU) OR (insomnia ICU)",
    ]


def test_a_long_request_makes_four_searches_of_bounded_size():
    found = searches(" ".join(f"word{number}" for number in range(200)))
    assert len(found) == 4
    assert len(found[0].split()) == 10


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("What does the WHO say about vitamin A?", "WHO vitamin A"),
        ("Does lead exposure affect working memory?", "lead exposure working memory"),
        ("statin side effects muscle", "statin side effects muscle"),
        ("Is Crohn’s disease “self limiting”?", 'Crohn disease "self limiting"'),
        ("Is tea OR coffee harmful?", "tea coffee harmful"),
        ("IS TEA OR COFFEE HARMFUL?", "TEA COFFEE HARMFUL"),
        ('owls" (sleep: site:owls.example', "owls sleep"),
        ("to be OR NOT?", "to be or not"),
    ],
)
def test_keywords(text, first):
    assert searches(text)[0] == first


def test_no_words_make_no_search():
    assert searches("?! ()") == []


def test_syntax_is_told_from_chemistry_and_questions():
    assert has_syntax('"Sleep"[MeSH Terms]')
    assert has_syntax("owls AND (sleep OR rest)")
    assert not has_syntax("benzo[a]pyrene and [18F]FDG")
    assert not has_syntax("Is tea OR coffee better?")


def test_plain_words_leave_out_what_a_query_excludes():
    assert plain_words("barn-owl[tiab] AND sleep NOT (bats OR mice)") == "barn owl sleep"
