import pytest

from tools.evidence.checker.tokens import keys
from tools.evidence.notes import as_prose
from tools.reading.parse import parse
from tools.reading.passages import cut
from utils.words import words


@pytest.mark.parametrize("frame", ["<p>{}</p>", "<ul><li>{}</ul>"])
@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("2<sup>64</sup>", "2⁶⁴"),
        ("1.5 × 10<sup>−3</sup>", "1.5 × 10⁻³"),
        ("2019.<sup>3</sup>", "2019.³"),
        ("10&thinsp;000", "10 000"),
    ],
)
def test_a_power_is_shown_raised_while_the_quote_stays_verbatim(frame, source, shown):
    body = "<html><body>" + frame.format(f"The counter of the lamp ends at {source} turns.")
    (passage,) = cut(parse(body.encode(), "text/html", "http://site.test/"), len, 500, 0)
    assert as_prose(passage.text) == f"The counter of the lamp ends at {shown} turns."
    plain = source.replace("<sup>", "").replace("</sup>", "").replace("&thinsp;", "")
    assert plain.replace(" ", "") in "".join(passage.text.split())
    assert words(as_prose(passage.text)) == words(passage.text)
    assert keys(as_prose(passage.text)) == keys(passage.text)


def test_a_raised_number_or_a_fraction_does_not_run_into_the_one_before():
    assert words("10⁶ m² 1½") == ["10", "6", "m2", "1", "1", "2"]
