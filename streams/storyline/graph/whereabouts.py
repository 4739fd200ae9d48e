"""The place feature: an MGRS cell and a day (§IV-A)."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from storyline.arrays import Bytes, Floats, Ids, Longs
from storyline.graph.observations import NO_TIME
from storyline.places.locating import Cell
from storyline.posts.records import Place
from storyline.posts.times import DAY_MS


class Locating(NamedTuple):
    cell_of: Callable[[Place], Cell | None]
    profile_weight: float  # of a post that only its author's profile places, where any other has 1


NOWHERE = Locating(lambda _: None, 0.0)


class Whereabouts(NamedTuple):
    """The dated posts that have a cell. A *spot* is a cell on a day, numbered by cell and then day."""

    posts: Ids  # ascending
    spots: Ids
    by_profile: Bytes
    spot_cells: Ids
    cells: list[Cell]
    profile_weight: float

    @property
    def weights(self) -> Floats:
        return np.where(self.by_profile, self.profile_weight, 1.0)


def whereabouts_of(
    own: Mapping[int, Place], homes: Mapping[int, Place], times: Longs, locating: Locating
) -> Whereabouts:
    """From the places of posts and of their authors' profiles, by post. A post's own word is final."""
    dated, places = int(times.searchsorted(NO_TIME + 1)), {**homes, **own}
    located = {
        post: cell for post in sorted(places) if post >= dated and (cell := locating.cell_of(places[post]))
    }
    cells = sorted(set(located.values()))
    numbers = {cell: number for number, cell in enumerate(cells)}
    posts = np.array(list(located), np.int32)
    in_cell = np.array([numbers[cell] for cell in located.values()], np.int64)
    keys, spots = np.unique((in_cell << 32) + (times[posts] // DAY_MS + 2**31), return_inverse=True)
    return Whereabouts(
        posts=posts,
        spots=spots.astype(np.int32),
        by_profile=np.array([post not in own for post in located], np.uint8),
        spot_cells=(keys >> 32).astype(np.int32),
        cells=cells,
        profile_weight=locating.profile_weight,
    )
