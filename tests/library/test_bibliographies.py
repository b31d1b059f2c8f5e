import json
import os

import pytest

from tests.library.conftest import EXPORTS, FINDING, TITLE, paper, shelve, titles
from tools.libraries.bibliography import read_bibliography
from utils.errors import UsageError

ABSTRACT = "Nest counts fell by 10% (p < 0.05) in the Camargue between 2001 and 2018."


def entry(key="a", **fields):
    written = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items())
    return f"@article{{{key},\n{written}}}\n"


def problems(done):
    return {each.target.partition(": ")[2]: each.reason for each in done.added.skipped}


@pytest.mark.parametrize(
    ("export", "pdf"),
    [
        ("zotero.bib", "files/5/herons.pdf"),
        ("endnote.ris", "My Library.Data/PDF/5/herons.pdf"),
        ("zotero.json", "files/5/Müller et al. - 2019 - Herons & egrets of the Rhône a 10.pdf"),
    ],
)
def test_each_format_gives_the_same_sources(files, write, export, pdf):
    url = write(pdf, paper()).as_uri()
    path = write(export, (EXPORTS / export).read_bytes())
    assert problems(shelve(files, path)) == {}
    herons, salt = sorted(files.listed(), key=lambda info: info.title)
    assert herons.model_dump(exclude_defaults=True) == {
        "url": url,
        "title": TITLE,
        "authors": ["Jörg Müller", "Anna van der Berg", "Wetlands and Rivers Trust"],
        "organisations": ["Wetlands and Rivers Trust"],
        "year": 2019,
        "venue": "Journal of Wetland Birds",
        "volume": "12",
        "issue": "3",
        "pages": "110-119",
        "doi": "10.1234/birds_2019.7",
        "kind": "paper",
        "origin": "local",
        "publication_types": ["journal article"],
    }
    assert (files.read(url).info, files.read(url).text) == (herons, FINDING)
    assert (salt.year, salt.read_as, salt.origin) == (2012, "abstract", "local")
    assert files.read(salt.url).text.startswith("Adults should eat less than 5 g")
    # By its text, by its abstract and by its author, it is one hit.
    for query in ("dyke", "Camargue", "Müller", "herons"):
        assert [hit.info for hit in files.search(query, 5)] == [herons]
    assert titles(files, "salt") == ["Sodium intake for adults"]
    first = next(iter(read_bibliography(path)[0].values()))
    assert first.document("file:///a").text == ABSTRACT


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("tag", ["  - ", " - ", "\xa0\xa0– "])
def test_ris_is_read_however_it_was_saved(write, encoding, tag):
    text = (EXPORTS / "endnote.ris").read_text().replace("  - ", tag).replace("\n", "\r\n")
    found, broken = read_bibliography(write("saved.txt", text.encode(encoding)))
    assert (found, broken) == read_bibliography(EXPORTS / "endnote.ris")


@pytest.mark.parametrize(
    "field",
    [
        "{folder}/pdfs/a_b é.pdf",  # Better BibTeX
        "/nowhere/x.html;pdfs/a_b é.pdf",
        r"Full Text:C\:\\Users\\ann\\Zotero\\pdfs\\a_b é.pdf:application/pdf",  # Zotero
        r"C:\Users\ann\pdfs\a_b é.pdf",
        r":C$\backslash$:/Users/ann/pdfs/a{\_}b {\'{e}}.pdf:pdf",  # Mendeley
        r":{rootless}/pdfs/a\_b é.pdf:pdf",
        r":pdfs/a_b é.pdf:PDF:https\://example.org/a.pdf",  # JabRef
        r":C:/papers/pdfs/a_b é.pdf:PDF",
        "file://{folder}/pdfs/a_b%20%C3%A9.pdf",
        "pdfs/a_b e\u0301.pdf",  # From a Mac
    ],
)
def test_an_attachment_is_found_as_each_program_writes_it(files, folder, write, field):
    pdf = write("pdfs/a_b é.pdf", paper())
    field = field.replace("{folder}", str(folder)).replace("{rootless}", str(folder)[1:])
    assert problems(shelve(files, write("refs.bib", entry(title="T", file=field)))) == {}
    assert [info.url for info in files.listed()] == [pdf.as_uri()]


def test_a_further_attachment_is_named_as_such(files, write):
    write("main.pdf", paper())
    write("extra.pdf", paper("The appendix lists every nest."))
    shelve(files, write("refs.bib", entry(title="Herons", file="main.pdf;extra.pdf")))
    assert [info.title for info in files.listed()] == ["Herons (extra.pdf)", "Herons"]


def test_only_documents_are_read_as_attachments(files, folder, write, home):
    secret = write("id_rsa", "The passphrase is hunter2.")
    (folder / "link.pdf").symlink_to(secret)
    write("keys.json", '{"passphrase": "hunter2"}')
    (home / "research_logs").mkdir()
    (report := home / "research_logs" / "report.md").write_text("The passphrase is hunter2.")
    os.mkfifo(folder / "pipe.pdf")
    named = (secret, "link.pdf", "keys.json", report, "pipe.pdf", "a\0.pdf", "x" * 5000 + ".pdf")
    text = "".join(entry(f"e{n}", abstract="Herons.", file=path) for n, path in enumerate(named))
    found = problems(shelve(files, write("refs.bib", text)))
    assert titles(files, "passphrase") == []
    assert {info.read_as for info in files.listed()} == {"abstract"}
    assert all("no document" in found[key] for key in ("e1 (link.pdf)", "e2 (keys.json)"))


def test_strings_crossrefs_and_loose_signs(write):
    text = r"""
    @String{jw = "Journal of " # {Wetlands}}
    @InProceedings(a, Title = "Costs of $5 \& 10% at ~3 " # jw, CROSSREF = {b},
      author = "Garc\'{\i}a M{\'a}rquez, Jos{\'e} and King, Jr., M.~L. and others")
    % @book{old, title = {Left out}}
    @proceedings{b, title = {Birds 2020}, % as printed
      % date = {1999},
      date = {2020-05-17},
      editor = {family=Berg, given=Anna, prefix=van}}
    @misc{a, title = {$\beta$-blockers}, title = {$\beta$-blockers}, journal = jw}
    """
    entries, broken = read_bibliography(write("refs.bib", text))
    assert (list(entries), broken) == (["a", "b", "a-2"], {})
    first, book, last = (each.details for each in entries.values())
    assert first["title"] == "Costs of $5 & 10% at ~3 Journal of Wetlands"
    assert first["authors"] == ["José García Márquez", "M. L. King Jr."]
    assert (first["venue"], first["date"]) == ("Birds 2020", "2020-05-17")
    assert book["authors"] == ["Anna van Berg"]
    assert (last["title"], last["venue"]) == ("β-blockers", "Journal of Wetlands")


GOOD_RIS = "TY  - JOUR\nTI  - Good\nAB  - Herons.\nER  - \n"
GOOD_CSL = {"title": "Good", "abstract": "Herons."}


@pytest.mark.parametrize(
    ("name", "text", "place"),
    [
        ("a.bib", "\n@article{bad,\n title = {Open\n" + entry(title="Good", abstract="Herons."),
         "bad, line 2"),
        ("a.ris", f"\n\nTY  - JOUR\nTI  - No end\n\n{GOOD_RIS}", "line 3"),
        ("a.ris", f"{GOOD_RIS}\nTI  - No start\nER  - \n", "line 6"),
        ("a.json", json.dumps([GOOD_CSL, {"title": "Bad", "author": "Lee"}]), "item 2"),
    ],
)  # fmt: skip
def test_a_broken_entry_is_named_and_the_rest_is_kept(files, write, name, text, place):
    found = problems(shelve(files, write(name, text)))
    assert list(found) == [place] and "broken" in found[place]
    assert titles(files, "herons") == ["Good"]


def test_what_an_entry_lacks_is_named(files, write):
    text = entry("lost", abstract="Herons.", file="gone.pdf") + entry("bare", url="www.a.org")
    assert problems(shelve(files, write("refs.bib", text))) == {
        "lost (gone.pdf)": "Its attachment was not found. Only its abstract is searched.",
        "bare": "The entry has neither a file that can be read nor an abstract.",
    }


def test_a_pdf_that_two_entries_could_own_goes_to_neither(files, write):
    start = "Exercise and depression: a randomised trial in"
    items = [{"title": f"{start} {who}", "abstract": "It helped."} for who in ("adults", "youth")]
    write(f"{start}.pdf", paper())
    write(f"{start} horses.pdf", paper())
    found = problems(shelve(files, write("refs.json", json.dumps(items))))
    assert len(found) == 2 and all("not clear" in why for why in found.values())
    assert titles(files, "dyke") == []


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [("a.bib", "", "no entries"), ("a.json", '[{"title": }]', "line 1"), ("a.pdf", paper(), "")],
    ids=["empty", "broken", "a paper"],
)
def test_a_file_that_is_no_bibliography_makes_no_library(files, write, name, content, cause):
    with pytest.raises(UsageError, match=f"{name} as BibTeX, RIS or CSL-JSON.*{cause}"):
        shelve(files, write(name, content))
    assert files.libraries.places() == []
