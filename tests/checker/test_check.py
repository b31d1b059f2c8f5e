import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tools.evidence.checker.check import Checker
from tools.records.source import Passage

HERON = Passage(
    "https://heron.example/limits",
    "Heron manual",
    "The max_clients setting limits how many clients may connect at once. The default is 100. "
    "Idle clients are dropped after 30 seconds. Heron does not encrypt its backups. "
    "If the disk is full, the server deletes old snapshots.",
    ("Connections",),
)
PLOVER = Passage(
    "https://plover.example/about",
    "Plover",
    "Plover is a message queue that Ada Marsh wrote in 2014. "
    "Plover is faster than Heron on small messages. "
    "Striping spreads data across multiple disks. "
    "It is a myth that queues lose messages under load.",
)
JOURNAL = Passage("https://heron.example/journal", "Heron manual", "Journal files record changes.")
EVIDENCE = [HERON, PLOVER, JOURNAL]


@pytest.fixture
def checker(models):
    return Checker(models)


@pytest.mark.parametrize(
    "sentence",
    [
        "Heron drops idle clients after thirty seconds.",
        "Ada Marsh created the Plover message queue in 2014.",
        "Backups are not encrypted by Heron.",
        "The max_clients setting defaults to 100.",
    ],
)
def test_a_paraphrase_is_supported_by_a_verbatim_quote(checker, sentence):
    check = checker.check(sentence, EVIDENCE)
    assert check.verdict == "supported"
    assert check.supports and all(s.quote in s.passage.text for s in check.supports)


def test_clauses_from_two_sources_get_a_quote_each(checker):
    sentence = "Heron does not encrypt backups, while Plover is a message queue."
    check = checker.check(sentence, EVIDENCE)
    assert check.verdict == "supported"
    assert [support.passage for support in check.supports] == [HERON, PLOVER]


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [
        ("Idle clients are dropped after 60 seconds.", "says 30 seconds, not 60 seconds"),
        ("Idle clients are dropped after 30 minutes.", "says 30 seconds, not 30 minutes"),
        ("Heron encrypts its backups.", "the opposite"),
        ("Heron is faster than Plover on small messages.", "the source says"),
        ("Plover is slower than Heron on small messages.", "the source says"),
    ],
)
def test_a_plain_conflict_is_contradicted(checker, sentence, reason):
    check = checker.check(sentence, EVIDENCE)
    assert check.verdict == "contradicted"
    assert reason in check.reason


@pytest.mark.parametrize(
    "sentence",
    [
        "Journal files spread data across multiple disks.",
        "The server deletes old snapshots.",
        "Queues lose messages under load.",
        "Idle clients are dropped after 100 seconds.",
        "Plover does not encrypt its backups.",
        "The min_clients setting limits how many clients may connect at once.",
    ],
)
def test_the_evidences_own_words_do_not_make_a_sentence_true(checker, sentence):
    assert checker.check(sentence, EVIDENCE).verdict not in ("supported", "inference")


def test_a_predicate_does_not_pass_to_a_sibling_of_its_subject(checker):
    text = "A full sweep frees more space. A quick sweep can run in parallel with client requests."
    evidence = [Passage("https://a.example", "Manual", text)]
    predicate = "sweep can run in parallel with client requests."
    assert checker.check(f"A quick {predicate}", evidence).verdict == "supported"
    assert checker.check(f"A full {predicate}", evidence).verdict != "supported"


@pytest.mark.parametrize(
    ("source", "sentence", "holds"),
    [
        (
            "A local rule overrides a global one.",
            "A global rule is overridden by a local one.",
            True,
        ),
        (
            "A local rule overrides global defaults.",
            "A local rule is overridden by global defaults.",
            False,
        ),
        ("The pump is driven by the turbine.", "The turbine drives the pump.", True),
        ("The pump is driven by the turbine.", "The pump drives the turbine.", False),
        ("The pump is cooled by the river.", "The river is cooled by the pump.", False),
    ],
)
def test_the_passive_does_not_change_who_does_what(checker, source, sentence, holds):
    check = checker.check(sentence, [Passage("https://a.example", "Manual", source)])
    assert (check.verdict == "supported") == holds


def test_a_source_that_adds_nothing_is_not_quoted(checker):
    other = Passage("https://b.example", "Queues", "Plover is a popular queue for messages.")
    check = checker.check("Plover is a message queue, written by Ada Marsh.", [*EVIDENCE, other])
    assert [support.passage for support in check.supports] == [PLOVER]


def test_an_invented_number_is_shown_beside_the_nearest_place(checker):
    check = checker.check("Heron drops idle clients within 45 ticks.", EVIDENCE)
    assert (check.verdict, check.reason) == ("baseless", "no source mentions 45")
    assert "30 seconds" in check.supports[0].quote


def test_a_pronoun_stands_for_the_subject_before_it(checker):
    sentence = "It drops idle clients after 30 seconds."
    assert checker.check(sentence, EVIDENCE, "Heron is a server.").verdict == "supported"
    assert checker.check(sentence, EVIDENCE, "Plover is a queue.").verdict == "unconfirmed"


def test_a_conclusion_is_inference_unless_it_brings_a_new_name(checker):
    conclusion = "Overall, Plover is the better choice for small messages"
    assert checker.check(f"{conclusion} that matter.", EVIDENCE).verdict in (
        "inference",
        "supported",
    )
    check = checker.check("Overall, Heron is better suited to teams with few clients.", EVIDENCE)
    assert check.verdict == "inference" and check.supports
    assert checker.check(f"{conclusion} on Windows.", EVIDENCE).verdict == "baseless"


def test_a_name_from_the_question_is_not_invented(checker):
    sentence = "On Windows, journal files record changes."
    assert checker.check(sentence, EVIDENCE, topic="Heron on Windows").verdict == "unconfirmed"


@pytest.mark.parametrize("sentence", ["Bananas ripen quickly in warm kitchens.", "", "..."])
def test_a_sentence_far_from_the_evidence_is_baseless(checker, sentence):
    check = checker.check(sentence, EVIDENCE)
    assert (check.verdict, check.supports) == ("baseless", ())


def test_no_evidence(checker):
    assert checker.check("The default is 100.", []).verdict == "baseless"


GERMAN = "Die Fähre befördert täglich 1.250 Fahrgäste. Im Winter fährt sie nicht."
CHINESE = "服务器默认允许100个连接。备份不会加密。"
ENGLISH = "The ferry carries 30,000 passengers a year. It does not run in winter."


@pytest.mark.parametrize(
    ("source", "sentence", "holds"),
    [
        (GERMAN, "Jeden Tag nutzen 1.250 Menschen die Fähre.", True),
        (GERMAN, "Die Fähre befördert täglich 1.520 Fahrgäste.", False),
        (GERMAN, "Die Fähre befördert im Winter täglich Fahrgäste.", False),
        (CHINESE, "默认允许100个连接。", True),
        (CHINESE, "服务器默认允许200个连接。", False),
        (CHINESE, "备份会加密。", False),
        (ENGLISH, "El ferri transporta a 30.000 pasajeros al año.", True),
        (ENGLISH, "渡轮每年运送3万名乘客。", True),
        (ENGLISH, "渡轮每年运送4万名乘客。", False),
        (ENGLISH, "El ferri funciona también en invierno.", False),
    ],
)
def test_other_languages_are_checked_by_their_sense(checker, source, sentence, holds):
    check = checker.check(sentence, [Passage("https://a.example", "", source)])
    assert (check.verdict == "supported") == holds
    assert checker.limits(sentence) is None


def test_a_translation_must_follow_from_its_original(checker):
    original = "The ferry does not run in winter."
    assert checker.is_translation(original, "Die Fähre fährt im Winter nicht.")
    assert not checker.is_translation(original, "Die Fähre fährt im Winter.")


@pytest.mark.parametrize(
    "sentence",
    [
        "It sank in a storm.",
        "The Wren was built in Orlen. It sank in a storm.",
        "So it is.",
        "it sank in a storm [2]",
    ],
)
def test_the_sources_own_sentences_are_never_refused(no_models, sentence):
    text = "The Wren was built in Orlen. It sank in a storm. So it is."
    check = Checker(no_models).check(
        sentence, [Passage("https://a.example", "", text)], "Ada left."
    )
    assert (check.verdict, check.score) == ("supported", 1.0)


@pytest.mark.parametrize(
    ("given", "claimed"),
    [("50 µg", "50 mg"), ("250 µm", "250 m"), ("101₂", "1012"), ("5 µl", "5 ml"), ("5 mW", "5 MW")],
)
def test_a_unit_or_a_base_is_part_of_its_number(checker, given, claimed):
    evidence = [Passage("https://a.example", "", f"The sample measured {given} in all.")]
    assert checker.check(f"The sample measured {claimed} in all.", evidence).is_final


def test_a_power_backs_the_same_power_in_other_words(checker):
    text = "Each cable of the bridge was tested for 10\u20006 load cycles before it was hung."
    evidence = [Passage("https://a.example", "", text)]
    check = checker.check("The cables of the bridge were tested for 10⁶ load cycles.", evidence)
    assert check.verdict == "supported"


def test_a_claim_that_reverses_its_source_in_other_words_is_contradicted(checker):
    evidence = [Passage("https://a.example", "", "The new drug shortened migraine attacks.")]
    check = checker.check("The new drug prolonged migraine attacks.", evidence)
    assert (check.verdict, check.reason) == ("contradicted", "the source says the opposite")


@pytest.mark.parametrize(
    ("sentence", "verdict"),
    [
        ("That is 25% more.", "inference"),
        ("That is a rise of 20 herons.", "inference"),
        ("The count thus took 6 years to get there.", "inference"),
        ("That is 35% more.", "baseless"),
        ("These figures are mostly self-reported, so they are weak evidence.", "inference"),
        ("These figures are weak beside those of Gallup.", "baseless"),
    ],
)
def test_the_writers_reasoning_may_compute_and_judge_but_not_invent(no_models, sentence, verdict):
    before = "The colony grew from 80 herons in 2018 to 100 herons in 2024."
    evidence, checker = [Passage("https://a.example", "", before)], Checker(no_models)
    check = checker.check(sentence, evidence, before)
    assert checker.as_reasoning(sentence, check, evidence, before, "").verdict == verdict


def test_without_models_close_wording_is_still_confirmed(no_models):
    checker = Checker(no_models)
    assert (
        checker.check("After 30 seconds, idle clients are dropped.", EVIDENCE).verdict
        == "supported"
    )
    assert "could not be loaded" in checker.limits("The default is 100.")


PIECES = [
    "not",
    "than",
    "If",
    "1",
    "2.5",
    "1.2.3",
    "9" * 400,
    "about",
    "US",
    ",",
    ";",
    ".",
    "so",
    "(",
    "三",
    "\n",
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=14).map(" ".join)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(sentence=TEXTS, text=TEXTS)
def test_any_text_gets_a_verdict_with_verbatim_quotes(no_models, sentence, text):
    check = Checker(no_models).check(sentence, [Passage("https://a.example", "", text)], sentence)
    assert 0 <= check.score <= 1
    assert all(support.quote in text for support in check.supports)


@pytest.mark.parametrize(
    "sentence",
    ["Ada Marsh announced the Wren relay in March 2016.", "UDP mode resends lost packets."],
)
def test_a_neighbours_figure_or_name_does_not_pass(checker, sentence):
    text = (
        "Ada Marsh announced the Wren relay in March 2014. A second relay followed in March 2016.\n"
        "TCP mode resends lost packets.\nUDP mode is the default.\nUDP needs one port.\n"
        "Firewalls often block UDP."
    )
    assert (
        checker.check(sentence, [Passage("https://w.example", "Wren", text)]).verdict != "supported"
    )


def test_a_condition_that_the_source_does_not_set_is_not_supported(checker):
    restricted = "Striping spreads data across multiple disks, as long as data is striped."
    assert checker.check(restricted, EVIDENCE).verdict != "supported"


def test_both_does_not_make_a_new_fact_a_conclusion(no_models):
    check = Checker(no_models).check("Both Heron and Plover compress backups.", EVIDENCE)
    assert check.verdict == "unconfirmed"


def test_a_source_that_only_lends_a_word_is_not_cited(checker):
    cited = Passage("https://a.example", "Final", "Ann Lee, a singer of Team Marsh, won the final.")
    other = Passage("https://b.example", "Chess", "Tom Reed competed at chess for many years.")
    check = checker.check("Ann Lee competed for Team Marsh.", [cited, other], cited=[cited])
    assert (check.verdict, [support.passage for support in check.supports]) == (
        "supported",
        [cited],
    )


@pytest.mark.parametrize(
    ("sentence", "holds"),
    [
        ("The scan had a sensitivity of 100% for liver tumours and 94% for nodal tumours.", True),
        ("The scan had a sensitivity of 94% for liver tumours and 100% for nodal tumours.", False),
        ("The scan found liver tumours with a sensitivity of 94%.", False),
    ],
    ids=["joined", "swapped", "borrowed"],
)
def test_a_figure_may_come_from_the_next_sentence_with_its_own_words(models, sentence, holds):
    text = (
        "The scan found liver tumours with a sensitivity of 100%, against 75% for surgery. "
        "Nodal tumours were found with a sensitivity of 94%, against 6% for surgery."
    )
    check = Checker(models).check(sentence, [Passage("https://a.test/", "A study", text)])
    assert (check.verdict == "supported") == holds
