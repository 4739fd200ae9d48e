"""Counts of input records by outcome."""

from collections.abc import Sequence

from msgspec import Struct, structs


class Tallies(Struct, frozen=True):
    """How many input records were stored, duplicates, rejected, deleted and so on."""

    stored: int = 0
    duplicate: int = 0
    notice: int = 0
    rejected: int = 0
    deleted: int = 0
    expired: int = 0
    filtered: int = 0
    reposts: int = (
        0  # of stored posts, but for one that is tallied as `stored` because its original never came
    )
    private: int = 0  # posts that were not public, and so were skipped
    unreadable_values: int = 0  # optional values that were dropped from posts, which are tallied themselves

    def __add__(self, other: "Tallies") -> "Tallies":
        return Tallies(*map(sum, zip(structs.astuple(self), structs.astuple(other), strict=True)))


def sum_tallies(parts: Sequence[Tallies | None]) -> Tallies | None:
    """Adds up tallies. Returns None if any of them is unknown."""
    return None if None in parts else sum(filter(None, parts), Tallies())
