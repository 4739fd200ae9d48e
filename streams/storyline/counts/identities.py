"""The columns of a batch that say which post each record is, and whose."""

from collections.abc import Sequence
from datetime import datetime
from enum import IntFlag
from typing import NamedTuple

import numpy as np
from msgspec.structs import astuple, replace

from storyline.arrays.types import Bytes, Hashes, Ids, Longs
from storyline.counts.marks import NO_LONGS, Marks, hash_key, mark_echo, mark_id, mark_owner
from storyline.posts.identity import own_identity, row_number, wording
from storyline.posts.records import Engagement, Post, Profile
from storyline.posts.times import to_datetime

NO_TIME = -(2**62)
ENGAGEMENT_FIELDS = len(Engagement.__struct_fields__)


def optional_datetime(time_ms: int) -> datetime | None:
    """Returns a stored time as a datetime, or None for `NO_TIME`."""
    return None if time_ms == NO_TIME else to_datetime(time_ms)


class Trait(IntFlag):
    """Flags for how a post came: itself, or inside a repost. With none, it goes with its last repost."""

    ORIGINAL = 1  # it came itself
    EMBEDDED = 2  # a repost gave its id and what it says
    UNSURE = 4  # format 1 stored it, and may have had it as an original too


class Engagements(NamedTuple):
    """Posts' engagement counts, such as likes, as a sparse table."""

    cells: Longs = NO_LONGS  # a row or slot × ENGAGEMENT_FIELDS + the field of `Engagement`
    counts: Longs = NO_LONGS


class RepostRows(NamedTuple):
    """The columns of those rows of a batch that are reposts."""

    rows: Ids
    keys: Hashes
    bare_keys: Hashes  # what each key would be without the repost's id and time
    times: Longs
    ids: list[str | None]
    marks: Marks  # by row


class SightingRows(NamedTuple):
    """The account profiles that came with a batch's posts, a row for each."""

    rows: Ids
    profiles: Ids  # indexes of `Identities.sighted`
    of_reposter: Bytes
    times: Longs


class Identities(NamedTuple):
    """The keys, deletion marks, reposts and profiles of a batch's posts.

    Its first five columns have a row a post. `aliases` and `wordings` are 0 where they don't apply.
    """

    keys: Hashes  # of `own_identity`, or else the label
    labels: Hashes  # of `post_key`
    aliases: Hashes  # of a platform's id, which finds the post under any author
    wordings: Hashes  # of an unedited post with an id and no author
    traits: Bytes
    marks: Marks
    echoes: Marks
    engagement: Engagements
    reposts: RepostRows
    sighted: list[Profile]  # without their times
    sightings: SightingRows


def identify(posts: Sequence[Post], shown_ids: Sequence[str]) -> Identities:
    """Computes the identity columns of posts, given the `post_key` of each."""
    labels = np.array([hash_key(key) for key in shown_ids], np.uint64)
    keys, aliases, wordings = labels.copy(), np.zeros_like(labels), np.zeros_like(labels)
    traits = np.full(len(posts), Trait.ORIGINAL, np.uint8)
    marks: list[int] = labels.tolist()
    marked = list(range(len(posts)))
    echoes: list[int] = []
    echoing: list[int] = []
    for row, post in enumerate(posts):
        if post.repost:
            traits[row] = Trait.EMBEDDED if post.id and (post.text or post.names) else 0
        if post.id:
            own = mark_id(post.id, post.author)[0 if row_number(post.id) else 1 :]
            if identity := own_identity(post):
                keys[row] = key = hash_key(identity)
                if post.platform:
                    aliases[row] = alias = hash_key(f"\0platform\0{post.platform}\0{post.id}")
                    own.append(alias)
                if not post.author and not post.edited_ms:
                    wordings[row] = worded = hash_key(f"{identity}\0{wording(post)}")
                    own += key, worded
            marks += own
            marked += [row] * len(own)
        if post.author:
            marks.append(mark_owner(post.author, post.profiles))
            marked.append(row)
            if post.text:
                hashes, owners = (marks, marked) if post.repost and not post.id else (echoes, echoing)
                hashes.append(mark_echo(post.author, post.text))
                owners.append(row)
    return Identities(
        keys,
        labels,
        aliases,
        wordings,
        traits,
        Marks.of(marks, marked),
        Marks.of(echoes, echoing),
        _lay_out_engagement(posts),
        _lay_out_reposts(posts),
        *_lay_out_sightings(posts),
    )


def hash_repost(by: str | None, id: str | None = None, time_ms: int | None = None) -> int:
    """Returns the key that tells one post's reposts apart: a hash of the account, and the id or else time."""
    return hash_key(f"{by or ''}\0{id or time_ms or ''}")


def _lay_out_engagement(posts: Sequence[Post]) -> Engagements:
    given = [
        (row * ENGAGEMENT_FIELDS + field, min(count, 2**62))
        for row, post in enumerate(posts)
        if post.engagement
        for field, count in enumerate(astuple(post.engagement))
        if count is not None and count >= 0
    ]
    return Engagements(*np.array(given, np.int64).reshape(-1, 2).T.copy())


def _lay_out_reposts(posts: Sequence[Post]) -> RepostRows:
    rows = [row for row, post in enumerate(posts) if post.repost]
    reposts, marks, marked = [posts[row] for row in rows], [], []
    for row, post in zip(rows, reposts, strict=True):
        own = mark_id(post.repost_id, post.reposted_by) if post.repost_id else []
        if post.reposted_by:
            own.append(mark_owner(post.reposted_by, post.profiles))
        marks += own
        marked += [row] * len(own)
    return RepostRows(
        rows=np.array(rows, np.int32),
        keys=np.array([hash_repost(p.reposted_by, p.repost_id, p.repost_ms) for p in reposts], np.uint64),
        bare_keys=np.array([hash_repost(post.reposted_by) for post in reposts], np.uint64),
        times=np.array([NO_TIME if p.repost_ms is None else p.repost_ms for p in reposts], np.int64),
        ids=[post.repost_id for post in reposts],
        marks=Marks.of(marks, marked),
    )


def _lay_out_sightings(posts: Sequence[Post]) -> tuple[list[Profile], SightingRows]:
    numbers: dict[Profile, int] = {}
    sightings = [
        (
            row,
            numbers.setdefault(replace(profile, seen_ms=0), len(numbers)),
            profile.handle == post.reposted_by,
            profile.seen_ms,
        )
        for row, post in enumerate(posts)
        for profile in post.profiles
    ]
    rows, profiles, of_reposter, times = np.array(sightings, np.int64).reshape(-1, 4).T
    return list(numbers), SightingRows(
        rows.astype(np.int32), profiles.astype(np.int32), of_reposter.astype(np.uint8), times.copy()
    )
