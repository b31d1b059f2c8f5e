"""Whatever the topic, the evidence and the conversation, a prompt and its reply fit the window."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.properties.seeded import seeded
from tools.conversation.history import History
from tools.models.messages import Message, ToolCall, prompt_size
from tools.research import prompts
from utils.context import clip, estimate_tokens

PHRASES = {
    "en": ["The lamp burned oil. ", "In 1844, 35 m", "\n", "GIN vs. GiST\t", "  ", "x" * 30],
    "zh": ["灯塔建于1844年。", "远处的船只也能看见它的光", "\n", "（GIN）", "，", "😀"],
}
WINDOWS = pytest.mark.parametrize("window", [2048, 4096, 16384])
LANGUAGES = pytest.mark.parametrize("language", PHRASES)


def texts(language, most_repeats):
    phrase = st.lists(st.sampled_from(PHRASES[language]), max_size=2).map("".join)
    repeats = st.sampled_from([1, most_repeats // 10, most_repeats])
    return st.builds(lambda text, n: PHRASES[language][0] + text * n, phrase, repeats)


@WINDOWS
@LANGUAGES
@seeded(8)
@given(data=st.data())
def test_any_research_prompt_fits_and_keeps_its_orders_question_and_evidence(
    window, language, data
):
    orders = data.draw(st.sampled_from([prompts.REVIEW, prompts.SECTION, prompts.JUDGE]))
    opening, closing = (data.draw(texts(language, 300)) for _ in range(2))
    entries = data.draw(st.lists(texts(language, 300).map("[1] {}".format), max_size=12))
    room = window - data.draw(st.sampled_from([80, window // 3]))
    system, task = prompts.fitted(room, orders, opening, entries, f"Now: {closing}", "local")
    assert prompt_size([system, task]) <= room
    assert (system.content, task.origin) == (orders, "local")
    start = PHRASES[language][0].strip()
    assert task.content.startswith(start)
    assert f"Now: {start}" in task.content
    assert (f"[1] {start}" in task.content) == bool(entries)


@WINDOWS
@LANGUAGES
@seeded(5)
@given(data=st.data())
def test_a_long_chat_fits_at_every_turn_and_forgets_from_its_start(window, language, data):
    history, budget, asked = History(), window // 2, []
    exchanges = st.tuples(texts(language, 8), texts(language, 300), texts(language, 60))
    for number, (question, result, answer) in enumerate(data.draw(st.lists(exchanges))):
        asked.append(f"{number} {question}")
        call = Message("assistant", "", answer, (ToolCall("search_and_fetch", {"query": "灯"}),))
        turn = [Message("user", asked[-1]), call, Message("tool", result)]
        sent = history.fitted(turn, budget)
        assert sum(message.tokens for message in sent) <= budget
        assert [m.content for m in sent if m.role == "user"] == asked[history.dropped :]
        assert sent[-1].content.startswith(PHRASES[language][0].strip())
        history.add([*turn, Message("assistant", answer)])


@seeded(100)
@given(st.text(), st.text(), st.integers(0, 40))
def test_any_text_is_clipped_to_fit_and_joining_lines_costs_only_the_line_end(one, other, budget):
    assert estimate_tokens(clip(one + other, budget)) <= budget
    assert estimate_tokens(f"{one}\n{other}") == estimate_tokens(one) + 1 + estimate_tokens(other)
