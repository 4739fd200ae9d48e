"""Gives each entity its id, name, kind and aliases."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from storyline.arrays.types import Floats, Longs, Mask
from storyline.entities.constraints import Constraints
from storyline.entities.keys import written_form
from storyline.entities.matching.merging import Merges
from storyline.entities.types import Entity
from storyline.posts.names import Name, Role, fold_name
from storyline.posts.profiles import ProfileIndex

Spellings = Sequence[tuple[str, int]]  # texts, with how often each is used

_FIRST = 4  # spellings that come before the handles, so that a short list of aliases shows both
_FULLER = 4  # a name with more words is shown unless the shorter one is this much commoner


def describe_entities(
    merges: Merges,
    roots: Longs,
    names: Sequence[Name],
    uses: Longs,
    seen: ProfileIndex,
    constraints: Constraints,
) -> dict[int, Entity]:
    """Builds the entity of each of these roots."""
    describer = _Describer(merges, names, uses, seen, constraints)
    entities = {root: describer.describe(root) for root in roots.tolist()}
    pairs = (merges.evidence.dictionary.find(pair) for pair in constraints.partings)
    _retire_ids(
        entities, [(int(merges.usual[pair[0]]), int(merges.usual[pair[1]])) for pair in pairs if pair[1:]]
    )
    return entities


class _Describer:
    def __init__(
        self, merges: Merges, names: Sequence[Name], uses: Longs, seen: ProfileIndex, constraints: Constraints
    ) -> None:
        evidence, self._seen, self._detached = merges.evidence, seen, set(constraints.detached)
        dictionary = self._dictionary = evidence.dictionary
        self._keys, self._owners = dictionary.keys, {key: n for n, key in enumerate(merges.owners)}
        self._is_name: list[bool] = (evidence.in_posts & (evidence.uses > 0) & (merges.usual >= 0)).tolist()
        self._members: dict[int, list[int]] = defaultdict(list)
        for key, root in enumerate(merges.usual.tolist()):
            self._members[root].append(key)
        self._spellings: dict[int, list[tuple[str, int]]] = defaultdict(list)
        self._numbers: dict[int, list[str]] = defaultdict(list)  # accounts that posts give as `@id:123`
        for name, key, used in zip(names, dictionary.of_name.tolist(), uses.tolist(), strict=True):
            if used and name.role <= Role.GIVEN:
                self._spellings[key].append((name.text, used))
            elif (used or name.role == Role.REPOSTER) and name.text.startswith("id:"):
                self._numbers[key].append(f"@{name.text}")
        self._chosen: dict[int, list[int]] = defaultdict(list)  # by users, for each root
        for group in constraints.must_link:
            for key in dictionary.find(group):
                self._chosen[int(merges.usual[key])].append(key)

        self._lean: list[float] = (lean := _find_kinds(merges)).tolist()
        self._standing: list[float] = _rank_names(merges, lean[merges.roots] > 0).tolist()
        shown = {
            (keys[-1], merges.roots[dictionary.index[each]])
            for each, keys in dictionary.profile_names.items()
        }
        self._shown = Counter(name for name, _ in shown)

    def describe(self, root: int) -> Entity:
        members, chosen, keys = self._members[root], self._chosen.get(root, []), self._keys
        names = [key for key in members if self._is_name[key]]
        accounts = [key for key in members if self._dictionary.accounts[key]]
        if len(accounts) > 1:
            first = {key: n for n, key in reversed(list(enumerate(chosen)))}
            accounts.sort(key=lambda key: (self._owners.get(key, len(keys)), first.get(key, 0)))
        former = self._seen.former
        handles = [each for key in accounts for each in (keys[key], *former.get(keys[key], ()))]
        handles = [
            each
            for each in handles
            if each not in self._detached or self._dictionary.index.get(each) in accounts
        ]
        if names:
            main = next((key for key in chosen if self._is_name[key]), None)
            main = max(names, key=self._standing.__getitem__) if main is None else main
            entity = self._named(root, main, members, handles)
        elif accounts:
            entity = self._account(keys[accounts[0]], handles[1:])
        else:
            entity = Entity(keys[members[0]], keys[members[0]].upper(), "organisation")
        numbers = [each for key in accounts for each in self._numbers.get(key, ())]
        if len(members) == 1 and not numbers:
            return entity
        unlisted = {*(keys[key] for key in names), *numbers}.difference(map(fold_name, entity.aliases))
        return replace(
            entity, former_ids=tuple(sorted({each.replace(" ", "-") for each in unlisted} - {entity.id}))
        )

    def _named(self, root: int, main: int, members: list[int], handles: list[str]) -> Entity:
        key, lean = self._keys[main], self._lean[root]
        kind = "person" if lean > 0 else "organisation" if lean < 0 else "name"
        spellings = [each for member in members if self._is_name[member] for each in self._written(member)]
        best = (
            {fold_name(spellings[0][0]): spellings[0][0]}
            if len(spellings) == 1
            else _best_spellings(spellings, kind)
        )
        name = best.pop(key, None) or written_form(best.values(), key) or key.title()
        others = list(best.values())
        others += [self._keys[each].upper() for each in members if self._dictionary.tickers[each]]
        posted = len(others)
        for account in handles:
            if (
                (shown := self._profile_name(account))
                and " " in shown
                and fold_name(shown) not in (key, *best)
            ):
                others.append(best.setdefault(fold_name(shown), shown))
        fuller = [each for each in others[posted:] if fold_name(each).endswith(f" {key}")]
        if kind == "person" and " " not in key and fuller and main not in self._chosen.get(root, ()):
            others[others.index(fuller[0])], name = name, fuller[0]  # only the profile has the first name
        handle = next((each[1:] for each in handles if not each.startswith("@id:")), None)
        return Entity(
            key.replace(" ", "-"), name, kind, handle, (*others[:_FIRST], *handles, *others[_FIRST:])
        )

    def _written(self, key: int) -> Spellings:
        text = self._keys[key]
        return self._spellings.get(key) or [(self._dictionary.unposted.get(text, text.title()), 1)]

    def _account(self, key: str, others: list[str]) -> Entity:
        """Describes an account by its profile's name, adding its handle where that could be another's."""
        if key.startswith("@id:"):
            return Entity(key, f"account {key[4:]}", "account", aliases=tuple(others))
        if not (name := self._profile_name(key)):
            return Entity(key, key, "account", key[1:], tuple(others))
        folded, verified = self._dictionary.profile_names[key][-1], key in self._seen.verified
        taken = folded in self._dictionary.index and self._is_name[self._dictionary.index[folded]]
        believed = verified or (" " in folded and not taken)
        if believed and not taken and self._shown[folded] == 1:
            return Entity(key, name, "account", key[1:], tuple(others))
        return Entity(key, f"{name} ({key})", "account", key[1:], (*[name] * believed, *others))

    def _profile_name(self, account: str) -> str | None:
        """Returns the name in a profile without titles or ornaments, unless it is a handle."""
        if not (keys := self._dictionary.profile_names.get(account)):
            return None
        written = " ".join(self._seen.latest[account].name.split())
        name = self._dictionary.unposted.get(keys[-1], written)
        return None if name.startswith("@") else name


def _find_kinds(merges: Merges) -> Floats:
    """Returns, by root, a figure above 0 for a person, below for an organisation, and 0 if unknown."""
    evidence, dictionary = merges.evidence, merges.evidence.dictionary
    recognised = dictionary.by_role[:, : Role.GIVEN].any(axis=1) | ~dictionary.given
    votes = evidence.uses * recognised * np.where(dictionary.sizes > 1, _FULLER, 1)
    leans = votes * (evidence.background.screening.person - 0.5)
    leans -= dictionary.tickers * np.bincount(evidence.background.mentions.keys, minlength=len(votes))
    return np.bincount(merges.roots, leans * (merges.usual >= 0), len(votes)).astype(np.float64)


def _rank_names(merges: Merges, person: Mask) -> Floats:
    """Scores each name as the one to show: its uses, weighted towards fuller names and against symbols."""
    dictionary = merges.evidence.dictionary
    fitness = np.where(
        dictionary.sizes > 1, np.where(person, 1e6, _FULLER), np.where(dictionary.symbols, 0.02, 1)
    )
    for key in np.flatnonzero(
        (dictionary.sizes > 1) & (np.bincount(merges.roots)[merges.roots] > 1)
    ).tolist():
        words = dictionary.keys[key].split()
        ticker = dictionary.index.get(f"${words[0]}")
        if ticker is not None and merges.roots[ticker] == merges.roots[key]:
            fitness[key] /= 2 * _FULLER  # it may open with the ticker's symbol by accident
        elif person[key] and sum(len(word) > 1 for word in words) == 3:
            fitness[key] *= _FULLER
    return np.asarray(merges.evidence.uses * fitness * np.where(merges.odd, 1e-3, 1))


def _retire_ids(entities: dict[int, Entity], partings: Sequence[tuple[int, int]]) -> None:
    """Gives a new id to each entity that a part was split from, and leaves the old one to both.

    labour ─ split Lab ─▶ labour~2 ─ split @labour ─▶ labour~3
    """
    parts: dict[int, list[int]] = defaultdict(list)
    for part, origin in partings:
        if origin in entities:
            parts[origin].append(part)
    for origin, parted in parts.items():
        first = entities[origin].id
        ids = [first, *(f"{first}~{n + 2}" for n in range(len(parted)))]
        for n, heir in enumerate([*parted, origin], 1):
            if heir in entities:
                former = sorted({*entities[heir].former_ids, *ids[:-1][:n]})
                entities[heir] = replace(entities[heir], former_ids=tuple(former))
        entities[origin] = replace(entities[origin], id=ids[-1])


def _best_spellings(spellings: Spellings, kind: str) -> dict[str, str]:
    """One text for each folded form, the most used form first. Shouting and whispering count for less."""
    forms: Counter[str] = Counter()
    texts: Counter[str] = Counter()
    for text, count in spellings:
        texts[text] += count

    def rank(text: str) -> tuple[float, str]:
        careless = text.islower() or (text.isupper() and (kind == "person" or " " in text))
        return -texts[text] * (0.01 if careless else 1), text

    best: dict[str, str] = {}
    for text in sorted(texts, key=rank):
        form = fold_name(text)
        best.setdefault(form, text)
        forms[form] += texts[text]
    return {form: best[form] for form in sorted(forms, key=lambda form: (-forms[form], form))}
