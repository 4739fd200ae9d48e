"""Disjoint sets of keys that refuse any union which a constraint or a conflict forbids."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from storyline.arrays.types import Ids


class Clusters:
    """A union-find of keys that refuses forbidden unions. A root stays one when others join it.

    Must-links take effect last, so that they change none of the model's evidence. They count from the
    start in what a cannot-link forbids.
    """

    def __init__(
        self, size: int, must_link: Sequence[Sequence[int]], cannot_link: Iterable[Sequence[int]]
    ) -> None:
        self._parents = list(range(size))
        self._final = list(range(size))  # with the must-links
        self._traits: dict[int, dict[Hashable, Hashable]] = defaultdict(dict)  # by final root
        for group in must_link:
            for key in group:
                self._final[_root(self._final, key)] = _root(self._final, group[0])
        for number, group in enumerate(cannot_link):
            for key in group:
                self.set_trait(key, number, key)

    def set_trait(self, key: int, trait: Hashable, value: Hashable) -> None:
        """Gives a cluster a trait's value. No union may give a cluster two values of one trait."""
        self._traits[_root(self._final, key)].setdefault(trait, value)

    def join(self, source: int, target: int) -> bool:
        """Puts the source's cluster into the target's, if it may. Returns whether they are now one."""
        ours, theirs = _root(self._final, source), _root(self._final, target)
        if ours != theirs:
            if traits := self._traits.get(ours):
                others = self._traits[theirs]
                if any(others.get(trait, value) != value for trait, value in traits.items()):
                    return False
                others.update(self._traits.pop(ours))
            self._final[ours] = theirs
        self._parents[_root(self._parents, source)] = _root(self._parents, target)
        return True

    def roots(self, *, final: bool = False) -> Ids:
        """Returns the root of each key's cluster."""
        parents = np.array(self._final if final else self._parents, np.int32)
        while not np.array_equal(parents, further := parents[parents]):
            parents = further
        return parents


def _root(parents: list[int], key: int) -> int:
    while parents[key] != key:
        parents[key] = parents[parents[key]]
        key = parents[key]
    return key
