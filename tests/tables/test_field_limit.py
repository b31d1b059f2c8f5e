import csv

from tools.reading.delimited import parse_csv
from tools.records.source import SourceInfo


def test_a_small_file_does_not_lower_the_limit_for_other_readers():
    parse_csv("a,b\n1,2\n", SourceInfo(url="file:///a.csv", title="a"))
    assert next(csv.reader(["x" * 1000])) == ["x" * 1000]
