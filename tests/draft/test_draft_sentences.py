import pytest

from tools.drafts.sentences import draft_sentences

A, B, C = (f"https://{name}.example/page" for name in "abc")
FACT, NEXT = "The tower is 330 m tall.", "It opened in 1889."
BARE = FACT[:-1]
LIST = f"\n\n[1] One {A}\n[2] Two {B}\n[3] Three {C}\n"


def parsed(markdown):
    return [(s.text, [c.problem or c.url for c in s.cited]) for s in draft_sentences(markdown)]


@pytest.mark.parametrize("shape", ["{0} {1}.", "{0}. {1}", "{0}.{1}"])
@pytest.mark.parametrize(
    ("mark", "urls"),
    [
        (f"([Title]({A}))", [A]),
        (f"([Title]({A}); [Other]({B}))", [A, B]),
        (f"[[1]]({C})", [C]),
        (f"[source]({A})", [A]),
        (f"<{A}>", [A]),
        (f"({A})", [A]),
        (A, [A]),
        (f"[Source: {A}]", [A]),
        (f"(Source: {A}, {B})", [A, B]),
        (f"(Source: The Paper, {A})", [A]),
        (f"(see [Title]({A}))", [A]),
        (f"({A}_(tower))", [f"{A}_(tower)"]),
        (f"([Title]({A}_(tower)))", [f"{A}_(tower)"]),
        (f"[Source: {A}?tag[]=1]", [f"{A}?tag[]=1"]),
        ("[1]", [A]),
        ("[1, 3]", [A, C]),
        ("[1-3]", [A, B, C]),
        ("[1][2]", [A, B]),
        ("[1], [2]", [A, B]),
        ("<sup>[2]</sup>", [B]),
        ("[[2]](#ref-2)", [B]),
        ("[^2]", [B]),
        ("[9]", ["[9] has no entry in the reference list."]),
    ],
)
def test_marks_before_and_after_the_full_stop(shape, mark, urls):
    assert parsed(f"{shape.format(BARE, mark)} {NEXT}{LIST}") == [(FACT, urls), (NEXT, [])]


@pytest.mark.parametrize("title", ["", "## References\n", "**Sources**\n\n", "Sources:\n"])
@pytest.mark.parametrize(
    "entries",
    [
        f"[1] One {A}\n[2] Two {B}",
        f"[1] One\n{A}\n[2] Two\n{B}",
        f"[1] One\n\n{A}\n\n[2] Two\n\nURL: {B}",
        f"1. [One]({A})\n2. [Two]({B})",
        f"1. One: {A}\n1. Two: {B}",
        f"1. One\n   {A}\n2. Two\n   {B}",
        f'[1]: {A}\n[2]: {B} "Two"',
        f"- [1] One. <{A}>\n- [2] Two. <{B}> (abstract only)",
        f"[^1]: One, {A}.\n[^2]: [Two]({B})",
    ],
)
def test_reference_lists(title, entries):
    assert parsed(f"{BARE} [1][2]. {NEXT} [2]\n\n{title}{entries}") == [(FACT, [A, B]), (NEXT, [B])]


@pytest.mark.parametrize(
    "draft",
    [
        f"The [tower]({A}) is **330 m** tall.",
        f"[The tower is 330 m tall.]({A})",
        f"The [tower][t] is 330 m tall.\n\n[t]: {A}",
        f"The [tower][1] is 330 m tall.\n\n[1]: {A}",
        f'The <a href="{A}">tower</a> is 330 m tall.',
        f"{FACT}[^Note]\n\n[^note]: A book.\n\n    {A}",
        f"{FACT} [A Title]({A})",
        f"{BARE} [a.example]({A}).",
        f"{FACT} Source: {A}",
        f"# Head\n\n- {FACT} [1]{LIST}".replace(" ", "\xa0"),
        f"> {FACT}\n\nSource: [Title]({A})",
        f"> - The tower is\n>   330 m tall\n>   [1].{LIST}",
        f"- **Height:** “{FACT}” [1]{LIST}",
        f"{BARE} \\[1\\].\n\n\\[1\\] One {A}",
        f"---\ntitle: T\n---\n# Head [2]\n\n```\nx [2].\n```\n\n![Photo]({B})\n\n{FACT} [1]{LIST}",
        f"| Claim | Source |\n|-|-|\n| {FACT} | [Title]({A}) |",
        f"{FACT} [1]\n\n## Sources\n\n| n | Page |\n|-|-|\n| 1 | {A} |",
    ],
)
def test_one_sentence_with_one_source(draft):
    assert parsed(draft) == [(FACT, [A])]


def test_a_link_that_opens_a_sentence_belongs_to_it():
    assert parsed(f"{FACT} [Eiffel]({A}) built it.") == [(FACT, []), ("Eiffel built it.", [A])]


def test_code_and_indexes_are_not_citations():
    draft = f"Use `a[1]` or `{B}` where x[7] is in [0, 1] [1].{LIST}"
    assert parsed(draft) == [(f"Use a[1] or {B} where x[7] is in [0, 1].", [A])]


def test_a_numbered_list_of_statements_is_not_a_reference_list():
    assert parsed(f"1. {FACT} <{A}>\n2. {NEXT} <{B}>") == [(FACT, [A]), (NEXT, [B])]


def test_short_cells_are_read_with_their_row_and_column():
    table = "| Name | Height | Opened | Source |\n|-|-|-|-|\n| Tower | 330 m | 1889 [2] | [1] |"
    assert parsed(table + LIST) == [("Tower, Height: 330 m", [A]), ("Tower, Opened: 1889", [B])]


def test_each_chapter_may_have_its_own_list():
    draft = f"{FACT} [1]\n\n### Sources\n1. {A}\n\n## Two\n\n{NEXT} [1]\n\n### Sources\n1. {B}"
    assert parsed(draft) == [(FACT, [A]), (NEXT, [B])]


def test_entries_without_a_web_address():
    draft = f"{FACT} [1] {NEXT} [2]\n\n[1] A Book, 1990.\n[2] A Paper. doi:10.1000/x1."
    assert parsed(draft) == [
        (FACT, ["The entry for [1] has no address."]),
        (NEXT, ["https://doi.org/10.1000/x1"]),
    ]


def test_a_report_of_our_own():
    report = f"""# Towers

“{BARE}” [1] “git reads argv\\[2\\].” [2] So it is old. *(inference from [1][2])* \
It is red. *(not confirmed)*

- **Age:** {NEXT} [2] *Confidence: low (one source).*

| On | One source | Another |
| --- | --- | --- |
| Height | “{FACT}” [1] (2020) | “It is 300 m.” [2] (undated) |

## Limitations and open questions

- Not used (<{C}>): The site answered 404.

## References

- [1] One. <{A}>
- [2] Two. <{B}>

---

Sentences: 5 supported, 1 inferred, 1 unconfirmed, 0 removed.
"""
    assert parsed(report) == [
        (BARE, [A]),
        ("git reads argv[2].", [B]),
        ("So it is old.", [A, B]),
        ("It is red.", []),
        (NEXT, [B]),
        (FACT, [A]),
        ("It is 300 m.", [B]),
    ]


@pytest.mark.parametrize("gap", ["\n\n", "\n", "\n- "])
@pytest.mark.parametrize(
    ("draft", "text", "urls"),
    [
        (f"{BARE} (Smith, 2020).", FACT, [A]),
        (f"{BARE} (see van Öst et al. 2019a, p. 4; Wu & Li, 2021).", FACT, [B, C]),
        ("In Paris, Wu and Li (2021) measured it.", None, [C]),
        ("The tower (Paris, 1889) is tall.", None, []),
    ],
)
def test_author_and_year_lead_to_the_bibliography(gap, draft, text, urls):
    works = [
        f"Smith, J. (2020). Towers of 1889.\n  {A}",
        f"van Öst, K., Lee, M., & Roy, P. (2019a). Iron. {B}",
        f"Wu, X., and Li, Y. 2021. Heights. {C}",
    ]
    assert parsed(f"{draft}\n\n## References\n{gap}{gap.join(works)}") == [(text or draft, urls)]
