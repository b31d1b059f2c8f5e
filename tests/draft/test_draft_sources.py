"""What an entry leads to, and what leaves the machine on the way."""

import pytest

from tests.export.reports import lighthouses
from tests.research.papers import CONCLUSION, TRIAL
from tools.drafts.check import check_draft
from utils.control import Control

CLAIM = CONCLUSION[:-1]
ENTRY = f"Example, A., & Example, B. (2021). {TRIAL.title}. Pain, 1, 1–9."


@pytest.fixture
def check(build, tmp_path):
    def run(text, find=False, **options):
        (path := tmp_path / "draft.md").write_text(text)
        return check_draft(build(**options), path, Control(), find).claims

    return run


def sent(services, web):
    return f"{services.requests} {[request.path for request in web.search.requests]}".lower()


def test_an_entry_without_an_address_is_found_by_its_title(check, services, bare_web):
    good, late, note = check(
        f"Example and Example (2021) found that velotide shortens migraine attacks in "
        "adult patients. "
        f"{CLAIM} (Example, 2022). Zebras agree.[^a]\n\n"
        "[^a]: Jo Doe, “Zebra merger plan,” unpublished, 2020."
        f"\n\n# References\n\n{ENTRY}\n\n{ENTRY.replace('2021', '2022')}",
        services=services,
    )
    assert (good.verdict, good.citations[0].url) == (
        "supported",
        "https://pubmed.ncbi.nlm.nih.gov/101/",
    )
    assert (
        late.verdict == "unreachable"
        and "has its title, but is by Ann Example, Bo Example, 2021" in late.reason
    )
    assert note.verdict == "unreachable"
    assert not any(word in sent(services, bare_web) for word in ("zebra", "shortens"))


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.md", f"# {TRIAL.title}\n\n"), ("b.txt", f"{TRIAL.title}.\n\n"), ("example2021.txt", "")],
)
def test_an_entry_is_found_among_the_files_with_nothing_sent(check, services, tmp_path, name, text):
    (tmp_path / name).write_text(text + CONCLUSION)
    (tmp_path / "draft.md").write_text("Zebras graze on the northern plains.")
    cited, uncited, own = check(
        f"{CLAIM} (Example & Example, 2021).\n\n{CONCLUSION}\n\n"
        "Zebras graze on the northern plains."
        f"\n\n# References\n\n{ENTRY} doi:10.5555/trial",
        find=True,
        services=services,
        docs=[tmp_path],
        use_web=False,
    )
    assert (cited.verdict, cited.citations[0].url) == ("supported", name)
    assert (uncited.verdict, [(f.url, f.quote) for f in uncited.found]) == (
        "uncited",
        [(name, CONCLUSION)],
    )
    assert not own.found  # The draft lies among the files, and does not back itself.
    assert not services.requests


def test_files_are_the_sources_of_a_draft_that_cites_nothing(check, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("The tower is 48 metres tall.")
    claims = check("The tower is 48 metres tall. The tower is 84 metres tall.", docs=[notes])
    assert [(c.verdict, c.citations[0].url) for c in claims] == [
        ("supported", "notes.txt"),
        ("contradicted", "notes.txt"),
    ]


def test_our_own_report_cites_a_file_by_its_name(check, tmp_path):
    (notes := tmp_path / "my notes.txt").write_text(
        "The lamp was lit at dusk. It burned until dawn."
    )
    claims = check(lighthouses().report, docs=[notes], use_web=False)
    assert [claim.verdict for claim in claims[-2:]] == ["supported"] * 2


@pytest.mark.parametrize(
    ("sentence", "holds"),
    [
        ("Among 698 soldiers, the mean difference was 2 points.", True),
        ("About one-third of the soldiers returned for their results.", True),
        ("Two thirds of the soldiers returned for their results.", False),
        ("More than 690 soldiers were examined.", True),
        ("More than 800 soldiers were examined.", False),
        ("The heart rate rose after the march.", True),
        ("Age was strongly correlated with the difference.", False),
    ],
)
def test_sizes_fractions_and_strong_words(check, bare_web, models, sentence, holds):
    text = (
        "We examined 698 soldiers and their heart rate (HR). HR rose after the march. "
        "The mean difference was 2 points (range 1 to 5). "
        "Of the soldiers, 33.7% returned for their results. Age correlated with the difference."
    )
    (claim,) = check(f"{sentence} <{bare_web.add('/a', {'Study': [text]})}>", small=models)
    assert claim.needs_attention != holds


STUDY = {
    "Background": [
        "In older adults, velotide has been shown to shorten migraine attacks and reduce nausea. "
        "The aim of this study was to see whether it also shortens attacks and reduces nausea in "
        "children."
    ],
    "Methods": ["This was a placebo-controlled trial in Poland. It included 134 children."],
    "Results": [
        "There was no difference between velotide and placebo in the length of attacks or in "
        "nausea. Rash was more common with velotide (22% vs 6%; p = 0.005)."
    ],
}


def test_a_paragraph_about_one_study(check, bare_web, models):
    joined, null, counted, wrong, other, remark, changed, foreign = check(
        "In a Polish trial of 134 children, velotide did not shorten migraine attacks [1]. "
        "Nor did it reduce nausea in the children. "
        "The trial included 134 children, and rash was more common with velotide (22% vs 6%). "
        "Rash was less common with velotide. Rent control reduces the supply of housing. "
        "The sections that follow turn to other questions.\n\n"
        "In a Danish trial, 32% had a rash with velotide [1]. "
        "A Portuguese trial included 134 children [1].\n\n"
        f"[1] {bare_web.add('/a', STUDY)}",
        small=models,
    )
    assert [claim.verdict for claim in (joined, null, counted)] == ["supported"] * 3
    assert wrong.verdict in ("unconfirmed", "contradicted") and "rest on the last" in wrong.reason
    assert "Rash was more common" in wrong.citations[0].quote
    assert (other.verdict, other.needs_attention) == ("uncited", True)
    assert other.reason == "It cites no source, and those cited beside it do not confirm it."
    assert (remark.verdict, remark.needs_attention) == ("uncited", False)
    assert "32" in changed.reason and "Portuguese" in foreign.reason


def test_swapped_citations_are_caught(check, bare_web):
    first, second = "The tower is 48 metres tall", "the ferry crosses the bay twice a day"
    a, b = bare_web.add("/a", {"A": [f"{first}."]}), bare_web.add("/b", {"B": [f"T{second[1:]}."]})
    right, swapped = check(
        f"{first} [1], and {second} [2]. {first} [2], and {second} [1].\n\n[1] {a}\n[2] {b}"
    )
    assert (right.verdict, swapped.verdict) == ("supported", "unconfirmed")
    assert "Another of its sources" in swapped.reason


def test_only_keywords_of_claims_are_sent_and_only_on_request(check, services, bare_web):
    draft = (
        f"{CONCLUSION} Mrs Zelda Quill, born 3 May 1961, had 777 migraine attacks.\n\n"
        "We gave zebrafish a spray. Half of the zebrafish swam faster afterwards.\n\n"
        "What does that do to zebrafish? "
        "Dosing zebrafish cut their fin damage by 41%.\n\n"
        "# Results\n\nFin damage in dosed zebrafish fell by 41%."
    )
    assert not any(claim.query for claim in check(draft, services=services))
    assert sent(services, bare_web) == "[] []"
    found, private, *own = check(draft, find=True, services=services)
    assert [(f.verdict, f.quote) for f in found.found] == [("supported", CONCLUSION)]
    assert found.query == "Velotide shortens migraine attacks adult patients well tolerated"
    assert (private.query, private.found) == ("Mrs born migraine attacks", [])
    assert not any(claim.needs_attention or claim.query for claim in own)
    assert not any(word in sent(services, bare_web) for word in ("zebrafish", "quill", "777"))


@pytest.mark.parametrize(
    ("billions", "quote", "verdict"),
    [
        (32, "is well tolerated", "supported"),
        (32, "words that it made up", "unconfirmed"),
        (8, "is well tolerated", "unconfirmed"),
    ],
)
def test_a_large_model_clears_a_doubt_with_a_real_quote(
    check, bare_web, ollama, billions, quote, verdict
):
    ollama.parameters = billions * 10**9
    ollama.respond = lambda body: {"why": "Same.", "backed": True, "quotes": [quote]}
    url = bare_web.add("/a", {"Trial": [CONCLUSION]})
    (claim,) = check(f"Grown-ups cope nicely with velotide for migraine. <{url}>", ollama=ollama)
    assert claim.verdict == verdict
