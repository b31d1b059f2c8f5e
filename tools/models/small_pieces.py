"""Count word pieces as the embedder does, without loading it."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from tools.models.small_loading import hub_name, local_file, on_disk
from utils.words import CJK

_USUAL_LENGTH = 256
_MARKERS = 2  # The pieces that open and close every input.
_PIECE = re.compile(rf"[{CJK}]|[^\W_{CJK}]{{1,6}}|\S")


@cache
def piece_counter(model: str) -> tuple[Callable[[str], int], int]:
    """A counter and the number of pieces that the model reads; estimates if it is unavailable."""
    from tokenizers import Tokenizer

    try:
        tokenizer = Tokenizer.from_file(str(_file(model, "tokenizer.json")))
    except Exception:  # The hub client raises many kinds, and tokenizers a bare Exception.
        return estimate_pieces, _USUAL_LENGTH - _MARKERS
    tokenizer.no_truncation()
    tokenizer.no_padding()

    def count(text: str) -> int:
        return len(tokenizer.encode(encodable(text), add_special_tokens=False))

    return count, _length_read(model) - _MARKERS


def estimate_pieces(text: str) -> int:
    """About as many pieces as a BERT vocabulary gives, erring on the high side."""
    return len(_PIECE.findall(text))


def encodable(text: str) -> str:
    """The text without lone surrogates, which tokenizers refuse."""
    return text.encode(errors="replace").decode()


def _length_read(model: str) -> int:
    for file, key in (
        ("sentence_bert_config.json", "max_seq_length"),
        ("tokenizer_config.json", "model_max_length"),
    ):
        with suppress(Exception):  # Models differ in which of the two they have.
            length = int(json.loads(_file(model, file).read_bytes())[key])
            if length < 1_000_000:  # A huge number stands for "not set".
                return length
    return _USUAL_LENGTH


def _file(model: str, file: str) -> Path:
    if found := local_file(model, file):
        return found
    if on_disk(model):
        raise FileNotFoundError(file)
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(hub_name(model), file))
