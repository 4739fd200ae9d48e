"""What analysts' corrections come to, replayed in the order of the log."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, combinations

from storyline.entities.constraints import Constraints
from storyline.entities.correction_log import rejoins, standing_corrections
from storyline.entities.keys import fold_label
from storyline.entities.rosters import Member
from storyline.posts.records import Correction

_GENERATION = re.compile(r"(?<=\w)~\d+$")  # of an id


class Corrections:
    """The corrections that stand, by folded name. `renamed` leads from former handles to present ones.

    A split parts its first name from whatever holds it; a second name says what that was. A split
    of a name that a merge brought in only undoes that merge. A split account stays so under any handle.
    The members of `rosters` count as merges that came before every correction.
    """

    def __init__(
        self,
        corrections: Iterable[Correction],
        renamed: Mapping[str, str] | None = None,
        rosters: Sequence[Sequence[Member]] = (),
    ) -> None:
        self.hidden: dict[str, str] = {}  # to the name as written
        self.handles = dict(renamed or {})  # without the former handles that were split from their accounts
        self._split: set[str] = set()
        self._merges: list[list[str]] = []
        self._renamed = renamed or {}
        self._merges_of: dict[str, set[int]] = defaultdict(set)  # by name, or by account under any handle
        self._partings: list[tuple[str, str]] = []
        self._written: dict[str, str] = {}  # the first spelling of each merged name
        self._apart = [tuple(member.labels[0] for member in roster) for roster in rosters]
        self._listed = [member.labels for roster in rosters for member in roster]
        for member in self._listed:
            self._merge(member)
        standing = standing_corrections(corrections)
        for correction in (each for each in standing if not each.examples and not rejoins(each)):
            names = [_GENERATION.sub("", name) for name in correction.names]
            labels = list(map(fold_label, names))
            match correction.action:
                case "merge":
                    self._merge(names)
                case "separate":
                    self._apart.append(tuple(labels))
                    for whole, part in combinations(sorted(self._present(labels), key=self._place), 2):
                        self._unmerge(part, whole, or_else_all=False)
                case "split":
                    self._part(*labels[:2])
                case "hide":
                    self.hidden.update(zip(labels, correction.names, strict=True))
                case "show":
                    for label in labels:
                        self.hidden.pop(label, None)
        self._groups = _groups_of(self._present(merge) for merge in self._merges)

    def constraints(self) -> Constraints:
        """Returns what the resolver must obey. A member with one name is listed, so that it is looked for."""
        groups = [group for label, group in sorted(self._groups.items()) if label == group[0]]
        merged = [tuple(self._written.get(label, label) for label in group) for group in groups]
        return Constraints(
            must_link=(*merged, *(member for member in self._listed if len(member) == 1)),
            cannot_link=tuple(self._apart),
            alone=tuple(sorted(self._split)),
            hidden=tuple(sorted(self.hidden)),
            partings=tuple(self._partings),
            detached=tuple(sorted(self._renamed.keys() - self.handles.keys())),
        )

    def _present(self, labels: Iterable[str]) -> list[str]:
        return [self.handles.get(label, label) for label in labels]

    def _merge(self, names: Sequence[str]) -> None:
        labels = list(map(fold_label, names))
        for label, name in zip(labels, names, strict=True):
            self._written.setdefault(label, name)
            self._merges_of[self._renamed.get(label, label)].add(len(self._merges))
        self._merges.append(labels)

    def _place(self, label: str) -> int:
        """Returns how far from the front a name stands in its merges. Of two, the further one leaves."""
        return min((self._present(self._merges[n]).index(label) for n in self._holding(label)), default=0)

    def _part(self, alias: str, origin: str = "") -> None:
        part, whole = self._present([alias, origin])
        if part != whole:
            self._split.add(part)
        if part == whole or not origin:  # a former handle leaves its own account
            self.handles.pop(alias, None)
            self._split.add(part := alias)
        if not self._unmerge(part, self.handles.get(origin, origin)) and origin and origin != alias:
            self._partings.append((alias, origin))

    def _unmerge(self, part: str, whole: str, *, or_else_all: bool = True) -> bool:
        """Takes `part` out of the merges that tie it to `whole`, or else all. Whether it was in any."""
        holding = {n: merge for n, merge in self._holding(part).items() if len(merge) > 1}
        tied, reached = set[str](), {whole} - {part}
        while holding and reached:
            tied |= reached
            merges = (merge for label in reached for merge in self._holding(label).values())
            reached = set[str]().union(*merges) - tied - {part}
        for n in [n for n, merge in holding.items() if not tied.isdisjoint(merge)] or (
            holding if or_else_all else ()
        ):
            self._merges[n] = [each for each in self._merges[n] if self.handles.get(each, each) != part]
        return bool(holding)

    def _holding(self, label: str) -> dict[int, set[str]]:
        """The merges that have this name, by number."""
        numbers = self._merges_of.get(self._renamed.get(label, label), ())
        return {n: merge for n in numbers if label in (merge := set(self._present(self._merges[n])))}


def _groups_of(merges: Iterable[list[str]]) -> dict[str, list[str]]:
    """The group of each merged name. The latest merge gives a group its first name."""
    groups: dict[str, list[str]] = {}
    for labels in merges:
        if len(set(labels)) > 1:
            joined = {old[0]: old for old in (groups.get(label, [label]) for label in labels)}
            group = list(chain.from_iterable(joined.values()))
            groups.update(dict.fromkeys(group, group))
    return groups
