"""A snapshot that is open for questions, with its look-up of names and its cache of views."""

import re
from functools import cached_property, lru_cache, partial

from storyline.arrays.types import Ids
from storyline.messages.common import SnapshotInfo
from storyline.messages.errors import QueryError
from storyline.posts.names import fold_name
from storyline.snapshot.entity_index import EntityIndex
from storyline.snapshot.guesses import guess_entities, note_guess
from storyline.snapshot.prefix_index import PrefixIndex
from storyline.snapshot.reader import ReadPost
from storyline.snapshot.snapshot import Snapshot
from storyline.snapshot.view import Scope, focused_posts, limit_posts
from storyline.snapshot.view_cache import ViewCache

_SUGGESTIONS = 5
_MOST_JOINED = 10
_JOINS = re.compile(r"""\s+\+\s+(?=(?:[^"“”]*["“”][^"“”]*["“”])*[^"“”]*$)""")  # outside quotes


class LoadedSnapshot:
    """What every question's function is given: a snapshot's arrays, indexes and views. Thread-safe."""

    def __init__(self, data: Snapshot, info: SnapshotInfo, read: ReadPost, *, view_bytes: int) -> None:
        self.data, self.info = data, info
        self.entity_index = EntityIndex(data.listing)
        self.entities_named = lru_cache(maxsize=4096)(self.entity_index.named)
        self.similar_entities = lru_cache(maxsize=50_000)(self.entity_index.similar)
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

    def split_joined(self, text: str) -> list[str]:
        """Returns the names and quoted phrases of `A + B`, or just the text if it is one entity's name."""
        if "+" not in text or self.entities_named(text):
            return [text]
        if len(parts := _JOINS.split(text.strip())) > _MOST_JOINED:
            raise QueryError("bad_request", f"At most {_MOST_JOINED} names can be joined with +.")
        return parts

    def is_hidden(self, text: str) -> bool:
        """Tells whether an analyst hid the entity of this name."""
        return fold_name(text) in self._hidden

    def find_entity(self, text: str, *, guess: bool = True) -> int:
        """Returns the number of the one entity that a name, handle or id means, or raises `QueryError`.

        With `guess`, a name that no entity has is guessed at, and the guess is noted for `noting_guesses`.
        """
        index, found = self.entity_index, list(self.entities_named(text))
        if len(found) == 1:
            return found[0]
        if not found and (hidden := self._hidden.get(fold_name(text))):
            raise QueryError(
                "unknown_entity", f"{hidden} is hidden. `storyline show` brings it back.", about=text
            )
        if guess and not found and len(found := guess_entities(index, self.whole, text)) == 1:
            note_guess(text, index[found[0]].name)
            return found[0]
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
