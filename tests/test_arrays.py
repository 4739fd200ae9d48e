import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from storyline.arrays.interner import Interner
from storyline.arrays.ops import intersect_positions, lookup_sorted, offsets_from_lengths
from storyline.arrays.ragged import Ragged
from storyline.arrays.serialisation import pack, unpack

seeded = settings(derandomize=True, deadline=None, database=None)
lists = st.lists(st.lists(st.integers(0, 9), max_size=5), max_size=8)


def rows_of(values):
    return Ragged(
        offsets_from_lengths([len(row) for row in values]),
        np.array([i for row in values for i in row], np.int32),
    )


def as_lists(rows):
    return [rows.row(index).tolist() for index in range(rows.height)]


@seeded
@given(st.sets(st.integers(0, 300)), st.sets(st.integers(0, 300), max_size=200))
def test_intersect(left, right):
    arrays = [np.array(sorted(values), np.int32) for values in (left, right)]
    for array, positions in zip(arrays, intersect_positions(*arrays), strict=True):
        assert array[positions].tolist() == sorted(left & right)


@seeded
@given(lists)
def test_rows(values):
    rows = rows_of(values)
    assert as_lists(rows.take(np.arange(len(values))[::-1])) == values[::-1]
    assert as_lists(rows.keep(rows.ids > 4)) == [[i for i in row if i > 4] for row in values]
    assert as_lists(rows.transposed(10)) == [
        [r for r, row in enumerate(values) if i in row] for i in range(10)
    ]
    assert as_lists(unpack(pack(rows), Ragged)) == values


@seeded
@given(st.lists(st.lists(st.integers(0, 400) | st.integers(0, 2**64 - 1), max_size=150)))
def test_numbering_agrees_with_a_dict(batches):
    numbering, numbers = Interner(), {}
    for batch in batches:
        expected = [numbers.setdefault(value, len(numbers)) for value in batch]
        assert numbering.number(np.array(batch, np.uint64)).tolist() == expected


@seeded
@given(st.sets(st.integers(0, 9)).map(sorted), st.lists(st.integers(0, 9)))
def test_looking_up_is_like_a_dict(keys, wanted):
    arrays, values = (np.array(wanted, np.uint64), np.array(keys, np.uint64)), np.array(keys, np.int32) * 2
    assert lookup_sorted(*arrays).tolist() == [keys.index(key) if key in keys else -1 for key in wanted]
    assert lookup_sorted(*arrays, values).tolist() == [2 * key if key in keys else -1 for key in wanted]
