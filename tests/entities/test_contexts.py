import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from storyline.arrays.ops import offsets_from_lengths
from storyline.arrays.ragged import Ragged
from storyline.entities.senses.attribution import is_attribution
from storyline.entities.senses.contexts import build_contexts
from storyline.entities.senses.embeddings import TermEmbeddings, fit_term_embeddings
from storyline.entities.types import Entity
from storyline.topics.embeddings import unit_vectors

HASHES = np.arange(1, 41, dtype=np.uint64)


def rows_of(posts):
    return Ragged(
        offsets_from_lengths(list(map(len, posts))),
        np.array([term for post in posts for term in post], np.int32),
    )


@settings(deadline=None)
@given(st.lists(st.lists(st.integers(0, 7), max_size=6), max_size=6))
def test_overlaps_are_cosines_of_terms_weighed_by_nearness_to_the_name(posts):
    vectors = np.zeros((len(posts), 8), np.float32)
    for vector, post in zip(vectors, posts, strict=True):
        for at, term in enumerate(post):
            distance = min((abs(at - n) for n, other in enumerate(post) if other == 0), default=np.inf)
            vector[term] += term and 1 + 1 / distance
    overlaps = build_contexts(rows_of(posts), HASHES, HASHES[:1], TermEmbeddings()).overlaps()
    assert np.allclose(overlaps, unit_vectors(vectors) @ unit_vectors(vectors).T, atol=1e-5)


def test_terms_that_never_meet_take_one_colour_from_their_neighbours():
    random = np.random.default_rng(0)
    posts = [[n % 2 * 20 + n // 2 % 2, *(n % 2 * 20 + random.choice(range(2, 20), 4))] for n in range(400)]
    colours = unit_vectors(fit_term_embeddings(rows_of(posts), HASHES, seed=0).describe(HASHES)[1])
    assert colours[0] @ colours[1] > 0.5 > 0 > colours[0] @ colours[20]


def test_a_credit_is_told_from_a_subject():
    wire = Entity("dale-wire", "Dale Wire", "organisation", aliases=("DW",))
    credits = ["Flood via the DaleWire app", "ROME (DW) Flood", "Dale Wire: flood", "Flood – dale wire"]
    subjects = ["Dale Wire is sold", "They bought DW", "Flood - DWP"]
    assert is_attribution(wire, credits + subjects) == [True] * 4 + [False] * 3
