"""Joins the entities that a linked page names to that link's feature (§IV-A)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from storyline.arrays.ops import distinct, lookup_sorted, run_starts
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Hashes, Ids, Mask
from storyline.counts.pages import PageNameColumns
from storyline.entities.keys import name_key, short_forms
from storyline.posts.names import Name, Role


def resolve_page_names(
    pages: PageNameColumns, spellings: Sequence[Name], entity_of_name: Ids
) -> PageNameColumns:
    """Replaces pages' names by entities. A short form adds no one to a page that gives the name in full."""
    names = pages.names.keep(~_given_in_full(pages.names, spellings))
    return pages._replace(names=names.renamed(entity_of_name))


class PageEntities(NamedTuple):
    """Each post's links, with the entities that their pages name. Sorted by post, link and entity."""

    posts: Ids
    features: Ids
    entities: Ids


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
        for place, form in enumerate(short_forms(key) if name.role in (Role.PERSON, Role.GIVEN) else ()):
            forms_of[number, place] = words.setdefault(form, len(words))
    rows = names.owners.astype(np.int64) << 32
    borne = (rows[:, None] | forms_of[names.ids]).ravel()
    return np.isin(rows | word_of[names.ids], borne[borne >= 0])


def find_page_entities(
    cards: PageNameColumns, pages: PageNameColumns, features: Ragged, feature_hashes: Hashes
) -> PageEntities:
    """Lists, for each link of each post, the entities that the linked page or its card names.

    Names are entities here, or -1. A card counts for its post, and a page for every post with its link.
    """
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
