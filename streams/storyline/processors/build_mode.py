from enum import IntEnum


class BuildMode(IntEnum):
    """How soon new posts should be built."""

    HOLD = 0
    USUAL = 1
    HURRY = 2
