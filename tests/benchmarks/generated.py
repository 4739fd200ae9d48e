"""Streams of any length, made from tweets/ira.

Each copy of the corpus keeps its common names, hashtags and accounts, so the skew stays. Links and rare words
are spelled anew in each copy, so the vocabulary grows. A word that occurs n times is rare with odds 1/√n.
"""

import re
from collections import Counter
from itertools import islice, product
from string import ascii_lowercase

import msgspec
import numpy as np

from storyline.sources.files import ReadOptions, read_file
from tests.benchmarks.corpora import files_of

_TOKEN = re.compile(r"https?://\S+|[#@]\w+|\b[A-Z][a-z]{2,}\b")
_MARK = "\x01"  # where a copy's own letters go


class Template:
    def __init__(self, data, *, seed, posts=None):
        records = (raw for path in files_of(data, "ira") for _, raw in read_file(path, options=ReadOptions()))
        self._posts = [msgspec.json.decode(raw) for raw in islice(records, posts)]
        self._posts = [post for post in self._posts if "text" in post]
        counts = Counter(token for post in self._posts for token in _TOKEN.findall(post["text"]))
        draws = np.random.default_rng(seed).random(len(counts)).tolist()
        marked = {
            token: token + _MARK * (token.startswith("http") or draw < count**-0.5)
            for (token, count), draw in zip(counts.items(), draws, strict=True)
        }
        for post in self._posts:  # the last word tells the copies of a post apart
            post["text"] = f"{_TOKEN.sub(lambda found: marked[found[0]], post['text'])} {_MARK}"

    def __len__(self):
        return len(self._posts)

    def copy(self, number, *, times=None):
        """As JSON Lines. `times` are seconds, one for each post, in place of the real ones."""
        posts = self._posts
        if times is not None:
            posts = [post | {"time": time} for post, time in zip(posts, times, strict=True)]
        letters = "".join(next(islice(product(ascii_lowercase, repeat=2), number, None)))
        return msgspec.json.Encoder().encode_lines(posts).replace(rb"\u0001", letters.encode())
