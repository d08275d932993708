"""Sentence embeddings for lesson 14: recorded ones, or a small model, downloaded if asked."""

import hashlib
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agentlib import ModelError
from agentlib.runtime.paths import data

MODEL, MOST_TOKENS = "Xenova/all-MiniLM-L6-v2", 256
RECORDING = data("recordings", "embeddings-v1.npz")
INSTALL = 'run `%pip install onnxruntime "tokenizers>=1" huggingface_hub` in a cell'


def embed(texts: Sequence[str], *, download: bool = False) -> NDArray[np.float32]:
    """A row of 384 numbers for each text, of length 1. Texts that mean the same lie close."""
    if download:
        return np.array([computed(text) for text in texts], np.float32)
    if not all(key(text) in recording() for text in texts):
        raise ModelError(
            f"That text has no recorded embedding. To make your own, {INSTALL} and set "
            f"`download=True`, which fetches {MODEL} (90 MB) from Hugging Face."
        )
    return np.array([recording()[key(text)] for text in texts], np.float32)


def key(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@cache
def recording() -> dict[str, NDArray[np.float16]]:
    with np.load(RECORDING) as kept:
        return dict(zip(kept["keys"].tolist(), kept["vectors"], strict=True))


def computed(text: str) -> NDArray[np.float32]:
    """The model gives a vector for each token, and the text's is their mean."""
    tokenizer, model = downloaded()
    ids = np.array([tokenizer.encode(text).ids], np.int64)
    given = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
    mean = model.run(None, given)[0][0].mean(axis=0)
    return np.asarray(mean / np.linalg.norm(mean), np.float32)


@cache
def downloaded() -> tuple[Any, Any]:
    try:
        from huggingface_hub import hf_hub_download
        from onnxruntime import InferenceSession
        from tokenizers import Tokenizer, Truncation
    except ImportError:
        raise ModelError(f"Embeddings need three more packages: {INSTALL}.") from None
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.padding, tokenizer.truncation = None, Truncation(MOST_TOKENS)
    return tokenizer.compile(), InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"))
