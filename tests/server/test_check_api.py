import io
import re

import docx

from tests.fakes.researcher import researcher
from tests.research.web import COUNT, CYCLE, HEIGHT


def checked(api, files, **options):
    for name, content in files.items():
        assert api.upload(name, content, "check").status_code == 200
    assert api.post("/api/check", json={"names": list(files), **options}).status_code == 202
    return api.settled("check")


def test_a_draft_keeps_its_own_text_and_each_sentence_gets_its_evidence(api, site):
    url, wrong = next(iter(site.web.pages)), HEIGHT.replace("42", "57")
    draft = (
        f"# <i>Lifts</i> & co\n\n{HEIGHT[:-1]} [1]. {wrong[:-1]} [1].\n\n- {CYCLE}\n\n"
        f"| Lift | Built |\n|-|-|\n| Orrin | 1959 [1] |\n\n## References\n\n1. Lifts. {url}\n"
    )
    result = checked(api, {"a&b.md": draft}, find_sources=True)["result"]
    html, claims = result["html"], result["claims"]
    assert re.findall(r'<span data-claim="(\d)">([^<]*)', html) == [
        ("0", f"{HEIGHT[:-1]} [1]."),
        ("1", f"{wrong[:-1]} [1]."),
        ("2", CYCLE),
        ("3", "1959 [1]"),
    ]
    assert all(text in html for text in ("a&amp;b.md", ">Lifts &amp; co</h2>", f"Lifts. {url}"))
    assert [claim["needs_attention"] for claim in claims[:3]] == [False, True, True]
    assert "".join(piece["text"] for piece in claims[0]["passages"][0]["quote"]) == HEIGHT
    assert claims[2]["passages"][0]["place"].startswith("Not cited, and backs it: Operating")
    assert result["queries"] == site.web.queries != []
    assert api.get("/api/check/copy").status_code == 404


def test_a_word_draft_gets_a_copy_which_outlasts_a_restart_until_deleted(site, home):
    api, file = site.open(), docx.Document()
    file.add_paragraph(COUNT)
    file.save(content := io.BytesIO())
    state = checked(api, {"Café.docx": content.getvalue()}, use_model=True)
    assert state["result"]["commented_copy"] == "Café-checked.docx"
    assert any("No model judged" in each for each in state["result"]["warnings"])
    api.shut_down()
    api = site.open()
    (comment,) = docx.Document(io.BytesIO(api.get("/api/check/copy").content)).comments
    assert comment.text.startswith("Uncited.")
    assert api.delete("/api/check").status_code == 204
    assert api.get("/api/check").json() == {
        "task": None,
        "result": None,
        "drafts": [],
        "problem": None,
    }
    assert list((home / ".uploads").iterdir()) == []


def test_a_broken_draft_is_named_and_the_last_result_stays(api):
    checked(api, {"good.md": COUNT})
    state = checked(api, {"bad.docx": b"PK\x03\x04broken"})
    assert state["task"]["status"] == "failed"
    assert state["task"]["message"].startswith("Cannot check “bad.docx”: ")
    assert state["result"]["name"] == "good.md"
    assert api.post("/api/check", json={"names": ["other.md"]}).status_code == 404


def test_a_latex_draft_reads_only_what_came_with_it(api, site, tmp_path):
    (tmp_path / "private.tex").write_text(COUNT)
    body = f"{HEIGHT[:-1]} \\cite{{lee}}.\n\n\\input{{{tmp_path}/private}}\\bibliography{{refs}}"
    bib = f"@misc{{lee, title={{Lifts}}, url={{{next(iter(site.web.pages))}}}}}"
    result = checked(api, {"main.tex": body, "refs.bib": bib})["result"]
    assert [(c["text"], c["verdict"]) for c in result["claims"]] == [(HEIGHT, "supported")]
    assert "reservoir [note 1]." in result["html"]
    assert "private.tex, which was left out" in result["warnings"][0]


def test_a_broken_entry_that_the_library_told_of_is_not_told_again(api, home):
    from tools.drafts.check import check_draft
    from utils.control import Control

    (bib := home.parent / "refs.bib").write_text(
        "@article{a, title={Lifts}, abstract={Fish rise.}}\n@article{b, title={Open\n"
    )
    (draft := home.parent / "main.tex").write_text(f"{COUNT}\\bibliography{{refs}}")
    parts, counts = api.server._workshop.parts, []
    for _ in range(2):
        heard = []
        with parts.events.listening(heard.append):
            check_draft(parts, draft, Control())
        counts.append(sum("refs.bib" in getattr(event, "text", "") for event in heard))
        assert "The entry is broken" in str(api.add(bib)["libraries"][0]["problems"])
    assert counts == [1, 0]


def test_the_findings_can_be_saved_with_the_worst_first(api, site):
    url, wrong = next(iter(site.web.pages)), HEIGHT.replace("42", "57")
    draft = f"{COUNT}\n\n{HEIGHT[:-1]} [1].\n\n{wrong[:-1]} [1].\n\n## References\n\n1. L. {url}\n"
    name, counts, worst, uncited = checked(api, {"a.md": draft})["result"]["findings"].split("\n\n")
    assert name == "a.md"
    assert counts == "To look at: 2 of 3 sentences. The chat model had no part in this check."
    assert worst.startswith(f"At line 5: {wrong}\n") and HEIGHT in worst and url in worst
    assert uncited.startswith(f"At line 1: {COUNT}\nUncited.")


def test_a_source_that_is_not_found_leads_to_the_files_that_are_not_ticked(api):
    api.put("/api/files/web", json={"use_web": False})
    api.upload("Lee2016.md", HEIGHT)
    draft = {"a.md": f"{HEIGHT[:-1]} [1].\n\n## References\n\n1. Lee A. 2016. Fish lifts.\n"}
    assert "not ticked" in " ".join(checked(api, draft)["result"]["warnings"])
    api.add("Lee2016.md")
    result = checked(api, draft)["result"]
    assert result["claims"][0]["verdict"] == "supported"
    assert "not ticked" not in " ".join(result["warnings"])


def test_a_check_says_what_the_model_judged(site):
    site.ollama.parameters = 32 * 10**9
    site.ollama.respond = researcher(
        Judgement={"why": "It does.", "backed": True, "quotes": [HEIGHT]}
    )
    api, url = site.open(model=True), next(iter(site.web.pages))
    for sentence, told in (
        (HEIGHT, "No doubt was left for the model to judge."),
        (HEIGHT.replace("salmon", "wild salmon"), "The model was asked to judge 1 sentence."),
    ):
        draft = f"{sentence[:-1]} [1].\n\n## References\n\n1. Lifts. {url}\n"
        assert checked(api, {"a.md": draft}, use_model=True)["result"]["judging"] == told
