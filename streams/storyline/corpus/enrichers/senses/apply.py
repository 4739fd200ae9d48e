"""Makes each sense of a name an entity of its own. This is quick, and runs in every build."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from storyline.arrays.ops import concatenate, find_sorted, offsets_from_lengths
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Bytes, Hashes, Ids, Longs, Singles
from storyline.corpus.build import Corpus
from storyline.corpus.enrichers.senses.context_terms import ContextTerms
from storyline.corpus.followers import Follows
from storyline.corpus.page_entities import PageEntities
from storyline.corpus.table import Part, PostTable, Reposts
from storyline.counts.cooccurrence import Counts, count_cooccurrences
from storyline.entities.senses.classifier import SenseClassifier
from storyline.entities.senses.embeddings import TermEmbeddings
from storyline.entities.types import Entity, Hint
from storyline.posts.records import Example

Suggestions = tuple[tuple[str, tuple[Hint, ...]], ...]  # by entity


class Sense(NamedTuple):
    """The label and id suffixes of one bearer of a split name."""

    label: str
    tags: tuple[str, ...]  # the first ends its id, and the others may have ended it before


class Split(NamedTuple):
    """How one entity is divided into senses: their labels, and a classifier for its posts."""

    entity: str  # its id
    senses: tuple[Sense, ...]
    rule: SenseClassifier
    account: int  # the sense that has the entity's accounts
    examples: tuple[Example, ...]  # that it was made from; none if it was found unaided
    pinned: Hashes  # their posts' keys, ascending
    pinned_senses: Longs


class Senses(NamedTuple):
    """The model of namesakes: the splits to apply, the suggested ones, and term embeddings.

    It knows entities by id, and terms and posts by hash, so it fits a later corpus too.
    """

    embeddings: TermEmbeddings = TermEmbeddings()
    splits: tuple[Split, ...] = ()
    suggestions: Suggestions = ()


class _Division(NamedTuple):
    """One split, as it falls in one corpus."""

    entity: int
    senses: list[Entity]
    account: int
    members: Longs  # positions in `table.members.ids`
    member_senses: Longs
    pages: Longs  # rows of `table.pages`
    page_senses: Longs


def find_entity_number(entities: Sequence[Entity], entity_id: str) -> int | None:
    """Returns the index of the entity with this id, in a list sorted by id, or None."""
    at = bisect_left(entities, entity_id, key=lambda entity: entity.id)
    return at if at < len(entities) and entities[at].id == entity_id else None


def with_senses(corpus: Corpus, senses: Senses) -> Corpus:
    """Returns the corpus with each split entity replaced by an entity for each of its senses.

    A sense without posts makes no entity, and a name with posts in only one sense stays whole.
    """
    entities = corpus.entities
    if senses.suggestions:
        corpus = corpus._replace(entities=(entities := list(entities)))
        for entity_id, hints in senses.suggestions:
            if (entity := find_entity_number(entities, entity_id)) is not None:
                entities[entity] = replace(entities[entity], hints=hints)
    splits = {
        n: split for split in senses.splits if (n := find_entity_number(entities, split.entity)) is not None
    }
    if not splits:
        return corpus
    terms, members = ContextTerms.from_corpus(corpus), corpus.table.members
    positions = np.flatnonzero(np.isin(members.ids, list(splits), kind="table"))
    divisions = [
        _divide(terms, senses.embeddings, entity, split, positions[members.ids[positions] == entity])
        for entity, split in splits.items()
    ]
    divisions = [division for division in divisions if len(division.senses) > 1]
    return _divided(corpus, divisions) if divisions else corpus


def score_senses(
    terms: ContextTerms, embeddings: TermEmbeddings, entity: int, rule: SenseClassifier, posts: Ids
) -> Singles:
    """Returns how well each of an entity's posts fits each of its senses, a row a post."""
    return rule.scores(terms.contexts(entity, posts, embeddings))


def _divide(
    terms: ContextTerms, embeddings: TermEmbeddings, entity: int, split: Split, positions: Longs
) -> _Division:
    table = terms.corpus.table
    posts = table.members.row_indices_at(positions)
    senses = score_senses(terms, embeddings, entity, split.rule, posts).argmax(axis=1)
    rows, pinned = find_sorted(split.pinned, table.keys[posts])
    senses[pinned] = split.pinned_senses[rows]
    senses[table.parts[positions] != Part.NAMED] = split.account
    used, senses = np.unique(senses, return_inverse=True)
    account = int(np.argmax(used == split.account))

    # A page means one bearer, whoever shares it: the one that its posts point to, taken together.
    pages = np.flatnonzero(table.pages.entities == entity)
    links, link_of = np.unique(table.pages.features[pages], return_inverse=True)
    votes = np.zeros((len(links), len(split.senses)), np.float32)
    np.add.at(votes, link_of, score_senses(terms, embeddings, entity, split.rule, table.pages.posts[pages]))
    page_senses = votes[:, used].argmax(axis=1)[link_of] if len(used) else link_of

    whole = terms.corpus.entities[entity]
    made = [_sense_entity(whole, split.senses[sense], n == account) for n, sense in enumerate(used.tolist())]
    return _Division(entity, made, account, positions, senses, pages, page_senses)


def _sense_entity(whole: Entity, sense: Sense, has_account: bool) -> Entity:
    def own(labels: Sequence[str]) -> list[str]:
        return [label for label in labels if has_account or not label.startswith("@")]

    ids = [f"{whole.id}~{tag}" for tag in sense.tags]
    return Entity(
        id=ids[0],
        name=f"{whole.name} ({sense.label})",
        kind=whole.kind,
        handle=whole.handle if has_account else None,
        aliases=(whole.name, *own(whole.aliases)),
        former_ids=(whole.id, *own(whole.former_ids), *ids[1:]),
        attributes=whole.attributes if has_account and whole.handle else (),
    )


def _divided(corpus: Corpus, divisions: list[_Division]) -> Corpus:
    entities, renumbered, numbers = _renumbered(corpus.entities, divisions)
    table = corpus.table
    member_ids, page_ids = renumbered[table.members.ids], renumbered[table.pages.entities]
    for division, own in zip(divisions, numbers, strict=True):
        member_ids[division.members] = own[division.member_senses]
        page_ids[division.pages] = own[division.page_senses]
    moved = concatenate((division.members for division in divisions), np.int64)
    posts = table.members.row_indices_at(moved)
    senses = Ragged(np.arange(len(moved) + 1), member_ids[moved])

    kept = renumbered.copy()
    kept[[division.entity for division in divisions]] = -1
    parts = corpus.counts.renamed(kept), count_cooccurrences(senses, table.features.take(posts))
    members, roles = _in_order(table, member_ids, np.unique(posts))
    reposts, follows, pages = table.reposts, table.follows, table.pages
    table = table._replace(
        members=members,
        parts=roles,
        reposts=Reposts(*_sorted(reposts.posts, renumbered[reposts.reposters], renumbered[reposts.authors])),
        follows=Follows(*_sorted(renumbered[follows.followers], renumbered[follows.followed])),
        pages=PageEntities(*_sorted(pages.posts, pages.features, page_ids)),
        entity_count=len(entities),
    )
    split, moved_to = {division.entity for division in divisions}, [*renumbered.tolist(), -1]
    doubts = [
        each._replace(entities=(moved_to[each.entities[0]], moved_to[each.entities[1]]))
        for each in corpus.doubts
        if split.isdisjoint(each.entities)
    ]
    counts = Counts(*map(np.concatenate, zip(*parts, strict=True)))
    return corpus._replace(entities=entities, table=table, counts=counts, doubts=doubts)


def _renumbered(old: list[Entity], divisions: list[_Division]) -> tuple[list[Entity], Ids, list[Ids]]:
    """The entities by id, each old one's number, and each division's. A split one leads to its account."""
    every = [*old, *(sense for division in divisions for sense in division.senses)]
    gone, ids = {division.entity for division in divisions}, [entity.id for entity in every]
    order = sorted((n for n in range(len(every)) if n not in gone), key=ids.__getitem__)
    numbers = np.empty(len(every), np.int32)
    numbers[order] = np.arange(len(order))
    renumbered, *senses = np.split(
        numbers, len(old) + offsets_from_lengths([len(d.senses) for d in divisions[:-1]])
    )
    for division, own in zip(divisions, senses, strict=True):
        renumbered[division.entity] = own[division.account]
    return [every[n] for n in order], renumbered, senses


def _in_order(table: PostTable, ids: Ids, posts: Ids) -> tuple[Ragged, Bytes]:
    """The members and their parts, given new `ids` that are out of order only in `posts`."""
    starts, positions = table.members.locate(posts)
    order = np.arange(len(ids))
    order[positions] = positions[np.lexsort((ids[positions], Ragged(starts, ids[positions]).owners))]
    return Ragged(table.members.starts, ids[order]), table.parts[order]


def _sorted(*columns: Ids) -> list[Ids]:
    order = np.lexsort(columns[::-1])
    return [column[order] for column in columns]
