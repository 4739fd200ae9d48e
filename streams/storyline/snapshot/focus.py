"""The posts on one subject, found from a few seed words."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from storyline.arrays.ops import concatenate, distinct
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Ids, Longs
from storyline.corpus.build import Corpus, build_corpus
from storyline.corpus.place_feature import NOWHERE, PlaceOptions
from storyline.corpus.table import PostTable
from storyline.counts.cooccurrence import count_cooccurrences
from storyline.counts.segment import Segment
from storyline.entities.resolver import Authors
from storyline.snapshot.post_index import PostIndex, build_post_index
from storyline.snapshot.text_search import search_posts
from storyline.topics.expansion import Expansion, expand


def seeded_posts(table: PostTable, index: PostIndex, seeds: str) -> Ids:
    """Returns the posts that have all the words of any of the comma-separated seeds."""
    return distinct(concatenate((search_posts(table, index, seed) for seed in seeds.split(",")), np.int32))


def expand_matches(table: PostTable, index: PostIndex, matches: Ids) -> Expansion:
    """Runs query expansion from matching posts. Its terms are the table's words, then its features."""
    return expand(Ragged.concatenate([index.by_word, index.by_feature]), matches, len(table.slots))


def build_focused_corpus(
    segments: Sequence[Segment],
    seeds: str,
    *,
    authors: Authors,
    locating: PlaceOptions = NOWHERE,
    topics: Longs | None = None,
) -> tuple[Corpus, int]:
    """Builds a corpus of only the posts on the seeds' subject. Also returns how many it left out."""
    table = build_corpus(segments, authors=authors).table
    index = build_post_index(table)
    unrelated = np.delete(table.slots, expand_matches(table, index, seeded_posts(table, index, seeds)).posts)
    last = replace(segments[-1], deleted=concatenate([segments[-1].deleted, unrelated], np.int32))
    corpus = build_corpus([*segments[:-1], last], authors=authors, locating=locating, topics=topics)
    return corpus._replace(counts=count_cooccurrences(corpus.table.members, corpus.table.features)), len(
        unrelated
    )
