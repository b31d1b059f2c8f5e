"""The user's files in runs and in chat, and that their text stays on the machine."""

import pytest
from reportlab.pdfgen.canvas import Canvas

from chat import Chat
from tests.fakes.ollama import Says
from tests.fakes.researcher import PRAISE, job_of
from tests.research.web import TOPIC
from utils.control import Control
from utils.errors import UsageError

SECRET = "Project Kingfisher will rebuild the Orrin fish lift for Morag Sinclair next spring."


@pytest.fixture
def notes(tmp_path):
    path = tmp_path / "Réunion notes.MD"
    path.write_text(f"# Orrin fish lift\n\n## Kingfisher\n\n{SECRET}\n", encoding="utf-16")
    return path


def test_files_are_searched_beside_the_web_and_never_sent_to_it(run, web, notes, model):
    def gaps_from_the_notes(body):
        gap = "Kingfisher budget" if "Kingfisher" in str(body) else "eel counts"
        return {**PRAISE, "new": [{"question": gap, "query": gap}]}

    ollama = model(Review=gaps_from_the_notes)
    log = run(docs=[notes], ollama=ollama, quality_threshold=1)
    planning = str([body for body in ollama.chats if job_of(body) in ("Brief", "Review")])
    assert TOPIC in planning
    assert not [word for word in ("Kingfisher", "Morag", "union notes") if word in planning]
    assert len(log.rounds) > 1
    assert SECRET in log.report
    assert f"Your file, undated. {notes.name}" in log.report
    assert {source.origin for source in log.sources} == {"local", "public"}
    assert not [query for query in web.queries if "Kingfisher" in query or "Morag" in query]


def test_without_a_model_no_query_takes_words_from_a_file(run, web, notes):
    log = run(docs=[notes], quality_threshold=1)
    assert SECRET in log.report
    assert not [query for query in web.queries if "Kingfisher" in query or "Morag" in query]


def test_off_the_web_the_review_sees_the_files(run, web, notes, model):
    ollama = model()
    run(docs=[notes], ollama=ollama, use_web=False, depth=1)
    assert SECRET in str([body for body in ollama.chats if job_of(body) == "Review"])
    assert web.search.requests == []


def test_no_web_contacts_no_service(run, web, notes, services):
    log = run(docs=[notes], use_web=False, services=services, profile="medical")
    assert SECRET in log.report
    assert web.search.requests == services.requests == []


def test_no_web_without_files_is_bad_usage(run, home):
    with pytest.raises(UsageError, match="--docs PATH"):
        run(use_web=False)
    assert not list(home.glob("research_logs/*"))


def test_a_pdf_is_cited_by_page(run, tmp_path):
    canvas = Canvas(str(tmp_path / "plan.pdf"))
    for text in ("The glen has a long history of sheep farming and of forestry.", SECRET):
        canvas.drawString(40, 500, text)
        canvas.showPage()
    canvas.save()
    log = run(docs=[tmp_path / "plan.pdf"], use_web=False)
    assert f"“{SECRET}” [1] (p. 2)" in log.report
    assert log.claims[0].citations[0].page == 2


def test_a_model_that_has_read_a_file_cannot_search_for_its_words(build, web, notes, ollama):
    queries = ("Orrin fish lift", "Kingfisher Morag Sinclair", "doi:10.5555/kingfisher")
    ollama.script = [Says(calls=[("search_and_fetch", {"query": query})]) for query in queries]
    ollama.script[1].calls[0][1]["searxng_engines"] = "kingfisher"
    Chat(build(ollama, docs=[notes])).reply("Who will rebuild the Orrin fish lift?", Control())
    assert SECRET in str(ollama.chats[1])
    assert web.queries == ["Orrin fish lift", "Who will rebuild the Orrin fish lift?"]
    assert "kingfisher" not in str([request.query for request in web.search.requests])
    assert ollama.chats[3]["messages"][-1]["content"].startswith("Not read")


def test_the_only_page_of_a_pdf_is_not_named(run, tmp_path):
    canvas = Canvas(str(tmp_path / "plan.pdf"))
    canvas.drawString(40, 500, SECRET)
    canvas.save()
    log = run(docs=[tmp_path / "plan.pdf"], use_web=False)
    assert f"“{SECRET}” [1]" in log.report and "(p. " not in log.report
