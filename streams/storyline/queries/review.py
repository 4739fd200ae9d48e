"""Ranks the decisions about names that a person should check, each with the commands that settle it."""

import shlex
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from storyline.arrays.ops import intersection
from storyline.counts.features import FeatureKind
from storyline.entities.doubts import Doubt
from storyline.entities.keys import fold_label
from storyline.entities.types import Entity
from storyline.messages.corrections import Review, ReviewItem, ReviewKind, ReviewQuery, ReviewSide, Signal
from storyline.messages.selection import Selection
from storyline.queries.neighbourhood import find_sense_hints
from storyline.queries.selection import select_posts
from storyline.snapshot.loaded import LoadedSnapshot
from storyline.snapshot.text_search import posts_spelling, posts_with_feature

_LEAST_TWIN = 1 / 3  # probability. Below it, large entities that plainly differ fill the list
_MOST_OF = 0.5  # of an entity's posts: a spelling with fewer is not that entity, but a part that it has won


class _Candidate(NamedTuple):
    """An item whose evidence has not been gathered yet."""

    posts: int
    kind: ReviewKind
    entities: tuple[int, ...]
    describe: Callable[[], ReviewItem]


def review_names(snapshot: LoadedSnapshot, query: ReviewQuery) -> Review:
    """Returns one page of the doubtful merges, twins and namesakes, those that affect most posts first."""
    about = None if query.entity is None else snapshot.find_entity(query.entity)
    found = [
        each
        for each in (*_pairs(snapshot), *_namesakes(snapshot))
        if query.kind in (None, each.kind) and (about is None or about in each.entities)
    ]
    found.sort(key=lambda each: -each.posts)
    page = found[query.offset : query.offset + query.limit]
    return Review(count=len(found), items=[each.describe() for each in page])


def _pairs(snapshot: LoadedSnapshot) -> Iterator[_Candidate]:
    """Yields the resolver's close calls: each pair of entities once, and each spelling once an entity."""
    activity, seen = snapshot.whole.view.activity, set()
    for doubt in filter(_is_worth_asking, snapshot.data.doubts):
        apart = _are_two_entities(doubt)
        posts = min(map(activity, doubt.entities)) if apart else doubt.posts
        key = frozenset(doubt.entities if apart else (doubt.labels[0], doubt.entities[1]))
        if key not in seen and 0 < _MOST_OF * posts <= doubt.posts:
            seen.add(key)
            kind: ReviewKind = "merge" if doubt.merged else "twin"
            yield _Candidate(posts, kind, doubt.entities, partial(_describe_pair, snapshot, doubt, posts))


def _is_worth_asking(doubt: Doubt) -> bool:
    """A first name that stands for no one by itself is read post by post, and no merge would be right."""
    is_vague = doubt.question == "short_form" and doubt.entities[0] < 0
    return doubt.merged or (doubt.probability >= _LEAST_TWIN and not is_vague)


def _are_two_entities(doubt: Doubt) -> bool:
    return not doubt.merged and min(doubt.entities) >= 0


def _describe_pair(snapshot: LoadedSnapshot, doubt: Doubt, posts: int) -> ReviewItem:
    if _are_two_entities(doubt):
        sides = sorted((_entity_side(snapshot, each) for each in doubt.entities), key=_claim_to_name)
        names = merged = [each.name for each in reversed(sides)]
        flags = []
    else:
        sides = [_label_side(snapshot, doubt, side) for side in (0, 1)]
        names, flags = [each.name for each in reversed(sides)], ["--unchecked"]
        keeper = snapshot.whole.entity(max(doubt.entities))  # goes first, so that its name stays
        merged = names if keeper.kind == "account" else list(dict.fromkeys([keeper.name, *names]))
    same, different = _command("merge", merged, flags), _command("separate", names, flags)
    return ReviewItem(
        kind="merge" if doubt.merged else "twin",
        posts=posts,
        probability=round(doubt.probability, 3),
        sides=sides,
        signals=[Signal(name.replace("_", " "), weight) for name, weight in doubt.evidence if weight],
        command=different if doubt.merged else same,
        keep=same if doubt.merged else different,
    )


def _entity_side(snapshot: LoadedSnapshot, number: int) -> ReviewSide:
    reader = snapshot.whole
    entity, posts = reader.entity(number), reader.view.index.by_entity.row(number)
    unambiguous = entity.kind != "account" and snapshot.entities_named(entity.name) == [number]
    quotes = list(map(reader.quote, reader.best(posts, number, number, 1)))
    return ReviewSide(entity.name if unambiguous else entity.id, len(posts), reader.describe(number), quotes)


def _claim_to_name(side: ReviewSide) -> tuple[bool, bool, int]:
    """Is greater for the twin whose name a merge should keep: no handle, a person's full name, more posts."""
    kind = side.entity and side.entity.kind
    return kind != "account", kind == "person" and " " in side.name, side.posts or 0


def _label_side(snapshot: LoadedSnapshot, doubt: Doubt, side: int) -> ReviewSide:
    """Describes one spelling, handle or ticker, by the posts that have it and no longer one around it."""
    reader, view = snapshot.whole, snapshot.whole.view
    label, other, number = doubt.labels[side], doubt.labels[1 - side], doubt.entities[side]
    if label.startswith("@"):
        mentioning = posts_with_feature(view.table, view.index, FeatureKind.MENTION, label[1:])
        posts = np.union1d(mentioning, select_posts(snapshot, Selection(authors=(label,))))
    else:
        posts = posts_spelling(view.table, view.index, label)
        if f" {label} " in f" {other} ":
            posts = np.setdiff1d(posts, posts_spelling(view.table, view.index, other))
    if number >= 0:
        posts = intersection(posts, view.index.by_entity.row(number))
    entity = reader.describe(number) if number >= 0 else None
    spellings = (entity.name, *reader.entity(number).aliases) if entity else ()
    name = next((each for each in spellings if fold_label(each) == label), label)
    quotes = list(map(reader.quote, reader.best(posts, number, number, 1)))
    return ReviewSide(name, len(posts), entity, quotes)


def _namesakes(snapshot: LoadedSnapshot) -> Iterator[_Candidate]:
    for number in snapshot.data.suggested_splits:
        posts = snapshot.whole.view.activity(number)
        yield _Candidate(posts, "split", (number,), partial(_describe_namesakes, snapshot, number, posts))


def _describe_namesakes(snapshot: LoadedSnapshot, number: int, posts: int) -> ReviewItem:
    reader, entity = snapshot.whole, snapshot.whole.entity(number)
    sides = [
        ReviewSide(", ".join(hint.words), None, reader.describe(number), hint.posts[:1])
        for hint in find_sense_hints(reader, number)
    ]
    keep = _command("merge", [f"{entity.id}~{hint.words[0]}" for hint in entity.hints], ["--unchecked"])
    return ReviewItem("split", posts, None, sides, [], split_command(entity), keep)


def split_command(entity: Entity) -> str:
    """Returns the command that makes an entity's suggested split."""
    flags = [f"--example={hint.words[0]}={','.join(hint.posts)}" for hint in entity.hints]
    return _command("split", [entity.id], flags)


def _command(action: str, names: list[str], flags: list[str]) -> str:
    """Returns a line for a POSIX shell. A name that could pass for a flag, or doesn't print, is folded."""
    safe = [name if name.isprintable() and name[0] != "-" else fold_label(name) for name in names]
    return shlex.join(["storyline", action, *safe, *flags])
