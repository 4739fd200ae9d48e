"""Replaces the names found in stored posts. The new names come by the log, so every node gets the same."""

from collections.abc import Callable, Sequence

import numpy as np
from msgspec.structs import replace

from storyline.arrays.types import Ids
from storyline.counts.batch import DETAIL_BITS, Observation, PostColumns, build_columns, encode_observation
from storyline.counts.marks import hash_key
from storyline.counts.pages import PageNames
from storyline.counts.versions import Versions
from storyline.posts.names import Name, Role
from storyline.posts.records import FoundName, Page, Post, Reread


def format_version(contents: int) -> str:
    """Formats the hash of a post's contents as a `Reread.version`."""
    return f"{contents >> DETAIL_BITS:x}"


def lay_out_rereads(
    rereads: Sequence[Reread], versions: Versions, read: Callable[[Ids], list[Observation]]
) -> tuple[Ids, PostColumns]:
    """Applies new names to the posts unchanged since they were read. Returns their slots and columns."""
    asked, found = versions.find(np.array([hash_key(each.post) for each in rereads], np.uint64))
    latest = {
        slot: rereads[at]
        for at, slot in sorted(zip(asked.tolist(), found.tolist(), strict=True))
        if not versions.deleted[slot] and format_version(int(versions.contents[slot])) == rereads[at].version
    }
    slots, revised, cards = np.array(list(latest), np.int32), [], []
    for row, (stored, reread) in enumerate(zip(read(slots), latest.values(), strict=True)):
        revised.append(
            replace(stored, names=_choose_names(stored.post, reread.names), recogniser=reread.recogniser)
        )
        for card, names in zip(
            stored.post.cards, [*reread.cards, *[()] * len(stored.post.cards)], strict=False
        ):
            cards.append(PageNames(row, card, _choose_names(card, names)))
    posts = build_columns([each.post for each in revised], [each.names for each in revised], cards)
    return slots, replace(posts, bodies=list(map(encode_observation, revised)))


def _choose_names(source: Post | Page, found: Sequence[FoundName]) -> tuple[Name, ...]:
    """Returns a post's or card's own names if it has any, or else those found that are in its text."""
    if source.names is not None:
        return tuple(Name(name, Role.GIVEN) for name in source.names)
    return tuple(Name(text, Role(role)) for text, role in found if text.strip() and text in source.text)
