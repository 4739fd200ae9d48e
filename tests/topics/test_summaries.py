import numpy as np

from storyline.topics.summaries import summarise
from storyline.topics.thesis.random_indexing import number_words
from storyline.topics.tokeniser import hash_words

TEXTS = [
    "the Tunnel isn't safe",
    "the choir sings",
    "the tunnel bids aren't fair, the tunnel bids",
    "the choir rehearses",
    "bids for the tunnel",
    "the tunnel",
    *["the weather isn't bad"] * 60,
]


def summaries_of(topics):
    rows, hashes = number_words(*hash_words(TEXTS))
    return summarise(rows, np.array(topics + [-1] * (len(TEXTS) - len(topics))), hashes), hashes


def test_top_words_are_distinctive_and_the_example_has_them():
    found, hashes = summaries_of([2**40, 7, 2**40, 7, 2**40, 2**40])
    assert found.ids.tolist() == [7, 2**40]
    assert [found.posts.row(row).tolist() for row in range(2)] == [[1, 3], [0, 2, 4, 5]]
    assert [found.spelt(row, hashes, TEXTS.__getitem__) for row in range(2)] == [
        ["choir"],
        ["tunnel", "bids"],
    ]
    assert found.examples.tolist() == [1, 2]


def test_no_topics():
    found, _ = summaries_of([])
    assert (len(found.ids), found.words.height, len(found.examples)) == (0, 0, 0)
