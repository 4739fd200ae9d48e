"""Distils the static word vectors that Storyline ships from all-MiniLM-L6-v2 (Apache-2.0).

Each whole word of the model's vocabulary is encoded alone, as Model2Vec does. The vectors are centred,
reduced to their principal components, and stored in a byte a dimension under the word's hash.

    python -m training.word_vectors
"""

from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray

from storyline.resources.word_vectors import WORD_VECTORS
from storyline.topics.tokeniser import hash_words
from storyline.topics.word_vectors import DIMENSIONS, LEVELS

MODEL = "Xenova/all-MiniLM-L6-v2"  # the ONNX export of sentence-transformers/all-MiniLM-L6-v2
BATCH = 256


def encode_tokens(tokens: NDArray[np.int64], first: int, last: int) -> NDArray[np.float32]:
    """Returns the sentence embedding of each token alone, between the `first` and `last` special tokens."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"), options)
    ids = np.column_stack([np.full_like(tokens, first), tokens, np.full_like(tokens, last)])
    outputs = []
    for batch in np.array_split(ids, len(ids) // BATCH):
        inputs = {"input_ids": batch, "attention_mask": np.ones_like(batch), "token_type_ids": 0 * batch}
        outputs.append(session.run(None, inputs)[0].mean(axis=1))
    return np.concatenate(outputs)


def reduce_dimensions(vectors: NDArray[np.float32]) -> NDArray[np.int8]:
    centred = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    centred -= centred.mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred)
    reduced = (centred @ axes / variances.clip(1e-9) ** 0.25)[:, : -DIMENSIONS - 1 : -1]
    reduced /= np.linalg.norm(reduced, axis=1, keepdims=True)
    return np.asarray(np.rint(reduced * LEVELS), np.int8)


def main() -> None:
    vocabulary = Path(hf_hub_download(MODEL, "vocab.txt")).read_text(encoding="utf-8").split("\n")
    words = {word: n for n, word in enumerate(vocabulary) if word.isascii() and word.isalpha() and word[1:]}
    tokens = np.array(list(words.values()))
    vectors = reduce_dimensions(encode_tokens(tokens, vocabulary.index("[CLS]"), vocabulary.index("[SEP]")))
    hashes = hash_words(list(words))[1]
    order = np.argsort(hashes)
    np.savez_compressed(WORD_VECTORS, hashes=hashes[order], vectors=vectors[order])


if __name__ == "__main__":
    main()
