"""Tells whether a hop rests mostly on one group of accounts that act together."""

import numpy as np

from storyline.arrays.types import Ids
from storyline.messages.stories import HopCoordination
from storyline.snapshot.reader import ViewReader


def find_hop_coordination(reader: ViewReader, posts: Ids) -> HopCoordination | None:
    """Returns the group of which several accounts wrote over half of a hop's posts. Copies count as one."""
    sizes, groups, accounts, _ = reader.whole.coordinated
    if not len(sizes) or len(posts) < 2:
        return None
    rows = reader.view.snapshot_rows(posts)
    if (own := groups[rows]).max() < 0:
        return None
    _, copied, copies = np.unique(
        reader.view.table.copy_groups[posts], return_inverse=True, return_counts=True
    )
    shares = np.bincount(own + 1, 1 / copies[copied])[1:] / len(copies)
    group = int(shares.argmax())
    voices = len(set(accounts[rows[own == group]].tolist()))
    if shares[group] <= 0.5 + 1e-9 or voices < 2:
        return None
    return HopCoordination(group + 1, int(sizes[group]), voices, min(float(shares[group]), 1.0))
