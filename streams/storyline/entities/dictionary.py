"""The distinct keys of a corpus: folded names, `@handles` and `$tickers`."""

from collections.abc import Iterable, Iterator

import numpy as np

from storyline.arrays.types import Ids, Longs, Mask
from storyline.entities import profile_names
from storyline.entities.constraints import Constraints
from storyline.entities.documents import Documents
from storyline.entities.keys import fold_label, is_account, is_ticker, name_key, without_symbol
from storyline.posts.names import Name, Role, fold_name
from storyline.posts.profiles import ProfileIndex

_ROLES = len(Role)


class Dictionary:
    """Numbers the keys of a corpus. They are sorted, so the order of posts makes no difference.

    They come from the spellings in use, from constraints, and from the profiles of accounts that matter.
    """

    def __init__(
        self, documents: Documents, uses: Longs, seen: ProfileIndex, constraints: Constraints
    ) -> None:
        spellings = documents.spellings
        detached = {fold_name(each) for each in constraints.detached}
        self._handles = {old: new for old, new in seen.renamed.items() if old not in detached}
        roles = np.array([name.role for name in spellings], np.int64)
        live = np.flatnonzero((uses > 0) | (roles == Role.REPOSTER)).tolist()
        linked = [label for group in constraints.must_link for label in group]
        self._literal = {fold_label(each) for each in constraints.alone}
        self._literal.update(fold_name(each) for each in linked if not name_key(each, Role.PERSON))
        self._literal.update(fold_name(spellings[n].text) for n in live if spellings[n].role == Role.GIVEN)

        self._symbols = {tag[1:].lower() for tag in documents.tags if tag[0] == "$"}
        of_name = [self._key(name) for name in spellings]
        keys = {of_name[n] for n in live} | seen.notable | {f"${each}" for each in self._symbols}
        active = seen.notable.union(of_name[n] for n in live if spellings[n].role != Role.REPOSTER)
        read = (
            (each, profile_names.read_profile_name(seen.latest[each]))
            for each in sorted(active & seen.latest.keys())
        )
        profiled = {account: name for account, name in read if name}
        self.profile_names = {account: name.keys for account, name in profiled.items()}
        self.unposted: dict[str, str] = {}  # how to write a name that the recogniser may never have found
        for name in profiled.values():
            if name.text:
                self.unposted.setdefault(name.keys[-1], name.text)
        for label in sorted(linked):
            if keys.isdisjoint(self._readings(label)):
                self.unposted[next(self._readings(label))] = label
        self.keys = sorted((keys | self.unposted.keys()) - {""})
        self.index = dict(zip(self.keys, range(len(self.keys)), strict=True))
        self.of_name: Ids = np.array([self.index.get(key, -1) for key in of_name], np.int32)

        self.accounts: Mask = np.array([is_account(key) for key in self.keys], np.bool_)
        self.tickers: Mask = np.array([is_ticker(key) for key in self.keys], np.bool_)
        self.names: Mask = ~self.accounts & ~self.tickers
        self.sizes = np.array([key.count(" ") + 1 for key in self.keys], np.int32)  # in words
        known = self.of_name >= 0
        cells = self.of_name[known].astype(np.int64) * _ROLES + roles[known]
        self.by_role = np.bincount(cells, uses[known], len(self.keys) * _ROLES).reshape(-1, _ROLES)
        self.given: Mask = self.by_role[:, Role.GIVEN] > 0
        self.active: Mask = self.by_role[:, Role.MENTION : Role.REPOSTER].sum(axis=1) > 0  # in posts
        verified = (each for each in seen.verified & profiled.keys() if self.active[self.index[each]])
        self.verified_names = self.mask(profiled[each].keys[-1] for each in verified) & (self.sizes > 1)
        self.symbols = self.mask(key[1:] for key in self.keys if key[0] == "$")  # tickers without the `$`
        self.linked = self.mask(linked)
        self.fixed = self.given | self.mask(constraints.alone)  # the model joins these to no other

    def __len__(self) -> int:
        return len(self.keys)

    def look_up(self, spellings: Iterable[Name]) -> Ids:
        """Returns the number of each spelling's key, or -1."""
        return np.array([self.index.get(self._key(name), -1) for name in spellings], np.int32)

    def find(self, labels: Iterable[str]) -> list[int]:
        """Returns the keys that users mean by these labels, leaving out any that the corpus lacks."""
        found = ([self.index[key] for key in self._readings(label) if key in self.index] for label in labels)
        return [keys[0] for keys in found if keys]

    def mask(self, labels: Iterable[str]) -> Mask:
        """Marks the keys that these names, as a user typed them, refer to."""
        mask = np.zeros(len(self.keys), np.bool_)
        mask[self.find(labels)] = True
        return mask

    def _key(self, name: Name) -> str:
        text, role = name.text, name.role
        if role <= Role.ORGANISATION:
            key = name_key(text, role, self._literal)
            return key if key in self._literal or not self._symbols else without_symbol(key, self._symbols)
        key = fold_name(text) if role == Role.GIVEN else "@" + text.casefold()
        return self._handles.get(key, key)

    def _readings(self, label: str) -> Iterator[str]:
        folded = fold_label(label)
        yield self._handles.get(folded, folded)
        if folded[:1] != "$":
            yield from filter(None, (name_key(label, role) for role in (Role.PERSON, Role.ORGANISATION)))
