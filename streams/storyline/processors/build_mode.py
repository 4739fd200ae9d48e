"""How urgently a node builds snapshots."""

from enum import IntEnum


class BuildMode(IntEnum):
    """How soon new posts are built into a snapshot: not yet, at the usual interval, or at once."""

    HOLD = 0
    USUAL = 1
    HURRY = 2
