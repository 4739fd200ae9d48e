"""What analysts' corrections come to, replayed by time and then content so that arrival order has no say."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from storyline.entities.folding import fold
from storyline.entities.keys import name_key
from storyline.entities.names import Role
from storyline.posts.records import Correction

_GENERATION = re.compile(r"(?<=\w)~\d+$")  # of an id


class Rulings(NamedTuple):
    """Corrections in terms of the keys that a corpus has."""

    groups: list[list[int]]  # each is one entity, its main key first
    fixed: list[int]  # join nothing of their own accord
    partings: list[tuple[int, int]]  # an alias and the name that it was split from, oldest first
    hidden: list[int]


class Corrections:
    """The corrections that stand, by folded name.

    A split parts its first name from whatever holds it; a second name says what that was. A split
    of a name that a merge brought in only undoes that merge.
    """

    def __init__(self, corrections: Iterable[Correction]) -> None:
        self.split: set[str] = set()
        self.hidden: dict[str, str] = {}  # to the name as written
        self._groups: dict[str, list[str]] = {}
        self._partings: list[tuple[str, str]] = []
        for correction in sorted(set(corrections), key=lambda each: (each.time_ms, each.action, each.names)):
            labels = [fold(_GENERATION.sub("", name)) for name in correction.names]
            match correction.action:
                case "merge":
                    self._merge(labels)
                case "split":
                    self._split(*labels[:2])
                case "hide":
                    self.hidden.update(zip(labels, correction.names, strict=True))
                case "show":
                    for label in labels:
                        self.hidden.pop(label, None)

    @property
    def literal(self) -> set[str]:
        """Names that are keys as they stand, though rules would trim them or take them for junk."""
        return self.split | {label for label in self._groups if not name_key(label, Role.PERSON)}

    def accounts(self, handles: Mapping[str, str]) -> set[str]:
        """The merged accounts, which belong to their entities even before a post shows them."""
        return {handles.get(label, label) for label in self._groups if label[:1] == "@"}

    def rulings(self, index: Mapping[str, int], handles: Mapping[str, str]) -> Rulings:
        """Names that no post uses yet are left out. `handles` leads from former handles to present ones."""

        def found(labels: Iterable[str]) -> list[int]:
            keys = []
            for label in labels:
                trimmed = (name_key(label, role) for role in (Role.PERSON, Role.ORGANISATION))
                keys += [index[key] for key in (handles.get(label, label), *trimmed) if key in index][:1]
            return keys

        hidden = found(self.hidden)
        return Rulings(
            groups=[found(group) for label, group in sorted(self._groups.items()) if label == group[0]],
            fixed=[index[label] for label in self.split if label in index] + hidden,
            partings=[(pair[0], pair[1]) for pair in map(found, self._partings) if len(pair) == 2],
            hidden=hidden,
        )

    def _merge(self, labels: list[str]) -> None:
        group = list(dict.fromkeys(each for label in labels for each in self._groups.get(label, [label])))
        self._groups.update(dict.fromkeys(group, group))

    def _split(self, alias: str, origin: str | None = None) -> None:
        self.split.add(alias)
        if alias in self._groups:
            self._groups.pop(alias).remove(alias)
        elif origin and origin != alias:
            self._partings.append((alias, origin))
