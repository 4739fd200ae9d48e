"""A snapshot that is open for questions, with its look-up of names and its cache of views."""

from functools import cached_property, lru_cache, partial

from storyline.arrays.types import Ids
from storyline.messages.common import SnapshotInfo
from storyline.messages.errors import QueryError
from storyline.posts.names import fold_name
from storyline.snapshot.entity_index import EntityIndex
from storyline.snapshot.prefix_index import PrefixIndex
from storyline.snapshot.reader import ReadPost
from storyline.snapshot.snapshot import Snapshot
from storyline.snapshot.view import Scope, focused_posts, limit_posts
from storyline.snapshot.view_cache import ViewCache

_SUGGESTIONS = 5


class LoadedSnapshot:
    """What every question's function is given: a snapshot's arrays, indexes and views. Thread-safe."""

    def __init__(self, data: Snapshot, info: SnapshotInfo, read: ReadPost, *, view_bytes: int) -> None:
        self.data, self.info = data, info
        self.entity_index = EntityIndex(data.listing)
        self.entities_named = lru_cache(maxsize=4096)(self.entity_index.named)
        self.views = ViewCache(
            data, self.entity_index, lru_cache(maxsize=4096)(read), budget_bytes=view_bytes
        )
        self.whole = self.views.whole  # the reader of all its posts
        self._focused = lru_cache(maxsize=8)(partial(focused_posts, data))

    @cached_property
    def prefix_index(self) -> PrefixIndex:
        """The index for suggesting names as they are typed, built on first use."""
        return PrefixIndex(self.data.listing)

    def within(self, scope: Scope, posts: Ids | None = None) -> Ids:
        """Returns those of some ascending posts, or of all, that a scope keeps. It builds no view."""
        return limit_posts(self.data, scope, posts, self._focused)

    def find_entity(self, text: str) -> int:
        """Returns the number of the one entity that a name, handle or id means, or raises `QueryError`."""
        index, found = self.entity_index, list(self.entities_named(text))
        if len(found) == 1:
            return found[0]
        if not found and (hidden := self._hidden.get(fold_name(text))):
            raise QueryError(
                "unknown_entity", f"{hidden} is hidden. `storyline show` brings it back.", about=text
            )
        found = found or index.containing(text, _SUGGESTIONS, whole_words=True)
        if len(found) > 1:
            candidates = tuple(map(self.whole.describe, found))
            raise QueryError("ambiguous_entity", f"{text!r} could be several entities.", candidates, text)
        found += index.resembling(text, _SUGGESTIONS) + index.containing(text, _SUGGESTIONS)
        suggestions = tuple(map(self.whole.describe, list(dict.fromkeys(found))[:_SUGGESTIONS]))
        raise QueryError("unknown_entity", f"No entity is called {text!r}.", suggestions, text)

    @cached_property
    def _hidden(self) -> dict[str, str]:
        return {fold_name(name): name for name in self.data.hidden}
