"""The words that tell a name's senses apart, as people write them."""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from storyline.arrays.ops import find_sorted
from storyline.arrays.types import Floats, Ids, Longs
from storyline.corpus.table import PostTable
from storyline.counts.batch import Observation
from storyline.entities.lexicons import GENERIC
from storyline.entities.senses.contexts import Contexts
from storyline.posts.names import fold_name
from storyline.topics.tokeniser import spell_words

Read = Callable[[int], Observation]  # by slot

_PURITY = 4
_TRIED = 60
_SHORTEST, _LONGEST = 3, 30


def distinctive_words(
    table: PostTable, read: Read, posts: Ids, contexts: Contexts, senses: Longs, limit: int
) -> list[list[str]]:
    """Returns each sense's words that are common in its posts and rare in the other senses'."""
    count = int(senses.max()) + 1
    weights = (contexts.said.T @ np.eye(count)[senses]) / np.bincount(senses).clip(1)
    telling = weights * (weights / (weights.sum(axis=1, keepdims=True) + 1e-12)) ** _PURITY
    _, is_word = find_sorted(table.word_hashes, contexts.terms)
    telling *= is_word[:, None] & (weights.argmax(axis=1)[:, None] == np.arange(count))
    by_term = contexts.said.tocsc()

    def spelt(scores: Floats) -> Iterator[str]:
        for term in np.argsort(-scores, kind="stable")[: min(np.count_nonzero(scores), _TRIED)].tolist():
            text = read(int(table.slots[posts[by_term.indices[by_term.indptr[term]]]])).post.text
            word = fold_name(spell_words(text).get(int(contexts.terms[term]), ""))
            if _is_presentable(word):
                yield word

    return [list(islice(spelt(scores), limit)) for scores in telling.T]


def _is_presentable(word: str) -> bool:
    shortest = _SHORTEST if word.isascii() else 1
    return word.isalnum() and word[0].isalpha() and shortest <= len(word) <= _LONGEST and word not in GENERIC
