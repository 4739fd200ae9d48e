"""Keeps Python's search for cycles from slowing a command or a role."""

import atexit
import gc

_YOUNG_OBJECTS = 50_000  # between collections. At the usual 700, a batch is searched for cycles many times


def tune_gc() -> None:
    """Makes garbage collection rarer, and exempts everything imported so far, and all at exit."""
    gc.freeze()
    gc.set_threshold(_YOUNG_OBJECTS)
    atexit.register(gc.freeze)
