"""Watches, which are stored story requests, and the rules for announcing that an answer has changed."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from xxhash import xxh3_64_hexdigest

from storyline.messages.common import ISSUE_PREFIX, Outcome
from storyline.messages.stories import NOTABLE, Reply, Request
from storyline.messages.wording import JOIN

MAX_WATCHES = 1000
REMOVED = "(removed)"  # in place of the name of an entity that no post has any more
AN_ISSUE = "(an issue)"  # in place of its name, which no index leads back to
_IS_HASH = re.compile("[#%][0-9a-f]{16}").fullmatch
_CONCLUSIVE = ("ok", "no_story", "unknown_entity", "ambiguous_entity")  # the rest say nothing of the story


class Watch(Struct, frozen=True):
    """A stored story request that is asked again of every snapshot, with what was last seen of its answer.

    Nodes learn of it from the log. Of two with one id, the later set holds, and then the later turn.
    The log and the store hold its chain only as hashes, so that it keeps nothing of a deleted post.
    """

    id: str
    request: Request | None  # None once it is removed
    set_ms: int
    turn: int = 0  # how often its chain has changed
    chain: tuple[str, ...] = ()  # the ids of the entities of its notable story, when last seen
    names: tuple[str, ...] = ()


class Watches(Outcome, frozen=True, kw_only=True):
    """The list of a node's watches."""

    watches: tuple[Watch, ...] = ()


class Update(Struct, frozen=True):
    """The announcement, on `story-updates`, that a pair has become notable, or is so for a new reason."""

    key: str  # the same for a repeat
    watch: str
    change: Literal["appeared", "changed"]
    before: tuple[str, ...]  # the names in the chain that it replaces
    reply: Reply


def read_watch(data: bytes) -> Watch | None:
    """Parses a watch's JSON, or returns None if it isn't one."""
    try:
        return msgspec.json.decode(data, type=Watch)
    except (ValueError, RecursionError):
        return None


def make_watch(request: Request, now_ms: int) -> Watch:
    """Returns a new watch on a request. Its id is the request's, or else a hash of the request."""
    name = xxh3_64_hexdigest(msgspec.json.encode(request))[:8] if request.id is None else str(request.id)
    return Watch(name, request, now_ms)


def hash_chain(watch: Watch) -> Watch:
    """Returns a watch as it is stored: without its chain's names, and with hashes for the ids."""
    return replace(watch, chain=_hash_ids(watch.chain), names=())


def name_chain(watch: Watch, find: Callable[[int], tuple[str, str] | None]) -> Watch:
    """Returns a stored watch with its chain's ids and names, which `find` gives for the hash of an id.

    An end that is no single entity is named as the request names it.
    """
    asked = {0: watch.request.start, len(watch.chain) - 1: watch.request.to} if watch.request else {}
    found = [
        (find(int(each[1:], 16)) or ("", REMOVED)) if each[0] == "#" else ("", asked.get(at) or AN_ISSUE)
        for at, each in enumerate(_hash_ids(watch.chain))
    ]
    return replace(watch, chain=tuple(each[0] for each in found), names=tuple(each[1] for each in found))


def _hash_ids(ids: Iterable[str]) -> tuple[str, ...]:
    """Hashes each id that is no hash yet, as the entity index does. All but an entity's are marked %."""
    return tuple(each if _IS_HASH(each) else _hash_id(each) for each in ids)


def _hash_id(stop_id: str) -> str:
    is_entity = not stop_id.startswith((ISSUE_PREFIX, '"')) and JOIN not in stop_id
    return ("#" if is_entity else "%") + xxh3_64_hexdigest(f"\0{stop_id}".encode())


def merge_watches(known: Mapping[str, Watch], news: Iterable[Watch]) -> dict[str, Watch]:
    """Returns the known watches by id, each replaced by any newer version among `news`.

    Of the removed ones, the latest are kept, so that a late announcement can't bring one back.
    """
    watches = dict(known)
    for watch in news:
        old = watches.get(watch.id)
        if old is None or (watch.set_ms, watch.turn) > (old.set_ms, old.turn):
            watches[watch.id] = hash_chain(watch)
    removed = sorted((each.set_ms, each.id) for each in watches.values() if each.request is None)
    for _, name in removed[:-MAX_WATCHES]:
        del watches[name]
    return watches


def _notable_chains(watch: Watch, reply: Reply) -> list[tuple[str, ...]]:
    """Returns the ids along each chain worth announcing, best first, or one empty chain.

    Direct posts are the chain of the two ends. It hides all others, unless the request looks past it.
    """
    ends = tuple(end.id for end in reply.ends)
    if reply.direct.count and not (watch.request and (watch.request.indirect or watch.request.via)):
        return [ends]
    notable = [story for story in reply.stories if story.chance <= NOTABLE]
    return [tuple(entity.id for entity in story.entities) for story in notable] or [ends * reply.notable]


def next_turn(watch: Watch, reply: Reply, before: tuple[str, ...] = ()) -> tuple[Watch, Update | None] | None:
    """Returns the watch to store and the update to announce, or None if there is no news.

    `before` names the old chain. Only a notable chain is news, and only once the old one is no longer among
    the notable. A connection that stops being notable is noted, and announced if it comes back.
    """
    if any(end.guessed for end in reply.ends):  # the name may be that of someone who is in no post yet
        return None
    chains = _notable_chains(watch, reply)
    if _hash_ids(watch.chain) in map(_hash_ids, chains) or reply.status not in _CONCLUSIVE:
        return None
    chain = chains[0]
    after = hash_chain(replace(watch, turn=watch.turn + 1, chain=chain))
    key = f"{watch.id}/{after.turn}/{xxh3_64_hexdigest(msgspec.json.encode((watch.set_ms, chain)))}"
    update = Update(key, watch.id, "changed" if watch.chain else "appeared", before, reply)
    return after, update if chain else None
