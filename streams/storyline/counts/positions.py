"""Where a batch's records stand in their partition of `tweets`, so that one extracted twice counts once.

A message may hold more records than fit in a batch, and a second extraction may cut it elsewhere:

    message      7        8                 9
    position     (7,0)    (8,0) (8,1) (8,2) (9,0)
    first try    └─ counted ────────┘ killed
    second try            └─ passed ┘ └─ counted ─┘
"""

from bisect import bisect_right
from collections.abc import Sequence

Position = tuple[int, int]  # a message's offset, and the record's number within that message

END = 2**62  # the number of a position that follows every record of its message


def last_counted(positions: Sequence[Position], whole: int, partial: Position | None) -> int:
    """Returns the index of the last of these ascending positions that has been counted, or -1.

    `whole` is the last message that was counted to its end, and `partial` the last record of a later one.
    """
    return bisect_right(positions, max((whole, END), partial or (whole, END))) - 1


def advance_partial(
    partials: dict[str, Position], source: str, positions: Sequence[Position], whole: int
) -> dict[str, Position]:
    """Returns the last record counted of each source's unfinished message, after these positions."""
    last = max([partials.get(source, (whole, END)), *positions[-1:]])
    others = {name: position for name, position in partials.items() if name != source}
    return others | {source: last} if last[0] > whole else others
