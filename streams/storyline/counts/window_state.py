"""What a store keeps about its window between batches. retention.py has the rules."""

from msgspec import Struct


class WindowState(Struct, frozen=True):
    """Where the retention window stands, and how many posts bear that out."""

    width_ms: int | None = None  # that the rest was found for
    start_ms: int | None = None  # the earliest post time that is kept
    live: bool = False  # whether the window ends at the log's time
    support: int = 0  # how many dated posts have put the window where it is
    first_ms: int = 0  # the time of the earliest of them
    refused: int = 0  # how many posts from long before those have expired as they came
    strays: int = 0  # how many posts are known to have led the window astray
