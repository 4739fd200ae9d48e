"""How well names map to accounts: legislators and their profiles, and a namesake in the news.

python -m tests.benchmarks.accounts [../shared/data]
"""

import gzip
import json
import zlib
from typing import NamedTuple

from storyline.posts.names import Name, Role
from storyline.posts.records import Follow, Profile
from tests.benchmarks.corpora import parser_for, print_table
from tests.benchmarks.resolver_inputs import load_input
from tests.entities.corpus import Corpus


class Legislator(NamedTuple):
    name: str
    accounts: frozenset[str]

    def half(self, bit):
        """One of two halves, by a bit of the name's hash."""
        return zlib.crc32(self.name.encode()) >> bit & 1


def read_legislators(data):
    """The members of Congress who have a profile, and all the profiles, committees' and caucuses' too."""
    folder = data / "accounts" / "profiles"
    profiles = {
        user["id_str"]: Profile(
            user["screen_name"].casefold(),
            user["id_str"],
            *(user[field] for field in ("name", "description", "location", "verified")),
        )
        for user in json.loads(gzip.decompress((folder / "list-members.json.gz").read_bytes()))["users"]
    }
    members = [
        Legislator(
            member["name"],
            frozenset(
                f"@{profiles[each['id']].handle}" for each in member["accounts"] if each["id"] in profiles
            ),
        )
        for member in json.loads((folder / "historical-users-filtered.json").read_bytes())
        if member["type"] == "member"
    ]
    return [member for member in members if member.accounts], list(profiles.values())


def mapped(members, profiles):
    """The accounts that each member gets, when each is named in one post and no post mentions an account."""
    corpus = Corpus([[member.name] for member in members], profiles)
    entities = {member: corpus.entities.get(corpus[Name(member.name, Role.PERSON)]) for member in members}
    return {
        member: {alias for alias in entity.aliases if alias[0] == "@"} if entity else set()
        for member, entity in entities.items()
    }


def score(found):
    """Precision and recall. A name is right if it has an account, and every account it has is its own."""
    right = sum(bool(accounts) and accounts <= member.accounts for member, accounts in found.items())
    return right / sum(map(bool, found.values())), right / len(found)


def orphans_mapped(members, profiles):
    """With every account of half the members removed: how many of those still get one, and of how many."""
    orphans = [member for member in members if member.half(1)]
    gone = {account for member in orphans for account in member.accounts}
    found = mapped(members, [profile for profile in profiles if f"@{profile.handle}" not in gone])
    return sum(bool(found[member]) for member in orphans), len(orphans)


def joined(resolution):
    named = (entity for entity in resolution.entities if entity.kind != "account")
    return {(entity.name, alias) for entity in named for alias in entity.aliases if alias[0] == "@"}


def main():
    data = parser_for(__doc__).parse_args().data
    members, profiles = read_legislators(data)
    found = mapped(members, profiles)
    parts = {"development half": [0], "held-out half": [1], "all": [0, 1]}
    rows = []
    for label, halves in parts.items():
        part = {member: accounts for member, accounts in found.items() if member.half(0) in halves}
        rows.append([label, len(part), *(f"{figure:.3f}" for figure in score(part))])
    print_table(["Legislators", "Names", "Precision", "Recall"], rows)
    print("Orphaned names that map to an account: {} of {}".format(*orphans_mapped(members, profiles)))

    pheme = load_input(data, "pheme")
    before = joined(pheme.resolve())
    with gzip.open(data / "tweets" / "pheme" / "who-follows-whom.dat.gz", "rt") as lines:
        follows = [Follow(*(f"id:{each}" for each in line.split())) for line in lines]
    resolution = pheme._replace(follows=follows).resolve()
    after = joined(resolution)
    grown = [f"{name} {account}" for name, account in sorted(after - before)]
    print(f"PHEME, with {len(follows):,} follows. Joined through them: {', '.join(grown) or 'none'}")
    (brown,) = (entity for entity in resolution.entities if entity.id == "mike-brown")
    print(f"Mike Brown's account: {brown.handle or 'none'}")


if __name__ == "__main__":
    main()
