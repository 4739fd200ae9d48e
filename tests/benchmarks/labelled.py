"""Streams of posts whose true topics are known, and the third of those topics that is for tuning."""

import gzip
import json
from typing import NamedTuple

import numpy as np

from storyline.posts.parse import parse_record
from storyline.sources.files import ReadOptions, read_file
from tests.benchmarks.corpora import files_of

MSTREAM = ("Tweets", "Tweets-T", "News", "News-T")
SETS = (*MSTREAM, "CrisisLex", "CrisisLex-shuffled")


class Labelled(NamedTuple):
    texts: list[str]
    truth: np.ndarray

    @property
    def for_tuning(self):
        """The posts of a seeded third of the true topics."""
        topics = np.unique(self.truth)
        return np.isin(self.truth, np.random.default_rng(0).permutation(topics)[: len(topics) // 3])


def labelled(data, name):
    return _mstream(data, name) if name in MSTREAM else _crisislex(data, shuffled="-" in name)


def _mstream(data, name):
    with gzip.open(data / "topics" / "mstream" / f"{name}.gz") as lines:
        rows = [json.loads(line) for line in lines]
    return Labelled([row["textCleaned"] for row in rows], np.array([row["clusterNo"] for row in rows]))


def _crisislex(data, *, shuffled):
    """Raw tweets with their retweets. In order of time, few of the events overlap."""
    posts = sorted(
        (post.time_ms or 0, post.text, event)
        for event, path in enumerate(files_of(data, "crisislex"))
        for _, raw in read_file(path, options=ReadOptions())
        for post in parse_record(raw)
    )
    if shuffled:
        np.random.default_rng(0).shuffle(posts)
    return Labelled([text for _, text, _ in posts], np.array([event for *_, event in posts]))
