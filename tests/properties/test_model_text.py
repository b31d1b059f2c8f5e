"""Whatever a model writes is read without a crash, and no word of it goes without a record."""

import re
from itertools import count, cycle

from hypothesis import example, given
from hypothesis import strategies as st

from tests.properties.seeded import seeded
from tools.records import report as tree
from tools.records.claim import Claim
from tools.records.markdown import Markdown
from tools.research.bank import Bank
from tools.research.write.checked import Assembly
from tools.research.write.prose import Prose

# Each § becomes a word that stands nowhere else.
PIECES = (
    *("§", " § § ", "The § §. ", "§: ", "**§**", "**§:** ", "`§`", "§。", " 57% §", "Sources:"),
    *("\n", "\n\n", "\n- ", "\n1. ", "\n   - ", "\n## ", "\n> ", "\n---\n", "> " * 25, "    "),
    *("\n```\n", "\n```§ §\n", "\n| § | § |\n|---|---|\n", "| § | § | § |\n", "|", "**", "\\"),
    *(" [1]", "[2, 3]", "[own]", "[9-1]", "\n[1] ", "\n[1]: ", "[", "]", "<§>", "&amp;"),
    *('[§](http://a.test/§ "§")', "![§](§)", " (§ http://a.test/§)", "<http://a.test/§>"),
)


def with_words(text):
    numbers = count()
    return re.sub(
        "§", lambda _: "zq{}{}x".format(*(chr(97 + n) for n in divmod(next(numbers), 26))), text
    )


texts = st.lists(st.sampled_from(PIECES), max_size=14).map("".join).map(with_words)


@seeded(100)
@given(st.text(), st.booleans())
def test_any_text_is_read(text, cut_short):
    prose = Prose([], "Lamps")
    spans = tree.spans_in(prose.blocks(text, "Lamps", cut_short))
    places = [span.claim for span in spans if isinstance(span, tree.Sentence)]
    assert places == list(range(len(prose.sentences)))


@seeded(400)
@given(texts, st.booleans(), st.booleans(), st.lists(st.booleans(), min_size=1, max_size=3))
@example("```\nzqaax\n```", False, False, [True])
@example("```\nzqaax\n```", False, True, [True])
def test_no_word_vanishes_without_a_record(absent_small_models, text, cut_short, as_line, holds):
    prose = Prose([], "Lamps")
    written = (
        [tree.Paragraph(line=prose.line(text))] if as_line else prose.blocks(text, "", cut_short)
    )
    verdicts = [
        Claim(text=sentence.text, verdict="unconfirmed") if held else None
        for sentence, held in zip(prose.sentences, cycle(holds))
    ]
    assembly = Assembly(verdicts, [], Bank(absent_small_models))
    blocks = assembly.blocks(written)
    failed = [s for s, claim in zip(prose.sentences, verdicts, strict=True) if not claim]
    record = [each.text for each in (*prose.removed, *assembly.removed, *failed)]
    known = " ".join([Markdown(assembly.claims).blocks(blocks), *record])
    assert [word for word in re.findall("zq..x", text) if word not in known] == []
    shown = [span.claim for span in tree.spans_in(blocks) if isinstance(span, tree.Sentence)]
    assert shown == list(range(len(assembly.claims)))
