import shutil
from pathlib import Path

import pytest

from tests.files.conftest import events, files, folder, start, write  # noqa: F401
from tests.reading.samples import Pdf
from utils.control import Control

EXPORTS = Path(__file__).parent / "exports"
TITLE = "Herons & egrets of the Rhône: a 10% decline in CO2-rich wetlands"
FINDING = "Grey herons abandoned the northern colony after the dyke was raised in 2011."


def paper(text=FINDING):
    pdf = Pdf(title="Microsoft Word - draft3", author="Ann Typist")
    pdf.text(text)
    return pdf.save()


def shelve(files, path, name="birds"):
    done = files.libraries.add(name, path, Control())
    files.use_library(name, Control())
    return done


def titles(files, query):
    return [hit.info.title for hit in files.search(query, 10)]


@pytest.fixture
def bib(folder, write):
    """Zotero's export with files: one entry with a PDF, and one with an abstract alone."""
    write("files/5/herons.pdf", paper())
    return Path(shutil.copy(EXPORTS / "zotero.bib", folder / "refs.bib"))
