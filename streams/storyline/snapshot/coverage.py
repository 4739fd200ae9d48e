"""Sums up when, by whom, where and in what languages some posts were written."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from storyline.arrays.ops import distinct
from storyline.arrays.types import Ids
from storyline.corpus.table import PostTable
from storyline.counts.identities import NO_TIME
from storyline.counts.origins import unpack_origin
from storyline.messages.overview import Coverage, Share
from storyline.posts.languages import language_name
from storyline.posts.platforms import PLATFORM_NAMES
from storyline.posts.times import to_datetime


def measure_coverage(table: PostTable, posts: Ids | None = None) -> Coverage:
    """Returns the coverage of these posts, given ascending, or of the whole table."""
    rows = slice(None) if posts is None else posts
    times, authors = table.times[rows], table.author_hashes[rows]
    dated, signed = times[times != NO_TIME], authors[authors != 0]
    platforms, languages = Counter[str | None](), Counter[str | None]()
    origins, counts = np.unique(table.origins[rows], return_counts=True)
    for origin, count in zip(origins.tolist(), counts.tolist(), strict=True):
        platform, language = unpack_origin(origin)
        platforms[platform] += count
        languages[language] += count
    return Coverage(
        posts=len(times),
        first=to_datetime(int(dated[0])) if len(dated) else None,
        last=to_datetime(int(dated[-1])) if len(dated) else None,
        undated=len(times) - len(dated),
        authors=len(distinct(signed)),
        authorless=len(authors) - len(signed),
        platforms=_rank_shares(platforms, PLATFORM_NAMES.__getitem__),
        languages=_rank_shares(languages, language_name),
    )


def _rank_shares(counts: Counter[str | None], name: Callable[[str], str]) -> list[Share]:
    return [Share(code, name(code) if code else "not stated", posts) for code, posts in counts.most_common()]
