import numpy as np

from storyline.arrays.ops import offsets_from_lengths
from storyline.arrays.ragged import Ragged
from storyline.topics.salience import compute_salience


def test_an_events_word_beats_a_steady_word_a_common_word_and_a_signature():
    event, steady, common, signature = range(1000, 1030), range(0, 3000, 100), range(2000), range(2000, 2030)
    words = event, steady, common, signature
    author_hashes = np.arange(1, 3001, dtype=np.uint64)
    author_hashes[signature] = 7
    by_word = Ragged(
        offsets_from_lengths([len(posts) for posts in words]), np.concatenate(words).astype(np.int32)
    )
    best, *others = compute_salience(by_word, author_hashes)
    assert all(0 < other < best / 3 for other in others)
