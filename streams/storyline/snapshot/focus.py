"""The posts on one subject, found from a few seed words."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from storyline.arrays.ops import distinct, joined
from storyline.arrays.ragged import Rows
from storyline.arrays.types import Ids, Longs
from storyline.corpus.build import Authors, Corpus, corpus_of
from storyline.corpus.place_feature import NOWHERE, Locating
from storyline.corpus.table import PostTable
from storyline.counts.cooccurrence import count
from storyline.counts.segment import Segment
from storyline.snapshot.post_index import PostIndex, index_of
from storyline.snapshot.text_search import matching
from storyline.topics.expansion import Expansion, expand


def seeded_posts(table: PostTable, index: PostIndex, seeds: str) -> Ids:
    """Those that have all the words of any of the seeds, which commas part."""
    return distinct(joined((matching(table, index, seed) for seed in seeds.split(",")), np.int32))


def expansion_of(table: PostTable, index: PostIndex, matches: Ids) -> Expansion:
    """Its terms are the table's words, and then its features."""
    return expand(Rows.concatenate([index.by_word, index.by_feature]), matches, len(table.slots))


def focused_corpus(
    segments: Sequence[Segment],
    seeds: str,
    *,
    authors: Authors,
    locating: Locating = NOWHERE,
    topics: Longs | None = None,
) -> tuple[Corpus, int]:
    """The corpus as if every unrelated post were deleted, and how many those are."""
    table = corpus_of(segments, authors=authors).table
    index = index_of(table)
    unrelated = np.delete(table.slots, expansion_of(table, index, seeded_posts(table, index, seeds)).posts)
    last = replace(segments[-1], deleted=joined([segments[-1].deleted, unrelated], np.int32))
    corpus = corpus_of([*segments[:-1], last], authors=authors, locating=locating, topics=topics)
    return corpus._replace(counts=count(corpus.table.members, corpus.table.features)), len(unrelated)
