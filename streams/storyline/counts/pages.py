"""The names in linked pages, which join their entities to the link's feature (§IV-A)."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from storyline.arrays.ops import concatenate, distinct, lookup_sorted, offsets_from_lengths, run_starts
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Hashes, Ids, Longs, Mask
from storyline.counts.features import FeatureKind, hash_feature
from storyline.entities.keys import name_key
from storyline.entities.short_forms import short_forms_of
from storyline.posts.names import Name, Role
from storyline.posts.records import Page


class PageNames(NamedTuple):
    """A page with the names in it."""

    owner: int
    page: Page
    names: tuple[Name, ...]


class PageNameColumns(NamedTuple):
    """A row a page."""

    owners: Longs  # for a card, the row of its post; for any other page, the offset of its message
    links: Hashes
    times: Longs
    names: Ragged

    @classmethod
    def of(cls, readings: Sequence[PageNames], number: Callable[[Name], int]) -> "PageNameColumns":
        return cls(
            np.array([each.owner for each in readings], np.int64),
            np.array([hash_feature(FeatureKind.LINK, each.page.link) for each in readings], np.uint64),
            np.array([each.page.time_ms for each in readings], np.int64),
            Ragged(
                offsets_from_lengths([len(each.names) for each in readings]),
                np.array([number(name) for each in readings for name in each.names], np.int32),
            ),
        )

    @classmethod
    def concatenate(cls, parts: Sequence["PageNameColumns"]) -> "PageNameColumns":
        return cls(
            concatenate((part.owners for part in parts), np.int64),
            concatenate((part.links for part in parts), np.uint64),
            concatenate((part.times for part in parts), np.int64),
            Ragged.concatenate([part.names for part in parts]),
        )

    def take(self, rows: Longs | Ids) -> "PageNameColumns":
        return PageNameColumns(self.owners[rows], self.links[rows], self.times[rows], self.names.take(rows))

    def moved(self, new_owners: Longs) -> "PageNameColumns":
        """Without those whose owner becomes -1."""
        owners = new_owners[self.owners]
        return self._replace(owners=owners).take(np.flatnonzero(owners >= 0))

    def renamed(self, new_names: Ids) -> "PageNameColumns":
        return self._replace(names=self.names.renamed(new_names))

    def resolved(self, spellings: Sequence[Name], entity_of_name: Ids) -> "PageNameColumns":
        """With entities for names. A surname or first name adds no one to a page that gives it in full."""
        names = self.names.keep(~_given_in_full(self.names, spellings))
        return self._replace(names=names.renamed(entity_of_name))


class PageEntities(NamedTuple):
    """Each post's links, with the entities that their pages name. Sorted by post, link and entity."""

    posts: Ids
    features: Ids
    entities: Ids


def latest_pages(pages: PageNameColumns, name_hashes: Hashes) -> PageNameColumns:
    """One for each link, by link. The names settle a tie."""
    contents = np.zeros(len(pages.links), np.uint64)
    np.add.at(contents, pages.names.owners, name_hashes[pages.names.ids])
    order = np.lexsort((contents, ~pages.times, pages.links))
    return pages.take(order[run_starts(pages.links[order])])


def _given_in_full(names: Ragged, spellings: Sequence[Name]) -> Mask:
    """Whether each name is a short form of a person's name in the same row."""
    words: dict[str, int] = {}
    word_of = np.full(len(spellings), -1, np.int64)
    forms_of = np.full((len(spellings), 3), -1, np.int64)
    for number in distinct(names.ids).tolist():
        name = spellings[number]
        key = name_key(name.text, name.role)
        if name.role < Role.GIVEN:
            word_of[number] = words.setdefault(key, len(words))
        for place, form in enumerate(short_forms_of(key) if name.role in (Role.PERSON, Role.GIVEN) else ()):
            forms_of[number, place] = words.setdefault(form, len(words))
    rows = names.owners.astype(np.int64) << 32
    borne = (rows[:, None] | forms_of[names.ids]).ravel()
    return np.isin(rows | word_of[names.ids], borne[borne >= 0])


def find_page_entities(
    cards: PageNameColumns, pages: PageNameColumns, features: Ragged, feature_hashes: Hashes
) -> PageEntities:
    """Names are entities here, or -1. A card counts for its post, and a page for every post with its link."""
    if len(pages.links):
        page_of = lookup_sorted(feature_hashes, pages.links)[features.ids]
        carried = pages.take(page_of[page_of >= 0])._replace(
            owners=features.owners[page_of >= 0].astype(np.int64)
        )
        cards = PageNameColumns.concatenate([cards, carried])
    names = cards.names.keep(cards.names.ids >= 0)
    rows = names.owners
    links = cards.owners[rows] << 32 | feature_hashes.searchsorted(cards.links)[rows]
    order = np.lexsort((names.ids, links))
    order = order[run_starts(links[order]) | run_starts(names.ids[order])]
    return PageEntities(
        (links[order] >> 32).astype(np.int32), links[order].astype(np.int32), names.ids[order]
    )
