"""What is read off a study's own wording."""

import pytest

from tools.evidence.studies import design_of, sample_of
from tools.records.source import Passage, Source


def study(text, heading="Methods"):
    return [Passage("http://a.test", "A study", text, (heading,))]


@pytest.mark.parametrize(
    ("text", "design"),
    [
        (
            "It was a prospective non randomized cohort study.",
            "prospective non randomized cohort study",
        ),
        ("We ran a non-randomised trial.", "non-randomised trial"),
        ("Owls were not randomly assigned to cages.", "not randomly assigned"),
        ("We did a systematic review and meta-analysis.", "systematic review and meta-analysis"),
        ("Blood was drawn twice.", None),
    ],
)
def test_the_design_keeps_its_negation(text, design):
    assert design_of(Source(n=1, url="http://a.test", title="A study"), study(text)) == design


@pytest.mark.parametrize(
    ("text", "sample"),
    [
        ("We enrolled 1,204 older women.", "1,204 older women"),
        ("We reviewed 20 of 51 patients.", "20 of 51 patients"),
        ("Six hundred and twenty patients underwent surgery.", "Six hundred and twenty patients"),
        ("We reviewed surgery from 1996 to 2005 on patients with gout.", None),
        (
            "In the placebo group, 40 patients were followed. We enrolled 82 patients.",
            "82 patients",
        ),
        ("We randomized 40 patients to tea and 42 to water.", None),
        ("A subgroup of 12 women underwent a scan.", None),
        ("We enrolled 82 patients (40 in the placebo group).", "82 patients"),
        ("The mean age was 43, and 134 patients had grade I.", None),
    ],
)
def test_the_sample_is_a_count_of_those_studied(text, sample):
    assert sample_of(study(text)) == sample


def test_the_background_speaks_of_other_studies():
    assert sample_of(study("An earlier trial enrolled 40 patients.", "Background")) is None
