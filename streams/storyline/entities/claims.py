"""What an account says of itself: the names that it goes by, and what its description is about."""

import re
from collections.abc import Iterator

from storyline.entities import lexicons
from storyline.entities.keys import name_key
from storyline.posts.names import Role, fold_name
from storyline.posts.records import Profile

_NICKNAME = re.compile(r"""\s["“'‘(][^\s"”'’)]+["”'’)](?=\s)""")  # Glenn 'GT' Thompson
_REMARK = re.compile(r"\s(?:for|4|[-–—|·•])\s.*")  # Ann Lee for Mayor
_UNSPACED = re.compile(r"(?<=[a-z]\.)(?=[A-Z])")  # Dr.Lee
_LINK = re.compile(r"https?://\S+")
_HANDLE = re.compile(r"@\w+")
_RELATIVE = re.compile(  # the words after "wife of", which name someone else
    rf"\b(?:{'|'.join(sorted(lexicons.RELATIONS))}) (?:of|to|de|del|do|da|con|com) (?=(\w+(?: \w+){{0,5}}))"
)
_OFFICES = lexicons.TITLES - lexicons.WIVES
_STEM = 5  # letters, which make senator and senate one word
_LONGEST = 4  # words of a name in a description


def profile_keys(profile: Profile) -> list[str]:
    """The keys that a profile's name may have, the most literal first."""
    keys = [name_key(profile.name, role) for role in (Role.ORGANISATION, Role.PERSON)]
    plain = _REMARK.sub("", _NICKNAME.sub("", _UNSPACED.sub(" ", profile.name)))
    if plain != profile.name and " " in (key := name_key(plain, Role.PERSON)):
        keys.append(key)
    return [key for key in dict.fromkeys(keys) if key]


def handle_letters(handle: str) -> Iterator[str]:
    """The letters of the names that a handle may spell: `ottovarga` for `real_otto_varga`."""
    letters = handle.replace("_", "")
    for prefix in lexicons.HANDLE_PREFIXES:
        if letters.startswith(prefix):
            yield from (letters[len(prefix) :].removesuffix(suffix) for suffix in lexicons.HANDLE_SUFFIXES)


def titled_letters(account: str) -> Iterator[str]:
    """What follows a title in a handle: `varga` for `@MayorVarga`."""
    letters = account[1:].replace("_", "")
    return (letters[at:] for at in range(3, len(letters) - 3) if letters[:at] in _OFFICES)


def formal(key: str) -> tuple[str, str]:
    """A person's key with the formal first name and without middle initials; and those initials."""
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
    """Every handle and run of words in a description, any of which may be a key."""
    parts = fold_name(profile.description).split()
    runs = {" ".join(parts[at : at + size]) for at in range(len(parts)) for size in range(1, _LONGEST + 1)}
    return runs.union(_HANDLE.findall(profile.description.casefold()))


def described_owners(profile: Profile) -> set[str]:
    """The runs of a description that complete the profile's name: Otto Varga, if that is `Mayor Varga`."""
    *given, surname = name_key(profile.name, Role.PERSON).split() or [""]
    runs = {
        key
        for key in described_keys(profile)
        if key.endswith(f" {surname}") and all(f" {part}" in f" {key}" for part in given)
    }
    relatives = _RELATIVE.findall(fold_name(profile.description)) if runs else []
    return {key for key in runs if not any(f" {key} " in f" {each} " for each in relatives)}


def are_akin(first: Profile, second: Profile) -> bool:
    """Whether two profiles of one name describe one owner: one cites the other, or they share a subject.

    Bearers of a common surname must share two.
    """
    cites = any(f"@{a.handle.casefold()}" in described_keys(b) for a, b in ((first, second), (second, first)))
    names = [key.split() for each in (first, second) for key in profile_keys(each)[-1:]]
    shared = (_stems(first) & _stems(second)) - {part[:_STEM] for name in names for part in name}
    return cites or len(shared) > any(name[-1] in lexicons.COMMON_NAMES for name in names)


def _stems(profile: Profile) -> set[str]:
    said = fold_name(_LINK.sub("", f"{profile.name} {profile.description} {profile.location}")).split()
    said += [title for title in lexicons.SHORT_TITLES if profile.handle.casefold().startswith(title)]
    said = [lexicons.SHORT_TITLES.get(word, word) for word in said]
    return {word[:_STEM] for word in said if len(word) > 3 and word not in lexicons.BOILERPLATE}
