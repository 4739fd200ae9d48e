"""The posts that link a story's two ends themselves."""

from itertools import product
from typing import NamedTuple

import numpy as np

from storyline.arrays.ops import concatenate, distinct, intersection
from storyline.arrays.types import NO_IDS, Ids
from storyline.snapshot.issues import Issue, Stop, find_subject
from storyline.snapshot.loaded import LoadedSnapshot
from storyline.snapshot.reader import ViewReader
from storyline.snapshot.text_search import parse_phrase, posts_spelling, spelled_posts
from storyline.stories.issue_ends import find_issue

_ALIASES = 8


class End(NamedTuple):
    """An entity, issue or phrase, or several that count as one, with its posts in the whole snapshot."""

    name: str
    entities: tuple[int, ...]  # none for a phrase or issue
    posts: Ids


class DirectPosts(NamedTuple):
    """The posts that link two ends, ascending."""

    linked: Ids  # that hold both, or that one reposted from the other
    by_text: Ids  # that only spell an end's name

    @property
    def all(self) -> Ids:
        """Both kinds, ascending."""
        return np.sort(np.concatenate(self)) if len(self.by_text) else self.linked


def find_end(snapshot: LoadedSnapshot, text: str) -> End:
    """Looks up a name, handle, id, issue or quoted phrase, or several joined by +. Raises `QueryError`."""
    if len(parts := snapshot.split_joined(text)) > 1:
        return _join([find_end(snapshot, part) for part in parts])
    if phrase := parse_phrase(text):
        return _phrase_end(snapshot.whole, phrase)
    return _end(snapshot.whole, find_issue(snapshot, text) or snapshot.find_entity(text))


def direct_posts(whole: ViewReader, start: End, end: End) -> DirectPosts:
    """Returns the posts of the whole snapshot that link two ends. Limits only ever take posts away."""
    linked, spelling = intersection(start.posts, end.posts), _spelling_both(whole, start, end)
    if len(reposted := _reposted(whole, start, end)):
        linked = distinct(concatenate([linked, reposted], np.int32))
    return DirectPosts(linked, np.setdiff1d(spelling, linked) if len(spelling) else NO_IDS)


def find_direct_posts(reader: ViewReader, start: Stop, end: Stop) -> DirectPosts:
    """Returns the posts of a view that link two ends, by the view's numbers."""
    found = direct_posts(reader.whole, _end(reader, start), _end(reader, end))
    return DirectPosts(*map(reader.view.own_rows, found))


def _end(reader: ViewReader, number: Stop) -> End:
    if isinstance(number, Issue):
        return End(number.words, (), find_subject(reader.whole, number).posts)
    parts = reader.parts(number)
    return _join([_part(reader, part) for part in parts]) if parts[1:] else _part(reader, number)


def _part(reader: ViewReader, number: int) -> End:
    entity = reader.memoised(ViewReader.part, number)
    if entity.kind == "phrase":
        return _phrase_end(reader.whole, entity.name.strip('"'))
    return End(entity.name, (number,), reader.whole.view.index.by_entity.row(number))


def _phrase_end(whole: ViewReader, phrase: str) -> End:
    return End(phrase, (), posts_spelling(whole.view.table, whole.view.index, phrase))


def _join(ends: list[End]) -> End:
    name = min(ends, key=lambda each: not each.entities).name
    entities = tuple(entity for each in ends for entity in each.entities)
    return End(name, entities, distinct(concatenate((each.posts for each in ends), np.int32)))


def _reposted(whole: ViewReader, start: End, end: End) -> Ids:
    reposts, ends = whole.view.table.reposts, None
    for first, second in product(start.entities, end.entities):
        pair = (reposts.reposters == first) & (reposts.authors == second)
        pair |= (reposts.reposters == second) & (reposts.authors == first)
        ends = pair if ends is None else ends | pair
    return NO_IDS if ends is None else reposts.posts.compress(ends)


def _spelling_both(whole: ViewReader, start: End, end: End) -> Ids:
    """Returns the posts that have both ends, at least one of them by its words alone."""
    if _overlap(start, end):
        return NO_IDS
    starts, ends = _spelling(whole, start), _spelling(whole, end)
    parts = (intersection(start.posts, ends), intersection(starts, end.posts), intersection(starts, ends))
    return concatenate(parts, np.int32)


def _spelling(whole: ViewReader, end: End) -> Ids:
    found = [whole.memoised(_spelled, entity) for entity in end.entities]
    return found[0] if len(found) == 1 else distinct(concatenate(found, np.int32))


def _spelled(reader: ViewReader, number: int) -> Ids:
    entity = reader.entity(number)
    if entity.is_sense:
        return NO_IDS
    names = [name for name in (entity.name, *entity.aliases[:_ALIASES]) if not name.startswith("@")]
    if entity.kind not in ("organisation", "account") and " " in entity.name:  # Ted Kennedy is not Ted Cruz
        names = [name for name in names if name.casefold() != entity.name.split()[0].casefold()]
    return spelled_posts(reader.view.table, reader.view.index, number, tuple(names))


def _overlap(start: End, end: End) -> bool:
    """Whether one name lies within the other, so that a post with only the longer would spell both."""
    shorter, longer = sorted((f" {each.name.casefold()} " for each in (start, end)), key=len)
    return shorter in longer
