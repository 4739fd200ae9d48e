import numpy as np

from storyline.arrays.ops import starts_of
from storyline.arrays.ragged import Rows
from storyline.topics.salience import salience_of


def test_an_events_word_beats_a_steady_word_a_common_word_and_a_signature():
    event, steady, common, signature = range(1000, 1030), range(0, 3000, 100), range(2000), range(2000, 2030)
    words = event, steady, common, signature
    voices = np.arange(1, 3001, dtype=np.uint64)
    voices[signature] = 7
    by_word = Rows(starts_of([len(posts) for posts in words]), np.concatenate(words).astype(np.int32))
    best, *others = salience_of(by_word, voices)
    assert all(0 < other < best / 3 for other in others)
