"""Rewrites a whole history as one segment, with nothing left of deleted posts but the hash of their key."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from msgspec.structs import replace

from storyline.arrays import NO_IDS, Ids, Longs, Mask
from storyline.entities.names import Name
from storyline.entities.profiles import Profiles
from storyline.graph.counts import count
from storyline.graph.pages import latest_pages
from storyline.graph.retention import Horizon
from storyline.graph.segments import Copies, Segment, Stamps, Topics, Vocabulary, positions_of

T = TypeVar("T")

SPARE = 100_000  # under a window: of profiles, of follows and of pages that no post needs, and of rejections


class Compacted(NamedTuple):
    segment: Segment
    old_slots: Ids  # of `segment.slots`; both ascend


def compacted(history: Segment, forgetting: Horizon | None = None) -> Compacted:
    """Without `forgetting`, neither the corpus nor the effect of any later batch changes.

    With it, old deletions go too, and so do the records about accounts and links that no post has.
    """
    row_of_slot, size = history.live_rows(), len(history.vocabulary.keys)
    live = np.flatnonzero(row_of_slot >= 0).astype(np.int32)
    rows = row_of_slot[live]
    names, features, words = (each.take(rows) for each in (history.names, history.features, history.words))
    reposts = history.reposts[row_of_slot[history.reposts >> 32] >= 0]
    new_rows = positions_of(rows, len(history.slots))
    cards = history.cards.moved(new_rows)
    kept_features, feature_ids = _renumbered(len(history.vocabulary.features), features.ids)
    kept_words, word_ids = _renumbered(len(history.vocabulary.words), words.ids)

    stamps = np.zeros(size, np.int64)
    stamps[history.stamps.slots] = history.stamps.stamps
    deleted = np.setdiff1d(history.deleted, history.expired)
    if forgetting:
        deleted = deleted[~forgetting.passed(stamps[deleted])]
        used, _ = _renumbered(len(history.spellings), names.ids, reposts & 0xFFFFFFFF)
        spellings = [history.spellings[name] for name in used.tolist()]
        history = _without_unneeded(history, spellings, kept_features, forgetting)
    pages = history.pages
    kept_slots, slot_ids = _renumbered(size, live, deleted)
    kept_names, name_ids = _renumbered(
        len(history.spellings), names.ids, reposts & 0xFFFFFFFF, cards.names.ids, pages.names.ids
    )
    last_copy = positions_of(history.copies.slots, size)[kept_slots]
    copies, last_copy = history.copies, last_copy[last_copy >= 0]
    topical = row_of_slot[history.topics.slots] >= 0
    kept = (kept_slots, kept_names, kept_features, kept_words)
    names, features = names.renamed(name_ids), features.renamed(feature_ids)
    segment = replace(
        history,
        vocabulary=Vocabulary(*(hashes[some] for hashes, some in zip(history.vocabulary, kept, strict=True))),
        spellings=[history.spellings[name] for name in kept_names.tolist()],
        copies=Copies(slot_ids[copies.slots[last_copy]], copies.ranks[last_copy], copies.contents[last_copy]),
        deleted=slot_ids[deleted],
        slots=slot_ids[live],
        times=history.times[rows],
        names=names,
        features=features,
        words=words.renamed(word_ids),
        places=[(int(new_rows[row]), place) for row, place in history.places if new_rows[row] >= 0],
        cards=cards.renamed(name_ids),
        pages=pages.renamed(name_ids),
        counts=count(names, features),
        reposts=slot_ids[reposts >> 32].astype(np.int64) << 32 | name_ids[reposts & 0xFFFFFFFF],
        expired=NO_IDS,
        stamps=Stamps(slot_ids[kept_slots], stamps[kept_slots]),
        topics=Topics(slot_ids[history.topics.slots[topical]], history.topics.ids[topical]),
    )
    return Compacted(segment, live)


def _renumbered(size: int, *uses: Ids | Longs) -> tuple[Longs, Ids]:
    """The numbers below `size` that are used, and the new number of each."""
    used = np.zeros(size, np.bool_)
    for ids in uses:
        used[ids] = True
    return np.flatnonzero(used), np.cumsum(used, dtype=np.int32) - 1


def _without_unneeded(history: Segment, names: Sequence[Name], features: Longs, horizon: Horizon) -> Segment:
    seen = Profiles(history.profiles, ())

    def account(handle: str) -> str:
        return seen.renamed.get(key := f"@{handle.removeprefix('@').casefold()}", key)

    posting = {account(name.text) for name in names}
    needed = {profile for key, profile in seen.latest.items() if key in posting}
    profiles = [each for each in history.profiles if each in needed or not 0 < each.seen_ms < horizon.post_ms]
    pages = latest_pages(history.pages, history.vocabulary.names)
    pages = pages.take(np.argsort(pages.times, kind="stable"))
    linked = np.isin(pages.links, history.vocabulary.features[features])
    return replace(
        history,
        profiles=_spared(profiles, [account(each.handle) in posting for each in profiles]),
        follows=_spared(
            history.follows,
            [
                account(each.follower) in posting or account(each.followed) in posting
                for each in history.follows
            ],
        ),
        pages=pages.take(_with_spares(linked)),
    )


def _spared(records: list[T], needed: list[bool]) -> list[T]:
    return [records[at] for at in _with_spares(np.array(needed, np.bool_)).tolist()]


def _with_spares(needed: Mask) -> Longs:
    """Those that are needed, and the last of the others."""
    return np.union1d(np.flatnonzero(needed), np.flatnonzero(~needed)[-SPARE:])
