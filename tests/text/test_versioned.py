from pathlib import Path

import pytest

from tools.conversation.saved import Conversation
from utils.errors import StoreError
from utils.versioned import parse_versioned


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b'{\n"format_version": 1,}', "line 2, column"),
        (b'{"format_version": 1, "turns": 3}', "turns: Input should be a valid list"),
        (b"[]", "no format_version"),
        (b'{"format_version": 2}', "newer Footnote"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_with_the_cause(raw, cause):
    with pytest.raises(StoreError, match=cause):
        parse_versioned(raw, Conversation, 1, Path("chat.json"))
