"""The follower feature: who follows whom, where both are entities (§IV-A)."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from storyline.arrays.ops import distinct
from storyline.arrays.types import Ids
from storyline.entities.types import Entity
from storyline.posts.records import Follow


class Follows(NamedTuple):
    """Pairs of entities of which the first follows the second, once each and sorted by follower."""

    followers: Ids
    followed: Ids


def follows_among(
    entities: Sequence[Entity], follows: Sequence[Follow], renamed: Mapping[str, str]
) -> Follows:
    """Returns the follows in which both accounts are entities, by the entities' numbers.

    `renamed` leads from `@id:123`, or a former `@handle`, to the present one.
    """
    owners = {
        account[1:]: number
        for number, entity in enumerate(entities if follows else ())
        for account in (*entity.aliases, entity.id, f"@{entity.handle or ''}")
        if account.startswith("@")
    }
    owners |= {old[1:]: owners[new[1:]] for old, new in renamed.items() if new[1:] in owners}
    followers = np.array([owners.get(follow.follower, -1) for follow in follows], np.int64)
    followed = np.array([owners.get(follow.followed, -1) for follow in follows], np.int64)
    pairs = distinct(
        (followers << 32 | followed)[(followers >= 0) & (followed >= 0) & (followers != followed)]
    )
    return Follows((pairs >> 32).astype(np.int32), pairs.astype(np.int32))
