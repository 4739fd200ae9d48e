"""Word vectors against dense matrices and a full SVD."""

from itertools import permutations

import numpy as np
import pytest

from storyline.topics.embeddings import SIZE, frequent_ids, group_vectors, ppmi_vectors, unit_vectors
from storyline.topics.thesis.cliques import covered_shares, post_cliques
from storyline.topics.thesis.degpar import colour
from storyline.topics.thesis.random_indexing import build_context_vectors, number_words
from storyline.topics.thesis.relegraph import relegraph_vectors
from storyline.topics.tokeniser import hash_words


def corpus(subjects, posts):
    """Each subject has twelve words. Some posts are empty, and some are longer than the window."""
    random = np.random.default_rng(0)
    texts = [
        " ".join(
            [*(f"s{post % subjects}w{word}" for word in random.integers(12, size=post % 17)), f"once{post}"]
        )
        + " the" * (post % 3 == 0)
        for post in range(posts)
    ]
    rows, hashes = number_words(*hash_words(["", *texts, *["alone"] * 5]))
    return rows, hashes, frequent_ids(rows)


def rows_of(texts, hashes, words):
    return hashes[words].searchsorted(hash_words(texts)[1])


def slow_uses(posts, words):
    return np.array([(posts.row(post)[:, None] == words).sum(axis=0) for post in range(posts.height)])


def slow_lifts(counts, overall):
    expected = np.outer(counts.sum(axis=1), overall) / overall.sum()
    return counts / np.where(expected > 0, expected, 1)


def test_vectors_have_the_angles_and_lengths_of_an_exact_svd():
    posts, _, words = corpus(subjects=7, posts=400)
    places, counts = {word: row for row, word in enumerate(words)}, np.zeros((len(words), len(words)))
    for post in range(posts.height):
        known = [places[word] for word in posts.row(post) if word in places]
        for i, j in permutations(range(len(known)), 2):
            counts[known[i], known[j]] += (abs(i - j) <= 10) / abs(i - j)
    lifts, trust = slow_lifts(counts, counts.sum(axis=0)), slow_uses(posts, words).sum(axis=0) ** 0.2
    left, values, _ = np.linalg.svd(np.log1p(lifts / np.e) * (lifts > 1) * np.outer(trust, trust))
    expected = unit_vectors(left * values**0.25 * counts.any(axis=1)[:, None]) * trust[:, None]
    vectors = ppmi_vectors(posts, words, seed=0)
    assert vectors.shape == (7 * 12 + 2, SIZE)
    assert vectors @ vectors.T == pytest.approx(expected @ expected.T, abs=0.02)


def test_words_of_one_subject_are_nearest_in_a_vocabulary_of_several_blocks():
    posts, hashes, words = corpus(subjects=200, posts=8000)
    vectors = ppmi_vectors(posts, words, seed=0)
    assert np.array_equal(vectors, ppmi_vectors(posts, words, seed=0))
    ordered = unit_vectors(
        vectors[rows_of([f"s{s}w{w}" for s in range(200) for w in range(12)], hashes, words)]
    )
    nearest = (ordered @ ordered.T - np.eye(2400)).argmax(axis=1)
    assert (nearest // 12 == np.arange(2400) // 12).mean() > 0.99


def test_a_group_lies_among_the_words_that_it_favours():
    posts, _, words = corpus(subjects=5, posts=200)
    vectors = ppmi_vectors(posts, words, seed=0)
    groups = posts._replace(
        starts=np.array([0, 3, 3, 4, 9]), ids=np.array([2, 7, 12, 0, 4, 5, 6, 7, 8], np.int32)
    )
    uses = slow_uses(posts, words)
    held = np.array([uses[groups.row(group)].sum(axis=0) for group in range(4)])
    expected = unit_vectors(held * np.log(slow_lifts(held, uses.sum(axis=0)).clip(1)) @ unit_vectors(vectors))
    assert group_vectors(groups, posts, words, vectors) == pytest.approx(expected, abs=1e-4)
    assert expected.any(axis=1).tolist() == [True, False, False, True]


def test_relegraph_is_each_words_distribution_over_topics():
    posts, hashes, words = corpus(subjects=5, posts=200)
    cliques = post_cliques(posts, build_context_vectors(posts, hashes, seed=0), online=True)
    shares = covered_shares(cliques, colour(cliques, SIZE), SIZE, 0, posts.height)
    shares = np.array([row / (row.sum() or 1) for row in shares])
    expected = [
        np.sqrt(row / row.sum()) - np.sqrt(shares.sum(axis=0) / shares.sum()) if row.any() else row
        for row in slow_uses(posts, words).T @ shares
    ]
    vectors = relegraph_vectors(posts, hashes, words, seed=0)
    assert vectors == pytest.approx(unit_vectors(np.array(expected)), abs=1e-4)
    first, same, other = vectors[rows_of(["s0w0", "s0w1", "s1w0"], hashes, words)]
    assert first @ same > first @ other + 0.3


@pytest.mark.parametrize("texts", [[], [""], ["one two three"], ["alone"] * 5])
def test_too_little_text_gives_no_vectors(texts):
    posts, hashes = number_words(*hash_words(texts))
    words = frequent_ids(posts)
    for vectors in (ppmi_vectors(posts, words, seed=0), relegraph_vectors(posts, hashes, words, seed=0)):
        assert vectors.tolist() == [[0] * SIZE] * len(words)
