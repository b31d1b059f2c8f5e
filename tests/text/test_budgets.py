from hypothesis import given, seed, settings
from hypothesis import strategies as st

from tools.conversation.history import History
from tools.models.messages import Message, ToolCall
from utils.context import clip, estimate_tokens, fitting
from utils.errors import PromptTooLong

texts = st.builds(str.__mul__, st.text("abc AZ9.,\n é中😀", max_size=12), st.integers(1, 30))


def size(messages):
    return sum(message.tokens for message in messages)


def turn(question, results, thinking):
    call = Message("assistant", "", thinking, (ToolCall("search_and_fetch", {"query": "x"}),))
    return [Message("user", question), *(m for r in results for m in (call, Message("tool", r)))]


turns = st.builds(turn, texts, st.lists(texts, max_size=2), texts)


@seed(1)
@settings(deadline=None, database=None)
@given(texts, st.integers(-5, 200))
def test_a_clipped_text_fits_and_shows_the_cut(text, budget):
    clipped = clip(text, budget)
    assert estimate_tokens(clipped) <= max(budget, 0)
    if estimate_tokens(text) <= budget:
        assert clipped == text
    elif clipped:
        assert clipped.endswith(" [cut]") and text.startswith(clipped.removesuffix(" [cut]"))


@seed(1)
@settings(deadline=None, database=None, max_examples=50)
@given(st.lists(texts, max_size=6), st.integers(0, 400))
def test_what_fits_still_fits_when_joined(items, budget):
    kept, rest = fitting(items, budget), iter(items)
    assert estimate_tokens("\n\n".join(kept)) <= budget
    assert all(item in rest for item in kept)


@seed(1)
@settings(deadline=None, database=None, max_examples=60)
@given(st.lists(turns, max_size=4), turns, st.integers(0, 1500))
def test_a_prompt_fits_with_the_question_whole_or_is_refused(earlier, current, budget):
    history = History()
    for each in earlier:
        history.add(each)
    try:
        messages = history.fitted(current, budget)
    except PromptTooLong:
        question, *rest = current
        assert size(turn(question.content, [""] * (len(rest) // 2), "")) > budget
        return
    assert size(messages) <= budget
    assert messages[0].role == "user"
    assert messages[-len(current)] == current[0]
    assert sum(len(m.tool_calls) for m in messages) == sum(m.role == "tool" for m in messages)
