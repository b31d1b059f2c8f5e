"""Every number and unit in a Word file reaches the passages unchanged, or not at all."""

from hypothesis import given
from hypothesis import strategies as st

from tests.properties.seeded import seeded
from tests.reading.test_word import run, word_file
from tools.reading.parse import parse
from tools.reading.passages import cut
from utils.text import one_line

RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
STYLES = (
    '<w:style w:styleId="Gone"><w:rPr><w:vanish/></w:rPr></w:style>'
    '<w:style w:styleId="Heir"><w:basedOn w:val="Gone"/></w:style>'
)
UNSEEN = [
    *(run("{}", f"<w:{setting}/>") for setting in ("strike", "dstrike", "vanish")),
    run("{}", '<w:rStyle w:val="Heir"/>'),
    "<w:del><w:r><w:delText>{}</w:delText></w:r></w:del>",
    f"<w:moveFrom>{run('{}')}</w:moveFrom>",
]
SEEN = [
    run("{}"),
    run("{}", '<w:b/><w:strike w:val="0"/>'),
    run("{}", '<w:rStyle w:val="Heir"/><w:vanish w:val="false"/>'),
    f"<w:ins>{run('{}')}</w:ins>",
    f"<w:sdt><w:sdtContent>{run('{}')}</w:sdtContent></w:sdt>",
]
UNITS = [
    *((run(unit), unit) for unit in ("mg", "km/h", "°C", "%", "€", "µm")),
    (run("m", '<w:rFonts w:ascii="Symbol"/>') + run("g"), "µg"),
    ('<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>' + run("m"), "µm"),
    (run("k") + run("\uf057", '<w:rFonts w:ascii="Symbol"/>'), "kΩ"),
    (run("m") + run("2", '<w:vertAlign w:val="superscript"/>'), "m²"),
]
CELL = "<w:tr><w:tc>{}</w:tc></w:tr>"
FRAMES = [
    "<w:p>{}</w:p>",
    f"<w:tbl>{CELL.format('<w:p>' + run('Kind') + '</w:p>')}{CELL.format('<w:p>{}</w:p>')}</w:tbl>",
    "<w:p><w:r><w:pict><w:txbxContent><w:p>{}</w:p></w:txbxContent></w:pict></w:r></w:p>",
]


def math(tag, **parts):
    inner = "".join(f"<m:{k}><m:r><m:t>{v}</m:t></m:r></m:{k}>" for k, v in parts.items())
    return f"<m:oMath><m:{tag}>{inner}</m:{tag}></m:oMath>"


@st.composite
def amounts(draw):
    """The XML of a number with its unit, and what a reader sees."""
    whole, small = str(draw(st.integers(1, 10**7))), str(draw(st.integers(2, 99)))
    power = draw(st.sampled_from(["", "-"])) + small
    plain = draw(st.sampled_from([whole, f"{int(whole):,}", f"{whole}.{small}", f"−{whole}"]))
    unseen = st.sampled_from(["", *UNSEEN]).map(lambda form: form.format(small))
    split = "".join(draw(unseen) + draw(st.sampled_from(SEEN)).format(sign) for sign in plain)
    raised = "".join(run(sign, '<w:vertAlign w:val="superscript"/>') for sign in power)
    lowered = run(small, '<w:vertAlign w:val="subscript"/>')
    numbers = [
        (split, plain),
        (run(whole) + raised, whole + power.translate(RAISED)),
        (run(whole) + lowered, whole + small.translate(LOWERED)),
        (math("sSup", e=whole, sup=power), whole + power.translate(RAISED)),
        (math("f", num=whole, den=small), f"{whole}/{small}"),
    ]
    number, unit = draw(st.sampled_from(numbers)), draw(st.sampled_from(UNITS))
    return number[0] + draw(unseen) + run(" ") + unit[0], f"{number[1]} {unit[1]}"


@seeded(100)
@given(st.lists(st.tuples(st.sampled_from(FRAMES), amounts()), min_size=1, max_size=6))
def test_numbers_and_units_arrive_as_they_are_shown(parts):
    body = "".join(frame.format(run("It is ") + xml + run(" now.")) for frame, (xml, _) in parts)
    passages = cut(parse(word_file(body, STYLES), "", "file:///a.docx"), len, 500, 0)
    found = one_line(" ".join(passage.text for passage in passages)).replace("Kind ", "")
    assert found == " ".join(f"It is {shown} now." for _, (_, shown) in parts)
