"""Gives each entity its id, name and aliases."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from storyline.entities.types import Entity
from storyline.posts.names import fold_name
from storyline.posts.profiles import ProfileIndex

Spellings = Sequence[tuple[str, int]]  # texts, with how often each is used

_FIRST = 4  # spellings that come before the handles, so that a short list of aliases shows both


class Members(NamedTuple):
    """What makes up each entity, by its main key."""

    spellings: Mapping[int, Spellings]
    accounts: Mapping[int, Sequence[str]]  # the main one first
    absorbed: Mapping[int, Sequence[str]]  # keys that could have been entities of their own


def describe(
    keys: Sequence[str], kinds: Mapping[int, str], members: Members, seen: ProfileIndex
) -> dict[int, Entity]:
    """The entity of each main key in `kinds`."""
    entities = {}
    for main, kind in kinds.items():
        key, accounts = keys[main], members.accounts.get(main, ())
        handles = [each for account in accounts for each in (account, *seen.former.get(account, ()))]
        if is_account(key):
            entity = _account(key, handles, seen)
        else:
            entity = _named(key, kind, members.spellings[main], handles)
        if absorbed := members.absorbed.get(main):
            unlisted = set(absorbed).difference(map(fold_name, entity.aliases))
            entity = replace(entity, former_ids=tuple(sorted(each.replace(" ", "-") for each in unlisted)))
        entities[main] = entity
    return entities


def retire_ids(entities: dict[int, Entity], partings: Sequence[tuple[int, int]]) -> None:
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


def is_account(key: str) -> bool:
    return key[0] == "@" and len(key) > 1


def _account(key: str, others: list[str], seen: ProfileIndex) -> Entity:
    if key.startswith("@id:"):
        return Entity(key, f"account {key[4:]}", "account", aliases=tuple(others))
    aliases = (*seen.former.get(key, ()), *others)
    profile = seen.latest.get(key)
    if profile and profile.verified and profile.name.strip()[:1] not in ("", "@"):  # no one else's handle
        aliases = (profile.name, *aliases)
    return Entity(key, key, "account", key[1:], aliases)


def _named(key: str, kind: str, spellings: Spellings, handles: list[str]) -> Entity:
    if len(spellings) == 1:
        best = {fold_name(spellings[0][0]): spellings[0][0]}
    else:
        best = _best_spellings(spellings, kind)
    name = best.pop(key, None) or _within(list(best.values()), key)
    handle = next((each[1:] for each in handles if not each.startswith("@id:")), None) if handles else None
    others = tuple(best.values())
    return Entity(key.replace(" ", "-"), name, kind, handle, (*others[:_FIRST], *handles, *others[_FIRST:]))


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


def _within(texts: list[str], key: str) -> str:
    """The part of a text that folds to `key`: Cameron in Mr Cameron's."""
    for text in texts:
        parts = text.removesuffix("'s").removesuffix("’s").split()
        for first in range(len(parts)):
            for stop in range(first + 1, len(parts) + 1):
                if fold_name(run := " ".join(parts[first:stop]).rstrip(",:")) == key:
                    return run
    return key.title()
