"""Keeps Python's search for cycles from slowing a command or a role."""

import atexit
import gc

_YOUNG_OBJECTS = 50_000  # between collections. At the usual 700, a batch is searched for cycles many times


def tune_gc() -> None:
    """What has been imported is never searched again, nor is anything at exit."""
    gc.freeze()
    gc.set_threshold(_YOUNG_OBJECTS)
    atexit.register(gc.freeze)
