"""Rewrites a whole history as one segment, with nothing left of what was deleted but hashes."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from storyline.arrays.types import NO_IDS, Ids, Longs, Mask
from storyline.counts.cooccurrence import count_cooccurrences
from storyline.counts.deletions import Deletions
from storyline.counts.identities import ENGAGEMENT_FIELDS, NO_TIME, Engagements
from storyline.counts.marks import find_aliases, mark_profile
from storyline.counts.pages import latest_pages
from storyline.counts.retention import Cutoff
from storyline.counts.segment import (
    Copies,
    LocationLimits,
    RepostEvents,
    Segment,
    Sightings,
    Stamps,
    Tombstones,
    TopicAssignments,
    Traits,
    Vocabulary,
    invert_index,
)
from storyline.counts.sightings import live_follows, live_profiles, live_sightings
from storyline.posts.names import Name
from storyline.posts.profiles import ProfileIndex

T = TypeVar("T")

SPARE = 100_000  # under a window: of profiles, of follows and of pages that no post needs, and of rejections


class Compacted(NamedTuple):
    """The result of compaction: the whole history as one segment, and how its slots were renumbered."""

    segment: Segment
    old_slots: Ids  # of `segment.slots`; both ascend
    deletions: Deletions  # with those that the segment forgets


def compact_history(history: Segment, forgetting: Cutoff | None = None) -> Compacted:
    """Rewrites a whole history as one segment, without what was deleted or has expired.

    Without `forgetting`, neither the corpus nor the effect of any later batch changes.

    With it, old deletions go too, and so do the records about accounts and links that no post has.
    """
    deletions = Deletions.in_history(history)
    history = replace(
        history, profiles=deletions.survivors(history.profiles, mark_profile), follows=live_follows(history)
    )
    row_of_slot, size = history.live_rows(), len(history.vocabulary.keys)
    live = np.flatnonzero(row_of_slot >= 0).astype(np.int32)
    rows = row_of_slot[live]
    names, features, words = (each.take(rows) for each in (history.names, history.features, history.words))
    reposters = history.repost_pairs() & 0xFFFFFFFF
    new_rows = invert_index(rows, len(history.slots))
    cards = history.cards.moved(new_rows)
    kept_features, feature_ids = _renumbered(len(history.vocabulary.features), features.ids)
    kept_words, word_ids = _renumbered(len(history.vocabulary.words), words.ids)

    stamps = np.zeros(size, np.int64)
    stamps[history.stamps.slots] = history.stamps.stamps
    deleted = np.setdiff1d(history.deleted, history.expired)
    if forgetting:
        deleted = deleted[~forgetting.passed(stamps[deleted])]
        used, _ = _renumbered(len(history.spellings), names.ids, reposters)
        spellings = [history.spellings[name] for name in used.tolist()]
        history = _without_unneeded(history, spellings, kept_features, forgetting)
    pages, tombstones, limits = history.pages, history.tombstones, history.location_limits
    if forgetting:
        tombstones = Tombstones(*_keep(tombstones, ~forgetting.passed(tombstones.stamps)))
        in_use = np.isin(limits.marks, history.marks.hashes[row_of_slot[history.marks.owners] >= 0])
        limits = LocationLimits(*_keep(limits, in_use | ~forgetting.passed(limits.stamps)))
    kept_slots, slot_ids = _renumbered(size, live, deleted)
    kept_names, name_ids = _renumbered(
        len(history.spellings), names.ids, reposters, cards.names.ids, pages.names.ids
    )
    last_copy = invert_index(history.copies.slots, size)[kept_slots]
    copies, last_copy = history.copies, last_copy[last_copy >= 0]
    topical = row_of_slot[history.topics.slots] >= 0
    kept = (kept_slots, kept_names, kept_features, kept_words)
    names, features = names.renamed(name_ids), features.renamed(feature_ids)
    live_ids, traits = np.where(row_of_slot >= 0, slot_ids, -1), history.traits
    segment = replace(
        _compact_reposts(history, slot_ids, name_ids),
        vocabulary=Vocabulary(*(hashes[some] for hashes, some in zip(history.vocabulary, kept, strict=True))),
        labels=history.labels[kept_slots],
        spellings=[history.spellings[name] for name in kept_names.tolist()],
        copies=Copies(slot_ids[copies.slots[last_copy]], copies.ranks[last_copy], copies.contents[last_copy]),
        traits=Traits(*_keep((slot_ids[traits.slots], traits.bits), slot_ids[traits.slots] >= 0)),
        engagement=_compact_engagement(history.engagement, live_ids),
        deleted=slot_ids[deleted],
        slots=slot_ids[live],
        times=history.times[rows],
        origins=history.origins[rows],
        names=names,
        features=features,
        words=words.renamed(word_ids),
        shapes=history.shapes[history.words.locate(rows)[1]],
        tags=sorted((int(new_rows[row]), tags) for row, tags in history.tags if new_rows[row] >= 0),
        places=[(int(new_rows[row]), place) for row, place in history.live_places() if new_rows[row] >= 0],
        cards=cards.renamed(name_ids),
        pages=pages.renamed(name_ids),
        counts=count_cooccurrences(names, features),
        expired=NO_IDS,
        stamps=Stamps(slot_ids[kept_slots], stamps[kept_slots]),
        topics=TopicAssignments(slot_ids[history.topics.slots[topical]], history.topics.ids[topical]),
        marks=history.marks.moved(slot_ids),
        echoes=history.echoes.moved(live_ids),
        tombstones=tombstones,
        location_limits=limits,
        unlocated=NO_IDS,
    )
    return Compacted(segment, live, deletions)


def _compact_reposts(history: Segment, slot_ids: Ids, name_ids: Ids) -> Segment:
    """Renumbers reposts and sightings. A deleted repost keeps only its key, in case it comes again."""
    events, live = history.repost_events, history.live_reposts()
    kept, numbers = _renumbered(len(live), np.flatnonzero(slot_ids[events.slots] >= 0))
    seen = Sightings(*_keep(history.sightings, live_sightings(history)))
    sighted, profile_ids = _renumbered(len(history.sighted), seen.profiles)
    return replace(
        history,
        repost_events=RepostEvents(
            keys=events.keys[kept],
            slots=slot_ids[events.slots[kept]],
            reposters=np.where(live, _renamed(events.reposters, name_ids), np.int32(-1))[kept],
            times=np.where(live, events.times, NO_TIME)[kept],
            ids=[
                events.ids[at] if stands else None
                for at, stands in zip(kept.tolist(), live[kept].tolist(), strict=True)
            ],
        ),
        retracted=numbers[history.retracted][numbers[history.retracted] >= 0],
        repost_marks=history.repost_marks.moved(np.where(live, numbers, -1)),
        sighted=[history.sighted[at] for at in sighted.tolist()],
        sightings=Sightings(
            profile_ids[seen.profiles], slot_ids[seen.slots], _renamed(seen.reposts, numbers), seen.times
        ),
    )


def _compact_engagement(engagement: Engagements, slot_ids: Ids) -> Engagements:
    last = len(engagement.cells) - 1 - np.unique(engagement.cells[::-1], return_index=True)[1]
    slots, fields = np.divmod(engagement.cells[last], ENGAGEMENT_FIELDS)
    cells = slot_ids[slots].astype(np.int64) * ENGAGEMENT_FIELDS + fields
    return Engagements(*_keep((cells, engagement.counts[last]), slot_ids[slots] >= 0))


def _keep(columns: Iterable[NDArray[Any]], wanted: Mask) -> list[NDArray[Any]]:
    return [column[wanted] for column in columns]


def _renamed(numbers: Ids, new_numbers: Ids) -> Ids:
    """-1 stays -1."""
    renamed: Ids = np.append(new_numbers, np.int32(-1))[numbers]
    return renamed


def _renumbered(size: int, *uses: Ids | Longs) -> tuple[Longs, Ids]:
    """The numbers below `size` that are used, and the new number of each, or -1."""
    used = np.zeros(size, np.bool_)
    for ids in uses:
        used[ids] = True
    return np.flatnonzero(used), np.cumsum(used, dtype=np.int32) * used - 1


def _without_unneeded(history: Segment, names: Sequence[Name], features: Longs, horizon: Cutoff) -> Segment:
    live = live_profiles(history)
    seen = ProfileIndex(live, ())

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
        aliases=find_aliases(live),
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
