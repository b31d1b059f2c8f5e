"""Made-up papers on a made-up drug."""

from scripts.stack.scholar_papers import Paper

QUESTION = "Does velotide shorten migraine attacks in patients?"
CONCLUSION = "Velotide shortens migraine attacks in adult patients and is well tolerated."
TRIAL = Paper(
    "Velotide for migraine attacks in adult patients",
    (
        ("BACKGROUND", "An earlier cohort study of 40 patients hinted at an effect on migraine."),
        ("AIM", "We asked whether velotide does shorten migraine attacks in patients."),
        ("METHODS", "In a randomized, double-blind trial we enrolled 312 adults with migraine."),
        ("RESULTS", "Attacks were significantly shorter with velotide, at 5 versus 9 hours."),
        ("CONCLUSIONS", CONCLUSION),
    ),
    2021,
    pmid="101",
    doi="10.5555/trial",
    authors=("Ann Example", "Bo Example"),
    citation_count=57,
    references=("102", "104"),
)
COHORT = Paper(
    "Migraine attacks in young patients who take velotide",
    (
        ("METHODS", "This retrospective cohort study followed eighty-two children for a year."),
        ("RESULTS", "Velotide did not shorten migraine attacks in patients under twelve years."),
    ),
    2012,
    pmid="102",
    doi="10.5555/cohort",
    citation_count=90,
)
FRAUD = Paper(
    "Velotide ends migraine attacks in all patients",
    (("RESULTS", "Velotide shortened migraine attacks in every one of our patients to nothing."),),
    2019,
    pmid="103",
    doi="10.5555/fraud",
    retracted=True,
)
PREPRINT = Paper(
    "A model of how velotide shortens migraine attacks",
    (("", "We found that velotide shortens migraine attacks in patients by calming a nerve."),),
    2024,
    arxiv_id="2401.00001",
)
PAPERS = (TRIAL, COHORT, FRAUD, PREPRINT)
ADVICE = {
    "Velotide and migraine attacks": [
        "Doctors give velotide to patients at the first sign of migraine attacks, as a nasal spray."
    ]
}
