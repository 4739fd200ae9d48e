"""Runs a name recogniser again over the posts of a store."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import cast

import numpy as np

from storyline.counts.batch import Observation, hash_contents
from storyline.counts.reread import format_version
from storyline.counts.segment import Segment, merge_segments
from storyline.ner.base import Recogniser
from storyline.ner.post_names import find_names
from storyline.posts.names import Name
from storyline.posts.records import FoundName, Reread
from storyline.processors.batch_builder import read_pages
from storyline.store.state import StateReader

_POSTS_AT_ONCE = 2000


def find_rereads(state: StateReader, recogniser: Recogniser) -> Iterator[tuple[Observation, Reread]]:
    """Yields each post that another recogniser read, with the record that gives it this one's names."""
    history = merge_segments([Segment(), *state.segments()])
    live = np.flatnonzero(history.live_rows() >= 0).astype(np.int32)
    contents = np.zeros(len(history.vocabulary.keys), np.uint64)
    contents[history.copies.slots] = history.copies.contents
    for slots in np.split(live, range(_POSTS_AT_ONCE, len(live), _POSTS_AT_ONCE)):
        due = [
            (stored, version if state.format > 1 else hash_contents(stored.post))
            for stored, version in zip(state.posts(slots), contents[slots].tolist(), strict=True)
            if stored.recogniser != recogniser.label and (stored.post.names is None or stored.post.cards)
        ]
        posts = [stored.post for stored, _ in due]
        cards = iter(read_pages(recogniser, [(0, card) for post in posts for card in post.cards]))
        for (stored, version), names in zip(due, find_names(recogniser, posts), strict=True):
            on_cards = tuple(_as_pairs(card.names) for card in islice(cards, len(stored.post.cards)))
            yield (
                stored,
                Reread(stored.key, format_version(version), recogniser.label, _as_pairs(names), on_cards),
            )


def _as_pairs(names: Iterable[Name]) -> tuple[FoundName, ...]:
    return tuple(cast(FoundName, (name.text, name.role.value)) for name in names)
