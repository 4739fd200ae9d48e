"""Words the answer for two ends that share no post. Each clause states a count or date of the evidence."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from storyline.arrays.ops import concatenate, distinct, intersection
from storyline.arrays.types import Ids
from storyline.counts.identities import NO_TIME
from storyline.messages.common import EntityInfo
from storyline.messages.wording import format_when, join_names, plural
from storyline.posts.times import to_datetime
from storyline.snapshot.issues import Stop, describe_stop, find_subject
from storyline.snapshot.reader import ViewReader


def word_reason(reader: ViewReader, chain: Sequence[Stop]) -> str:
    """Returns the sentence that says how many posts each hop of a chain with a bridge has, and when."""
    names = [_name(describe_stop(reader, stop)) for stop in chain]
    counts = [(plural(len(posts), "post"), _when(reader, posts)) for posts in _hop_posts(reader, chain)]
    if len(chain) == 3:
        first, second = (
            f"in {count} with {name}{when}" for (count, when), name in zip(counts, names[::2], strict=True)
        )
        return f"{names[1]} is {first}, and {second}."
    hops = zip(pairwise(names), counts, strict=True)
    return (
        "; ".join(f"{left} is in {count} with {right}{when}" for (left, right), (count, when) in hops) + "."
    )


def word_summary(reader: ViewReader, chains: Sequence[Sequence[Stop]]) -> str:
    """Returns the sentence that says who is linked through what, when, and on how many posts and authors.

    Each end's posts are counted apart, since a total would let one busy side pass for a strong link.
    """
    start, end = (_name(describe_stop(reader, chains[0][at])) for at in (0, -1))
    bridges = [" then ".join(_name(describe_stop(reader, stop)) for stop in chain[1:-1]) for chain in chains]
    hops = [_hop_posts(reader, chain) for chain in chains]
    firsts, lasts = (distinct(concatenate((each[at] for each in hops), np.int32)) for at in (0, -1))
    posts = distinct(np.concatenate([firsts, lasts]))
    authors = np.count_nonzero(distinct(reader.view.table.author_hashes[posts]))
    by = f", by {plural(int(authors), 'author')}" if authors else ""
    return (
        f"No post has both {start} and {end}, but they are linked through {join_names(bridges)}, "
        f"in {plural(len(firsts), 'post')} with {start} and {len(lasts):,} with {end}"
        f"{by}{_when(reader, posts)}."
    )


def _name(stop: EntityInfo) -> str:
    return f"“{stop.name}”" if stop.kind == "issue" and not stop.name.startswith("#") else stop.name


def _hop_posts(reader: ViewReader, chain: Sequence[Stop]) -> list[Ids]:
    return [intersection(*hop) for hop in pairwise(find_subject(reader, stop).posts for stop in chain)]


def _when(reader: ViewReader, posts: Ids) -> str:
    times = reader.view.table.times[posts]
    times = times[times != NO_TIME]
    return f" {format_when(to_datetime(int(times[0])), to_datetime(int(times[-1])))}" if len(times) else ""
