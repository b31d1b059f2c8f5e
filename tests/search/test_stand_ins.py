"""The real clients against the scholarly stand-ins, and the benchmark suite on them."""

import io
import json

import pytest
import requests

from bench import __main__ as bench
from bench import systems
from scripts.stack import process, scholar
from scripts.stack.layout import Ports, StackError
from scripts.stack.scholar_papers import Paper, read_pubmedqa
from scripts.stack.services import PAPERS_CONFIG, serving_papers
from tests.search.world import FLIGHT, NECKS, World
from tools.search.papers.identifiers import PaperId
from tools.search.papers.literature import Literature
from tools.search.query import Query
from tools.search.searcher import Searcher
from utils.config_file import load_config
from utils.control import Control

SEARCHABLE = [name for name in scholar.SERVICES if name != "crossref"]


def literature(world):
    return Literature(world.config, world.searcher.client)


def get(services, service, path, **params):
    return requests.get(services.settings()["endpoints"][service] + path, params, timeout=20)


def pubmedqa(folder, *subjects):
    rows = [
        {
            "pmid": str(number),
            "question": f"Do {subject} hunt at night?",
            "sections": [{"label": "AIM", "text": f"We followed {subject}. It took a year."}],
            "conclusion": "They hunt at night.",
            "year": None,
        }
        for number, subject in enumerate(subjects, start=1)
    ]
    file = folder / "pubmedqa.jsonl"
    file.write_text("\n".join(map(json.dumps, rows)))
    return file


@pytest.mark.parametrize("name", SEARCHABLE)
def test_each_client_gets_the_right_record(everyone, name):
    [hit] = everyone().search(name, text="Do feathers damp noise?", fields=("Medicine",)).hits
    info = hit.info
    assert (info.title, info.year, info.doi) == (FLIGHT.title, FLIGHT.year, FLIGHT.doi)
    assert (info.authors, hit.snippet) == (list(FLIGHT.authors), FLIGHT.text)


@pytest.mark.parametrize("name", ["semantic_scholar", "openalex", "arxiv"])
def test_fields_of_study_filter(everyone, name):
    found = everyone().search(name, fields=("Physics",))
    assert not (found.hits or found.failures)


@pytest.mark.parametrize("name", scholar.SERVICES)
def test_each_service_looks_a_paper_up(everyone, name):
    kind = "arxiv_id" if name == "arxiv" else "doi"
    papers = literature(everyone(providers=[name]))
    [hit] = papers.look_up(PaperId(kind, getattr(NECKS, kind)), Control()).hits
    assert hit.info.title == NECKS.title and "turned far (p < 0.05)" in hit.snippet
    unknown = papers.look_up(PaperId(kind, f"{getattr(NECKS, kind)[:-1]}9"), Control())
    assert not (unknown.hits or unknown.failures)


@pytest.mark.parametrize("name", ["semantic_scholar", "openalex", "pubmed"])
def test_references_and_citations_mirror_each_other(everyone, name):
    world = everyone(providers=[name])
    necks, flight = sorted((hit.info for hit in world.search().hits), key=lambda i: i.year)
    [cited] = literature(world).neighbours(flight, 5, Control()).references
    [citing] = literature(world).neighbours(necks, 5, Control()).citations
    assert (cited.info.pmid, citing.info.pmid) == (NECKS.pmid, FLIGHT.pmid)


@pytest.mark.parametrize(
    ("name", "count"), [("europe_pmc", 40), ("semantic_scholar", 40), ("pubmed", 1)]
)
def test_citation_counts_come_in_batches(everyone, name, count):
    hits = everyone().search("pubmed", text="necks").hits
    [hit] = literature(everyone(providers=[name])).with_counts(hits, Control()).hits
    assert hit.info.citation_count == count


@pytest.mark.parametrize("name", ["pubmed", "openalex", "crossref"])
def test_a_paper_can_be_retracted(everyone, services, name):
    infos = [hit.info for hit in everyone().search("scholar").hits]
    services.retract(NECKS.doi)
    retracted = literature(everyone(providers=[name])).retracted(infos, Control())
    assert retracted == ({"https://pubmed.ncbi.nlm.nih.gov/11/"}, [])


@pytest.mark.parametrize(
    ("term", "pmids"),
    [
        ("the owl", ["22", "11"]),
        ("owls necks feathers", []),
        ("(necks OR feathers) AND voles", ["11"]),
        ('owls NOT "barn owls"[tiab]', ["11"]),
        ("strigiformes[MeSH Terms] AND 2005:2015[dp]", ["11"]),
        ("feath*[ti]", []),
    ],
)
def test_pubmed_wants_every_word_and_biopython_reads_it(services, term, pmids, home, monkeypatch):
    from Bio import Entrez

    monkeypatch.setenv("HOME", str(home))  # Its parser makes a folder there.
    found = get(services, "pubmed", "/entrez/eutils/esearch.fcgi", term=term)
    assert Entrez.read(io.BytesIO(found.content))["IdList"] == pmids
    fetched = get(services, "pubmed", "/entrez/eutils/efetch.fcgi", id=",".join(pmids))
    articles = Entrez.read(io.BytesIO(fetched.content))["PubmedArticle"]
    assert [article["MedlineCitation"]["PMID"] for article in articles] == pmids


def test_the_services_quirks_are_kept(services):
    hyphenated = get(services, "semantic_scholar", "/graph/v1/paper/search", query="barn-owls")
    assert hyphenated.json() == {"total": 0, "offset": 0}
    assert get(services, "semantic_scholar", "/graph/v1/paper/x", fields="y").status_code == 400
    either = get(services, "arxiv", "/api/query", search_query="all:necks all:feathers")
    assert either.text.count("<entry>") == 2
    assert "/api/errors" in get(services, "arxiv", "/api/query", id_list="abc").text


def test_a_long_abstract_reaches_the_searcher_s_caller_whole(serve):
    parts = tuple((f"PART {letter}", "Owls hoot. " * 200 + "End.") for letter in "ABC")
    with scholar.serve([Paper("Owls at length", parts, pmid="1")]) as services:
        [hit] = World(serve(), services).search("pubmed", "scholar").hits
    assert hit.snippet == "\n".join(map("\t".join, parts))


def test_pubmedqa_s_question_is_not_the_title(tmp_path):
    [paper] = read_pubmedqa(pubmedqa(tmp_path, "owls"))
    assert (paper.title, paper.abstract[-1][0]) == ("We followed owls", "CONCLUSIONS")
    (tmp_path / "other.jsonl").write_text('{"pmid": 1}')
    with pytest.raises(StackError, match="not PubMedQA"):
        read_pubmedqa(tmp_path / "other.jsonl")


def test_the_stack_s_second_config_adds_the_stand_ins_to_searx(tmp_path, monkeypatch):
    monkeypatch.setenv("FOOTNOTE_STACK_HOME", str(tmp_path))
    monkeypatch.setattr("scripts.stack.services.SCHOLAR_ADDRESS", "127.0.0.1")  # All macOS has.
    ports = Ports(process.free_port() - 2)
    ports.folder.mkdir()
    with serving_papers(pubmedqa(tmp_path, "owls"), ports, 0):
        config, warnings = load_config(ports.folder / PAPERS_CONFIG)
        found = Searcher(config, pytest.fail).search(Query("owls"), Control(), {"pubmed": 1})
    assert (set(config.search.providers), warnings) == ({"searxng", *scholar.SERVICES}, [])
    assert [hit.info.pmid for hit in found.hits] == ["1"]


def test_the_suite_scores_by_the_pmid_of_a_cited_source(tmp_path, monkeypatch, capsys):
    def research(stack, question, flags, checkout):
        """Reads the best hit, and cites it unless it is about bats."""
        searcher = Searcher(load_config(stack.config)[0], pytest.fail)
        best = searcher.search(Query(question.replace("cats", "owls")), Control()).hits[0]
        cited = [] if "bats" in question else [{"source": 1}]
        claims = [{"text": "", "verdict": "supported", "citations": cited}]
        sources = [{"n": 1, **best.info.model_dump()}]
        return json.dumps({"status": "complete", "sources": sources, "claims": claims})

    monkeypatch.setattr(systems, "footnote", research)
    monkeypatch.setattr("bench.papers.LATENCY", 0)
    pubmedqa(tmp_path, "foxes", "owls", "bats", "cats")
    places = ["--data", str(tmp_path), "--results", str(tmp_path)]
    assert bench.main([*places, "papers", "--offset", "1", "--faults"]) == 0
    out = capsys.readouterr().out
    assert "| Right paper cited | 33.3% (1/3) |\n| Right paper read | 66.7% (2/3) |" in out
    assert "bats hunt at night? Read, but not cited" in out
    assert "cats hunt at night? Not read" in out
