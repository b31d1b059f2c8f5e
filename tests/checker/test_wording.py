import pytest

from tools.evidence.checker.anchors import lacking, lacking_digits
from tools.evidence.checker.arithmetic import is_computed
from tools.evidence.checker.clauses import plain, split_clauses
from tools.evidence.checker.tokens import tokens


@pytest.mark.parametrize(
    ("text", "value", "unit"),
    [
        ("1,500 rows", "1500", ""),
        ("5.5 million copies", "5500000", ""),
        ("twenty-five percent", "25", "percent"),
        ("two hundred thousand", "200000", ""),
        ("128MB", "128", "mb"),
        ("$40", "40", "dollar"),
        ("version 3.10", "3.10", ""),
        ("3.7.0", "3.7.0", ""),
        ("0.50 s", "0.5", "second"),
        ("-5 degrees", "-5", ""),
        ("三百五十", "350", ""),
        ("1.2万", "12000", ""),
    ],
)
def test_a_number_has_one_spelling(text, value, unit):
    assert [(t.key, t.unit) for t in tokens(text) if t.kind == "number"] == [(value, unit)]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("Three hundred and forty-six patients", [346]),
        ("a hundred and twenty days", [120]),
        ("One thousand, two hundred and five", [1205]),
        ("two thousand and sixteen", [2016]),
        ("two hundred and fifty thousand", [250_000]),
        ("between one hundred and two hundred", [100, 200]),
        ("between five hundred and two thousand", [500, 2000]),
        ("between one hundred and ten and two hundred", [110, 200]),
        ("one thousand, two thousand and three million", [1000, 2000, 3_000_000]),
        ("of two hundred, forty died", [200, 40]),
        ("forty and six", [40, 6]),
        ("the first six weeks", [1, 6]),
        ("the twenty-first day", [21]),
    ],
)
def test_a_number_in_several_words_is_one_and_a_range_is_two(text, values):
    assert [int(t.key) for t in tokens(text) if t.kind == "number"] == values


@pytest.mark.parametrize(
    ("sentence", "clauses"),
    [
        (
            "However, cats hunt mice, whereas dogs chase cars.",
            ["cats hunt mice", "dogs chase cars."],
        ),
        (
            "While cats hunt small mice, dogs chase cars.",
            ["cats hunt small mice", "dogs chase cars."],
        ),
        ("Cats, dogs, and mice are small mammals.", ["Cats, dogs, and mice are small mammals."]),
        ("Cats hunt (mostly mice; seldom rats).", ["Cats hunt (mostly mice; seldom rats)."]),
    ],
)
def test_clauses(sentence, clauses):
    assert [clause.text for clause in split_clauses(sentence)] == clauses


def test_only_the_conclusion_of_a_sentence_is_one():
    clauses = split_clauses("The log is append-only, which makes writes cheap.")
    assert [clause.concludes for clause in clauses] == [False, True]


def test_citation_marks_are_not_numbers():
    assert plain("The `limit` is **high** [1][2, 3].") == "The limit is high."


@pytest.mark.parametrize(
    ("site", "claim", "lacked"),
    [
        ("harbourpost", "A Harbour Post column says so.", []),
        ("thenewlantern", "It stood in The New Lantern.", []),
        ("harbourpost", "A Harbour Times column says so.", ["Harbour", "Times"]),
    ],
)
def test_a_publisher_is_known_by_its_sites_name(site, claim, lacked):
    assert [t.text for t in lacking(tokens(claim), [tokens(f"Tides ({site} com)")])] == lacked


@pytest.mark.parametrize(
    ("text", "source", "lacked"),
    [
        ("Es kostet 1.250,50 Euro.", "It costs 1,250.5 euros.", []),
        ("Es sind 1,5 Millionen.", "There are 1,500,000.", []),
        ("共有150万。", "There are 1.5 million.", []),
        ("There are 1.5 million.", "Es sind 1,5 Millionen.", []),
        ("Am 03.05. um 9 Uhr", "Am 03.05. um 09 Uhr", []),
        ("It costs 200 euros.", "Es kostet 20 Euro.", ["200"]),
        ("Es sind 15 Prozent.", "Es sind 1,5 Prozent.", ["15"]),
    ],
)
def test_figures_are_compared_across_languages(text, source, lacked):
    assert lacking_digits(text, source) == lacked


def test_a_huge_number_is_neither_rounded_nor_computed():
    claim, source = tokens(f"about 1{'0' * 400}"), tokens("40 of 60")
    assert lacking(claim, [source]) == [claim[1]]
    assert not is_computed(claim[1], source)
