"""Every number of a page reaches the passages with its unit, unless nobody is shown it."""

from hypothesis import given
from hypothesis import strategies as st

from tests.properties.seeded import seeded
from tools.reading.parse import parse
from tools.reading.passages import cut
from utils.text import one_line

# Each as it is written and as it is shown. N stands for a number of its own.
NUMBERS = [
    *((plain, plain) for plain in ("N", "N.50", "−N", "1,N", "€N")),
    ("<b>N</b><i>.5</i>", "N.5"),
    ("<del>4</del><ins>N</ins>", "N"),
    ("N<span hidden>4</span>", "N"),
    ("<time>N</time>", "N"),
    ("<a href=/n>N</a>", "N"),
    ("N<sup>−6</sup>", "N⁻⁶"),
    ("N<sub>8</sub>", "N₈"),
    ("N<sup>1</sup>&frasl;<sub>2</sub>", "N½"),
    ("<math><msup><mn>N</mn><mn>6</mn></msup></math>", "N⁶"),
    ("<math><mfrac><mn>N</mn><mn>7</mn></mfrac></math>", "N/7"),
]
UNITS = [("&micro;g", "µg"), ("μm", "μm"), ("m<sup>2</sup>", "m²"), ("&deg;C", "°C"), ("%", "%")]
SHOWN = [
    "<p>{}</p>",
    "<div>{}</div>",
    "<ul><li>{}<li>Oil</ul>",
    "<dl><dt>Gauge<dd>{}</dl>",
    "<table><tr><th>Place<th>Note<tr><td rowspan=2>Reef<td>Calm<tr><td>{}</table>",
    "<blockquote>{}</blockquote>",
    "<figure><img src=a.png><figcaption>{}</figcaption></figure>",
    "<section><h2>Gauges</h2><p>{}</p></section>",
    "<details><summary>More</summary>{}</details>",
    "<div role=tabpanel hidden><p>{}</p></div>",
    "<div style='opacity:0;transition:opacity 1s'>{}</div>",
]
UNSEEN = [
    "<p><del>{}</del></p>",
    "<p style='text-decoration:line-through'>{}</p>",
    "<p hidden>{}</p>",
    "<div style='font-size:0'>{}</div>",
    "<template>{}</template>",
    "<!-- {} -->",
]
PAGES = ["{}", "<article><h1>Log</h1>{}</article>", "<nav><a href=/>Home</a></nav><main>{}</main>"]
FACTS = st.tuples(*map(st.sampled_from, (NUMBERS, UNITS, SHOWN + UNSEEN)))


@seeded(100)
@given(st.sampled_from(PAGES), st.lists(FACTS, max_size=20))
def test_numbers_and_units_arrive_unchanged_or_not_at_all(page, facts):
    body = "<p>The keeper read each of the gauges at noon, and wrote the readings down.</p>"
    for own, ((number, _), (unit, _), frame) in enumerate(facts, 100):
        body += frame.format(f"One gauge on the reef read {number.replace('N', str(own))} {unit}.")
    source = f"<!doctype html><title>Log</title><body>{page.format(body)}"
    document = parse(source.encode(), "text/html", "http://site.test/")
    text = one_line(" ".join(passage.text for passage in cut(document, len, 400, 0)))
    for own, ((_, number), (_, unit), frame) in enumerate(facts, 100):
        if frame in SHOWN:
            assert f"read {number.replace('N', str(own))} {unit}." in text
        else:
            assert str(own) not in text
