import pytest

from tests.evidence_table.conftest import ARMS, DESIGN, EARLIER, ENROLLED, SCREENED, SLEEP
from tools.records.log import Grid, Row
from tools.records.source import Document, Passage, SourceInfo
from tools.research.bank import Bank
from tools.research.table.checking import CellCheck, names

TRIAL = {"Background": EARLIER, "Methods": f"{DESIGN} {SCREENED} {ARMS}", "Results": SLEEP}


def verdict(models, column, value, quote, is_judge=False, sections=TRIAL):
    row, bank = Row(name="A trial", url="file:///a.md"), Bank(models)
    passages = [Passage(row.url, row.name, text, (head,)) for head, text in sections.items()]
    bank.library.add(Document(SourceInfo(url=row.url, title=row.name), ()), passages, None)
    check = CellCheck(bank, models, Grid(rows=[row]), row, column, passages, is_judge)
    return getattr(check.verdict(value, [quote]), "verdict", "removed")


@pytest.mark.parametrize(
    ("column", "value", "quote", "expected"),
    [
        ("number randomised", "120 adults", SCREENED, "supported"),
        ("study design", "randomised trial", DESIGN, "supported"),
        ("number randomised", "412 adults", SCREENED, "unconfirmed"),
        ("sample size", "412 adults", SCREENED, "unconfirmed"),
        ("sample size", "60", ARMS, "unconfirmed"),
        ("sample size", "900 patients", EARLIER, "unconfirmed"),
        ("main result", "No effect of melatonin", EARLIER, "unconfirmed"),
        ("funding", "Not specified", DESIGN, "removed"),
    ],
)
def test_a_small_models_value_must_answer_the_very_question(models, column, value, quote, expected):
    assert verdict(models, column, value, quote) == expected


def test_a_count_from_a_papers_aims_is_not_its_sample(models):
    aim = "We examined the benefit of naps among the first 1000 nurses at our hospital."
    sections = {"Background": aim, "Methods": ENROLLED}
    value = "The study examines the benefit in the first 1000 nurses."
    assert verdict(models, "sample size", value, aim, False, sections) == "unconfirmed"


def test_a_copied_statement_holds_though_another_sentence_is_quoted(models):
    found = "Melatonin taken nightly lengthened daytime sleep in nurses who work rotating shifts."
    sections = TRIAL | {"Conclusion": found}
    assert verdict(models, "main result", found, DESIGN, False, sections) == "supported"


def test_a_count_without_a_rival_is_confirmed(models):
    assert (
        verdict(models, "sample size", "85", ENROLLED, False, {"Methods": ENROLLED}) == "supported"
    )


@pytest.mark.parametrize(
    ("value", "quote", "expected"),
    [
        ("120 adults", SCREENED, "supported"),
        ("120 adults", ARMS, "unconfirmed"),
        ("120 adults", "In all, 120 adults took part.", "unconfirmed"),
        ("120 adults in Paris", SCREENED, "unconfirmed"),
        ("5 mg per week", ARMS, "unconfirmed"),
        ("137 adults", SCREENED, "removed"),
    ],
)
def test_a_large_models_figures_and_names_must_be_the_sources(models, value, quote, expected):
    assert verdict(models, "sample size", value, quote, is_judge=True) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Only Nicklaus has won it six times.", True),
        ("It was won by Jack Nicklaus.", True),
        ("It was won by Jack Fleck.", False),
        ("The car needs a jack.", False),
    ],
)
def test_a_row_is_known_by_a_part_of_its_name(text, expected):
    rows = [Row(name="Jack Nicklaus"), Row(name="Tiger Woods")]
    assert names(text, rows[0], Grid(rows=rows)) is expected
