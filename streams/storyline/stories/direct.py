"""The posts that link a story's two ends themselves."""

import numpy as np

from storyline.arrays.ops import concatenate, distinct, intersection
from storyline.arrays.types import NO_IDS, Ids
from storyline.messages.common import Quote
from storyline.messages.stories import Direct
from storyline.snapshot.reader import ViewReader
from storyline.snapshot.text_search import spelled_posts

_SHOWN = 5
_ALIASES = 8


def find_direct_posts(reader: ViewReader, start: int, end: int) -> Direct:
    """Posts that hold both entities or that one reposted from the other, then those that spell them."""
    view = reader.view
    starts, ends = view.index.by_entity.row(start), view.index.by_entity.row(end)
    together, reposted = intersection(starts, ends), _reposted(reader, start, end)
    spelling = _spelling_both(reader, start, end)
    if not (len(together) or len(reposted) or len(spelling)):
        return Direct()
    linked = distinct(concatenate([together, reposted], np.int32))
    by_text = np.sort(np.setdiff1d(spelling, linked, assume_unique=True))
    quotes = [
        reader.quote(post) if post in together else _quote_repost(reader, post, start, end)
        for post in reader.best(linked, start, end, _SHOWN)
    ]
    if len(quotes) < _SHOWN:
        quotes += [
            reader.quote(post, "text") for post in reader.best(by_text, start, end, _SHOWN - len(quotes))
        ]
    return Direct(count=len(linked) + len(by_text), text_matches=len(by_text), posts=quotes)


def _quote_repost(reader: ViewReader, post: int, start: int, end: int) -> Quote:
    """The end that is not in the post is the one that reposted it."""
    return reader.repost(post, end if start in reader.view.table.members.row(post) else start)


def _reposted(reader: ViewReader, start: int, end: int) -> Ids:
    reposts = reader.view.table.reposts
    ends = (reposts.reposters == start) & (reposts.authors == end)
    ends |= (reposts.reposters == end) & (reposts.authors == start)
    return reposts.posts.compress(ends)


def _spelling_both(reader: ViewReader, start: int, end: int) -> Ids:
    """The posts that have both ends, at least one of them by its words alone."""
    if _overlap(reader, start, end):
        return NO_IDS
    by_entity = reader.view.index.by_entity
    starts, ends = reader.memoised(_spelled, start), reader.memoised(_spelled, end)
    parts = (
        intersection(by_entity.row(start), ends),
        intersection(starts, by_entity.row(end)),
        intersection(starts, ends),
    )
    return concatenate(parts, np.int32)


def _spelled(reader: ViewReader, number: int) -> Ids:
    entity = reader.entity(number)
    if entity.kind == "phrase" or entity.is_sense:
        return NO_IDS
    names = [name for name in (entity.name, *entity.aliases[:_ALIASES]) if not name.startswith("@")]
    return spelled_posts(reader.view.table, reader.view.index, number, tuple(names))


def _overlap(reader: ViewReader, start: int, end: int) -> bool:
    """Whether one name lies within the other, so that a post with only the longer would spell both."""
    shorter, longer = sorted((f" {reader.entity(each).name.casefold()} " for each in (start, end)), key=len)
    return shorter in longer
