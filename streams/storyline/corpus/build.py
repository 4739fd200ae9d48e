"""Builds the corpus from stored segments: the entities, the table of posts and the entity-feature counts."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from storyline.arrays.ops import distinct, offsets_from_lengths, run_starts
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Bytes, Hashes, Ids, Longs
from storyline.corpus.followers import follows_among
from storyline.corpus.page_entities import find_page_entities, resolve_page_names
from storyline.corpus.place_feature import NOWHERE, PlaceOptions, build_place_features
from storyline.corpus.table import Part, PostTable, Reposts, group_members
from storyline.counts.cooccurrence import Counts, count_cooccurrences
from storyline.counts.copies import group_copies
from storyline.counts.pages import latest_pages
from storyline.counts.segment import Segment, invert_index, merge_segments
from storyline.counts.sightings import live_follows, live_profiles
from storyline.entities.corrections import Corrections
from storyline.entities.curation import curate
from storyline.entities.documents import Documents
from storyline.entities.doubts import Doubt
from storyline.entities.resolver import Authors, Resolution, resolve_entities
from storyline.entities.rosters import read_rosters
from storyline.entities.types import Entity
from storyline.posts.names import Name, Role
from storyline.posts.profiles import ProfileIndex
from storyline.posts.records import Place
from storyline.topics.model import CHATTER

_PARTS = {Role.MENTION: Part.MENTIONED, Role.REPLY: Part.ADDRESSED, Role.AUTHOR: Part.AUTHOR}
_PART_OF_ROLE = np.array([_PARTS.get(role, Part.NAMED) for role in Role], np.uint8)


class Corpus(NamedTuple):
    """The live posts with their entities. `doubts` are the resolver's close calls."""

    entities: list[Entity]
    table: PostTable
    counts: Counts
    doubts: Sequence[Doubt] = ()


def build_corpus(
    segments: Sequence[Segment],
    *,
    authors: Authors,
    locating: PlaceOptions = NOWHERE,
    topics: Longs | None = None,
) -> Corpus:
    """Resolves the names of the live posts, and lays the posts out with their entities.

    The result depends on what the segments hold, and not on their order or their cuts.
    `topics` are by slot. Without them, every post is chatter.
    """
    history = merge_segments(segments)
    vocabulary, profiles, follows = history.vocabulary, live_profiles(history), live_follows(history)
    rows = find_live_rows(history)
    slots, times = history.slots[rows], history.times[rows]
    documents, features = read_documents(history, rows), history.features.take(rows)
    spellings, names, words = documents.spellings, documents.names, documents.words
    feature_hashes, feature_ids = _in_hash_order(vocabulary.features)
    word_hashes, word_ids = _in_hash_order(vocabulary.words)
    post_of_slot = invert_index(slots, len(vocabulary.keys)).astype(np.int32)
    pairs = history.repost_pairs()

    roles = np.array([name.role for name in history.spellings], np.uint8)
    post_of_row = invert_index(rows, len(history.slots))
    rosters, seen = read_rosters(history.corrections, profiles, follows)
    constraints = Corrections(history.corrections, seen.renamed, rosters).constraints()
    resolution = resolve_entities(documents, seen, authors=authors, constraints=constraints)
    entities, doubts = curate(resolution, constraints, chain(*rosters))
    said_parts = _PART_OF_ROLE[roles][names.ids]
    members, parts = _members(names, resolution, said_parts)
    written = said_parts == Part.AUTHOR
    author_hashes = np.zeros(len(rows), np.uint64)
    author_hashes[names.owners[written]] = vocabulary.names[names.ids[written]]

    reposted, reposters = post_of_slot[pairs >> 32], resolution.of_name[pairs & 0xFFFFFFFF]

    places = {int(post_of_row[row]): place for row, place in history.live_places() if post_of_row[row] >= 0}
    homes = _homes(names.keep(written), spellings, seen) if locating.profile_weight else {}
    pages = latest_pages(history.pages, vocabulary.names)
    ordered_features = features.renamed(feature_ids)

    table = PostTable(
        slots=slots,
        keys=history.labels[slots],
        times=times,
        origins=history.origins[rows],
        author_hashes=author_hashes,
        copy_groups=documents.copy_groups,
        shares=np.bincount(reposted, minlength=len(rows)).astype(np.int32),
        topics=np.full(len(slots), CHATTER, np.int64) if topics is None else topics[slots],
        members=members,
        parts=parts,
        features=ordered_features,
        words=words.renamed(word_ids),
        reposts=_reposts(reposted, reposters, members, parts),
        follows=follows_among(resolution.entities, follows, seen.renamed),
        pages=find_page_entities(
            resolve_page_names(history.cards.moved(post_of_row), spellings, resolution.of_name),
            resolve_page_names(pages, spellings, resolution.of_name),
            ordered_features,
            feature_hashes,
        ),
        place_features=build_place_features(places, homes, times, locating),
        feature_hashes=feature_hashes,
        word_hashes=word_hashes,
        entity_count=len(resolution.entities),
    )
    counts = _entity_counts(history.counts, names, features, members, resolution)
    return Corpus(entities, table, counts._replace(features=feature_ids[counts.features]), doubts)


def find_live_rows(history: Segment) -> Longs:
    """The row that holds for each post, by time and then key."""
    order = np.argsort(history.labels)
    if not run_starts(history.labels[order]).all():  # different posts with one id
        contents = np.zeros(len(order), np.uint64)
        contents[history.copies.slots] = history.copies.contents
        order = np.lexsort((contents, history.labels))
    rows = history.live_rows()[order]
    rows = rows[rows >= 0]
    return rows[np.argsort(history.times[rows], kind="stable")]


def read_documents(history: Segment, rows: Longs) -> Documents:
    """Lays out these rows of a history as the resolver's input."""
    starts, places = history.words.locate(rows)
    words, shapes = Ragged(starts, history.words.ids[places]), history.shapes[places]
    live = (invert_index(rows, len(history.slots)) >= 0).tolist()
    return Documents(
        spellings=_without_idle_reposters(history.spellings, history.repost_pairs() & 0xFFFFFFFF),
        names=history.names.take(rows),
        word_hashes=history.vocabulary.words,
        words=words,
        shapes=shapes,
        tags={tag for each in {text for row, text in history.tags if live[row]} for tag in each.split()},
        times=history.times[rows],
        copy_groups=group_copies(words, shapes, history.vocabulary.words),
    )


def _without_idle_reposters(spellings: list[Name], reposters: Longs) -> list[Name]:
    """Those whose every repost has gone become authors of nothing, and so make no entity."""
    idle = np.array([name.role == Role.REPOSTER for name in spellings], np.bool_)
    idle[reposters] = False
    spellings = list(spellings)
    for name in np.flatnonzero(idle).tolist():
        spellings[name] = Name(spellings[name].text, Role.AUTHOR)
    return spellings


def _homes(authors: Ragged, spellings: Sequence[Name], seen: ProfileIndex) -> dict[int, Place]:
    """The location in the profile of each post's author."""
    homes = {}
    for name in distinct(authors.ids).tolist():
        account = f"@{spellings[name].text}"
        if (profile := seen.latest.get(seen.renamed.get(account, account))) and profile.location:
            homes[name] = Place(profile.location)
    written = zip(authors.owners.tolist(), authors.ids.tolist(), strict=True)
    return {post: homes[name] for post, name in written if name in homes}


def _in_hash_order(hashes: Hashes) -> tuple[Hashes, Ids]:
    order = np.argsort(hashes)
    ranks = np.empty(len(order), np.int32)
    ranks[order] = np.arange(len(order))
    return hashes[order], ranks


def _members(names: Ragged, resolution: Resolution, parts: Bytes) -> tuple[Ragged, Bytes]:
    """Each post's entities, once each, with every part that they play in it."""
    found = resolution.found
    posts, entities = np.append(names.owners, found.owners), np.append(resolution.of_occurrence, found.ids)
    parts = np.append(parts, np.full(len(found.ids), Part.NAMED, np.uint8))
    return group_members(posts, entities, parts, names.height)


def _reposts(posts: Ids, reposters: Ids, members: Ragged, parts: Bytes) -> Reposts:
    written = parts & Part.AUTHOR != 0
    authors = np.full(members.height, -1, np.int32)
    authors[members.owners[written]] = members.ids[written]
    linked = (reposters >= 0) & (authors[posts] >= 0) & (reposters != authors[posts])
    cells = distinct(posts[linked].astype(np.int64) << 32 | reposters[linked])
    return Reposts((cells >> 32).astype(np.int32), cells.astype(np.int32), authors[cells >> 32])


def _entity_counts(
    stored: Counts, names: Ragged, features: Ragged, members: Ragged, resolution: Resolution
) -> Counts:
    """The stored counts of names, moved to their entities.

    That is wrong for a post that has two aliases of one entity, a name that its context resolves or one that
    the recogniser missed, so those posts are taken out and counted again by entity.
    """
    usual = resolution.of_name[names.ids]
    again = np.diff(offsets_from_lengths(usual >= 0)[names.starts]) != members.lengths
    again[names.owners[usual != resolution.of_occurrence]] = True
    posts = np.flatnonzero(again | (resolution.found.lengths > 0))
    their_features = features.take(posts)
    parts = [
        stored.renamed(resolution.of_name),
        count_cooccurrences(names.take(posts), their_features).negated().renamed(resolution.of_name),
        count_cooccurrences(members.take(posts), their_features),
    ]
    return Counts.concatenate(parts)
