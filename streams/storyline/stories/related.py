"""Finds what may be the same as a story's end, so that a fragment of an entity doesn't pass for all of it."""

import shlex
from collections.abc import Sequence

from msgspec.structs import asdict

from storyline.arrays.ops import intersection
from storyline.arrays.types import Ids
from storyline.entities.types import Entity
from storyline.messages.common import EntityInfo
from storyline.messages.stories import EndInfo
from storyline.messages.wording import JOIN, join_names, printable
from storyline.snapshot.issues import Issue, Stop, describe_stop, entity_number, find_subject
from storyline.snapshot.loaded import LoadedSnapshot
from storyline.snapshot.reader import ViewReader
from storyline.snapshot.text_search import posts_spelling

_LISTED = 5
_NAMED = 3  # in a warning
_PHRASE_POSTS = 20  # a name's words are offered as a phrase from this many posts
_PHRASE_RATIO = 10  # and if they are in this many times as many as the entity


def describe_end(
    snapshot: LoadedSnapshot, reader: ViewReader, end: Stop, stops: Sequence[Stop], *, guessed: bool
) -> EndInfo:
    """Describes an end, with what may be the same: like entities, and its name as words if far commoner."""
    if isinstance(end, Issue):
        return EndInfo(**asdict(describe_stop(reader, end)))
    asked = {part for stop in stops for part in reader.parts(entity_number(stop))}
    others = set(snapshot.similar_entities(end) if end < len(snapshot.entity_index) else ()) - asked
    related = [each for other in sorted(others) if (each := reader.describe(other)).posts]
    if phrase := reader.memoised(_commoner_phrase, end):
        related.append(phrase)
    related.sort(key=lambda each: -each.posts)
    return EndInfo(**asdict(reader.describe(end)), related=tuple(related[:_LISTED]), guessed=guessed)


def warn_of_related(
    snapshot: LoadedSnapshot, reader: ViewReader, end: EndInfo, other: Stop | None, *, notable: bool
) -> list[str]:
    """Returns the warning that an end may be part of something larger, if it has any related entity.

    With a notable answer, only those with more posts than the end are worth a warning.
    """
    related = [each for each in end.related if not notable or each.posts > end.posts]
    if not related:
        return []
    shared = {
        each.id: 0 if other is None else _count_shared(snapshot, reader, each, other) for each in related
    }
    related.sort(key=lambda each: -shared[each.id])
    named = []
    for each in related[:_NAMED]:
        together = (
            f", {shared[each.id]:,} with {describe_stop(reader, other or 0).name}" if shared[each.id] else ""
        )
        label = f"the phrase {each.name}" if each.kind == "phrase" else each.name
        named.append(f"{label} ({each.posts:,} post{'s' * (each.posts != 1)}{together})")
    best = related[0]
    ask = best.id if best.kind == "phrase" else f"{end.id}{JOIN}{best.id}"
    return [printable(f"{end.name} may be the same as {join_names(named, 'or')}. Try {shlex.quote(ask)}.")]


def with_phrase(snapshot: LoadedSnapshot, text: str, suggestions: list[EntityInfo]) -> list[EntityInfo]:
    """Adds the phrase to the suggestions for a name that no entity has: first, if many posts use it."""
    is_words = not text.startswith("@") and not snapshot.entities_named(text)
    if not (phrase := is_words and _describe_phrase(snapshot.whole, text)):
        return suggestions
    return [phrase, *suggestions] if phrase.posts >= _PHRASE_POSTS else suggestions or [phrase]


def _describe_phrase(reader: ViewReader, words: str) -> EntityInfo | None:
    """Describes some words as the phrase that a request could ask for, if any post of the view has them."""
    phrase = '"{}"'.format(words.translate(dict.fromkeys(map(ord, '"“”'))).strip())
    count = len(_phrase_posts(reader, phrase))
    return EntityInfo(phrase, phrase, "phrase", None, count) if count else None


def _commoner_phrase(reader: ViewReader, end: int) -> EntityInfo | tuple[()]:
    """Returns the end's name as a phrase if that has far more posts, and else something that is memoised."""
    entity = reader.entity(end)
    phrase = None if entity.kind == "phrase" else _describe_phrase(reader, _words(entity))
    enough = max(_PHRASE_POSTS, _PHRASE_RATIO * reader.view.activity(end))
    return phrase if phrase and phrase.posts >= enough else ()


def _words(entity: Entity) -> str:
    return entity.handle if entity.kind == "account" and entity.handle else entity.bare_name


def _phrase_posts(reader: ViewReader, phrase: str) -> Ids:
    return posts_spelling(reader.view.table, reader.view.index, phrase[1:-1])


def _count_shared(snapshot: LoadedSnapshot, reader: ViewReader, related: EntityInfo, other: Stop) -> int:
    by_entity = reader.view.index.by_entity
    is_phrase = related.kind == "phrase"
    posts = (
        _phrase_posts(reader, related.id) if is_phrase else by_entity.row(snapshot.find_entity(related.id))
    )
    return len(intersection(posts, find_subject(reader, other).posts))
