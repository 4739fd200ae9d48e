"""Finds hashes among others."""

import numpy as np

from storyline.arrays import Hashes, Ids


def looked_up(wanted: Hashes, keys: Hashes, values: Ids) -> Ids:
    """The value of each wanted key among ascending `keys`, or -1."""
    at = keys.searchsorted(wanted)
    return np.where(np.append(keys, np.uint64(0))[at] == wanted, np.append(values, np.int32(-1))[at], -1)
