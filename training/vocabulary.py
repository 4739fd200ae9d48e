"""What can be known of a word out of context, from word vectors and from how tweets capitalise it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from storyline.ner import tokeniser

WORDS = 300_000
_SPANISH_SPELLINGS = 150_000
_COMPONENTS = 96  # kept of each kind of vector


class Vocabulary(NamedTuple):
    """The lexicon's words and what is known of each, most used first. Case and accents are ignored."""

    hashes: NDArray[np.int32]
    facts: NDArray[np.float16]


def build_vocabulary(
    labelled: Sequence[str], unlabelled: Sequence[str], english: str, spanish: str
) -> Vocabulary:
    """Builds the vocabulary from texts, and from the vectors of an English and a Spanish spaCy pipeline."""
    sources = [_spacy_vectors(english), _spacy_vectors(spanish, _SPANISH_SPELLINGS), _multilingual_vectors()]
    trained, trained_counts = np.unique(tokeniser.tokenise(labelled)[:, tokeniser.WORD], return_counts=True)
    seen = np.concatenate(
        [_usage(unlabelled[first : first + 50_000]) for first in range(0, len(unlabelled), 50_000)]
    )
    tweeted, tweeted_counts = np.unique(seen[:, 0], return_counts=True)

    # A word that only the labelled texts have stays unknown, so that the network meets unknown words.
    common = trained[np.argsort(-trained_counts, kind="stable")][: np.count_nonzero(trained_counts >= 8)]
    ranked = np.concatenate([common, tweeted[tweeted_counts >= 5], *(_words(w)[0] for w, _ in sources[::-1])])
    hashes = ranked[np.sort(np.unique(ranked, return_index=True)[1])]
    hashes = hashes[hashes >= 0][:WORDS]

    usage = np.zeros((len(hashes) + 1, 4), np.float32)
    np.add.at(usage, (_positions(hashes, seen[:, 0]), seen[:, 1]), 1)
    usage = usage[:-1]
    telling = usage[:, :3].sum(axis=1, keepdims=True)
    facts = [np.log1p(usage) / 3, 3 * usage[:, :3] / (telling + 1)]
    for words, table in sources:
        facts += _by_case(hashes, words, table)
    return Vocabulary(hashes, np.hstack(facts).astype(np.float16))


def _usage(texts: Sequence[str]) -> NDArray[np.int32]:
    """Each token's word and its shape (lower, title, upper), or 3 where capitals say nothing."""
    table = tokeniser.tokenise(texts)
    table = table[table[:, tokeniser.SHAPE] != tokeniser.HASHTAG]
    shape = table[:, tokeniser.SHAPE]
    follows_word = (np.roll(shape, 1) < tokeniser.MARK) & (
        np.roll(table[:, tokeniser.TEXT], 1) == table[:, tokeniser.TEXT]
    )
    telling = (
        follows_word & (table[:, tokeniser.CASING] <= tokeniser.NO_CAPITALS) & (shape <= tokeniser.MIXED)
    )
    return np.column_stack(
        [table[:, tokeniser.WORD], np.where(telling, np.minimum(shape, tokeniser.UPPER), 3)]
    )


def _words(words: Sequence[str]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """The hash and shape of each string, or -1 for one that isn't a single word."""
    table = tokeniser.tokenise(words)
    alone = np.bincount(table[:, tokeniser.TEXT])[table[:, tokeniser.TEXT]] == 1
    table = table[
        alone & np.isin(table[:, tokeniser.SHAPE], (*range(tokeniser.NUMBER), tokeniser.ALPHANUMERIC))
    ]
    found = np.full((2, len(words)), -1, np.int32)
    found[:, table[:, tokeniser.TEXT]] = table[:, [tokeniser.WORD, tokeniser.SHAPE]].T
    return found[0], found[1]


def _positions(hashes: NDArray[np.int32], wanted: NDArray[np.int32]) -> NDArray[np.int64]:
    """Where each wanted hash is, or -1."""
    order = np.argsort(hashes)
    at = order[np.minimum(np.searchsorted(hashes[order], wanted), len(hashes) - 1)]
    return np.where(hashes[at] == wanted, at, -1)


def _by_case(
    hashes: NDArray[np.int32], words: Sequence[str], table: NDArray[np.float32]
) -> list[NDArray[np.float32]]:
    """The vector and rank of each word's most used spelling without capitals, and of that with them."""
    own, shapes = _words(words)
    table = table / np.maximum(np.linalg.norm(table, axis=1, keepdims=True), 1e-6)
    position = _positions(hashes, own)
    facts = []
    for spelling in (shapes == tokeniser.LOWER, shapes > tokeniser.LOWER):
        rows = np.flatnonzero(spelling & (position >= 0))
        rows = rows[np.unique(position[rows], return_index=True)[1]]
        chosen = table[rows] - table[rows].mean(axis=0)
        chosen = chosen @ np.linalg.eigh(chosen.T @ chosen)[1][:, -_COMPONENTS:]
        block = np.zeros((len(hashes), _COMPONENTS + 2), np.float32)
        rank = np.log(len(words) / (rows + 1.0)) / 2
        block[position[rows]] = np.column_stack([chosen / chosen.std() / 2, rank, np.ones(len(rows))])
        facts.append(block)
    return facts


def _spacy_vectors(model: str, limit: int | None = None) -> tuple[list[str], NDArray[np.float32]]:
    """A pipeline lists its spellings by frequency."""
    import spacy

    vocab = spacy.load(model, enable=["tok2vec"]).vocab
    pairs = list(vocab.vectors.key2row.items())[:limit]
    return [vocab.strings[key] for key, _ in pairs], vocab.vectors.data[[row for _, row in pairs]]


def _multilingual_vectors() -> tuple[list[str], NDArray[np.float32]]:
    """The input embeddings of multilingual BERT's whole words in Latin script."""
    from huggingface_hub import hf_hub_download
    from safetensors import safe_open

    model = "google-bert/bert-base-multilingual-cased"
    with open(hf_hub_download(model, "vocab.txt"), encoding="utf-8", newline="\n") as lines:  # noqa: PTH123
        words = [line.rstrip("\n") for line in lines]
    with safe_open(hf_hub_download(model, "model.safetensors"), "np") as weights:
        table = weights.get_tensor("bert.embeddings.word_embeddings.weight")
    latin = [row for row, word in enumerate(words) if word.isalpha() and max(word) < "\u0250"]
    return [words[row] for row in latin], table[latin]
