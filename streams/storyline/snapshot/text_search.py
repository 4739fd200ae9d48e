"""Finds posts by their words."""

import re
from functools import reduce

import numpy as np

from storyline.arrays.jit import kernel
from storyline.arrays.ops import concatenate, distinct, find_sorted, intersect_positions, intersection
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import NO_IDS, Ids, Mask
from storyline.corpus.table import PostTable
from storyline.counts.features import FeatureKind, hash_feature
from storyline.posts.links import clean_link
from storyline.posts.text import fold_tag
from storyline.snapshot.post_index import PostIndex
from storyline.snapshot.snapshot import lookup_words

_TERMS = re.compile(r'["“”]([^"“”]*)["“”]|(\S+)')
_TAG = re.compile(r"([#＃@])(\S+?)[.,;:!?]*")
_LINK = re.compile(r"https?://", re.IGNORECASE)
_TRUSTED = 0.5  # the share of a lone word's posts in which it must be known to stand for the entity
_PROBES = 256


def parse_phrase(text: str) -> str | None:
    """Returns what stands between the quotes if the whole text is a quoted phrase, or else None."""
    match = _TERMS.fullmatch(text.strip())
    return match[1] if match else None


def terms(query: str) -> list[str]:
    """Splits a query into its words and its phrases, which keep their quotes."""
    return [match[0] for match in _TERMS.finditer(query)]


def is_searchable(query: str) -> bool:
    """Tells whether a query has a word, a handle or a link, and not only signs."""
    return any(map(str.isalnum, query))


def search_posts(table: PostTable, index: PostIndex, query: str) -> Ids:
    """Returns the posts that have every word, "quoted phrase", #hashtag, @mention and link of a query."""
    found = [_term_posts(table, index, term) for term in terms(query) if is_searchable(term)]
    return reduce(intersection, found) if found else NO_IDS


def posts_with_feature(table: PostTable, index: PostIndex, kind: FeatureKind, value: str) -> Ids:
    """Returns the posts that have a hashtag, mention or link."""
    places, _ = find_sorted(table.feature_hashes, np.array([hash_feature(kind, value)], np.uint64))
    return index.by_feature.row(int(places[0])) if len(places) else NO_IDS


def _term_posts(table: PostTable, index: PostIndex, term: str) -> Ids:
    """Returns the posts of one term. A plain word also finds the mentions of the handle that it spells."""
    if tag := _TAG.fullmatch(term):
        kind = FeatureKind.MENTION if tag[1] == "@" else FeatureKind.HASHTAG
        return posts_with_feature(table, index, kind, fold_tag(tag[2]))
    if _LINK.match(term):
        return posts_with_feature(table, index, FeatureKind.LINK, clean_link(term) or term)
    posts = posts_with_phrase(table, index, lookup_words(table, [term]).ids)
    if parse_phrase(term) is not None:
        return posts
    mentions = posts_with_feature(table, index, FeatureKind.MENTION, fold_tag(term))
    return distinct(concatenate([posts, mentions], np.int32)) if len(mentions) else posts


def posts_spelling(table: PostTable, index: PostIndex, phrase: str) -> Ids:
    """Returns the posts that have the words of a phrase in a row."""
    return posts_with_phrase(table, index, lookup_words(table, [phrase]).ids)


def posts_with_phrase(table: PostTable, index: PostIndex, words: Ids) -> Ids:
    """Returns the posts in which these words stand together, in this order."""
    numbers = words.tolist()
    if not numbers or min(numbers) < 0:
        return NO_IDS
    posts = reduce(intersection, sorted((index.by_word.row(word) for word in numbers), key=len))
    return posts[_has_phrase(table.words, posts, words)] if len(words) > 1 else posts


def spelled_posts(table: PostTable, index: PostIndex, entity: int, aliases: tuple[str, ...]) -> Ids:
    """Returns the posts whose text has one of an entity's names, but where it was not recognised.

    A name of one word counts only if it mostly does stand for the entity: "Farage", but not "Bill".
    A longer name counts as a hashtag writes it too: "#EdMiliband".
    """
    run_together = ["".join(filter(str.isalnum, alias)) for alias in aliases[:1] if " " in alias]
    names = lookup_words(table, [*run_together, *aliases])
    known, found = index.by_entity.row(entity), []
    spellings = [tuple(names.row(name).tolist()) for name in range(names.height)]
    for words in set(spellings):
        posts = posts_with_phrase(table, index, np.array(words, np.int32))
        distinctive = len(words) > 1 or words in spellings[: len(run_together)]
        if len(posts) and (distinctive or _mostly_among(posts, known)):
            seen = intersect_positions(posts, known)[0]
            found += [np.delete(posts, seen)] if len(seen) < len(posts) else []
    return distinct(concatenate(found, np.int32)) if found else NO_IDS


def _mostly_among(posts: Ids, known: Ids) -> bool:
    probes = posts[:: len(posts) // _PROBES + 1].copy()
    return len(intersection(probes, known)) >= _TRUSTED * len(probes)


@kernel
def _has_phrase(words: Ragged, posts: Ids, phrase: Ids) -> Mask:
    has = np.zeros(len(posts), np.bool_)
    for i, post in enumerate(posts):
        for at in range(words.starts[post], words.starts[post + 1] - len(phrase) + 1):
            length = 0
            while length < len(phrase) and words.ids[at + length] == phrase[length]:
                length += 1
            has[i] |= length == len(phrase)
    return has
