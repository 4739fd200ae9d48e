from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from scipy import sparse

from storyline.places.inference.slots import SLOTS, time_slots
from storyline.places.inference.votes import leaders, support


@pytest.mark.parametrize("seed", range(3))
def test_leaders_and_support_match_dense_arithmetic(seed):
    random = np.random.default_rng(seed)
    dense = random.integers(4, size=(40, 15)) * (random.random((40, 15)) < random.random((40, 1))) * 1.0
    points = random.normal(0, 100, (15, 3))
    cities, values = leaders(sparse.csr_array(dense), 5)
    order = np.argsort(-dense, axis=1, kind="stable")[:, :5]
    assert (values == np.take_along_axis(dense, order, 1)).all()
    assert (cities == np.where(values > 0, order, -1)).all()
    near = (1 + ((points[:, None] - points) ** 2).sum(axis=2) / (2 * 60**2)) ** -2
    expected = np.take_along_axis(dense @ near, order, 1) * (cities >= 0)
    assert support(sparse.csr_array(dense), cities, points, 60.0) == pytest.approx(expected)


@pytest.mark.parametrize(("lon", "offset"), [(0, 0), (-74, -5), (151, 10), (-179, -12)])
def test_slots_follow_the_local_calendar(lon, offset):
    moments = [datetime(1969, 12, 28, 0, 30, tzinfo=UTC) + timedelta(hours=hours) for hours in range(200)]
    slots = time_slots(np.array([int(each.timestamp() * 1000) for each in moments]), np.full(200, lon))
    for moment, slot in zip(moments, slots, strict=True):
        local = moment + timedelta(hours=offset)
        part = "night" if local.hour <= 7 else "day" if local.hour <= 18 else "evening"
        assert SLOTS[slot] == f"{'weekend' if local.weekday() >= 5 else 'weekday'}_{part}"
