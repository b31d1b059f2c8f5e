import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub.constants import HF_ASSETS_CACHE, HF_HUB_CACHE

from tools.models.small import READERS, RERANKER, SmallModels
from tools.models.small_loading import local_file
from tools.models.small_networks import Embedder
from tools.models.small_pieces import estimate_pieces
from utils.config import RagSettings


def test_embeddings_are_unit_vectors_in_the_order_given(models):
    texts = [
        "A cat sleeps on the warm mat all afternoon.",
        "Indexes speed up queries.",
        "A kitten naps.",
    ]
    vectors = models.embed(texts)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1, 1, 1], abs=1e-4)
    assert vectors[0] @ vectors[2] > vectors[0] @ vectors[1]
    assert models.cached_vector(texts[1]) == pytest.approx(vectors[1])
    assert models.cached_vector("never embedded") is None


def test_odd_input_is_embedded(models):
    assert models.embed([]).shape == (0, 384)
    assert models.embed(["", "\ud800", "word " * 9000]).shape == (3, 384)


def test_relevance_prefers_the_answer(models):
    texts = ["Bread needs flour, water and a good deal of patience.", "Paris is France's capital."]
    off_topic, answer = models.relevance("What is the capital of France?", texts)
    assert answer > 0 > off_topic


@pytest.mark.parametrize("reader", READERS)
def test_entailment_tells_agreement_from_denial(models, reader):
    premise = "The museum closes at six every evening."
    assert models.entailment(premise, "The museum closes in the evening.", reader).entailed > 0.5
    assert models.entailment(premise, "The museum never closes.", reader).contradicted > 0.5
    assert models.problems() == {}
    assert models.to_download() == []


def test_pieces_are_counted_beyond_what_the_embedder_reads(models):
    count, limit = models.piece_counter()
    assert (count("word " * 1000), limit) == (1000, 254)


def test_models_that_cannot_load_give_none_and_say_why(no_models, capfd):
    assert no_models.embed(["text"]) is None
    assert no_models.relevance("query", ["text"]) is None
    assert no_models.entailment("a", "b", "quick") is None
    assert set(no_models.problems()) >= {"embedder", "reranker", "entailment"}
    assert no_models.piece_counter()[0] is estimate_pieces
    assert capfd.readouterr() == ("", "")


def test_a_model_that_is_not_on_disk_is_announced():
    assert "nobody/nothing" in SmallModels("nobody/nothing").to_download()


def test_the_quick_runtime_agrees_with_sentence_transformers(models):
    """Indexes that were made with the latter stay in use."""
    texts = ["A kitten naps.", "VACUUM reclaims the storage that dead tuples occupy. " * 40]
    usual = Embedder(RagSettings().embedding_model, offline=False).embed(texts)
    assert min((models.embed(texts) * usual).sum(1)) > 0.98


def test_the_exported_reranker_agrees_with_sentence_transformers(models):
    from sentence_transformers import CrossEncoder

    texts = ["A kitten naps.", "VACUUM reclaims the storage that dead tuples occupy. " * 80]
    query = "What does VACUUM do?"
    usual = CrossEncoder(RERANKER, device="cpu").predict([(query, text) for text in texts])
    assert models.relevance(query, texts) == pytest.approx(usual, abs=0.3)


def test_a_damaged_export_is_made_anew_and_a_failure_has_its_cause(models, tmp_path, monkeypatch):
    models.relevance("downloaded", ["text"])
    revision = local_file(RERANKER, "model.safetensors").parent.name
    (folder := tmp_path / "footnote" / RERANKER.replace("/", "--") / revision).mkdir(parents=True)
    (folder / "int8-1").mkdir()
    (folder / "int8-1" / "model.onnx").write_text("junk")
    (tmp_path / "torch.py").write_text("raise ImportError('no torch')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("HF_ASSETS_CACHE", str(tmp_path))
    code = (
        "from tools.models.small import SmallModels\n"
        "print((small := SmallModels('all-MiniLM-L6-v2')).relevance('a', ['b']), small.problems())"
    )
    said = subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parents[2])
    assert said.startswith(b"None") and b"its conversion failed: ImportError: no torch" in said
    assert not (folder / "int8-1").exists()


def test_the_quick_runtime_agrees_with_transformers(models):
    """The premise is long enough for the distances that are counted logarithmically."""
    from transformers import pipeline

    premise = "The museum closes at six. " + "Its garden has roses, ferns and an old well. " * 20
    usual = pipeline("text-classification", READERS["quick"], dtype="float32", top_k=None)
    for statement in ("The museum closes at six.", "It closes at nine.", "The roses are red."):
        chances = {e["label"]: e["score"] for e in usual({"text": premise, "text_pair": statement})}
        wanted = (chances["entailment"], chances["contradiction"])
        assert models.entailment(premise, statement, "quick") == pytest.approx(wanted, abs=0.1)


def test_the_runtime_keeps_no_telemetry(models, tmp_path):
    """With telemetry on, it writes a device id into the cache folder as soon as it starts."""
    models.embed(["downloaded"])
    code = (
        "from tools.models.small import SmallModels\n"
        "assert SmallModels('all-MiniLM-L6-v2').embed(['text']) is not None"
    )
    hub = {"HF_HUB_CACHE": HF_HUB_CACHE, "HF_ASSETS_CACHE": HF_ASSETS_CACHE, "HF_HUB_OFFLINE": "1"}
    (user := tmp_path / "user").mkdir()
    env = {"HOME": str(user), "ORT_DISABLE_TELEMETRY": "0", **hub}
    subprocess.run([sys.executable, "-c", code], env=env, cwd=Path(__file__).parents[2], check=True)
    assert list(user.rglob("*")) == []
