"""Turns a view's numbers for posts and entities into what a reply shows."""

from collections.abc import Callable
from datetime import datetime
from typing import Any, Concatenate, Literal, ParamSpec, TypeVar

import numpy as np
from msgspec.structs import replace

from storyline.arrays.types import Ids
from storyline.counts.batch import Observation
from storyline.counts.identities import NO_TIME
from storyline.counts.marks import hash_key
from storyline.entities.types import Entity
from storyline.messages.common import EntityInfo, Quote, Topic
from storyline.messages.wording import JOIN
from storyline.posts.permalinks import permalink
from storyline.posts.times import to_datetime
from storyline.snapshot.accounts import NO_ACCOUNTS, AccountTable
from storyline.snapshot.actions import NO_ACTIONS, Actions
from storyline.snapshot.coordinated_posts import NO_GROUPS, CoordinatedPosts
from storyline.snapshot.entity_index import EntityIndex
from storyline.snapshot.post_index import evidence_scores
from storyline.snapshot.topic_labels import TopicLabels
from storyline.snapshot.view import WHOLE, Scope, View

P = ParamSpec("P")
T = TypeVar("T")
ReadPost = Callable[[int], Observation]  # by slot

_ALIASES_SHOWN = 8
_CANDIDATES = 256
_REMEMBERED = 50_000


class ViewReader:
    """Reads a view's entities and posts by number, as a reply shows them. Memoised and thread-safe."""

    def __init__(
        self,
        view: View,
        entity_index: EntityIndex,
        read: ReadPost,
        scope: Scope = WHOLE,
        topics: TopicLabels | None = None,
        accounts: AccountTable = NO_ACCOUNTS,
        whole: "ViewReader | None" = None,
        actions: Actions = NO_ACTIONS,
        coordinated: CoordinatedPosts = NO_GROUPS,
    ) -> None:
        self.coordinated = coordinated  # of the whole snapshot, on its reader alone
        self.view, self._entity_index, self._read, self._scope = view, entity_index, read, scope
        self.accounts, self._topics, self._whole = accounts, topics, whole
        self.actions = actions  # by the snapshot's numbers for posts
        self._memory: dict[tuple[object, ...], Any] = {}

    @property
    def whole(self) -> "ViewReader":
        """The reader of all the snapshot's posts."""
        return self._whole or self

    def memoised(self, work: Callable[Concatenate["ViewReader", P], T], *numbers: P.args, **_: P.kwargs) -> T:
        """Returns `work(self, *numbers)`, cached: stories keep coming back to the same hubs and hops."""
        key = (work, *numbers)
        found: T | None = self._memory.get(key)
        if found is None:
            if len(self._memory) >= _REMEMBERED:
                self._memory.clear()
            found = self._memory[key] = work(self, *numbers, **_)
        return found

    def entity(self, number: int) -> Entity:
        """Returns the entity with this number."""
        return self.memoised(ViewReader._entity, number)

    def _entity(self, number: int) -> Entity:
        first, *others = map(self.part, self.parts(number))
        if not others:
            return first
        names = [name for each in others for name in (each.name, each.handle and f"@{each.handle}") if name]
        aliases = dict.fromkeys([*names, *(alias for each in (first, *others) for alias in each.aliases)])
        joined = JOIN.join(each.id for each in (first, *others))
        return replace(first, id=joined, aliases=tuple(aliases), hints=())

    def parts(self, number: int) -> tuple[int, ...]:
        """Returns the entities and phrases that the view counts as this one: usually, itself alone."""
        return next((group for group in self._scope.joined if group[0] == number), (number,))

    def part(self, number: int) -> Entity:
        """Returns an entity or phrase without those that the view joins to it."""
        if number < len(self._entity_index):
            return self._entity_index[number]
        phrase = f'"{self._scope.phrases[number - len(self._entity_index)]}"'
        return Entity(id=phrase, name=phrase, kind="phrase")

    def describe(self, number: int) -> EntityInfo:
        """Returns the entity with this number as a reply shows it, with its count of posts."""
        return self.memoised(ViewReader._describe, number)

    def _describe(self, number: int) -> EntityInfo:
        entity = self.entity(number)
        posts, hints = self.view.activity(number), tuple(hint.words for hint in entity.hints)
        attributes = self.accounts.find(entity.handle).attributes if entity.handle else {}
        return EntityInfo(
            *(
                entity.id,
                entity.name,
                entity.kind,
                entity.handle,
                posts,
                entity.aliases[:_ALIASES_SHOWN],
                hints,
            ),
            attributes=attributes | dict(entity.attributes),
        )

    def topic(self, post: int) -> Topic | None:
        """Returns a post's topic, or None if it has none that its words make evident."""
        return self.memoised(ViewReader._topic, post) or None

    def _topic(self, post: int) -> Topic | Literal[False]:
        """False, because None would not be remembered."""
        table, name_words = self.view.table, self.view.coherence.name_words
        return (self._topics is not None and self._topics.evident_in(table, post, name_words)) or False

    def posts_with(self, post_id: str) -> list[int]:
        """Returns the numbers of the posts with this id. Different authors' posts may share one."""
        posts: list[int] = np.flatnonzero(self.view.table.keys == np.uint64(hash_key(post_id))).tolist()
        return posts

    def observation(self, post: int) -> Observation:
        """Reads the stored post with this number, with the names found in it."""
        return self._read(int(self.view.table.slots[post]))

    def quote(self, post: int, match: Literal["entities", "text"] = "entities") -> Quote:
        """Returns the post with this number as a reply quotes it."""
        return self.memoised(ViewReader._quote, post, match)

    def _quote(self, post: int, match: Literal["entities", "text"]) -> Quote:
        observation = self.observation(post)
        said = observation.post
        (author, name), (reposter, reposter_name) = map(self._speaker, (said.author, said.reposted_by))
        return Quote(
            id=observation.key,
            time=None if said.time_ms is None else to_datetime(said.time_ms),
            author=author,
            text=said.text,
            reposted_by=reposter,
            copies=int(self.view.index.copies[post]),
            match=match,
            url=permalink(observation.key, author, said.platform),
            author_name=name,
            reposter_name=reposter_name,
            copied=self._copy_period(post),
        )

    def _copy_period(self, post: int) -> tuple[datetime, datetime] | None:
        table, index = self.view.table, self.view.index
        if index.copies[post] == 1:
            return None
        times = table.times[index.by_copy_group.row(int(table.copy_groups[post]))]
        times = times[times != NO_TIME]
        return (to_datetime(int(times[0])), to_datetime(int(times[-1]))) if len(times) > 1 else None

    def repost(self, post: int, reposter: int) -> Quote:
        """Quotes a post, and says that this entity reposted it."""
        entity = self.entity(reposter)
        handles = (each[1:] for each in (entity.id, *entity.aliases) if each.startswith("@"))
        handle, name = self._speaker(entity.handle or next(handles, None))
        if name is None and entity.kind != "account":
            name = entity.bare_name
        return replace(self.quote(post), reposted_by=handle, reposter_name=name)

    def _speaker(self, handle: str | None) -> tuple[str | None, str | None]:
        """Returns a handle and a display name. An `id:123` gives way to its handle, if that is known."""
        if handle is None:
            return None, None
        account = self.accounts.find(handle)
        return account.handle if handle.startswith("id:") else handle, account.name

    def best(self, posts: Ids, left: int, right: int, limit: int) -> list[int]:
        """Returns the posts that best show two entities together, favouring reposts. No text twice."""
        if len(posts) <= 1:
            return [int(post) for post in posts]
        table = self.view.table
        posts = posts[:: len(posts) // _CANDIDATES + 1].copy()
        worth = evidence_scores(table, self.view.index, posts, left, right) * (
            1 + np.log1p(table.shares[posts]) / 10
        )
        by_text: dict[bytes, int] = {}
        for post in posts[np.argsort(-worth, kind="stable")].tolist():
            by_text.setdefault(
                table.words.row(table.copy_groups[post])[:10].tobytes() or str(post).encode(), post
            )
            if len(by_text) == limit:
                break
        return list(by_text.values())
