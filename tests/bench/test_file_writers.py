from bench.file_writers import WRITERS
from tests.tables.sheets import read


def test_each_format_that_is_measured_gives_its_text_back():
    text = "The zeppelin moored at the lighthouse."
    paragraphs = ["It was a calm day on the coast, and nobody was about.", text]
    lost = [n for n, write in WRITERS.items() if text not in read(f"a.{n}", write(paragraphs)).text]
    assert lost == []
