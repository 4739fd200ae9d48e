"""What an account says of itself: the names that it goes by, and what its description is about."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from storyline.entities import lexicons
from storyline.entities.keys import name_key, written_form
from storyline.posts.names import Role, fold_name
from storyline.posts.records import Profile

_NICKNAME = re.compile(r"""\s["“'‘(][^\s"”'’)]+["”'’)](?=\s)""")  # Glenn 'GT' Thompson
_REMARK = re.compile(r"\s(?:for|4|[-–—|·•])\s.*")  # Ann Lee for Mayor
_UNSPACED = re.compile(r"(?<=[a-z]\.)(?=[A-Z])")  # Dr.Lee
_LINK = re.compile(r"https?://\S+")
_HANDLE = re.compile(r"@\w+")
_CAMEL = re.compile(r"(?<=[a-z]{2})(?=[A-Z])")
_WORD = re.compile(r"[@#]?\w+(?:(?:-|['’](?!s\b))\w+)*|[,;|!]")
_RELATIVE = re.compile(  # "wife of the late Senator", before someone else's name
    rf"\b(?:{'|'.join(sorted(lexicons.RELATIONS))}) (?:of|to|de|del|do|da|con|com)(?: \w+){{0,3}}$"
)
_OPENINGS = lexicons.TITLES | lexicons.COMMON_NAMES
_NO_FIRST_NAMES = (
    lexicons.GENERIC | lexicons.VAGUE | lexicons.EPITHETS | lexicons.BOILERPLATE | lexicons.HANDLE_AFFIXES
)
_STEM = 5  # letters, which make senator and senate one word
_LONGEST = 4  # words of a name in a description


class ProfileName(NamedTuple):
    """The name that an account gives itself."""

    keys: list[str]  # the most literal first
    text: str | None  # of the last key, if that has several words


def read_profile_name(profile: Profile) -> ProfileName | None:
    """Returns the keys that a profile's name may have, and the plainest way to write it."""
    keys = [name_key(profile.name, role) for role in (Role.ORGANISATION, Role.PERSON)]
    spaced = _UNSPACED.sub(" ", profile.name)
    if " " not in spaced and _CAMEL.split(spaced)[0].casefold() in _OPENINGS:
        spaced = _CAMEL.sub(" ", spaced)  # RepOttoVarga
    plain = _REMARK.sub("", _NICKNAME.sub("", spaced))
    key = keys[1] if plain == profile.name else name_key(plain, Role.PERSON)
    if key and key != fold_name(spaced) and (described := _complete_name(key, profile.description)):
        plain, key = described, fold_name(described)
    if " " in key:
        keys.append(key)
    if not (keys := [key for key in dict.fromkeys(keys) if key]):
        return None
    return ProfileName(keys, written_form([plain, profile.name], keys[-1]) if " " in keys[-1] else None)


def _complete_name(key: str, description: str) -> str | None:
    """Finds the full name of `Mayor Varga` in a description such as "The office of Otto Varga"."""
    if " " in key and key.split()[0] in lexicons.COMMON_NAMES:
        return None
    words = _WORD.findall(description)
    folded, surname = [fold_name(word) for word in words], key.split()
    for at in range(1, len(words)):
        if folded[at : at + len(surname)] == surname:
            first = at - 1 - (len(folded[at - 1]) == 1 and at > 1)  # past a middle initial
            relative = _RELATIVE.search(" ".join(folded[:first]))
            if words[first].istitle() and folded[first] not in _NO_FIRST_NAMES and not relative:
                return " ".join([words[first], *words[at : at + len(surname)]])
    return None


def profile_letters(keys: Sequence[str]) -> Iterator[str]:
    """Returns the letters of the names that a profile may spell: `ottovarga` for `RepOttoVarga`."""
    for key in keys:
        yield key.replace(" ", "")
        if " " not in key:
            yield from (key[at:] for at in range(3, len(key) - 6) if key[:at] in lexicons.HANDLE_AFFIXES)


@lru_cache(1 << 15)
def first_names_like(name: str) -> list[str]:
    """The formal and familiar forms of a first name, other than itself."""
    formal = lexicons.FORMAL_NAMES.get(name, name)
    if formal not in lexicons.FORMAL_NAMES.values():
        return []
    return sorted(
        {formal, *(short for short, long in lexicons.FORMAL_NAMES.items() if long == formal)} - {name}
    )


def formal(key: str) -> tuple[str, str]:
    """Returns a person's key with the formal first name and no middle initials, and those initials."""
    first, *others = key.split()
    initials = "".join(part for part in others[:-1] if len(part) == 1)
    rest = [part for part in others[:-1] if len(part) > 1] + others[-1:]
    return " ".join([lexicons.FORMAL_NAMES.get(first, first), *rest]), initials


def is_imitation(profile: Profile | None) -> bool:
    """Whether an account admits that it is not whom its name says."""
    if profile is None:
        return False
    admissions = lexicons.PARODY if profile.verified else lexicons.IMITATION
    return not admissions.isdisjoint(fold_name(f"{profile.name} {profile.description}").split())


def described_keys(profile: Profile) -> set[str]:
    """Returns every handle and run of words in a profile's description that may be a name's key."""
    parts = fold_name(profile.description).split()
    runs = {" ".join(parts[at : at + size]) for at in range(len(parts)) for size in range(1, _LONGEST + 1)}
    return runs.union(_HANDLE.findall(profile.description.casefold()))


def are_akin(first: Profile, second: Profile) -> bool:
    """Whether two profiles of one name describe one owner: one cites the other, or they share a subject.

    Disambiguator of a common surname must share two.
    """
    cites = any(f"@{a.handle.casefold()}" in described_keys(b) for a, b in ((first, second), (second, first)))
    names = [name.keys[-1].split() for each in (first, second) if (name := read_profile_name(each))]
    shared = (_stems(first) & _stems(second)) - {part[:_STEM] for name in names for part in name}
    return cites or len(shared) > any(name[-1] in lexicons.COMMON_NAMES for name in names)


def _stems(profile: Profile) -> set[str]:
    said = fold_name(_LINK.sub("", f"{profile.name} {profile.description} {profile.location}")).split()
    said += [title for title in lexicons.SHORT_TITLES if profile.handle.casefold().startswith(title)]
    said = [lexicons.SHORT_TITLES.get(word, word) for word in said]
    return {word[:_STEM] for word in said if len(word) > 3 and word not in lexicons.BOILERPLATE}
