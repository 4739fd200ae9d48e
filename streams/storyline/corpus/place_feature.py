"""The place feature: an MGRS cell and a day (§IV-A)."""

from collections.abc import Callable, Mapping
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from storyline.arrays.types import NO_IDS, Bytes, Floats, Ids, Longs
from storyline.counts.identities import NO_TIME
from storyline.places.geocoder import Cell
from storyline.posts.records import Place
from storyline.posts.times import DAY_MS


class PlaceOptions(NamedTuple):
    """How posts are placed: a geocoding function, and the weight of a profile's location."""

    find_cell: Callable[[Place], Cell | None]
    profile_weight: float  # of a post that only its author's profile places, where any other has 1


NOWHERE = PlaceOptions(lambda _: None, 0.0)


class PlaceSource(IntEnum):
    """Where a post's place came from: its geotag, a profile or inference. The numbers are stored."""

    OWN = 0
    PROFILE = 1
    INFERRED = 2


class PlaceFeatures(NamedTuple):
    """The grid cell and day of each dated post that has a place.

    A *spot* is a cell on a day. Spots are numbered by cell and then day.
    """

    posts: Ids  # ascending
    spots: Ids
    sources: Bytes
    spot_cells: Ids
    cells: list[Cell]
    profile_weight: float
    tagged: Ids = NO_IDS  # ascending: the posts that give a place of their own, dated or not
    tagged_cells: Ids = NO_IDS  # -1 if that place is no town
    inferred_weight: float = 0.5  # of all the inferred posts of one spot together

    @property
    def weights(self) -> Floats:
        """Each placed post's weight, by the source of its place. A spot's inferred posts share one."""
        inferred = self.sources == PlaceSource.INFERRED
        weights = np.where(self.sources == PlaceSource.PROFILE, self.profile_weight, 1.0)
        weights[inferred] = self.inferred_weight / np.bincount(self.spots[inferred])[self.spots[inferred]]
        return weights

    def with_inferred(
        self, posts: Ids, in_cell: Ids, cells: list[Cell], times: Longs, weight: float
    ) -> "PlaceFeatures":
        """Returns the features with these posts added as inferred. `in_cell` points into `cells`."""
        merged = sorted({*self.cells, *cells})
        numbers = {cell: number for number, cell in enumerate(merged)}
        old, new = (np.array([*map(numbers.get, some), -1], np.int32) for some in (self.cells, cells))
        sources = np.append(self.sources, np.full(len(posts), PlaceSource.INFERRED, np.uint8))
        posts, in_cell = (
            np.append(self.posts, posts),
            np.append(old[self.spot_cells[self.spots]], new[in_cell]),
        )
        order = posts.argsort(kind="stable")
        spots, spot_cells = number_spots(in_cell[order], times[posts[order]])
        return self._replace(
            posts=posts[order],
            spots=spots,
            sources=sources[order],
            spot_cells=spot_cells,
            cells=merged,
            tagged_cells=old[self.tagged_cells],
            inferred_weight=weight,
        )


def build_place_features(
    own: Mapping[int, Place], homes: Mapping[int, Place], times: Longs, locating: PlaceOptions
) -> PlaceFeatures:
    """Geocodes posts to grid cells and days, by their own places or else their authors' profiles."""
    places = {**homes, **own}
    posts = np.array(sorted(places), np.int32)
    found = [locating.find_cell(places[post]) for post in posts.tolist()]
    cells = sorted(set(filter(None, found)))
    numbers = {cell: number for number, cell in enumerate(cells)}
    in_cell = np.array([numbers[cell] if cell else -1 for cell in found], np.int32)
    sources = np.array(
        [PlaceSource.OWN if post in own else PlaceSource.PROFILE for post in posts.tolist()], np.uint8
    )
    located, tagged = (in_cell >= 0) & (times[posts] != NO_TIME), sources == PlaceSource.OWN
    spots, spot_cells = number_spots(in_cell[located], times[posts[located]])
    return PlaceFeatures(
        posts=posts[located],
        spots=spots,
        sources=sources[located],
        spot_cells=spot_cells,
        cells=cells,
        profile_weight=locating.profile_weight,
        tagged=posts[tagged],
        tagged_cells=in_cell[tagged],
    )


def number_spots(in_cell: Ids, times: Longs) -> tuple[Ids, Ids]:
    """Numbers the distinct pairs of a cell and a day. Returns each post's number, and each one's cell."""
    keys, spots = np.unique((in_cell.astype(np.int64) << 32) + (times // DAY_MS + 2**31), return_inverse=True)
    return spots.astype(np.int32), (keys >> 32).astype(np.int32)
