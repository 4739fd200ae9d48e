"""Copies of a text as people and scripts vary them, and how well a grouping finds them."""

import re
from collections import Counter
from string import ascii_lowercase

import numpy as np

from storyline.arrays.ragged import Ragged
from storyline.counts.copies import group_copies
from storyline.counts.word_shapes import shape_words
from storyline.posts.records import Post

OPENINGS = ["BREAKING:", "Wow!", "Must read:", "ICYMI -", "This is huge.", "OMG", "Look at this", "so true"]
EDITS = ["typo", "drop", "insert", "swap", "replace", "cut"]


def group_texts(texts):
    starts, hashes, shapes = shape_words([Post(text) for text in texts])
    vocabulary, ids = np.unique(hashes, return_inverse=True)
    return group_copies(Ragged(starts, ids.astype(np.int32)), shapes, vocabulary)


def plain_words(text):
    return [word for word in text.split() if not re.match(r"\W*[#@]|http", word)]


def vary(random, text, vocabulary, edits=1):
    """The text's words after some edits, with other tags, link, handle, opening words and case."""
    words = plain_words(text)
    for edit in random.choices(EDITS, k=edits):
        at = random.randrange(len(words) - 1)
        word, letter = words[at], random.randrange(len(words[at]))
        words[at : None if edit == "cut" else at + 2] = {
            "typo": [
                word[:letter] + random.choice(["", *ascii_lowercase]) + word[letter + 1 :],
                words[at + 1],
            ],
            "drop": [words[at + 1]],
            "insert": [word, random.choice(vocabulary), words[at + 1]],
            "swap": [words[at + 1], word],
            "replace": [random.choice(vocabulary), words[at + 1]],
            "cut": [*words[at:-2], words[-2][:4] + "…"],
        }[edit]
        words = list(filter(None, words))
    if random.random() < 0.2:
        at = random.randrange(len(words))
        words[at] = f"#{words[at]}"
    before = [random.choice(OPENINGS)] * (random.random() < 0.3)
    handle = [f"@user{random.randrange(10**4)}"] * (random.random() < 0.3)
    tags = [f"#{random.choice(vocabulary)}" for _ in range(random.randrange(5))]
    link = [f"https://t.co/{random.randrange(10**9):x}"] * (random.random() < 0.6)
    copy = " ".join([*handle, *before, *words, *tags])
    return " ".join([copy.upper() if random.random() < 0.05 else copy, *link])


def score_pairs(truth, found):
    """Recall and precision over pairs of posts. A post whose `truth` is None is no copy of a planted one."""

    def count_pairs(labels):
        return sum(size * (size - 1) // 2 for size in Counter(labels).values())

    planted = [(label, group) for label, group in zip(truth, found, strict=True) if label is not None]
    right, touched = count_pairs(planted), {group for _, group in planted}
    others = [group for label, group in zip(truth, found, strict=True) if label is None and group in touched]
    claimed = count_pairs(group for group in found if group in touched) - count_pairs(others)
    return right / count_pairs(label for label, _ in planted), right / max(claimed, 1)
