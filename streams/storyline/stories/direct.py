"""The posts that link a story's two ends themselves."""

import numpy as np

from storyline.arrays.ops import common, distinct, joined
from storyline.arrays.types import NO_IDS, Ids
from storyline.messages.stories import Direct
from storyline.snapshot.reader import Quoting
from storyline.snapshot.text_search import spelled_posts

_SHOWN = 5
_ALIASES = 8


def direct_of(quoting: Quoting, start: int, end: int) -> Direct:
    """Posts that hold both entities or that one reposted from the other, then those that spell them."""
    view = quoting.view
    starts, ends = view.index.by_entity.row(start), view.index.by_entity.row(end)
    together, reposted = common(starts, ends), _reposted(quoting, start, end)
    spelling = _spelling_both(quoting, start, end)
    if not (len(together) or len(reposted) or len(spelling)):
        return Direct()
    linked = distinct(joined([together, reposted], np.int32))
    by_text = np.sort(np.setdiff1d(spelling, linked, assume_unique=True))
    quotes = [quoting.quote(post) for post in quoting.best(linked, start, end, _SHOWN)]
    if len(quotes) < _SHOWN:
        quotes += [
            quoting.quote(post, "text") for post in quoting.best(by_text, start, end, _SHOWN - len(quotes))
        ]
    return Direct(count=len(linked) + len(by_text), text_matches=len(by_text), posts=quotes)


def _reposted(quoting: Quoting, start: int, end: int) -> Ids:
    reposts = quoting.view.table.reposts
    ends = (reposts.reposters == start) & (reposts.authors == end)
    ends |= (reposts.reposters == end) & (reposts.authors == start)
    return reposts.posts.compress(ends)


def _spelling_both(quoting: Quoting, start: int, end: int) -> Ids:
    """The posts that have both ends, at least one of them by its words alone."""
    if _overlap(quoting, start, end):
        return NO_IDS
    by_entity = quoting.view.index.by_entity
    starts, ends = quoting.remembered(_spelled, start), quoting.remembered(_spelled, end)
    parts = common(by_entity.row(start), ends), common(starts, by_entity.row(end)), common(starts, ends)
    return joined(parts, np.int32)


def _spelled(quoting: Quoting, number: int) -> Ids:
    entity = quoting.entity(number)
    if entity.kind == "phrase" or entity.is_sense:
        return NO_IDS
    names = [name for name in (entity.name, *entity.aliases[:_ALIASES]) if not name.startswith("@")]
    return spelled_posts(quoting.view.table, quoting.view.index, number, tuple(names))


def _overlap(quoting: Quoting, start: int, end: int) -> bool:
    """Whether one name lies within the other, so that a post with only the longer would spell both."""
    shorter, longer = sorted((f" {quoting.entity(each).name.casefold()} " for each in (start, end)), key=len)
    return shorter in longer
