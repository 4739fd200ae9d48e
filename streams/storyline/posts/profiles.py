"""Reduces the sightings of accounts to one profile each."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import astuple

from storyline.posts.records import Follow, Profile


class ProfileIndex:
    """The latest profile, former handles and follows of each account, by `@handle`.

    A mention gives only a handle, an id and a name, so such a sighting never overrides a fuller one of the
    same account. An account that changed its handle is known by its id.
    """

    def __init__(self, sightings: Iterable[Profile], follows: Iterable[Follow]) -> None:
        holder: dict[str, Profile] = {}  # the last sighting under each handle
        fullest: dict[str, Profile] = {}  # of each account: by id, or else by handle
        for profile in sightings:
            if not profile.handle:
                continue
            key = _key(profile)
            if _is_later(profile, holder.setdefault(key, profile)):
                holder[key] = profile
            account = f"@id:{profile.id}" if profile.id else key
            if _is_fuller(profile, fullest.setdefault(account, profile)):
                fullest[account] = profile

        self.latest: dict[str, Profile] = {}
        self.renamed: dict[str, str] = {}  # `@id:123` or a former handle, to the present one
        self.former: dict[str, list[str]] = defaultdict(list)
        for account, profile in fullest.items():
            key = _key(profile)
            if profile.id and holder[key].id not in (None, profile.id):
                continue  # its handle has passed to someone else
            if profile.id:
                self.renamed[account] = key
            if _is_fuller(profile, self.latest.setdefault(key, profile)):
                self.latest[key] = profile
        for key in sorted(holder.keys() - self.latest.keys()):
            if present := self.renamed.get(f"@id:{holder[key].id}"):
                self.renamed[key] = present
                self.former[present].append(key)

        self.followed: dict[str, set[str]] = {}  # by each account that has a profile
        for follow in follows:
            follower, followed = (
                self.renamed.get(key, key) for key in (f"@{follow.follower}", f"@{follow.followed}")
            )
            if follower in self.latest and follower != followed:
                self.followed.setdefault(follower, set()).add(followed)
        self.verified = {key for key, profile in self.latest.items() if profile.verified}
        self.notable = self.verified | self.followed.keys()  # may be someone's, though no post shows them


def _key(profile: Profile) -> str:
    return "@" + profile.handle.casefold()


def _is_fuller(a: Profile, b: Profile) -> bool:
    if a is b:
        return False
    a_full, b_full = (bool(p.verified or p.description or p.location) for p in (a, b))
    return a_full if a_full != b_full else _is_later(a, b)


def _is_later(a: Profile, b: Profile) -> bool:
    if a.seen_ms != b.seen_ms:
        return a.seen_ms > b.seen_ms
    return a != b and (a.verified, repr(astuple(a))) > (b.verified, repr(astuple(b)))
