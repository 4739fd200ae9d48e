"""A write buffer over the stored posts."""

from collections.abc import Callable

import numpy as np
from msgspec.structs import replace

from storyline.arrays.types import Ids
from storyline.counts.batch import Observation, encode_observation, read_observation


class Bodies:
    """Reads stored posts as they will be once the current batch is written, and buffers its writes."""

    def __init__(self, read: Callable[[Ids], list[Observation]]) -> None:
        self._read = read
        self._pending: dict[int, bytes] = {}

    def read(self, slots: Ids) -> list[Observation]:
        """Returns the posts in these slots, buffered or stored."""
        own, pending = slots.tolist(), self._pending
        stored = iter(self._read(np.array([slot for slot in own if slot not in pending], np.int32)))
        return [read_observation(pending[slot]) if slot in pending else next(stored) for slot in own]

    def put(self, slots: Ids, bodies: list[bytes]) -> None:
        """Buffers encoded posts for these slots."""
        self._pending.update(zip(slots.tolist(), bodies, strict=True))

    def add_details(self, slots: Ids, bodies: list[bytes]) -> None:
        """Updates stored posts with the platform, parent and quoted post of these copies, keeping their
        names."""
        for slot, stored, body in zip(slots.tolist(), self.read(slots), bodies, strict=True):
            new = read_observation(body).post
            post = replace(
                stored.post, platform=new.platform, parent_id=new.parent_id, quoted_id=new.quoted_id
            )
            self._pending[slot] = encode_observation(replace(stored, post=post))

    def drop_reposters(self, slots: Ids) -> None:
        """Clears the reposter that each of these posts of unknown author names: it may have retracted."""
        for slot, stored in zip(slots.tolist(), self.read(slots), strict=True):
            if stored.post.reposted_by:
                self._pending[slot] = encode_observation(
                    replace(stored, post=replace(stored.post, reposted_by=None))
                )

    def take_pending(self) -> dict[int, bytes]:
        """Returns the buffered writes by slot, and empties the buffer."""
        pending, self._pending = self._pending, {}
        return pending
