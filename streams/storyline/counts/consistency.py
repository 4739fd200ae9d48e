"""Checks a batch that came from outside. Kernels don't check bounds, and what is stored is trusted."""

from functools import cache
from typing import Any

import numpy as np
from msgspec import Struct, structs
from numpy.typing import NDArray

from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Longs
from storyline.counts.batch import Batch, DictEncoded, empty_batch, read_observation
from storyline.counts.features import FeatureKind, feature_kinds
from storyline.counts.identities import ENGAGEMENT_FIELDS, NO_TIME, Identities
from storyline.posts.records import MAX_POST_ID, MAX_SEPARATED, Correction, Place

_FIRST_MS, _LAST_MS = -62_135_596_800_000, 253_402_300_800_000  # the years 1 to 9999

_template = cache(empty_batch)


def check_batch(batch: Batch) -> None:
    """Raises `ValueError` if the batch's columns disagree with each other, or its posts can't be read."""
    _check_arrays(batch, _template())
    posts, height, names = batch.posts, len(batch.posts.bodies), len(batch.posts.spellings)
    columns: tuple[Any, ...] = (
        *posts.identities[:5],
        posts.ranks,
        posts.contents,
        posts.times,
        posts.origins,
        posts.reposters,
        batch.post_offsets,
    )
    heights = {coded.rows.height for coded in (posts.names, posts.features, posts.words)}
    _require({*map(len, columns), *heights} == {height}, "columns differ in length")
    _require(len(posts.names.hashes) == names, "names lack spellings")
    _require(-1 <= batch.last_offset < 2**63, "the last offset is out of range")
    _check_range(posts.ranks, 0, 2**63)
    _check_times(posts.times)
    _check_range(feature_kinds(posts.features.hashes), 0, len(FeatureKind))
    _check_range(posts.reposters, -1, names)
    _check_range(posts.cards.owners, 0, height)
    _require(all(0 <= row < height for row, _ in posts.places), "a place has no post")
    _require(all(_is_on_earth(place) for _, place in posts.places), "a place is out of range")
    _require(all(0 <= row < height for row, _ in posts.tags), "a tag has no post")
    _require(len(posts.shapes) == len(posts.words.rows.ids), "words lack shapes")
    for pages in (posts.cards, posts.pages):
        lengths = {len(pages.owners), len(pages.links), len(pages.times), pages.names.height}
        _require(len(lengths) == 1, "the columns of pages differ in length")
        _check_range(pages.names.ids, 0, names)
    _check_identities(posts.identities, height)
    for body in posts.bodies:
        read_observation(body)
    _require(
        all(0 < each.up_to <= MAX_POST_ID for _, each in batch.location_deletions), "an id is out of range"
    )
    for _, correction in batch.corrections:
        _check_correction(correction)


def _is_on_earth(place: Place) -> bool:
    return abs(place.lat or 0) <= 90 and abs(place.lon or 0) <= 180


def _check_correction(correction: Correction) -> None:
    """Every later build replays it, so it must be one that a reader could have made."""
    _require(correction.names, "a correction has no name")
    _require(_FIRST_MS <= correction.time_ms < _LAST_MS, "a correction's time is out of range")
    _require(correction.action != "separate" or len(correction.names) <= MAX_SEPARATED, "too many names")


def _check_identities(identities: Identities, height: int) -> None:
    reposts, sightings = identities.reposts, identities.sightings
    table: tuple[Any, ...]
    for table in (
        identities.marks,
        identities.echoes,
        identities.engagement,
        reposts.marks,
        reposts[:5],
        sightings,
    ):
        _require(len({len(column) for column in table}) == 1, "the columns of identities differ in length")
    for rows in (
        identities.marks.owners,
        identities.echoes.owners,
        reposts.marks.owners,
        reposts.rows,
        sightings.rows,
    ):
        _check_range(rows, 0, height)
    _require((np.diff(reposts.rows) > 0).all(), "reposts are out of order")
    _check_times(reposts.times)
    _check_range(sightings.profiles, 0, len(identities.sighted))
    _check_range(identities.engagement.cells, 0, height * ENGAGEMENT_FIELDS)


def _check_arrays(value: Any, template: Any) -> None:
    """Every array must have the type that it has in the template, and rows must lie within their arrays."""
    if isinstance(template, np.ndarray):
        _require(isinstance(value, np.ndarray) and value.dtype == template.dtype, "an array has another type")
    elif isinstance(template, Struct):
        _check_arrays(structs.astuple(value), structs.astuple(template))
    elif isinstance(template, tuple):
        for part, model in zip(value, template, strict=False):
            _check_arrays(part, model)
    if isinstance(template, Ragged):
        ends = value.starts[:1].tolist() + value.starts[-1:].tolist()
        _check_range(value.starts, 0, len(value.ids) + 1)
        _require(ends == [0, len(value.ids)] and (value.lengths >= 0).all(), "rows are out of order")
    elif isinstance(template, DictEncoded):
        _check_range(value.rows.ids, 0, len(value.hashes))


def _check_times(times: Longs) -> None:
    _check_range(times[times != NO_TIME], _FIRST_MS, _LAST_MS)


def _check_range(values: NDArray[Any], start: int, stop: int) -> None:
    inside = not len(values) or start <= int(values.min()) <= int(values.max()) < stop
    _require(inside, "a number is out of range")


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise ValueError(fault)
