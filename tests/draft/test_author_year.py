import pytest

from tools.drafts.sentences import draft_sentences
from tools.drafts.statements import stated
from tools.evidence.works import work_in

FACT = "The tower is tall"
LIST = """

References

Smith, J. (2020). Towers. https://a.example/smith

Smith, J., Lee, K., & Roy, P. (2020). Spires. https://a.example/team

Müller, A. and Öst, B. (2019a) 'Iron', Metals, 3(1). Available at: https://a.example/iron

Müller, A. and Öst, B. (2019b) 'Steel', Metals, 3(2). Available at: https://a.example/steel

O'Neil, Mary. 2018. “Rivets.” Metals 2 (1): 1–9. https://a.example/rivets

———. 2021. Bolts. Chicago: Press. https://a.example/bolts

World Health Organization. (n.d.). Falls. https://a.example/falls
"""


def cited(text):
    (sentence,) = draft_sentences(text + LIST)
    return sentence.text, [c.problem or c.url.rpartition("/")[2] for c in sentence.cited]


@pytest.mark.parametrize(
    ("citation", "works"),
    [
        ("(Smith, 2020)", ["smith"]),
        ("(Smith 2020: 45)", ["smith"]),
        ("(Smith et al 2020, pp. 3–4)", ["team"]),
        ("(Smith, Lee, & Roy, 2020)", ["team"]),
        ("(Mu\u0308ller & O\u0308st, 2019a)", ["iron"]),
        ("[Smith, 2020]", ["smith"]),
        (
            "(e.g., Muller & Ost, 2019a, b; see also O’Neil 2018, 2021)",
            ["iron", "steel", "rivets", "bolts"],
        ),
        ("(Smith 2020, O'Neil 2018)", ["smith", "rivets"]),
        ("(WHO, n.d.)", ["falls"]),
        ("(World Health Organization [WHO], n.d.)", ["falls"]),
        (
            "(Müller & Öst, 2019)",
            ["Müller & Öst (2019) is ambiguous: it could be “Iron” or “Steel”."],
        ),
        ("(Jones, 2017)", ["Jones (2017) has no entry in the reference list."]),
        (
            "(O'Neil, 2017)",
            [
                "O'Neil (2017) has no entry in the reference list. "
                "That has this author for 2018, 2021."
            ],
        ),
    ],
)
def test_citations_in_brackets(citation, works):
    assert cited(f"{FACT} {citation}.") == (f"{FACT}.", works)


@pytest.mark.parametrize(
    ("text", "works"),
    [
        ("Recently Smith and colleagues (2020) measured it.", ["team"]),
        ("It follows O'Neil's (2018, p. 3) rule.", ["rivets"]),
        ("The World Health Organization (n.d.) warns of it.", ["falls"]),
        (
            "Jones and Smith (2020) measured it.",
            ["Jones and Smith (2020) has no entry in the reference list."],
        ),
        ("The Paris Agreement (2015) changed it.", []),
        ("It opened late (March 2020).", []),
    ],
)
def test_citations_in_the_sentence(text, works):
    assert cited(text) == (text, works)


def test_what_else_the_brackets_hold_is_checked():
    assert cited(f"{FACT} (OR 2.1; Smith, 2020).") == (f"{FACT} (OR 2.1).", ["smith"])


def test_they_also_found_rests_on_the_same_work():
    _, second, third = draft_sentences(
        f"{FACT} (Smith, 2020). They also found that it leans. Bells ring at noon there.{LIST}"
    )
    assert ([c.url for c in second.cited], third.cited) == (["https://a.example/smith"], ())


def test_each_clause_has_its_own_citation():
    (both,) = draft_sentences(f"{FACT} (Smith, 2020), and rivets rust (O'Neil 2018).{LIST}")
    assert [(text, c.url[18:]) for text, (c,) in both.clauses] == [
        (FACT, "smith"),
        ("rivets rust.", "rivets"),
    ]


@pytest.mark.parametrize(
    "entry",
    [
        "Smith, J. A., & Lee, K. (2020). Iron vs. steel in towers. Metals, 3(1), 1–9.",
        "Smith, J. (2020, March 3). Iron vs. steel in towers. The Post.",
        "Smith, J.A. and Lee, K. (2020) ‘Iron vs. steel in towers’, Metals, 3(1), pp. 1–9.",
        "Smith, J., 2020. Iron vs. steel in towers. Metals, 3(1), pp.1-9.",
        "Smith, Jo, and Kim Lee. 2020. “Iron vs. steel in towers.” Metals 3 (1): 1–9.",
        'Jo Smith and Kim Lee, "Iron vs. steel in towers," Metals 3 (2020): 4.',
        "Smith JA, Lee K. Iron vs. steel in towers. Metals. 2020 Mar;3(1):1-9.",
        "J. Smith and K. Lee. Iron vs. steel in towers. Metals, 3(1):1–9, 2020.",
        "Smith, J. & Lee, K. Iron vs. steel in towers. Metals 3, 1–9 (2020).",
    ],
)
def test_an_entry_in_any_style(entry):
    work = work_in(entry)
    assert (work.is_by("Smith"), work.year, work.title) == (
        True,
        "2020",
        "Iron vs. steel in towers",
    )


@pytest.mark.parametrize(
    ("sentence", "statement"),
    [
        ("Smith et al. (2019) also found that it leans.", "It leans."),
        ("In a trial, Wu and Li (2021) reported that it leans.", "In a trial, it leans."),
        ("According to a Forbes piece, it leans.", "It leans."),
        ("According to a Reuters piece, it leans.", "According to a Reuters piece, it leans."),
        ("According to Smith (2019), it leans.", "It leans."),
        ("Smith (2019) proved that it leans.", "The authors proved that it leans."),
    ],
)
def test_who_said_it_is_not_part_of_the_statement(sentence, statement):
    assert stated(sentence, "Towers (forbes com, 2020)") == statement
